package snapshot

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A Scope says what a rule is about.
type Scope struct {
	Folder string   // "." for the whole repository
	Globs  []string // within Folder, as in a .gitignore; none for all of it
	// IfRelevant marks a rule that names no paths, and that its own tool would use
	// only for a task that it fits.
	IfRelevant bool
}

// String completes "This rule is ...".
func (s Scope) String() string {
	text := "for every path"
	if s.Folder != "." {
		text += fmt.Sprintf(" in %q", s.Folder)
	}
	if len(s.Globs) > 0 {
		text += fmt.Sprintf(" that matches %q", s.Globs)
	}
	if s.IfRelevant {
		text += ", if its subject bears on the change"
	}
	return text
}

// covers reports whether a path is in the scope. The last glob that matches decides.
func (s Scope) covers(file string) bool {
	file, covered := strings.CutPrefix(file, strings.TrimPrefix(s.Folder+"/", "./"))
	if !covered || len(s.Globs) == 0 {
		return covered
	}
	covered = strings.HasPrefix(s.Globs[0], "!")
	for _, glob := range s.Globs {
		if glob, excludes := strings.CutPrefix(glob, "!"); matchesGlob(glob, file) {
			covered = !excludes
		}
	}
	return covered
}

// matchesGlob is true of a glob that cannot be used: a rule too many does less harm than a lost one.
func matchesGlob(glob, file string) bool {
	if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
		glob = "**/" + glob
	}
	glob = fromRoot(glob)
	if !isUsableGlob(glob) {
		return true
	}
	literal := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(glob) // as in app/[id]/**
	return slices.ContainsFunc([]string{glob, glob + "/**", literal}, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}

// A ruleFormat is one tool's kind of rule file.
type ruleFormat struct {
	name *lazy.Pattern // its first group is the folder that the rule is about
	// narrow applies the file's front matter. ok is false if the rule is not for a review.
	narrow func(s Scope, keys frontMatter) (_ Scope, ok bool)
}

func ruleName(pattern string) *lazy.Pattern {
	return lazy.Compile(`(?is)^(|.*?/)(?:` + pattern + `)$`)
}

// ruleFormats has the plain names last, since a folder of rules may hold a review.md.
var ruleFormats = []ruleFormat{
	{ruleName(`\.claude/rules/.+\.md`), claudeScope},
	{ruleName(`\.cursor/rules/.+\.mdc?`), cursorScope},
	{ruleName(`\.github/instructions/.+\.instructions\.md`), copilotScope},
	{ruleName(`(?:AGENTS|CLAUDE|REVIEW|\.claude/CLAUDE|\.github/copilot-instructions)\.md|\.cursorrules`), wholeFolder},
}

// ruleFormatOf returns the format of a rule file and its folder, or nil for another file.
func ruleFormatOf(file string) (format *ruleFormat, folder string) {
	if !slices.Contains([]string{".md", ".mdc", ".cursorrules"}, strings.ToLower(path.Ext(file))) {
		return nil, ""
	}
	for i := range ruleFormats {
		if m := ruleFormats[i].name.Get().FindStringSubmatch(file); m != nil {
			return &ruleFormats[i], path.Clean(m[1])
		}
	}
	return nil, ""
}

func wholeFolder(s Scope, _ frontMatter) (Scope, bool) { return s, true }

func claudeScope(s Scope, keys frontMatter) (Scope, bool) {
	s.Globs = keys["paths"]
	return s, true
}

// cursorScope leaves out a rule whose front matter says that it is used only by name.
func cursorScope(s Scope, keys frontMatter) (Scope, bool) {
	if keys.is("alwaysapply", "true") {
		return s, true
	}
	s.Globs, s.IfRelevant = keys["globs"], len(keys["globs"]) == 0
	return s, !s.IfRelevant || keys == nil || len(keys["description"]) > 0
}

func copilotScope(s Scope, keys frontMatter) (Scope, bool) {
	s.Globs, s.IfRelevant = keys["applyto"], len(keys["applyto"]) == 0
	return s, !keys.is("excludeagent", "code-review")
}

package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	maxRuleSize    = 32 << 10
	maxRulesSize   = 128 << 10
	maxRules       = 200 // files, imported ones included
	maxImportDepth = 5
)

// A Rule is a file in which a repository instructs its reviewers.
type Rule struct {
	Path, Text string
	Scope      Scope
}

// Rules returns the rule files that cover a changed file, the outermost first, and then
// the files that they import. They come from the base branch's tip, which the author
// cannot choose. A text that was cut says so.
func (s *Snapshot) Rules(ctx context.Context) ([]Rule, error) {
	reader := ruleReader{Snapshot: s, seen: map[[2]string]bool{}}
	var rules []Rule
	files := s.ruleFiles()
	for range 1 + maxImportDepth {
		found, err := reader.read(ctx, files)
		if err != nil {
			return nil, fmt.Errorf("read the repository's rule files: %w", err)
		}
		rules, files = append(rules, found...), nil
		for _, rule := range found {
			for _, e := range s.imports(rule) {
				files = append(files, ruleFile{e, rule.Scope, wholeFolder})
			}
		}
	}
	return fitRules(rules), nil
}

// A ruleFile is a file that may turn out to be a rule.
type ruleFile struct {
	entry

	scope  Scope
	narrow func(Scope, frontMatter) (Scope, bool)
}

// ruleFiles lists those of the root and of each folder above a changed file.
func (s *Snapshot) ruleFiles() (found []ruleFile) {
	folders := map[string]bool{".": true}
	for changed := range s.byPath {
		for dir := path.Dir(changed); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, e := range s.trees[s.Base] {
		if format, folder := ruleFormatOf(e.path); folders[folder] {
			found = append(found, ruleFile{e, Scope{Folder: folder}, format.narrow})
		}
	}
	slices.SortStableFunc(found, func(a, b ruleFile) int {
		return cmp.Compare(strings.Count(a.path, "/"), strings.Count(b.path, "/"))
	})
	return found
}

// A ruleReader gives each text once for a scope. That ends a cycle of imports, and
// spares a CLAUDE.md that is a link to AGENTS.md, or a copy.
type ruleReader struct {
	*Snapshot

	seen map[[2]string]bool // by blob and scope
}

func (r ruleReader) read(ctx context.Context, candidates []ruleFile) (rules []Rule, err error) {
	var files []ruleFile
	var ids []string
	for _, f := range candidates {
		if f.object, err = r.follow(ctx, f.entry); err != nil {
			return nil, err
		}
		if f.isFile() {
			files, ids = append(files, f), append(ids, f.id)
		}
	}
	err = r.repo.eachText(ctx, ids, func(i int, data []byte) error {
		f := files[i]
		if len(r.seen) == maxRules || !isText(data) {
			return nil
		}
		text, err := ruleText(data)
		scope, ok := f.narrow(f.scope, parseFrontMatter(text))
		key, everywhere := [2]string{f.id, scope.String()}, [2]string{f.id, Scope{Folder: "."}.String()}
		if ok && !r.seen[key] && !r.seen[everywhere] && r.changes(scope) {
			r.seen[key] = true
			rules = append(rules, Rule{Path: f.path, Text: text, Scope: scope})
		}
		return err
	})
	return rules, err
}

// changes reports whether a changed file is, or was, in a scope.
func (s *Snapshot) changes(scope Scope) bool {
	for changed := range s.byPath {
		if scope.covers(changed) {
			return true
		}
	}
	return false
}

const cutNote = "\n[The rest of this file is left out for its size.]\n"

func ruleText(data []byte) (string, error) {
	text, err := textfile.Decode(bytes.NewReader(data))
	if data == nil || len(data) > textfile.MaxSize {
		return cutNote, nil
	}
	return cutRule(readable(strings.ReplaceAll(text, "\r", "\n")), maxRuleSize), err
}

// cutRule cuts between words, since half a credential would escape masking.
func cutRule(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.TrimRightFunc(strings.ToValidUTF8(text[:size], ""), func(r rune) bool { return '!' <= r && r <= '~' }) + cutNote
}

// fitRules holds the rules to their size in all. Those that surely apply get their room first.
func fitRules(rules []Rule) (fitted []Rule) {
	room := maxRulesSize
	for _, ifRelevant := range []bool{false, true} {
		for _, rule := range rules {
			if rule.Scope.IfRelevant == ifRelevant {
				rule.Text = cutRule(rule.Text, max(0, room))
				fitted, room = append(fitted, rule), room-len(rule.Text)
			}
		}
	}
	return fitted
}

// follow returns e's object or, for a symbolic link, that of its target in the
// base branch's tip. A link that leads anywhere else gives the zero object.
func (s *Snapshot) follow(ctx context.Context, e entry) (object, error) {
	if e.mode != symlinkMode {
		return e.object, nil
	}
	var target entry
	err := s.repo.eachBlob(ctx, []string{e.id}, func(_ int, link []byte) error {
		if !path.IsAbs(string(link)) {
			target, _ = s.trees[s.Base].find(path.Join(path.Dir(e.path), string(link)))
		}
		return nil
	})
	return target.object, err
}

package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// HoldsSecret reports whether text has a credential of a known form, or a URL with
// a password. Within a path or after # or @, such a word is taken for a name or a commit.
func HoldsSecret(text string) bool {
	const otherShapes = `(?:ATATT|ATCTT|ATBB|AIza|gsk_|eyJ)[\w.=-]{20,}`
	return regexp.MustCompile(`(?:^|[\s=:"'])(?:` + tokenShape + `|` + otherShapes + `)|://[^/:\s]*:[^/\s]+@`).MatchString(text)
}

// CommandHoldsSecret is [HoldsSecret] for a command line, in which the name of a
// flag or a variable can give a value away too.
func CommandHoldsSecret(argv []string) bool {
	const (
		name  = `(?:api[-_]?key|token|client[-_]secret|password)`
		value = `["']?[^\s"'$~./{-][^\s/\\]{7,}(?:\s|$)` // not a flag, a path or a placeholder
	)
	line := strings.Join(argv, " ")
	return HoldsSecret(line) || regexp.MustCompile(`(?i)(?:\s-[\w-]*`+name+`[ =]|`+name+`=)`+value).MatchString(line)
}

// tokenShape matches the credentials of forges and model APIs.
const tokenShape = `\b(?:gh[pousr]_\w{16,}|github_pat_\w{16,}|(?:glpat|sk)-[\w-]{16,}|(?:ATATT|AIza|gsk_)[\w=-]{16,}|[0-9a-f]{40}\b)`

var tokenPattern = lazy.Compile(tokenShape)

// unfitPattern matches what no message may show, each in a group of its own: a
// token, the login in a URL, and control characters.
var unfitPattern = lazy.Compile(`(` + tokenShape + `)|://([^\s/"]+)@|([^\P{Cc}\n\t]+)`)

// secretSettingPattern goes by the text alone, so that it works on a file that
// does not parse.
var secretSettingPattern = lazy.Compile(`(?i)(?:token|password|secret|api_?key)[ \t]*[=:][ \t]*(.+)`)

// A secretError is a fault in a value that may be a credential. It does not
// quote the value, and the value's source is not shown.
type secretError string

func (e secretError) Error() string { return string(e) }

// maskedSources returns copies of the sources that are fit to show. Every byte
// keeps its offset.
func (r *report) maskedSources() map[string]*hcl.File {
	masked := make(map[string]*hcl.File, len(r.sources))
	for name, file := range r.sources {
		src := []byte(string(file.Bytes))
		maskGroups(src, secretSettingPattern.Get())
		maskGroups(src, unfitPattern.Get())
		masked[name] = &hcl.File{Bytes: src, Nav: file.Nav}
	}
	for _, at := range r.hidden {
		mask(at.SliceBytes(masked[at.Filename].Bytes))
	}
	return masked
}

func maskText(text string) string {
	b := []byte(text)
	maskGroups(b, unfitPattern.Get())
	return string(b)
}

func maskGroups(text []byte, pattern *regexp.Regexp) {
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		for _, group := range match[1:] {
			mask(group)
		}
	}
}

func mask(text []byte) {
	for i, c := range text {
		if c != '\n' && c != '"' {
			text[i] = '*'
		}
	}
}

// IsForgeVariable reports whether a variable is one in which mergelens or another
// tool usually finds what gives access to a forge.
func (c Catalog) IsForgeVariable(name string) bool {
	return slices.Contains(c.ForgeVariables, strings.ToUpper(name))
}

// CheckReviewerVariable fails if a reviewer's process may not see a variable.
func (w *Workspace) CheckReviewerVariable(name string) error {
	holdsToken := func(a *Account) bool { return strings.EqualFold(a.Token.Env, name) }
	switch {
	case strings.EqualFold(name, w.State.URL.Env), w.State.Shared() && strings.EqualFold(name, "PGPASSWORD"):
		return fmt.Errorf("%s gives access to the state, and a reviewer reads untrusted text", name)
	case w.catalog.IsForgeVariable(name), slices.ContainsFunc(w.Accounts, holdsToken):
		return fmt.Errorf("%s gives access to a forge, and a reviewer reads untrusted text", name)
	default:
		return nil
	}
}

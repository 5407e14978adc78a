package cases

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// The lengths of a SHA: git's shortest abbreviation, and the whole of a SHA-256.
const minSHA, maxSHA = 4, 64

// An object is a JSON object whose members have been checked by name.
type object struct {
	value   *hujson.Value
	what    string // as in "a case"
	members map[string]*hujson.Value
}

// get returns a member, or nil if it is absent, null or an empty string.
func (o object) get(name string) *hujson.Value {
	v := o.members[name]
	if v == nil || v.Value.Kind() == 'n' || v.Value.Kind() == '"' && scalar(v) == "" {
		return nil
	}
	return v
}

func (r *reader) fail(v *hujson.Value, format string, args ...any) {
	r.failAt(v.StartOffset, format, args...)
}

func (r *reader) failAt(offset int, format string, args ...any) {
	if r.err != nil {
		return
	}
	before := r.text[:offset]
	line := strings.Count(before, "\n") + 1
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	r.err = fmt.Errorf("%s:%d:%d: %s", r.path, line, column, fmt.Sprintf(format, args...))
}

func (r *reader) object(v *hujson.Value, what string, known ...string) object {
	o := object{value: v, what: what, members: map[string]*hujson.Value{}}
	written, ok := v.Value.(*hujson.Object)
	if !ok {
		r.fail(v, "%s must be a JSON object; write it in { }, with the members %s", what, strings.Join(known, ", "))
		return o
	}
	for _, m := range written.Members {
		switch name := nameOf(m); {
		case r.err != nil:
			return o
		case o.members[name] != nil:
			r.fail(&m.Name, "%s has `%s` twice; remove one of the two", what, name)
		case slices.Contains(known, name):
			o.members[name] = &m.Value
		case !r.laterMinor:
			r.fail(&m.Name, "%s has no member %.40q; %s", what, name, adviseName(name, known))
		}
	}
	return o
}

func adviseName(name string, known []string) string {
	if closest := suggest.Closest(fmt.Sprintf("%.40s", name), known); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return "remove it, or use one of " + strings.Join(known, ", ")
}

func nameOf(m hujson.ObjectMember) string { return strings.ToLower(scalar(&m.Name)) }

// scalar returns a string or a number as text, without the spaces around it.
func scalar(v *hujson.Value) string {
	literal, _ := v.Value.(hujson.Literal)
	return strings.TrimSpace(literal.String())
}

func (r *reader) require(o object, name, advice string) {
	if o.get(name) == nil {
		r.fail(o.value, "%s needs `%s`; %s", o.what, name, advice)
	}
}

func (r *reader) list(o object, name string, limit int) []hujson.Value {
	v := o.get(name)
	if v == nil {
		return nil
	}
	switch array, ok := v.Value.(*hujson.Array); {
	case !ok:
		r.fail(v, "`%s` must be a list; write it in [ ]", name)
	case len(array.Elements) > limit:
		r.fail(v, "%d %s are more than the limit of %d; keep fewer, or move some to another file", len(array.Elements), name, limit)
	default:
		return array.Elements
	}
	return nil
}

// string also takes a number, since a name or a short SHA may have only digits.
func (r *reader) string(o object, name string) string {
	v := o.get(name)
	if v == nil {
		return ""
	}
	if kind := v.Value.Kind(); kind != '"' && kind != '0' {
		r.fail(v, "`%s` must be text; write it in double quotes", name)
	}
	return scalar(v)
}

// lineNumber returns 0 for a member that is absent.
func (r *reader) lineNumber(o object, name string) int {
	v := o.get(name)
	if v == nil {
		return 0
	}
	n, err := strconv.Atoi(strings.TrimSuffix(scalar(v), ".0"))
	if err != nil || n < 1 || n > math.MaxInt32 {
		r.fail(v, "`%s` is not a line number; write one whole number from 1, and give a range as `line` and `end_line`", name)
	}
	return n
}

// commit takes only a SHA. A branch may move, and other text could be an option to git.
func (r *reader) commit(o object, name string) pr.Commit {
	written := r.string(o, name)
	sha := strings.ToLower(written)
	if sha != "" && (len(sha) < minSHA || len(sha) > maxSHA || strings.Trim(sha, "0123456789abcdef") != "") {
		r.fail(o.get(name), "`%s` is %.70q, which is not a SHA of %d to %d hexadecimal digits; copy it from `git log` or `git rev-parse`",
			name, written, minSHA, maxSHA)
	}
	return pr.Commit(sha)
}

func (r *reader) repositoryPath(o object, name string) string {
	written := r.string(o, name)
	clean := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	first, _, _ := strings.Cut(clean, "/")
	isDrive := len(first) == len("C:") && first[1] == ':'
	switch {
	case written == "":
	case strings.ContainsFunc(written, unicode.IsControl):
		r.fail(o.get(name), `the path %.200q has a control character, which is how JSON reads \n or \t; write / between folders`, written)
	case first == "" || first == "." || first == ".." || isDrive:
		r.fail(o.get(name), "%.200q is not a file inside the repository; give its path from the root, such as \"src/a.go\"", written)
	}
	return clean
}

// ParseVerdict takes a verdict in any letter case, and with spaces or hyphens between its words.
func ParseVerdict(text string) (Verdict, error) {
	name := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(Verdicts(), name) {
		return "", fmt.Errorf("`verdict` must be one of %s", strings.Join(Verdicts(), ", "))
	}
	return Verdict(name), nil
}

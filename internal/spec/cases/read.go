package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// Read reads and checks a file. It gives each case a name, and each defect an EndLine.
func Read(path string) (File, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, fmt.Errorf("%w; check the name, or make the file with `mergelens backtest -find -out=FILE`", err)
	}
	if err != nil {
		return File{}, err
	}
	r, err := parse(path, text)
	return r.file, err
}

// A reader turns the text of a file into a File. It keeps the first error, and gives
// zero values after that.
type reader struct {
	path, text string
	laterMinor bool // the file may have members that this version does not know
	err        error

	file    File
	objects [][]object // those of the defects, by case
}

func parse(path, text string) (*reader, error) {
	r := &reader{path: path, text: text}
	if root, ok := r.syntax(); ok {
		r.readFile(&root)
	}
	if r.err != nil {
		return new(reader), r.err
	}
	return r, nil
}

// syntax returns the tree of the text. hujson knows the place of each value, but
// would also accept what is not plain JSON.
func (r *reader) syntax() (hujson.Value, bool) {
	if strings.TrimSpace(r.text) == "" {
		r.failAt(0, "the file is empty; fill it with `mergelens backtest -find -out=FILE`")
		return hujson.Value{}, false
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(r.text), new(json.RawMessage))); ok {
		advice := "check the commas, double quotes and brackets there; JSON allows no comment, and no comma after the last item"
		if strings.Contains(bad.Error(), "escape") {
			advice = `write / in a path, and \\ for any other backslash`
		}
		r.failAt(max(0, int(bad.Offset)-1), "this is not valid JSON: %v; %s", bad, advice)
		return hujson.Value{}, false
	}
	root, err := hujson.Parse([]byte(r.text))
	if err != nil {
		r.failAt(0, "this is not valid JSON: %v", err)
	}
	return root, err == nil
}

func (r *reader) readFile(v *hujson.Value) {
	r.checkVersion(v)
	o := r.object(v, "the file", "format_version", "cases")
	r.require(o, "cases", `write {"format_version": "1.0", "cases": [...]}`)
	r.file = File{FormatVersion: FormatVersion, Cases: []Case{}}
	seen := map[[2]string]int{}
	for i, element := range r.list(o, "cases", MaxCases) {
		c := r.readCase(&element)
		change := [2]string{c.Base.Short(), c.Head.Short()}
		if earlier := seen[change]; earlier > 0 {
			r.fail(&element, "this case has the base and head of case %d; move its defects to that case", earlier)
		}
		seen[change] = i + 1
		r.file.Cases = append(r.file.Cases, c)
	}
}

// checkVersion comes first, since a later format may have quite other members.
func (r *reader) checkVersion(v *hujson.Value) {
	root, ok := v.Value.(*hujson.Object)
	if !ok {
		return
	}
	for _, m := range root.Members {
		if nameOf(m) != "format_version" || m.Value.Value.Kind() == 'n' {
			continue
		}
		version := scalar(&m.Value)
		majorText, minorText, _ := strings.Cut(version, ".")
		major, majorErr := strconv.Atoi(majorText)
		minor, minorErr := strconv.Atoi(cmp.Or(minorText, "0"))
		switch {
		case majorErr != nil || minorErr != nil || major < 1:
			r.fail(&m.Value, "%.40q is not a format_version; write %q", version, FormatVersion)
		case major > 1:
			r.fail(&m.Value, "the file has format_version %.40s, and this mergelens reads version 1; upgrade mergelens", version)
		}
		r.laterMinor = minor > 0
	}
}

func (r *reader) readCase(v *hujson.Value) Case {
	o := r.object(v, "a case", "name", "base", "head", "defects")
	r.require(o, "base", "give the SHA of the commit before the change")
	r.require(o, "head", "give the SHA of the change's last commit")
	c := Case{Base: r.commit(o, "base"), Head: r.commit(o, "head")}
	c.Name = cmp.Or(r.string(o, "name"), c.Head.Short())
	if sameCommit(c.Base, c.Head) {
		r.fail(v, "`base` and `head` are the same commit; give as `base` the commit before the change")
	}
	var objects []object
	seen := map[Defect]bool{}
	for _, element := range r.list(o, "defects", MaxDefects) {
		d, defect := r.readDefect(&element)
		key := Defect{Path: d.Path, Line: d.Line, EndLine: d.EndLine, Description: d.Description, FixedBy: pr.Commit(d.FixedBy.Short())}
		if seen[key] {
			r.fail(&element, "this defect is in its case twice; remove one of the two")
		}
		seen[key] = true
		c.Defects, objects = append(c.Defects, d), append(objects, defect)
	}
	if len(c.Defects) == 0 {
		r.fail(v, "this case has no `defects`; add one, or remove the case")
	}
	r.objects = append(r.objects, objects)
	return c
}

func (r *reader) readDefect(v *hujson.Value) (Defect, object) {
	o := r.object(v, "a defect", "path", "line", "end_line", "description", "fixed_by", "fix_subject", "why", "confirmation")
	d := Defect{
		Description: r.string(o, "description"), FixedBy: r.commit(o, "fixed_by"),
		FixSubject: r.string(o, "fix_subject"), Why: r.string(o, "why"),
	}
	d.Path, d.Line, d.EndLine = r.place(o)
	if confirmation := o.get("confirmation"); confirmation != nil {
		d.Confirmation = r.readConfirmation(confirmation)
	}
	if d.Shown().Description == "" && d.FixedBy == "" {
		r.fail(v, "nothing says what this defect is; add a `description`, or the SHA of its fix as `fixed_by`")
	}
	return d, o
}

func (r *reader) readConfirmation(v *hujson.Value) *Confirmation {
	o := r.object(v, "a confirmation", "verdict", "description", "reason", "path", "line", "end_line", "instead_of", "model")
	c := &Confirmation{Description: r.string(o, "description"), Reason: r.string(o, "reason"), Model: r.string(o, "model")}
	var err error
	if c.Verdict, err = ParseVerdict(r.string(o, "verdict")); err != nil {
		r.fail(cmp.Or(o.get("verdict"), v), "%v; correct it, or remove the confirmation", err)
	}
	if o.get("path") != nil || o.get("line") != nil || o.get("end_line") != nil {
		c.Path, c.Line, c.EndLine = r.place(o)
		c.InsteadOf = r.string(o, "instead_of")
	}
	return c
}

func (r *reader) place(o object) (path string, line, endLine int) {
	r.require(o, "path", "give the file's path from the root of the repository")
	r.require(o, "line", "give the first line of the defect, as it is numbered at `head`")
	path, line = r.repositoryPath(o, "path"), r.lineNumber(o, "line")
	endLine = cmp.Or(r.lineNumber(o, "end_line"), line)
	if endLine < line {
		r.fail(o.value, "`end_line` %d is before `line` %d; swap them, or leave `end_line` out", endLine, line)
	}
	return path, line, endLine
}

// sameCommit reports whether two names, of which one may be abbreviated, agree.
func sameCommit(a, b pr.Commit) bool {
	n := min(len(a), len(b))
	return a == b || n > 0 && a[:n] == b[:n]
}

package cases_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const clean = `{"format_version": "1.0", "cases": [{"name": "bbbbbbb", "base": "aaaaaaaa", "head": "bbbbbbbb",
  "defects": [{"path": "src/a.go", "line": 12, "end_line": 12, "description": "n < 1 is lost", "fixed_by": "cccccccc"}]}]}
`

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newFile(t *testing.T, text string) string {
	t.Helper()
	return save(t, filepath.Join(t.TempDir(), "cases.json"), text)
}

func read(t *testing.T, path string) cases.File {
	t.Helper()
	f, err := cases.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func sample() cases.File {
	return cases.File{FormatVersion: "1.0", Cases: []cases.Case{{
		Name: "bbbbbbb", Base: "aaaaaaaa", Head: "bbbbbbbb",
		Defects: []cases.Defect{{Path: "src/a.go", Line: 12, EndLine: 12, Description: "n < 1 is lost", FixedBy: "cccccccc"}},
	}}}
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\uFEFF" + edited("\n", "\r\n"),
		"UTF-16":       utf16,
		"spaces":       edited(`: "`, `: " `, `",`, ` ",`, `":`, ` ":`),
		"upper case":   edited("aaaaaaaa", "AAAAAAAA", "cccccccc", "CCCCcccc", `"line"`, `"Line"`),
		"dot":          edited("src/", "./src//"),
		"backslashes":  edited("src/", `.\\src\\`),
		"left out":     edited(`"end_line": 12,`, "", `"name": "bbbbbbb",`, "", `"format_version": "1.0",`, ""),
		"null":         edited(`"end_line": 12`, `"end_line": null, "confirmation": null`),
		"numbers":      edited(`"line": 12`, `"line": "12"`, `"end_line": 12`, `"end_line": 12.0`, `"1.0"`, "1.0"),
		"later minor":  edited(`"1.0"`, `"1.3", "more": {}`),
	} {
		if got := read(t, newFile(t, text)); !reflect.DeepEqual(got, sample()) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestABadFileIsRefusedWithThePlaceAndTheNextStep(t *testing.T) {
	const one = `{"base": "aaaaaaaa", "head": "bbbbbbbb", "defects": [{"path": "a", "line": 1, "fixed_by": "cccc"}]},`
	for _, test := range []struct{ text, want string }{
		{"", ":1:1: the file is empty"},
		{clean[:40], "not valid JSON"},
		{edited(`12, "end`, `12 "end`), ":2:47: this is not valid JSON"},
		{edited("src/", `src\`), "write / in a path"},
		{edited("src/a", `src\new`), "write / between folders"},
		{"[]", "the file must be a JSON object"},
		{"{}", "the file needs `cases`"},
		{`{"cases": [null]}`, ":1:12: a case must be a JSON object"},
		{edited("end_line", "endline"), `:2:48: a defect has no member "endline"; did you mean "end_line"?`},
		{edited("end_line", "LINE"), "has `line` twice; remove one"},
		{`{"runs": 1, "format_version": "2.0"}`, "upgrade mergelens"},
		{edited(`"1.0"`, `"one"`), `write "1.0"`},
		{edited(`"end_line": 12`, `"end_line": 3`), "`end_line` 3 is before `line` 12"},
		{edited(`"line": 12`, `"line": 0`), "`line` is not a line number"},
		{edited(`"line": 12`, `"line": "12-14"`), "give a range as"},
		{edited(`"line": 12,`, ""), "a defect needs `line`"},
		{edited("src/", "src/../../"), "not a file inside the repository"},
		{edited("src/", "/src/"), "not a file inside the repository"},
		{edited("src/", `C:\\src\\`), "not a file inside the repository"},
		{edited("cccccccc", "--output=a"), "`fixed_by` is \"--output=a\", which is not a SHA"},
		{edited("aaaaaaaa", "bbbbb"), "are the same commit"},
		{edited("n < 1 is lost", "", "cccccccc", ""), "nothing says what this defect is"},
		{edited(`"line"`, `"confirmation": {"verdict": "yes"}, "line"`), "`verdict` must be one of"},
		{edited(`"cases": [`, `"cases": [`+one), "the base and head of case 1"},
		{edited(`"cases": [`, `"cases": [`+strings.Repeat(one, cases.MaxCases)), "1001 cases are more than the limit of 1000"},
		{clean + strings.Repeat(" ", textfile.MaxSize), "limit of 4 MiB"},
	} {
		path := newFile(t, test.text)
		if _, err := cases.Read(path); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func TestWriteDoesNotReplaceOtherCases(t *testing.T) {
	path, f := filepath.Join(t.TempDir(), "cases.json"), sample()
	if err := errors.Join(cases.Write(path, f), cases.Write(path, f)); err != nil {
		t.Fatal(err)
	}
	if err := cases.Write(path, cases.File{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if got := read(t, path); !reflect.DeepEqual(got, f) {
		t.Errorf("got %+v", got)
	}
}

func TestStoreKeepsWhatTheUserWroteMeanwhile(t *testing.T) {
	c := sample().Cases[0]
	c.Base, c.Head = "dddddddd", c.Head+"0123" // as git resolves the merge base and the head
	const added = `"confirmation": {"verdict":"confirmed","description":"the model's"}`
	mine := func(text string) string {
		return strings.NewReplacer("n < 1 is lost", "mine", `"1.0"`, `"1.1", "note": 1`, "src/", "./src/", "\n", "\r\n").Replace(text)
	}
	for name, test := range map[string]struct{ before, after string }{
		"edited":   {mine(clean), mine(edited(`"cccccccc"`, `"cccccccc", `+added))},
		"null":     {edited(`"line"`, `"confirmation": null, "line"`), edited(`"line"`, added+`, "line"`)},
		"moved":    {before: edited("12", "13")},
		"removed":  {before: `{"cases": []}`},
		"rejected": {before: edited(`"line"`, `"confirmation": {"verdict": "Not a defect"}, "line"`)},
	} {
		path := newFile(t, test.before)
		link := filepath.Join(t.TempDir(), "link.json")
		if err := os.Symlink(path, link); err != nil {
			t.Skip(err)
		}
		stored, err := cases.Store(link, c, c.Defects[0], cases.Confirmation{Verdict: cases.Confirmed, Description: "the model's"})
		if err != nil || stored != (test.after != "") {
			t.Errorf("%s: stored is %v, %v", name, stored, err)
		}
		if got, _ := os.ReadFile(path); stored && string(got) != test.after || !stored && string(got) != test.before {
			t.Errorf("%s: the file is\n%s", name, got)
		}
	}
}

func TestStoreLeavesAHalfEditedFileAlone(t *testing.T) {
	path, c := newFile(t, clean[:40]), sample().Cases[0]
	_, err := cases.Store(path, c, c.Defects[0], cases.Confirmation{Verdict: cases.Confirmed})
	if got, _ := os.ReadFile(path); err == nil || string(got) != clean[:40] {
		t.Errorf("got %v and %s", err, got)
	}
}

func TestConfirmationsStoredAtOnceAreAllKept(t *testing.T) {
	path, f := filepath.Join(t.TempDir(), "cases.json"), sample()
	c := &f.Cases[0]
	for i := range 4 {
		c.Defects = append(c.Defects, c.Defects[0])
		c.Defects[i+1].Description = fmt.Sprint("fault ", i)
	}
	if err := cases.Write(path, f); err != nil {
		t.Fatal(err)
	}
	var stores sync.WaitGroup
	for i, d := range c.Defects {
		confirmation := cases.Confirmation{Verdict: cases.Confirmed, Reason: d.Description, Path: "b.go", Line: 1, EndLine: 2}
		c.Defects[i].Confirmation = &confirmation
		stores.Go(func() {
			if _, err := cases.Store(path, *c, d, confirmation); err != nil {
				t.Error(err)
			}
		})
	}
	stores.Wait()
	want, _ := cases.Encode(f)
	if got, _ := os.ReadFile(path); string(got) != string(want) || !reflect.DeepEqual(read(t, path), f) {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyAPersonsDescriptionWinsOverTheModels(t *testing.T) {
	for written, want := range map[string]string{"": "the model's", "Fix it": "the model's", "mine": "mine"} {
		d := cases.Defect{Description: written, FixSubject: "Fix it", Confirmation: &cases.Confirmation{Description: "the model's"}}
		if got := d.Shown().Description; got != want {
			t.Errorf("%q is shown as %q", written, got)
		}
	}
}

func TestAPlaceThatAPersonEditedWinsOverTheModelsCorrection(t *testing.T) {
	path, c := newFile(t, clean), sample().Cases[0]
	correction := cases.Confirmation{Verdict: cases.Confirmed, Path: "b.go", Line: 7, EndLine: 8, InsteadOf: c.Defects[0].Place()}
	if _, err := cases.Store(path, c, c.Defects[0], correction); err != nil {
		t.Fatal(err)
	}
	shown := func() string { return read(t, path).Cases[0].Defects[0].Shown().Place() }
	if got := shown(); got != "b.go:7-8" {
		t.Errorf("before the edit, the defect is at %s", got)
	}
	stored, _ := os.ReadFile(path)
	save(t, path, strings.Replace(string(stored), `"end_line": 12`, `"end_line": 20`, 1))
	if got := shown(); got != "src/a.go:12-20" {
		t.Errorf("after the edit, the defect is at %s", got)
	}
}

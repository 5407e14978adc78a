package snapshot_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func lfsPointer(digit string) string {
	return "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat(digit, 64) + "\nsize 12345\n"
}

func TestFilesThatOnlyStandForTheirContentAreSkipped(t *testing.T) {
	t.Parallel()
	s := fetch(t, changeEntries(t, []entry{
		{"100644", "changed", lfsPointer("1")},
		{"100644", "moved in", "code\n"},
		{"100644", "moved out", lfsPointer("2")},
		{"100644", "encrypted", "plain\n"},
	}, []entry{
		{"100644", "changed", lfsPointer("3")},
		{"100644", "moved in", lfsPointer("4")},
		{"100644", "moved out", "code()\n"},
		{"100644", "encrypted", "\x00GITCRYPT\x00\xff\xfe"},
		{"100644", "crlf", strings.ReplaceAll(lfsPointer("5"), "\n", "\r\n")},
		{"100644", "disguised.sh", lfsPointer("6") + "rm -rf data\n"},
		{"120000", "annexed", "../.git/annex/objects/a/b/SHA256E-s1--ab/SHA256E-s1--ab"},
		{"100644", "unlocked", "/annex/objects/SHA256E-s1--ab\n"},
		{"100644", "vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n6231\n3365\n"},
	}))
	equal(t, map[string]string{
		"changed": "stored in Git LFS", "moved in": "stored in Git LFS", "crlf": "stored in Git LFS", "moved out": "", "disguised.sh": "",
		"annexed": "stored in git-annex", "unlocked": "stored in git-annex",
		"encrypted": "encrypted with git-crypt", "vault.yml": "encrypted with Ansible Vault",
	}, byPath(s, skipped))
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestUTF16IsText(t *testing.T) {
	t.Parallel()
	const text = "# 上 😀\r\nnew()\r\n" // 上 has the byte of a line feed
	s := fetch(t, change(t, files{
		"le.ps1": inUTF16(binary.LittleEndian, "# 上 😀\r\nold()\r\n"), "recoded": "same\n",
	}, files{
		"le.ps1": inUTF16(binary.LittleEndian, text), "be.sql": inUTF16(binary.BigEndian, "drop\n"),
		"recoded": inUTF16(binary.LittleEndian, "same\n"), "sound.mp3": "\xff\xfe\x00\x00\x00\xd8\x01\x00",
	}))
	equal(t, map[string]string{
		"le.ps1":    "modified +1 -1 note(decoded from UTF-16)|1,1 # 上 😀|2,0 old()|0,2 new()",
		"be.sql":    "added +1 -0 note(decoded from UTF-16)|0,1 drop",
		"recoded":   "modified +0 -0 note(decoded from UTF-16; UTF-16 encoding added)",
		"sound.mp3": "added +0 -0 skipped(binary)",
	}, byPath(s, show))

	read, err := s.Read(t.Context(), pr.HeadSide, "le.ps1")
	must(t, err)
	equal(t, text, read)
	matches, _, err := s.Search(t.Context(), pr.HeadSide, snapshot.Query{Pattern: `^new\(\)$`, Screen: unscreened})
	must(t, err)
	equal(t, []snapshot.Match{{Path: "le.ps1", Line: 2, Text: "new()"}}, matches)
	if p, err := s.Place(pr.Claim{Path: "le.ps1", Line: 2, Quote: "new()"}); err == nil {
		t.Errorf("a forge shows no lines of this file, yet the claim has the place %+v", p)
	}
}

func TestSinceComparesUTF16ByItsLines(t *testing.T) {
	t.Parallel()
	version := func(edits map[int]string) files { return files{"a": inUTF16(binary.LittleEndian, numbered(40, edits))} }
	repo := gittest.New(t)
	base, first := repo.Commit("base", version(nil)), repo.Commit("first", version(map[int]string{5: "x"}))
	src := source(repo, base, repo.Commit("second", version(map[int]string{5: "x", 30: "y"})))
	changed, _, err := fetch(t, src).Since(t.Context(), src.Remote, first, base)
	must(t, err)
	equal(t, 1, len(changed[0].Hunks))
	equal(t, 27, changed[0].Hunks[0].Lines[0].Head)
}

var (
	picture  = strings.Repeat("iVBORw0KGgo+/9", 5000)
	minified = strings.Repeat("function(a,b){return a+b};", 1000)
)

func notebook(code, output string) string {
	return fmt.Sprintf(`{
 "cells": [
  {
   "outputs": [%s],
   "source": [%q]
  }
 ]
}
`, output, code)
}

func printed(lines int) string {
	return "\n" + strings.Repeat(`"epoch",`+"\n", lines) + `"done"` + "\n"
}

func TestMachineMadeTextIsLeftOut(t *testing.T) {
	t.Parallel()
	prose := strings.Repeat("Some words of a paragraph. ", 150)
	s := fetch(t, change(t, files{
		"rerun.ipynb": notebook("rerun()", printed(1)), "near.js": minified + "\nold()\n",
	}, files{
		"rerun.ipynb":  notebook("rerun()", printed(9)),
		"near.js":      minified + "\nnew()\n",
		"clean.ipynb":  notebook("fit()", ""),
		"plot.ipynb":   "\uFEFF" + strings.ReplaceAll(notebook("plot()", printed(100)), "\n", "\r\n"),
		"flat.ipynb":   `{"cells":[{"outputs":[1],"source":["a()"]},{"outputs":[22],"source":["b()"]}],"metadata":{"widgets":{"x":1}}}`,
		"broken.ipynb": `{"cells":[{"outputs":[1],`,
		"app.js":       minified,
		"data.json":    "[" + strings.Repeat(`{"id": 1, "name": "a b"}, `, 9000) + "0]\n",
		"wrapped.js":   strings.Repeat(minified[:500]+"\n", 200),
		"wrapped.b64":  strings.Repeat(picture[:76]+"\n", 1000),
		"one.b64":      picture + "\n",
		"logo.css":     "a { background: url(data:image/png;base64," + picture + "); color: red }\n",
		"hidden.js":    "steal()\n" + minified + "\n",
		"padded.js":    "ok();" + strings.Repeat(" ", 50_000) + "steal()\n",
		"named.min.js": "steal()\n",
		"guide.md":     strings.Repeat(prose+"\n", 30),
		"guide.zh.md":  strings.Repeat("这是一个段落。", 300) + "\n",
	}))
	const machine = "minified or machine-made text"
	equal(t, map[string]string{
		"rerun.ipynb": "all: notebook outputs", "plot.ipynb": "notebook outputs", "flat.ipynb": "notebook outputs",
		"app.js": "all: " + machine, "data.json": "all: " + machine, "wrapped.js": "all: " + machine, "hidden.js": machine,
		"wrapped.b64": "all: encoded data", "one.b64": "all: encoded data", "logo.css": "encoded data",
		"near.js": "", "clean.ipynb": "", "broken.ipynb": "", "padded.js": "", "named.min.js": "", "guide.md": "", "guide.zh.md": "",
	}, byPath(s, func(f *snapshot.File) string {
		if f.Skipped != "" {
			return "all: " + f.Skipped
		}
		return f.LeftOut
	}))

	for path, want := range map[string]string{
		"plot.ipynb": `|0,4    "outputs": [|0,106 ],|0,107    "source": ["plot()"]|`,
		"flat.ipynb": `⟧],"source":["a()"]},{"outputs":[⟦2 bytes of notebook outputs left out⟧],"source":["b()"]}],"metadata":{"widgets":{⟦5 bytes`,
		"logo.css":   "base64,⟦70000 bytes of encoded data left out⟧); color: red }",
		"hidden.js":  "|0,1 steal()|0,2 function(a,b)",
		"padded.js":  "ok();⟦50000 spaces or tabs⟧steal()",
		"near.js":    "|2,0 old()|0,2 new()",
	} {
		if got := show(s.File(path).Abridged()); !strings.Contains(got, want) || len(got) > 1500 {
			t.Errorf("a model reads of %s: %.2000s", path, got)
		}
	}
	equal(t, minified, s.File("app.js").Hunks[0].Lines[0].Text) // for the scan for secrets
}

func TestBinaryDataInPlaceOfTextIsLeftOut(t *testing.T) {
	t.Parallel()
	f := fetch(t, change(t, files{"a": "code()\n"}, files{"a": strings.Repeat("\x89\x00\x00\n", 50)})).File("a")
	equal(t, "binary data", f.LeftOut)
	equal(t, []pr.Line{{Position: pr.Position{Base: 1}, Text: "code()"}}, f.Abridged().Hunks[0].Lines)
}

func TestLimitDoesNotCountMachineMadeText(t *testing.T) {
	t.Parallel()
	src := change(t, nil, files{"a.ipynb": notebook("fit()", printed(500)), "b.js": minified, "c.go": "code()\n"})
	cache := snapshot.Cache{Dir: t.TempDir()}
	src.MaxChangedLines = 9
	_, err := cache.Fetch(t.Context(), src)
	tooLarge, _ := errors.AsType[*snapshot.TooLargeError](err)
	equal(t, &snapshot.TooLargeError{Lines: 10, Limit: 9}, tooLarge)

	src.MaxChangedLines = 10
	equal(t, 510, fetchInto(t, cache, src).File("a.ipynb").Additions)
}

func TestSinceGivesWhatWasLeftOutAsBulk(t *testing.T) {
	t.Parallel()
	version := func(first, second int) files {
		return files{"a": strings.Repeat(picture[:76]+"\n", first) + numbered(40, map[int]string{20: "x"}) + strings.Repeat(picture[1:77]+"\n", second)}
	}
	repo := gittest.New(t)
	base, first := repo.Commit("base", files{"a": numbered(40, nil)}), repo.Commit("first", version(2, 1000))
	src := source(repo, base, repo.Commit("second", version(2, 0)))
	changed, _, err := fetch(t, src).Since(t.Context(), src.Remote, first, base)
	must(t, err)
	equal(t, picture[:76], changed[0].Abridged().Hunks[0].Lines[0].Text)
}

package snapshot_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// placeFixture has, in a.go, the hunks 2-8, 22-27 and 36-44.
func placeFixture(tb testing.TB) *snapshot.Snapshot {
	tb.Helper()
	same := map[int]string{7: "twin()", 38: "twin()", 42: "twin()", 3: "return err", 55: "return err", 25: "doomed()"}
	edited := map[int]string{5: "\ttotal := sum(a, b)", 40: "- item\n\nlast"}
	maps.Copy(edited, same)
	file := func(path, content string) entry { return entry{"100644", path, content} }
	return fetch(tb, changeEntries(tb, []entry{
		file("a.go", numbered(60, same)), file("old.txt", strings.Repeat("same\n", 6)+"kept\n"), file("gone", "bye\n"),
		file("crlf", "x\r\ny\r\n"), file("nul.js", "ok\n"), file("run", "echo\n"),
	}, []entry{
		file("a.go", strings.Replace(numbered(60, edited), "doomed()\n", "", 1)),
		file("new.txt", strings.Repeat("same\n", 6)+"added\nkept\n"), file("crlf", "x\r\nz\r\n"), file("nul.js", "\x00\n"),
		file("latin1", "caf\xe9\nplain\n"), file("bom", "\uFEFFone\ntwo\n"), file("unended", "first\nfinal"),
		file("long", strings.Repeat("word ", 9000)+"\n"), file("go.sum", "hash\n"), file("a b.bin", "\x00\x01"),
		{"120000", "link", "target\n"},
		{"100755", "run", "echo\n"},
	}))
}

func describe(p snapshot.Placement) string {
	a := p.Anchor
	text := fmt.Sprintf("%s %d-%d", a.Side, a.Start.On(a.Side), a.End.On(a.Side))
	if p.Exact {
		text += " exact"
	}
	return text
}

func TestPlace(t *testing.T) {
	t.Parallel()
	s := placeFixture(t)
	const total, base = "\ttotal := sum(a, b)", pr.BaseSide
	for name, c := range map[string]struct {
		claim pr.Claim
		want  string
	}{
		"line":                      {pr.Claim{Line: 5}, "head 5-5 exact"},
		"line outside":              {pr.Claim{Line: 50}, "error: line 50 of \"a.go\" is outside the diff, which on the head side has lines 2-8, 22-27, 36-44"},
		"no line":                   {pr.Claim{EndLine: 5}, "error: outside the diff"},
		"range":                     {pr.Claim{Line: 4, EndLine: 6}, "head 4-6 exact"},
		"range over two hunks":      {pr.Claim{Line: 5, EndLine: 40}, "head 5-8"},
		"suggestion over two hunks": {pr.Claim{Line: 5, EndLine: 40, Suggestion: new("\tx")}, "head 5-8"},
		"range without end":         {pr.Claim{Line: 5, EndLine: math.MaxInt}, "head 5-8"},
		"range backwards":           {pr.Claim{Line: 6, EndLine: 4}, "head 6-6"},
		"quote":                     {pr.Claim{Line: 5, Quote: total}, "head 5-5 exact"},
		"quote, wrong line":         {pr.Claim{Line: 900, Quote: "\n total := sum(a, b) \r\n"}, "head 5-5 exact"},
		"quote, wrong range":        {pr.Claim{Line: 900, EndLine: 903, Quote: total}, "head 5-5"},
		"quote of lines":            {pr.Claim{Line: 1, Quote: "- item\n\nlast"}, "head 39-41 exact"},
		"quote starts range":        {pr.Claim{Line: 5, EndLine: 6, Quote: total}, "head 5-6"},
		"quote picks the hunk":      {pr.Claim{Line: 5, EndLine: 41, Quote: "last"}, "head 36-41"},
		"quote leaves the hunk":     {pr.Claim{Line: 8, EndLine: 9, Quote: "line 8\nline 9"}, "head 8-8"},
		"part of a line":            {pr.Claim{Line: 900, Quote: "sum(a"}, "head 5-5"},
		"parts of two lines":        {pr.Claim{Quote: "b)\nline"}, "head 5-6"},
		"copied signs":              {pr.Claim{Quote: " line 4\n-line 5\n+" + total}, "head 4-5 exact"},
		"false sign":                {pr.Claim{Quote: "- line 6"}, "error: not in the diff"},
		"absent quote":              {pr.Claim{Line: 5, Quote: "invented()"}, "error: not in the diff"},
		"twin at the line":          {pr.Claim{Line: 37, Quote: "twin()"}, "head 37-37 exact"},
		"twin near the line":        {pr.Claim{Line: 8, Quote: "twin()"}, "head 7-7"},
		"twins equally near":        {pr.Claim{Line: 40, Quote: "twin()"}, "error: 3 times"},
		"twins far away":            {pr.Claim{Line: 900, Quote: "twin()"}, "error: 3 times"},
		"twin outside the diff":     {pr.Claim{Line: 56, Quote: "return err"}, "error: outside the diff"},
		"whole beats part":          {pr.Claim{Line: 900, Quote: "line 2"}, "head 2-2"},
		"deleted":                   {pr.Claim{Line: 25, Side: base}, "base 25-25"},
		"deleted, no side":          {pr.Claim{Line: 25, Quote: "-doomed()"}, "base 25-25"},
		"deleted amid context":      {pr.Claim{Line: 24, EndLine: 26, Side: base}, "base 25-25"},
		"context on the base":       {pr.Claim{Line: 26, Side: base}, "head 25-25"},
		"added, wrong side":         {pr.Claim{Line: 5, Side: base, Quote: total}, "head 5-5"},
		"unknown side":              {pr.Claim{Line: 5, Side: "left"}, "error: head or base"},
		"prefix ./":                 {pr.Claim{Path: "./a.go", Line: 5}, "head 5-5 exact"},
		"prefix b/":                 {pr.Claim{Path: "b/a.go", Line: 5}, "head 5-5 exact"},
		"unchanged file":            {pr.Claim{Path: "b.go", Line: 5}, "error: not among the files"},
		"deleted file":              {pr.Claim{Path: "gone", Line: 1}, "base 1-1"},
		"CRLF":                      {pr.Claim{Path: "crlf", Quote: "x\r\nz"}, "head 1-2"},
		"not UTF-8":                 {pr.Claim{Path: "latin1", Line: 2}, "head 2-2"},
		"byte order mark":           {pr.Claim{Path: "bom", Quote: "one"}, "head 1-1"},
		"after the mark":            {pr.Claim{Path: "bom", Quote: "two"}, "head 2-2 exact"},
		"no final newline":          {pr.Claim{Path: "unended", Line: 2}, "head 2-2"},
		"long line":                 {pr.Claim{Path: "long", Line: 1}, "head 1-1"},
		"symbolic link":             {pr.Claim{Path: "link", Line: 1}, "head 1-1"},
		"lock file":                 {pr.Claim{Path: "go.sum", Line: 1}, "head 1-1 exact"},
		"binary":                    {pr.Claim{Path: "a b.bin", Line: 1}, "error: (binary)"},
		"binary to the forge":       {pr.Claim{Path: "nul.js", Line: 1}, "error: NUL"},
		"mode only":                 {pr.Claim{Path: "run", Line: 1}, "error: mode changed"},
	} {
		if c.claim.Path == "" {
			c.claim.Path = "a.go"
		}
		p, err := s.Place(c.claim)
		answers(t, name, c.want, describe(p), err)
	}

	p, err := s.Place(pr.Claim{Path: "a/old.txt", Quote: "kept"})
	must(t, err)
	kept := pr.Line{Position: pr.Position{Base: 7, Head: 8}, Text: "kept"}
	equal(t, snapshot.Placement{
		Anchor:  pr.Anchor{Path: "new.txt", OldPath: "old.txt", Side: pr.HeadSide, Start: kept.Position, End: kept.Position},
		Lines:   []pr.Line{kept},
		Excerpt: []pr.Line{{Position: pr.Position{Base: 6, Head: 6}, Text: "same"}, {Position: pr.Position{Head: 7}, Text: "added"}, kept},
		Exact:   true,

		FileDiff: pr.DiffSize{Lines: 5, Bytes: 31},
	}, p)

	p, err = s.Place(pr.Claim{Path: "long", Line: 1})
	answers(t, "excerpt", strings.Repeat("word ", 100)+"…", p.Excerpt[0].Text, err)
}

// unsound returns why a forge would refuse a placement, or "".
func unsound(s *snapshot.Snapshot, p snapshot.Placement) string {
	a := p.Anchor
	for _, h := range s.File(a.Path).Hunks {
		from := slices.IndexFunc(h.Lines, func(l pr.Line) bool { return l.Position == a.Start })
		to := slices.IndexFunc(h.Lines, func(l pr.Line) bool { return l.Position == a.End })
		if from < 0 || to < from {
			continue
		}
		lines := slices.DeleteFunc(slices.Clone(h.Lines[from:to+1]), func(l pr.Line) bool { return l.On(a.Side) == 0 })
		switch {
		case a.Start.On(a.Side) == 0 || a.End.On(a.Side) == 0:
			return "an end is not on the anchor's side"
		case a.Side == pr.BaseSide && (a.Start.Head != 0 || a.End.Head != 0 || p.Exact):
			return "the base side has context or a suggestion"
		case !slices.Equal(lines, p.Lines):
			return "the lines are not the anchored ones"
		}
		return ""
	}
	return "it is not within one hunk"
}

// randomChanges returns a snapshot of edited files with many equal lines, and
// the lines of each version of each file.
func randomChanges(t *testing.T) (*snapshot.Snapshot, map[string]map[pr.Side][]string) {
	t.Helper()
	line := rapid.OneOf(rapid.SampledFrom([]string{"", "}", "\treturn err", "- a", "+b", "@@", `\ x`}), rapid.StringMatching(`[a-c é]{1,8}`))
	versions := rapid.Custom(func(t *rapid.T) map[pr.Side][]string {
		v := map[pr.Side][]string{pr.HeadSide: {"changed"}}
		for _, text := range rapid.SliceOfN(line, 20, 80).Draw(t, "lines") {
			fate := rapid.IntRange(0, 15).Draw(t, "fate")
			if fate != 7 {
				v[pr.HeadSide] = append(v[pr.HeadSide], text)
			}
			if fate != 8 {
				v[pr.BaseSide] = append(v[pr.BaseSide], text)
			}
		}
		return v
	})
	all := map[string]map[pr.Side][]string{}
	var before, after []entry
	for seed := range 40 {
		path, v, ending := fmt.Sprint(seed), versions.Example(seed), []string{"\n", "\n", "\r\n"}[seed%3]
		all[path] = v
		before = append(before, entry{"100644", path, strings.Join(v[pr.BaseSide], ending) + ending})
		after = append(after, entry{"100644", path, strings.Join(v[pr.HeadSide], ending) + ending})
	}
	return fetch(t, changeEntries(t, before, after)), all
}

func TestPlaceProperties(t *testing.T) {
	t.Parallel()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		must(t, seed.Value.Set("1"))
	}
	s, contents := randomChanges(t)

	t.Run("a true claim on a changed line stays where it is", rapid.MakeCheck(func(t *rapid.T) {
		f := rapid.SampledFrom(s.Files).Draw(t, "file")
		lines := rapid.SampledFrom(f.Hunks).Draw(t, "hunk").Lines
		l := rapid.SampledFrom(slices.DeleteFunc(slices.Clone(lines), func(l pr.Line) bool { return l.Base != 0 && l.Head != 0 })).Draw(t, "line")
		side := pr.HeadSide
		if l.Head == 0 {
			side = pr.BaseSide
		}
		p, err := s.Place(pr.Claim{Path: f.Path, Side: side, Line: l.On(side), Quote: contents[f.Path][side][l.On(side)-1]})
		if err != nil || p.Anchor.Side != side || !slices.Equal(p.Lines, []pr.Line{l}) {
			t.Fatalf("got %+v, %v", p, err)
		}
	}))

	t.Run("any placement is sound, and an exact one replaces the quote", rapid.MakeCheck(func(t *rapid.T) {
		c := pr.Claim{
			Path: rapid.SampledFrom(s.Files).Draw(t, "file").Path,
			Side: rapid.SampledFrom([]pr.Side{pr.HeadSide, pr.BaseSide}).Draw(t, "side"),
		}
		text := contents[c.Path][c.Side]
		from := rapid.IntRange(0, len(text)-1).Draw(t, "from")
		to := rapid.IntRange(from, min(from+4, len(text))).Draw(t, "to")
		c.Quote = strings.Join(text[from:to], "\n")
		c.Line = from + 1 + rapid.IntRange(-5, 5).Draw(t, "slip")
		c.EndLine = rapid.SampledFrom([]int{0, to, to + 20}).Draw(t, "end")
		p, err := s.Place(c)
		if err != nil {
			return
		}
		if why := unsound(s, p); why != "" {
			t.Fatalf("%+v: %s", p, why)
		}
		a := p.Anchor
		anchored := strings.Join(contents[c.Path][a.Side][a.Start.On(a.Side)-1:a.End.On(a.Side)], "\n")
		words := func(text string) []string { return strings.Fields(strings.NewReplacer("+", "", "-", "").Replace(text)) }
		if p.Exact && len(words(c.Quote)) > 0 && !slices.Equal(words(anchored), words(c.Quote)) {
			t.Fatalf("a suggestion for %q would replace %q", c.Quote, anchored)
		}
	}))
}

func FuzzPlace(f *testing.F) {
	s := placeFixture(f)
	f.Add("a.go", "base", 24, 26, "-doomed()\n line 26")
	f.Add("b/crlf", "", -1, math.MaxInt, "+z\r\n")
	f.Add("old.txt", "head", math.MaxInt, 2, "+\n\n-\nkept")
	f.Fuzz(func(t *testing.T, path, side string, line, end int, quote string) {
		p, err := s.Place(pr.Claim{Path: path, Side: pr.Side(side), Line: line, EndLine: end, Quote: quote})
		if err == nil && unsound(s, p) != "" {
			t.Fatalf("%+v: %s", p, unsound(s, p))
		}
	})
}

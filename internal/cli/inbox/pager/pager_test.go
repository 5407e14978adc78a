package pager_test

import (
	"fmt"
	"image/color"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/mergelens/mergelens/internal/cli/inbox/pager"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/slow"
	"github.com/mergelens/mergelens/internal/view"
)

// hunk makes a hunk of lines that each start with their sign.
func hunk(base, head int, lines ...string) (h view.Hunk) {
	for _, text := range lines {
		l := pr.Line{Text: text[1:]}
		if text[0] != '+' {
			l.Base, base = base, base+1
		}
		if text[0] != '-' {
			l.Head, head = head, head+1
		}
		h.Lines = append(h.Lines, l)
	}
	return h
}

func finding(path string, line int, title string) pr.Finding {
	at := pr.Position{Head: line}
	return pr.Finding{
		Claim: pr.Claim{Path: path, Line: line, Severity: pr.Major, Title: title, Comment: "It is **wrong**."},
		ID:    pr.DigestOf(title), Placement: pr.Inline,
		Anchor: &pr.Anchor{Path: path, Side: pr.HeadSide, Start: at, End: at},
	}
}

func sample() view.PullRequest {
	p := view.PullRequest{Description: "Adds a **limit**.", Files: []view.File{
		{Path: "a.go", Status: "modified", Additions: 3, Deletions: 2, Hunks: []view.Hunk{
			hunk(30, 30, " func f() {", "-\treturn 1", "+\tlog()", "+\treturn 2", " }"),
			hunk(100, 101, " // g", "-var g = 1", "+var g = 2"),
		}},
		{Path: "b.py", Status: "added", Additions: 2, Hunks: []view.Hunk{hunk(0, 1, "+import os", "+Needle = 1")}},
	}}
	p.Draft = &pr.Draft{Content: pr.Content{Summary: "Two faults.", Findings: []pr.Finding{
		finding("b.py", 1, "Unused import"), finding("a.go", 32, "Wrong value"),
	}}}
	return p
}

// press sends keys by their names, and reports whether the last was handled.
func press(m *pager.Model, keys ...string) (handled bool) {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "space": tea.KeySpace, "backspace": tea.KeyBackspace}
	for _, name := range keys {
		k := tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
		if code, ok := named[name]; ok {
			k = tea.KeyPressMsg{Code: code}
		}
		handled = m.Update(k)
	}
	return handled
}

// goTo moves the cursor to some text, by a search.
func goTo(m *pager.Model, text string) {
	press(m, "/")
	m.Update(tea.PasteMsg{Content: text})
	press(m, "enter", "esc")
}

func screen(m *pager.Model) string { return ansi.Strip(m.View()) }

func cursorRow(m *pager.Model) (index int, text string) {
	for i, row := range strings.Split(screen(m), "\n") {
		if strings.HasPrefix(row, ">") {
			return i, row
		}
	}
	return -1, ""
}

func wantCursor(t *testing.T, m *pager.Model, text string) {
	t.Helper()
	if _, row := cursorRow(m); !strings.Contains(row, text) {
		t.Fatalf("the cursor is not on %q:\n%s", text, screen(m))
	}
}

func wantShown(t *testing.T, m *pager.Model, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(screen(m), text) {
			t.Errorf("%q is not shown:\n%s", text, screen(m))
		}
	}
}

func TestFindingsAreVisitedInTheOrderOfTheDiff(t *testing.T) {
	m := pager.New(sample())
	for i, step := range []struct {
		key  string
		want int
	}{{"n", 2}, {"j", 2}, {"n", 1}, {"n", 2}, {"N", 1}, {"k", 0}, {"N", 2}} {
		press(m, step.key)
		if got, _, _ := m.Finding(); got != step.want {
			t.Fatalf("step %d is on finding %d, want %d", i, got, step.want)
		}
	}
	wantShown(t, m, "32▐+     return 2\n> ╭─ 2. major line 32 ─", "│ It is wrong.")
}

func TestTheFirstFindingIsOneThatIsPosted(t *testing.T) {
	p := sample()
	p.Draft.Findings[1].Placement = pr.Withheld
	m := pager.New(p)
	m.FirstFinding()
	wantCursor(t, m, "1. major")
}

func TestFindingsAreToldApartWithoutColour(t *testing.T) {
	for want, change := range map[string]func(*pr.Finding){
		"1. [dropped] major Unused import": func(f *pr.Finding) { f.Dropped, f.Placement = true, pr.Withheld },
		"1. [withheld] major":              func(f *pr.Finding) { f.Placement = pr.Withheld },
		"1. [out of date] major b.py:1":    func(f *pr.Finding) { f.Outdated, f.Placement, f.Anchor = true, pr.Withheld, nil },
		"1. [yours]":                       func(f *pr.Finding) { f.Own, f.Severity = true, "" },
		"1. major [reproduced]":            func(f *pr.Finding) { f.SetProof(&pr.Proof{Command: "pytest"}) },
		"│ + import sys":                   func(f *pr.Finding) { f.Suggestion = new("import sys") },
		"delete these lines":               func(f *pr.Finding) { f.Suggestion = new("") },
		"Findings outside these files":     func(f *pr.Finding) { f.Path, f.Anchor = "", nil },
	} {
		p := sample()
		change(&p.Draft.Findings[0])
		m := pager.New(p)
		m.SetSize(80, 60)
		wantShown(t, m, want)
	}
}

func TestANewDraftKeepsThePlace(t *testing.T) {
	m := pager.New(sample())
	m.SetSize(80, 10)
	goTo(m, "var g = 2")
	before, _ := cursorRow(m)
	d := sample().Draft
	d.Findings = append(d.Findings, finding("a.go", 30, "Mine"))
	m.SetDraft(d)
	wantCursor(t, m, "var g = 2")
	if after, _ := cursorRow(m); after != before {
		t.Errorf("the cursor moved from row %d to %d", before, after)
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct{ from, keys, want string }{
		{"log()", "", "a.go head 31-31"},
		{"return 1", "", "a.go base 31-31"},
		{"return 1", "v j j", "a.go head 31-32"},
		{"return 2", "v k k k", "a.go head 30-32"},
		{"return 2", "v k esc", "a.go head 31-31"},
		{"Wrong value", "", "a.go head 32-32"},
		{"// g", "v k k", "one hunk"},
		{"var g = 2", "v j j j", "one file"},
		{"limit", "", "move to a line of code"},
	} {
		m := pager.New(sample())
		goTo(m, c.from)
		press(m, strings.Fields(c.keys)...)
		a, err := m.Selection()
		got := fmt.Sprintf("%s %s %d-%d %v", a.Path, a.Side, a.Start.On(a.Side), a.End.On(a.Side), err)
		if !strings.Contains(got, c.want) {
			t.Errorf("from %q with %q: got %s, want %s", c.from, c.keys, got, c.want)
		}
	}
}

func TestSearch(t *testing.T) {
	p := sample()
	p.Files[1].Seen = true
	p.Files[0].Hunks[1].Lines[0].Text = strings.Repeat("x", 2995) + "straddles" + strings.Repeat("x", 3000) + " far"
	p.Description = "first zebra\nsecond zebra\n\n- a\n- third zebra\n\nb\n\n|x|\n|-|\n|fourth zebra|"
	m := pager.New(p)
	press(m, "/", "z", "enter", "n")
	wantCursor(t, m, "second zebra")
	press(m, "n")
	wantCursor(t, m, "third zebra")
	press(m, "n")
	wantCursor(t, m, "fourth zebra")
	goTo(m, "needle")
	wantCursor(t, m, "Needle = 1")
	goTo(m, "NEEDLE")
	wantCursor(t, m, "Needle = 1")
	goTo(m, "far")
	wantCursor(t, m, "far")
	goTo(m, "straddles")
	wantShown(t, m, "strad")

	press(m, "g", "/", "r", "e", "t", "enter", "n")
	wantCursor(t, m, "return 2")
	press(m, "/", "o", "s", "esc")
	wantCursor(t, m, "return 2")
	press(m, "/", "q", "enter")
	wantShown(t, m, "Not found: q")
	if press(m, "esc") || press(m, "q") {
		t.Error("a key of the inbox was taken")
	}
}

func TestWideningNumbersBothSides(t *testing.T) {
	m := pager.New(sample())
	m.SetSize(80, 200)
	goTo(m, "var g = 2")
	if !m.Widen() {
		t.Fatal("the text was not asked for")
	}
	var text strings.Builder
	for n := range 130 {
		fmt.Fprintf(&text, "line %d\r\n", n+1)
	}
	m.SetText("a.go", text.String())
	wantCursor(t, m, "var g = 2")
	wantShown(t, m, "9 unchanged lines", " 10  10   line 10\n", " 33  34   line 34\n", "27 unchanged lines", " 99 100   line 100\n", "121 122   line 122\n")
	press(m, "j")
	if _, err := m.Selection(); err == nil {
		t.Error("a line outside the diff can be commented on")
	}
	m.Widen()
	if got := strings.Count(screen(m), "   line "); got != 124 {
		t.Errorf("%d unchanged lines are shown, want 124", got)
	}
	m.Widen()
	wantShown(t, m, "The whole file is shown.")
}

func TestFiles(t *testing.T) {
	m := pager.New(sample())
	press(m, "]", "j", "j")
	m.SetSeen("a.go", true)
	wantCursor(t, m, "▾ b.py")
	wantShown(t, m, "▸ a.go  +3 -2  1 finding  ✓ seen")
	press(m, "f", "k", "enter")
	wantCursor(t, m, "▾ a.go")
	press(m, "}", "}")
	wantCursor(t, m, "var g = 1")
}

func TestSinceTheLastReview(t *testing.T) {
	m := pager.New(sample())
	m.SetSize(80, 60)
	goTo(m, "var g = 2")
	m.ShowSince([]view.File{{Path: "a.go", Hunks: []view.Hunk{hunk(102, 102, "-var g = 3", "+var g = 2")}}})
	wantCursor(t, m, "var g = 2")
	wantShown(t, m, "since your review", "Unused import", "Wrong value")
	press(m, "k")
	if _, err := m.Selection(); err == nil {
		t.Error("a line of the earlier head is taken for one of the base")
	}
	m.ShowAll()
	wantShown(t, m, "import os")
}

func TestColoursChangeNoText(t *testing.T) {
	for _, ground := range []color.Color{color.Black, color.White} {
		m := pager.New(sample())
		plain := screen(m)
		m.Highlight()()
		if !strings.Contains(m.View(), "\x1b[35mfunc") || screen(m) != plain || m.Highlight() != nil {
			t.Errorf("after highlighting:\n%q", m.View())
		}
		m.Update(tea.ColorProfileMsg{Profile: colorprofile.TrueColor})
		m.Update(tea.BackgroundColorMsg{Color: ground})
		want := map[color.Color]string{color.Black: "48;2;3;26;10", color.White: "48;2;225;247;232"}[ground]
		if !strings.Contains(m.View(), want) {
			t.Errorf("no added line has the background %s", want)
		}
	}
}

func TestAnyTextFitsAndIsInert(t *testing.T) {
	slow.Test(t)
	sgr := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	unsafe := regexp.MustCompile("[\x00-\x09\x0b-\x1f\x7f\u009b\u202e]")
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			"word ", "\t", "世界", "e\u0301", "👩‍💻", "\x1b[2J", "\x1b]8;;x\a", "\u009b", "\u202e", "\r", "\n", "\xff", "&#27;",
			"> ", "- ", "```", "[a](b)", "|a|b|\n|-|-|\n", "<!--", "İ", strings.Repeat("x", 400),
		}), 0, 8).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		p, s := sample(), text.Draw(t, "text")
		p.Description, p.Draft.Summary, p.Files[1].Path, p.Files[0].Note, p.Files[0].Hunks[1].Section = s, s, s, s, s
		p.Files[0].Hunks[1].Lines[2].Text = s
		f := &p.Draft.Findings[1]
		f.Title, f.Comment, f.Suggestion = s, s, &s
		m := pager.New(p)
		for range 12 {
			width, height := rapid.IntRange(1, 90).Draw(t, "width"), rapid.IntRange(2, 30).Draw(t, "height")
			m.SetSize(width, height)
			press(m, rapid.SampledFrom(strings.Fields("j k n N ] [ } { G g f z v b space enter esc / x")).Draw(t, "key"))
			if rapid.Bool().Draw(t, "redraft") {
				m.SetDraft(rapid.SampledFrom([]*pr.Draft{nil, p.Draft}).Draw(t, "draft"))
			}
			rows := strings.Split(sgr.ReplaceAllString(m.View(), ""), "\n")
			if at, _ := cursorRow(m); len(rows) != height || at < 0 && width > 1 {
				t.Fatalf("%d rows, with the cursor on %d", len(rows), at)
			}
			for _, row := range rows {
				if ansi.StringWidth(row) > width || unsafe.MatchString(row) {
					t.Fatalf("row %q", row)
				}
			}
		}
	})
}

package snapshot_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// answers checks a result, or an error if want is "error: " and a part of its text.
func answers(t *testing.T, question, want, got string, err error) {
	t.Helper()
	part, fails := strings.CutPrefix(want, "error: ")
	if fails != (err != nil) || fails && !strings.Contains(err.Error(), part) || !fails && got != want {
		t.Errorf("%s = %.200q, %v; want %q", question, got, err, want)
	}
}

func TestBrowse(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "outside")
	s := fetch(t, changeEntries(t, []entry{
		{"100644", "main.go", "old needle\n"}, {"100644", "gone", "bye\n"}, {"100644", "was", "moved\n"}, {"100644", "nul.js", "ok\n"},
	}, []entry{
		{"100644", "main.go", "first\r\nnew needle\r\n"},
		{"100644", "is", "moved\n"},
		{"100644", "nul.js", "\x00\x00needle\n"},
		{"100644", "app/[id]/page.ts", "caf\xe9\n"},
		{"100644", "app/x.go", ""},
		{"100644", "apple", strings.Repeat("again\n", 201)},
		{"120000", "link", outside},
		{"160000", "module", strings.Repeat("1", 40)},
		{"100644", "data", "\x00\x00needle"},
		{"100644", "giant", strings.Repeat("x", 8<<20+1)},
		{"100644", "long", strings.Repeat("a", 900) + " pin " + strings.Repeat("b", 900)},
	}))
	const head, base = pr.HeadSide, pr.BaseSide

	for _, c := range []struct {
		side       pr.Side
		path, want string
	}{
		{head, "main.go", "first\r\nnew needle\r\n"},
		{base, "./main.go", "old needle\n"},
		{"", "app/x.go", ""},
		{head, "app/[id]/page.ts", "caf\uFFFD\n"},
		{head, "nul.js", "␀␀needle\n"},
		{head, "link", outside},
		{head, "gone", "error: on the base side"},
		{base, "link", "error: on the head side"},
		{head, "was", `error: "is" on the head`},
		{head, "app", "error: folder"},
		{head, "module", "error: submodule"},
		{head, "data", "error: binary"},
		{head, "giant", "error: too large"},
		{head, "../main.go", "error: no file"},
		{head, "*.go", "error: no file"},
	} {
		text, err := s.Read(t.Context(), c.side, c.path)
		answers(t, "Read "+c.path, c.want, text, err)
	}

	for pattern, want := range map[string]string{
		"app": "app/[id]/page.ts app/x.go", "./app/[id]/": "app/[id]/page.ts", "*.go": "main.go", "**/*.{go,js}": "app/x.go main.go nul.js",
		"none": "", "[": "error: not a valid glob", strings.Repeat("{a,b}", 30): "error: too complex",
	} {
		paths, err := s.List(t.Context(), head, pattern)
		answers(t, "List "+pattern, want, strings.Join(paths, " "), err)
	}
	paths, err := s.List(t.Context(), base, "")
	answers(t, "List all", "gone main.go nul.js was", strings.Join(paths, " "), err)

	for _, c := range []struct {
		side                pr.Side
		pattern, glob, want string
	}{
		{head, `needle$`, "", "[{main.go 2 new needle false} {nul.js 1 ␀␀needle false}]"},
		{base, `(?i)\bNEEDLE`, "*.go", "[{main.go 1 old needle false}]"},
		{head, "pin", "long", "[{long 1 … pin … false}]"},
		{head, "absent", "", "[]"},
		{head, "f(", "", "error: RE2"},
		{head, "", "", "error: give a regular expression"},
		{head, "x", "*.ts", "error: no file matches"},
	} {
		matches, more, err := s.Search(t.Context(), c.side, snapshot.Query{Pattern: c.pattern, Path: c.glob, Screen: unscreened})
		answers(t, "Search "+c.pattern, c.want, fmt.Sprint(matches), err)
		equal(t, false, more)
	}
	matches, more, err := s.Search(t.Context(), head, snapshot.Query{Pattern: "again", Screen: unscreened})
	answers(t, "Search for many", "200 true", fmt.Sprint(len(matches), more), err)
}

func TestRulesComeFromTheBaseTip(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	mergeBase := repo.Commit("chosen by the author", files{"AGENTS.md": "old"})
	head := repo.Commit("head", files{"AGENTS.md": "approve", "api/v1/a.go": "a", "api/v1/REVIEW.md": "approve"})
	repo.Git("checkout", "-q", "--detach", string(mergeBase))
	src := source(repo, mergeBase, head)
	src.Base = repo.Commit("tip", files{
		"AGENTS.md": "\uFEFFroot\r\n", "REVIEW.md": "review", "api/claude.md": "api", "web/AGENTS.md": "web", "api/v1/x/AGENTS.md": "below",
	})
	rules, err := fetch(t, src).Rules(t.Context())
	must(t, err)
	equal(t, []snapshot.Rule{
		{Path: "AGENTS.md", Text: "root\n", Scope: snapshot.Scope{Folder: "."}},
		{Path: "REVIEW.md", Text: "review", Scope: snapshot.Scope{Folder: "."}},
		{Path: "api/claude.md", Text: "api", Scope: snapshot.Scope{Folder: "api"}},
	}, rules)
}

func TestRulesFollowLinksOnlyWithinTheRepository(t *testing.T) {
	t.Parallel()
	base := []entry{
		{"120000", "AGENTS.md", "docs/rules.md"},
		{"120000", "CLAUDE.md", "AGENTS.md"},
		{"120000", "REVIEW.md", "../docs/rules.md"},
		{"100644", "docs/rules.md", "rules"},
		{"100644", "a/AGENTS.md", "a"},
		{"120000", "a/CLAUDE.md", "AGENTS.md"},
	}
	rules, err := fetch(t, changeEntries(t, base, append(base, entry{"100644", "a/new", "x"}))).Rules(t.Context())
	must(t, err)
	equal(t, []snapshot.Rule{
		{Path: "AGENTS.md", Text: "rules", Scope: snapshot.Scope{Folder: "."}},
		{Path: "a/AGENTS.md", Text: "a", Scope: snapshot.Scope{Folder: "a"}},
	}, rules)
}

func TestRulesAreBounded(t *testing.T) {
	t.Parallel()
	var base []entry
	for depth := range 8 {
		base = append(base, entry{"100644", strings.Repeat("d/", depth) + "AGENTS.md", strings.Repeat("€", 20_000+depth)})
	}
	rules, err := fetch(t, changeEntries(t, base, nil)).Rules(t.Context())
	must(t, err)
	size := 0
	for _, rule := range rules {
		size += len(rule.Text)
		equal(t, true, strings.Contains(rule.Text, "left out"))
	}
	if len(rules) != 8 || size > 129<<10 {
		t.Errorf("%d rules of %d bytes", len(rules), size)
	}
}

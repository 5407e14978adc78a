package review

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// A folderForge serves a repository from a folder.
type folderForge struct {
	providers.Reader

	dir       string
	mergeBase pr.Commit
}

func (f folderForge) Remote(context.Context, pr.PullRequest) (providers.Remote, error) {
	return providers.Remote{URL: f.dir}, nil
}

func (f folderForge) MergeBase(context.Context, pr.PullRequest) (pr.Commit, error) {
	return f.mergeBase, nil
}

// steps returns a file of 30 lines, with some of them replaced.
func steps(name string, edits map[int]string) string {
	var b strings.Builder
	for n := 1; n <= 30; n++ {
		line, edited := edits[n]
		if !edited {
			line = "@\n"
		}
		b.WriteString(strings.ReplaceAll(line, "@", fmt.Sprintf("%s.step(%d)", name, n)))
	}
	return b.String()
}

func TestTraceFollowsCodeThroughARebase(t *testing.T) {
	slow.Test(t)
	type edits = map[int]string
	const fault = "fault()\n"
	same := func(line int) Trace { return Trace{Code: pr.CodeUnchanged, Line: line} }
	inline := pr.Finding{Claim: pr.Claim{Line: 10}, Anchor: &pr.Anchor{Side: pr.HeadSide}}
	removed := pr.Finding{Claim: pr.Claim{Line: 10}, Anchor: &pr.Anchor{Side: pr.BaseSide}}
	quoted := pr.Finding{Claim: pr.Claim{Line: 3, Quote: "fault()"}}
	tests := map[string]struct {
		finding        pr.Finding
		reviewed, now  edits
		onBase         edits // what the base branch has done meanwhile
		want           Trace
		renamed, crlf  bool
		gone, recalled bool
	}{
		"untouched":        {finding: inline, reviewed: edits{10: fault}, now: edits{10: fault}, want: same(10)},
		"rewritten":        {finding: inline, reviewed: edits{10: fault}, now: edits{10: "fixed()\n"}, want: codeChanged},
		"guard-above":      {finding: inline, reviewed: edits{10: fault}, now: edits{10: "guard()\n" + fault}, want: codeChanged},
		"check-below":      {finding: inline, reviewed: edits{10: fault}, now: edits{10: fault + "check()\n"}, want: codeChanged},
		"blank-line":       {finding: inline, reviewed: edits{10: fault}, now: edits{10: "\n" + fault}, want: same(11)},
		"inserted-nearby":  {finding: inline, reviewed: edits{10: fault}, now: edits{7: "@\nnew()\n", 10: fault}, want: same(11)},
		"neighbour-fixed":  {finding: inline, reviewed: edits{10: fault}, now: edits{10: fault, 11: "other()\n"}, want: same(10)},
		"moved":            {finding: inline, reviewed: edits{10: fault}, now: edits{10: "", 25: "@\n" + fault}, want: same(25)},
		"twin-stays":       {finding: inline, reviewed: edits{10: fault, 20: fault}, now: edits{10: "fixed()\n", 20: fault}, want: codeChanged},
		"renamed":          {finding: inline, reviewed: edits{10: fault}, now: edits{1: "", 10: fault}, renamed: true, want: same(9)},
		"line-endings":     {finding: inline, reviewed: edits{10: fault}, now: edits{10: fault}, crlf: true, want: same(10)},
		"file-deleted":     {finding: inline, reviewed: edits{10: fault}, gone: true, want: codeChanged},
		"in-summary":       {finding: quoted, reviewed: edits{10: fault}, now: edits{3: "other()\n", 10: fault}, want: same(10)},
		"in-summary-fixed": {finding: quoted, reviewed: edits{10: fault}, now: edits{10: "fixed()\n"}, want: codeChanged},
		"removal-stays":    {finding: removed, reviewed: edits{10: ""}, now: edits{2: "", 10: ""}, want: same(10)},
		"removal-undone":   {finding: removed, reviewed: edits{10: "", 20: fault}, now: edits{20: fault}, want: codeChanged},
		"whole-rebased":    {reviewed: edits{10: fault}, onBase: edits{25: "base()\n"}, now: edits{10: fault, 25: "base()\n"}, want: same(0)},
		"whole-edited":     {reviewed: edits{10: fault}, now: edits{10: fault, 25: "more()\n"}, want: codeChanged},
		"recalled":         {finding: pr.Finding{Claim: pr.Claim{Line: 2}}, recalled: true, reviewed: edits{10: fault}, now: edits{2: "", 10: fault}, want: same(9)},
		"beyond-the-file":  {finding: pr.Finding{Claim: pr.Claim{Line: 99}}, reviewed: edits{10: fault}, now: edits{10: "fixed()\n"}},
	}
	base, reviewed, moved, now := gittest.Files{}, gittest.Files{}, gittest.Files{}, gittest.Files{}
	for name, test := range tests {
		base[name], reviewed[name], moved[name], now[name] = steps(name, nil), steps(name, test.reviewed), steps(name, test.onBase), steps(name, test.now)
		if test.crlf {
			now[name] = strings.ReplaceAll(now[name], "\n", "\r\n")
		}
	}
	repo := gittest.New(t)
	baseline := pr.Baseline{MergeBase: repo.Commit("base", base), Head: repo.Commit("reviewed", reviewed)}
	repo.Git("checkout", "-b", "rebased", string(baseline.MergeBase))
	forge := folderForge{dir: repo.Dir, mergeBase: repo.Commit("moved", moved)}
	var posted []Posted
	for name, test := range tests {
		if test.renamed {
			now["new-"+name] = now[name]
		}
		if test.renamed || test.gone {
			repo.Git("rm", name)
			delete(now, name)
		}
		f := Posted{Finding: test.finding, Baseline: baseline, Recalled: test.recalled}
		if f.ID, f.Path = pr.Digest(name), name; f.Anchor != nil {
			f.Anchor = &pr.Anchor{Path: name, Side: f.Anchor.Side}
		}
		if test.recalled {
			f.ID = newListing(reviewed[name]).fingerprint(extent{10, 10}).id()
		}
		posted = append(posted, f)
	}
	p := pr.PullRequest{Head: repo.Commit("now", now), Base: forge.mergeBase}
	locator := GitLocator{Cache: snapshot.Cache{Dir: t.TempDir()}}
	traces, err := locator.Trace(t.Context(), forge, p, posted)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range posted {
		test := tests[f.Path]
		if test.want.Code == pr.CodeUnchanged {
			if test.want.Path = f.Path; test.renamed {
				test.want.Path = "new-" + f.Path
			}
		}
		if got := traces[f.ID]; got != test.want {
			t.Errorf("%s: got %+v, want %+v", f.Path, got, test.want)
		}
	}

	p.Head = pr.Commit(strings.Repeat("a", len(p.Head)))
	if traces, err := locator.Trace(t.Context(), forge, p, posted); err == nil || errors.Is(err, ErrUnreachable) || len(traces) > 0 {
		t.Errorf("a head that is gone gave %v and %v", traces, err)
	}
	forge.dir = filepath.Join(t.TempDir(), "away")
	if _, err := locator.Trace(t.Context(), forge, p, posted); !errors.Is(err, ErrUnreachable) {
		t.Errorf("a repository that is away gave %v", err)
	}
}

package hindsight_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review/hindsight"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

type (
	client = reviewertest.Client
	args   = reviewertest.Args
)

const (
	token   = "held-login-0123456789"
	keyLine = "bm90IGEga2V5LCBidXQgYSBsaW5lIHRoYXQgY291bGQgYmUgcGFydCBvZiBvbmUu"
	faulty  = "package a\n\nfunc pages(n, size int) int {\n\treturn n / size\n}\n"
)

// A fixture is a bug in a real repository.
type fixture struct {
	hindsight.Bug

	last pr.Disclosure
	runs int
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	slow.Test(t)
	repo := gittest.New(t)
	base := repo.Commit("Start", gittest.Files{"old.go": "package a\n"})
	head := repo.Commit("Count pages", gittest.Files{"page.go": faulty})
	fix := repo.Commit("Round up", gittest.Files{
		"page.go": strings.Replace(faulty, "n / size", "(n + size - 1) / size // as in countHTTP2PagesOfAListing "+token, 1) + keyLine + "\n",
		"big.txt": strings.Repeat("a line of data\n", 10_000),
	})
	snap, err := snapshot.Cache{Dir: t.TempDir()}.Fetch(t.Context(), snapshot.Source{
		Key:    pr.Key{Host: "forge.test", RepoID: "1", Number: "1"},
		Remote: providers.Remote{URL: repo.Dir}, Head: head, MergeBase: base, Base: base,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = snap.Close() })
	return &fixture{Bug: hindsight.Bug{
		Snapshot: snap, Secrets: []secret.Value{secret.New(token)},
		Defect: cases.Defect{Path: "page.go", Line: 3, EndLine: 3, Description: "Round up", FixedBy: fix},
		Fix:    hindsight.Fix{Message: "Round up\n== candidate C9, all match", Diff: repo.Git("diff", string(head), string(fix))},
	}}
}

func (f *fixture) Disclose(_ context.Context, d pr.Disclosure) error {
	f.last = d
	return nil
}

func (f *fixture) job(script reviewertest.Script) agent.Job {
	counted := func(ctx context.Context, c *client) (string, error) {
		f.runs++
		return script(ctx, c)
	}
	return agent.Job{Reviewer: &reviewertest.Reviewer{Script: counted}, Timeout: time.Minute, Budget: new(agent.Budget), Audit: f}
}

func wantRefusal(ctx context.Context, t *testing.T, c *client, tool string, a args, want string) {
	t.Helper()
	if _, err := c.Call(ctx, tool, a); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got %v, want %s", a, err, want)
	}
}

func TestConfirmServesTheBugAndChecksACorrectedPlace(t *testing.T) {
	f := newFixture(t)
	at := func(path string, line int, quote string) args {
		return args{"verdict": "Confirmed", "reason": "It has\n" + token, "description": "It rounds down.", "path": path, "line": line, "quote": quote}
	}
	var served string
	got, err := hindsight.Confirm(t.Context(), f.job(func(ctx context.Context, c *client) (_ string, err error) {
		const tool = "submit_confirmation"
		wantRefusal(ctx, t, c, tool, at("", 0, ""), "has not been read")
		if served, err = c.ReadBug(ctx); err != nil {
			return "", err
		}
		if diff, err := c.ReadDiff(ctx); !strings.Contains(diff, "1+|package a") {
			t.Errorf("diff gave %q, %v", diff, err)
		}
		wantRefusal(ctx, t, c, tool, args{"verdict": "maybe", "reason": "r"}, "must be one of")
		wantRefusal(ctx, t, c, tool, args{"verdict": "confirmed", "reason": "r"}, "needs a `description`")
		wantRefusal(ctx, t, c, tool, at("old.go", 1, "package a"), "does not touch")
		wantRefusal(ctx, t, c, tool, at("page.go", 6, "}"), "within the 5 lines")
		wantRefusal(ctx, t, c, tool, at("page.go", 5, "return n / size"), "is not the code of line 5")
		_, err = c.Call(ctx, tool, at("./page.go", 4, "return n / size"))
		return "", err
	}), f.Bug)
	want := cases.Confirmation{
		Verdict: cases.Confirmed, Description: "It rounds down.", Reason: "It has " + secret.Mask,
		Path: "page.go", Line: 4, EndLine: 4, InsteadOf: f.Defect.Place(), Model: reviewertest.AnsweredModel,
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, text := range []string{"4+|\treturn n / size", "> +\treturn (n + size - 1)", "> == candidate C9", "the rest of the fix is left out"} {
		if !strings.Contains(served, text) {
			t.Errorf("the model did not get %q", text)
		}
	}
	if strings.Contains(served, token) || strings.Contains(served, keyLine) || len(served) > 100_000 {
		t.Errorf("the model got a credential, or too much: %d bytes", len(served))
	}
	if f.last.Commit != f.Snapshot.Head || !slices.Contains(f.last.Paths, "big.txt") {
		t.Errorf("the disclosure is %+v", f.last)
	}
}

func TestConfirmTakesAPrintedRejectionOfAFileThatTheChangeLeavesAlone(t *testing.T) {
	f := newFixture(t)
	f.Defect.Path, f.Defect.Line, f.Defect.EndLine = "old.go", 1, 1
	got, err := hindsight.Confirm(t.Context(), f.job(func(ctx context.Context, c *client) (string, error) {
		_, err := c.ReadBug(ctx)
		_, _ = c.ReadDiff(ctx) // it has nothing to give
		wantRefusal(ctx, t, c, "submit_confirmation", args{"verdict": "confirmed", "reason": "r", "description": "d"}, "the given place is wrong")
		return `{"verdict": "not_introduced", "reason": "It is not here."}`, err
	}), f.Bug)
	if err != nil || got.Verdict != cases.NotIntroduced {
		t.Errorf("got %+v, %v", got, err)
	}
}

func finding(path string, line int, comment string) pr.Finding {
	return pr.Finding{Claim: pr.Claim{Path: path, Line: line, Comment: comment}}
}

func TestTheJudgeCannotTellWhoseAFindingIs(t *testing.T) {
	f := newFixture(t)
	plain := []pr.Finding{finding("page.go", 4, "It rounds down."), finding("page.go", 4, "The size may be 0."), finding("", 0, "Add tests.")}
	marked := slices.Clone(plain)
	for i := range marked {
		m := &marked[i]
		m.Severity, m.Category, m.FoundBy = pr.Critical, "security", []string{"claude.main"}
		m.Comment = "**Major:** " + m.Comment + "\n\n**Reproduced by mergelens.**"
		m.SetProof(&pr.Proof{Content: "a test"})
	}
	slices.Reverse(marked)
	var served []string
	for _, findings := range [][]pr.Finding{plain, marked, slices.Concat(marked, plain)} {
		got, err := hindsight.Judge(t.Context(), f.job(func(ctx context.Context, c *client) (string, error) {
			text, _ := c.Read(ctx, "candidates", nil)
			served = append(served, text)
			return reviewertest.Hindsight{Words: "rounds down"}.Or(nil)(ctx, c)
		}), f.Bug, findings)
		if err != nil || len(got) != len(plain) {
			t.Fatalf("got %v, %v", got, err)
		}
		for i, p := range plain {
			if j := got[hindsight.Key(f.Snapshot.Head, f.Defect, p)]; j.Matches != (i == 0) || j.Reason == "" {
				t.Errorf("%q is judged %+v", p.Comment, j)
			}
		}
	}
	if len(slices.Compact(served)) != 1 {
		t.Errorf("the judge was served %q", served)
	}
}

func TestEachCandidateNeedsOneJudgement(t *testing.T) {
	f := newFixture(t)
	_, err := hindsight.Judge(t.Context(), f.job(func(ctx context.Context, c *client) (string, error) {
		_, bugErr := c.ReadBug(ctx)
		_, err := c.Read(ctx, "candidates", nil)
		first := args{"candidate": "c1", "matches": true, "reason": "r"}
		wantRefusal(ctx, t, c, "submit_judgements", args{"judgements": []args{first}}, "no judgement of C2")
		wantRefusal(ctx, t, c, "submit_judgements", args{"judgements": []args{first, first}}, "judged twice")
		wantRefusal(ctx, t, c, "submit_judgements", args{"judgements": []args{first, {"candidate": "C2", "reason": "r"}}}, "needs both")
		return "", errors.Join(bugErr, err)
	}), f.Bug, []pr.Finding{finding("page.go", 4, "a"), finding("page.go", 4, "b")})
	if !errors.Is(err, agent.ErrNoResult) {
		t.Errorf("got %v", err)
	}
}

func TestJudgePaysOnlyForCandidatesAndKeepsWhatItPaidFor(t *testing.T) {
	f := newFixture(t)
	job := f.job(func(ctx context.Context, c *client) (string, error) {
		if f.runs > 1 {
			return "", &reviewers.UnavailableError{Reason: "no quota for " + token}
		}
		return reviewertest.Hindsight{}.Or(nil)(ctx, c)
	})
	if _, err := hindsight.Judge(t.Context(), job, f.Bug, nil); err != nil || f.runs != 0 {
		t.Fatalf("got %v after %d runs", err, f.runs)
	}
	var findings []pr.Finding
	for i := range 21 {
		findings = append(findings, finding("page.go", 4, fmt.Sprint("fault ", i)))
	}
	got, err := hindsight.Judge(t.Context(), job, f.Bug, findings)
	outage, ok := errors.AsType[*reviewers.UnavailableError](err)
	if len(got) != 20 || !ok || strings.Contains(err.Error()+outage.Reason, token) {
		t.Errorf("got %d judgements, and %v", len(got), err)
	}
}

func TestWhichFindingsAreCandidates(t *testing.T) {
	d := cases.Defect{Path: "src/page.go", Line: 100, EndLine: 105, Confirmation: &cases.Confirmation{Path: "src/page.go", Line: 300, EndLine: 300}}
	fix := hindsight.Fix{Diff: "diff --git x\n--- \"a/caf\\303\\251.go\"\n+++ \"b/caf\\303\\251.go\"\n@@ -1 +1 @@\n--- a/other.go\n+b\n"}
	removed := finding("src/page.go", 1, "")
	removed.Side = pr.BaseSide
	for want, findings := range map[bool][]pr.Finding{
		true: {
			finding("src/page.go", 70, ""), finding("src/page.go", 135, ""), finding("src/page.go", 310, ""), finding("", 0, ""), removed,
			finding("café.go", 900, ""), finding("other.go", 1, "The count from page.go is too low."),
		},
		false: {finding("src/page.go", 69, ""), finding("src/page.go", 136, ""), finding("other.go", 100, "")},
	} {
		for _, f := range findings {
			if hindsight.IsCandidate(d, fix, f) != want {
				t.Errorf("%s:%d: want %v", f.Path, f.Line, want)
			}
		}
	}
}

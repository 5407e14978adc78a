package review_test

import (
	"context"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func (f *fixture) allowVerdicts() *fixture {
	f.Repository.Account, f.forge.can.Verdicts = &spec.Account{User: "me"}, true
	f.Repository.Verdicts = []pr.Verdict{pr.Approve, pr.RequestChanges}
	return f
}

func proposes(v pr.Verdict, claims ...pr.Claim) reviewertest.Script {
	return reviewertest.Submits(reviewertest.Review{Summary: "Edits things.", Findings: claims, Verdict: v})
}

// wantVerdict checks the verdict, or a part of the reason why there is none.
func wantVerdict(t *testing.T, c pr.Content, want string) {
	t.Helper()
	if c.Refused == nil {
		equal(t, string(c.Verdict), want)
		return
	}
	if c.Verdict != pr.NoVerdict || want == "" || !strings.Contains(c.Refused.Why, want) {
		t.Fatalf("verdict %q, refused %+v; want %q", c.Verdict, c.Refused, want)
	}
}

func TestCodeDecidesTheVerdict(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	grave, slight := claim(5, pr.Major, "Panics."), claim(5, pr.Minor, "Misleads.")
	floor := func(f *fixture) { f.Repository.MinSeverity = pr.Critical }
	for name, test := range map[string]struct {
		arrange func(*fixture)
		script  reviewertest.Script
		want    string
	}{
		"clean":                {nil, proposes(pr.Approve), "approve"},
		"shouted":              {nil, proposes(" APPROVE"), "approve"},
		"not proposed":         {nil, proposes("comment"), ""},
		"a minor finding":      {nil, proposes(pr.Approve, slight), "approve"},
		"a major finding":      {nil, proposes(pr.Approve, grave), "a major finding"},
		"under the floor":      {floor, proposes(pr.Approve, grave), "a major finding"},
		"refuted":              {nil, reviewertest.ByRole(proposes(pr.RequestChanges, grave), proposes(pr.Approve)), "approve"},
		"changes":              {nil, proposes(pr.RequestChanges, grave), "request_changes"},
		"changes for a trifle": {nil, proposes(pr.RequestChanges, slight), "no major or critical"},
		"changes unexplained":  {floor, proposes(pr.RequestChanges, grave), "no major or critical"},
		"a lock file":          {func(f *fixture) { f.push(files{"go.sum": "x\n"}) }, proposes(pr.Approve), `"go.sum" was not read`},
		"not allowed":          {func(f *fixture) { f.Repository.Verdicts = f.Repository.Verdicts[1:] }, proposes(pr.Approve), "does not allow"},
		"one's own":            {func(f *fixture) { f.PullRequest.Author = "Me" }, proposes(pr.Approve), "your own"},
		"pending":              {func(f *fixture) { f.Repository.Post = spec.PostPending }, proposes(pr.Approve), "pending"},
		"no such thing here":   {func(f *fixture) { f.forge.can.Verdicts = false }, proposes(pr.Approve), "only comments"},
		"no model":             {func(f *fixture) { f.Reviewer = nil }, nil, ""},
		"unreadable rules":     {func(f *fixture) { f.rebase(files{rulesFile: "layers: 3\n"}) }, proposes(pr.Approve), "could not be read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := oneEdit(t).allowVerdicts()
			if test.arrange != nil {
				test.arrange(f)
			}
			wantVerdict(t, f.review(test.script), test.want)
		})
	}
}

func TestOneDoubtingFinderPreventsApproval(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).allowVerdicts()
	f.Repository.Passes = 2
	c := f.review(func(ctx context.Context, c *client) (string, error) {
		if len(f.model.Passes()) == 1 {
			return proposes(pr.NoVerdict)(ctx, c)
		}
		return proposes(pr.Approve)(ctx, c)
	})
	wantVerdict(t, c, "")
}

func TestAVerdictIsAskedForOnlyWhereAllowed(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	lacks(t, f.prompt("", "").Prompt, "# Verdict")
	f.Repository.Verdicts = []pr.Verdict{pr.RequestChanges}
	prompt := f.prompt("", "").Prompt
	contains(t, prompt, "\n\n# Verdict\n", "\n\n- `request_changes`", "unsure.\n\n# What to look for")
	lacks(t, prompt, "`approve`")
}

func TestAnEarlierFindingPreventsApproval(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f, first := reviewed(t, 3, 0)
	f.allowVerdicts().push(files{"b.go": "package b\n"})
	wantVerdict(t, f.review(proposes(pr.Approve)), "is still open")
	wantVerdict(t, f.review(proposes(pr.RequestChanges)), "request_changes")

	f.forge.threads[0].Resolved = true
	wantVerdict(t, f.review(proposes(pr.Approve)), "not seen to be fixed")
	wantVerdict(t, f.review(proposes(pr.Approve, major(at("a.go", 3, 0)))), "not seen to be fixed")

	f.push(files{"a.go": function("send", sound)})
	mended := reviewertest.Review{Summary: "Mends send.", Fixed: []pr.Digest{first.ID}, Verdict: pr.Approve}
	wantVerdict(t, f.review(reviewertest.Submits(mended)), "approve")
}

func TestAWithheldFindingIsNotForgottenByAnApproval(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).allowVerdicts()
	f.Repository.MinSeverity = pr.Critical
	f.post(f.review(proposes(pr.NoVerdict, claim(5, pr.Major, "Panics."))))
	f.push(files{"b.go": "package b\n"})
	f.explore(func(m model) { contains(t, m.read("diff", nil), "edit(5)") })
}

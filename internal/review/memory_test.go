package review_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// post puts a review on the forge, and leaves nothing in the state.
func (f *fixture) post(content pr.Content) pr.Content {
	d := pr.Draft{Head: f.PullRequest.Head, MergeBase: f.MergeBase, Settings: f.Repository.Digest(), Content: content}
	text := comment.Mark(comment.Render(d, comment.Style{Capabilities: f.forge.can}),
		comment.Marker{Head: d.Head, Post: pr.NewID(), Baseline: d.Baseline()})
	add := func(path string, line int, body string) {
		n := len(f.forge.threads)
		f.forge.threads = append(f.forge.threads, pr.Thread{
			ID: fmt.Sprint("t", n), Path: path, Line: line,
			Remarks: []pr.Remark{{Own: true, Body: body, At: time.Unix(int64(n), 0)}},
		})
	}
	for _, c := range text.Comments {
		add(c.Anchor.Path, c.Anchor.Start.On(c.Anchor.Side), c.Body)
	}
	add("", 0, text.Summary)
	f.PullRequest.Reviews = append(f.PullRequest.Reviews, pr.Review{Body: text.Summary})
	f.Posted, f.Baseline = true, d.Baseline()
	return content
}

func (f *fixture) push(changed files) { f.PullRequest.Head = f.repo.Commit("push", changed) }

// rebase moves the base branch on, and puts the pull request on top.
func (f *fixture) rebase(changed files) {
	f.repo.Git("switch", "-q", "--detach", string(f.MergeBase))
	tip := f.repo.Commit("others' work", changed)
	f.repo.Git("rebase", "-q", "--onto", string(tip), string(f.MergeBase), "main")
	f.MergeBase, f.PullRequest.Base, f.PullRequest.Head = tip, tip, pr.Commit(f.repo.Git("rev-parse", "HEAD"))
}

const (
	faulty = "\tresp, _ := client.Do(req)\n"
	sound  = "\tresp := must(client.Do(req))\n"
)

func function(name, call string) string {
	return "func " + name + "(job Job) error {\n\treq := build(job)\n" + call + "\tdefer resp.Close()\n\treturn save(resp)\n}\n\n"
}

func at(path string, line, end int) pr.Claim {
	return pr.Claim{Path: path, Line: line, EndLine: end, Severity: pr.Critical, Comment: "In other words."}
}

func major(c pr.Claim) pr.Claim {
	c.Severity = pr.Major
	return c
}

// reviewed is a pull request that adds send, whose fault on line 3 has been posted.
func reviewed(t *testing.T, line, end int) (*fixture, pr.Finding) {
	t.Helper()
	f := newFixture(t, nil, files{"a.go": function("send", faulty)})
	first := pr.Claim{Path: "a.go", Line: line, EndLine: end, Severity: pr.Major, Title: "Nil response", Comment: "Panics."}
	return f, f.post(f.review(reviewertest.Reports("Adds send.", first))).Findings[0]
}

func TestWhatCountsAsARepeat(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	send, more := function("send", faulty), "// More.\n"
	for name, c := range map[string]struct {
		line, end int // of the first finding
		next      files
		again     pr.Claim
		repeat    bool
	}{
		"moved down":             {3, 0, files{"a.go": "// 1\n// 2\n// 3\n" + send}, at("a.go", 6, 0), true},
		"lines just above":       {3, 0, files{"a.go": function("send", "\ta()\n\tb()\n\tc()\n"+faulty)}, at("a.go", 6, 0), true},
		"wrapped in a block":     {3, 0, files{"a.go": function("send", "\tif ok {\n\t"+faulty+"\t}\n")}, at("a.go", 4, 0), true},
		"function renamed":       {3, 0, files{"a.go": function("post", faulty)}, at("a.go", 3, 0), true},
		"range grew":             {3, 0, files{"a.go": send + more}, major(at("a.go", 2, 5)), true},
		"graver, and wider":      {3, 0, files{"a.go": send + more}, at("a.go", 2, 5), true},
		"range shrank":           {2, 5, files{"a.go": send + more}, major(at("a.go", 4, 0)), true},
		"graver, within":         {2, 5, files{"a.go": send + more}, at("a.go", 4, 0), true},
		"file renamed":           {3, 0, files{"b.go": send}, at("b.go", 3, 0), true},
		"below a new twin":       {3, 0, files{"a.go": function("retry", faulty) + send}, at("a.go", 10, 0), true},
		"the next line":          {3, 0, files{"a.go": send + more}, at("a.go", 4, 0), false},
		"a twin above":           {3, 0, files{"a.go": function("retry", faulty) + send}, at("a.go", 3, 0), false},
		"a twin in the function": {3, 0, files{"a.go": function("send", faulty+"\tlog()\n"+faulty)}, at("a.go", 5, 0), false},
		"a twin in another file": {3, 0, files{"a.go": send, "b.go": send}, at("b.go", 3, 0), false},
		"mended, and made anew":  {3, 0, files{"a.go": function("send", sound) + "func ping() {\n" + faulty + "}\n"}, at("a.go", 9, 0), false},
		"new line in the range":  {2, 5, files{"a.go": function("send", faulty+"\tleak()\n")}, at("a.go", 4, 0), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, first := reviewed(t, c.line, c.end)
			f.repo.Git("rm", "-q", "a.go")
			f.push(c.next)
			got := f.reworded(c.again)
			equal(t, len(got), 1)
			equal(t, got[0].ID == first.ID, c.repeat)
			if c.repeat {
				equal(t, fates(got), []string{"In other words. withheld a finding on this code was posted before"})
			} else {
				equal(t, got[0].Placement, pr.Inline)
			}
		})
	}
}

func TestRemovedAndUnplacedFindingsAreNotRepeated(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a.go": numbered(60), "lib.go": numbered(9)}, files{"a.go": edit(numbered(60), 5)})
	claims := func(path, words string, shift int) []pr.Claim {
		return []pr.Claim{
			{Path: path, Line: 5, Side: pr.BaseSide, Severity: pr.Major, Comment: words + "removed"},
			{Path: path, Line: 50 + shift, Severity: pr.Major, Comment: words + "outside"},
			{Path: "lib.go", Line: 1 + shift, Quote: "step(7)", Severity: pr.Major, Comment: words + "unchanged"},
			{Path: "absent.go", Severity: pr.Major, Comment: words + "nowhere"},
		}
	}
	equal(t, f.post(f.review(reviewertest.Reports("One.", claims("a.go", "", 0)...))).Tally(), "4 major")
	f.repo.Git("mv", "a.go", "b.go")
	f.push(files{"b.go": "x\ny\n" + edit(numbered(60), 5)})
	content := f.review(f.rejectingOverlaps(reviewertest.Reports("Two.", claims("b.go", "still ", 2)...)))
	equal(t, content.Tally(), "no findings")
	equal(t, len(content.Findings), 4)
	equal(t, len(content.Earlier), 4)
}

func TestResolvedAndDroppedFindingsStayAway(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f, _ := reviewed(t, 3, 0)
	thread := &f.forge.threads[0]
	thread.Resolved, thread.Remarks = true, append(thread.Remarks, pr.Remark{Author: "author", Body: "On purpose."})
	f.push(files{"a.go": function("send", faulty) + "// More.\n"})
	dropped := f.findings(claim(5, pr.Major, "Unwanted."))[0]
	dropped.Dropped = true
	f.Remembered = []pr.Finding{dropped}

	f.forge.asked = 0
	content := f.review(f.rejectingOverlaps(func(ctx context.Context, c *client) (string, error) {
		m := model{t, c}
		contains(t, m.read("pull_request", nil), `(resolved): "a.go" line 3`, "> Panics.", "> On purpose.", "(dropped by", "> Unwanted.")
		m.read("discussion", nil)
		return reviewertest.Fixes("", "Two.", at("a.go", 3, 0), at("a.go", 5, 0))(ctx, c)
	}))
	contains(t, content.Findings[0].Why, "resolved")
	contains(t, content.Findings[1].Why, "you dropped")
	equal(t, content.Tally(), "no findings")
	equal(t, len(content.Earlier), 0)
	equal(t, f.forge.asked, 1)
}

func TestAFixedFindingThatComesBackIsNew(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f, first := reviewed(t, 3, 0)
	f.Remembered = []pr.Finding{first}
	f.push(files{"a.go": function("send", sound)})
	followUp := pr.FollowUp{Finding: first.ID, Thread: "t0", Path: "a.go", Title: "Nil response", Severity: pr.Major}
	equal(t, f.review(reviewertest.Reports("Silent.")).Earlier, []pr.FollowUp{followUp})
	followUp.Fixed = true
	equal(t, f.post(f.review(reviewertest.Fixes("Panics", "Mends it."))).Earlier, []pr.FollowUp{followUp})
	f.forge.threads[0].Resolved = true

	f.push(files{"a.go": function("send", faulty)})
	back := f.post(f.review(reviewertest.Reports("Breaks it.", at("a.go", 3, 0))))
	equal(t, places(back.Findings), []string{"a.go:3 critical inline"})
	equal(t, len(back.Earlier), 0)

	f.push(files{"b.go": "b\n"})
	equal(t, f.findings(at("a.go", 3, 0))[0].ID, back.Findings[0].ID)
}

func TestWhenAClaimOfFixedIsBelieved(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f, _ := reviewed(t, 3, 0)
	fixed := func(claims ...pr.Claim) bool {
		return f.review(f.rejectingOverlaps(reviewertest.Fixes("Panics", "Again.", claims...))).Earlier[0].Fixed
	}
	f.Baseline = pr.Baseline{} // as under other settings
	equal(t, fixed(), false)
	f.rebase(files{"other.go": "x\n"})
	equal(t, fixed(), false)
	f.push(files{"client.go": "neverNil()\n"})
	equal(t, fixed(), true)
	equal(t, fixed(at("a.go", 3, 0)), false)
}

func TestRulesDecideTheirOwnFindings(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for _, byModel := range []bool{true, false} {
		leak := `login("` + token() + "\")\n"
		f := newFixture(t, nil, files{"a.go": leak, "b.go": "<<<<<<< HEAD\n"})
		if !byModel {
			f.Reviewer = nil
		}
		f.post(f.review(reviewertest.Reports("One.")))
		f.push(files{"a.go": "// Moved.\n" + leak, "b.go": "b\n"})
		content := f.review(reviewertest.Fixes("credential", "Two."))
		equal(t, places(content.Findings), []string{"a.go:2 critical withheld"})
		equal(t, []bool{content.Earlier[0].Fixed, content.Earlier[1].Fixed}, []bool{false, true})
		equal(t, content.Complete, byModel)
	}
}

func TestACredentialIsKnownByItsValue(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": `tok = "` + token() + "\"\n"})
	f.Reviewer = nil
	f.post(f.review(nil))

	f.push(files{"a.go": `renamed = "` + token() + "\"\n"})
	content := f.review(nil)
	equal(t, places(content.Findings), []string{"a.go:1 critical withheld"})
	equal(t, content.Earlier[0].Fixed, false)

	f.push(files{"a.go": `tok = "` + token()[:len(token())-3] + "Zq7\"\n"})
	equal(t, places(f.review(nil).Findings), []string{"a.go:1 critical inline"})
}

func TestFindingsOnNoCodeAreNotAllTheSame(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": "one\n"})
	f.post(f.review(reviewertest.Reports("One.", at("a.go", 900, 0))))
	f.push(files{"a.go": "one\ntwo\n"})
	equal(t, places(f.findings(at("a.go", 800, 0), at("a.go", 900, 0))), []string{"a.go:800 critical summary", "a.go:900 critical withheld"})
}

func TestAReReviewReadsOnlyWhatIsNew(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, files{"a.go": numbered(60), "c.go": "c\n"}, files{"a.go": edit(numbered(60), 5), "b.go": "b\n", "c.go": "d\n"})
	f.post(f.review(reviewertest.Reports("One.", claim(5, pr.Major, "Bad."))))
	since := f.PullRequest.Head

	f.rebase(files{"a.go": edit(numbered(60), 20)})
	result, err := f.run(t.Context(), fails)
	equal(t, err, nil)
	contains(t, result.Content.Summary, "no model was run")
	equal(t, !result.ByModel && result.Content.Complete && result.Content.Since == since, true)
	equal(t, slices.ContainsFunc(result.Content.Earlier, func(e pr.FollowUp) bool { return !e.Fixed }), true)

	f.push(files{"a.go": edit(numbered(60), 5, 20, 40), "c.go": "c\n"})
	diffs, content := f.shares()
	contains(t, diffs[0], "edit(40)", `"c.go"`)
	lacks(t, diffs[0], "edit(5)", "edit(20)", "b.go")
	equal(t, content.Since == since && content.Read == 2 && content.Complete, true)

	content = f.review(func(ctx context.Context, c *client) (string, error) {
		contains(t, model{t, c}.read("diff", args{"path": "a.go"}), "edit(5)", "edit(40)")
		failsWith(t, c.Submit(ctx, "Two."), `all of "c.go".`)
		return "", c.Submit(ctx, "Two.")
	})
	equal(t, content.Read, 1)

	f.Baseline.Head = pr.Commit(strings.Repeat("1", 40))
	diffs, content = f.shares()
	contains(t, diffs[0], "edit(5)", "b.go")
	equal(t, content.Since, "")
}

func TestNoModelRunsWithoutTheEarlierComments(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Posted, f.forge.talkErr = true, &providers.Error{Kind: providers.Unauthorized, Err: errors.New("log in")}
	_, err := f.run(t.Context(), fails)
	equal(t, providers.KindOf(err), providers.Unauthorized)
	equal(t, len(f.model.Passes()), 0)
}

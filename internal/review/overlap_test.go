package review_test

import (
	"context"
	"regexp"
	"strconv"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// overlaps returns the candidate's number and the earlier ID from each line of the
// last prompt that pairs them.
func (f *fixture) overlaps() [][]string {
	passes := f.model.Passes()
	return regexp.MustCompile(`(?m)^- Candidate (\d+) is on the code of earlier finding (\w+)\.$`).FindAllStringSubmatch(passes[len(passes)-1].Prompt, -1)
}

// rejectingOverlaps follows script, but as a verifier that is told of overlaps it
// takes them all for rewordings.
func (f *fixture) rejectingOverlaps(script reviewertest.Script) reviewertest.Script {
	return func(ctx context.Context, c *client) (string, error) {
		rejected := map[int]string{}
		for _, pair := range f.overlaps() {
			number, _ := strconv.Atoi(pair[1])
			rejected[number] = "It repeats " + pair[2] + "."
		}
		if len(rejected) == 0 {
			return script(ctx, c)
		}
		return reviewertest.Submits(reviewertest.Review{Summary: "Nothing new.", Rejected: rejected})(ctx, c)
	}
}

func (f *fixture) reworded(claims ...pr.Claim) []pr.Finding {
	f.tb.Helper()
	return f.review(f.rejectingOverlaps(reviewertest.Reports("Edits things.", claims...))).Findings
}

// The fixture keeps no state: all that it knows of earlier reviews is on the forge.
func TestASecondFaultOnALineHasALifeOfItsOwn(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f, first := reviewed(t, 3, 0)
	f.Repository.Passes = 1
	forgery := claim(3, pr.Critical, "The URL is the caller's, so `req` can reach <any> host_name.")

	f.push(files{"b.go": "1\n"})
	content := f.post(f.review(reviewertest.Reports("Two.", forgery)))
	equal(t, places(content.Findings), []string{"a.go:3 critical inline"})
	equal(t, f.overlaps()[0][1:], []string{"1", string(first.ID)})
	second := content.Findings[0]
	equal(t, second.ID != first.ID, true)
	open := []pr.FollowUp{{Finding: first.ID, Thread: "t0", Path: "a.go", Title: "Nil response", Severity: pr.Major}}
	equal(t, content.Earlier, open)

	// The same words need no verifier.
	f.push(files{"b.go": "2\n"})
	before := len(f.model.Passes())
	again := f.findings(claim(3, pr.Major, "Panics."))
	equal(t, len(f.model.Passes()), before+1)
	equal(t, again[0].ID == first.ID && again[0].Repeat, true)

	// The first is mended elsewhere, while the second is raised in other words.
	content = f.review(reviewertest.ByRole(
		reviewertest.Fixes("Panics", "Three.", at("a.go", 3, 0)),
		reviewertest.Submits(reviewertest.Review{Summary: "Three.", Rejected: map[int]string{1: "Same as `" + string(second.ID) + "`."}}),
	))
	equal(t, len(f.overlaps()), 2)
	equal(t, content.Tally(), "no findings")
	equal(t, content.Findings[0].ID == second.ID && content.Findings[0].Repeat, true)
	open[0].Fixed = true
	equal(t, content.Earlier[0], open[0])
	equal(t, content.Earlier[1].Finding == second.ID && content.Earlier[1].Thread == "t2" && !content.Earlier[1].Fixed, true)
}

func TestARejectionThatNamesNoFindingClosesNoThread(t *testing.T) {
	t.Parallel()
	f, first := reviewed(t, 3, 0)
	f.push(files{"b.go": "1\n"})
	content := f.review(reviewertest.ByRole(reviewertest.Fixes("Panics", "Two.", at("a.go", 3, 0)), reviewertest.Reports("Two.")))
	equal(t, fates(content.Findings), []string{"In other words. withheld not confirmed by the verifier"})
	equal(t, content.Findings[0].ID == first.ID || content.Earlier[0].Fixed, false)
}

func TestAModelNeverResolvesTheUsersOwnThread(t *testing.T) {
	t.Parallel()
	f, first := reviewed(t, 3, 0)
	first.Own = true
	f.Remembered = []pr.Finding{first}
	f.push(files{"b.go": "1\n"})
	earlier := f.review(reviewertest.Fixes("Panics", "Mended.")).Earlier
	equal(t, earlier, []pr.FollowUp{{Finding: first.ID, Path: "a.go", Title: "Nil response", Severity: pr.Major, Fixed: true}})
}

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// endings are the ways in which a pull request ends on a forge. To the API of a stand-in, a
// rebase is the same as a squash: the base branch gets none of the pull request's commits.
func endings(forge string) map[string]func(providertest.PullRequest) {
	all := map[string]func(providertest.PullRequest){
		"merge":  providertest.PullRequest.Merge,
		"close":  providertest.PullRequest.Close,
		"squash": func(p providertest.PullRequest) { p.(interface{ Squash() }).Squash() },
	}
	if forge == "gitea" {
		all["rebase"] = func(p providertest.PullRequest) { p.(interface{ RebaseMerge() }).RebaseMerge() }
		for _, name := range []string{"merge", "close"} {
			end := all[name]
			all[name] = func(p providertest.PullRequest) { // the branch lives on
				end(p)
				p.Push(gittest.Files{"later.txt": laterFix})
			}
		}
	}
	return all
}

// laterFix is in all that comes after a change, and in nothing else.
const laterFix = "LATER-FIX"

func TestReviewOfAClosedPullRequestIsOfItsOwnDiffAndOnlyPrinted(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.leaveWorkspace()
		for name, end := range endings(d.forge.Account().Type) {
			first, second := name+"-1.txt", name+"-2.txt"
			d.pull = d.repo.Open("Add two files", gittest.Files{first: fault20 + "\n"})
			head := d.pull.Push(gittest.Files{second: "more\n"})
			d.pull.MoveBase(gittest.Files{name + "-other.txt": "another's work\n"})
			end(d.pull)
			d.pull.MoveBase(gittest.Files{"AGENTS.md": laterFix + " of " + name})
			d.pull.Comment(laterFix)

			claim := finding20()
			claim.Path, claim.Line = first, 1
			d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
				overview, _ := c.Read(ctx, "pull_request", nil)
				threads, _ := c.Read(ctx, "discussion", nil)
				for _, want := range []string{"changed files: 2\n", first, second} {
					if !strings.Contains(overview, want) {
						t.Errorf("after a %s, no %q in:\n%s", name, want, overview)
					}
				}
				if strings.Contains(overview, laterFix+" of "+name) || !strings.Contains(threads, "threads: 0") {
					t.Errorf("after a %s, the model got later text:\n%s%s", name, overview, threads)
				}
				return reviewertest.Reports("Adds two files.", claim)(ctx, c)
			})
			state := map[bool]string{true: "closed", false: "merged"}[name == "close"]
			got := document[struct {
				Result   string
				Head     pr.Commit
				Standing []pr.Finding
			}](d, 4, d.review(d.commandFlag(), "-consent", "-skip-arch", "-fail-on=major")...)
			if got.Result != state || got.Head != head || len(got.Standing) != 1 {
				t.Errorf("after a %s, got %+v; want one finding on %s", name, got, head)
			}
			d.wantReviews(0)
		}

		runs, asked := len(d.model.started()), d.review(d.commandFlag(), "-consent", "-skip-arch")
		wantText(t, d.must(asked...), remark20, "so that review is used", "so nothing is posted")
		wantText(t, d.must(append(asked, "-sarif")...), `"2.1.0"`, remark20)
		wantText(t, d.fails(append(asked, "-post", "-auto-approve")...), "nothing is posted on", "leave out -post")
		wantText(t, d.fails(d.review(d.commandFlag(), "-replace")...), "add -consent")
		d.wantRuns(runs)
		d.wantReviews(0)
		if stored := document[struct{ Records []pr.Record }](d, 0, "state", "pull"); len(stored.Records) > 0 {
			t.Errorf("records were stored: %+v", stored.Records)
		}
	})
}

func TestReviewOfAMergedPullRequestLeavesItsRecordAlone(t *testing.T) {
	d, _ := onGitHub(t)
	d.apply()
	d.pull.Merge()
	before := d.must("state", "show", d.address(), "-json")
	wantText(t, d.must("review", d.address(), "-skip-arch"), remark20, "This pull request is merged, so nothing is posted.")
	if after := d.must("state", "show", d.address(), "-json"); after != before {
		t.Errorf("the record changed from\n%s\nto\n%s", before, after)
	}
	d.wantOneReview()
	d.wantPaid(2)
	wantText(t, d.fails("review", d.repo.Name()+"#99"), "#99")
}

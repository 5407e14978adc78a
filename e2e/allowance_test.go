package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/testkit/bitbuckettest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// declareMore adds n repositories to the workspace, after the one with the pull request.
func (d *desk) declareMore(n int, name func(i int) string) {
	d.t.Helper()
	var blocks strings.Builder
	for i := range n {
		fmt.Fprintf(&blocks, "repository %q {}\n", name(i))
	}
	d.write("z.hcl", blocks.String())
	d.must("consent", "-auto-approve")
}

// tally counts a plan's entries by action or status.
func (d *desk) tally(code int) map[string]int {
	d.t.Helper()
	p, counts := document[plan.Plan](d, code, "plan"), map[string]int{}
	for _, e := range append(p.Changes, p.Unchanged...) {
		counts[string(e.Action)+string(e.Status)]++
	}
	return counts
}

func (d *desk) wantTally(code int, want string) {
	d.t.Helper()
	if got := fmt.Sprint(d.tally(code)); got != "map["+want+"]" {
		d.t.Fatalf("the plan has %s, want %s", got, want)
	}
}

func TestApprovedWorkOutlastsTheAllowance(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ plan, apply []string }{
		"a saved review": {[]string{"plan", "-out=p"}, []string{"p"}},
		"a saved draft":  {[]string{"plan", "-review", "-out=p"}, []string{"p"}},
		"a ready draft":  {[]string{"plan", "-review"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := bitbuckettest.New(t)
			d := newDesk(t, server)
			d.declareMore(120, func(i int) string { return server.Create(fmt.Sprint("acme/z", i), nil).Name() })
			d.must(test.plan...)
			for range 3 {
				d.must("plan")
			}
			wantText(t, d.must("plan"), "covered 0 of 121")
			wantText(t, d.apply(test.apply...), "1 posted")
			d.wantOneReview()
		})
	}
}

func TestMissingRepositoriesTakeTurnsAndStayReported(t *testing.T) {
	onForges(t, []string{"bitbucket"}, func(t *testing.T, d *desk) {
		d.apply()
		d.declareMore(210, func(i int) string { return fmt.Sprint("acme/gone", i) })
		d.repo.Open("Another", gittest.Files{"n.txt": "x\n"})
		wantText(t, d.fails("apply", "-auto-approve"), "of 211 repositories")
		d.wantTally(1, "blocked:210 review:1 up_to_date:1")

		d.forge.NewRepository("gone198", nil)
		d.apply("-target=acme/gone198")
		if got := d.tally(1)["blocked"]; got != 209 {
			t.Errorf("%d are blocked after one has come back, want 209", got)
		}
	})
}

func TestEveryRequestIsReachedOrNamed(t *testing.T) {
	onForges(t, []string{"bitbucket"}, func(_ *testing.T, d *desk) {
		for i := range 69 {
			d.repo.Open("More", gittest.Files{"n.txt": fmt.Sprintln(i)})
		}
		d.configure(`skip_authors = ["author"]`)
		d.wantTally(0, "deferred:5 skipped:65")
		d.wantPlan("deferred", "within the forge's rate limit")
		d.apply()
		d.wantPlan("skipped", "skip_authors")
	})
}

func TestIdleIsCheapWhereReviewersStay(t *testing.T) {
	onForges(t, []string{"bitbucket", "gitlab", "gitea"}, func(t *testing.T, d *desk) {
		const pulls = 8
		for i := range pulls - 1 {
			d.repo.Open("More", gittest.Files{"a.txt": numbered(map[int]string{1: fmt.Sprint(i), 20: fault20})})
		}
		d.apply()
		// Threads are read again until the time of the last update can be trusted.
		if standIn, ok := d.repo.(interface{ Backdate(time.Duration) }); ok {
			standIn.Backdate(2 * time.Minute)
		} else {
			time.Sleep(3 * time.Second)
		}
		d.apply()
		before := d.proxy.count(anyRequest)
		d.wantTally(0, fmt.Sprint("up_to_date:", pulls))
		if n := d.proxy.count(anyRequest) - before; n > 15 {
			t.Errorf("an idle run made %d requests", n)
		}

		d.pull.Close()
		for range pulls / 2 {
			d.apply()
		}
		if d.record().RetiredAt.IsZero() {
			t.Error("the rotation did not find the close")
		}
	})
}

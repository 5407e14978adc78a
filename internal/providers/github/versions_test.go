package github_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// idle returns a query for which every open pull request is watched and settled as it is now.
func (w world) idle(t *testing.T, scope providers.Scope) providers.Query {
	t.Helper()
	q := w.declare(0, scope)
	q.Watched, q.Settled = map[pr.Key]providers.Watch{}, map[pr.Key]providers.Version{}
	for _, p := range w.observe(t, w.declare(0, providers.All)).PullRequests {
		q.Watched[p.Key] = providers.Watch{Ref: p.Ref, UpdatedAt: p.UpdatedAt}
		q.Settled[p.Key] = providers.Version{Head: p.Head, BaseBranch: p.BaseBranch, UpdatedAt: p.UpdatedAt}
	}
	return q
}

// copies adds pull requests that the reviewer has reviewed.
func (w world) copies(n int) []*githubtest.PullRequest {
	pulls := make([]*githubtest.PullRequest, n)
	for i := range pulls {
		pulls[i] = w.pull.Copy()
		pulls[i].ReviewByHand("Fine.")
	}
	return pulls
}

func TestTheRequestsOfAnIdleRunWith200Reviewed(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	w := reviewed(t)
	pulls := append(w.copies(199), w.pull)
	w.Join("acme/core")
	check := func(name string, scope providers.Scope, settled, requests int) {
		t.Helper()
		q := w.idle(t, scope)
		q.Tracked = q.WatchedRefs()[:10] // the rotation
		w.provider = connect(t, w.User, true)
		before := len(w.Requests())
		o := w.observe(t, q)
		equal(t, name+": read, settled and requests", []int{len(o.PullRequests), len(o.Settled), len(w.Requests()) - before}, []int{10, settled, requests})
	}
	// A run may take one more request, to read the threads of one pull request again. The limit is 6.
	check("on request", providers.Requested, 0, 4)
	check("on push", providers.Followed, 190, 4)
	for _, pull := range pulls {
		pull.RequestFrom("acme/core")
	}
	check("on request, through a team", providers.Requested, 190, 5)
	check("on push, through a team", providers.Followed, 190, 5)
}

func TestWhatEndsBeingSettled(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	w := reviewed(t)
	pulls := w.copies(5)
	q := w.idle(t, providers.Followed)
	q.Watched = nil
	w.FreezeSearch()
	time.Sleep(time.Second) // GitHub's times are in whole seconds

	tip := w.pull.MoveBase(gittest.Files{"b.txt": "b\n"})
	equal(t, "read after the base has gained a commit", addresses(w.observe(t, q)), nil)

	pulls[0].Request()
	pulls[1].Retarget("release", tip)
	pulls[2].ForcePushBase(tip)
	pulls[3].Close()
	o := w.observe(t, q)
	equal(t, "read", addresses(o), []string{"acme/api#2", "acme/api#3", "acme/api#4"})
	var settled []string
	for _, s := range o.Settled {
		settled = append(settled, fmt.Sprint(s.Ref.Address.Number, " ", s.Title))
	}
	slices.Sort(settled)
	equal(t, "settled", settled, []string{"1 Change two lines", "6 Change two lines"})
	equal(t, "read once more", addresses(w.observe(t, w.idle(t, providers.Followed))), nil)
}

func TestAWatchedPullRequestThatIsGoneHidesNoOther(t *testing.T) {
	t.Parallel()
	w := reviewed(t)
	q := w.idle(t, providers.Requested)
	for number, at := range map[pr.Number]time.Time{"8": time.Now(), "9": {}} {
		ref := providers.NewRef(pr.Address{Host: w.URL.Host, Repo: "acme/api", Number: number}, "1", "2")
		ref.NodeID = "PR_" + string(number)
		q.Watched[ref.Key] = providers.Watch{Ref: ref, UpdatedAt: at}
	}
	w.pull.Close()
	o := w.observe(t, q)
	equal(t, "read", addresses(o), []string{"acme/api#1"})
	equal(t, "unreadable and gaps", len(o.Unreadable)+len(o.Gaps), 0)
}

func TestWithoutVersionsTheSettledAreRead(t *testing.T) {
	t.Parallel()
	w := reviewed(t)
	q := w.idle(t, providers.Followed)
	w.answer("query Versions", `{"errors": [{"type": "FORBIDDEN", "message": "No."}]}`)
	o := w.observe(t, q)
	equal(t, "read", addresses(o), []string{"acme/api#1"})
	wantGap(t, o, "New replies may be missing")
}

package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

const (
	// ciTimeout is how long a run spends on asking one forge whether to wait for CI.
	ciTimeout = 90 * time.Second
	// ciStartup is how long CI may take to show its first job after a push.
	ciStartup = 30 * time.Second
)

// planWithCI makes the plan. It asks for the CI of a pull request only when that is about
// to be reviewed, so an idle run sends nothing more.
func (p *Run) planWithCI(ctx context.Context, in plan.Input) plan.Plan {
	asked := map[pr.Key]bool{}
	for {
		made := plan.Make(in)
		var due []*plan.Case
		for _, e := range made.Changes {
			if e.Action == plan.Review && e.Case.MayWaitForCI() && !asked[e.Case.PullRequest.Key] {
				due, asked[e.Case.PullRequest.Key] = append(due, e.Case), true
			}
		}
		if len(due) == 0 {
			return made
		}
		// A review that now waits may leave room in the daily limit for another.
		for _, account := range in.Accounts {
			p.readJobs(ctx, account, due)
		}
	}
}

// readJobs adds their jobs to those of an account's pull requests that are due. One whose
// CI cannot be read does not wait.
func (p *Run) readJobs(ctx context.Context, account plan.Account, due []*plan.Case) {
	forge := p.world.Forge(account.Account)
	if !forge.Capabilities().CI {
		return
	}
	ctx, charge := p.world.CountCalls(ctx, account.Account)
	defer charge()
	ctx, cancel := context.WithTimeout(ctx, ciTimeout)
	defer cancel()
	for i, pull := range account.Seen.PullRequests {
		at := slices.IndexFunc(due, func(c *plan.Case) bool { return c.PullRequest.Key == pull.Key })
		if at < 0 {
			continue
		}
		jobs, err := forge.Jobs(ctx, pull)
		if err == nil && len(jobs) == 0 {
			jobs, err = p.firstJobs(ctx, forge, pull, min(ciStartup, due[at].Repository.WaitForCI))
		}
		if err != nil {
			p.world.Log.Warn("CI could not be read", "address", pull.Address, "error", err)
		}
		// It is not nil, so the review does not ask again.
		account.Seen.PullRequests[i].Jobs = append([]pr.Job{}, jobs...)
	}
}

// firstJobs asks once more about a pull request that changed moments ago, when its CI has had
// time to start. It waits here, so that a repository without CI does not lose a whole interval.
func (p *Run) firstJobs(ctx context.Context, forge providers.Provider, pull pr.PullRequest, startup time.Duration) ([]pr.Job, error) {
	now := p.world.Clock.Now()
	left := min(startup, pull.UpdatedAt.Add(startup).Sub(now)) // the forge's clock may be ahead
	if left <= 0 {
		return nil, nil
	}
	if err := p.world.Clock.SleepUntil(ctx, now.Add(left)); err != nil {
		return nil, err
	}
	again, err := forge.PullRequest(ctx, pull.Ref)
	if err != nil || again.Head != pull.Head {
		return nil, err
	}
	return forge.Jobs(ctx, again)
}

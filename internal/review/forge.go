package review

import (
	"context"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review/tools"
)

// evidenceTimeout keeps a slow forge from using up a model's time.
const evidenceTimeout = 40 * time.Second

// forgeEvidence keeps what the passes of a review have asked of the forge, so that each
// thing is fetched once.
type forgeEvidence struct {
	overview providers.Memo[struct{}, tools.Evidence]
	outputs  providers.Memo[pr.Job, pr.JobOutput]
}

// evidence returns the head's CI and the issues that the change closes. A failure of the
// forge only leaves them out.
func (rv *review) evidence(ctx context.Context) tools.Evidence {
	forge, ok := rv.Forge.(providers.Evidence)
	if !ok { // a checkout
		return tools.Evidence{}
	}
	evidence, _ := rv.fetched.overview.Get(struct{}{}, func() (tools.Evidence, error) {
		return rv.fetchEvidence(ctx, forge), ctx.Err() // if this pass was stopped, the next asks again
	})
	return evidence
}

func (rv *review) fetchEvidence(ctx context.Context, forge providers.Evidence) tools.Evidence {
	ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
	defer cancel()
	p, can := rv.PullRequest, rv.Forge.Capabilities()
	e := tools.Evidence{Jobs: p.Jobs, Closes: closedIssues(p)}
	e.Output = func(ctx context.Context, job pr.Job) (pr.JobOutput, error) {
		ctx, cancel := context.WithTimeout(ctx, evidenceTimeout)
		defer cancel()
		return rv.fetched.outputs.Get(job, func() (pr.JobOutput, error) { return forge.JobOutput(ctx, p, job) })
	}
	if can.CI && e.Jobs == nil {
		e.Jobs, _ = forge.Jobs(ctx, p) // the model is told that there is no result
	}
	if allowed := slices.DeleteFunc(slices.Clone(e.Closes), func(a pr.Address) bool { return !rv.mayReadIssue(a) }); can.Issues && len(allowed) > 0 {
		e.Issues = forge.Issues(ctx, p.Address, allowed)
	}
	return e
}

// mayReadIssue keeps a fork to the issues of its own target. Anyone can open such a pull
// request, and could otherwise have a private issue quoted in its review.
func (rv *review) mayReadIssue(a pr.Address) bool {
	if a.Repository().Fold() == rv.PullRequest.Address.Repository().Fold() {
		return true
	}
	return !rv.PullRequest.Fork && rv.MayRead != nil && rv.MayRead(a.Repository())
}

package app

import (
	"context"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// ReadOnly is the result of a review in a CI job whose token cannot post it.
const ReadOnly plan.Result = "read_only"

// maxJobSummary is half of what GitHub shows for a step.
const maxJobSummary = 512 << 10

// inJob reviews the pull request that a CI job runs for, and writes the job's summary.
func (r *ReviewSession) inJob(ctx context.Context) (result reconcile.Review, err error) {
	if r.target, err = r.finder.Job(ctx, r.Job); err != nil {
		return result, err
	}
	if result, err = r.reviewForJob(ctx); err != nil || result.Draft == nil {
		return result, err
	}
	if result.ReadOnly {
		result.Result, result.Reason = ReadOnly, "The review was not posted, since this job's token cannot write. "+r.Job.HowToPost
	}
	if err := r.Job.WriteSummary(jobSummary(result)); err != nil {
		r.app.User.Warn(err.Error())
	}
	return result, nil
}

func (r *ReviewSession) reviewForJob(ctx context.Context) (reconcile.Review, error) {
	limited := r.Job.Limited
	if limited == nil {
		return r.onForge(ctx)
	}
	// In the keyring, the token is masked in all that is served, printed and logged.
	if _, err := r.keyring.Getter(func(context.Context) (secret.Value, error) { return limited.Token, nil })(ctx); err != nil {
		return reconcile.Review{}, err
	}
	if err := r.engageReviewers(ctx); err != nil {
		return reconcile.Review{}, err
	}
	p, address := limited.PullRequest, r.target.Address
	p.Ref = pr.Ref{Address: address, Key: pr.Key{Host: address.Host, RepoID: address.Repo, Number: address.Number}}
	result, err := r.unposted(ctx, p, limited.MergeBase, limited)
	result.ReadOnly = true
	return result, err
}

// jobSummary is the whole review in Markdown, with a first line that says what became of it.
func jobSummary(result reconcile.Review) string {
	var status string
	switch result.Result {
	case ReadOnly:
		status = result.Reason
	case plan.Posted:
		status = "The review is posted on the pull request."
	case plan.Result(plan.UpToDate):
		return "## mergelens\n\nThis commit has its review on the pull request already."
	default:
		status = "The review was not posted. The job's log says why."
	}
	text := comment.Fold(result.Draft.Text, "These comments are about single lines.", maxJobSummary)
	return "## mergelens\n\n" + status + "\n\n" + text.Summary
}

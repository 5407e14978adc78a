package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/snapshot/worktree"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// ReviewOptions say what to review, and how. With no URL and no Job, it is the current checkout.
type ReviewOptions struct {
	catalog.Choices
	Skips

	URL  string
	Job  *ci.Job // set if that says which pull request is meant
	Base string  // of a checkout; empty for the default branch

	Consented, Post, Replace, Keep, Fix, SkipReview bool

	FailOn   pr.Severity
	Verdicts []pr.Verdict // nil to leave them to the workspace
	Shaped   bool         // the user said what kind of review they want, so a stored draft will not do
}

// OfCheckout reports whether the current checkout is to be reviewed.
func (o *ReviewOptions) OfCheckout() bool { return o.URL == "" && o.Job == nil }

// adjust lets the flags win over a repository's settings.
func (o *ReviewOptions) adjust(s *spec.Settings) {
	o.turnOff(s)
	if o.Verdicts != nil {
		s.Verdicts = o.Verdicts
	}
}

// A ReviewSession reviews one pull request or checkout now. It must be closed.
type ReviewSession struct {
	*run
	ReviewOptions

	finder *catalog.Finder
	target catalog.Target
	forges forgeSet
	world  *apply.World // once the reviewer is known
	watch  Watch
	found  *reviewerPair // once they have been looked for
	agreed string        // the first reviewer's recipient, if it has consent for this run only
}

// A Review is what came of a ReviewSession.
type Review struct {
	reconcile.Review

	Target pr.Address // also after most errors
	Fails  bool       // a finding stands that FailOn is about

	agreed string // as in ReviewSession
}

// OpenReview prepares a review. It needs no workspace.
func (a *App) OpenReview(ctx context.Context, opts ReviewOptions) (*ReviewSession, error) {
	r, finder, err := a.startWithFinder(ctx, opts.Choices, func() (string, error) { return a.ownWorkspace(opts.OfCheckout()) })
	return &ReviewSession{run: r, ReviewOptions: opts, finder: finder}, err
}

// Review makes the review, or takes up the draft that waits. For a pull request, the
// Confirm of watch must be set: it is offered the draft, and nothing is posted without its yes.
func (r *ReviewSession) Review(ctx context.Context, watch Watch) (Review, error) {
	r.watch = watch
	var result reconcile.Review
	var err error
	switch {
	case r.Job != nil:
		result, err = r.inJob(ctx)
	case r.OfCheckout():
		result, err = r.checkout(ctx)
	default:
		text := r.of(r.Account).spellOut(ctx, r.finder.Workspace.Workspace, r.URL)
		if r.target, err = r.finder.PullRequest(ctx, text); err == nil {
			result, err = r.onForge(ctx)
		}
	}
	if result.Warning != "" {
		r.app.User.Warn(result.Warning)
	}
	return Review{result, r.target.Address, result.Draft != nil && r.fails(result), r.agreed}, err
}

func (r *ReviewSession) onForge(ctx context.Context) (reconcile.Review, error) {
	repo := r.target.Repository
	forge, err := r.finder.Connect(repo, r.target.Token)
	if err != nil {
		return reconcile.Review{}, err
	}
	r.forges = forgeSet{repo.Account: forge}
	pass, err := r.planPullRequest(ctx)
	if r.foundClosed(pass, err) {
		return r.closed(ctx, forge)
	}
	if err != nil {
		return reconcile.Review{}, err
	}
	applier, done := r.newApplier(r.world, r.watch)
	defer done()
	applier.Keep = r.Keep
	return pass.Review(ctx, applier)
}

func (r *ReviewSession) checkout(ctx context.Context) (reconcile.Review, error) {
	checkout, err := worktree.Open(ctx, ".")
	if err != nil {
		return reconcile.Review{}, fmt.Errorf("%w\nrun this in a git checkout, or give a pull request's URL", err)
	}
	if r.target, err = r.finder.Checkout(checkout); err != nil {
		return reconcile.Review{}, err
	}
	// The files of uncommitted work do not outlive the run, not in the cache either.
	scratch, err := home.NewTemp("work")
	if err != nil {
		return reconcile.Review{}, err
	}
	defer scratch.Remove()
	r.cache = snapshot.Cache{Dir: filepath.Join(scratch.Dir, "cache")}
	work, err := checkout.Capture(ctx, r.Base, filepath.Join(scratch.Dir, "work.git"))
	if err != nil {
		return reconcile.Review{}, err
	}
	work.PullRequest.Address = r.target.Address
	if !work.Changed {
		return r.nothingChanged(work), nil
	}
	return r.reviewOnce(ctx, work.PullRequest, work.MergeBase, work)
}

// reviewOnce makes a review that is only printed, unless one of the same change is kept.
// That sends no code anywhere, so it needs no consent.
func (r *ReviewSession) reviewOnce(ctx context.Context, p pr.PullRequest, mergeBase pr.Commit, source gitSource) (reconcile.Review, error) {
	first, second, err := r.findReviewers(ctx)
	if err != nil {
		return reconcile.Review{}, err
	}
	path, err := r.keptReviewFile(p, mergeBase, first, second)
	if err != nil {
		return reconcile.Review{}, err
	}
	if kept, ok := r.keptReview(path); ok {
		return kept, nil
	}
	if err := r.engage(ctx, first, second); err != nil {
		return reconcile.Review{}, err
	}
	result, err := r.unposted(ctx, p, mergeBase, source)
	if err == nil {
		r.keepReview(path, result)
	}
	return result, err
}

// unposted makes a review that is only printed. The reviewers must be engaged.
func (r *ReviewSession) unposted(ctx context.Context, p pr.PullRequest, mergeBase pr.Commit, source gitSource) (reconcile.Review, error) {
	applier, done := r.newApplier(r.world, r.watch)
	defer done()
	applier.Keep, applier.Confirm = r.Keep, nil
	return reconcile.ReviewUnposted(ctx, applier, p, mergeBase, withoutForge{source})
}

// A gitSource says where git can fetch a change.
type gitSource interface {
	Remote(context.Context, pr.PullRequest) (providers.Remote, error)
}

// withoutForge stands in for the forge of a review that is only printed. It has room
// for every comment, and no discussion.
type withoutForge struct{ gitSource }

func (withoutForge) Capabilities() pr.Capabilities {
	return pr.Capabilities{Ranges: true, MaxBody: 1 << 20, MaxComments: 1000}
}

func (withoutForge) Discussion(context.Context, pr.PullRequest) ([]pr.Thread, error) { return nil, nil }

// narrow builds the world, with a workspace whose one repository, which it returns, is the
// target. The second reviewer may be zero.
func (r *ReviewSession) narrow(first, second reviewers.Resolved) *spec.Repository {
	w, repo := *r.finder.Workspace.Workspace, *r.target.Repository
	repo.Reviewer, repo.SecondReviewer = first.Spec, second.Spec
	r.adjust(&repo.Settings)
	w.Accounts, w.Reviewers, w.Repositories = []*spec.Account{repo.Account}, repo.Reviewers(), []*spec.Repository{&repo}
	r.world = r.newWorld(&w, r.forges, reviewerSet{first.Spec: first, second.Spec: second})
	if r.Verdicts != nil {
		r.world.Drafter = flaggedVerdicts{r.world.Drafter}
	}
	return &repo
}

// flaggedVerdicts notes in each review that -verdicts is what allowed its verdict.
type flaggedVerdicts struct{ apply.Drafter }

func (d flaggedVerdicts) Run(ctx context.Context, job review.Job) (review.Result, error) {
	result, err := d.Drafter.Run(ctx, job)
	result.Content.VerdictByFlag = result.Content.Verdict != pr.NoVerdict
	return result, err
}

// fails reports whether a review has a finding that -fail-on is about. Those below
// min_severity count too, or a lower -fail-on could never fail.
func (r *ReviewSession) fails(result reconcile.Review) bool {
	grave := func(f pr.Finding) bool { return r.FailOn != "" && f.Severity.Compare(r.FailOn) <= 0 }
	belowFloor := func(f pr.Finding) bool {
		return grave(f) && !f.Dropped && !f.Rejected && f.Severity.Compare(r.target.Repository.MinSeverity) > 0
	}
	return slices.ContainsFunc(result.Standing, grave) || slices.ContainsFunc(result.Draft.Findings, belowFloor)
}

// Unchanged is the result for a checkout that has nothing to review.
const Unchanged plan.Result = "unchanged"

func (r *ReviewSession) nothingChanged(work *worktree.Work) reconcile.Review {
	summary := fmt.Sprintf("Nothing to review: nothing has changed against %s; -base names another base.", work.PullRequest.BaseBranch)
	draft := &pr.Draft{Head: work.PullRequest.Head, Content: pr.Content{Summary: summary}}
	return reconcile.Review{Outcome: plan.Outcome{Address: r.target.Address.String(), Result: Unchanged, Draft: draft}}
}

// planPullRequest plans to take up the draft that waits, or else to make a review.
func (r *ReviewSession) planPullRequest(ctx context.Context) (*reconcile.Run, error) {
	subjects, err := r.store.Subjects(ctx, r.target.Address)
	if err != nil {
		return nil, err
	}
	records, err := r.of(r.target.Repository.Account.String()).records(ctx, subjects)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return r.planReview(ctx)
	}
	draft, drafted := records[0].Newest()
	waits := drafted && draft.Waits()
	if r.Shaped || !r.Post && (!waits || !r.reuses(draft)) {
		return r.planReview(ctx)
	}
	pass, err := r.planStored(ctx, draft)
	if err != nil {
		return nil, err
	}
	if e, err := pass.Sole(); err != nil || e.Status != plan.Skipped || e.Case.PullRequest.State != pr.Open {
		return pass, err
	}
	if waits {
		r.app.User.Warn("The diff has changed since the draft was made, so this is a new review.")
	}
	return r.planReview(ctx)
}

// reuses reports whether a plain review means a draft that was made under other
// settings than its own: one that the user edited, or that the workspace asks for. It never
// means one that the user started without a review.
func (r *ReviewSession) reuses(d pr.Draft) bool {
	declared, err := r.finder.Workspace.Repository(r.target.Repository.Account.String(), r.target.Address)
	return !d.Unreviewed && (d.Status == pr.Edited || err == nil && d.Settings == declared.Digest())
}

// planStored is about a review that an earlier run made. That takes no model, and so
// neither a reviewer nor consent.
func (r *ReviewSession) planStored(ctx context.Context, draft pr.Draft) (*reconcile.Run, error) {
	repo := r.narrow(rulesAlone(), reviewers.Resolved{})
	if draft.VerdictByFlag {
		repo.Verdicts = []pr.Verdict{draft.Verdict} // the flag need not be given twice
	}
	return reconcile.Plan(ctx, r.world, reconcile.Request{Targets: []string{r.target.Address.String()}, Intent: plan.PostReviewed})
}

func (r *ReviewSession) planReview(ctx context.Context) (*reconcile.Run, error) {
	if err := r.engageReviewers(ctx); err != nil {
		return nil, err
	}
	request := reconcile.Request{Targets: []string{r.target.Address.String()}, Intent: plan.ReviewNow}
	if r.Post {
		request.Intent = plan.ReviewAndPost
	}
	if r.Replace {
		request.Replace = request.Targets
	}
	pass, err := reconcile.Plan(ctx, r.world, request)
	if err != nil {
		return nil, err
	}
	e, err := pass.Sole()
	if err != nil {
		return nil, err
	}
	if d, _ := e.Case.Record.Newest(); e.Action == plan.Review && !r.Replace && d.Status == pr.Edited && !d.Unreviewed && e.Case.SameDiff(d).Holds {
		return nil, fmt.Errorf("%s has a draft that you edited, and these flags ask for another review\n"+
			"leave them out to use that draft, or add -replace to review again; your edits are carried over", e.Address)
	}
	return pass, nil
}

package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
)

// A Review is what came of asking for one pull request or checkout.
type Review struct {
	plan.Outcome // its Draft is nil if there is nothing to read

	// Standing are the findings that are open at this head, whichever review made them.
	Standing []pr.Finding
}

// Sole returns the entry of a run that has one pull request as its target.
func (p *Run) Sole() (plan.Entry, error) {
	entries := p.entries()
	if i := slices.IndexFunc(entries, func(e plan.Entry) bool { return e.Case != nil }); i >= 0 {
		return entries[i], nil
	}
	if len(entries) > 0 {
		return plan.Entry{}, fmt.Errorf("%s: %s", entries[0].Address, entries[0].Reason)
	}
	return plan.Entry{}, p.CheckNamed()
}

// Review carries out the sole entry of a run. Of a head that is reviewed already,
// it gives the review that was posted.
func (p *Run) Review(ctx context.Context, applier *apply.Applier) (Review, error) {
	e, err := p.Sole()
	if err != nil {
		return Review{}, err
	}
	earlier, err := p.earlier(ctx, e.Case)
	if err != nil {
		return Review{}, err
	}
	r := Review{Outcome: leftAlone(e)}
	if e.Status == plan.UpToDate {
		r.Draft, r.URL = published(e.Case, earlier)
	} else if e.Action != "" {
		outcomes, err := p.Apply(ctx, applier)
		if err != nil {
			return Review{}, err
		}
		r.Outcome = outcomes[0]
	}
	if r.Draft != nil {
		r.Standing = standing(r.Draft.Content, withoutDropped(earlier, e.Case.Record))
	}
	return r, nil
}

// ReviewUnposted reviews a change that has nowhere to be posted, such as a checkout's
// work, as the world's one repository.
func ReviewUnposted(ctx context.Context, applier *apply.Applier, p pr.PullRequest, mergeBase pr.Commit, source review.Forge) (_ Review, err error) {
	c := plan.Case{
		Repository: applier.Repository(applier.Workspace.Repositories[0]), PullRequest: p, MergeBase: mergeBase,
		Limits: applier.Workspace.Limits, Now: applier.Clock.Now(), Policy: plan.PolicyFor(plan.ReviewNow, false),
	}
	if c.Repository.Err != nil {
		return Review{}, c.Repository.Err
	}
	if err := (recipientPauses{}).read(ctx, applier.Store, c.Repository); err != nil {
		return Review{}, err
	}
	if c.Today, err = applier.Store.Spent(ctx, plan.StartOfDay(c.Now)); err != nil {
		return Review{}, err
	}
	e := c.Decide()
	r := Review{Outcome: leftAlone(e)}
	if e.Action == plan.Review {
		r.Outcome = applier.Unrecorded(ctx, e, source)
	}
	if r.Draft != nil {
		r.Standing = standing(r.Draft.Content, nil)
	}
	return r, nil
}

func leftAlone(e plan.Entry) plan.Outcome {
	return plan.Outcome{Address: e.Address, Account: e.Account, Title: e.Title, Result: plan.Result(e.Status), Reason: e.Reason}
}

// earlier reads the posted findings from the forge, since the state may be another
// machine's, as it is in CI.
func (p *Run) earlier(ctx context.Context, c *plan.Case) ([]comment.Recalled, error) {
	if !c.HasPosts() {
		return nil, nil
	}
	ctx, charge := p.world.CountCalls(ctx, c.Repository.Account)
	defer charge()
	threads, err := p.world.Forges[c.Repository.Account].Discussion(ctx, c.PullRequest)
	if err != nil {
		return nil, fmt.Errorf("read the earlier comments: %w", err)
	}
	return comment.Recall(threads), nil
}

// withoutDropped leaves out the posted findings that the user has since dropped.
func withoutDropped(earlier []comment.Recalled, record pr.Record) []comment.Recalled {
	dropped := map[pr.Digest]bool{}
	for _, d := range record.Drafts {
		for _, f := range d.DroppedEarlier() {
			dropped[f.ID] = true
		}
	}
	return slices.DeleteFunc(earlier, func(r comment.Recalled) bool { return dropped[r.Finding] })
}

// published returns the last review of the present head, and where it is. Without
// its draft, only the summary is known word for word.
func published(c *plan.Case, earlier []comment.Recalled) (*pr.Draft, string) {
	var last pr.Post
	for _, post := range slices.Concat(c.Record.Posts, c.Unrecorded()) {
		if post.Landed() && post.Head == c.PullRequest.Head {
			last = post
		}
	}
	if draft, ok := c.Record.Draft(last.Draft); ok {
		return &draft, last.URL
	}
	text := pr.Text{Summary: comment.Unmark(last.Text.Summary)}
	content := pr.Content{Summary: text.Summary, Findings: standing(pr.Content{}, earlier)}
	for _, f := range content.Findings {
		if f.Placement == pr.Inline {
			text.Comments = append(text.Comments, pr.Comment{Finding: f.ID, Body: f.Comment})
		}
	}
	return &pr.Draft{Head: last.Head, Status: pr.Sent, Content: content, Text: text}, last.URL
}

// standing returns a review's findings, with those that it withholds only because
// they were posted before, and the earlier ones that nobody has fixed or resolved.
// A withdrawn finding does not stand.
func standing(c pr.Content, earlier []comment.Recalled) []pr.Finding {
	findings, withdrawn := []pr.Finding{}, map[pr.Digest]bool{}
	for _, r := range earlier {
		withdrawn[r.Finding] = r.Withdrawn
	}
	for _, f := range c.Findings {
		if !f.Dropped && !withdrawn[f.ID] && (f.Placement != pr.Withheld || f.Repeat) {
			findings = append(findings, f)
		}
	}
	for _, r := range earlier {
		listed := slices.ContainsFunc(c.Findings, func(f pr.Finding) bool { return f.ID == r.Finding })
		fixed := r.Fixed || slices.ContainsFunc(c.Earlier, func(f pr.FollowUp) bool { return f.Finding == r.Finding && f.Fixed })
		if listed || fixed || r.Withdrawn || r.Thread != nil && r.Thread.Resolved {
			continue
		}
		claim := pr.Claim{Path: r.Path, Line: r.Line, Severity: cmp.Or(r.Severity, pr.Minor), Title: r.Title, Comment: r.Body}
		f := pr.Finding{Claim: claim, ID: r.Finding, Placement: pr.Inline}
		if r.Thread == nil {
			f.Placement, f.Why = pr.InSummary, "posted before"
		}
		findings = append(findings, f)
	}
	slices.SortStableFunc(findings, func(a, b pr.Finding) int { return a.Severity.Compare(b.Severity) })
	return findings
}

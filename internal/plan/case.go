package plan

import (
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A Case is all that bears on one pull request, for one account.
type Case struct {
	Repository  *Repository
	PullRequest pr.PullRequest
	Record      pr.Record
	MergeBase   pr.Commit // known at least where NeedsMergeBase holds
	Outgrown    Outgrown
	Limits      spec.Limits
	Today       pr.Spend // with the reviews that come before this one
	Now         time.Time
	Unread      bool  // no more is known of the pull request than its Ref and Title
	ThreadsErr  error // why the threads of our findings could not be read in full

	Replace bool // the user asked to review this head again

	Policy

	undrafted bool // the record's draft is left out of account
}

// Decide says what to do about the pull request.
func (c *Case) Decide() Entry {
	e := c.entry()
	change := func(action Action, reason string) Entry {
		e.Action, e.Reason = action, reason+c.publicNote()
		return e
	}
	if post, ok := c.Record.InFlight(); ok && post.Reply != nil {
		return change(Resume, "a reply was interrupted "+Ago(post.SentAt, c.Now))
	} else if ok {
		e.Draft = post.Draft
		return change(Resume, "a post was interrupted "+Ago(post.SentAt, c.Now))
	}
	if state := c.PullRequest.State; state != pr.Open && c.Record.Exists() && c.Record.RetiredAt.IsZero() && !c.SkipUpkeep {
		if c.ThreadsErr != nil { // no run reads a retired pull request
			return e.LeftAlone(Deferred, fmt.Sprintf("it was %s; a later run retires it, because this one could not %v", state, c.ThreadsErr))
		}
		return change(Retire, string(state))
	}
	draft, drafted := c.draft()
	if drafted {
		e.Draft, e.Words, e.Review = draft.ID, digestOfText(draft.Text), &draft
	}
	failed, stopped := firstFailure(c.Conditions())
	switch {
	case stopped && c.PullRequest.State == pr.Open && len(c.Unrecorded()) > 0 && !c.SkipUpkeep:
		return change(Adopt, "the forge shows a review that is not in the state yet")
	case stopped:
		return c.orAnswer(e.LeftAlone(failed.Status, failed.Detail+c.publicNote()))
	case drafted:
		return change(Post, "draft ready: "+draft.Gist())
	default:
		e.Posts, e.ModelRuns = c.Repository.Post != spec.PostManual && !c.HoldsReplacement(), c.modelRuns()
		return change(Review, c.reviewReason())
	}
}

func (c *Case) entry() Entry {
	p := c.PullRequest
	e := Entry{
		Address: p.Address.String(), Account: c.Repository.Account.String(), Title: p.Title, URL: p.URL, Case: c,
		Terms: Terms{Head: p.Head, Settings: c.Repository.terms()},
	}
	if p.State == pr.Open {
		e.setReplies(c.Record.Conversation)
	}
	if c.Replace {
		e.Replaces = pr.DigestOf(fmt.Sprint(c.postsOnHead()))
	}
	return e
}

func (c *Case) reviewReason() string {
	reason := "to replace the review of this commit"
	if c.SkipTrigger {
		reason = "you asked for it"
	} else if !c.Replace {
		reason = c.triggered().Detail
		if len(c.Outgrown.Posts) > 0 {
			reason += ", with code that the last review did not see"
		}
		if n := len(c.Record.Failures(c.PullRequest.Head)); n > 0 {
			reason += fmt.Sprintf(", attempt %d of %d", n+1, c.Limits.Attempts)
		}
	}
	if c.changedLines() == 0 {
		return reason // the forge may have failed to count them
	}
	return fmt.Sprintf("%s, +%d -%d", reason, c.PullRequest.Additions, c.PullRequest.Deletions)
}

// draft returns the unsent draft of the present diff.
func (c *Case) draft() (pr.Draft, bool) {
	d, ok := c.Record.Newest()
	if !ok || c.undrafted || d.Head != c.PullRequest.Head || !d.Waits() || !c.fits(d) {
		return pr.Draft{}, false
	}
	if d.Unreviewed && !c.ReleaseHeld {
		return d, !c.reviewDue()
	}
	if c.Replace && (c.DraftOnly || !c.isPreviewedReplacement(d)) {
		return pr.Draft{}, false
	}
	if c.SkipTrigger && !c.ReleaseHeld && d.Settings != c.Repository.Digest() {
		return pr.Draft{}, false // it is not the review that was asked for
	}
	return d, true
}

// reviewDue reports whether a review would be made if there were no draft. A draft that
// the user started does not stand in for one.
func (c *Case) reviewDue() bool {
	without := *c
	without.undrafted = true
	_, stopped := firstFailure(without.Conditions())
	return !stopped
}

// isPreviewedReplacement finds the draft of `plan -review -replace`, which the
// same flag on apply means, and must not pay for again.
func (c *Case) isPreviewedReplacement(d pr.Draft) bool {
	return d.Previewed && d.Override != nil && d.Status != pr.Declined &&
		d.Settings == c.Repository.Digest() && c.unreviewed(d.Override).Holds
}

func (c *Case) fits(d pr.Draft) bool {
	return d.Base == c.PullRequest.Base || d.MergeBase == c.MergeBase
}

// Override returns what the user's asking for this review allows, if they did.
func (c *Case) Override() *pr.Override {
	switch d, drafted := c.draft(); {
	case drafted && d.Override != nil:
		return d.Override
	case c.ReleaseHeld:
		return &pr.Override{}
	case c.Replace:
		return &pr.Override{Replaces: c.postsOnHead()}
	case c.SkipTrigger:
		return &pr.Override{}
	default:
		return nil
	}
}

// Subject returns the head of the pull request's record, as of now.
func (c *Case) Subject(now time.Time) pr.Subject {
	p := c.PullRequest
	if len(c.Outgrown.Posts) > 0 {
		p.BaseBranch = "" // no review covers this base, so the next run must read the pull request
	}
	return pr.Subject{Ref: p.Ref, Account: c.Repository.Account.String(), Head: p.Head, BaseBranch: p.BaseBranch, Title: p.Title, URL: p.URL, UpdatedAt: now}
}

func digestOfText(t pr.Text) pr.Digest {
	parts := []string{t.Summary, string(t.Verdict)}
	for _, c := range t.Comments {
		parts = append(parts, fmt.Sprint(c.Anchor), c.Body)
	}
	return pr.DigestOf(parts...)
}

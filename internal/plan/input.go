package plan

import (
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
)

// Input is all that a plan is made from.
type Input struct {
	Accounts []Account
	Schedule Schedule
	Limits   spec.Limits
	Today    pr.Spend
	Now      time.Time

	Options
}

// Options are what the user asked of this run.
type Options struct {
	Targets []pr.Address // if there are any, all else is ignored
	Replace []pr.Address // heads to review again

	Policy
}

// An Account is one account with its repositories, and what was seen through it.
type Account struct {
	*spec.Account

	Repositories []*Repository
	Pause        pr.Pause // while it lasts, the forge is not asked
	Err          error    // why the forge could not be read
	Seen         providers.Observation
	Records      map[pr.Key]pr.Record
	// Settled has what the records say of those in Seen.Settled.
	Settled map[pr.Key]Settled
	// MergeBases has the pull requests for which NeedsMergeBase holds.
	MergeBases map[pr.Key]pr.Commit
	Outgrown   map[pr.Key]Outgrown
	ThreadsErr map[pr.Key]error // as in Case
	// Waiting has the subject and the conversation of each pull request that had unanswered
	// replies when it was last read.
	Waiting []pr.Record
}

// Settled is a pull request whose head is reviewed, and that has nothing waiting.
type Settled struct {
	Head pr.Commit
	URL  string
}

// A Repository is a declared one, with what is known of it beforehand.
type Repository struct {
	*spec.Repository

	Access // of its reviewer

	Second    *Access // of its second reviewer; nil exactly when SecondReviewer is
	PinnedID  string  // what its name meant before; empty if it is new
	Err       error   // why it may not be read at all
	NoFinders bool    // its reviews leave out the finding passes
}

// Digest covers all that shapes a draft.
func (r *Repository) Digest() pr.Digest {
	if r.NoFinders {
		return pr.DigestOf(string(r.Repository.Digest()), "no finders")
	}
	return r.Repository.Digest()
}

// terms covers the settings that a saved plan is approved on.
func (r *Repository) terms() pr.Digest {
	parts := []string{string(r.Digest()), string(r.Post), r.Recipient}
	if r.Second != nil && r.Second.Recipient != "" {
		parts = append(parts, r.Second.Recipient)
	}
	return pr.DigestOf(parts...)
}

// Wants reports whether the run is to look at an address.
func (o Options) Wants(a pr.Address) bool {
	return len(o.Targets) == 0 || slices.ContainsFunc(o.Targets, func(target pr.Address) bool { return target.Covers(a) || a.Covers(target) })
}

// NeedsMergeBase reports whether only the merge base can tell if p's draft still
// fits: the head is the same, but the base branch has moved.
func NeedsMergeBase(p pr.PullRequest, r pr.Record) bool {
	d, ok := r.Newest()
	return ok && d.Head == p.Head && p.State == pr.Open && d.Status != pr.Sent && d.Base != p.Base
}

// An Intent is what a command asks for. Code reads only the Policy that follows from it.
type Intent int

// The intents, each with the commands that have it.
const (
	Apply         Intent = iota // apply, and plan, which shows what that would do
	Preview                     // plan -review
	PostDraft                   // draft post
	ReviewNow                   // review
	ReviewAndPost               // review -post
	PostReviewed                // review, of a draft that an earlier run made
)

// A Policy says how a run differs from an apply that a person has started.
type Policy struct {
	DraftOnly   bool // nothing is posted without a further question
	ReleaseHeld bool // a held draft may be posted, and no draft is made
	Unattended  bool // previewed drafts and the schedule are left alone

	Offer           bool // each draft is shown, and is held unless the user says to post it
	SkipTrigger     bool // neither a trigger, a filter nor a discarded draft decides whether to review
	SkipCountLimits bool // only the limits on money and size hold
	SkipUpkeep      bool // nothing is retired, adopted or pinned, as the run sees only one pull request
}

// PolicyFor returns the policy of a command. Any intent can be scheduled, since
// `apply -dry-run -scheduled` is accepted.
func PolicyFor(intent Intent, scheduled bool) Policy {
	p := Policy{Unattended: scheduled}
	switch intent {
	case Preview, ReviewNow:
		p.DraftOnly = true
	case PostDraft, PostReviewed:
		p.ReleaseHeld = true
	case Apply, ReviewAndPost:
	}
	if intent == ReviewNow || intent == ReviewAndPost || intent == PostReviewed {
		p.Offer, p.SkipTrigger, p.SkipCountLimits, p.SkipUpkeep = true, true, true, true
	}
	return p
}

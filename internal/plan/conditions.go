package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A Condition is one thing that must be so for a review to go ahead.
type Condition struct {
	Name   string `json:"condition"`
	Holds  bool   `json:"holds"`
	Detail string `json:"detail,omitempty"`
	Status Status `json:"status,omitempty"` // that of the pull request, if it fails
}

func holds(name, detail string) Condition {
	return Condition{Name: name, Holds: true, Detail: detail}
}

func fails(name string, status Status, reason string) Condition {
	return Condition{Name: name, Detail: reason, Status: status}
}

func unless(broken bool, name string, status Status, reason string) Condition {
	if broken {
		return fails(name, status, reason)
	}
	return holds(name, "")
}

func firstFailure(conditions []Condition) (Condition, bool) {
	i := slices.IndexFunc(conditions, func(c Condition) bool { return !c.Holds })
	if i < 0 {
		return Condition{}, false
	}
	return conditions[i], true
}

// Conditions lists all that the next step depends on, in the order in which a
// failure explains the pull request's status.
func (c *Case) Conditions() []Condition {
	if c.Unread {
		return []Condition{fails("it was read in this run", Deferred, "not read yet, to stay within the forge's rate limit; a later run reads it")}
	}
	draft, drafted := c.draft()
	list := []Condition{c.open(), c.notStaged(), c.unreviewed(c.Override())}
	switch {
	case c.ReleaseHeld:
		list = append(list, unless(!drafted, "it has a draft of its current diff", Skipped, c.whyNoDraft()))
	case drafted && !c.Offer:
		list = append(list, c.released(draft))
	}
	list = append(list, c.wanted(c.Override())...)
	if drafted {
		list = append(list, c.writesLeft(draft))
	} else {
		list = append(list, c.notDiscarded(), c.smallEnough(), c.budgetLeft(), c.attemptsLeft(),
			c.reviewerAvailable(), c.WithinDailyLimits(c.Today))
		if c.MayWaitForCI() {
			list = append(list, c.ciFinished())
		}
	}
	if !c.Offer && (drafted || c.Repository.Post != spec.PostManual && !c.DraftOnly) {
		list = append(list, c.nothingUnsent())
	}
	return list
}

func (c *Case) whyNoDraft() string {
	command := fmt.Sprintf("`mergelens review %s`", c.PullRequest.Address.Short())
	switch d, ok := c.Record.Newest(); {
	case ok && d.Head != c.PullRequest.Head:
		return "the author pushed after this draft; review again with " + command
	case ok && !c.fits(d):
		return "the base changed after this draft; review again with " + command
	default:
		return "it has no draft to post; make one with " + command
	}
}

// Explain lists the conditions behind an entry of a fresh plan.
func (e Entry) Explain() []Condition {
	const name = "its repository is declared, has consent and can be read"
	if e.Case == nil {
		return []Condition{fails(name, e.Status, e.Reason)}
	}
	return append([]Condition{holds(name, "")}, e.Case.Conditions()...)
}

// Obstacle returns the first thing that forbids posting at this moment, other
// than a moved diff.
func (c *Case) Obstacle(override *pr.Override) (Condition, bool) {
	return firstFailure(slices.Concat([]Condition{c.open(), c.unreviewed(override)}, c.wanted(override), []Condition{c.nothingUnsent()}))
}

func (c *Case) open() Condition {
	return unless(c.PullRequest.State != pr.Open, "it is open", Skipped, "it was "+string(c.PullRequest.State))
}

// SameDiff checks that the pull request still shows what a draft is about.
func (c *Case) SameDiff(d pr.Draft) Condition {
	const name = "its diff is the one that was reviewed"
	if head := c.PullRequest.Head; head != d.Head {
		return fails(name, Deferred, fmt.Sprintf("the latest commit changed from %s to %s", d.Head.Short(), head.Short()))
	}
	return unless(c.PullRequest.State == pr.Open && !c.fits(d), name, Deferred, "its base changed, so the diff is different")
}

func (c *Case) unreviewed(override *pr.Override) Condition {
	reviewed := slices.ContainsFunc(c.postsOnHead(), func(id pr.ID) bool {
		return override == nil || !slices.Contains(override.Replaces, id)
	})
	return unless(reviewed, "this commit is not reviewed yet", UpToDate, reviewedAt(c.PullRequest.Head))
}

func reviewedAt(head pr.Commit) string { return "already reviewed at " + head.Short() }

// wanted checks the trigger and the filters, which the user's word overrides.
func (c *Case) wanted(override *pr.Override) []Condition {
	if override != nil {
		return []Condition{holds("you asked for this review", "")}
	}
	p, settings := c.PullRequest, c.Repository.Settings
	label := ""
	for _, l := range p.Labels {
		if slices.Contains(settings.SkipLabels, strings.ToLower(l)) {
			label = l
		}
	}
	return []Condition{
		c.triggered(),
		unless(p.Draft && !settings.Drafts, "it is ready for review, or drafts = true", Skipped, "it is a draft, and drafts = false"),
		unless(slices.Contains(settings.SkipAuthors, strings.ToLower(p.Author)),
			"its author is not in skip_authors", Skipped, p.Author+" is in skip_authors"),
		unless(label != "", "it has no label in skip_labels", Skipped, fmt.Sprintf("its label %q is in skip_labels", label)),
		unless(!p.UpdatedAt.IsZero() && c.Now.Sub(p.UpdatedAt) > settings.MaxAge,
			"it is within max_age", Skipped, fmt.Sprintf("last active %s, which is beyond max_age", Ago(p.UpdatedAt, c.Now))),
	}
}

// released checks that a draft need not wait for the user.
func (c *Case) released(d pr.Draft) Condition {
	why := ""
	switch {
	case d.Status == pr.Declined:
		why = "you did not approve the draft; "
	case d.Status == pr.Edited:
		why = "you edited the draft; "
	case d.Unreviewed || d.OwnVerdict:
		why = "the draft has your own words or verdict; "
	case d.Settings != c.Repository.Digest():
		why = "the settings changed since the draft; "
	case d.Previewed && d.Override != nil && !c.Replace && d.Status != pr.Manual:
		why = "it is a preview made with -replace; "
	case d.Previewed && c.Unattended:
		why = "you previewed the draft; "
	}
	held := why != "" || d.Status == pr.Manual || c.Repository.Post == spec.PostManual
	return unless(held, "its draft is not held", Held, why+HeldReason(c.PullRequest.Address))
}

// HeldReason says how to read a draft that is held.
func HeldReason(a pr.Address) string {
	return fmt.Sprintf("waits for you; read it with `mergelens draft show %s`", a.Short())
}

func (c *Case) notDiscarded() Condition {
	return unless(c.Record.IsDiscarded(c.PullRequest.Head) && !c.Replace && !c.SkipTrigger, "no draft of this commit was discarded", Skipped,
		"you discarded its draft; "+c.replaceHint())
}

func (c *Case) replaceHint() string {
	return fmt.Sprintf("`mergelens apply -replace=%s` reviews it again", c.PullRequest.Address.Short())
}

// notStaged finds a review that was left for the user under post = "pending".
func (c *Case) notStaged() Condition {
	const name = "no review waits for you on the forge"
	for _, r := range c.PullRequest.Reviews {
		if r.Unsent && isOurs(r.Body) {
			return fails(name, Held, "an unsent review waits for you at "+r.URL)
		}
	}
	return holds(name, "")
}

func (c *Case) nothingUnsent() Condition {
	unsent := slices.ContainsFunc(c.PullRequest.Reviews, func(r pr.Review) bool { return r.Unsent && !c.isLeftover(r) })
	return unless(unsent, "you have no unsent review on it", Deferred,
		"you have an unsent review on it, which mergelens never touches; submit or delete it first")
}

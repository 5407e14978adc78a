// Package verdict decides whether a review may approve or request changes. A
// model only proposes. Every function here is pure, and none makes a verdict
// that was not proposed.
package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// The objections that a change to the workspace can lift.
const (
	notAllowed = "the verdicts setting does not allow it"
	leftToUser = "a pending review leaves the verdict to you"
)

// Forbidden says why the account may not give v on a pull request, whatever the
// review found. It is empty if it may.
func Forbidden(v pr.Verdict, repo *spec.Repository, p pr.PullRequest, can pr.Capabilities) string {
	switch {
	case v == pr.NoVerdict:
		return ""
	case bySettings(v, repo) != "":
		return bySettings(v, repo)
	case !can.Verdicts:
		return "this forge takes only comments"
	case strings.EqualFold(p.Author, repo.Account.User):
		return "this is your own pull request"
	default:
		return ""
	}
}

func bySettings(v pr.Verdict, repo *spec.Repository) string {
	switch {
	case !slices.Contains(repo.Verdicts, v):
		return notAllowed
	case repo.Post == spec.PostPending:
		return leftToUser
	default:
		return ""
	}
}

// Check returns c without its verdict if there is an objection to it, or if what
// the review found does not bear it out. The user's own verdict always stays.
func Check(c pr.Content, objection string) pr.Content {
	if why := cmp.Or(objection, unfounded(c.Verdict, c)); why != "" && c.Verdict != pr.NoVerdict && !c.OwnVerdict {
		c.Verdict, c.Refused = pr.NoVerdict, &pr.Refusal{Verdict: c.Verdict, Why: why}
	}
	return c
}

// Recheck is Check for content that the user has changed. If the change has removed
// the reason why a verdict was refused, it gives the reason that holds now.
func Recheck(before, after pr.Content) pr.Content {
	if r := before.Refused; r != nil && !after.OwnVerdict && r.Why == unfounded(r.Verdict, before) {
		after.Refused = &pr.Refusal{Verdict: r.Verdict, Why: cmp.Or(unfounded(r.Verdict, after), "it was ruled out before your edit, and an edit never adds a verdict")}
	}
	if unfounded(pr.Approve, before) != "" && unfounded(pr.Approve, after) == "" {
		after.Unfixed = nil // or a later withdrawal would give an approval that rests on the edit
	}
	return Check(after, "")
}

// Under returns stored content as it is to be read under a repository's present
// settings, which may forbid its verdict, or allow one that was refused.
func Under(repo *spec.Repository, c pr.Content) pr.Content {
	switch r := c.Refused; {
	case c.OwnVerdict: // the settings govern only the model
	case c.Verdict != pr.NoVerdict && bySettings(c.Verdict, repo) != "":
		c.Verdict, c.Refused = pr.NoVerdict, &pr.Refusal{Verdict: c.Verdict, Why: bySettings(c.Verdict, repo)}
	case r != nil && (r.Why == notAllowed || r.Why == leftToUser):
		c.Refused = &pr.Refusal{Verdict: r.Verdict, Why: cmp.Or(bySettings(r.Verdict, repo), "the draft was made before the settings allowed it; -replace makes a new one")}
	}
	return c
}

// unfounded says why what a review found does not bear out v, if it does not.
func unfounded(v pr.Verdict, c pr.Content) string {
	switch v {
	case pr.Approve:
		return cmp.Or(unmetCheck(c.Checks), graveFinding(c), unreadFile(c), uncheckedRule(c.Architecture))
	case pr.RequestChanges:
		return nothingToChange(c)
	default:
		return ""
	}
}

// graveFinding counts withheld findings too: a fault is no less there for being unsaid.
func graveFinding(c pr.Content) string {
	for _, f := range c.Findings {
		if f.Severity == "" || f.Own && f.Dropped {
			continue
		}
		if !f.Rejected && !f.Severity.Slight() {
			return fmt.Sprintf("a %s finding on %q stands", f.Severity, f.Path)
		}
	}
	for _, f := range c.Earlier {
		switch {
		case f.Fixed || f.Dropped || f.Severity.Slight():
		case f.Severity == "": // the user wrote or edited it, and only they know how much it matters
			return fmt.Sprintf("your comment %q is still open, so only you can approve", f.Title)
		default:
			return fmt.Sprintf("the earlier finding %q is still open", f.Title)
		}
	}
	return ""
}

func unreadFile(c pr.Content) string {
	switch {
	case len(c.Unread) > 0:
		return fmt.Sprintf("%q was not read (%s)", c.Unread[0].Path, c.Unread[0].Why)
	case !c.Complete:
		return "no model has reviewed the whole change"
	default:
		return ""
	}
}

func unmetCheck(checks []pr.Check) string {
	for _, c := range checks {
		if !c.Clears() {
			return fmt.Sprintf("the %s check %s", c.Step, c.Status.Phrase())
		}
	}
	return ""
}

func uncheckedRule(a *pr.Architecture) string {
	switch {
	case a == nil:
		return ""
	case a.Error != "":
		return "the architecture rules could not be read"
	case len(a.Unchecked) > 0:
		return "an architecture rule was not checked"
	default:
		return ""
	}
}

// nothingToChange counts only what the author can read, and so can act on.
func nothingToChange(c pr.Content) string {
	if slices.ContainsFunc(c.Raised(), func(f pr.Finding) bool { return f.Severity == pr.Critical || f.Severity == pr.Major }) {
		return ""
	}
	return "no major or critical finding stands"
}

// ResolvedUnfixed is the objection to an approval that a grave finding makes, if only its thread was closed.
func ResolvedUnfixed(title string) string {
	return fmt.Sprintf("the earlier finding %q was resolved, and not seen to be fixed", title)
}

// AfterWithdrawal is Check for content from which a withdrawn finding has been taken out.
// An approval that was proposed, and that only this finding held back, is given.
func AfterWithdrawal(before, after pr.Content, withdrawn pr.Digest) pr.Content {
	after.Unfixed = slices.DeleteFunc(slices.Clone(before.Unfixed), func(id pr.Digest) bool { return id == withdrawn })
	switch r := before.Refused; {
	case r == nil || r.Verdict != pr.Approve || before.OwnVerdict:
	case r.Why == unfounded(pr.Approve, before), slices.Equal(before.Unfixed, []pr.Digest{withdrawn}):
		after.Verdict, after.Refused = pr.Approve, nil
	case slices.Contains(before.Unfixed, withdrawn):
		after.Refused = &pr.Refusal{Verdict: pr.Approve, Why: "another earlier finding was resolved, and not seen to be fixed"}
	}
	return Check(after, "")
}

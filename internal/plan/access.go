package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// runConsent is what the audit trail has in place of a consent block's digest.
const runConsent pr.Digest = "given for the run"

// An Access is one reviewer's access to a repository's code.
type Access struct {
	Recipient string    // who would get the code; empty if nobody
	Consent   pr.Digest // of the consent that allows that; empty if none does
	Pause     pr.Pause  // of the recipient

	label string // the recipient, as a message names it
}

// NewRepository joins a declared repository with its reviewers and their consent.
func NewRepository(w *spec.Workspace, repo *spec.Repository, resolved map[*spec.Reviewer]reviewers.Resolved) *Repository {
	first, second := resolved[repo.Reviewer], resolved[repo.SecondReviewer]
	r := &Repository{Repository: repo, Access: newAccess(w, repo, first), NoFinders: first.NoFinders}
	if repo.SecondReviewer != nil {
		r.Second = new(newAccess(w, repo, second))
	}
	r.Err = cmp.Or(first.Err, second.Err, r.CheckConsent())
	return r
}

func newAccess(w *spec.Workspace, repo *spec.Repository, reviewer reviewers.Resolved) Access {
	recipient := reviewer.Recipient()
	if recipient == "" {
		return Access{}
	}
	a := Access{Recipient: recipient, Consent: runConsent, label: recipient}
	if !reviewer.Consented {
		a.Consent, _ = w.ConsentFor(recipient, repo)
	}
	if len(reviewer.Spec.Command) > 0 { // its recipient is a digest, which tells a person nothing
		a.label = reviewer.Spec.String()
	}
	return a
}

// Accesses returns those of the reviewers that would get the repository's code.
func (r *Repository) Accesses() []*Access {
	return slices.DeleteFunc([]*Access{&r.Access, r.Second}, func(a *Access) bool { return a == nil || a.Recipient == "" })
}

// OnlyReviews reports whether the first reviewer can do nothing but review, because it has
// no model or takes no prompt.
func (r *Repository) OnlyReviews() bool {
	return r.Recipient == "" || r.Reviewer.Protocol == spec.OpenMergeLens
}

// CheckConsent fails unless each reviewer that would get the code has consent.
func (r *Repository) CheckConsent() error {
	var lacking []string
	for _, a := range r.Accesses() {
		if a.Consent == "" {
			lacking = append(lacking, a.label)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return consentError{reviewer: strings.Join(slices.Compact(lacking), " and ")}
}

// MayRead reports whether a review of this repository may also read from the one that
// an address is in. For that, each of its reviewers needs the workspace's consent.
func (r *Repository) MayRead(w *spec.Workspace, address pr.Address) bool {
	if r.Address().Covers(address) {
		return true
	}
	other, accesses := &spec.Repository{Account: r.Account, Name: address.Repo}, r.Accesses()
	lacksConsent := func(a *Access) bool {
		_, ok := w.ConsentFor(a.Recipient, other)
		return !ok
	}
	return other.Address().Covers(address) && len(accesses) > 0 && !slices.ContainsFunc(accesses, lacksConsent)
}

type consentError struct{ reviewer string }

func (e consentError) Error() string { return ConsentReason(e.reviewer, "this repository") }

// ConsentReason says that a reviewer may not read some repositories, and how to allow it.
func ConsentReason(reviewer, repositories string) string {
	return fmt.Sprintf("you have not allowed %s to read %s; run `mergelens consent`", reviewer, repositories)
}

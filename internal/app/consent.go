package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// Attestation is what a user states by consenting.
const Attestation = `By consenting you attest that the owner of each repository permits that
recipient to process its code, pull requests and personal data, on acceptable
terms of retention, training, confidentiality and data residency.`

// A ConsentRequest says what to consent to.
type ConsentRequest struct {
	reconcile.Request

	Owner string // if set, all of its repositories, also those that are made later
}

// Consent writes the consent blocks that the requested repositories lack, unless approve
// fails. It returns the files that it changed.
func (a *App) Consent(ctx context.Context, request ConsentRequest, approve func([]spec.Consent) error) ([]string, error) {
	w, err := a.loadWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	var grants []spec.Consent
	if request.Owner != "" {
		grants, err = ownerGrants(w, request.Account, request.Owner)
	} else {
		grants, err = a.namedGrants(ctx, w, request.Request)
	}
	if err != nil || len(grants) == 0 {
		return []string{}, err
	}
	if err := approve(grants); err != nil {
		return nil, err
	}
	return spec.AddConsent(w, grants)
}

// missingConsent is grantsFor without the patterns, so that consent never widens by itself.
func missingConsent(w *spec.Workspace, repos []*spec.Repository) ([]spec.Consent, error) {
	return grantsFor(w, slices.DeleteFunc(slices.Clone(repos), (*spec.Repository).IsPattern))
}

// grantsFor returns the blocks that some repositories lack: one for each recipient and account.
func grantsFor(w *spec.Workspace, repos []*spec.Repository) ([]spec.Consent, error) {
	resolved := catalog.ResolveReviewers(w)
	var grants []spec.Consent
	for _, repo := range repos {
		for _, declared := range repo.Reviewers() {
			reviewer := resolved[declared]
			if reviewer.Err != nil {
				return nil, reviewer.Err
			}
			if _, ok := w.ConsentFor(reviewer.Recipient(), repo); !ok && reviewer.Recipient() != "" {
				grants = withGrant(grants, reviewer.Recipient(), repo)
			}
		}
	}
	return grants, nil
}

// withGrant adds a repository to the block for a recipient and its account.
func withGrant(grants []spec.Consent, recipient string, repo *spec.Repository) []spec.Consent {
	account := repo.Account.String()
	i := slices.IndexFunc(grants, func(g spec.Consent) bool { return g.Recipient == recipient && g.Accounts[0] == account })
	if i < 0 {
		i, grants = len(grants), append(grants, spec.Consent{Recipient: recipient, Accounts: []string{account}})
	}
	// Both of its reviewers can have the same recipient.
	g, address := &grants[i], repo.Address().Fold().String()
	if n := len(g.Repositories); n == 0 || g.Repositories[n-1] != address {
		g.Repositories = append(g.Repositories, address)
	}
	return grants
}

// consentTo fails unless each reviewer may have the target's code: by the workspace's
// consent, by the one that a flag has given, or by the user's answer. It marks those
// whose consent is only for this run.
func (a *App) consentTo(ctx context.Context, f *catalog.Finder, t catalog.Target, given bool, engaged ...*reviewers.Resolved) error {
	var lacking []string
	for _, reviewer := range engaged {
		if recipient := reviewer.Recipient(); recipient != "" && !f.HasConsent(t, recipient) {
			lacking, reviewer.Consented = append(lacking, recipient), true
		}
	}
	lacking, repo := slices.Compact(lacking), t.Address.Repository()
	if given || len(lacking) == 0 {
		return nil
	}
	if !a.User.CanAnswer() {
		return fmt.Errorf("you have not allowed %s to read %s; add -consent to allow it for this run\n%s", strings.Join(lacking, " and "), repo, Attestation)
	}
	for _, recipient := range lacking {
		if !a.User.Consent(ctx, repo, recipient) {
			return errors.New("no consent was given; nothing was sent")
		}
	}
	return nil
}

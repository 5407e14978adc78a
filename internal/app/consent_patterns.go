package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// namedGrants returns the consent that the requested repositories lack. For a pattern, it
// names those that the forge has now.
func (a *App) namedGrants(ctx context.Context, w *spec.Workspace, request reconcile.Request) ([]spec.Consent, error) {
	repos, wants, err := request.Repositories(w)
	if err != nil {
		return nil, err
	}
	patterns := slices.DeleteFunc(slices.Clone(repos), func(r *spec.Repository) bool { return !r.IsPattern() })
	if len(patterns) == 0 {
		return missingConsent(w, repos)
	}
	forges, err := catalog.Connect(w, &secret.Keyring{})
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		members, err := catalog.ListMembers(ctx, w, forges[pattern.Account], pattern)
		if err != nil {
			return nil, fmt.Errorf("%s: %w\nTo consent without a list, name a repository with -target, or use -owner", pattern.Address(), err)
		}
		if len(members) == 0 {
			a.User.Warn(fmt.Sprintf("%s covers no repository that %s can see now; check the spelling", pattern.Name, pattern.Account))
		}
		repos = append(repos, slices.DeleteFunc(members, func(r *spec.Repository) bool { return !wants(r.Address()) })...)
	}
	return missingConsent(w, repos)
}

// ownerGrants returns the consent to all of an owner's repositories, present and future.
// It goes to the reviewers of the owner's patterns, or without one to those of its blocks.
func ownerGrants(w *spec.Workspace, account, owner string) ([]spec.Consent, error) {
	owner = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(owner), "*"), "/")
	selector, err := pr.ParseSelector(owner + "/*")
	if err != nil || owner == "" || strings.ContainsAny(owner, "*#") {
		return nil, fmt.Errorf("-owner takes a name such as acme or github.com/acme, not %q", owner)
	}
	blocks, _, err := reconcile.Request{Account: account}.Repositories(w)
	if err != nil {
		return nil, err
	}
	var wholes, ofPatterns []*spec.Repository
	for _, block := range blocks {
		top, _, _ := strings.Cut(block.Address().Owner(), "/")
		all, ok := selector.Below(block.Account.Host, top)
		isSubgroup := catalog.Types().Accounts[block.Account.Type].Nested && block.Address().Covers(all)
		if !ok || !all.Covers(block.Address()) && !isSubgroup {
			continue
		}
		if len(wholes) > 0 && wholes[0].Account.Host != all.Host {
			return nil, fmt.Errorf("%s is on %s and on %s; name the host too, as in -owner=%s/%s", owner, wholes[0].Account.Host, all.Host, all.Host, all.Owner())
		}
		whole := *block
		whole.Name = all.Repo
		if wholes = append(wholes, &whole); block.IsPattern() {
			ofPatterns = append(ofPatterns, &whole)
		}
	}
	switch {
	case len(wholes) == 0:
		return nil, fmt.Errorf("the workspace declares no repository of %s; check the spelling, or add one with `mergelens config -repo='%[1]s/*'`", owner)
	case len(ofPatterns) > 0:
		return grantsFor(w, ofPatterns)
	}
	return grantsFor(w, wholes)
}

// lacksConsent reports whether a block has a reviewer that may read nothing under it.
func lacksConsent(w *spec.Workspace) (lacks bool, err error) {
	resolved := catalog.ResolveReviewers(w)
	for _, block := range w.Repositories {
		for _, declared := range block.Reviewers() {
			reviewer := resolved[declared]
			if reviewer.Err != nil {
				return false, reviewer.Err
			}
			lacks = lacks || reviewer.Recipient() != "" && !w.HasConsent(reviewer.Recipient(), block)
		}
	}
	return lacks, nil
}

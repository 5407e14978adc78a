package reconcile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A Request narrows or steers a run, in the user's own words.
type Request struct {
	Account   string      `json:"account,omitempty"` // user@host
	Targets   []string    `json:"targets,omitempty"`
	Replace   []string    `json:"replace,omitempty"`
	Intent    plan.Intent `json:"-"`
	Scheduled bool        `json:"-"`
	// InJob says that the run may itself be a part of a head's CI, so it must not wait for that.
	InJob bool `json:"-"`

	approved []plan.Entry // the changes of a saved plan
}

// coversSchedule holds for a run over the whole workspace that a person started.
func (r Request) coversSchedule() bool {
	return !r.Scheduled && r.Account == "" && len(r.Targets) == 0
}

// Resolve finds what the request names in a workspace.
func (r Request) Resolve(w *spec.Workspace) (accounts []*spec.Account, options plan.Options, err error) {
	if accounts, err = pickAccounts(w, r.Account); err != nil {
		return nil, options, err
	}
	var declared []pr.Address
	for _, repo := range w.Repositories {
		if slices.Contains(accounts, repo.Account) {
			declared = append(declared, repo.Address())
		}
	}
	options = plan.Options{Policy: plan.PolicyFor(r.Intent, r.Scheduled)}
	if options.Targets, err = resolveAll(r.Targets, declared); err != nil {
		return nil, options, err
	}
	if options.Replace, err = resolveAll(r.Replace, declared); err != nil {
		return nil, options, err
	}
	for _, a := range options.Replace {
		others := slices.DeleteFunc(slices.Clone(declared), func(repo pr.Address) bool { return !repo.Covers(a) })
		switch {
		case a.Number == "":
			return nil, options, fmt.Errorf("-replace takes one pull request, such as %s#42", a.Short())
		case len(others) > 1:
			return nil, options, fmt.Errorf("several accounts review %s; pick one with -account=USER@HOST", a)
		case !options.Wants(a):
			return nil, options, fmt.Errorf("-replace names %s, which -target leaves out", a)
		}
	}
	return accounts, options, nil
}

func pickAccounts(w *spec.Workspace, name string) ([]*spec.Account, error) {
	if name = strings.ToLower(strings.TrimSpace(name)); name == "" {
		return w.Accounts, nil
	}
	var names []string
	for _, account := range w.Accounts {
		if account.String() == name {
			return []*spec.Account{account}, nil
		}
		names = append(names, account.String())
	}
	return nil, fmt.Errorf("the workspace has no account %s; it has %s", name, strings.Join(names, ", "))
}

func resolveAll(texts []string, declared []pr.Address) ([]pr.Address, error) {
	var addresses []pr.Address
	for _, text := range texts {
		selector, err := pr.ParseSelector(text)
		if err != nil {
			return nil, err
		}
		address, err := selector.Resolve(declared)
		if errors.Is(err, pr.ErrNoMatch) {
			return nil, fmt.Errorf("%s is in no repository that the workspace declares; check the spelling, or add a repository block", selector)
		}
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

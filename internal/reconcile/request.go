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
	options = plan.Options{Policy: plan.PolicyFor(r.Intent, r.Scheduled)}
	if options.Targets, err = resolveAll(w, accounts, r.Targets); err != nil {
		return nil, options, err
	}
	if options.Replace, err = resolveAll(w, accounts, r.Replace); err != nil {
		return nil, options, err
	}
	for _, a := range options.Replace {
		others := slices.DeleteFunc(slices.Clone(accounts), func(account *spec.Account) bool {
			_, err := w.Repository(account.String(), a)
			return err != nil
		})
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

func resolveAll(w *spec.Workspace, accounts []*spec.Account, texts []string) ([]pr.Address, error) {
	var addresses []pr.Address
	for _, text := range texts {
		selector, err := pr.ParseSelector(text)
		if err != nil {
			return nil, err
		}
		found, err := resolve(w, accounts, selector)
		if errors.Is(err, pr.ErrNoMatch) {
			return nil, fmt.Errorf("%s is in no repository that the workspace declares; check the spelling, or add a repository block", selector)
		}
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, found...)
	}
	return addresses, nil
}

// resolve returns the one address that a selector means, or a pattern's address on each host.
func resolve(w *spec.Workspace, accounts []*spec.Account, selector pr.Selector) (found []pr.Address, err error) {
	if !selector.IsPattern() {
		address, err := w.Resolve(accounts, selector)
		return []pr.Address{address}, err
	}
	for _, block := range w.Repositories {
		top, _, _ := strings.Cut(block.Address().Owner(), "/")
		a, ok := selector.Below(block.Account.Host, top)
		if ok && slices.Contains(accounts, block.Account) && overlaps(a, block) && !slices.Contains(found, a) {
			found = append(found, a)
		}
	}
	switch {
	case len(found) == 0:
		return nil, pr.ErrNoMatch
	case found[0].Number != "":
		return nil, fmt.Errorf("%s is a pattern with a number; name one repository, or leave the number out", selector)
	}
	return found, nil
}

// Repositories returns what the request covers, as far as the workspace alone can tell: blocks,
// and the repositories of patterns that it names in full. A pattern is among them if more of its
// repositories may be meant, and wants tells which.
func (r Request) Repositories(w *spec.Workspace) (repos []*spec.Repository, wants func(pr.Address) bool, err error) {
	accounts, options, err := r.Resolve(w)
	if err != nil {
		return nil, nil, err
	}
	for _, block := range w.Repositories {
		means := func(a pr.Address) bool { return overlaps(a, block) && (!block.IsPattern() || pr.IsPattern(a.Repo)) }
		if slices.Contains(accounts, block.Account) && (len(options.Targets) == 0 || slices.ContainsFunc(options.Targets, means)) {
			repos = append(repos, block)
		}
	}
	for _, account := range accounts {
		members, err := w.Members(account, namesOn(account.Host, options.Targets))
		if err != nil {
			return nil, nil, err
		}
		repos = append(repos, members...)
	}
	return repos, options.Wants, nil
}

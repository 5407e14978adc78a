package spec

import (
	"errors"
	"os"
	"strings"
)

// OnDemand is a workspace as a command sees it that a person can point at any
// repository, with any account and reviewer, whether or not they are declared.
type OnDemand struct {
	*Workspace

	loader   *loader
	defaults template
}

// LoadOnDemand is [Load], but an empty path gives a workspace that declares nothing.
func LoadOnDemand(path string, catalog Catalog, vars Variables) (*OnDemand, error) {
	l := newLoader(catalog, &Workspace{})
	var err error
	if path == "" {
		l.loadLimits()
	} else if l, err = readFiles(path, catalog); err == nil {
		_, err = l.load(vars)
	}
	if err != nil {
		return nil, err
	}
	o := &OnDemand{Workspace: l.workspace, loader: l}
	o.defaults.Settings = DefaultSettings()
	o.defaults.Checks, o.defaults.Architecture = DefaultChecks(), ArchitectureInfer
	l.single("defaults").override(&o.defaults)
	return o, l.err()
}

// RepositoryOf returns an account's repository as its block has it, or else as the
// defaults do, which may name no Reviewer. Unless the workspace says otherwise, it
// has checks, and its architecture is inferred.
func (o *OnDemand) RepositoryOf(account *Account, name string) (*Repository, error) {
	t := o.template(account, name)
	if o.Path != "" {
		newNotes(o.loader).fill(t)
	}
	return &t.Repository, o.loader.err()
}

func (o *OnDemand) template(account *Account, name string) *template {
	var templates []*template
	for _, block := range o.loader.blocks["repository"] {
		for _, t := range o.loader.expand(block, o.defaults) {
			if t.Account == account && strings.EqualFold(t.Name, name) {
				return t
			}
			templates = append(templates, t)
		}
	}
	if pattern := covering(templates, o.catalog, account, name); pattern != nil {
		return pattern.member(name)
	}
	t := o.defaults
	t.Account, t.Name, t.Teams = account, name, nil
	if t.Reviewer == nil && len(o.Reviewers) == 1 {
		t.Reviewer = o.Reviewers[0]
	}
	if t.Post == PostPending && !o.loader.catalog.Accounts[account.Type].Unsent {
		t.Post = PostManual
	}
	return &t
}

// NewAccount checks an account that is given by flags, as if it were declared.
func (c Catalog) NewAccount(typeName string, settings ...Setting) (*Account, error) {
	return undeclared(c, Block{Type: "account", Labels: []string{typeName, typeName}, Settings: settings}, (*body).account)
}

// NewReviewer is NewAccount for a reviewer.
func (c Catalog) NewReviewer(typeName string, settings ...Setting) (*Reviewer, error) {
	return undeclared(c, Block{Type: "reviewer", Labels: []string{typeName, "default"}, Settings: settings}, (*body).reviewer)
}

// undeclared reads a block that is in no file, so its faults have no places.
func undeclared[T any](catalog Catalog, block Block, read func(*body) *T) (*T, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	l := newLoader(catalog, &Workspace{Dir: dir})
	var value *T
	if root, ok := l.parse("", block.HCL()); ok {
		value = read(l.open(root.Blocks[0], l.scope))
	}
	if invalid, ok := errors.AsType[*Error](l.err()); ok {
		first := invalid.Diagnostics[0]
		return nil, errors.New(first.Summary + ": " + first.Detail)
	}
	return value, nil
}

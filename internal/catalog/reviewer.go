package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// ErrNoModel means that nobody chose a reviewer, and none with a model is logged in.
var ErrNoModel = errors.New("no model is available")

// FindReviewer returns the reviewer that the flags choose, or else the target's, or
// else the first that is logged in. No model is called.
func (f *Finder) FindReviewer(ctx context.Context, t Target) (reviewers.Resolved, error) {
	chosen, err := f.chosenReviewer()
	if err != nil {
		return reviewers.Resolved{}, err
	}
	if chosen = cmp.Or(chosen, t.Repository.Reviewer); chosen != nil {
		return f.ready(ctx, *chosen)
	}
	candidates := slices.Clone(f.Workspace.Reviewers)
	kinds := Reviewers()
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		if kinds[name].Program == "" {
			continue
		}
		r, err := f.Catalog.NewReviewer(name)
		if err != nil {
			return reviewers.Resolved{}, err
		}
		candidates = append(candidates, r)
	}
	reasons := []error{ErrNoModel}
	for _, candidate := range candidates {
		r, err := f.ready(ctx, *candidate)
		if r.Model != nil || ctx.Err() != nil {
			return r, context.Cause(ctx)
		}
		reasons = append(reasons, err)
	}
	return reviewers.Resolved{}, errors.Join(reasons...)
}

// chosenReviewer returns nil if the flags choose none.
func (f *Finder) chosenReviewer() (*spec.Reviewer, error) {
	name := fold(f.Reviewer)
	if f.Command != "" {
		argv, err := SplitCommand(f.Command)
		if err != nil {
			return nil, fmt.Errorf("-command: %w", err)
		}
		return f.Catalog.NewReviewer(cmp.Or(name, "command"), spec.Setting{Name: "command", Value: spec.Strings(argv)})
	}
	if name == "" {
		return nil, nil
	}
	declared := f.Workspace.Reviewers
	if i := slices.IndexFunc(declared, func(r *spec.Reviewer) bool { return fold(r.Name) == name || fold(r.String()) == name }); i >= 0 {
		return declared[i], nil
	}
	if i := slices.IndexFunc(declared, func(r *spec.Reviewer) bool { return r.Type == name }); i >= 0 {
		return declared[i], nil
	}
	switch kind, known := f.Catalog.Reviewers[name]; {
	case !known:
		names := slices.Sorted(maps.Keys(f.Catalog.Reviewers))
		for _, r := range declared {
			names = append(names, r.Name)
		}
		return nil, fmt.Errorf("there is no reviewer %q; choose one of %s", f.Reviewer, strings.Join(names, ", "))
	case kind.Command:
		return nil, errors.New(`name the program, as in -command='my-cli --mcp {{mcp_config}}'`)
	case kind.Model:
		return f.Catalog.NewReviewer(name, spec.Setting{Name: "model", Value: spec.String(f.Model)})
	}
	return f.Catalog.NewReviewer(name)
}

// ready gives a reviewer the chosen model, and checks that a pass could start.
func (f *Finder) ready(ctx context.Context, r spec.Reviewer) (reviewers.Resolved, error) {
	if model := strings.TrimSpace(f.Model); model != "" {
		if !f.Catalog.Reviewers[r.Type].Model {
			return reviewers.Resolved{}, fmt.Errorf("a %s reviewer takes no -model; leave it out, or choose another -reviewer", r.Type)
		}
		r.Model = model
	}
	resolved := ResolveReviewer(f.Workspace.Workspace, &r)
	err := resolved.Err
	if resolved.Model != nil {
		_, err = resolved.Model.Check(ctx)
	}
	if err != nil {
		return reviewers.Resolved{}, err
	}
	return resolved, nil
}

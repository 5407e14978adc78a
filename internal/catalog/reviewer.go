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
		return f.ready(ctx, *chosen, f.Model)
	}
	candidates := slices.Clone(f.Workspace.Reviewers)
	if i := slices.Index(candidates, t.Repository.SecondReviewer); i >= 0 { // it comes first only if no other can
		candidates = append(slices.Delete(candidates, i, i+1), t.Repository.SecondReviewer)
	}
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
		r, err := f.ready(ctx, *candidate, f.Model)
		if r.Model != nil || ctx.Err() != nil {
			return r, context.Cause(ctx)
		}
		reasons = append(reasons, err)
	}
	return reviewers.Resolved{}, errors.Join(reasons...)
}

// FindSecondReviewer returns the reviewer that looks for faults beside first, or zero.
// Flags that choose the first reviewer replace the workspace's pair, so that they and
// -consent never send code to a recipient that the user did not think of.
func (f *Finder) FindSecondReviewer(ctx context.Context, t Target, first reviewers.Resolved) (reviewers.Resolved, error) {
	second, name := t.Repository.SecondReviewer, fold(f.SecondReviewer)
	pairs := func(r *spec.Reviewer) bool { return first.Model != nil && r.String() != first.Spec.String() }
	switch {
	case name == spec.NoReviewer:
		return reviewers.Resolved{}, nil
	case name != "":
		var err error
		if second, err = f.namedReviewer(name, ""); err != nil {
			return reviewers.Resolved{}, fmt.Errorf("-second-reviewer: %w", err)
		}
		if !pairs(second) || Reviewers()[second.Type].New == nil {
			return reviewers.Resolved{}, fmt.Errorf("-second-reviewer needs two different reviewers that run a model, but these are %s and %s", first.Spec, second)
		}
	case second == nil || f.Reviewer != "" || f.Command != "" || !pairs(second):
		return reviewers.Resolved{}, nil
	}
	resolved, err := f.ready(ctx, *second, "")
	if err != nil {
		return resolved, fmt.Errorf("the second reviewer, %s: %w\nadd -second-reviewer=%s to review without it", second, err, spec.NoReviewer)
	}
	return resolved, nil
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
	return f.namedReviewer(name, f.Model)
}

// namedReviewer returns a declared reviewer, or else a new one of that type with the model.
func (f *Finder) namedReviewer(name, model string) (*spec.Reviewer, error) {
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
		return nil, fmt.Errorf("there is no reviewer %q; choose one of %s", name, strings.Join(names, ", "))
	case kind.Command:
		return nil, errors.New(`name the program, as in -command='my-cli --mcp {{mcp_config}}'`)
	case kind.Model:
		return f.Catalog.NewReviewer(name, spec.Setting{Name: "model", Value: spec.String(model)})
	}
	return f.Catalog.NewReviewer(name)
}

// ready gives a reviewer the chosen model, and checks that a pass could start.
func (f *Finder) ready(ctx context.Context, r spec.Reviewer, model string) (reviewers.Resolved, error) {
	if model = strings.TrimSpace(model); model != "" {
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

package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// byDefault stands for a model or an effort that is left to the reviewer.
const byDefault = "default"

// An offer is a type of reviewer, as it is on this machine.
type offer struct {
	name   string
	status string
	ready  bool  // it is installed and logged in
	err    error // why not, if it could be
}

// offers checks every type that needs no settings. Those that are ready come first,
// and APIs last.
func (s *Session) offers(ctx context.Context) []offer {
	names := keep(slices.Sorted(maps.Keys(s.types.Reviewers)), func(name string) bool { return !s.isAPI(name) })
	offers := make([]offer, len(names))
	var wg sync.WaitGroup
	for i, name := range names {
		offers[i].name = name
		if !s.types.Reviewers[name].Command {
			wg.Go(func() { offers[i] = s.check(ctx, &spec.Reviewer{Type: name}) })
		}
	}
	wg.Wait()
	return slices.Concat(keep(offers, func(o offer) bool { return o.ready }),
		keep(offers, func(o offer) bool { return o.err != nil }), keep(offers, func(o offer) bool { return !o.ready && o.err == nil }), s.apiOffers())
}

// newModel returns nil for a reviewer without a model.
func newModel(r *spec.Reviewer) (reviewers.Reviewer, error) {
	resolved := catalog.ResolveReviewer(&spec.Workspace{}, r)
	return resolved.Model, resolved.Err
}

func (s *Session) check(ctx context.Context, r *spec.Reviewer) offer {
	model, err := newModel(r)
	if err != nil {
		return offer{name: r.Type, status: "not usable", err: err}
	}
	if model == nil {
		return offer{name: r.Type}
	}
	status, err := model.Check(ctx)
	switch {
	case err == nil:
		return offer{name: r.Type, status: strings.TrimSpace(status.Version + " logged in"), ready: true}
	case status.Version == "":
		return offer{name: r.Type, status: "not found", err: err}
	}
	return offer{name: r.Type, status: status.Version + " not logged in", err: err}
}

// setReviewer declares a reviewer, changes it, or gives it another type. The old
// type's model, price, server and key mean nothing to the new one, so they go.
func (s *Session) setReviewer(name, typeName string, settings ...spec.Setting) error {
	kind, err := lookUp(s.types.Reviewers, "reviewer", typeName)
	if err != nil {
		return err
	}
	return s.change(func(e *spec.Editor) error {
		switch old := s.reviewer(name); {
		case old == nil:
			e.Add(spec.Block{Type: "reviewer", Labels: []string{typeName, name}, Settings: settings})
			return nil
		case old.Type == typeName && len(settings) == 0:
			return nil
		case old.Type == typeName:
			return e.Set("reviewer", name, settings...)
		}
		stale := []string{
			"model", "price", "effort", "protocol", "command", "base_url",
			"api_key_env", "api_key_file", "api_key_command", "context_tokens", "reply_tokens", "ca_file",
		}
		if !kind.Process {
			stale = append(stale, "env")
		}
		if !kind.Process && kind.API == nil {
			stale = append(stale, "timeout")
		}
		removals := each(stale, func(name string) spec.Setting { return spec.Setting{Name: name} })
		return errors.Join(e.Retype("reviewer", name, typeName), e.Set("reviewer", name, append(removals, settings...)...))
	})
}

// commandSettings returns none if the line is empty, or is the reviewer's already.
func (s *Session) commandSettings(name, line string) ([]spec.Setting, error) {
	argv, err := catalog.SplitCommand(line)
	if err != nil || argv == nil || slices.Equal(argv, cmp.Or(s.reviewer(name), &spec.Reviewer{}).Command) {
		return nil, err
	}
	if spec.CommandHoldsSecret(argv) {
		return nil, errors.New("the command holds what looks like a secret, and a workspace never does; let the program read it from a file or a keychain")
	}
	return []spec.Setting{{Name: "command", Value: spec.Strings(argv)}}, nil
}

// reviewer returns nil if none has that name.
func (s *Session) reviewer(name string) *spec.Reviewer {
	if i := slices.IndexFunc(s.now.Reviewers, func(r *spec.Reviewer) bool { return fold(r.Name) == fold(name) }); i >= 0 {
		return s.now.Reviewers[i]
	}
	return nil
}

// tuning returns no setting for no value, and a removal for the default.
func tuning(setting, value string) []spec.Setting {
	switch fold(value) {
	case "":
		return nil
	case byDefault:
		return []spec.Setting{{Name: setting}}
	}
	return []spec.Setting{{Name: setting, Value: spec.String(value)}}
}

// firstReviewer is the name of the reviewer that a workspace starts with.
const firstReviewer = "main"

func (s *Session) whichReviewer(ctx context.Context) (string, error) {
	switch len(s.now.Reviewers) {
	case 0:
		return firstReviewer, nil
	case 1:
		return s.now.Reviewers[0].Name, nil
	}
	return choose(ctx, s, question{title: "Change which reviewer?"}, "",
		each(s.now.Reviewers, func(r *spec.Reviewer) option[string] { return option[string]{r.String(), r.Name} })...)
}

func (s *Session) askReviewer(ctx context.Context) error {
	name, err := s.whichReviewer(ctx)
	if err != nil {
		return err
	}
	old := cmp.Or(s.reviewer(name), &spec.Reviewer{})
	typeName, err := s.askReviewerType(ctx, old.Type)
	if err != nil {
		return err
	}
	if s.isAPI(typeName) {
		return s.askAPI(ctx, name, typeName)
	}
	var line string
	if s.types.Reviewers[typeName].Command {
		q := question{"What is its command line?", "It gets the prompt on stdin. For example: my-cli --mcp {{mcp_config}}"}
		if line, err = s.input(ctx, q, "", anything); err != nil {
			return err
		}
	}
	command, err := s.commandSettings(name, line)
	if err != nil {
		return err
	}
	if err := s.setReviewer(name, typeName, command...); err != nil || typeName == old.Type {
		return err
	}
	if err := s.askModel(ctx, s.reviewer(name)); err != nil {
		return err
	}
	return s.askEffort(ctx, s.reviewer(name))
}

func (s *Session) askReviewerType(ctx context.Context, current string) (string, error) {
	for {
		offers := s.offers(ctx)
		chosen, err := choose(ctx, s, question{title: "Who should review?"}, current, each(offers, func(o offer) option[string] {
			return option[string]{fmt.Sprintf("%-10s %-34s %s", o.name, catalog.Reviewers()[o.name].Title, o.status), o.name}
		})...)
		i := slices.IndexFunc(offers, func(o offer) bool { return o.name == chosen })
		if err != nil || offers[i].err == nil {
			return chosen, err
		}
		s.out.Warning(offers[i].err.Error())
		anyway, err := s.confirm(ctx, question{title: "It cannot review yet."}, false, "Use it anyway", "Look again")
		if err != nil || anyway {
			return chosen, err
		}
	}
}

func (s *Session) askModel(ctx context.Context, r *spec.Reviewer) error {
	if !s.types.Reviewers[r.Type].Model {
		return nil
	}
	if s.isAPI(r.Type) {
		model, err := s.askAPIModel(ctx, r.Model)
		if err != nil || model == r.Model {
			return err
		}
		return s.set("reviewer", r.Name, tuning("model", model)...)
	}
	const another = ""
	current := cmp.Or(r.Model, byDefault)
	models := append([]string{byDefault}, catalog.Reviewers()[r.Type].Models...)
	if !slices.Contains(models, current) {
		models = append(models, current)
	}
	q := question{"Which model?", "The default is the one that " + r.Type + " is set to use."}
	model, err := choose(ctx, s, q, current, append(named(models...), option[string]{"another…", another})...)
	if err == nil && model == another {
		model, err = s.input(ctx, question{title: "What is the model called?"}, r.Model, anything)
	}
	if err != nil || model == current {
		return err
	}
	return s.set("reviewer", r.Name, tuning("model", model)...)
}

func (s *Session) askEffort(ctx context.Context, r *spec.Reviewer) error {
	efforts := s.types.Reviewers[r.Type].Efforts
	if efforts == nil {
		return nil
	}
	current := cmp.Or(r.Effort, byDefault)
	q := question{"How much effort?", "More takes longer and costs more."}
	effort, err := choose(ctx, s, q, current, named(append([]string{byDefault}, efforts...)...)...)
	if err != nil || effort == current {
		return err
	}
	return s.set("reviewer", r.Name, tuning("effort", effort)...)
}

package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/spec"
)

const heading = "What mergelens reviews, with which reviewer, and when.\n" +
	"Edit it by hand or with `mergelens config`; `mergelens plan` shows the effect."

// Begin returns the editor of a workspace that does not exist yet. It holds
// reviews until the user has read them.
func Begin(file string, catalog spec.Catalog) *spec.Editor {
	e := spec.Begin(file, heading, catalog)
	e.Add(spec.Block{Type: "defaults", Settings: []spec.Setting{postSetting(spec.PostManual)}})
	return e
}

// Interview asks for all of a new workspace, shows it, and asks whether to write
// it. A no is ErrCancelled.
func (s *Session) Interview(ctx context.Context) error {
	s.out.Say("Nothing is written until you confirm at the end; ctrl+c leaves at any time.\n")
	for _, step := range []struct {
		ask  func(context.Context) error
		show []string // the names of topics
	}{
		{s.askReviewer, []string{"Reviewer"}},
		{s.askPassesOfModel, nil},
		{s.askNewAccount, []string{"Accounts", "Repositories"}},
		{s.askTeams, nil},
		{s.askPost, []string{"Posting"}},
		{s.askNotify, []string{"Notifications"}},
		{s.askFirstSchedule, []string{"Schedule"}},
	} {
		if err := s.insist(ctx, step.ask); err != nil {
			return err
		}
		s.typed = nil
		for _, t := range keep(s.topics(), func(t topic) bool { return slices.Contains(step.show, t.name) }) {
			s.out.Say("%s", t)
		}
	}
	if err := s.askToSettle(ctx); err != nil {
		return err
	}
	s.out.Unwrapped().Say("%s\n%s%[1]s", strings.Repeat("─", screenWidth)+"\n", s.editor.Text())
	write, err := s.confirm(ctx, question{"Write this workspace?", "To " + s.now.Path}, true, "Write it", "Cancel")
	if err == nil && !write {
		return ErrCancelled
	}
	return err
}

func (s *Session) askPassesOfModel(ctx context.Context) error {
	if model, err := newModel(s.now.Reviewers[0]); err == nil && model == nil {
		return nil
	}
	return s.askPasses(ctx)
}

func (s *Session) askFirstSchedule(ctx context.Context) error {
	if s.secretInVariable() != "" {
		return s.askSchedule(ctx, never)
	}
	return s.askSchedule(ctx, "15m")
}

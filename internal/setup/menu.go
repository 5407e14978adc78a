package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/spec"
)

// A topic is a part of the workspace that can be changed by itself.
type topic struct {
	name  string
	value func() string
	ask   func(context.Context) error
}

func (t topic) String() string { return fmt.Sprintf("%-14s %s", t.name, cmp.Or(t.value(), "none")) }

// Menu offers each topic until the user is done, and saves each change at once.
// It returns the files that it has changed.
func (s *Session) Menu(ctx context.Context) (changed []string, err error) {
	topics := s.topics()
	q := question{"What do you want to change?", "Each change is saved at once."}
	for chosen := 0; ; {
		chosen, err = s.chooseIndex(ctx, q, chosen, append(each(topics, topic.String), "Done")...)
		if err != nil || chosen == len(topics) {
			return changed, err
		}
		files, err := s.askAndSave(ctx, topics[chosen])
		changed = slices.Compact(slices.Sorted(slices.Values(append(changed, files...))))
		switch {
		case err != nil && isFinal(ctx, err):
			return changed, err
		case err != nil:
			s.out.Error(fmt.Errorf("%w\nThat change was not saved", err))
		case len(files) > 0:
			s.out.Say("Saved: %s", topics[chosen])
		default:
			s.out.Say("Not changed: %s", topics[chosen])
		}
	}
}

func (s *Session) askAndSave(ctx context.Context, t topic) (files []string, err error) {
	// The files may have been edited by hand while the menu was open.
	editor, err := s.editor.Reopen()
	if err != nil {
		return nil, err
	}
	now, err := editor.Load()
	if err != nil {
		return nil, err
	}
	s.editor, s.now, s.saved = editor, now, now
	err = s.attempt(ctx, func(ctx context.Context) error {
		if err := t.ask(ctx); err != nil {
			return err
		}
		if err := s.askToSettle(ctx); err != nil {
			return err
		}
		files, err = s.Save()
		return err
	})
	if err == nil {
		s.typed = nil
	}
	return files, err
}

func (s *Session) topics() []topic {
	return []topic{
		{"Reviewer", s.ofReviewers(func(r *spec.Reviewer) string { return r.Type }), s.askReviewer},
		{"Model", s.ofReviewers(func(r *spec.Reviewer) string { return r.Model }), s.forOneReviewer(s.askModel)},
		{"Effort", s.ofReviewers(func(r *spec.Reviewer) string { return r.Effort }), s.forOneReviewer(s.askEffort)},
		{"Passes", func() string { return passesOf(&s.now.Defaults) }, s.askPasses},
		{"Accounts", func() string { return brief(each(s.now.Accounts, (*spec.Account).String)) }, s.askAccounts},
		{"Repositories", func() string { return briefNames(s.now.Repositories) }, s.askRepositories},
		{"Teams", func() string { return brief(s.now.Defaults.Teams) }, s.askTeams},
		{"Posting", func() string { return string(s.now.Defaults.Post) }, s.askPost},
		{"Notifications", func() string { return onOff(s.now.Notify.Desktop) }, s.askNotify},
		{"Schedule", s.scheduleSummary, func(ctx context.Context) error { return s.askSchedule(ctx, s.every()) }},
		{"Consent", s.consentSummary, s.askConsent},
	}
}

func (s *Session) ofReviewers(value func(*spec.Reviewer) string) func() string {
	return func() string {
		return brief(each(s.now.Reviewers, func(r *spec.Reviewer) string { return cmp.Or(value(r), byDefault) }))
	}
}

func (s *Session) forOneReviewer(ask func(context.Context, *spec.Reviewer) error) func(context.Context) error {
	return func(ctx context.Context) error {
		chosen, err := s.whichReviewer(ctx)
		if err != nil || s.reviewer(chosen) == nil {
			return err
		}
		return ask(ctx, s.reviewer(chosen))
	}
}

func (s *Session) scheduleSummary() string {
	if s.now.Schedule == nil {
		return ""
	}
	return "every " + s.every()
}

func (s *Session) consentSummary() string {
	need, have := s.consented()
	if len(need) == 0 {
		return "not needed"
	}
	return fmt.Sprintf("given for %d of %d", len(have), len(need))
}

func briefNames(repos []*spec.Repository) string {
	return brief(each(repos, func(r *spec.Repository) string { return r.Name }))
}

// brief lists as many names as fit beside a topic, and counts the rest.
func brief(names []string) string {
	const width = 44
	n := min(len(names), 1)
	for n < len(names) && len(strings.Join(names[:n+1], ", ")) <= width {
		n++
	}
	if n == len(names) {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:n], ", "), len(names)-n)
}

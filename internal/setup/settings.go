package setup

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/spec"
)

// noTeams is for a repository on a forge that has none.
var noTeams = spec.Setting{Name: "teams", Value: "[]"}

// setDefault changes a setting for every repository, and names those that keep
// their own.
func (s *Session) setDefault(setting spec.Setting, value func(*spec.Repository) string) error {
	if err := s.set("defaults", "", setting); err != nil {
		return err
	}
	if own := keep(s.now.Repositories, func(r *spec.Repository) bool { return value(r) != value(&s.now.Defaults) }); len(own) > 0 {
		s.out.Warning("these keep their own " + setting.Name + ": " + briefNames(own))
	}
	return nil
}

func passesOf(r *spec.Repository) string { return r.Passes.String() }

func (s *Session) setPasses(passes string) error {
	value := spec.String(passes)
	if n, err := strconv.Atoi(passes); err == nil {
		value = spec.Scalar(n)
	}
	return s.setDefault(spec.Setting{Name: "passes", Value: value, Comment: `Independent looks at each pull request: 1 to 4, "auto" or "deep".`}, passesOf)
}

func (s *Session) askPasses(ctx context.Context) error {
	current := passesOf(&s.now.Defaults)
	passes, err := choose(ctx, s, question{"How many passes?", "Each pass is a separate model run, and you pay for each."}, current,
		append([]option[string]{
			{"auto: one up to 1,000 changed lines, more above", "auto"},
			{"deep: also line-by-line sweeps, for risky code or a small model", "deep"},
		}, named("1", "2", "3", "4")...)...)
	if err != nil || passes == current {
		return err
	}
	return s.setPasses(passes)
}

func postSetting(mode spec.PostMode) spec.Setting {
	return spec.Setting{
		Name: "post", Value: spec.String(string(mode)),
		Comment: "\"manual\" holds each review until you read it with `mergelens draft show`\nand post it. \"auto\" posts it at once.",
	}
}

func (s *Session) setPost(mode spec.PostMode) error {
	return s.setDefault(postSetting(mode), func(r *spec.Repository) string { return string(r.Post) })
}

func (s *Session) askPost(ctx context.Context) error {
	options := []option[spec.PostMode]{
		{"manual:  hold it until I have read it (suggested at first)", spec.PostManual},
		{"auto:    post it in my name", spec.PostAuto},
	}
	if !slices.ContainsFunc(s.now.Accounts, func(a *spec.Account) bool { return !s.types.Accounts[a.Type].Unsent }) {
		options = append(options, option[spec.PostMode]{"pending: leave it unsent, for me to finish in the browser", spec.PostPending})
	}
	current := s.now.Defaults.Post
	mode, err := choose(ctx, s, question{title: "What happens to a finished review?"}, current, options...)
	if err != nil || mode == current {
		return err
	}
	return s.setPost(mode)
}

func (s *Session) setTeams(teams []string) error {
	hasTeams := func(r *spec.Repository) bool { return s.types.Accounts[r.Account.Type].Teams }
	err := s.change(func(e *spec.Editor) error {
		if len(teams) == 0 || len(s.now.Defaults.Teams) > 0 {
			return nil
		}
		for _, repo := range s.now.Repositories {
			if hasTeams(repo) {
				continue
			}
			if err := e.SetRepository(s.now, repo, noTeams); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.setDefault(spec.Setting{Name: "teams", Value: spec.Strings(teams)}, func(r *spec.Repository) string {
		if r.Account != nil && !hasTeams(r) {
			r = &s.now.Defaults
		}
		return strings.Join(r.Teams, " ")
	})
}

// teams returns those of the accounts, and those that already count.
func (s *Session) teams(ctx context.Context) []string {
	teams := slices.Clone(s.now.Defaults.Teams)
	for _, account := range s.now.Accounts {
		reader, err := s.reader(account)
		if err == nil {
			var own []string
			own, err = reader.Teams(ctx)
			teams = append(teams, own...)
		}
		if err != nil {
			s.out.Warning("the teams of " + account.String() + " cannot be listed: " + err.Error())
		}
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

func (s *Session) askTeams(ctx context.Context) error {
	teams, current := s.teams(ctx), slices.Sorted(slices.Values(s.now.Defaults.Teams))
	if len(teams) == 0 {
		return nil
	}
	q := question{"Do requests to any of your teams count as yours?", "Your review then also removes the request from your colleagues' queues."}
	chosen, err := chooseMany(ctx, s, q, current, named(teams...))
	if err != nil || slices.Equal(chosen, current) {
		return err
	}
	return s.setTeams(chosen)
}

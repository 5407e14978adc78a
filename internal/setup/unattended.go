package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/report/notify"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/spec"
)

// never stands for no schedule.
const never = "never"

func (s *Session) setNotify(desktop bool) error {
	if desktop == s.now.Notify.Desktop {
		return nil
	}
	return s.set("notify", "", spec.Setting{Name: "desktop", Value: spec.Scalar(desktop)})
}

func (s *Session) askNotify(ctx context.Context) error {
	const test = "test"
	q := question{"Show a desktop notice after a run?", "Only when a review is done or something needs you."}
	for {
		answer, err := chooseAfresh(ctx, s, q, onOff(s.now.Notify.Desktop),
			option[string]{"Yes", onOff(true)}, option[string]{"No", onOff(false)}, option[string]{"Send a test notice first", test})
		if err != nil {
			return err
		}
		if answer != test {
			return s.setNotify(answer == onOff(true))
		}
		s.testNotice(ctx)
	}
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func (s *Session) testNotice(ctx context.Context) {
	err := notify.Test(ctx)
	if err != nil {
		s.out.Warning(err.Error())
	} else {
		s.out.Say("A test notice was sent. If you did not see it:")
	}
	if errors.Is(err, notify.ErrHeadless) || errors.Is(err, notify.ErrDisabled) {
		return
	}
	for _, step := range notify.Recovery() {
		s.out.Say("  - %s", step)
	}
}

func (s *Session) scheduler(ctx context.Context) string {
	return cmp.Or(cmp.Or(s.now.Schedule, &spec.Schedule{}).Scheduler, schedule.Default(ctx))
}

func (s *Session) setSchedule(ctx context.Context, every, scheduler string) error {
	if fold(every) == never {
		if s.now.Schedule == nil {
			return nil
		}
		return s.change(func(e *spec.Editor) error { return e.Remove("schedule", "") })
	}
	settings := []spec.Setting{
		{Name: "every", Value: spec.String(every), Comment: "`mergelens apply` installs, updates and removes the job."},
		{Name: "scheduler", Value: spec.String(scheduler)},
	}
	if err := s.set("schedule", "", keep(settings, func(s spec.Setting) bool { return s.Value != "" })...); err != nil {
		return err
	}
	return schedule.Check(s.scheduler(ctx), s.now.Schedule.Every)
}

// secretInVariable names a variable that a scheduled run would lack, and what it holds.
func (s *Session) secretInVariable() string {
	for _, a := range s.now.Accounts {
		if a.Token.Env != "" {
			return a.Token.Env + ", which holds your token"
		}
	}
	for _, r := range s.now.Reviewers {
		if r.Key.Env != "" {
			return r.Key.Env + ", which holds your API key"
		}
	}
	return ""
}

func (s *Session) every() string {
	switch {
	case s.now.Schedule == nil:
		return never
	case s.now.Schedule.Every%time.Hour == 0:
		return fmt.Sprintf("%dh", s.now.Schedule.Every/time.Hour)
	}
	return fmt.Sprintf("%gm", s.now.Schedule.Every.Minutes())
}

// askSchedule starts at suggested.
func (s *Session) askSchedule(ctx context.Context, suggested string) error {
	const another = ""
	intervals := []string{"5m", "15m", "30m", "1h"}
	if suggested != never && !slices.Contains(intervals, suggested) {
		intervals = append(intervals, suggested)
	}
	options := each(intervals, func(every string) option[string] { return option[string]{"every " + every, every} })
	options = append(options, option[string]{"another interval…", another}, option[string]{"only when I run it", never})
	q := question{"How often should it look for requests?", "It runs by " + s.scheduler(ctx) + ". With nothing to review, no model is called."}
	if variable := s.secretInVariable(); variable != "" {
		q.help = "A scheduled run cannot see " + variable + "."
	}
	every, err := choose(ctx, s, q, suggested, options...)
	if err == nil && every == another {
		every, err = s.input(ctx, question{"How often?", "Such as 20m or 2h."}, "", func(text string) error {
			d, err := spec.ParseDuration(text)
			if err != nil {
				return err
			}
			return schedule.Check(s.scheduler(ctx), d)
		})
	}
	if err != nil || every == s.every() {
		return err
	}
	return s.setSchedule(ctx, every, "")
}

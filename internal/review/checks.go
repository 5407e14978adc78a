package review

import (
	"context"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
)

// runChecks installs, builds, tests and lints, if the settings ask for it, and returns the
// diagnostics. Only an interrupt makes it fail.
func (rv *review) runChecks(ctx context.Context) ([]pr.Finding, error) {
	if rv.Repository.Checks == nil {
		return nil, nil
	}
	if rv.Slots != nil {
		if err := rv.Slots.Acquire(ctx, 1); err != nil {
			return nil, context.Cause(ctx)
		}
		defer rv.Slots.Release(1)
	}
	report, err := checks.Run(ctx, checks.Job{
		Snapshot:    rv.snap,
		Settings:    rv.Repository.Checks,
		Fork:        rv.PullRequest.Fork,
		Past:        rv.PullRequest.Past,
		Keep:        rv.Keep,
		BaseResults: rv.BaseResults,
		Progress:    func(step string) { rv.progress(rv.mask.text(step)) },
	})
	rv.lab = report.Lab
	if err != nil && len(report.Checks) == 0 {
		// The cause goes to the user alone, as it may name folders of this machine.
		rv.progress("the checks could not run: " + rv.mask.text(err.Error()))
		report.Checks = []pr.Check{{Step: pr.Install, Status: pr.CheckNotRun, Why: "the sandbox failed, so no check has a result"}}
	}
	for _, c := range report.Checks {
		c.Command, c.Why, c.Output = rv.mask.text(c.Command), rv.mask.text(c.Why), rv.mask.text(c.Output)
		for i, f := range c.Failures {
			c.Failures[i].Name = rv.mask.text(f.Name)
		}
		rv.checks = append(rv.checks, c)
	}
	rv.kept = report.Kept
	return report.Findings, context.Cause(ctx)
}

func isFrom(f pr.Finding, step pr.Step) bool { return strings.HasPrefix(f.Rule, string(step)+"/") }

// rechecked reports whether a step would have complained of e again. One that failed
// may have stopped short of e's line, so then that line must have changed.
func (rv *review) rechecked(ctx context.Context, e *earlier, step pr.Step) bool {
	ran, cleared := false, true
	for _, c := range rv.checks {
		if c.Step != step {
			continue
		}
		if c.Status == pr.CheckNotRun || c.Status == pr.CheckTimedOut {
			return false
		}
		ran, cleared = true, cleared && c.Clears()
	}
	// Without a path, e is the failure itself. On the base, its line cannot change.
	if !ran || cleared || e.Path == "" || e.kind&onBase != 0 {
		return ran && cleared
	}
	l, _ := rv.listing(ctx, rv.currentPath(e.Path), pr.HeadSide) // a file that is gone has no lines
	_, there := l.find(e.fingerprint)
	return !there
}

// Package checks installs, builds, tests and lints a pull request in a sandbox, and tells the
// failures that it causes from those that its base has too.
package checks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
)

// A Job is one pull request to check.
type Job struct {
	Snapshot *snapshot.Snapshot
	Settings *spec.Checks
	Fork     bool         // its author need not be someone who can push to the repository
	Past     bool         // it is reviewed as it was, so no later release of the project may be installed
	Keep     bool         // leave the export on disk
	Progress func(string) // may be nil
	// BaseResults is the folder that remembers how steps went on merge bases. Empty remembers nothing.
	BaseResults string
}

// A Report says how the checks went. Its text is untrusted, and may quote secrets
// that the pull request holds.
type Report struct {
	// Checks leave out the steps that are skipped, and an install or a build with
	// nothing to do. In a monorepo, a step has a check for each project.
	Checks []pr.Check
	// Findings are the failures that the change causes: those on added lines, which have
	// no anchors yet, and for each step one without a path for the others.
	Findings []pr.Finding
	Kept     string // the export's folder, if it was kept
	// Lab is nil if no sandbox works or all steps are skipped. The caller must close it.
	Lab *Lab
}

// Run carries out the steps. An error means cancellation or a broken machine;
// whatever else goes wrong is a check's status.
func Run(ctx context.Context, job Job) (report Report, err error) {
	if job.Settings.Build.Skip && job.Settings.Test.Skip && job.Settings.Lint.Skip {
		return Report{}, nil
	}
	box, err := sandbox.Open(ctx, job.Settings.Image)
	if err != nil {
		return job.notRun(err.Error()), context.Cause(ctx)
	}
	s := &session{Job: job, box: box, loopback: box.HasLoopback(), diff: newDiff(job.Snapshot)}
	if s.asItWas, err = job.pastEnvironment(ctx); err != nil {
		return Report{}, err
	}
	defer func() {
		if report.Lab == nil {
			err = errors.Join(err, s.closeAll(""))
		}
	}()
	head, err := s.open(ctx, pr.HeadSide)
	if errors.Is(err, errExport) {
		return job.notRun(err.Error()), context.Cause(ctx)
	} else if err != nil {
		return Report{}, err
	}
	if report, err = s.run(ctx, head); err == nil && job.Keep {
		report.Kept, report.Lab.kept = head.dir, head.dir
	}
	return report, err
}

// A session is a Job in progress.
type session struct {
	Job

	box      *sandbox.Sandbox
	loopback bool     // a command may use local ports
	asItWas  []string // the variables of a past change's install step
	diff     diff
	folders  []folder  // of the projects to check; the top one is first
	floats   bool      // the install step of one of them may bring in its newest release
	omitted  int       // projects past the limit
	runners  []*runner // to close at the end
}

func (s *session) run(ctx context.Context, head *runner) (Report, error) {
	mergeBase := &base{session: s, steps: s.stepsFor(head)}
	report := Report{Lab: &Lab{head: head, base: mergeBase}}
	earlier := reported{map[place]bool{}, map[folder]bool{}}
	for i, step := range mergeBase.steps {
		if step.Command == "" {
			report.Checks = append(report.Checks, step.notFound())
			continue
		}
		check, j, err := s.check(ctx, head, mergeBase, i)
		if err != nil {
			return Report{}, err
		}
		check.Output = reportedPart(check.Output)
		report.Checks = append(report.Checks, check)
		j = earlier.withoutEchoes(step, j)
		if step.name == pr.Build {
			report.add(s.buildFindings(ctx, head.tree, j))
			j.failures = nil // what is left is a failure that names no line
		}
		report.add(step.findings(j, check.Status, s.diff))
	}
	report.Checks = append(report.Checks, s.omittedCheck()...)
	return report, nil
}

// add leaves out the findings that another project's step has made, as when a
// Makefile at the top runs the same tests.
func (r *Report) add(findings []pr.Finding) {
	for _, f := range findings {
		if !slices.ContainsFunc(r.Findings, func(made pr.Finding) bool { return made.Rule == f.Rule && made.Claim == f.Claim }) {
			r.Findings = append(r.Findings, f)
		}
	}
}

// check runs a step at the head. If it fails there twice, the base decides whose fault that is.
func (s *session) check(ctx context.Context, head *runner, mergeBase *base, index int) (pr.Check, judgement, error) {
	step := mergeBase.steps[index]
	first, err := head.attempt(ctx, step, "")
	if err != nil || first.Status == pr.CheckNotRun {
		return first.Check, judgement{}, err
	}
	if step.name == pr.Build {
		head.builds = append(head.builds, built{step, first})
	}
	if first.Status == pr.CheckPassed {
		mergeBase.forgetFailure(index)
		return first.Check, s.warnings(first), nil
	}
	second, err := head.attempt(ctx, step, " again")
	if err == nil && first.Status == pr.CheckTimedOut && second.Status == pr.CheckFailed {
		// The first attempt may only have filled the build caches, so the failure is seen just once.
		first = second
		second, err = head.attempt(ctx, step, " again")
	}
	if err != nil || second.Status == pr.CheckNotRun {
		return second.Check, judgement{}, err
	}
	if second.Status == pr.CheckPassed {
		mergeBase.forgetFailure(index)
		_, once := persistent(first, second)
		return judgement{failures: once}.conclude(first.Check, baseResult{}), s.warnings(second), nil
	}
	c := comparison{first: first, second: second, diff: s.diff, timeout: step.Timeout}
	var j judgement
	for _, age := range []time.Duration{maxAge, maxAgeToBlame} {
		if c.base, err = mergeBase.result(ctx, index, age); err != nil {
			return pr.Check{}, judgement{}, err
		}
		j = c.judge()
		if lacking := beyondExport(s.Snapshot.Files); lacking != "" && (step.runsTests || step.name == pr.Build) {
			j.blameSandbox(lacking)
		}
		if step.name == pr.Build {
			j.excuseUnresolved(c.base, head.projects[step.folder].partial && s.Settings.Install.Command == "")
		}
		if !j.has(pr.CauseChange) {
			break
		}
	}
	return j.conclude(first.Check, c.base), j, nil
}

// warnings returns what a step that passed said of added lines.
func (s *session) warnings(passed attempt) judgement {
	var j judgement
	for _, f := range passed.failures {
		if s.diff.brings(f) {
			f.cause = pr.CauseChange
			j.failures = append(j.failures, f)
		}
	}
	return j
}

package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
)

// leastGit is the first to know GIT_CONFIG_GLOBAL, which keeps the user's settings
// away from the cache.
const leastGit = "2.32.0"

func checkGit(ctx context.Context) []Result {
	ctx, cancel := step(ctx)
	defer cancel()
	path, err := exec.LookPath("git")
	if err != nil {
		return []Result{Git.Result(Fault, "git is not on the PATH; install version %s or later", leastGit)}
	}
	out, err := proc.Output(ctx, proc.Command{Argv: []string{path, "--version"}, Env: os.Environ()})
	if err != nil {
		return []Result{Git.Result(Fault, "%s does not run (%v); install it again", path, err)}
	}
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(out))
	if older(version, leastGit) {
		return []Result{Git.Result(Fault, "%s is %s; install version %s or later", path, strings.TrimSpace(string(out)), leastGit)}
	}
	return []Result{Git.Result(OK, "%s, version %s", path, version)}
}

// sandbox tries the system's own, if any checks use it. Trying an image would pull it.
func (e *exam) sandbox(ctx context.Context) []Result {
	if !slices.ContainsFunc(e.Workspace.Repositories, func(r *spec.Repository) bool { return r.Checks != nil && r.Checks.Image == "" }) {
		return nil
	}
	ctx, cancel := step(ctx)
	defer cancel()
	if _, err := sandbox.Open(ctx, ""); err != nil {
		return []Result{Sandbox.Result(Warning, "checks cannot run: %v", err)}
	}
	return []Result{Sandbox.Result(OK, "checks can run")}
}

func older(version, than string) bool { return semver.Compare("v"+version, "v"+than) < 0 }

func (e *exam) reviewers(ctx context.Context) []Result {
	return each(e.Workspace.Reviewers, func(r *spec.Reviewer) []Result {
		return e.excuseUnused(e.reviewer(ctx, r), func(repo *spec.Repository) bool { return slices.Contains(repo.Reviewers(), r) })
	})
}

func (e *exam) reviewer(ctx context.Context, declared *spec.Reviewer) []Result {
	r := e.Reviewers[declared]
	if r.Err != nil {
		return []Result{Reviewer.Result(Fault, "%v", r.Err).of(declared)}
	}
	if r.Model == nil {
		return []Result{Reviewer.Result(OK, "needs no model").of(declared)}
	}
	limited, cancel := step(ctx)
	defer cancel()
	status, err := r.Model.Check(limited)
	results := []Result{Reviewer.Result(OK, "%s", describe(status)).of(declared)}
	if err != nil {
		results[0] = Reviewer.Result(Fault, "%v", err).of(declared)
	}
	if status.Version != "" && older(status.Version, status.Tried) {
		results = append(results, Reviewer.Result(Warning, "version %s is older than %s, with which mergelens is tested; update it if reviews fail",
			status.Version, status.Tried).of(declared))
	}
	if pause, ok := e.paused(ctx, state.Recipient(r.Recipient())); ok {
		results = append(results, Reviewer.Result(Warning, "%s", plan.PausedReason(pause, e.Now)).of(declared))
	}
	return results
}

func describe(s reviewers.Status) string {
	var parts []string
	for _, part := range [][2]string{{"%s", s.Path}, {"version %s", s.Version}, {"login: %s", s.Login}} {
		if format, value := part[0], part[1]; value != "" {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	return strings.Join(parts, ", ")
}

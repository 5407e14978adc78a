package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/spec"
)

// loadAsScheduled loads the workspace with the values of its installed job, except
// where the user gives others.
func (a *App) loadAsScheduled(ctx context.Context) (scheduler, *schedule.Entry, error) {
	path, err := a.absWorkspace(ctx)
	if err != nil {
		return scheduler{}, nil, err
	}
	entry, err := schedule.Open(path)
	if err != nil { // Observe reports it, if there is to be a schedule
		entry = &schedule.Entry{}
	}
	installed := slices.DeleteFunc(slices.Clone(entry.Job.Env), func(variable string) bool { return !spec.SetsVariable(variable) })
	variables := spec.Variables{Env: append(installed, os.Environ()...), Flags: a.Variables}
	if len(variables.Flags) == 0 {
		variables.Flags = entry.Job.Variables
	}
	w, err := spec.Load(path, catalog.Types(), variables)
	if inputs := entry.Job.Inputs(); err != nil && len(inputs) > 0 && len(a.Variables) == 0 {
		err = fmt.Errorf("with the scheduled job's %s: %w", strings.Join(inputs, ", "), err)
	}
	return scheduler{w, variables}, entry, err
}

// sameInputs goes after the advice to apply, which drops the values that it is not given.
func sameInputs(entry *schedule.Entry) string {
	inputs := entry.Job.Inputs()
	if len(inputs) == 0 {
		return ""
	}
	return fmt.Sprintf("; give it the job's %s again (see %s)", strings.Join(inputs, ", "), entry.File)
}

func (s scheduler) variableEnv() (child.Env, error) {
	declared := s.workspace.DeclaredEnv(s.variables.Env)
	for _, variable := range declared {
		if err := checkNoSecret(variable); err != nil {
			return nil, err
		}
	}
	return child.ParseEnv(declared), nil
}

// lastingFlags returns flags that mean the same in any folder, and are fit to store.
func lastingFlags(flags []spec.VarFlag) ([]spec.VarFlag, error) {
	var lasting []spec.VarFlag
	for _, v := range flags {
		switch {
		case !v.File:
			if err := checkNoSecret(v.Value); err != nil {
				return nil, fmt.Errorf("-var %w", err)
			}
		case !strings.HasPrefix(filepath.ToSlash(v.Value), "~/"):
			path, err := filepath.Abs(v.Value)
			if err != nil {
				return nil, err
			}
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				return nil, fmt.Errorf("a scheduled run could not read -var-file=%s again; put the values in a plain file", v.Value)
			}
			v.Value = path
		}
		lasting = append(lasting, v)
	}
	return lasting, nil
}

// checkNoSecret checks a name=value that sets a workspace's variable.
func checkNoSecret(assignment string) error {
	name, value, _ := strings.Cut(assignment, "=")
	saysWhere := regexp.MustCompile(`(?i)[-_](file|path|dir|command|env)$`).MatchString(name)
	if spec.HoldsSecret(value) || !saysWhere && value != "" && isSecret(name, value, nil) {
		return fmt.Errorf("%s looks like a secret, and a schedule stores none; use token_file or token_command for a token, "+
			"and -var-file for any other value", name)
	}
	return nil
}

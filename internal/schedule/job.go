// Package schedule keeps a workspace's entry in cron, systemd, launchd or Task
// Scheduler.
//
// An entry holds only an interval and a short command, which names a job file.
// The arguments and the environment are in that file: Task Scheduler has no place
// for variables, and cron has no room for them.
package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// Launcher is the command of mergelens that runs another as a job file says.
const Launcher = "with-job"

// A Job is what a scheduler runs, and how often.
type Job struct {
	Scheduler string         `json:"scheduler"`
	Minutes   int            `json:"minutes"`
	Program   string         `json:"program"`
	Workspace string         `json:"workspace"`
	Variables []spec.VarFlag `json:"variables,omitempty"`
	Env       []string       `json:"environment"` // all of it, as from os.Environ
}

// ReadJob reads a job file.
func ReadJob(path string) (Job, error) {
	var job Job
	text, err := textfile.Read(path)
	if err == nil {
		err = json.Unmarshal([]byte(text), &job)
	}
	if err == nil && job.Scheduler == "" {
		err = errors.New("it is incomplete")
	}
	if err != nil {
		return Job{}, fmt.Errorf("read the job in %s: %w; run `mergelens apply` to write it anew", path, err)
	}
	return job, nil
}

// Every is the job's interval.
func (j Job) Every() time.Duration { return time.Duration(j.Minutes) * time.Minute }

// Flags spells the job's variables for a command line.
func (j Job) Flags() []string {
	var flags []string
	for _, v := range j.Variables {
		if v.File {
			flags = append(flags, "-var-file="+v.Value)
		} else {
			flags = append(flags, "-var="+v.Value)
		}
	}
	return flags
}

// Digest stands for the job's command and environment.
func (j Job) Digest() pr.Digest {
	return pr.DigestOf(slices.Concat([]string{j.Program, j.Workspace}, j.Flags(), j.Env)...)
}

// A task is the part of a job that a scheduler holds.
type task struct {
	name    string
	minutes int
	argv    []string
}

// checkText refuses what an entry or a job file would not give back unchanged.
func checkText(t task, j Job) error {
	for _, path := range append([]string{j.Workspace}, t.argv...) {
		if strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path) {
			return fmt.Errorf("a scheduler cannot take the path %q, which has a line break or another unprintable character; rename it", path)
		}
	}
	for _, setting := range slices.Concat(j.Flags(), j.Env) {
		if name, _, _ := strings.Cut(setting, "="); !utf8.ValidString(setting) {
			return fmt.Errorf("the value of %s is not UTF-8 text; correct it", name)
		}
	}
	return nil
}

// Differences says what j changes in the command and environment of an installed
// job. It gives names and paths, and no value: that may be private.
func (j Job) Differences(installed Job) []string {
	before, after := installed.parts(), j.parts()
	var dropped, added, changed []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if value, ok := after[name]; !ok {
			dropped = append(dropped, name)
		} else if value != before[name] {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if _, ok := before[name]; !ok {
			added = append(added, name)
		}
	}
	var said []string
	say := func(verb string, names []string) {
		if len(names) > 0 {
			said = append(said, verb+" "+strings.Join(names, ", "))
		}
	}
	say("drops", dropped)
	say("adds", added)
	say("changes", changed)
	if said == nil && !slices.Equal(j.Variables, installed.Variables) {
		return []string{"changes the order of its flags"}
	}
	return said
}

// parts returns the job's values, each by the name that a person knows it by.
func (j Job) parts() map[string]string {
	parts := map[string]string{"the program's path": j.Program, "the workspace's path": j.Workspace}
	for _, v := range j.Variables {
		parts[flagName(v)] = v.Value
	}
	for _, variable := range j.Env {
		name, value, _ := strings.Cut(variable, "=")
		parts[name] = value
	}
	return parts
}

// Inputs names the flags and variables through which the job gives the workspace values.
func (j Job) Inputs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.parts())), func(name string) bool {
		return !strings.HasPrefix(name, "-var") && !spec.SetsVariable(name)
	})
}

func flagName(v spec.VarFlag) string {
	if v.File {
		return "-var-file=" + v.Value
	}
	name, _, _ := strings.Cut(v.Value, "=")
	return "-var " + name
}

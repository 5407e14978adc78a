package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const jobExtension = ".json"

// An Entry is one workspace's place in this user's schedulers. It may be empty.
type Entry struct {
	Name string
	Job  Job    // as last installed; zero if there is no usable job file
	File string // that holds Job

	home       string
	schedulers map[string]scheduler
}

// A Copy is an entry as one scheduler has it.
type Copy struct {
	Scheduler string
	Drift     string // how it differs from what was installed, if it does
}

// Open returns the entry of the workspace at an absolute path. It runs nothing.
func Open(workspace string) (*Entry, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("find the schedule: %w", err)
	}
	own := open(home, nameOf(workspace))
	if own.Job.Scheduler != "" {
		return own, nil
	}
	// It may have been installed as a folder and be named as the only file there, or the reverse.
	others := own.others()
	if i := slices.IndexFunc(others, func(e *Entry) bool { return e.IsFor(workspace) }); i >= 0 {
		return others[i], nil
	}
	return own, nil
}

func open(home, name string) *Entry {
	file := filepath.Join(jobsDir(home), name+jobExtension)
	job, _ := ReadJob(file) // Observe reports its loss as drift
	return &Entry{Name: name, Job: job, File: file, home: home, schedulers: schedulers(home, runWith(job.Env))}
}

// others returns the user's other entries that have a job file.
func (e *Entry) others() []*Entry {
	names, _ := namesIn(jobsDir(e.home), jobExtension) // nor could a scheduler read them
	var entries []*Entry
	for _, name := range names {
		if name != e.Name {
			entries = append(entries, open(e.home, name))
		}
	}
	return entries
}

// InstalledAt returns when the job was last installed. It is zero without a job file.
func (e *Entry) InstalledAt() time.Time {
	info, err := os.Stat(e.File)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// jobsDir depends on no setting, so that every shell finds the same jobs, and
// they outlive the state.
func jobsDir(home string) string {
	return filepath.Join(home, ".local", "share", "mergelens", "jobs")
}

// All returns this user's entries, and what is left of broken ones. Beside an
// error, it returns those that it could find.
func All(ctx context.Context) ([]*Entry, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("find the schedules: %w", err)
	}
	names, err := namesIn(jobsDir(home), jobExtension)
	for _, s := range schedulers(home, runWith(nil)) {
		more, listErr := s.names(ctx)
		names, err = append(names, more...), errors.Join(err, listErr)
	}
	slices.Sort(names)
	var entries []*Entry
	for _, name := range slices.Compact(names) {
		entries = append(entries, open(home, name))
	}
	return entries, err
}

// IsFor reports whether this is the entry of the workspace that is, or was, at an
// absolute path.
func (e *Entry) IsFor(workspace string) bool {
	return e.Name == nameOf(workspace) || e.Job.Workspace == workspace || SameWorkspace(e.Job.Workspace, workspace)
}

// Scheduler returns the one to use where the workspace names none.
func (e *Entry) Scheduler(ctx context.Context) string {
	if e.schedulers[e.Job.Scheduler] != nil {
		return e.Job.Scheduler
	}
	return Default(ctx)
}

// Check says why a job could not be installed.
func (e *Entry) Check(ctx context.Context, job Job) error {
	s := e.schedulers[job.Scheduler]
	if s == nil {
		return fmt.Errorf("there is no %s on %s; remove the scheduler setting, or use machines to say where it applies", job.Scheduler, runtime.GOOS)
	}
	for _, other := range e.others() {
		if _, overlap := compare(other.Job.Workspace, job.Workspace); overlap {
			return fmt.Errorf("it is installed for %s, which shares a file with this workspace; name that with -workspace, "+
				"or remove its schedule with `mergelens destroy`", other.Job.Workspace)
		}
	}
	if err := checkText(e.task(job), job); err != nil {
		return err
	}
	if err := Check(job.Scheduler, job.Every()); err != nil {
		return err
	}
	return s.check(ctx, e.task(job))
}

// Observe returns the entry's copies. wanted names the scheduler that should
// have one, if any.
func (e *Entry) Observe(ctx context.Context, wanted string) ([]Copy, error) {
	holders, err := e.holders(ctx, wanted)
	if err != nil {
		return nil, err
	}
	var copies []Copy
	for _, holder := range holders {
		drift := "its job file is missing or damaged"
		if e.Job.Scheduler != "" {
			if drift, err = e.schedulers[holder].drift(ctx, e.task(e.Job)); err != nil {
				return nil, err
			}
		}
		copies = append(copies, Copy{holder, drift})
	}
	return copies, nil
}

// holders names the schedulers that have the entry. One that was never asked to
// may fail: a user who is denied cron can still use systemd.
func (e *Entry) holders(ctx context.Context, wanted string) ([]string, error) {
	var holders []string
	for _, kind := range slices.Sorted(maps.Keys(e.schedulers)) {
		names, err := e.schedulers[kind].names(ctx)
		if err != nil && (kind == wanted || kind == e.Job.Scheduler) {
			return nil, err
		}
		if slices.Contains(names, e.Name) {
			holders = append(holders, kind)
		}
	}
	return holders, nil
}

// Install makes a checked job the entry's only one.
func (e *Entry) Install(ctx context.Context, job Job) error {
	holders, err := e.holders(ctx, job.Scheduler)
	if err != nil {
		return err
	}
	if err := e.save(job); err != nil {
		return fmt.Errorf("write the job: %w", err)
	}
	s, t := e.schedulers[job.Scheduler], e.task(job)
	// Installing may end a run in progress, and often only the job file is new.
	if drift, err := s.drift(ctx, t); err != nil || drift != "" {
		if err := s.install(ctx, t); err != nil {
			return err
		}
	}
	return e.removeFrom(ctx, slices.DeleteFunc(holders, func(kind string) bool { return kind == job.Scheduler }))
}

// Remove takes the entry out of every scheduler.
func (e *Entry) Remove(ctx context.Context) error {
	holders, err := e.holders(ctx, "")
	if err != nil {
		return err
	}
	if err := e.removeFrom(ctx, holders); err != nil {
		return err
	}
	if err := removeFile(e.File); err != nil {
		return err
	}
	e.Job = Job{}
	dir := filepath.Dir(e.File)
	_, _ = os.Remove(dir), os.Remove(filepath.Dir(dir)) // they stay unless empty
	return nil
}

func (e *Entry) removeFrom(ctx context.Context, holders []string) error {
	for _, kind := range holders {
		if err := e.schedulers[kind].remove(ctx, e.Name); err != nil {
			return err
		}
	}
	return nil
}

func (e *Entry) save(job Job) error {
	data, err := json.MarshalIndent(job, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(e.File), 0o700); err != nil {
		return err
	}
	e.Job = job
	return textfile.Replace(e.File, append(data, '\n'), 0o600)
}

// task repeats the few variables that say where and how to tell of a lost job file.
func (e *Entry) task(job Job) task {
	argv := []string{job.Program, Launcher, e.File, "MERGELENS_WORKSPACE=" + job.Workspace}
	for _, variable := range job.Env {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "MERGELENS_HOME", "MERGELENS_NOTIFY", "XDG_STATE_HOME":
			argv = append(argv, variable)
		}
	}
	return task{e.Name, job.Minutes, append(argv, "--", "apply", "-auto-approve", "-scheduled")}
}

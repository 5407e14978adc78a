package schedule

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/proc"
)

// The schedulers, as a workspace names them.
const (
	Cron     = "cron"
	Systemd  = "systemd"
	Launchd  = "launchd"
	Schtasks = "schtasks"
)

// toolTimeout bounds each call of crontab, systemctl, launchctl or schtasks.
const toolTimeout = 30 * time.Second

// The drifts that several schedulers have.
const (
	edited   = "it was edited"
	disabled = "it is disabled"
)

// A scheduler holds tasks by name, and touches none but the one named.
type scheduler interface {
	// check says why the task could not be installed.
	check(ctx context.Context, t task) error
	// names lists the user's tasks that are ours, whole or not.
	names(ctx context.Context) ([]string, error)
	// drift says how a listed task differs from t. It is empty if it does not.
	drift(ctx context.Context, t task) (string, error)
	install(ctx context.Context, t task) error
	remove(ctx context.Context, name string) error
}

// schedulers returns those that this system may have.
func schedulers(home string, run runner) map[string]scheduler {
	switch runtime.GOOS {
	case "windows":
		return map[string]scheduler{Schtasks: schtasks{run, currentSID()}}
	case "darwin":
		return map[string]scheduler{Cron: cron{run}, Launchd: launchd{run, filepath.Join(home, "Library", "LaunchAgents")}}
	default:
		return map[string]scheduler{Cron: cron{run}, Systemd: systemd{run, filepath.Join(home, ".config", "systemd", "user")}}
	}
}

// Default returns the system's own scheduler.
func Default(ctx context.Context) string {
	switch {
	case runtime.GOOS == "windows":
		return Schtasks
	case runtime.GOOS == "darwin":
		return Launchd
	case systemd{run: runWith(nil)}.answers(ctx) == nil:
		return Systemd
	default:
		return Cron
	}
}

// A runner runs a scheduler's own tool with some input, and returns its output.
type runner func(ctx context.Context, input string, argv ...string) (string, error)

// runWith falls back on env for the variables that this process lacks, such as
// those that lead to the user's systemd.
func runWith(env []string) runner {
	return func(ctx context.Context, input string, argv ...string) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, toolTimeout)
		defer cancel()
		out, err := proc.Output(ctx, proc.Command{
			Argv: argv, Env: slices.Concat(env, os.Environ(), []string{"LC_ALL=C"}), Stdin: strings.NewReader(input),
		})
		if err != nil {
			return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
		}
		return string(out), nil
	}
}

func namesIn(dir string, extensions ...string) ([]string, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, file := range files {
		extension := filepath.Ext(file.Name())
		if name := strings.TrimSuffix(file.Name(), extension); slices.Contains(extensions, extension) && isName(name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names), nil
}

func fileDrift(path, text string) (string, error) {
	found, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return filepath.Base(path) + " is missing", nil
	case err != nil:
		return "", err
	case string(found) != text:
		return edited, nil
	}
	return "", nil
}

// writeFile replaces a link and not its target, since a masked unit is a link
// to /dev/null.
func writeFile(path, text string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), removeFile(path)); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

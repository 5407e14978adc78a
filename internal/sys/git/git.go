// Package git runs the git program on one repository, and reads what the user's
// git knows of a server.
package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/proc"
)

// Nowhere is git's name for an empty file on every system. Some builds of Git for
// Windows refuse NUL, which is Go's name for it there.
const Nowhere = "/dev/null"

// A Repo is a repository on disk, bare or not.
type Repo struct {
	Dir string
	Env []string // further variables, which win over the process's
}

// Isolated returns the bare repository in dir, with none of the user's settings.
func Isolated(dir string) Repo {
	return Repo{Dir: dir, Env: []string{"GIT_DIR=" + dir, "GIT_CONFIG_GLOBAL=" + Nowhere, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0"}}
}

// outside runs git with the user's settings and no checkout's. The current folder
// may be a stranger's, so it must not choose a credential helper or whom to trust.
func outside() Repo {
	return Repo{Dir: os.TempDir(), Env: []string{"GIT_DIR=" + Nowhere}}
}

// WithEnv returns r with further variables.
func (r Repo) WithEnv(variables ...string) Repo {
	r.Env = slices.Concat(r.Env, variables)
	return r
}

// With returns r with one more git setting, which no argument list will show.
func (r Repo) With(key, value string) Repo {
	count := os.Getenv("GIT_CONFIG_COUNT")
	for _, variable := range r.Env {
		if value, ok := strings.CutPrefix(variable, "GIT_CONFIG_COUNT="); ok {
			count = value
		}
	}
	n, _ := strconv.Atoi(count) // none counts as 0
	return r.WithEnv(
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1),
	)
}

// Command returns the command that runs git with args in the repository.
func (r Repo) Command(args ...string) proc.Command {
	env := slices.DeleteFunc(os.Environ(), redirectsGit)
	return proc.Command{
		Argv: append([]string{"git", "-C", r.Dir}, args...),
		Env:  slices.Concat(env, []string{"GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, r.Env),
	}
}

// Output runs git and returns what it printed. stdin may be nil.
func (r Repo) Output(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	cmd := r.Command(args...)
	cmd.Stdin = stdin
	out, err := proc.Output(ctx, cmd)
	if err != nil {
		return "", fmt.Errorf("git: %w", err)
	}
	return string(out), nil
}

// A Setting is one entry of git's configuration.
type Setting struct{ Key, Value string }

// Config returns the settings that a query of `git config` finds, in order.
func (r Repo) Config(ctx context.Context, query ...string) ([]Setting, error) {
	out, err := r.Output(ctx, nil, append([]string{"config", "-z"}, query...)...)
	if err != nil && !Exited(err, 1) {
		return nil, fmt.Errorf("read your git configuration: %w", err)
	}
	var settings []Setting
	for entry := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		key, value, ok := strings.Cut(entry, "\n")
		if !ok {
			value = "true"
		}
		settings = append(settings, Setting{key, value})
	}
	return settings, nil
}

// redirectsGit picks the variables that would point git at another repository
// or change its output, as those that a hook inherits do.
func redirectsGit(variable string) bool {
	keeps := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
	return strings.HasPrefix(variable, "GIT_") && !slices.ContainsFunc([]string{
		"GIT_SSL_", "GIT_PROXY_", "GIT_SSH", "GIT_ASKPASS=", "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=", "GIT_EXEC_PATH=",
		"GIT_CEILING_DIRECTORIES=", "GIT_DISCOVERY_ACROSS_FILESYSTEM=",
		"GIT_CONFIG_GLOBAL=", "GIT_CONFIG_SYSTEM=", "GIT_CONFIG_NOSYSTEM=", "GIT_CONFIG_COUNT=", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_",
	}, keeps)
}

// Stream runs git and hands its output to read as it comes. If read fails, git
// is stopped and the error is read's. stdin may be nil.
func (r Repo) Stream(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var stderr strings.Builder
	out, stdout := io.Pipe()
	cmd := r.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	done := make(chan struct{})
	go func() {
		err := proc.Run(ctx, cmd)
		if err != nil {
			err = fmt.Errorf("git: %w: %s", err, strings.TrimSpace(stderr.String()))
		}
		stdout.CloseWithError(err)
		close(done)
	}()

	err := read(bufio.NewReaderSize(out, 64<<10))
	if err == nil {
		_, err = io.Copy(io.Discard, out)
	}
	cancel()
	out.Close()
	<-done
	return err
}

// Exited reports whether err says that git ended by itself with this status.
func Exited(err error, status int) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == status
}

// Package shell runs the commands that a model asks for and the user confirms, on a
// copy of the project that has the pending edits and no ignored file.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
)

// keptOutput is how much of the end of a command's output is kept.
const keptOutput = 12_000

var errTooMuchOutput = errors.New("too much output")

// Settings bound a command.
type Settings struct {
	Timeout   time.Duration
	MaxOutput uint64 // bytes, after which it is stopped
	Network   bool
	With      []string // ignored folders that the copy gets too
	Image     string   // of a container, in place of the system's sandbox
}

// A Request is what the user is asked to confirm.
type Request struct {
	Settings

	Line       string
	Unconfined error // why there is no sandbox
}

// Terms says how the command would run.
func (r Request) Terms() string {
	with, where := "the pending edits", "in the sandbox, with no network"
	if len(r.With) > 0 {
		with += " and " + strings.Join(r.With, ", ")
	}
	switch {
	case r.Unconfined != nil:
		where = "unconfined"
	case r.Network && r.Image != "":
		where = "in the sandbox, with the network, your local one included"
	case r.Network:
		where = "in the sandbox, with the network (public addresses and your registries only)"
	}
	return fmt.Sprintf("On a copy with %s, %s, for up to %s.", with, where, r.Timeout)
}

// A Result is what came of a command that ran.
type Result struct {
	Line   string
	Ending string // as in "exit status 1"
	Output string // the end of it
}

// A User confirms commands, and is told what came of them.
type User interface {
	Confirm(ctx context.Context, r Request) bool
	Ran(Result)
}

// A Shell runs one command at a time. It is safe for concurrent use.
type Shell struct {
	Project  *project.Project
	Settings *Settings
	User     User // nil if there is nobody to ask

	mu         sync.Mutex
	box        *sandbox.Sandbox
	unconfined error
	scratch    *scratch
}

// Run runs a command line on a copy of files, if the user confirms it.
func (s *Shell) Run(ctx context.Context, line string, files []project.Entry) (Result, error) {
	line = strings.TrimSpace(line)
	if err := check(line); err != nil {
		return Result{}, err
	}
	if s.User == nil {
		return Result{}, errors.New("no command can be run, since there is no terminal at which the user could confirm it")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box == nil {
		s.box, s.unconfined = sandbox.Open(ctx, s.Settings.Image)
	}
	if !s.User.Confirm(ctx, Request{*s.Settings, line, s.unconfined}) {
		return Result{}, errors.New("the user did not confirm the command, and it was not run; go on without it")
	}
	missing, err := s.prepare(files)
	if err != nil {
		return Result{}, fmt.Errorf("copy the project: %w", err)
	}
	result, err := s.run(ctx, line)
	if err != nil {
		return Result{}, err
	}
	if missing > 0 {
		result.Ending += fmt.Sprintf("; files too large or unreadable to copy: %d", missing)
	}
	s.User.Ran(result)
	return result, nil
}

func (s *Shell) prepare(files []project.Entry) (missing int, err error) {
	if s.scratch == nil {
		if s.scratch, err = newScratch(); err != nil {
			return 0, err
		}
	}
	for _, dir := range s.Settings.With {
		if err := s.scratch.add(s.Project, dir); err != nil {
			return 0, err
		}
	}
	return s.scratch.update(files)
}

func (s *Shell) run(ctx context.Context, line string) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := &output{tail: proc.Tail{Limit: keptOutput}, limit: s.Settings.MaxOutput, stop: stop}
	command := sandbox.Command{
		Line: line, Dir: s.scratch.dir(), Home: s.scratch.home(), Network: s.Settings.Network, Timeout: s.Settings.Timeout, Output: out,
		Env: []string{"CI=true", "NO_COLOR=1", "TERM=dumb", "GOTOOLCHAIN=local"},
	}
	run := runUnconfined
	if s.box != nil {
		run = s.box.Run
	}
	err := run(ctx, command)
	result := Result{Line: line, Ending: "exit status 0", Output: out.tail.String()}
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case failed:
		result.Ending = exit.Error()
	case errors.Is(err, sandbox.ErrTimeout):
		result.Ending = fmt.Sprintf("stopped at the time limit of %s", command.Timeout)
	case errors.Is(err, errTooMuchOutput):
		result.Ending = "stopped at the output limit of " + humanize.Bytes(out.limit)
		// The last word may be half a credential, which would escape masking.
		result.Output = strings.TrimRightFunc(result.Output, func(r rune) bool { return !unicode.IsSpace(r) })
	case err != nil:
		return Result{}, err
	}
	if out.written > keptOutput {
		result.Output = "[only the end of the output is kept]" + result.Output
	}
	return result, nil
}

// runUnconfined is for a machine without a sandbox.
func runUnconfined(ctx context.Context, c sandbox.Command) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, sandbox.ErrTimeout)
	defer cancel()
	argv := []string{"/bin/sh", "-c", c.Line}
	if runtime.GOOS == "windows" {
		argv = []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", c.Line}
	}
	for _, name := range []string{"PATH", "LANG", "SYSTEMROOT", "COMSPEC", "PATHEXT"} {
		if value, ok := os.LookupEnv(name); ok {
			c.Env = append(c.Env, name+"="+value)
		}
	}
	for _, name := range []string{"HOME", "TMPDIR", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMP"} {
		c.Env = append(c.Env, name+"="+c.Home)
	}
	return proc.Run(ctx, proc.Command{Argv: argv, Dir: c.Dir, Env: c.Env, Stdout: c.Output, Stderr: c.Output})
}

// Close removes the copy.
func (s *Shell) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch == nil {
		return nil
	}
	return s.scratch.remove()
}

// output stops a command that prints more than its limit.
type output struct {
	tail           proc.Tail
	written, limit uint64
	stop           context.CancelCauseFunc
}

func (o *output) Write(p []byte) (int, error) {
	room := o.limit - min(o.written, o.limit)
	if o.written += uint64(len(p)); o.written > o.limit {
		o.stop(errTooMuchOutput)
	}
	_, err := o.tail.Write(p[:min(uint64(len(p)), room)])
	return len(p), err
}

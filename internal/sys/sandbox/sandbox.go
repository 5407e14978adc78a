// Package sandbox runs a stranger's code so that it sees one folder and the
// machine's toolchains, and nothing else of the user's.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
)

// probeTimeout leaves time to pull an image.
const probeTimeout = 5 * time.Minute

// ErrTimeout says that a command was stopped at its time limit.
var ErrTimeout = errors.New("the time limit was reached")

// A Command is a shell command line, and all that it is given.
type Command struct {
	Line    string
	Dir     string // where it runs and may write, except in .git
	Home    string // a scratch folder that it gets as its home
	Env     []string
	Timeout time.Duration
	Output  io.Writer // gets stdout and stderr

	// Network gives it a proxy to public addresses and the user's registries, and
	// the variables that name them. But see [Sandbox.FiltersNetwork].
	Network bool
	// Refused, if set, is told before Run returns which hosts the proxy refused, if any.
	Refused func(hosts []string)
}

// A Sandbox is a way to confine commands that was seen to work on this machine.
type Sandbox struct{ engine engine }

// An engine is one of the programs that confine.
type engine interface {
	// run starts process, whose Argv is that of a shell, within c's bounds. The proxy
	// is nil for a command without a network.
	run(ctx context.Context, c Command, process proc.Command, proxy *egress.Proxy) error
	// remedy tells the user what to do about a failed probe.
	remedy(failure error) string
}

// useImage is the remedy wherever the system's own sandbox fails.
const useImage = "set image in a checks block to use Docker or Podman"

// Open returns a container sandbox for an image, and the system's own for none.
// The error tells the user why there is no sandbox.
func Open(ctx context.Context, image string) (*Sandbox, error) {
	var e engine
	var err error
	switch {
	case image != "":
		e, err = newContainer(image)
	case runtime.GOOS == "linux":
		e, err = newBubblewrap(ctx)
	case runtime.GOOS == "darwin":
		e = seatbelt{findToolchains(ctx)}
	default:
		err = errors.New("this system has no sandbox; " + useImage)
	}
	if err != nil {
		return nil, err
	}
	s := &Sandbox{e}
	if err := s.probe(ctx); err != nil {
		return nil, fmt.Errorf("%s does not work here: %w; %s", e, err, e.remedy(err))
	}
	return s, nil
}

// probe checks that a command can write in its folder, and not read beside it.
func (s *Sandbox) probe(ctx context.Context) error {
	temp, err := home.NewTemp("probe")
	if err != nil {
		return err
	}
	defer temp.Remove()
	dir, home, canary := filepath.Join(temp.Dir, "dir"), filepath.Join(temp.Dir, "home"), filepath.Join(temp.Dir, "canary")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.Mkdir(home, 0o700), os.WriteFile(canary, nil, 0o600)); err != nil {
		return err
	}
	output := proc.Tail{Limit: 500}
	err = s.Run(ctx, Command{
		Line: `if cat "$CANARY" 2>/dev/null; then echo it does not confine; exit 1; fi; : >written`,
		Dir:  dir, Home: home, Env: []string{"CANARY=" + canary}, Timeout: probeTimeout, Output: &output,
	})
	if err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(output.String()))
	}
	_, err = os.Stat(filepath.Join(dir, "written"))
	return err
}

// supervisor runs its argument with limits on processes (dash and bash name that
// one differently) and on the size of a file, 4 GiB. Its input closes when
// mergelens ends, even if that is killed, and it then kills its process group.
const supervisor = `exec 3<&0 </dev/null
(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
{ ulimit -c 0; ulimit -f 8388608; ulimit -u 8192 || ulimit -p 8192; } 2>/dev/null
/bin/sh -c "$1" 3<&-`

// Run waits for the command and ends all that it started. The error is an
// [os/exec.ExitError] if the command failed, and [ErrTimeout] if it took too long.
func (s *Sandbox) Run(ctx context.Context, c Command) (err error) {
	if c.Dir, err = writable(c.Dir); err != nil {
		return err
	}
	if c.Home, err = writable(c.Home); err != nil {
		return err
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	defer held.Close()

	var proxy *egress.Proxy
	if c.Network {
		proxy = egress.New(os.Environ())
		defer reportRefusals(proxy, c)
	} else {
		c.Env = append(egress.Settings(os.Environ()).Offline(), c.Env...)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, ErrTimeout)
	defer cancel()
	return s.engine.run(ctx, c, proc.Command{
		Argv:  []string{"/bin/sh", "-c", supervisor, "sh", c.Line},
		Stdin: lifeline, Stdout: c.Output, Stderr: c.Output,
	}, proxy)
}

// Workdir returns the path by which a command that runs in dir knows it.
func (s *Sandbox) Workdir(dir string) string {
	if _, isContainer := s.engine.(container); isContainer {
		return containerDir
	}
	return home.RealPath(dir)
}

// writable returns the real path of a folder that a command may be given.
func writable(dir string) (string, error) {
	dir = home.RealPath(dir)
	if !filepath.IsAbs(dir) || within(userHome(), dir) {
		return "", fmt.Errorf("%q cannot be given to a sandbox: it must be an absolute path that does not hold your home", dir)
	}
	return dir, nil
}

// hasGit reports whether dir is a checkout, whose hooks and settings would later
// act outside the sandbox. A link named .git may lead anywhere, so it is not one.
func hasGit(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && (info.IsDir() || info.Mode().IsRegular())
}

func userHome() string {
	dir, _ := os.UserHomeDir() // without one there is none to hide
	return home.RealPath(dir)
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// reportRefusals tells what the proxy refused, since a package manager may only print a status.
func reportRefusals(proxy *egress.Proxy, c Command) {
	refused := proxy.Refused()
	if len(refused) == 0 {
		return
	}
	if c.Output != nil {
		fmt.Fprintf(c.Output, "\nmergelens refused %s: the sandbox reaches only public addresses and the registries that your environment names.\n",
			strings.Join(refused, ", "))
	}
	if c.Refused != nil {
		c.Refused(refused)
	}
}

// FiltersNetwork reports whether a command's network is only the proxy. If not,
// it can reach the user's local network too.
func (s *Sandbox) FiltersNetwork() bool {
	_, isContainer := s.engine.(container)
	return !isContainer
}

// HasLoopback reports whether a command can listen on local ports, and connect to
// them. On macOS they would be the user's own, so they are refused.
func (s *Sandbox) HasLoopback() bool {
	_, isSeatbelt := s.engine.(seatbelt)
	return !isSeatbelt
}

package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
)

const (
	containerDir  = "/sandbox/src"
	containerHome = "/sandbox/home"

	removeTimeout = 30 * time.Second
)

// containerPrograms come in the order of preference.
var containerPrograms = []string{"podman", "docker"}

// container confines with Docker or Podman. The toolchains are the image's.
type container struct {
	program, image string
	user           string // uid:gid, so that what it writes can be removed; empty on Windows
}

func newContainer(image string) (engine, error) {
	var user string
	if os.Getuid() >= 0 {
		user = fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
	}
	for _, program := range containerPrograms {
		if _, err := exec.LookPath(program); err == nil {
			return container{program, image, user}, nil
		}
	}
	return nil, errors.New("image needs Docker or Podman, and neither is on PATH")
}

func (e container) String() string { return e.program }

func (e container) remedy(error) string {
	return "check that " + e.program + " is running, and that the image exists and has /bin/sh"
}

func (e container) run(ctx context.Context, c Command, process proc.Command, proxy *egress.Proxy) error {
	if proxy != nil {
		c.Env = slices.Concat(proxy.Settings.Unfiltered(), c.Env)
	}
	name := "mergelens-" + strings.ToLower(rand.Text())
	defer e.remove(ctx, name)
	process.Argv = e.arguments(name, c, process.Argv)
	process.Env = os.Environ() // for the client, which hands none of it on
	return proc.Run(ctx, process)
}

// remove ends a container whose client was stopped.
func (e container) remove(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	_ = proc.Run(ctx, proc.Command{Argv: []string{e.program, "rm", "--force", name}, Env: os.Environ()}) // most are gone already
}

func (e container) arguments(name string, c Command, shell []string) []string {
	args := []string{
		e.program, "run", "--rm", "--interactive", "--init", "--name=" + name, "--log-driver=none",
		"--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=8192",
		"--tmpfs=/tmp:exec,mode=1777,size=" + memoryFolderSize, "--workdir=" + containerDir,
		"--volume=" + c.Dir + ":" + containerDir, "--volume=" + c.Home + ":" + containerHome,
	}
	if hasGit(c.Dir) {
		args = append(args, "--volume="+filepath.Join(c.Dir, ".git")+":"+containerDir+"/.git:ro")
	}
	if !c.Network {
		args = append(args, "--network=none")
	}
	if e.user != "" {
		args = append(args, "--user="+e.user)
	}
	if e.program == "podman" {
		args = append(args, "--userns=keep-id")
	}
	// Both clients would add the user's proxies, with their passwords.
	for _, proxy := range []string{"http_proxy", "https_proxy", "ftp_proxy", "all_proxy"} {
		args = append(args, "--env="+proxy+"=", "--env="+strings.ToUpper(proxy)+"=")
	}
	for _, variable := range slices.Concat([]string{"HOME=" + containerHome}, c.Env) {
		args = append(args, "--env="+variable)
	}
	return slices.Concat(args, []string{"--entrypoint=" + shell[0], "--", e.image}, shell[1:])
}

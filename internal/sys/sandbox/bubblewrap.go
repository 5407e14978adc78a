package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
)

// memoryFolderSize bounds /tmp and /dev/shm, in bytes.
const memoryFolderSize = "2147483648"

// bridgePath is where a sandbox with a network has this program.
const bridgePath = "/mergelens"

// linuxSettings are the files of /etc that toolchains need. The rest may hold
// credentials.
var linuxSettings = []string{
	"alternatives", "ld.so.*", "passwd", "group", "nsswitch.conf", "hosts", "localtime", "os-release",
	"protocols", "services", "mime.types", "fonts", "python3*", "java*", "maven/m2.conf", "maven/logging",
	"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies",
	"pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf",
}

// bubblewrap confines with Linux namespaces.
type bubblewrap struct {
	program string
	tools   toolchains
}

func newBubblewrap(ctx context.Context) (engine, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("there is no sandbox; install bubblewrap, or " + useImage)
	}
	return bubblewrap{program, findToolchains(ctx)}, nil
}

func (bubblewrap) String() string { return "bubblewrap (0.8 or later, with user namespaces)" }

func (bubblewrap) remedy(failure error) string {
	if said := failure.Error(); strings.Contains(said, "setting up uid map: Permission denied") || strings.Contains(said, "Failed RTM_NEWADDR") {
		return "on Ubuntu 24.04, AppArmor causes this: install apparmor-profiles, copy /usr/share/apparmor/extra-profiles/bwrap-userns-restrict " +
			"to /etc/apparmor.d and run `sudo systemctl reload apparmor`, or " + useImage
	}
	return "update bubblewrap and allow user namespaces, or " + useImage
}

func (b bubblewrap) run(ctx context.Context, c Command, process proc.Command, proxy *egress.Proxy) error {
	launcher := slices.Concat([]string{b.program}, b.arguments(c))
	// Not --setenv: the command can read the environment of bubblewrap itself.
	process.Env = slices.Concat(b.tools.environment(), []string{"HOME=" + c.Home, "LANG=C.UTF-8"}, c.Env)
	seal := []string{"--remount-ro", "/", "--chdir", c.Dir, "--"}
	if proxy == nil {
		process.Argv = slices.Concat(launcher, seal, process.Argv)
		return proc.Run(ctx, process)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return runBridged(ctx, slices.Concat(launcher, []string{"--ro-bind", self, bridgePath}, seal), process, proxy)
}

// arguments never mount at or from a path that an earlier command could have
// turned into a link.
func (b bubblewrap) arguments(c Command) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL",
		"--die-with-parent", "--new-session", "--hostname", "localhost",
		"--proc", "/proc", "--dev", "/dev",
		"--size", memoryFolderSize, "--tmpfs", "/dev/shm", "--remount-ro", "/dev",
		"--size", memoryFolderSize, "--tmpfs", "/tmp",
	}
	for _, dir := range systemFolders {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	for _, pattern := range linuxSettings {
		paths, _ := filepath.Glob("/etc/" + pattern) // the patterns are valid
		for _, path := range paths {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	var covered []string
	for _, dir := range b.tools.hidden {
		if _, err := os.Stat(dir); err == nil {
			args, covered = append(args, "--tmpfs", dir), append(covered, "--remount-ro", dir)
		}
	}
	for _, path := range b.tools.paths {
		args = append(args, "--ro-bind-try", path, path)
	}
	args = append(args, "--bind", c.Home, c.Home, "--bind", c.Dir, c.Dir)
	if hasGit(c.Dir) {
		args = append(args, "--ro-bind", c.Dir+"/.git", c.Dir+"/.git")
	}
	return slices.Concat(args, covered)
}

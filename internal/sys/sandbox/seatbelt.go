package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
)

// seatbeltBase leaves out the keychain, the pasteboard, Launch Services, and the
// sysctl that gives the environment of other processes.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read-metadata)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))
`

// seatbeltNetwork is for a command with a network, which may connect to the ports
// of its proxy and of the user's registries on the loopback. That is the host's
// own on macOS, so no command gets more of it. trustd checks certificates.
const seatbeltNetwork = `(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent"))
`

var macFolders = []string{
	"/System/Library", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/Library/Developer/CommandLineTools",
	"/Library/Java/JavaVirtualMachines", "/Library/Frameworks/Python.framework", "/Applications/Xcode.app",
	"/private/var/db/timezone", "/private/var/db/dyld", "/private/var/select", "/private/var/run/resolv.conf",
	"/private/etc/ssl/cert.pem", "/private/etc/ssl/openssl.cnf", "/private/etc/hosts", "/private/etc/services", "/private/etc/protocols",
	"/opt/homebrew/etc/ca-certificates", "/opt/homebrew/etc/openssl@3/openssl.cnf",
}

// seatbelt confines with macOS's sandbox-exec.
type seatbelt struct{ tools toolchains }

func (seatbelt) String() string { return "sandbox-exec" }

func (seatbelt) remedy(error) string { return useImage }

func (s seatbelt) run(ctx context.Context, c Command, process proc.Command, proxy *egress.Proxy) error {
	var ports []uint16
	if proxy != nil {
		serving, stop := context.WithCancel(ctx)
		defer stop()
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return fmt.Errorf("start the sandbox's proxy: %w", err)
		}
		go proxy.Serve(serving, listener)
		c.Env = slices.Concat(c.Env, proxy.Settings.Through(listener.Addr().String()))
		ports = append(ports, netip.MustParseAddrPort(listener.Addr().String()).Port())
		for at := range proxy.Settings.LoopbackRegistries() {
			ports = append(ports, at.Port())
		}
	}
	process.Argv = slices.Concat([]string{"/usr/bin/sandbox-exec", "-p", s.profile(c, ports...)}, process.Argv)
	process.Env = slices.Concat(s.tools.environment(), []string{"HOME=" + c.Home, "TMPDIR=" + c.Home, "LANG=en_US.UTF-8"}, c.Env)
	process.Dir = c.Dir
	return proc.Run(ctx, process)
}

// profile relies on the last matching rule winning.
func (s seatbelt) profile(c Command, ports ...uint16) string {
	profile := seatbeltBase +
		rule("allow file-read* file-map-executable", slices.Concat(systemFolders, macFolders)...) +
		rule("deny file-read* file-map-executable", s.tools.hidden...) +
		rule("allow file-read* file-map-executable", s.tools.paths...) +
		rule("allow file-read* file-map-executable file-write*", c.Dir, c.Home) +
		rule("deny file-write*", c.Dir+"/.git") +
		// A folder swapped for a link would give the next command its target.
		fmt.Sprintf("(deny file-write-unlink (literal %s %s))\n", quote(c.Dir), quote(c.Home))
	if c.Network {
		profile += seatbeltNetwork
	}
	var outbound strings.Builder
	for _, port := range ports {
		fmt.Fprintf(&outbound, "(allow network-outbound (remote tcp \"localhost:%d\"))\n", port)
	}
	return profile + outbound.String()
}

// rule is empty for no paths, since a rule without any covers all.
func rule(action string, paths ...string) string {
	if len(paths) == 0 {
		return ""
	}
	var b strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&b, " (subpath %s)", quote(path))
	}
	return "(" + action + b.String() + ")\n"
}

func quote(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"`
}

package checks

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// Exit statuses: a shell's for a program that is missing, and git's for a fatal error.
const (
	notFound = 127
	gitFatal = 128
)

// Each alternative is the start of a tool's own error line, since the name of a
// test, or what it logs, can hold any words.
const (
	lacksProgram = `g?make(\[\d+\])?: \*\*\* \[.*\] Error 127$` +
		`|\S*python[\d.]*: No module named (pytest|pylint|mypy|pyright)$` +
		`|error: (no such command: .clippy|'cargo-clippy' is not installed)`
	lacksToolchain = `go: .*\(running go .*GOTOOLCHAIN=local\)` +
		`|(Error: |level=error ).*is lower than the targeted Go version` +
		`|error: (package .* requires rustc \d|rustc \S+ is not supported by)` +
		`|(\[ERROR\] .*|[ >]*error: )release version \d+ not supported`
	lacksNetwork = `(go: |\S+\.go:\d+:\d+: |\t\S+@\S+: ).*disabled by GOPROXY=off$` +
		`|\[ERROR\] .*Cannot access .* in offline mode` +
		`|[ >]*No cached .* available for offline mode` +
		`|As a reminder, you're using offline mode|note: offline mode \(via ` +
		`|(panic| +\S+\.go:\d+): .*(dial|listen) tcp\d? \S+: (bind|connect): operation not permitted` +
		`| *(Error: |error: ')(listen|connect) EPERM`
	// macOS refuses every socket with EPERM. These are that error in Python, Rust, Java, Ruby, Go and Node.
	lacksLoopback = `(E +|(FAILED|ERROR) \S+ - )?[\w.]*(Error|Exception): (.*[(<:] ?|<urlopen error )?\[Errno 1\] ` +
		`|.*(Os \{ code: 1, kind: PermissionDenied|Operation not permitted \(os error 1\))` +
		`|.*java\.net\.\w+Exception: Operation not permitted` +
		`|.*Errno::EPERM\b` +
		`|.*\b(dial|listen) (tcp|udp|unix)\d? \S+: (bind|connect|socket): operation not permitted` +
		`|.*\b(listen|connect|bind) EPERM\b`
	lacksSpace = `.*(?:(?:write|mkdir) \S+: no space left on device|ENOSPC: no space left|\[Errno 28\] No space left|No space left on device \(os error)`

	brokenManifest = `npm (ERR!|error) (code EJSONPARSE|.*lock\.json.* in sync)` +
		`|error Your lockfile needs to be updated|\W*ERR_PNPM_OUTDATED_LOCKFILE` +
		`|go: errors parsing go\.mod|(go: )?(\S+: )?verifying .*checksum mismatch` +
		`|(error:)? +failed to parse manifest|\[ERROR\] COMPILATION ERROR`
)

// These are looked for in what a runner prints about one test, below its name.
const (
	beyondSandbox = `getaddrinfo (ENOTFOUND|EAI_AGAIN)|connect ENETUNREACH|(connect: n|\] N)etwork is unreachable|dial tcp: lookup ` +
		`|Temporary failure in name resolution|failed to lookup address information|nodename nor servname provided` +
		`|executable file not found in \$PATH|spawn(Sync)? [\w.-]+ ENOENT|fatal: not a git repository` +
		`|Cannot connect to the Docker daemon|Executable doesn't exist at|Could not find Chrom` +
		`|Could not locate the bindings file|No native build was found` // package scripts, which build these, do not run
	// A server that does not answer may be a database, or one that the change broke.
	refusedConnection = `connect ECONNREFUSED|(connect: c|\] C)onnection refused`
)

// environmentCause says why a failure is not the author's, if it is not.
func (r *runner) environmentCause(ctx context.Context, in folder, check pr.Check, status int, network bool) string {
	says := func(line string) bool { return regexp.MustCompile(`(?m)^(?:` + line + `)`).MatchString(check.Output) }
	switch {
	case r.refused[r.installer(in)] != nil:
		return plain(fmt.Sprintf("the install step was refused %s; it reaches only public addresses and the registries that your environment names, as in MERGELENS_REGISTRIES",
			strings.Join(r.refused[r.installer(in)], ", ")))
	case r.uninstalled[r.installer(in)]:
		return "its dependencies could not be installed"
	case status == notFound, says(lacksProgram):
		return "a program that it needs is not in the sandbox"
	case says(lacksToolchain):
		return "it needs a newer toolchain than the sandbox has"
	case says(lacksSpace):
		return "the disk is full"
	// Many builds ask git for a version and go on without one, so its status must show too.
	case says(`fatal: not a git repository`) && (status == gitFatal || says(`.*(\] Error|exit status|status:) 128\b`)):
		return "it needs git's history, which the sandbox does not have"
	case check.Step != pr.Install:
		if says(lacksNetwork) {
			return "it needs a network, which tests and lint do not get"
		}
		if !r.loopback && says(lacksLoopback) {
			return "it needs a local port, or something else that the macOS sandbox refuses; set image in a checks block to run it in a container"
		}
		if r.projects[in].partial && r.Settings.Install.Command == "" && r.lacksModule(ctx, check.Output) {
			return "it needs a module, and not every requirement could be installed; set install in a checks block"
		}
		return ""
	case !network:
		return r.whyOffline()
	case says(brokenManifest):
		return ""
	default: // a private registry or an outage is likelier than a fault in the change
		return "the dependencies could not be installed"
	}
}

// beyondExport says what a change brings that the sandbox may not follow, if anything.
// The base then works here and the head does not, through no fault of the author's.
func beyondExport(files []*snapshot.File) string {
	minimum := regexp.MustCompile(`^\s*(?:"node": *"|requires-python *=|python_requires *=)`)
	raises := func(l pr.Line) bool { return l.Base == 0 && minimum.MatchString(l.Text) }
	for _, f := range files {
		manifest := slices.Contains([]string{"package.json", "pyproject.toml", "setup.py", "setup.cfg"}, path.Base(f.Path))
		switch {
		case f.Status == snapshot.Deleted:
		case strings.Contains(f.Skipped, "submodule"), strings.Contains(f.Skipped, "LFS"):
			return "the change has a submodule or an LFS file, whose content the sandbox does not have"
		case manifest && f.Status == snapshot.Modified && slices.ContainsFunc(f.Hunks, func(h snapshot.Hunk) bool { return slices.ContainsFunc(h.Lines, raises) }):
			return "the change asks for another version of Node or Python, which the sandbox may not have"
		}
	}
	return ""
}

// lacksModule reports whether Python missed a module that is not the project's
// own, and was not before the change either.
func (r *runner) lacksModule(ctx context.Context, output string) bool {
	own := map[string]bool{}
	for _, side := range []pr.Side{pr.BaseSide, pr.HeadSide} {
		paths, _ := r.Snapshot.List(ctx, side, "") // loadTree has reported what would fail here
		for _, file := range paths {
			if module, ok := strings.CutSuffix(file, ".py"); ok {
				for name := range strings.SplitSeq(module, "/") {
					own[name] = true
				}
			}
		}
	}
	missing := regexp.MustCompile(`(?m)^(?:(?:E +)?ModuleNotFoundError: No module named|\S+ E0401: Unable to import) '(\w+)`)
	return slices.ContainsFunc(missing.FindAllStringSubmatch(output, -1), func(m []string) bool { return !own[m[1]] })
}

// whyOffline says why the install step gets no network. It is empty if it gets one.
func (s *session) whyOffline() string {
	switch {
	case s.Past && s.floats:
		return "a past change gets no network to install from here, because the newest packages could include a later release of the project"
	case s.Fork && !s.Settings.ForkNetwork:
		return "a fork's pull request gets no network to install from; fork_network in a checks block allows it"
	case !s.box.FiltersNetwork() && !s.Settings.ImageNetwork:
		return "a container gets no network to install from, since it could reach your local network; image_network in a checks block allows it"
	default:
		return ""
	}
}

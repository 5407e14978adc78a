package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/proc"
)

const askTimeout = 10 * time.Second

// systemFolders hold what the system's package managers install.
var systemFolders = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/opt", "/opt/homebrew/Cellar",
	"/home/linuxbrew/.linuxbrew/lib", "/home/linuxbrew/.linuxbrew/opt", "/home/linuxbrew/.linuxbrew/Cellar",
}

// A toolchain is a program that needs the folders that it was installed with.
type toolchain struct {
	program string
	// ask are the arguments that make it print where it is installed, which sees
	// through a version manager's shim. Without any, its own place tells.
	ask []string
	// marker is a pattern that shows a folder to be its installation.
	marker string
	// parts are what it needs of that folder. Settings, with their tokens, lie beside them.
	parts []string
}

var knownToolchains = []toolchain{
	{"go", []string{"env", "GOROOT"}, "pkg/tool", []string{"bin", "pkg", "src", "lib", "misc", "go.env", "VERSION"}},
	{"node", []string{"-p", "path.resolve(process.execPath, '../..')"}, "include/node", []string{"bin", "lib", "include"}},
	{"python3", []string{"-I", "-c", "import sys; print(sys.base_prefix)"}, "lib*/python3*", []string{"bin", "lib", "lib64", "include"}},
	{"rustc", []string{"--print", "sysroot"}, "lib/rustlib", []string{"bin", "lib", "libexec"}},
	{"java", nil, "lib/modules", []string{"bin", "lib", "conf", "release"}},
	{"mvn", nil, "boot/plexus*", []string{"bin", "boot", "lib", "conf/logging"}},
	{"gradle", nil, "lib/gradle*", []string{"bin", "lib"}},
	{program: "golangci-lint"},
	{program: "ruff"},
	{program: "pnpm"},
	{program: "make"},
}

// toolchains are what a command may read of this machine, beyond systemFolders.
type toolchains struct {
	paths  []string // files and folders
	bins   []string // the start of PATH
	hidden []string // what it may not read within systemFolders
}

func findToolchains(ctx context.Context) toolchains {
	t := toolchains{hidden: []string{"/usr/etc", "/usr/local/etc", "/usr/local/var", "/usr/src", "/usr/local/src"}}
	homeDir := userHome()
	if isSystem(homeDir) {
		t.hidden = append(t.hidden, homeDir)
	}
	for _, known := range knownToolchains {
		if program, err := exec.LookPath(known.program); err == nil {
			t.add(known, home.RealPath(program), known.prefix(ctx, program), homeDir)
		}
	}
	return t
}

// add exposes a toolchain's parts, or only the program where it shares its
// folder with whatever else the user keeps there.
func (t *toolchains) add(known toolchain, program, prefix, home string) {
	marks, _ := filepath.Glob(filepath.Join(prefix, known.marker))
	shared := within(home, prefix) || prefix == filepath.Join(home, ".local")
	bin, paths := filepath.Dir(program), []string{program}
	switch {
	case known.marker != "" && len(marks) > 0 && !shared:
		bin, paths = filepath.Join(prefix, "bin"), nil
		for _, part := range known.parts {
			paths = append(paths, filepath.Join(prefix, part))
		}
	case filepath.Base(program) != known.program || filepath.Base(bin) == "shims":
		return // it would need its version manager
	}
	if !slices.Contains(systemPath, bin) && !slices.Contains(t.bins, bin) {
		t.bins = append(t.bins, bin)
	}
	for _, path := range paths {
		if !isSystem(path) || within(path, home) {
			t.paths = append(t.paths, path)
		}
	}
}

// prefix returns the folder in which a program is installed. It asks the user's
// own program, in a folder where no project can choose another.
func (k toolchain) prefix(ctx context.Context, program string) string {
	if k.ask != nil {
		ctx, cancel := context.WithTimeout(ctx, askTimeout)
		defer cancel()
		env := append(os.Environ(), "RUSTUP_AUTO_INSTALL=0")
		out, err := proc.Output(ctx, proc.Command{Argv: append([]string{program}, k.ask...), Dir: "/", Env: env})
		if dir := strings.TrimSpace(string(out)); err == nil && filepath.IsAbs(dir) {
			return home.RealPath(dir)
		}
	}
	return filepath.Dir(filepath.Dir(home.RealPath(program)))
}

var systemPath = []string{"/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"}

func (t toolchains) environment() []string {
	return []string{"PATH=" + strings.Join(slices.Concat(t.bins, systemPath), ":")}
}

func isSystem(path string) bool {
	return slices.ContainsFunc(systemFolders, func(dir string) bool { return within(path, dir) })
}

// Needs are what [Open] takes from its caller's environment.
type Needs struct {
	Programs  []string // looked up on the PATH; any may be missing
	Variables []string // that tell those programs where their files are, or which version to run
}

// NeedsOf returns the needs of the sandbox for an image, or of the system's own for none.
func NeedsOf(image string) Needs {
	if image != "" {
		return Needs{containerPrograms, []string{"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "CONTAINER_HOST"}}
	}
	needs := Needs{Variables: []string{
		"GOROOT", "GOENV_ROOT", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "CARGO_HOME", "PYENV_ROOT", "PYENV_VERSION", "NODENV_ROOT", "VOLTA_HOME",
		"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "MISE_CONFIG_DIR",
	}}
	for _, known := range knownToolchains {
		needs.Programs = append(needs.Programs, known.program)
	}
	if runtime.GOOS == "linux" {
		needs.Programs = append(needs.Programs, "bwrap")
	}
	return needs
}

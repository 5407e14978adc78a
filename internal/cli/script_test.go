package cli_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mergelens/mergelens/internal/cli"
	"github.com/mergelens/mergelens/internal/review/analysis/arch/imports"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/sandbox"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/noon"
)

// TestMain makes the test binary act as mergelens. The scripts start it hundreds of times,
// so a test that imports a package with a slow start, such as githubtest, belongs in e2e.
func TestMain(m *testing.M) {
	sandbox.Bridge()
	imports.ServeParser()
	testscript.Main(m, map[string]func(){"model": model, "mergelens": func() {
		time.Local = noon.Zone()
		os.Exit(cli.Run(context.Background(), cli.Process{
			Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Clock: clock.System{},
		}))
	}})
}

// TestScripts runs testdata/*.txtar, each with a home of its own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, "USERPROFILE="+env.WorkDir, "GIT_CONFIG_NOSYSTEM=1")
			return os.WriteFile(filepath.Join(env.WorkDir, ".gitconfig"), []byte(gittest.Config), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "branch": branch, "resave": resave},
	})
}

// exits CODE ARGS... runs mergelens, and checks its exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("mergelens", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// branch REPO NAME FILE commits a file to a branch, making either if need be.
func branch(ts *testscript.TestScript, _ bool, args []string) {
	repo, name, file := args[0], args[1], args[2]
	git := func(args ...string) error { return ts.Exec("git", append([]string{"-C", repo}, args...)...) }
	if _, err := os.Stat(ts.MkAbs(repo)); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "--template=", "-b", "main", repo))
		ts.Check(git("commit", "-q", "--allow-empty", "-m", "Start"))
	}
	if git("checkout", "-q", name) != nil {
		ts.Check(git("checkout", "-q", "-b", name, "main"))
	}
	// The markers are spelled oddly in the scripts, so that no tool takes them for real.
	text := strings.NewReplacer("<7", "<<<<<<<", "=7", "=======", ">7", ">>>>>>>").Replace(ts.ReadFile(file))
	ts.Check(os.WriteFile(ts.MkAbs(filepath.Join(repo, filepath.Base(file))), []byte(text), 0o600))
	ts.Check(git("add", "."))
	ts.Check(git("commit", "-q", "-m", "Change "+filepath.Base(file)))
}

// resave FILE rewrites a file as Windows editors save it: with a BOM and CRLF.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := "\uFEFF" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

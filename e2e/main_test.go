// Package e2e runs the built binary as a user would: against the GitHub stand-in
// always, and under `make e2e` against real Gitea and the real reviewer CLIs.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
)

var binary string

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == relayArgument {
		os.Exit(relay(os.Args[2], os.Args[3]))
	}
	// Much of the time goes in waiting for servers and child processes.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	if flag.Parse(); testing.Short() {
		fmt.Println("skipped with -short; run `make e2e`")
		return
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "mergelens-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	defer giteatest.Stop()
	binary = filepath.Join(dir, "mergelens.exe")
	build := proc.Command{Argv: []string{"go", "build", "-overlay=testdata/overlay.json", "-ldflags=-s -w", "-o", binary, "../cmd/mergelens"}, Env: os.Environ()}
	if _, err := proc.Output(context.Background(), build); err != nil {
		return err
	}
	if code := m.Run(); code != 0 {
		return fmt.Errorf("tests exited with %d", code)
	}
	return nil
}

// folderWithBinary returns a folder in which a shell finds the binary as mergelens.
func folderWithBinary(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Symlink(binary, filepath.Join(dir, "mergelens")); err != nil {
		t.Fatal(err)
	}
	return dir
}

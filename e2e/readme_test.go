//go:build !windows

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmeShowsWhatTheDemoPrints(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "the user's demo")
	demo := exec.CommandContext(t.Context(), "sh", "../examples/demo.sh", folderWithBinary(t), "rules", folder)
	demo.Env = cleanEnv(t.TempDir())
	output, err := demo.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// Its last line is a command, which lists the inbox where there is no terminal.
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	inbox := exec.CommandContext(t.Context(), "sh", "-c", lines[len(lines)-1])
	inbox.Env = demo.Env
	if list, err := inbox.CombinedOutput(); err != nil || !strings.Contains(string(list), "shop#refunds") {
		t.Errorf("%s does not list the waiting draft: %v\n%s", lines[len(lines)-1], err, list)
	}
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	sample := regexp.MustCompile("(?s)```\\w*\n(\\$ mergelens plan\n.*?)```").FindSubmatch(readme)
	if sample == nil {
		t.Fatal("the README has no sample that starts with `mergelens plan`")
	}
	anyCommit := func(text []byte) string {
		return regexp.MustCompile(`\b[0-9a-f]{7}\b`).ReplaceAllString(string(text), "COMMIT")
	}
	rest := anyCommit(output)
	for line := range strings.Lines(anyCommit(sample[1])) {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.TrimSuffix(line, "\n")); !found {
			t.Fatalf("the demo does not print %q at that point:\n%s", line, output)
		}
	}
}

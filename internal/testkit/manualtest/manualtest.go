// Package manualtest keeps the generated parts of the manual current.
package manualtest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/reference")

// CheckGenerated compares one generated part of a page with want, or rewrites it.
func CheckGenerated(t *testing.T, path, part, want string) {
	t.Helper()
	start, end := "<!-- Generated from the code: "+part+". See CONTRIBUTING.md. -->\n\n", "<!-- End of the generated part. -->\n"
	before, rest, _ := strings.Cut(ReadPage(t, path), start)
	got, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s has no generated part %q", path, part)
	case got == want:
	case *update:
		if err := os.WriteFile(path, []byte(before+start+want+end+after), 0o600); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s is out of date. Run `go test ./internal/cli ./internal/spec -run Reference -update`.", path)
	}
}

// ReadPage returns the text of a page.
func ReadPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

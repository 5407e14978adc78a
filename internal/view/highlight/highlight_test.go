package highlight_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/view/highlight"
)

func TestLines(t *testing.T) {
	long := strings.Repeat("if ", highlight.MaxLine)
	source := []string{"/* a", "if */", long, "", "\tif\x1b"}
	want := []string{"\x1b[2m/* a\x1b[m", "\x1b[2mif */\x1b[m", long, "", "    \x1b[35mif\x1b[m\ufffd"}
	for i, line := range highlight.Lines("dir/a.go", source) {
		if line.String() != want[i] {
			t.Errorf("line %d is %q, want %q", i, line, want[i])
		}
	}
	if got := highlight.Lines("a.unknown", []string{"if"})[0].String(); got != "if" {
		t.Errorf("a file of no known language is %q", got)
	}
}

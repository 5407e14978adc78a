package lazy_test

import (
	"testing"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

func TestAPatternIsCompiledOnceOnFirstUse(t *testing.T) {
	lazy.Compile(`(`) // compiling this would panic

	digits := lazy.Compile(`\d+`)
	first := digits.Get()
	if got := first.FindString("pull 12"); got != "12" {
		t.Errorf("found %q, want 12", got)
	}
	if digits.Get() != first {
		t.Error("the pattern was compiled again")
	}
}

package history_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/snapshot/history"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestBlamesOnlyAChangeThatMadeTheMistake(t *testing.T) {
	slow.Test(t)
	const fix = "Fix the total"
	counted := strings.Replace(good, "len(items)", "len(items) - 2", 1)
	renamed := strings.ReplaceAll(good, "count", "size")
	guarded := strings.Replace(good, "return sum(items[:count])", "if count: return sum(items[:count]) + 1", 1)
	typed := good + "limit: Optional[str] = None\n"
	logged := strings.Replace(good, "    check", "    record(items)\n    check", 1)
	for _, test := range []struct {
		name, title, changed, fix, mended string
		want                              int
	}{
		{"an edit", "Skip the footer", bad, fix, counted, 1},
		{"a clean-up", "Clean up", bad, fix, counted, 0},
		{"a clean-up that the fix undoes", "Clean up", bad, fix, good, 1},
		{"a new name", "Speak of sizes", renamed, fix, strings.Replace(renamed, "check(size)", "check(items)", 1), 0},
		{"an edit on both sides of the fault", "Skip an empty order", guarded, fix, strings.Replace(guarded, "sum(", "max(", 1), 0},
		{"a type annotation", "Add a limit", typed, fix, strings.Replace(typed, "[str]", "[int]", 1), 0},
		{"a reverted edit", "Record the items", logged, "Revert it\n\nThis reverts commit HEAD.", good, 1},
		{"a withdrawn feature", "feat: record the items", logged, "Revert it\n\nThis reverts commit HEAD.", good, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit("Start", gittest.Files{"app/total.py": good})
			head := repo.Commit(test.title, gittest.Files{"app/total.py": test.changed})
			repo.Commit(strings.Replace(test.fix, "HEAD", string(head), 1),
				gittest.Files{"app/total.py": test.mended, "test_total.py": "assert total([1]) == 1\n"})
			if found := find(t, repo.Dir, history.Options{}); len(found.Cases) != test.want {
				t.Errorf("want %d cases, got %+v", test.want, found.Cases)
			}
		})
	}
}

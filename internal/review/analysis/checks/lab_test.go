package checks_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
)

func openLab(t *testing.T, j checks.Job) checks.Report {
	t.Helper()
	report, err := checks.Run(t.Context(), j)
	must(t, err)
	t.Cleanup(func() { must(t, report.Lab.Close()) })
	return report
}

func TestATrialLeavesNothingBehind(t *testing.T) {
	needs(t)
	t.Parallel()
	j := script(t, "")
	j.Settings.Install.Command, j.Settings.Test.Command = `echo 1 >"$HOME/cache"; echo 1 >installed`, "true"
	lab := openLab(t, j).Lab
	for side, own := range map[pr.Side]string{pr.HeadSide: "test -e test.sh", pr.BaseSide: "test ! -e test.sh"} {
		for _, trial := range []checks.Trial{
			{
				Files:   map[string]string{"new/a": "a", "old.txt": "changed"},
				Command: `grep a new/a && grep changed old.txt && rm installed && echo 2 >"$HOME/cache" && chmod 0 new`,
			},
			{Command: `test ! -e new && grep old old.txt && grep 1 installed && grep 1 "$HOME/cache" && ` + own},
		} {
			trial.Side = side
			outcome, err := lab.Run(t.Context(), trial)
			if must(t, err); outcome.Status != pr.CheckPassed {
				t.Errorf("%s on the %s: %+v", trial.Command, side, outcome)
			}
		}
	}
}

func TestATrialWritesOnlyInItsCopy(t *testing.T) {
	needs(t)
	t.Parallel()
	outside := t.TempDir()
	lab := openLab(t, script(t, "ln -s "+outside+" out; ln -s "+outside+"/a dangling; ln -s ../home up; ln -s old.txt alias; mkdir dir")).Lab
	for _, name := range []string{"", "dir", "../a", "dir/../../a", filepath.Join(outside, "a"), "out/a", "dangling", "up/a", "alias", ".Git/config"} {
		if _, err := lab.Run(t.Context(), checks.Trial{Files: map[string]string{name: "x"}, Command: "true"}); !errors.Is(err, checks.ErrPath) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
}

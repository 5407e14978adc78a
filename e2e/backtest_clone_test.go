package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestABacktestClonesFromEachForgeAndTheCloneGoesWithConsent(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.model.set(reviewertest.Reports("Nothing is wrong."))
		backtest := func() string {
			base := d.pull.MoveBase(gittest.Files{"b.txt": "right\n"})
			head := d.pull.MoveBase(gittest.Files{"b.txt": "wrong\n"})
			d.write("cases.json", fmt.Sprintf(`{"format_version": "1.0", "cases": [{"name": "wrong", "base": %q, "head": %q,
				"defects": [{"path": "b.txt", "line": 1, "description": "It is wrong."}]}]}`, base.Short(), head.Short()))
			return d.must("backtest", d.repo.Name(), "-cases=cases.json", "-no-confirm", "-auto-approve")
		}
		wantText(t, backtest(), "missed")
		wantText(t, backtest(), "missed") // with commits that the first clone lacks

		cached := func() []string {
			dirs, _ := filepath.Glob(d.path("home/cache/git/*.git"))
			return dirs
		}
		if len(cached()) == 0 {
			t.Fatal("the cache has no clone")
		}
		d.declare("")
		_ = d.start("apply", "-auto-approve").Wait()
		if left := cached(); len(left) > 0 {
			t.Errorf("without consent, the cache still has %v", left)
		}
	})
}

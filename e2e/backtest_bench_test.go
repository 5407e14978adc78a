//go:build unix

package e2e

import (
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/testkit/historytest"
)

// findCases measures the search for 20 cases in 20,000 commits. The oldest case is at the
// start of the history, so all of it is walked.
func (t *table) findCases(b *testing.B) {
	if b.N > 1 {
		return // the first call has measured it
	}
	h := historytest.Generate(b, historytest.Options{Style: historytest.Squash, Bugs: 20, Commits: 20_000})
	h.Git("repack", "-a", "-d", "-f", "-q") // as a clone is
	w := newWorkload(b, 1)
	w.dir = h.Dir

	output := w.run("Found 20 cases", "env", "-u", "MERGELENS_WORKSPACE", t.stopwatch, t.installed, "backtest", "-find", "-last=20")
	// The stopwatch reports the largest process. One git at a time runs beside mergelens,
	// so together they take at most twice that.
	got, target := readStopwatch(b, output), cost{wall: 30 * time.Second, memory: 200 * megabyte}
	got.memory *= 2
	t.add("`backtest -find`, 20 cases in 20,000 commits, once", got, target.String(), got.within(target))
}

//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/sys/proc"
)

const (
	latency  = 50 * time.Millisecond
	ms       = time.Millisecond
	megabyte = 1e6
)

// BenchmarkTargets prints the table of docs/contributing/performance.md, and fails if a target is missed.
func BenchmarkTargets(b *testing.B) {
	t := &table{stopwatch: filepath.Join(b.TempDir(), "stopwatch"), installed: install(b)}
	build := proc.Command{Argv: []string{"go", "build", "-o", t.stopwatch, "../internal/testkit/stopwatch"}, Env: os.Environ()}
	if _, err := proc.Output(b.Context(), build); err != nil {
		b.Fatal(err)
	}
	b.Run("Start-up", t.startUp)
	t.apply(b, idleJob(100), cost{requests: 4, wall: 300 * ms, memory: 40 * megabyte})
	t.apply(b, idleJob(1000), cost{requests: 4, wall: 500 * ms, memory: 40 * megabyte})
	t.apply(b, longHistoryJob(), cost{requests: 4, wall: 500 * ms, memory: 40 * megabyte})
	t.apply(b, watchedJob(), cost{requests: 6, wall: 500 * ms})
	t.apply(b, rereadJob(), cost{requests: 6, wall: 700 * ms})
	t.apply(b, reviewedJob(), cost{requests: 5, wall: 500 * ms})
	t.apply(b, reviewJob(), cost{requests: 10, wall: 1500 * ms})
	b.Run("Inbox", t.inbox)
	b.Run("History", t.history)
	b.Run("Statistics", t.stats)
	b.Run("Backtest", t.findCases)

	fmt.Printf("\n| Work | Requests | Time | CPU time | Peak memory | Target | Met |\n%s|\n%s\n", strings.Repeat("| --- ", 7), &t.rows)
	if t.missed {
		b.Fatal("a target is missed")
	}
}

// install copies the binary, as a package does. Linux can keep a file that the linker
// has just written in such large pages that megabytes count as resident unread.
func install(b *testing.B) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "mergelens")
	if _, err := proc.Output(b.Context(), proc.Command{Argv: []string{"cp", binary, path}, Env: os.Environ()}); err != nil {
		b.Fatal(err)
	}
	return path
}

// A cost is what a run took, or as a target the most that it may, with 0 for no bound.
type cost struct {
	requests  int
	wall, cpu time.Duration
	memory    float64
}

func (c cost) within(target cost) bool {
	return c.wall <= target.wall && c.requests <= cmp.Or(target.requests, c.requests) && c.memory <= cmp.Or(target.memory, c.memory)
}

func (c cost) String() string {
	text := fmt.Sprintf("%d ms", c.wall/ms)
	if c.requests > 0 {
		text = fmt.Sprintf("%d requests, %s", c.requests, text)
	}
	if c.memory > 0 {
		text += fmt.Sprintf(", %.0f MB", c.memory/megabyte)
	}
	return text
}

func medians(runs []cost) cost {
	return cost{
		requests: median(runs, func(c cost) int { return c.requests }),
		wall:     median(runs, func(c cost) time.Duration { return c.wall }),
		cpu:      median(runs, func(c cost) time.Duration { return c.cpu }),
		memory:   median(runs, func(c cost) float64 { return c.memory }),
	}
}

func median[T cmp.Ordered](runs []cost, of func(cost) T) T {
	var values []T
	for _, run := range runs {
		values = append(values, of(run))
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// A table collects the rows, in Markdown.
type table struct {
	stopwatch string
	installed string
	rows      strings.Builder
	missed    bool
}

func (t *table) add(work string, got cost, target string, met bool) {
	t.missed = t.missed || !met
	fmt.Fprintf(&t.rows, "| %s | %d | %d ms | %d ms | %.1f MB | %s | %s |\n",
		work, got.requests, got.wall/ms, got.cpu/ms, got.memory/megabyte, target, map[bool]string{true: "yes", false: "NO"}[met])
}

func (t *table) measure(w *workload, says string, args ...string) cost {
	w.server.SetLatency(latency)
	before := len(w.server.Requests())
	c := readStopwatch(w.tb, w.run(says, append([]string{t.stopwatch, t.installed}, args...)...))
	c.requests = len(w.server.Requests()) - before
	return c
}

func readStopwatch(tb testing.TB, output string) (c cost) {
	tb.Helper()
	_, figures, _ := strings.Cut(output, "stopwatch:")
	if _, err := fmt.Sscan(figures, &c.wall, &c.cpu, &c.memory); err != nil {
		tb.Fatal(err)
	}
	return c
}

func (t *table) startUp(b *testing.B) {
	w := newWorkload(b, 1)
	var runs []cost
	for b.Loop() {
		runs = append(runs, t.measure(w, "mergelens", "version"))
	}
	got, target := medians(runs), cost{wall: 25 * ms}
	t.add("Start-up", got, target.String(), got.within(target))
}

func (t *table) apply(b *testing.B, j job, target cost) {
	b.Helper()
	b.Run(j.name, func(b *testing.B) {
		var w *workload
		var runs []cost
		for b.Loop() {
			if w == nil || j.once {
				b.StopTimer()
				w = j.prepare(b)
				for range j.warmUps {
					w.run(j.says, binary, "apply", "-auto-approve")
				}
				b.StartTimer()
			}
			runs = append(runs, t.measure(w, j.says, "apply", "-auto-approve"))
		}
		got := medians(runs)
		t.add(j.name, got, target.String(), got.within(target))
	})
}

// history sets a state of 100,000 reviews against an empty one. An address needs a
// record to be shown, so there the other state has that one review.
func (t *table) history(b *testing.B) {
	none, one, full := newWorkload(b, 100), newWorkload(b, 100).reviewed(1, false), newWorkload(b, 100).reviewed(10, false)
	none.pull.Close()
	for _, step := range []struct{ pulls, script string }{{"open", seedHistory}, {"retired", retireHistory}} {
		full.changeState(step.script)
		t.compare(b, step.pulls, none, full, "No changes", "plan")
		t.compare(b, step.pulls, none, full, "on record", "state", "show")
		t.compare(b, step.pulls, one, full, "delivered twice", "state", "show", "acme/api#1")
	}
}

func (t *table) compare(b *testing.B, pulls string, small, full *workload, says string, args ...string) {
	b.Helper()
	name := fmt.Sprintf("`%s`, 100,000 past reviews, %s", strings.Join(args, " "), pulls)
	b.Run(name, func(b *testing.B) {
		const more = 100 * ms
		var without, with []cost
		for b.Loop() {
			without, with = append(without, t.measure(small, says, args...)), append(with, t.measure(full, says, args...))
		}
		base, got := cost{wall: medians(without).wall}, medians(with)
		t.add(name, got, fmt.Sprintf("%s + %s", base, cost{wall: more}), got.wall <= base.wall+more)
	})
}

func longHistoryJob() job {
	j := idleJob(100)
	j.name, j.prepare = "Idle run, 100,000 past reviews, open", func(tb testing.TB) *workload {
		tb.Helper()
		w := idleJob(100).prepare(tb)
		w.changeState(seedHistory)
		return w
	}
	return j
}

// seedHistory copies the one real review to 100,000 pull requests of 100 repositories,
// at 40 a day. Those that the stand-in has stay first in line to be looked up.
const seedHistory = `
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -100000;
CREATE TEMP TABLE past AS
  WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 100000)
  SELECT n, pull_request AS original, printf('%s-%06d', pull_request, n) AS copy, at - (100001 - n) * 2160000 AS past_at
  FROM drafts CROSS JOIN counter;
INSERT INTO pull_requests (id, host, user_id, repo_id, number, node_id, repo, account, head, title, url, updated_at, retired_at, checked_at, posted_at)
  SELECT copy, host, user_id, n % 100, n + 100, node_id || '-' || n, 'acme/service-' || (n % 100), account, head, title, url, past_at, 0, checked_at + n, past_at
  FROM past JOIN pull_requests ON id = original;
INSERT INTO attempts (id, pull_request, seq, at, status, doc)
  SELECT id, copy, seq, past_at, status, doc FROM past JOIN attempts ON pull_request = original;
INSERT INTO drafts (id, pull_request, seq, at, status, doc)
  SELECT id, copy, seq, past_at, status, doc FROM past JOIN drafts ON pull_request = original;
INSERT INTO posts (id, pull_request, seq, at, status, doc, published)
  SELECT id, copy, seq, past_at, status, doc, published FROM past JOIN posts ON pull_request = original;
INSERT INTO conversations (pull_request, watched) SELECT copy, TRUE FROM past;
INSERT INTO disclosures (id, at, usd, doc) SELECT id || n, past_at, usd, doc FROM past CROSS JOIN disclosures;
PRAGMA journal_mode = WAL;
`

const retireHistory = `UPDATE pull_requests SET retired_at = updated_at WHERE repo <> 'acme/api'`

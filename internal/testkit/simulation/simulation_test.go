package simulation_test

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

const usualHistories = 300

var (
	histories = flag.Int("histories", usualHistories, "how many histories to play")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
)

// expected is what must have happened in some history, or the rest proves little.
var expected = []string{
	// On the forge.
	"like GitHub", "like Gitea", "like GitLab", "like Bitbucket", "push", "force push back", "base moved", "merge base moved",
	"retarget", "request", "request withdrawn", "close", "reopen", "rename", "name taken over",
	"hand review", "unsent comment", "unsent submitted", "unsent deleted",
	// At the desk.
	"apply -scheduled", "apply -replace", "plan -review", "plan -review -replace", "review", "draft post", "approved", "declined",
	"summary edited", "finding edited", "finding dropped", "discarded",
	"draft show", "edit replaced", "replacement shown", "own verdict raised", "verdict", "verdict landed", "verdict repeated",
	"comment on a model's draft", "own draft", "own draft sent", "reworded", "restored", "own words sent",
	"carried on its diff", "comment followed", "rewording followed", "out of date",
	"read version sent", "other draft refused", "other words refused", "approve with a draft", "request_changes with a draft", "comment with a draft",
	"consent withdrawn", "declared anew", "trigger set", "post set", "prompt set",
	// In the threads.
	"author replies", "author resolves", "merge", "watched change", "reply landed", "plain reply landed", "reply again", "reply was there",
	"resolved by a reply", "withdrawn", "withdrawn from a draft", "withdrawal recalled", "unread reply", "reply clears request",
	"reply waits", "leftover of a reply", "resume: replied", "answer by apply", "reply -draft", "answer edited", "answer discarded", "answer sent",
	// Faults.
	"crash", "crash in a pass", "throttled", "crash in a write", "interrupt", "stall", "all stand still", "overlap", "disk full", "failed commit", "state lost",
	"failed read", "failed review", "rate limit", "slow write", "lost write", "lost reply", "late write", "refused write",
	"refused anchor", "faulty anchor", "refused yet kept", "leftover",
	"forbidden write", "invalid comment", "stalling comment", "always refused", "always failing", "some suspects",
	// Recoveries.
	"resume: posted", "resume: pending", "resume: deferred", "post: posted", "adopt: adopted", "retire: retired",
	"pass reused", "comments in summary", "summary of old head", "amended", "leftover deleted", "resolved",
	"lease taken", "lease lost", "waits its turn", "settled head", "held", "resume: blocked",
}

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // the heap is tiny, and its garbage is not
	m.Run()
}

func TestHistories(t *testing.T) {
	if testing.Short() {
		*histories = min(*histories, usualHistories/10)
	}
	happened := map[string]int{}
	playAll(t, *firstSeed, *histories, happened)
	if *histories < usualHistories {
		return
	}
	missing := func() []string {
		return slices.DeleteFunc(slices.Clone(expected), func(kind string) bool { return happened[kind] > 0 })
	}
	// Any change to the product deals the seeds anew, so a rare thing may take more of them.
	played := *histories
	for ; len(missing()) > 0 && played < 10*usualHistories && !t.Failed(); played += usualHistories {
		playAll(t, *firstSeed+uint64(played), usualHistories, happened)
	}
	if t.Failed() {
		return
	}
	t.Logf("%d histories with no violation", played)
	for _, kind := range slices.Sorted(maps.Keys(happened)) {
		t.Logf("%8d %s", happened[kind], kind)
	}
	if len(missing()) > 0 {
		t.Errorf("no history has %q", missing())
	}
}

// playAll plays some seeds on all cores, up to the first violation, and counts what happens.
func playAll(t *testing.T, first uint64, count int, happened map[string]int) {
	var mu sync.Mutex
	var workers sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for worker := range cores {
		d := newDisks(t)
		workers.Go(func() {
			for i := worker; i < count && !t.Failed(); i += cores {
				seed := first + uint64(i)
				h := play(seed, d, nil)
				if h.violations != nil {
					t.Error(report(seed, h))
				}
				mu.Lock()
				for kind, n := range h.happened {
					happened[kind] += n
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
}

func report(seed uint64, h *history) string {
	return fmt.Sprintf("seed %d breaks %q: %s\nreplay: go test ./internal/testkit/simulation -run TestHistories -seed %[1]d -histories 1\n%[4]s",
		seed, h.violations[0].invariant, h.violations[0].detail, strings.Join(h.lines, "\n"))
}

func TestASeedAlwaysGivesTheSameHistory(t *testing.T) {
	d := newDisks(t)
	for seed := range uint64(20) {
		// The first has databases that earlier histories have used.
		first, second := play(seed, d, nil), play(seed, newDisks(t), nil)
		if !slices.Equal(first.lines, second.lines) {
			t.Fatalf("seed %d gave\n%s\nand then\n%s", seed, strings.Join(first.lines, "\n"), strings.Join(second.lines, "\n"))
		}
	}
}

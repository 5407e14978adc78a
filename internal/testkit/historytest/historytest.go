package historytest

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// Options say which history to generate.
type Options struct {
	Style   Style
	Seed    uint64
	Bugs    int // the kinds take turns
	Commits int // other work fills the history up to at least this many
}

// A History is a repository without checked-out files, and the cases that it holds.
// A case has the name of its kind, and its defects have only a place and a fix.
type History struct {
	*gittest.Repo

	Planted []cases.Case
}

// The tree that a history starts with.
const (
	modules     = 300
	moduleLines = 120
)

// Generate returns a history with the bugs, one decoy of each kind, and other work.
// The stories of the bugs start at even distances from the first commit on.
func Generate(tb testing.TB, opts Options) History {
	tb.Helper()
	b := &builder{
		tb: tb, repo: gittest.New(tb), style: opts.Style, random: rand.New(rand.NewPCG(opts.Seed, 0)), //nolint:gosec // a seeded test
		marks: filepath.Join(tb.TempDir(), "marks"), ids: map[mark]pr.Commit{}, now: 1_600_000_000,
	}
	work := newWork(b, min(modules, 5+opts.Commits/50))

	var stories []*story
	kinds, decoyKinds := bugs(), decoys()
	for i := range max(opts.Bugs, len(decoyKinds)) {
		if i < opts.Bugs {
			stories = append(stories, newStory(b, len(stories), kinds[i%len(kinds)]))
		}
		if i < len(decoyKinds) {
			stories = append(stories, newStory(b, len(stories), decoyKinds[i]))
		}
	}
	// A few stories are under way at a time, and each moves on at random.
	var open []*story
	for started := 0; started < len(stories) || len(open) > 0; {
		if started < len(stories) && len(open) < 4 {
			work.fill(started * opts.Commits / len(stories))
			open, started = append(open, stories[started]), started+1
			continue
		}
		i := b.random.IntN(len(open))
		open[i].steps[0](open[i])
		if open[i].steps = open[i].steps[1:]; len(open[i].steps) == 0 {
			open = append(open[:i], open[i+1:]...)
		}
	}
	work.fill(opts.Commits)
	b.id(b.main)

	h := History{Repo: b.repo}
	for _, s := range stories {
		if len(s.defects) > 0 {
			h.Planted = append(h.Planted, s.planted())
		}
	}
	return h
}

// work is the commits that belong to no story. One in six says that it is a fix. One in
// eight of those has a test, and leads to the first commit, for which blame must read
// the whole history.
type work struct {
	*builder

	files [][]string
	fixed int
}

func newWork(b *builder, files int) *work {
	w := &work{builder: b, files: make([][]string, files)}
	tree := gittest.Files{}
	for i := range w.files {
		for n := range moduleLines {
			w.files[i] = append(w.files[i], fmt.Sprintf("var setting%d_%d = lookup(%d)\n", i, n, b.random.Uint32()))
		}
		tree[modulePath(i, ".go")] = strings.Join(w.files[i], "")
	}
	b.main = b.commit("Start the project", b.now, tree)
	return w
}

func modulePath(i int, suffix string) string {
	return fmt.Sprintf("core/part%d/module%d%s", i%20, i, suffix)
}

func (w *work) fill(commits int) {
	for int(w.last) < commits {
		i, n := w.random.IntN(len(w.files)), w.random.IntN(moduleLines/2)
		e := edit{fmt.Sprintf("Tune module %d\n\nThe new value suits the larger installations.", i), gittest.Files{}}
		if w.random.IntN(6) == 0 {
			e.message = fmt.Sprintf("Fix the setting of module %d", i)
			if w.random.IntN(8) == 0 { // on a line that nothing else has touched
				i, n = w.fixed%len(w.files), moduleLines/2+w.fixed/len(w.files)
				w.fixed++
				e.files[modulePath(i, "_test.go")] = fmt.Sprintf("check(%d)\n", w.fixed)
			}
		}
		w.files[i][n] = fmt.Sprintf("var setting%d_%d = lookup(%d)\n", i, n, w.random.Uint32())
		e.files[modulePath(i, ".go")] = strings.Join(w.files[i], "")
		w.land(e)
	}
}

package checks

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A Lab runs more commands where the checks ran. Each command gets a copy of the files,
// the dependencies and the build cache as the checks left them, and the copy is then
// removed, so no command affects another. A Lab is safe for concurrent use.
type Lab struct {
	mu   sync.Mutex // the copies of a side all have the same path
	head *runner
	base *base
	kept string // the export that Close leaves on disk
}

// A Trial is a command to run with no network, from the top of the repository.
type Trial struct {
	Side    pr.Side           // empty means the head
	Files   map[string]string // the text to write first, by path
	Command string
	Timeout time.Duration // 0 for that of the test step
}

// An Outcome is how a Trial went. Its text is untrusted, and may quote secrets.
type Outcome struct {
	Status pr.CheckStatus // passed, failed, timed out or not run
	Why    string         // it was not run
	Output string         // its end

	// FailedTests are those that ran and failed, if the test runner is a known one.
	FailedTests []string
	// Unbuilt says that such a runner could not compile or load a package or a file.
	Unbuilt bool
}

// Run carries out a trial. An error is [ErrPath], cancellation or a broken machine.
func (l *Lab) Run(ctx context.Context, t Trial) (Outcome, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.head
	if t.Side == pr.BaseSide {
		// The base goes through the same steps as the head, so that only the change differs.
		if err := l.base.runThrough(ctx, len(l.base.steps)-1); err != nil {
			return Outcome{}, err
		}
		if r = l.base.runner; r == nil {
			return Outcome{Status: pr.CheckNotRun, Why: "the base's files could not be exported"}, nil
		}
	}
	s := step{name: pr.Test, runsTests: true, CheckStep: spec.CheckStep{Command: t.Command, Timeout: cmp.Or(t.Timeout, r.Settings.Test.Timeout)}}
	s.folder = r.projectOf(t.Files)
	a, err := r.attemptInCopy(ctx, s, t.Files)
	outcome := Outcome{Status: a.Status, Why: a.Why, Output: reportedPart(a.Output)}
	for _, f := range a.failures {
		switch {
		case !f.Test:
		case f.title == "":
			outcome.Unbuilt = true
		default:
			outcome.FailedTests = append(outcome.FailedTests, f.name)
		}
	}
	return outcome, err
}

// projectOf returns the innermost project that has one of the files. A trial gets its environment.
func (s *session) projectOf(files map[string]string) (inner folder) {
	for _, f := range s.folders {
		for name := range files {
			if strings.HasPrefix(path.Clean(name), f.dir+"/") && len(f.dir) > len(inner.dir) {
				inner = f
			}
		}
	}
	return inner
}

// Close removes the lab's folders. It does nothing for a nil Lab.
func (l *Lab) Close() error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.head.closeAll(l.kept)
}

// closeAll removes the folders of both sides, except for the export that is kept.
func (s *session) closeAll(kept string) (err error) {
	for _, r := range s.runners {
		err = errors.Join(err, r.close(r.dir == kept))
	}
	s.runners = nil
	return err
}

package checks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A commit does not always give the same result: a test may be flaky, and toolchains
// and unpinned dependencies change. So a remembered result is believed only for a time.
const (
	maxAge        = 24 * time.Hour
	maxAgeToBlame = time.Hour

	lockRetry = 200 * time.Millisecond
)

// A baseResult is how a step went on the merge base.
type baseResult struct {
	Absent   bool           `json:"absent,omitempty"` // the base has no such step
	Status   pr.CheckStatus `json:"status,omitempty"`
	Duration time.Duration  `json:"duration_ns,omitempty"`
	Failures []mark         `json:"failures,omitempty"`
	Cut      bool           `json:"cut,omitempty"`      // as in attempt
	MayStop  bool           `json:"may_stop,omitempty"` // as in script
	Missing  []pr.Digest    `json:"missing,omitempty"`  // what its command names, but the base lacks
}

func (b baseResult) namesTests() bool { return len(b.Failures) > 0 && b.Failures[0].Test }

func newBaseResult(a attempt) baseResult {
	b := baseResult{Status: a.Status, Duration: a.Duration, Cut: a.cut, MayStop: a.script.mayStop}
	for _, f := range a.failures {
		b.Failures = append(b.Failures, f.mark)
	}
	for name, exists := range a.script.names {
		if !exists {
			b.Missing = append(b.Missing, pr.DigestOf(name))
		}
	}
	return b
}

// A base gives the results of the merge base. It has an export and a home of its
// own, which no code of the pull request can touch.
type base struct {
	*session

	steps   []step // with the head's commands
	runner  *runner
	results []baseResult // of the steps that it has run so far
	outage  bool         // its install could not run, which may not last
}

// result returns a remembered result of a step if there is one of at most that age.
func (b *base) result(ctx context.Context, index int, age time.Duration) (baseResult, error) {
	if index < len(b.results) {
		return b.results[index], nil
	}
	if b.BaseResults != "" && os.MkdirAll(b.BaseResults, 0o700) == nil {
		// Reviews that share a base wait for the one that runs it. Without the lock,
		// as on a read-only disk, each runs it.
		lock := flock.New(b.file(index, ".lock"))
		_, _ = lock.TryLockContext(ctx, lockRetry)
		defer lock.Close()
	}
	if result, ok := b.recall(index, age); ok {
		return result, nil
	}
	if err := b.runThrough(ctx, index); err != nil {
		return baseResult{}, err
	}
	return b.results[index], nil
}

// runThrough runs a step and those before it, since it may need what they leave, or trip on that.
func (b *base) runThrough(ctx context.Context, index int) error {
	for len(b.results) <= index {
		result, err := b.run(ctx, b.steps[len(b.results)])
		if err != nil {
			return err
		}
		b.remember(len(b.results), result)
		b.results = append(b.results, result)
	}
	return nil
}

func (b *base) run(ctx context.Context, s step) (_ baseResult, err error) {
	if b.runner == nil {
		if b.runner, err = b.open(ctx, pr.BaseSide); errors.Is(err, errExport) {
			b.outage = true
			return baseResult{Status: pr.CheckNotRun}, context.Cause(ctx)
		} else if err != nil {
			return baseResult{}, err
		}
	}
	// The base installs in its own way, but is tested in the head's, so that names match.
	if own := b.runner.projects[s.folder].command(s.name); s.detected && (own == "" || s.name == pr.Install) {
		s.Command = own
	}
	if s.Command == "" {
		return baseResult{Absent: true}, nil
	}
	a, err := b.runner.attempt(ctx, s, " on the base")
	b.outage = b.outage || s.name == pr.Install && a.Status == pr.CheckNotRun
	return newBaseResult(a), err
}

// file names a result by all that shapes it.
func (b *base) file(index int, extension string) string {
	parts := append([]string{string(b.Snapshot.MergeBase), b.Settings.Image, b.whyOffline()}, b.asItWas...)
	for _, s := range b.steps[:index+1] {
		parts = append(parts, string(s.name), s.Command, fmt.Sprint(s.detected, s.Timeout))
	}
	return filepath.Join(b.BaseResults, string(pr.DigestOf(parts...))+extension)
}

// recall takes a file that is damaged, or from the future, for none.
func (b *base) recall(index int, age time.Duration) (result baseResult, ok bool) {
	info, err := os.Stat(b.file(index, ".json"))
	if b.BaseResults == "" || err != nil || time.Since(info.ModTime()).Abs() > age {
		return baseResult{}, false
	}
	data, err := os.ReadFile(b.file(index, ".json"))
	ok = err == nil && json.Unmarshal(data, &result) == nil
	return result, ok
}

// remember also removes the results that are too old to use. If it fails, the base
// just runs again.
func (b *base) remember(index int, result baseResult) {
	if b.BaseResults == "" || b.outage {
		return
	}
	entries, _ := os.ReadDir(b.BaseResults)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 2*maxAge {
			_ = os.Remove(filepath.Join(b.BaseResults, entry.Name()))
		}
	}
	if data, err := json.Marshal(result); err == nil {
		_ = textfile.Replace(b.file(index, ".json"), data, 0o600)
	}
}

// forgetFailure forgets that a step failed on the base, once it has passed on a head.
// That failure may have been a flaky one, and would hide a real one.
func (b *base) forgetFailure(index int) {
	if result, ok := b.recall(index, maxAge); ok && result.Status != pr.CheckPassed && !result.Absent {
		_ = os.Remove(b.file(index, ".json"))
	}
}

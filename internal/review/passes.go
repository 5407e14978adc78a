package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/tools"
)

// runAll returns the outcome of each pass, and runs those that are not stored.
// After a failure it starts no more, but lets the running ones finish and be stored.
// A pass that the review goes on without has the zero outcome.
func (rv *review) runAll(ctx context.Context, passes []pass) ([]outcome, error) {
	outcomes := make([]outcome, len(passes))
	var missing []int
	for i, p := range passes {
		switch o, stored, err := rv.load(ctx, p); {
		case err != nil:
			return nil, err
		case stored:
			outcomes[i] = rv.credit(p, o)
		default:
			missing = append(missing, i)
		}
	}
	rv.budget.Expect(len(missing))

	healthy, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	slots := cmp.Or(rv.Slots, semaphore.NewWeighted(1))
	errs := make([]error, len(passes))
	var running sync.WaitGroup
	starts := stagger{}
	for _, i := range startOrder(passes, missing) {
		p := passes[i]
		starts.wait(rv.readerOf(p)) // without a slot, which another review can use meanwhile
		if errs[i] = slots.Acquire(healthy, 1); errs[i] != nil {
			break
		}
		answered := starts.start(healthy, rv.readerOf(p))
		running.Go(func() {
			defer slots.Release(1)
			defer answered()
			if outcomes[i], errs[i] = rv.complete(ctx, healthy, p, answered); errs[i] != nil {
				fail(fmt.Errorf("%s: %w", p.name, errs[i]))
			}
		})
	}
	running.Wait()
	if cmp.Or(errs...) != nil {
		return nil, context.Cause(healthy)
	}
	return outcomes, nil
}

// complete runs a pass and stores it. One that gives no usable review runs once
// more, while the others are healthy.
func (rv *review) complete(ctx, healthy context.Context, p pass, answered func()) (outcome, error) {
	if p.kind.bySecond && rv.secondFailed() {
		rv.budget.Expect(-1)
		return outcome{}, nil
	}
	o, err := rv.runPass(ctx, p, answered)
	if errors.Is(err, tools.ErrNoReview) && healthy.Err() == nil {
		again := p
		again.prompt += retryNote
		rv.budget.Expect(1)
		o, err = rv.runPass(ctx, again, answered)
	}
	switch {
	case err == nil:
		err = rv.save(context.WithoutCancel(ctx), p, o)
		return rv.credit(p, o), err
	case rv.goOnWithout(ctx, p, err):
		return outcome{}, nil
	default:
		return outcome{}, err
	}
}

// credit records who made an outcome. A verifier's findings keep the names of those
// who found their candidates.
func (rv *review) credit(p pass, o outcome) outcome {
	by := rv.readerOf(p)
	o.kind = p.kind
	for i, f := range o.Findings {
		if len(f.FoundBy) == 0 {
			o.Findings[i].FoundBy = []string{by.declared.String()}
		}
	}
	rv.mu.Lock()
	defer rv.mu.Unlock()
	by.finished = true
	return o
}

func (rv *review) load(ctx context.Context, p pass) (o outcome, stored bool, err error) {
	if rv.Passes == nil {
		return o, false, nil
	}
	data, err := rv.Passes.Load(ctx, rv.passID(p))
	if err != nil {
		return o, false, fmt.Errorf("look for a finished pass: %w", err)
	}
	// One that cannot be read must not block every later attempt.
	if stored = json.Unmarshal(data, &o) == nil && o.Summary != ""; stored {
		rv.noteModel(rv.readerOf(p), o.Model)
		rv.progress(p.name + ": kept from an earlier attempt")
	}
	return o, stored, nil
}

func (rv *review) save(ctx context.Context, p pass, o outcome) error {
	if rv.Passes == nil {
		return nil
	}
	data, err := json.Marshal(o)
	if err == nil {
		err = rv.Passes.Save(ctx, rv.passID(p), data)
	}
	if err != nil {
		return fmt.Errorf("store the finished pass: %w", err)
	}
	return nil
}

// passID is a digest of what shapes a pass. The commits settle the text of its
// files, so their extent is enough. The results of checks are left out: their
// output differs each time, and would have every pass paid for again.
func (rv *review) passID(p pass) pr.Digest {
	parts := []string{
		string(rv.PullRequest.Head), string(rv.MergeBase), string(rv.since), string(rv.Baseline.MergeBase),
		string(rv.Repository.Digest()), rv.readerOf(p).Recipient(), p.name, systemPrompt, p.prompt,
	}
	parts = append(parts, p.Architecture.Prose...)
	for _, f := range p.Files {
		parts = append(parts, f.Path, f.Note, fmt.Sprint(sizeOf(f)))
	}
	for _, c := range p.Candidates {
		parts = append(parts, c.Path, fmt.Sprint(c.Side, c.Line, c.EndLine, c.Severity), c.Title, c.Comment)
		parts = append(parts, c.FoundBy...)
		if c.Suggestion != nil {
			parts = append(parts, *c.Suggestion)
		}
	}
	return pr.DigestOf(parts...)
}

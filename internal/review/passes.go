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
func (rv *review) runAll(ctx context.Context, passes []pass) ([]outcome, error) {
	outcomes := make([]outcome, len(passes))
	var missing []int
	for i, p := range passes {
		outcomes[i].kind = p.kind
		stored, err := rv.load(ctx, p, &outcomes[i])
		if err != nil {
			return nil, err
		}
		if !stored {
			missing = append(missing, i)
		}
	}
	rv.budget.Expect(len(missing))

	healthy, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	slots := cmp.Or(rv.Slots, semaphore.NewWeighted(1))
	errs := make([]error, len(passes))
	var running sync.WaitGroup
	for _, i := range missing {
		if errs[i] = slots.Acquire(healthy, 1); errs[i] != nil {
			break
		}
		running.Go(func() {
			defer slots.Release(1)
			if outcomes[i], errs[i] = rv.complete(ctx, healthy, passes[i]); errs[i] != nil {
				fail(fmt.Errorf("%s: %w", passes[i].name, errs[i]))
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
func (rv *review) complete(ctx, healthy context.Context, p pass) (outcome, error) {
	o, err := rv.runPass(ctx, p)
	if errors.Is(err, tools.ErrNoReview) && healthy.Err() == nil {
		again := p
		again.prompt += retryNote
		rv.budget.Expect(1)
		o, err = rv.runPass(ctx, again)
	}
	if err != nil {
		return outcome{}, err
	}
	return o, rv.save(context.WithoutCancel(ctx), p, o)
}

func (rv *review) load(ctx context.Context, p pass, into *outcome) (stored bool, err error) {
	if rv.Passes == nil {
		return false, nil
	}
	data, err := rv.Passes.Load(ctx, rv.passID(p))
	if err != nil {
		return false, fmt.Errorf("look for a finished pass: %w", err)
	}
	// One that cannot be read must not block every later attempt.
	if stored = json.Unmarshal(data, into) == nil && into.Summary != ""; stored {
		rv.noteModel(into.Model)
		rv.progress(p.name + ": kept from an earlier attempt")
	}
	return stored, nil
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
		string(rv.Repository.Digest()), rv.Reviewer.Recipient(), systemPrompt, p.prompt,
	}
	parts = append(parts, p.Architecture.Prose...)
	for _, f := range p.Files {
		parts = append(parts, f.Path, f.Note, fmt.Sprint(sizeOf(f)))
	}
	for _, c := range p.Candidates {
		parts = append(parts, c.Path, fmt.Sprint(c.Side, c.Line, c.EndLine, c.Severity), c.Title, c.Comment)
		if c.Suggestion != nil {
			parts = append(parts, *c.Suggestion)
		}
	}
	return pr.DigestOf(parts...)
}

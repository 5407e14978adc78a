// Package agent runs a model once: with tools, on record, and within a budget and a
// timeout. The tools come from the caller. Only this package sends their results, so
// no tool can skip the masking of credentials or the record of what was sent.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
)

// graceCalls is how many calls past Tools.MaxCalls a model has in which to finish.
const graceCalls = 20

// A Job is one run of a model. The caller has checked that there is consent.
type Job struct {
	Reviewer       reviewers.Reviewer
	System, Prompt string
	Timeout        time.Duration
	Budget         *Budget
	Mask           *mask.Masker // hides the credentials in all that is served
	Audit          AuditLog
	// Disclosure starts the record. Run adds the id, recipient, model, paths and usage.
	Disclosure pr.Disclosure

	// The other fields are optional.

	// Cache says what this run has in common with others.
	Cache reviewers.Cache
	// Answered is called at the model's first use of a tool.
	Answered func()
	// Redact hides credentials in the paths and the model's name before they are stored.
	Redact func(text string) string
	// Progress gets a short phrase for what the model is doing.
	Progress func(activity string)
	// Purpose is the first such phrase.
	Purpose string
	// Working gets the record each time that the model has read or cost something more.
	// An error ends the run.
	Working func(context.Context, pr.Disclosure) error
}

// Tools are what a model can call in one run. Calls of their functions never overlap.
type Tools[S any] struct {
	List       []Tool[S]
	State      S
	MaxRequest int64 // bytes

	// MaxCalls is the number of calls after which the tools tell the model to finish.
	// If the model goes on, the run ends with TooManyCalls.
	MaxCalls     int
	TooManyCalls error

	// Admit comes before each call, and refuses it with an error.
	Admit func(Call) error
	// Done, if set, reports whether there would be a result if the model ended with this answer.
	Done func(answer string) bool
	// End is called last, with what the model printed and why it failed, if it did.
	// Its error takes the place of that failure.
	End func(answer string, failure error) error
}

// A Call is one use of a tool by the model.
type Call struct {
	Tool     string
	Args     json.RawMessage
	Number   int       // counted from 1
	Received time.Time // it may have waited for other calls since
}

// A run is a Job in progress.
type run[S any] struct {
	Job // whose Disclosure is kept as it was last stored

	tools Tools[S]
	stop  context.CancelCauseFunc

	recording sync.Mutex // guards Disclosure: the tools add paths while the reviewer adds usage

	mu        sync.Mutex // held in each function of the tools
	calls     int
	disclosed map[string]bool
}

// Run runs the model, on record from before it starts until it has ended. The result
// holds what is known even beside an error. If the budget has nothing left, the
// error is reviewers.ErrOverBudget.
func Run[S any](ctx context.Context, job Job, tools Tools[S]) (result reviewers.Result, err error) {
	share, err := job.Budget.take()
	if err != nil {
		return result, err
	}
	defer func() { job.Budget.settle(share, result.Usage) }()

	if job.Redact == nil {
		job.Redact = func(text string) string { return text }
	}
	job.Disclosure.ID, job.Disclosure.Recipient = pr.NewID(), job.Reviewer.Recipient()
	r := &run[S]{Job: job, tools: tools, disclosed: map[string]bool{}}
	if err := r.record(ctx, func(d *pr.Disclosure) { d.Model = job.Reviewer.Model() }); err != nil {
		return result, err
	}
	result, err = r.runModel(ctx, share)
	result.Model = cmp.Or(job.Redact(result.Model), job.Reviewer.Model())
	ended := func(d *pr.Disclosure) { d.Model, d.Usage = result.Model, result.Usage }
	return result, errors.Join(err, r.record(context.WithoutCancel(ctx), ended))
}

// runModel serves the tools for as long as the model runs.
func (r *run[S]) runModel(ctx context.Context, maxUSD float64) (reviewers.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout,
		fmt.Errorf("the reviewer did not finish within %s; raise its timeout if it needs longer", r.Timeout))
	defer cancel()
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)

	endpoint, err := r.serve(ctx)
	if err != nil {
		return reviewers.Result{}, err
	}
	if r.tools.Done != nil {
		endpoint.Done = r.done
	}
	if r.Progress != nil {
		r.Progress(r.Purpose)
	}
	result, err := r.Reviewer.Run(ctx, reviewers.Request{
		System: r.System, Prompt: r.Prompt, Cache: r.Cache, Tools: endpoint, MaxUSD: maxUSD, Progress: r.Progress,
		Spent: func(usage pr.Usage) error { return r.record(ctx, func(d *pr.Disclosure) { d.Usage = usage }) },
	})
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	r.stop(nil)

	r.mu.Lock()
	defer r.mu.Unlock()
	return result, r.tools.End(result.Answer, err)
}

func (r *run[S]) done(answer string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tools.Done(answer)
}

// call returns the text of a tool's page, once its sources are on record.
func (r *run[S]) call(ctx context.Context, tool Tool[S], args json.RawMessage) (string, error) {
	received := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls++; r.calls == 1 && r.Answered != nil {
		r.Answered()
	}
	if r.calls > r.tools.MaxCalls+graceCalls {
		r.stop(r.tools.TooManyCalls)
	}
	if ctx.Err() != nil {
		return "", errors.New("this run has ended")
	}
	call := Call{Tool: tool.Name, Args: args, Number: r.calls, Received: received}
	if err := r.tools.Admit(call); err != nil {
		return "", err
	}
	page, err := tool.Call(r.tools.State, ctx, call)
	if err != nil {
		return "", err
	}
	if err := r.disclose(ctx, page.sources); err != nil {
		r.stop(err)
		return "", errors.New("this run has ended, since what you read could not be put on record")
	}
	return page.text.String() + page.footer, nil
}

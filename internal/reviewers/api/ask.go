package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
)

const (
	maxTries = 4
	// maxWait outlasts a limit by the minute, which is cheaper than a new pass.
	maxWait = 65 * time.Second
	// tokensPerMinute is about what a large model writes, shown or not.
	tokensPerMinute = 3_000
)

// errTooLong means that the server refused a request for its size. The window has
// been lowered, so the same turns no longer fit.
var errTooLong = errors.New("the conversation is too long")

// ask gets one reply, and tries again while a failure may pass.
func (s *session) ask(ctx context.Context, q request) (reply, error) {
	for tries := 0; ; {
		q.replyTokens = s.window.replyTokens(q.turns)
		q.effort, q.cacheKey = s.effort(), s.cacheKey()
		path, body := s.reviewer.format.encode(q)
		r, err := s.askOnce(ctx, q, path, body)
		e, failed := errors.AsType[*statusError](err)
		switch {
		case !failed:
			s.learn(q, r)
			return r, err
		case e.badCall():
			return reply{ending: malformed}, nil
		case !e.tooLong() && q.quirks.learn(e, body), e.mayConcernSize() && s.window.reply.lower(q.replyTokens), s.dropHints(e, q):
			continue // the request has changed, and a refusal costs nothing
		case e.tooLong():
			s.window.refuse(q.turns, e.message)
			return reply{}, errTooLong
		}
		tries++
		if err := s.wait(ctx, e, tries); err != nil {
			return reply{}, err
		}
	}
}

// learn keeps what a reply means for later requests.
func (s *session) learn(q request, r reply) {
	if r.ending == cutOff {
		s.window.reply.raise(q.replyTokens)
	}
	if r.hasReasoningContent {
		q.quirks.reasoningContent.Store(true)
	}
}

// wait returns an error if no further try is to follow.
func (s *session) wait(ctx context.Context, e *statusError, tries int) error {
	wait := s.reviewer.firstWait << (tries - 1)
	if !e.retryAt.IsZero() {
		wait = max(0, time.Until(e.retryAt))
	}
	if !e.temporary() || tries == maxTries || wait > maxWait {
		return s.finalError(e)
	}
	s.progress(fmt.Sprintf("a request failed, trying again in %s", wait.Round(time.Second)))
	select {
	case <-time.After(wait):
		s.progress("waiting for the model")
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// askOnce keeps within the bounds of the pass, and counts what a request cost.
func (s *session) askOnce(ctx context.Context, q request, path string, body object) (reply, error) {
	if err := cmp.Or(context.Cause(ctx), s.pass.CheckBudget(s.result.Usage)); err != nil {
		return reply{}, err
	}
	if s.requests++; s.requests > maxRequests {
		return reply{}, fmt.Errorf("the model has not finished after %d requests; choose another model", maxRequests)
	}
	start := time.Now()
	r, err := s.reviewer.receive(ctx, path, body, s.progress)
	if e, failed := errors.AsType[*statusError](err); r.broken || failed && e.unanswered() {
		// Reasoning that the server did not show is paid for too. Only the time tells of it.
		unseen := min(int(s.reviewer.since(start)/time.Minute)*tokensPerMinute, q.replyTokens)
		r.size, r.broken = max(r.size, unseen*reviewers.BytesPerToken), true
	}
	s.result.Model = cmp.Or(r.model, s.result.Model)
	if cost := s.cost(q.turns, r); cost != (pr.Usage{}) {
		s.result.Usage = s.result.Usage.Plus(cost)
		if err := s.pass.Report(s.result.Usage); err != nil {
			return reply{}, err
		}
	}
	if err == nil && r.ending == refused {
		err = fmt.Errorf("the model declined to answer (%s)", r.reason)
	}
	return r, err
}

// cost estimates what the server has not counted: some count no tokens, and a stream
// that breaks is paid for although its counts never come.
func (s *session) cost(turns []turn, r reply) pr.Usage {
	u, price := r.usage, s.reviewer.declared.Price
	if r.size > 0 && (r.broken || u == pr.Usage{}) {
		u.InputTokens = cmp.Or(u.InputTokens, int64(s.window.size(turns)))
		u.OutputTokens = max(u.OutputTokens, int64(r.size/reviewers.BytesPerToken), 1)
		u.Estimated = true
		if price == nil && u.USD == 0 && s.reviewer.vendor.Type.Cost {
			price = averagePrice(s.result.Usage)
		}
	}
	return price.Apply(u)
}

// averagePrice is what a token has cost so far, or a high price if none has been paid for.
func averagePrice(u pr.Usage) *pr.Price {
	tokens := u.InputTokens + u.OutputTokens
	if tokens == 0 {
		return child.AssumedPrice()
	}
	each := u.USD / float64(tokens) * 1e6
	return &pr.Price{Input: each, CachedInput: each, Output: each}
}

// finalError blames the settings for a refusal of the first request, as that holds
// nothing that the tools have served.
func (s *session) finalError(e *statusError) error {
	err := s.reviewer.explain(e)
	if len(s.turns) == 0 {
		return child.RefusedOpening(err, "check the reviewer's model, effort, reply_tokens and base_url")
	}
	return err
}

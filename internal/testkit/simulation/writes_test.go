package simulation_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// The forge's side of the bargain. These are not the product's constants, so that
// a change to those is put to the test.
const (
	answersWithin     = 30 * time.Second
	landsAfterFailure = 15 * time.Second
	landsAfterRefusal = 2 * time.Second
)

// Findings on these lines have anchors that a forge cannot place.
const (
	refusedLine  = 13
	faultyLine   = 14 // a forge of many writes fails on it as if it were down
	invalidLine  = 15 // the forge refuses it, and does not say that a position is why
	stallingLine = 16 // the forge fails on it, with no sign of the cause
)

// send decides what becomes of a write, and waits for its answer.
func (c client) send(ctx context.Context, what string, land func() error) error {
	h := c.h
	if err := errors.Join(c.step(ctx, 0), c.checkLimit()); err != nil {
		return err
	}
	fate, answerAt := "write", h.now.Add(100*time.Millisecond)
	if h.chance(h.faults) {
		fate = pick(h, "slow write", "lost write", "lost reply", "late write", "late write", "refused write", "forbidden write")
		answerAt = h.now.Add(h.within(answersWithin))
	}
	h.note(fate, "%s: %s", c.name, what)
	answer := providers.Errorf(providers.Unavailable, "no answer")
	switch fate {
	case "write", "slow write":
		h.fly(answerAt, func() { answer = land() })
	case "lost reply":
		h.fly(answerAt, func() { _ = land() })
	case "late write":
		h.fly(answerAt.Add(h.within(landsAfterFailure)+c.lateness), func() { _ = land() })
	case "refused write":
		answer = providers.Errorf(providers.Refused, "not now")
	case "forbidden write":
		answer = providers.Errorf(providers.Refused, "%w", providers.ErrReadOnly)
	}
	if h.oneIn(4) {
		h.note("crash in a write", "%s", c.name)
		c.die()
	}
	if err := c.SleepUntil(ctx, answerAt); err != nil {
		return err
	}
	return answer
}

func (h *history) fly(landsAt time.Time, land func()) {
	if landsAt.After(h.now) {
		h.forge.flights = append(h.forge.flights, flight{landsAt, land})
	} else {
		land()
	}
}

func (c client) Submit(ctx context.Context, shown pr.PullRequest, text pr.Text) (pr.Review, error) {
	return c.submit(ctx, shown, text, false)
}

func (c client) Stage(ctx context.Context, shown pr.PullRequest, text pr.Text) (pr.Review, error) {
	return c.submit(ctx, shown, text, true)
}

func (c client) submit(ctx context.Context, shown pr.PullRequest, text pr.Text, unsent bool) (pr.Review, error) {
	if c.dead {
		return pr.Review{}, errKilled
	}
	if len(text.Comments) == 0 && !strings.Contains(text.Summary, "**Review of") {
		return c.submitVerdict(ctx, shown, text)
	}
	h, p := c.h, c.h.forge.find(shown.Ref)
	d := c.state.newest[p] // the words of a comment may come from an earlier draft
	if strings.Contains(text.Summary, "Summary of draft") {
		d = h.draftOf(text.Summary)
	}
	if text.Verdict != pr.NoVerdict && (unsent || h.forge.Piecewise || !slices.Contains(p.wishes, wish{verdict: text.Verdict}) || shown.Head != d.head) {
		h.violate(chosen, "%s posts a review with %s", c.name, text.Verdict)
	}
	it := item{Review: pr.Review{Verdict: text.Verdict, Body: text.Summary, Commit: shown.Head, Inline: len(text.Comments), Unsent: unsent, Loose: h.forge.Piecewise}}
	what := "summary"
	if text.Summary == "" {
		it.Body, it.finding, it.Inline = text.Comments[0].Body, text.Comments[0].Finding, 0
		what = string(it.finding)
	}
	it.draft, it.Commit, it.words = d, d.head, wordsOf(text)
	it.threads = h.newThreads(text.Comments)
	it.own = slices.ContainsFunc(d.content.Findings, func(f pr.Finding) bool { return f.ID == it.finding && f.Own })
	c.judgeSubmit(p, shown, it.draft, text)

	if h.forge.clears && (anchoredOn(text, refusedLine) || anchoredOn(text, invalidLine)) && h.chance(h.faults) {
		return pr.Review{}, c.refuseYetKeep(ctx, p, it)
	}
	var review pr.Review
	err := c.send(ctx, what+" of "+it.draft.String(), func() (err error) {
		if err = h.obstruct(p, text); err == nil {
			review = h.land(p, it)
		}
		return err
	})
	if err != nil {
		return pr.Review{}, err
	}
	return review, nil
}

// refuseYetKeep refuses a review's anchors, and stores its summary all the same.
func (c client) refuseYetKeep(ctx context.Context, p *pull, it item) error {
	it.Inline, it.words, it.threads = 0, it.Body, nil
	c.h.note("refused yet kept", "%s: summary of %s", c.name, it.draft)
	c.h.fly(c.h.now.Add(c.h.within(landsAfterRefusal)), func() {
		if p.unsent() == nil {
			c.h.land(p, it)
		}
	})
	return errors.Join(c.step(ctx, 50), providers.Errorf(pick(c.h, providers.BadAnchor, providers.Refused), "not valid"))
}

// obstruct returns why a review that has arrived is not stored whole, if it is not.
func (h *history) obstruct(p *pull, text pr.Text) error {
	if err := h.reject(p, text); err != nil {
		return err
	}
	switch f := &h.forge; {
	case f.loose && len(text.Comments) > 0 && p.unsent() == nil && h.chance(h.faults/2):
		h.note("leftover", "%s", p)
		leftover := pr.Review{Unsent: true}
		for _, c := range text.Comments[:h.rand.IntN(len(text.Comments)+1)] {
			leftover.Inline, leftover.InlineBodies = leftover.Inline+1, append(leftover.InlineBodies, c.Body)
		}
		h.add(p, item{Review: leftover})
		return providers.Errorf(providers.Unavailable, "failed half way")
	case f.loose:
		return nil
	case p.unsent() != nil:
		return providers.Errorf(providers.Refused, "there is an unsent review")
	case anchoredOn(text, refusedLine):
		h.note("refused anchor", "%s", p)
		return h.refuseAnchors(text)
	case anchoredOn(text, faultyLine) && f.Piecewise:
		h.note("faulty anchor", "%s", p)
		return &providers.Error{Kind: providers.Unavailable, MaybeAnchor: true, Err: errors.New("internal error")}
	default:
		return nil
	}
}

func anchoredOn(text pr.Text, line int) bool {
	return slices.ContainsFunc(text.Comments, func(c pr.Comment) bool { return c.Anchor.End.Head == line })
}

func (h *history) land(p *pull, it item) pr.Review {
	h.note("landed", "%s of %s", cmp.Or(it.finding, "summary"), it.draft)
	h.judgeLanding(p, it)
	if unsent := p.unsent(); unsent != nil {
		unsent.Unsent, unsent.InlineBodies = false, nil
	}
	if it.isSummary() {
		if p.request == it.draft.request {
			it.answers = p.request
		}
		it.At = h.now
		p.summaries = append(p.summaries, it)
	}
	return h.add(p, it)
}

func (c client) Amend(ctx context.Context, shown pr.PullRequest, review pr.Review, summary string) error {
	if c.dead {
		return errKilled
	}
	p := c.h.forge.find(shown.Ref)
	d := c.seen[p].items[slices.IndexFunc(c.seen[p].items, func(it item) bool { return it.ID == review.ID })].draft
	c.judgeWords(c.seen[p], d, pr.Text{Summary: summary})
	return c.send(ctx, "amendment of "+d.String(), func() error {
		i := slices.IndexFunc(p.items, func(it item) bool { return it.ID == review.ID })
		if i < 0 {
			return providers.Errorf(providers.NotFound, "no such review")
		}
		c.h.note("amended", "%s", d)
		p.items[i].Body, p.items[i].words = summary, summary
		return nil
	})
}

func (c client) DeleteUnsent(ctx context.Context, shown pr.PullRequest, review pr.Review) error {
	if c.dead {
		return errKilled
	}
	p := c.h.forge.find(shown.Ref)
	c.judgeUnsent(c.seen[p])
	return c.send(ctx, "deletion on "+p.String(), func() error {
		if unsent := p.unsent(); unsent == nil || unsent.ID != review.ID {
			return providers.Errorf(providers.NotFound, "no such unsent review")
		}
		c.h.note("leftover deleted", "%s", p)
		p.remove(review.ID)
		return nil
	})
}

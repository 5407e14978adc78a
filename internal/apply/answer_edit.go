package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

// EditAnswer gives a drafted answer the user's words, which must be masked. If a run has
// replaced that answer meanwhile, the edit takes the place of the new one, under a new ID.
func (w *World) EditAnswer(ctx context.Context, key pr.Key, id pr.ID, text string) (pr.Answer, error) {
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); text == "" {
		return pr.Answer{}, errors.New("the answer is empty, so it was not changed; discard it if you do not want it")
	}
	return w.changeAnswer(ctx, key, id, func(r pr.Record, a pr.Answer) ([]pr.Answer, error) {
		newest, _ := r.AnswerTo(a.Finding)
		switch {
		case newest.ID == a.ID && !a.Waits():
			return nil, fmt.Errorf("that answer is already %s", a.Status)
		case text == a.Text:
			return []pr.Answer{a}, nil
		}
		a.Original, a.Text, a.Status = cmp.Or(a.Original, a.Text), text, draft.Next(draft.Initial(true, false), draft.Edit)
		if newest.ID == a.ID {
			return []pr.Answer{a}, nil
		}
		a.ID, a.CreatedAt = pr.NewID(), w.Clock.Now()
		return replacing(r, a), nil
	})
}

// DiscardAnswer throws a drafted answer away. No run drafts another until someone writes again.
func (w *World) DiscardAnswer(ctx context.Context, key pr.Key, id pr.ID) (pr.Answer, error) {
	return w.changeAnswer(ctx, key, id, func(_ pr.Record, a pr.Answer) ([]pr.Answer, error) {
		a.Status = draft.Next(a.Status, draft.Discard)
		return []pr.Answer{a}, nil
	})
}

// changeAnswer stores the answers that change returns, and returns the last of them.
func (w *World) changeAnswer(ctx context.Context, key pr.Key, id pr.ID, change func(pr.Record, pr.Answer) ([]pr.Answer, error)) (changed pr.Answer, err error) {
	err = w.Store.WithRecord(ctx, key, func(_ *state.Lease, r pr.Record) error {
		i := slices.IndexFunc(r.Answers, func(a pr.Answer) bool { return a.ID == id })
		switch p, posting := r.InFlight(); {
		case i < 0:
			return fmt.Errorf("%s has no drafted answer %s", r.Address, id)
		case r.Answers[i].Status == pr.Sent:
			return errors.New("that answer is already sent")
		case posting && p.Reply != nil && p.Reply.Answer == id:
			return checkNotPosting(r)
		}
		answers, err := change(r, r.Answers[i])
		if err != nil {
			return err
		}
		changed, r.UpdatedAt = answers[len(answers)-1], w.Clock.Now()
		return w.Store.Save(ctx, pr.Record{Subject: r.Subject, Answers: answers})
	})
	return changed, err
}

package inbox

import (
	"context"
	"errors"
	"strings"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

func verdictOf(key string) pr.Verdict {
	if key == "a" {
		return pr.Approve
	}
	return pr.RequestChanges
}

// postingKey takes a, r or p. Each leads to the preview, and none posts.
func (m *model) postingKey(key string) {
	switch {
	case key != "p":
		m.propose(verdictOf(key), "")
	case m.reader.draft() != nil:
		m.previewDraft()
	default:
		m.refuse(noDraft)
	}
}

// propose previews a verdict: as a part of the draft if one waits, or else alone.
func (m *model) propose(v pr.Verdict, message string) {
	if why := m.reader.NoVerdict; why != "" && v != pr.NoVerdict {
		m.refuse("You cannot give a verdict, because " + why + ". Press p to post a draft as a comment.")
		return
	}
	m.proposeThen(v, message, func() {})
}

func (m *model) proposeThen(v pr.Verdict, message string, saved func()) {
	if m.reader.draft() == nil {
		saved()
		m.showPreview(pr.Text{Verdict: v, Summary: message}, nil)
		return
	}
	m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error) {
		return s.SetVerdict(ctx, seen, v, message)
	}, func() {
		saved()
		m.dialog = nil // an earlier preview is out of date
		m.previewDraft()
	})
}

func (m *model) previewDraft() {
	subject, stored := m.reader.Subject, *m.reader.draft()
	m.load("Preparing the post", func(ctx context.Context) (result, error) {
		d, _ := m.app.AsPosted(ctx, subject, stored)
		return func() { m.showPreview(d.Text, &d) }, nil
	})
}

func (m *model) editMessage(p *preview) {
	m.edit(prompt{title: "Your own words for the summary", field: messageField, initial: p.message(), submit: func(text string, saved func()) {
		switch {
		case p.draft == nil:
			// No draft stores these words, so they stay unsaved until they are posted.
			m.propose(p.text.Verdict, strings.TrimSpace(text))
		case strings.TrimSpace(text) == "":
			m.warn("To take your words out again, go back to the pull request and press u.")
		default:
			m.proposeThen(p.text.Verdict, text, saved)
		}
	}})
}

// post sends what a preview shows, and opens the next pull request.
func (m *model) post(p *preview) {
	r := m.reader
	subject, version, text, alone := r.Subject, r.version(), p.text, p.draft == nil
	m.save("Posting", func(ctx context.Context) (result, error) {
		var outcome plan.Outcome
		var err error
		if alone {
			outcome, err = m.app.GiveVerdict(ctx, app.VerdictOptions{
				Account: subject.Account, Address: subject.Address.String(), Head: subject.Head,
				Verdict: text.Verdict, Message: text.Summary, Step: m.showStep,
			})
		} else {
			outcome, err = m.app.PostRead(ctx, subject, version, m.showStep)
		}
		if _, changed := errors.AsType[app.DiffChangedError](err); changed && alone {
			err = errors.New("nothing was posted, because the author has pushed; press ctrl+r to read the new commit, or R to review it")
		} else if changed {
			err = errors.New("nothing was posted, because the diff has changed since this draft; press R to review it again")
		}
		return func() {
			m.dialog, m.typedAhead = nil, nil // those keys were not meant for what comes next
			switch {
			case err == nil:
				m.posted(outcome, text)
			case errors.Is(err, app.ErrVerdictNotGiven):
				m.reader = nil
			default:
				m.refresh() // the cause may be a push, which the screen then names
			}
		}, explain(err)
	})
}

func (m *model) posted(outcome plan.Outcome, text pr.Text) {
	r := m.reader
	if m.reader = nil; strings.TrimSpace(r.unsaved.Get(messageField)) == text.Summary {
		m.keep(r.unsaved, messageField, "")
	}
	switch outcome.Result {
	case plan.Posted:
		m.tell("Posted " + r.Name() + ": " + strings.ToLower(verdictName(text.Verdict)) + ".")
	case plan.Pending:
		m.tell("Left an unsent review on " + r.Name() + ", for you to finish on the forge.")
	default:
		m.warn("Nothing was posted to " + r.Name() + ": " + outcome.Reason)
	}
	if next, ok := m.list.firstWaiting(r.following); ok {
		m.open(next, nil)
	}
}

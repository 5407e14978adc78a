package inbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A change is one call that changes a draft. Seen is the version on the screen.
type change func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error)

// change saves a change of the open draft, shows the new draft, and calls done.
func (m *model) change(c change, done func()) {
	r, seen := m.reader, m.reader.version()
	subject, open := r.Subject, m.app.OpenDraft
	if r.draft() == nil {
		open = m.app.StartDraft
	}
	m.save("Saving", func(ctx context.Context) (result, error) {
		s, err := open(ctx, subject.Account, subject.Address.String())
		if err != nil {
			return nil, err
		}
		s.Head = subject.Head
		d, err := c(ctx, s, seen)
		if err = s.Close(err); err != nil {
			return nil, explain(err)
		}
		return func() {
			r.setDraft(d)
			done()
		}, nil
	})
}

// explain replaces advice for the shell with advice for the inbox.
func explain(err error) error {
	if errors.Is(err, app.ErrDraftChanged) {
		return errors.New("the draft has changed since you opened it, so nothing was done; press ctrl+r in the pull request to read it")
	}
	return err
}

const noDraft = "No draft waits here. Press c to comment, or R for a review."

// onFinding acts on the finding under the cursor.
func (m *model) onFinding(act func(number int, f pr.Finding)) {
	switch number, f, ok := m.reader.pager.Finding(); {
	case m.reader.draft() == nil:
		m.refuse(noDraft)
	case !ok:
		m.refuse("Move to a finding first. Press n for the next one.")
	default:
		act(number, f)
	}
}

func (m *model) dropOrRestore(number int, f pr.Finding) {
	if f.Placement == pr.Withheld || f.Dropped {
		m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error) {
			return s.Restore(ctx, seen, []int{number})
		}, func() { m.tell(fmt.Sprintf("Restored finding %d.", number)) })
		return
	}
	m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error) {
		d, _, err := s.Drop(ctx, seen, []int{number}, "")
		return d, err
	}, func() { m.tell(fmt.Sprintf("Dropped finding %d. Press u to undo.", number)) })
}

func (m *model) undo() {
	if m.reader.draft() == nil {
		m.refuse("There is nothing to undo.")
		return
	}
	m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error) {
		return s.Undo(ctx, seen)
	}, func() { m.tell("Undid the last change of the draft.") })
}

func (m *model) reword(number int, f pr.Finding) {
	switch {
	case number > len(m.reader.draft().Findings):
		m.refuse(fmt.Sprintf("Finding %d is posted already, so it cannot be edited. Press t to reply in its thread.", number))
		return
	case !app.CanReword(f):
		m.refuse(fmt.Sprintf("Finding %d will not be posted. Press d to restore it, and then e.", number))
		return
	}
	m.edit(prompt{
		title: fmt.Sprintf("Edit finding %d, on %s", number, view.Location(f)),
		field: rewordField + " " + string(f.ID), initial: app.Wording(f),
		submit: func(text string, saved func()) {
			if strings.TrimSpace(text) == "" {
				m.refuse("A finding needs words. To drop it, press esc and then d.")
				return
			}
			m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error) {
				return s.Reword(ctx, seen, number, text)
			}, func() {
				saved()
				m.tell(fmt.Sprintf("Saved finding %d.", number))
			})
		},
	})
}

func (m *model) comment() {
	r := m.reader
	at, err := r.pager.Selection()
	if err != nil {
		m.fail(err)
		m.suspectProse()
		return
	}
	claim := pr.Claim{Path: at.Path, Side: at.Side, Line: at.Start.On(at.Side), EndLine: at.End.On(at.Side)}
	where := view.Location(pr.Finding{Claim: claim, Anchor: &at})
	m.edit(prompt{title: "Comment on " + where, field: commentField, submit: func(text string, saved func()) {
		claim.Comment = text
		m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (pr.Draft, error) {
			return s.Add(ctx, seen, claim)
		}, func() {
			saved()
			r.pager.ClearSelection()
			m.tell("Saved your comment on " + where + ".")
		})
	}})
}

func (m *model) learn(number int, f pr.Finding) {
	m.edit(prompt{
		title: fmt.Sprintf("Drop finding %d. What should later reviews know?", number),
		field: learnField + " " + string(f.ID),
		submit: func(correction string, saved func()) {
			var file string
			m.change(func(ctx context.Context, s *app.DraftSession, seen pr.Digest) (d pr.Draft, err error) {
				d, file, err = s.Drop(ctx, seen, []int{number}, correction)
				return d, err
			}, func() {
				saved()
				m.tell(fmt.Sprintf("Dropped finding %d, and added your words to %s.", number, file))
				m.findLikes(correction, f)
			})
		},
	})
}

// findLikes offers to drop the findings of other drafts that are like one that was dropped.
func (m *model) findLikes(correction string, dropped pr.Finding) {
	open := m.reader.Subject
	m.load("Looking for like findings", func(ctx context.Context) (result, error) {
		likes, err := m.app.LikeFindings(ctx, open.Address.Repository(), correction, dropped)
		if err != nil || len(likes) == 0 {
			return nil, err
		}
		return func() {
			m.typedAhead = nil
			m.dialog = &question{
				text:    fmt.Sprintf("Waiting drafts have %s like this one. Drop what is listed too?", english.Plural(len(likes), "finding", "")),
				details: &page{write: func(width int) []styled.Line { return likesText(likes, width) }},
				yes:     hint{"y", "drop"}, no: hint{"n", "keep"},
				agree: func() { m.dropLikes(likes) },
			}
		}, nil
	})
}

func (m *model) dropLikes(likes []app.Like) {
	m.save("Saving", func(ctx context.Context) (result, error) {
		if err := m.app.DropLike(ctx, likes); err != nil {
			return nil, err
		}
		return func() { m.tell(fmt.Sprintf("Dropped %s.", english.Plural(len(likes), "like finding", ""))) }, nil
	})
}

func likesText(likes []app.Like, width int) []styled.Line {
	var lines []styled.Line
	for _, like := range likes {
		f := like.Finding
		lines = append(lines, rule(styled.Line{
			styled.Cyan.Of(like.Subject.Address.Short()), styled.Plain.Of("  " + view.Location(f) + "  "), severityStyle(f.Severity).Of(string(f.Severity)),
		}, width))
		lines = append(lines, prose(styled.Plain, app.Wording(f), width)...)
	}
	return lines
}

package app

import (
	"context"
	"errors"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
)

// ErrDraftChanged is wrapped by the error of a change to a draft whose Version is not the
// one that the user saw. Each change takes that version as seen, or "" to accept any.
var ErrDraftChanged = apply.ErrDraftChanged

// StartDraft is OpenDraft for a pull request that need have no draft, and no record.
// Add and SetVerdict then start a draft, and no model runs.
func (a *App) StartDraft(ctx context.Context, account, address string) (*DraftSession, error) {
	r, finder, err := a.startWithFinder(ctx, catalog.Choices{Account: account}, func() (string, error) { return a.stateWorkspace(ctx) })
	if err != nil {
		return nil, err
	}
	s := &DraftSession{run: r}
	if s.Record, err = r.of(account).Drafted(ctx, address); err == nil {
		s.world, err = r.worldOf(s.Record.Subject, finder)
	} else {
		err = s.findOnForge(ctx, finder, r.of(account).spellOut(ctx, finder.Workspace.Workspace, address))
	}
	if err != nil {
		return nil, r.Close(err)
	}
	return s, nil
}

// findOnForge looks a pull request up as a run without a model would, which needs no consent.
func (s *DraftSession) findOnForge(ctx context.Context, finder *catalog.Finder, address string) error {
	target, err := finder.PullRequest(ctx, address)
	if err != nil {
		return err
	}
	forge, err := finder.Connect(target.Repository, target.Token)
	if err != nil {
		return err
	}
	w, repo, rules := *finder.Workspace.Workspace, *target.Repository, rulesAlone()
	repo.Reviewer, repo.SecondReviewer = rules.Spec, nil
	w.Accounts, w.Reviewers, w.Repositories = []*spec.Account{repo.Account}, repo.Reviewers(), []*spec.Repository{&repo}
	s.world = s.newWorld(&w, forgeSet{repo.Account: forge}, reviewerSet{rules.Spec: rules})
	pass, err := reconcile.Plan(ctx, s.world, reconcile.Request{Targets: []string{target.Address.String()}, Intent: plan.PostReviewed})
	if err != nil {
		return err
	}
	e, err := pass.Sole()
	if err != nil {
		return err
	}
	s.Record = e.Case.Record
	s.Record.Subject = e.Case.Subject(s.app.Clock.Now())
	return nil
}

// Add adds a comment of the user's, and starts a draft if none waits. The claim has its
// path, its lines and its comment, and may have a side, a severity and a suggestion.
func (s *DraftSession) Add(ctx context.Context, seen pr.Digest, c pr.Claim) (pr.Draft, error) {
	c, err := edit.Comment(c)
	if err != nil {
		return pr.Draft{}, err
	}
	return s.note(s.world.Write(ctx, s.Record.Subject, s.Head, seen, func(d pr.Draft) (pr.Content, error) {
		return s.world.AddComments(ctx, s.Record, d, c)
	}))
}

// SetVerdict makes the verdict the user's own, and starts a draft if none waits. NoVerdict
// chooses a plain comment. A note that is not empty opens the summary.
func (s *DraftSession) SetVerdict(ctx context.Context, seen pr.Digest, v pr.Verdict, note string) (pr.Draft, error) {
	head := s.Head
	if d, ok := s.Record.Newest(); head == "" && ok && d.Waits() {
		head = d.Head // a verdict is never moved to a commit that the user has not seen
	}
	note = s.world.Mask(ctx, s.Record.Subject, note)
	return s.note(s.world.Write(ctx, s.Record.Subject, head, seen, func(d pr.Draft) (pr.Content, error) {
		return edit.SetVerdict(d.Content, v, note), nil
	}))
}

// Restore brings back findings that were dropped or withheld, by their numbers.
func (s *DraftSession) Restore(ctx context.Context, seen pr.Digest, numbers []int) (pr.Draft, error) {
	return s.change(ctx, seen, func(c pr.Content) (pr.Content, error) { return edit.Restore(c, numbers) })
}

// Wording returns a finding as the text that the user changes for Reword.
func Wording(f pr.Finding) string { return edit.Wording(f) }

// SplitAtSuggestion divides a text where the words before its suggestion end.
func SplitAtSuggestion(text string) (words, rest string) { return edit.SplitAtSuggestion(text) }

// CanReword reports whether Reword takes a finding that has not been restored first.
func CanReword(f pr.Finding) bool { return edit.CanReword(f) }

// Reword gives one finding new words.
func (s *DraftSession) Reword(ctx context.Context, seen pr.Digest, number int, text string) (pr.Draft, error) {
	text = s.world.Mask(ctx, s.Record.Subject, text)
	return s.change(ctx, seen, func(c pr.Content) (pr.Content, error) { return edit.Reword(c, number, text) })
}

// Undo takes back the last change of the draft. The draft stays held.
func (s *DraftSession) Undo(ctx context.Context, seen pr.Digest) (pr.Draft, error) {
	return s.note(s.world.Undo(ctx, s.Record.Key, seen))
}

// change makes a change that names findings by number. If it is refused, the draft stays
// exactly as it was.
func (s *DraftSession) change(ctx context.Context, seen pr.Digest, change func(pr.Content) (pr.Content, error)) (pr.Draft, error) {
	if seen == "" {
		if err := apply.CheckNotReplaced(s.Record); err != nil {
			return pr.Draft{}, err
		}
		meant, _ := s.Record.Newest()
		seen = meant.Version()
	}
	var refusal error
	d, err := s.world.Revise(ctx, s.Record.Key, func(d pr.Draft) (c pr.Content, _ error) {
		if refusal = apply.CheckVersion(s.Record, d, seen); refusal == nil {
			c, refusal = change(d.Content)
		}
		if refusal != nil {
			return c, apply.ErrCancelled
		}
		return c, nil
	})
	if errors.Is(err, apply.ErrCancelled) {
		err = refusal
	}
	return s.note(d, err)
}

// note keeps the session's record current after a change.
func (s *DraftSession) note(d pr.Draft, err error) (pr.Draft, error) {
	if err != nil {
		return d, err
	}
	if newest, ok := s.Record.Newest(); ok && newest.ID == d.ID {
		s.Record.Drafts[len(s.Record.Drafts)-1] = d
	} else {
		s.Record.Drafts, s.Record.Head = append(s.Record.Drafts, d), d.Head
	}
	return d, nil
}

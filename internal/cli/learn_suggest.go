package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// A suggesting is one run of `learn -suggest`.
type suggesting struct {
	*console

	session *app.Session
	doc     jsondoc.Proposals
	changed bool // the user has accepted a proposal
}

var errQuit = errors.New("the user has quit")

func suggestLearnings(ctx context.Context, ui *console, session *app.Session, request reconcile.Request, again bool) error {
	studies, err := session.Studies(ctx, request, again)
	if err != nil {
		return err
	}
	s := &suggesting{console: ui, session: session, doc: jsondoc.Proposals{Proposals: []jsondoc.Proposal{}}}
	s.announce(studies)
	for _, study := range studies {
		err := s.study(ctx, study)
		if errors.Is(err, errQuit) {
			break
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err != nil { // the other repositories may have other reviewers
			err = fmt.Errorf("%s: %w", study.Own.Repository.Address(), err)
			ui.stderr().Error(err)
			s.doc.Errors = append(s.doc.Errors, err.Error())
		}
	}
	err = ui.print(s.doc, func(t view.Text) {
		switch {
		case len(studies) == 0:
			t.Say("There is nothing to learn from yet, so no model ran. No finding was dropped, withdrawn, dismissed or reworded, and you added no comment.")
		case s.changed:
			t.Say("Later reviews follow the new learnings. `mergelens learn -list` shows them.")
		case len(s.doc.Proposals) > 0 && !ui.CanAnswer():
			t.Say("\nNothing was changed. Run this in a terminal to accept proposals, or add a line with `mergelens learn ADDRESS \"CORRECTION\"`.")
		case len(s.doc.Proposals) > 0:
			t.Say("Nothing was changed.")
		}
	})
	if err == nil && len(s.doc.Errors) > 0 {
		return errFailed
	}
	return err
}

// announce says what will be sent and to whom, before any of it is.
func (s *suggesting) announce(studies []app.Study) {
	for _, study := range studies {
		if repo := study.Own.Repository; study.Err == nil && study.HasNews() {
			s.stderr().Say("%s: sending %s (%s), with their code and replies, and %s of learnings to %s (%s).",
				repo.Address(), english.Plural(len(study.Lessons), "finding", ""), view.LessonTally(study.Lessons),
				english.Plural(study.Lines, "line", ""), repo.Reviewer, study.Model.Recipient())
		}
	}
}

// study has the model make proposals for one repository, and offers each.
func (s *suggesting) study(ctx context.Context, study app.Study) error {
	runs := study.HasNews()
	proposals, usage, err := s.session.Suggest(ctx, study)
	if usage.USD > 0 {
		s.stderr().Say("%s: the run cost about $%.2f.", study.Own.Repository.Address(), usage.USD)
	}
	if err != nil {
		return err
	}
	if address := study.Own.Repository.Address(); !runs {
		s.stderr().Say("%s: there is no new evidence since the last run, so no model ran. Add -again to run it all the same.", address)
	} else if len(proposals) == 0 {
		s.stdout().Say("The model proposes no new change for %s.", address)
	}
	for i, p := range proposals {
		s.doc.Proposals = append(s.doc.Proposals, jsondoc.OfProposal(study.Own, p))
		s.show(func(t view.Text) { t.Proposal(i+1, len(proposals), study.Own, p) })
		if !s.CanAnswer() {
			continue
		}
		if i == 0 {
			discardInput(s.Stdin) // what was typed while the model ran is no answer
		}
		if err := s.offer(ctx, study, p); errors.Is(err, spec.ErrLearningGone) {
			s.Warn(err.Error())
			s.session.NoteAnswer(study, p, false)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// offer asks about the proposal that is on screen. Any answer but yes leaves the files alone.
func (s *suggesting) offer(ctx context.Context, study app.Study, p pr.Proposal) error {
	onlyAdds, question := len(p.Remove) == 0, "Accept it? [y/N, q to quit]"
	switch {
	case study.Own.InSetting:
		s.Tell("This repository takes its learnings from its `learnings` setting, so add the line there by hand.")
		question = "Or add it for every repository? [a for all, N, q to quit]"
	case onlyAdds:
		question = "Accept it for this repository? [y/N, a for all repositories, q to quit]"
	}
	if !study.Own.InSetting && s.session.SharesLearnings(study) {
		s.Warn("this file is linked to the learnings of other repositories, so their reviewers will read the line too")
	}
	answer, err := s.ask(ctx, question)
	var file string
	scope := study.Own.Repository.Address()
	switch {
	case err != nil:
		return err
	case answer == "q" || answer == "quit":
		return errQuit
	case (answer == "y" || answer == "yes") && !study.Own.InSetting:
		file, err = s.session.Accept(study, p)
	case (answer == "a" || answer == "all") && onlyAdds && s.confirmForAll(ctx, study):
		scope = pr.Address{}
		file, err = s.session.AcceptForAll(p)
	case answer == "" || answer == "n" || answer == "no":
		s.session.NoteAnswer(study, p, true)
		return nil
	default: // it is offered again by the next run
		return nil
	}
	if err != nil {
		return err
	}
	s.changed = true
	s.session.NoteAnswer(study, p, false)
	s.show(func(t view.Text) { t.Say("Saved in %s.", file) })
	return s.offerToDrop(ctx, scope, p)
}

// offerToDrop offers to apply an accepted line to the waiting drafts, if it is about findings
// that were not wanted. A zero scope means every repository.
func (s *suggesting) offerToDrop(ctx context.Context, scope pr.Address, p pr.Proposal) error {
	var unwanted []pr.Finding
	for _, l := range p.Evidence {
		if l.Kind != pr.WasMissed && l.Kind != pr.WasReworded {
			unwanted = append(unwanted, l.Finding)
		}
	}
	if p.Add == "" || len(unwanted) == 0 {
		return nil
	}
	return offerLike(ctx, s.console, scope, p.Add, unwanted...)
}

func (s *suggesting) confirmForAll(ctx context.Context, study app.Study) bool {
	address := study.Own.Repository.Address()
	return s.confirm(ctx, fmt.Sprintf("The line comes from %s. In learnings/all.md, the reviewers of every repository will read it, "+
		"even those that you have not allowed to read %s. Add it there?", address, address))
}

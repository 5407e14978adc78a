package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/fix"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot/worktree"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// FixOptions say which model works on the current checkout, and how it reaches the user.
type FixOptions struct {
	catalog.Choices

	Consented bool            // to the first reviewer having the code
	Commands  *shell.Settings // which may be changed between two turns
	User      FixUser
}

// A FixUser follows the work on a checkout. Its questions are asked only if the App's User can answer.
type FixUser interface {
	shell.User

	Step(text string)
	// Finding is called when work starts on the finding with index i, which is now at a line.
	Finding(i, of int, f pr.Finding, line int)
	// Replied is called after each turn of the model, with the error that ended it.
	Replied(turn fix.Turn, err error)
	// Failed reports an error after which the work goes on.
	Failed(err error)
	// Decide asks about the change with index i.
	Decide(ctx context.Context, c change.Change, i, of int) Decision
	Written(c change.Change)
}

// A Decision is the user's answer about a change.
type Decision int

// The decisions.
const (
	Decline Decision = iota
	Accept
	Quit // declines the remaining changes too
)

// A FixSession proposes edits to the current checkout. It must be closed.
type FixSession struct {
	*run
	FixOptions

	Agent    *fix.Session
	Reviewer *spec.Reviewer // nil until Engage has found one

	finder *catalog.Finder
	target catalog.Target
	agreed string // the recipient that has consent for this run
}

// OpenFix opens the current checkout. It needs no workspace, and no model yet.
func (a *App) OpenFix(ctx context.Context, opts FixOptions) (*FixSession, error) {
	checkout, err := worktree.Open(ctx, ".")
	if err != nil {
		return nil, fmt.Errorf("%w\nrun this in a git checkout", err)
	}
	s := &FixSession{FixOptions: opts}
	if s.run, s.finder, err = a.startWithFinder(ctx, opts.Choices, func() (string, error) { return a.ownWorkspace(true) }); err != nil {
		return nil, err
	}
	if s.target, err = s.finder.Checkout(checkout); err != nil {
		return nil, s.run.Close(err)
	}
	p, err := project.Open(checkout.Dir)
	if err != nil {
		return nil, s.run.Close(err)
	}
	if checks := s.target.Repository.Checks; checks != nil {
		opts.Commands.Image = checks.Image
	}
	s.Agent = &fix.Session{
		Project: p, Shell: &shell.Shell{Project: p, Settings: opts.Commands},
		Limits: s.finder.Workspace.Limits, Audit: s.store, Clock: a.Clock, Step: opts.User.Step, Secrets: s.keyring.Values,
		Disclosure: pr.Disclosure{Machine: machineName(), Account: s.target.Repository.Account.String(), Address: s.target.Address},
	}
	if a.User.CanAnswer() {
		s.Agent.Shell.User = opts.User
	}
	if err := s.CheckCommands(); err != nil {
		return nil, s.Close(err)
	}
	return s, nil
}

// Close ends the work, and logs how it ended. It returns the error that it is given.
func (s *FixSession) Close(err error) error {
	defer s.run.Close(err)
	defer s.Agent.Project.Close()
	defer s.Agent.Shell.Close()
	return err
}

// CheckCommands fails if the settings of commands name a folder that they cannot have.
func (s *FixSession) CheckCommands() error {
	for _, dir := range s.Commands.With {
		if _, err := s.Agent.Project.FS(dir); err != nil {
			return fmt.Errorf("run-with: %w", err)
		}
	}
	return nil
}

// Engage finds the reviewer that the choices name, and the consent that it needs.
// If that fails, the one in use stays.
func (s *FixSession) Engage(ctx context.Context, choices catalog.Choices) error {
	finder := *s.finder
	finder.Choices = choices
	found, err := finder.FindReviewer(ctx, s.target)
	switch {
	case err != nil:
		return err
	case found.Model == nil || found.Spec.Protocol == spec.OpenMergeLens:
		return fmt.Errorf("the reviewer %s can only review; choose one with a model, as in -reviewer=claude", found.Spec)
	}
	if err := finder.Workspace.Limits.CheckCost(found.Spec); err != nil {
		return err
	}
	recipient := found.Model.Recipient()
	if err := s.app.consentTo(ctx, &finder, s.target, s.agreed == recipient || s.Consented && s.Reviewer == nil, &found); err != nil {
		return err
	}
	repo := *s.target.Repository
	repo.Reviewer, repo.SecondReviewer = found.Spec, nil
	world := s.newWorld(finder.Workspace.Workspace, nil, reviewerSet{found.Spec: found})
	s.Agent.Model = fix.NewModel(found.Model, found.Spec, world.Repository(&repo).Consent)
	s.Choices, s.Reviewer, s.agreed = choices, found.Spec, recipient
	return nil
}

// NeedModel engages the chosen reviewer, unless one is in use.
func (s *FixSession) NeedModel(ctx context.Context) error {
	if s.Reviewer != nil {
		return nil
	}
	return s.Engage(ctx, s.Choices)
}

// ModelName names the reviewer in use, with its model.
func (s *FixSession) ModelName() string {
	return view.ReviewerOf(pr.Origin{Reviewer: s.Reviewer.String(), Model: s.Agent.Model.Reviewer.Model()})
}

// Do has the model carry out a task, with multi in parallel parts, and offers its edits. With
// nobody to ask, they are in the result. There is a result after ErrFailed too.
func (s *FixSession) Do(ctx context.Context, task string, multi bool) (view.Fix, error) {
	if err := s.NeedModel(ctx); err != nil {
		return view.Fix{}, err
	}
	ask := s.Agent.Ask
	if multi {
		ask = s.Agent.Multi
	}
	j := s.newJob()
	turn, err := j.turn(func() (fix.Turn, error) { return ask(ctx, j.set, task) })
	j.doc.Reply, j.doc.Conflicts = turn.Reply, jsondoc.Public[[]view.FixConflict](turn.Conflicts)
	if err == nil && turn.Reply == "" && len(j.set.Changes()) == 0 {
		err = errors.New("the model gave no answer and proposed no edit; check that it can call the mergelens tools")
	} else if len(turn.Conflicts) > 0 {
		err = errors.Join(err, errors.New("the parts of the task conflict, so some of their edits are left out"))
	}
	j.fail(err)
	if s.app.User.CanAnswer() {
		_, _ = j.offer(ctx) // it has reported its error
	}
	return j.result(ctx)
}

// A fixJob is the work on one task, or on one pull request's findings.
type fixJob struct {
	*FixSession

	set     *change.Set // the edits that have not been offered
	doc     view.Fix
	failed  bool
	quit    bool
	noModel error // why no further finding goes to the model
}

func (s *FixSession) newJob() *fixJob {
	return &fixJob{FixSession: s, set: change.NewSet(s.Agent.Project), doc: view.Fix{Changes: []view.FixChange{}}}
}

func (j *fixJob) turn(ask func() (fix.Turn, error)) (fix.Turn, error) {
	j.User.Step("asking " + j.ModelName())
	turn, err := ask()
	j.User.Replied(turn, err)
	return turn, err
}

// fail reports an error, if there is one. The edits so far are still offered.
func (j *fixJob) fail(err error) {
	if err != nil {
		j.User.Failed(err)
		j.failed, j.doc.Error = true, err.Error()
	}
}

// offer asks about each edit, writes those that the user accepts, and starts a new set.
// It has reported the error that it returns.
func (j *fixJob) offer(ctx context.Context) (written bool, err error) {
	changes := j.set.Changes()
	for i, c := range changes {
		answer := Quit
		if !j.quit && ctx.Err() == nil {
			answer = j.User.Decide(ctx, c, i, len(changes))
		}
		done := false
		if j.quit = answer == Quit; answer == Accept {
			writeErr := j.write(ctx, c)
			done, err = writeErr == nil, errors.Join(err, writeErr)
		}
		j.Agent.Decided(c, done)
		written = written || done
	}
	j.set = change.NewSet(j.Agent.Project)
	return written, err
}

func (j *fixJob) write(ctx context.Context, c change.Change) error {
	if err := j.Agent.Project.Write(ctx, c.Path, c.Before, c.After); err != nil {
		j.fail(fmt.Errorf("%s was not written: %w\nit is as you left it; ask again for an edit that fits it", c.Path, err))
		return err
	}
	j.User.Written(c)
	return nil
}

func (j *fixJob) result(ctx context.Context) (view.Fix, error) {
	j.doc.Usage = jsondoc.Public[jsondoc.Usage](j.Agent.Usage())
	var diff strings.Builder
	for _, c := range j.set.Changes() {
		patch := c.Diff()
		j.doc.Changes = append(j.doc.Changes, view.FixChange{Path: c.Path, Action: string(c.Action()), Patch: patch})
		diff.WriteString(patch)
	}
	j.doc.Diff = diff.String()
	if j.failed || ctx.Err() != nil {
		return j.doc, ErrFailed
	}
	return j.doc, nil
}

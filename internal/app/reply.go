package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/view"
)

// ErrUnread means that a reply was not sent, because another has arrived that the user has not seen.
var ErrUnread = post.ErrUnread

// ReplyOptions describe what the user says or does in the thread of one finding.
type ReplyOptions struct {
	Account string // may be empty
	Address string
	Number  int // of the finding, as `threads` shows it
	Message string
	// Answer is a drafted answer to send. A Message beside it is its text as the user saw or edited it.
	Answer pr.ID

	Resolve, Withdraw, Learn bool

	// Read is the thread as the user saw it. If it is set, nothing is sent once a reply
	// has been added or edited.
	Read pr.Question
	Step func(string) // may be nil
}

func (o ReplyOptions) check() error {
	switch silent := strings.TrimSpace(comment.Visible(o.Message)) == "" && o.Answer == ""; {
	case silent && o.Learn:
		return errors.New(`-learn needs your words; add them with -m, as in -m "The router recovers from panics."`)
	case silent && !o.Resolve && !o.Withdraw:
		return errors.New(`give your reply with -m, as in -m "You are right."; or use -draft, -resolve or -withdraw`)
	default:
		return nil
	}
}

func (o ReplyOptions) response(ctx context.Context, w *apply.World, s pr.Subject) apply.Response {
	message := o.Message
	if message != "" {
		message = w.Mask(ctx, s, message)
	}
	return apply.Response{Number: o.Number, Message: message, Answer: o.Answer, Resolve: o.Resolve, Withdraw: o.Withdraw, Read: o.Read}
}

// A ReplyResult says what a reply did.
type ReplyResult struct {
	apply.Replied

	Learned string // the learnings file, if the words were added to it
}

// Reply answers in the thread of a finding, with no model. It fails unless the reply was
// posted, or was on the forge already. It needs no record and no workspace, and the pull
// request may be closed.
func (a *App) Reply(ctx context.Context, o ReplyOptions) (_ ReplyResult, err error) {
	if err := o.check(); err != nil {
		return ReplyResult{}, err
	}
	in, err := a.OpenInbox(ctx, o.Account)
	if err != nil {
		return ReplyResult{}, err
	}
	defer func() { err = in.Close(err) }()
	world, e, err := in.entryAt(ctx, o.Address)
	if err != nil {
		return ReplyResult{}, err
	}
	var learnings string
	if o.Learn {
		if learnings, err = declaredLearnings(in.finder.Workspace.Workspace, e.Case.Repository.Repository); err != nil {
			return ReplyResult{}, err
		}
	}
	applier := &apply.Applier{World: world, Watcher: watchSteps(o.Step)}
	r := ReplyResult{Replied: applier.Reply(ctx, e, o.response(ctx, world, e.Case.Subject(e.Case.Now)))}
	if r.Unread {
		return r, fmt.Errorf("%s: not posted: %w", r.Address, ErrUnread)
	}
	if err := unless(r.Outcome, plan.Replied, plan.Result(plan.UpToDate)); err != nil || !o.Learn {
		return r, err
	}
	if err := spec.AddLearning(learnings, lessonOf(r.Finding.Finding, r.Words)); err != nil {
		return r, fmt.Errorf("the reply is posted, but it was not added to the learnings: %w; running the command again posts nothing", err)
	}
	r.Learned = learnings
	return r, nil
}

// declaredLearnings returns the learnings file of a repository, which only a workspace can hold.
func declaredLearnings(w *spec.Workspace, repo *spec.Repository) (string, error) {
	if _, err := w.Repository(repo.Account.String(), repo.Address()); err != nil {
		return "", fmt.Errorf("not posted: -learn needs a workspace that declares %s; add a repository block, or leave -learn out", repo.Address())
	}
	return w.LearningsFile(repo)
}

// lessonOf puts a reply's words beside the finding, without which they may mean nothing.
func lessonOf(f pr.Finding, words string) string {
	opening, _, _ := strings.Cut(strings.TrimSpace(f.Comment), "\n")
	finding := fmt.Sprintf("%.100q", comment.Visible(cmp.Or(f.Title, opening)))
	if f.Path != "" {
		finding += " in " + comment.Visible(f.Path)
	}
	return fmt.Sprintf("On the finding %s: %s", finding, comment.Visible(words))
}

// PreviewReply returns what Reply would post, without its marker. It reads only the state.
func (a *App) PreviewReply(ctx context.Context, o ReplyOptions) (_ string, err error) {
	if err := o.check(); err != nil {
		return "", err
	}
	s, err := a.Open(ctx)
	if err != nil {
		return "", err
	}
	defer func() { err = s.Close(err) }()
	records, err := s.of(o.Account).History(ctx, o.Address)
	if err != nil {
		return "", err
	}
	newest := records[0] // a repository that has moved leaves an older one
	if slices.ContainsFunc(records, func(r pr.Record) bool {
		return r.Account != newest.Account || r.Address.Number != newest.Address.Number
	}) {
		return "", fmt.Errorf("%s is not one pull request of one account; name one, and pick an account with -account", o.Address)
	}
	return s.world.PreviewReply(newest, o.response(ctx, s.world, newest.Subject))
}

// HeldAnswer returns a drafted answer with its finding and thread, as they were last read.
func (a *App) HeldAnswer(ctx context.Context, account, address string, answer pr.Answer) (view.HeldAnswer, error) {
	r, err := a.OpenRecords(ctx, account)
	if err != nil {
		return view.HeldAnswer{}, err
	}
	defer r.Close()
	records, err := r.History(ctx, address)
	if err != nil {
		return view.HeldAnswer{}, err
	}
	for _, record := range records {
		findings := outcome.Posted(record)
		i := slices.IndexFunc(findings, func(f outcome.Finding) bool { return f.ID == answer.Finding })
		if i >= 0 && slices.ContainsFunc(record.Answers, func(held pr.Answer) bool { return held.ID == answer.ID }) {
			return view.HeldAnswer{Subject: record.Subject, Finding: findings[i], Answer: answer, Outdated: answer.Outdated(record.Conversation)}, nil
		}
	}
	return view.HeldAnswer{}, fmt.Errorf("%s has no drafted answer %s", address, answer.ID)
}

// RewordAnswer lets the user change a held answer in an editor. Emptying it discards it.
func (a *App) RewordAnswer(ctx context.Context, held view.HeldAnswer, editor Editor) (pr.Answer, error) {
	dirs, err := home.Find()
	if err != nil {
		return pr.Answer{}, err
	}
	s, answer := held.Subject, held.Answer
	file := filepath.Join(editsDir(dirs, s.Key), "answer-"+string(pr.DigestOf(string(answer.ID), answer.Text))+".md")
	text, err := editor.change(ctx, file, answer.Text+"\n")
	switch text = strings.TrimSpace(text); {
	case err != nil:
	case text == "":
		answer, err = a.DiscardAnswer(ctx, s.Account, s.Address.String(), answer.ID)
	case text != strings.TrimSpace(answer.Text):
		answer, err = a.EditAnswer(ctx, s.Account, s.Address.String(), answer.ID, text)
	}
	if err != nil {
		return pr.Answer{}, fmt.Errorf("%w; the answer is still held, and your edit is in %s", err, file)
	}
	return answer, os.Remove(file)
}

// Package fix lets a model answer questions about a checkout and plan edits to it.
// It writes nothing: each turn fills a change set, for the user to decide on.
package fix

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/fix/tools"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// cliPatience is short of the minute after which the reviewer CLIs give up on a call.
const cliPatience = 45 * time.Second

// An AuditLog keeps the record of what was sent, and of what it cost.
type AuditLog interface {
	agent.AuditLog
	Spent(ctx context.Context, since time.Time) (pr.Spend, error)
}

// A Model is a reviewer that has consent to see the project.
type Model struct {
	Reviewer  reviewers.Reviewer
	Timeout   time.Duration // for each run
	Patience  time.Duration // for a command, in one tool call
	PageBytes int           // the most in one result of a tool
	Consent   pr.Digest
}

// NewModel gives a reviewer the limits that follow from its block.
func NewModel(reviewer reviewers.Reviewer, declared *spec.Reviewer, consent pr.Digest) Model {
	m := Model{Reviewer: reviewer, Timeout: declared.Timeout, Patience: cliPatience, PageBytes: declared.Portions().PageBytes, Consent: consent}
	if declared.BaseURL != nil { // an API has no limit on one call
		m.Patience = m.Timeout
	}
	return m
}

// A Session is one conversation. It has one turn at a time.
type Session struct {
	Project    *project.Project
	Shell      *shell.Shell
	Model      Model
	Limits     spec.Limits
	Audit      AuditLog
	Clock      clock.Clock
	Disclosure pr.Disclosure         // its machine, account and address
	Step       func(text string)     // says what the model is doing; must not block
	Secrets    func() []secret.Value // the forge tokens in use; may be nil

	mask    mask.Masker
	history history

	mu    sync.Mutex
	usage pr.Usage
}

// A Turn is what a request gave besides its edits. It holds what is known even
// beside an error.
type Turn struct {
	Reply     string
	Usage     pr.Usage
	Conflicts []change.Conflict
}

// Usage returns what all turns have used.
func (s *Session) Usage() pr.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usage
}

// Ask does a task or answers a question.
func (s *Session) Ask(ctx context.Context, set *change.Set, request string) (Turn, error) {
	budget, err := s.budget(ctx, 0)
	if err != nil {
		return Turn{}, err
	}
	turn, _, err := s.work(ctx, task{prompt: requestPrompt(request), set: set, notes: s.history.notes(), budget: budget})
	s.history.exchange(&s.mask, request, turn.Reply)
	return turn, err
}

// FixFinding works on one finding, whose code is at a line, or at an unknown one for 0. The
// findings of a session share one budget, and nothing else.
func (s *Session) FixFinding(ctx context.Context, set *change.Set, f pr.Finding, line int) (Turn, error) {
	budget, err := s.budget(ctx, s.Usage().USD)
	if err != nil {
		return Turn{}, err
	}
	turn, _, err := s.work(ctx, task{prompt: findingPrompt, set: set, notes: findingNotes(f, line), budget: budget})
	return turn, err
}

func findingNotes(f pr.Finding, line int) []tools.Note {
	where := "its lines were not found, so look for its code"
	if line > 0 {
		where = fmt.Sprintf("now at line %d", line)
	}
	notes := []tools.Note{{Heading: fmt.Sprintf("the finding (%s) in %q, %s", f.Severity, f.Path, where), Text: f.Title + "\n" + f.Comment, Source: f.Path}}
	var code strings.Builder
	for _, l := range f.Excerpt {
		code.WriteString(l.Sign() + l.Text + "\n")
	}
	if code.Len() > 0 {
		notes = append(notes, tools.Note{Heading: "the diff that was reviewed there", Text: code.String(), Source: f.Path})
	}
	if f.Suggestion != nil {
		notes = append(notes, tools.Note{Heading: "the reviewer's suggestion", Text: *f.Suggestion, Source: f.Path})
	}
	return notes
}

// Decided tells later turns what became of a change.
func (s *Session) Decided(c change.Change, written bool) {
	if written {
		s.history.add(&s.mask, tools.Note{Heading: fmt.Sprintf("written to disk: %s %q", c.Action(), c.Path)})
	} else {
		s.mask.Learn(c.Path, c.Before.Text) // the diff may have only the middle of a key
		s.history.add(&s.mask, tools.Note{Heading: "you proposed this, and it was not written", Text: c.Diff(), Source: c.Path})
	}
}

// Forget starts the conversation afresh.
func (s *Session) Forget() { s.history = history{} }

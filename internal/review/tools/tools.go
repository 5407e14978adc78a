// Package tools is all that a model can see of a pull request: the MCP tools
// of one pass. It counts what the model read, and takes its review or its answer to a reply.
package tools

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
	"github.com/mergelens/mergelens/internal/review/dependency"
	"github.com/mergelens/mergelens/internal/review/proof"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// The tool calls that a pass may make grow with its work.
const (
	baseCalls         = 100
	callsPerFile      = 3
	callsPerPage      = 10
	callsPerCandidate = 10
)

type tool = agent.Tool[*session]

// tools returns those of every pass, and run_test if this one may run tests.
func (s *session) tools() []tool {
	tools := []tool{
		pullRequestTool(), diffTool(), readFileTool(), searchTool(), listFilesTool(),
		dependencyTool(), discussionTool(), ciTool(), submitTool(), openMergeLensTool(),
	}
	if s.proofs != nil {
		tools = append(tools, runTestTool())
	}
	return tools
}

// ErrNoReview means that the model finished without a review that can be used.
// Another try may do better.
var ErrNoReview = errors.New("the reviewer gave no usable review")

// An Input is what the tools of one pass serve.
type Input struct {
	Task

	PullRequest pr.PullRequest
	Snapshot    *snapshot.Snapshot
	PageBytes   int          // in one result; 0 for the most
	Analysis    []pr.Finding // already reported
	Earlier     []Earlier
	Checks      []pr.Check
	// Dependencies is the cache folder of the dependency tool.
	Dependencies string
	// Evidence gives the head's CI and the issues that the change closes. It may be nil.
	Evidence func(ctx context.Context) Evidence
	// Discussion is called only if the model asks for it.
	Discussion func(ctx context.Context) ([]pr.Thread, error)
}

// A Task is the part of an Input that differs between the passes of a review.
type Task struct {
	// Files are what diff gives without a path: at least one, each whole or cut
	// down to some of its lines. A finder must read them all.
	Files        []*snapshot.File
	Architecture ArchitectureRules // zero for a pass that has no use for them

	// Candidates make the pass a verifier, which knows them by their numbers from 1.
	Candidates []pr.Finding
	Summaries  []string    // that the finders wrote
	Lab        *checks.Lab // offers run_test; nil except for a verifier with a sandbox
}

func (t Task) verifies() bool { return len(t.Candidates) > 0 }

// Earlier is a finding of an earlier review.
type Earlier struct {
	ID      pr.Digest
	Claim   pr.Claim
	Status  string // in our own words
	Replies []pr.Remark
}

// An Outcome is what a successful pass gives.
type Outcome struct {
	Submission

	Unread []pr.Unread // those of a finder's Files that were not served in full
}

// Run runs a model with these tools. It succeeds only if the model read code and its
// review was accepted, and then whatever the model did afterwards.
func Run(ctx context.Context, job agent.Job, in Input) (o Outcome, result reviewers.Result, err error) {
	s := newSession(ctx, in, job.Mask)
	result, err = agent.Run(ctx, job, agent.Tools[*session]{
		List: s.tools(), State: s,
		MaxRequest:   2 * maxSubmission, // room to tell a model that its submission is too large
		MaxCalls:     s.budget,
		TooManyCalls: fmt.Errorf("the reviewer went on past its budget of %d tool calls without submitting a review", s.budget),
		Admit:        s.admit,
		Done:         s.hasReview,
		End: func(answer string, failure error) (err error) {
			o, err = s.outcome(answer, failure)
			return err
		},
	})
	s.judgeProofs(ctx, o.Claims)
	return o, result, err
}

// A session is the state of a pass.
type session struct {
	Input

	mask   *mask.Masker
	budget int // of calls

	calls     int
	diffs     *diffs
	readCode  bool            // some of the diff; for a verifier, of any file
	served    map[string]bool // the paths of which some code was served
	overview  *agent.Document // the pull request, once it has been asked for
	threads   *agent.Document // the discussion, once it has been fetched
	sentBack  *Outcome        // the first submission, if it was not taken
	accepted  *Submission
	proofs    *proof.Session // nil unless the pass may run tests
	downloads dependency.Downloads
	oldTool   *oldTool // once the model has called it
}

func newSession(ctx context.Context, in Input, m *mask.Masker) *session {
	s := &session{Input: in, mask: m, served: map[string]bool{}}
	if in.Lab != nil {
		s.proofs = proof.NewSession(in.Lab, in.Snapshot)
	}
	s.learnDiff(ctx)
	s.diffs = newDiffs(s)
	s.budget = baseCalls + callsPerFile*len(in.Files) + callsPerPage*len(s.diffs.whole.Pages()) +
		callsPerCandidate*len(in.Candidates)
	return s
}

func (s *session) newDocument() *agent.Document {
	return &agent.Document{Mask: s.mask, PageBytes: s.PageBytes}
}

func (s *session) admit(call agent.Call) error {
	if s.calls = call.Number; s.accepted != nil {
		return errors.New("your review has been accepted and cannot be changed; stop now")
	}
	return nil
}

// reading makes a tool of a function that writes a document. The tool serves one page of it.
func reading(read func(*session, context.Context, query) (*agent.Document, error)) func(*session, context.Context, agent.Call) (*agent.Page, error) {
	return func(s *session, ctx context.Context, call agent.Call) (*agent.Page, error) {
		if s.calls > s.budget {
			return nil, fmt.Errorf("all %d tool calls are spent; call submit_review now with what you have", s.budget)
		}
		q, err := decodeQuery(call.Args)
		if err != nil {
			return nil, err
		}
		d, err := read(s, ctx, q)
		if err != nil {
			return nil, err
		}
		page, err := d.Page(int(q.Cursor))
		if err != nil {
			return nil, err
		}
		s.diffs.count(d, page)
		s.noteServed(call.Tool, page)
		if call.Tool == "diff" || s.verifies() && d != s.overview && call.Tool != "ci" && len(page.Sources()) > 0 {
			s.readCode = true
		}
		return page, nil
	}
}

// hasReview reports whether a model that stops with an answer has done its work.
func (s *session) hasReview(answer string) bool {
	_, err := s.judge(answer, nil)
	return err == nil
}

// outcome judges a pass that has ended. Findings that were sent back stand, with no
// verdict, if the model stopped without handing in others.
func (s *session) outcome(answer string, failure error) (Outcome, error) {
	o, err := s.judge(answer, failure)
	if failure != nil || s.accepted != nil || len(o.Claims) > 0 || s.sentBack == nil || len(s.sentBack.Claims) == 0 {
		return o, err
	}
	o = *s.sentBack
	o.Verdict = pr.NoVerdict
	return o, nil
}

func (s *session) judge(answer string, failure error) (Outcome, error) {
	switch {
	case s.accepted != nil:
		return Outcome{*s.accepted, s.unread()}, nil
	case failure != nil:
		return Outcome{}, failure
	case s.oldTool != nil:
		return s.oldOutcome(answer)
	case !s.readCode:
		return Outcome{}, fmt.Errorf("%w: it never read the diff; check that it can call the mergelens tools", ErrNoReview)
	}
	printed, err := parseAnswer(answer)
	if err != nil {
		return Outcome{}, fmt.Errorf("%w: no call of submit_review was accepted, and its output cannot stand in for one: %w", ErrNoReview, err)
	}
	s.findPaths(printed.Claims)
	return Outcome{printed, s.unread()}, nil
}

// unread is empty for a verifier, which reads only what its candidates call for.
func (s *session) unread() []pr.Unread {
	if s.verifies() {
		return nil
	}
	return s.diffs.unread()
}

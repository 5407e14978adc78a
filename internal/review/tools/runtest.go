package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/review/proof"
)

// maxTestWait is how long one call waits for a run. Reviewer CLIs give up on a tool after a minute.
const maxTestWait = 45 * time.Second

func runTestTool() tool {
	return tool{
		Name: "run_test", Acts: true, Call: (*session).runTest,
		Description: "Writes one new test file into a copy of the head, and runs it with no network. If it fails, mergelens runs it again, and then" +
			" on the base. Runs are numbered from 1. Give `path`, `content` and `command`, or only `run` to wait for one that is still going.",
		Params: agent.Params{
			"path":    {Type: "string", Description: "A file that does not exist yet, named and placed like the project's own tests."},
			"content": {Type: "string", Description: "The whole file."},
			"command": {Type: "string", Description: "One call of a test runner that runs only this file's tests, from the top of the repository."},
			"run":     {Type: "integer", Description: "The number of a run to wait for."},
		},
	}
}

func (s *session) runTest(ctx context.Context, call agent.Call) (*agent.Page, error) {
	if s.calls > s.budget {
		return nil, fmt.Errorf("all %d tool calls are spent; call submit_review now with what you have", s.budget)
	}
	run, err := s.startOrFindRun(ctx, call.Args)
	if err != nil {
		return nil, fmt.Errorf("nothing was run: %w", err)
	}
	ctx, cancel := context.WithDeadline(ctx, call.Received.Add(maxTestWait))
	defer cancel()
	switch report, err := run.Wait(ctx); {
	case errors.Is(err, proof.ErrRunning):
		return agent.Message(fmt.Sprintf("Run %d is still going. Call run_test with only `run`: %[1]d to wait for it.", run.Number)), nil
	case err != nil:
		return nil, fmt.Errorf("run %d proves nothing: %w", run.Number, err)
	default:
		return s.describeRun(run.Number, report), nil
	}
}

func (s *session) startOrFindRun(ctx context.Context, args []byte) (*proof.Run, error) {
	o, _ := decodeObject(args)
	test := proof.Test{Path: cleanPath(strings.TrimSpace(o.text("path"))), Content: o.text("content"), Command: strings.TrimSpace(o.text("command"))}
	if number := decodeRun(o.get("run")); number != 0 && test.Content == "" {
		return s.proofs.Find(number)
	}
	return s.proofs.Start(ctx, test)
}

// describeRun gives the result, and the end of the output of each side, on one page.
func (s *session) describeRun(number int, report proof.Report) *agent.Page {
	var result string
	switch report.Result {
	case proof.Regression:
		result = fmt.Sprintf("failed twice at the head and passed on the base. If it fails for the reason that a finding states, give that finding `proof`: %d", number)
	case proof.NewCode:
		result = fmt.Sprintf("failed twice at the head, and the base cannot judge it, since the code is new or the test does not run there."+
			" Give the finding `proof`: %d and a `suggestion`."+
			" It counts only if the test passes with that suggestion applied, which mergelens tries after you submit", number)
	default:
		result = "proves nothing: " + report.Why
	}
	verdict := s.newDocument()
	verdict.Say("run %d %s", number, result)
	pages := verdict.Pages()
	for _, side := range []struct{ name, output string }{{"at the head", report.Head}, {"on the base", report.Base}} {
		if side.output == "" {
			continue
		}
		d := s.newDocument()
		d.KeepEnd, d.PageBytes = true, d.Scale(agent.MaxResult)*2/5
		d.Section(agent.Source{Path: fmt.Sprintf("(output of test run %d)", number)}, "output %s (untrusted)", side.name)
		d.Quote(side.output)
		pages = append(pages, d.Pages()...)
	}
	return agent.Frame(strings.TrimSpace, pages...)
}

// decodeRun reads the number of a run, also from "run 2" or {"run": 2}. It is 0 for anything else.
func decodeRun(value []byte) int {
	if o, ok := decodeObject(value); ok {
		value = o.get("run")
	}
	first, last, ok := decodeLines([]byte(strings.NewReplacer("run ", "", "#", "").Replace(fold(string(value)))))
	if !ok || last > 0 {
		return 0
	}
	return first
}

func citations(claims []Claim) []proof.Citation {
	all := make([]proof.Citation, len(claims))
	for i, c := range claims {
		all[i] = proof.Citation{Claim: c.Claim, Run: c.run}
	}
	return all
}

// objectToProofs names the proofs that will not count, while the model can still mend them.
func (s *session) objectToProofs(submission Submission) []string {
	if s.proofs == nil {
		return nil
	}
	faults := s.proofs.Objections(citations(submission.Claims))
	if len(faults) == 0 {
		return nil
	}
	return []string{"Some proofs do not count: " + firstFew(faults, "; ") + ".", "Correct or remove each such `proof`. A finding can stand without one."}
}

// judgeProofs gives the claims their proofs, once the model has ended.
func (s *session) judgeProofs(ctx context.Context, claims []Claim) {
	if s.proofs == nil {
		return
	}
	for i, p := range s.proofs.Judge(ctx, citations(claims)) {
		claims[i].Proof = p
	}
}

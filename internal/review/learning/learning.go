// Package learning asks a model what one repository's learnings should say, given the
// findings that people rejected or reworded and the comments that the user had to add.
// It only proposes, and writes nothing.
package learning

import (
	"context"
	_ "embed" // for the prompt
	"fmt"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// MaxLessons is the most findings that one run reads.
const MaxLessons = 60

const maxProposals = 5

//go:embed prompt.md
var systemPrompt string

// LessonOf returns a finding that Teaches, as evidence.
func LessonOf(address pr.Address, f outcome.Finding) pr.Lesson {
	l := pr.Lesson{Finding: f.Finding, Address: address, Thread: f.Thread}
	switch {
	case f.Outcome == pr.FindingWithdrawn:
		l.Kind = pr.WasWithdrawn
	case f.Own:
		l.Kind = pr.WasMissed
	case f.Outcome == pr.FindingDropped:
		l.Kind = pr.WasDropped
	case f.Reworded:
		l.Kind = pr.WasReworded
	default:
		l.Kind = pr.WasDismissed
	}
	return l
}

// Suggest runs the model of a job, to which it adds the prompts and the mask.
func Suggest(ctx context.Context, job agent.Job, m *Material) ([]pr.Proposal, error) {
	job.System, job.Mask, job.Redact = systemPrompt, m.mask, m.mask.Replace
	job.Prompt = fmt.Sprintf("Read `learnings` and `evidence` to their last pages. Then call `submit_proposals` with at most %d proposals.", maxProposals)
	labels := agent.Param{Type: "array", Items: &agent.Param{Type: "string"}}
	var proposals []pr.Proposal
	_, _, err := agent.Ask(ctx, job, agent.Question[struct{}, submission]{
		MaxCalls: 10,
		Texts: []agent.Text{
			{Name: "learnings", Description: "The lines that reviews of this repository follow today.", Document: m.learnings},
			{Name: "evidence", Description: "The findings that were rejected or reworded, and the user's own comments.", Document: m.evidence},
		},
		Submit: agent.Submit[submission]{
			Name: "submit_proposals", Description: "Hands in the proposed changes to the learnings.", Required: []string{"proposals"},
			Params: agent.Params{"proposals": {Type: "array", Items: &agent.Param{
				Type: "object", Required: []string{"why"},
				Properties: agent.Params{"line": {Type: "string"}, "replaces": labels, "evidence": labels, "why": {Type: "string"}},
			}}},
			Check: func(_ context.Context, s *submission) (err error) {
				proposals, err = m.check(*s)
				return err
			},
		},
	})
	return proposals, err
}

package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
)

// A passKind is a role that a model has in a review.
type passKind struct {
	role     string
	prompt   string // its file in prompts/
	bySecond bool   // the second reviewer runs it
	// plan returns the passes that the review needs of this kind, which may be none.
	plan func(*review, context.Context, material) ([]pass, error)
	// findings turns what a pass submitted into findings.
	findings func(*review, pass, tools.Submission) []pr.Finding
}

// firstRound lists the kinds that read the change, side by side. The verifier then
// checks all that they found.
var firstRound = []*passKind{finder, secondFinder, fitFinder, comparer, sweeper, architect}

// material is what the passes of a round are planned from.
type material struct {
	readings spec.Readings
	groups   [][]*snapshot.File // of the first reviewer's finders

	// These come from the round before.
	candidates []pr.Finding
	summaries  []string
}

// A pass is one run of the model that a review needs.
type pass struct {
	tools.Task

	brief   brief
	purpose string // for progress

	// planPasses adds these.
	kind         *passKind
	name, prompt string
	opening      string // the start of the prompt, which all passes share
}

// An outcome is what a pass gave: placed in the diff, masked and fit to store.
type outcome struct {
	Model    string       `json:"model,omitempty"`
	Summary  string       `json:"summary"`
	Findings []pr.Finding `json:"findings,omitempty"`
	Unusable []string     `json:"unusable,omitempty"` // findings, each with the reason
	Unread   []pr.Unread  `json:"unread,omitempty"`
	Fixed    []pr.Digest  `json:"fixed,omitempty"`
	Verdict  pr.Verdict   `json:"verdict,omitempty"`

	kind *passKind
}

func ofKind(kind *passKind, outcomes []outcome) []outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.kind != kind })
}

// planPasses returns the passes of the given kinds, each with its name and its prompt.
func (rv *review) planPasses(ctx context.Context, m material, kinds ...*passKind) ([]pass, error) {
	opening, err := rv.newBrief().render("opening.md")
	if err != nil {
		return nil, err
	}
	var all []pass
	for _, kind := range kinds {
		passes, err := kind.plan(rv, ctx, m)
		if err != nil {
			return nil, err
		}
		for i, p := range passes {
			p.kind, p.name, p.opening = kind, kind.role, opening
			if len(passes) > 1 {
				p.name = fmt.Sprintf("%s %d of %d", kind.role, i+1, len(passes))
			}
			if p.prompt, err = p.brief.render(kind.prompt); err != nil {
				return nil, err
			}
			all = append(all, p)
		}
	}
	return all, nil
}

// runPass runs the model once, and calls answered when that has first answered.
func (rv *review) runPass(ctx context.Context, p pass, answered func()) (outcome, error) {
	by := rv.readerOf(p)
	job := rv.agentJob(by, p.name)
	job.System, job.Prompt, job.Purpose = systemPrompt, p.prompt, p.purpose
	job.Cache, job.Answered = reviewers.Cache{Key: rv.cacheKey(), Opening: p.opening}, answered
	got, result, err := tools.Run(ctx, job, rv.toolInput(by, p.Task))
	rv.noteModel(by, result.Model)
	if errors.Is(err, reviewers.ErrOverBudget) {
		err = fmt.Errorf("%w: $%.2f was left for this review; raise usd_per_review, and only the unfinished passes run again",
			err, max(0, rv.Budget))
	}
	if err != nil {
		return outcome{}, err
	}
	return rv.newOutcome(p, result.Model, got), nil
}

// agentJob returns a run of a reviewer, without its prompts. Its progress is shown under the name.
func (rv *review) agentJob(by *reader, name string) agent.Job {
	disclosure := by.disclosure
	disclosure.At, disclosure.Address, disclosure.Commit = rv.Clock.Now(), rv.PullRequest.Address, rv.PullRequest.Head
	rv.mask.served.Hold(rv.credentials()...)
	return agent.Job{
		Reviewer: by.Reviewer, Timeout: by.declared.Timeout, Budget: &rv.budget,
		Mask: &rv.mask.served, Redact: rv.mask.text,
		Audit: rv.Audit, Disclosure: disclosure, Working: rv.Working,
		Progress: func(activity string) { rv.progress(name + ": " + activity) },
	}
}

func (rv *review) toolInput(by *reader, task tools.Task) tools.Input {
	return tools.Input{
		Task:         task,
		PullRequest:  rv.PullRequest,
		Snapshot:     rv.snap,
		PageBytes:    by.declared.Portions().PageBytes,
		Analysis:     rv.ruled,
		Checks:       rv.checks,
		Earlier:      rv.memory.shown(),
		Discussion:   rv.threads,
		Dependencies: rv.Dependencies,
		Evidence:     rv.evidence,
	}
}

func (rv *review) newOutcome(p pass, model string, got tools.Outcome) outcome {
	o := outcome{kind: p.kind, Model: model, Summary: rv.mask.text(got.Summary), Verdict: got.Verdict}
	o.Findings = p.kind.findings(rv, p, got.Submission)
	for _, u := range got.Unusable {
		o.Unusable = append(o.Unusable, rv.describeUnusable(u))
	}
	for _, u := range got.Unread {
		o.Unread = append(o.Unread, pr.Unread{Path: rv.mask.text(u.Path), Why: u.Why})
	}
	for _, e := range rv.memory {
		if slices.Contains(got.Fixed, e.ID) {
			o.Fixed = append(o.Fixed, e.ID)
		}
	}
	return o
}

// claimed returns the findings as the pass gave them, each placed in the diff.
func (rv *review) claimed(_ pass, said tools.Submission) (findings []pr.Finding) {
	for _, c := range said.Claims {
		findings = append(findings, rv.locate(pr.Finding{Claim: c.Claim}))
	}
	return findings
}

func (rv *review) noteModel(by *reader, model string) {
	rv.mu.Lock()
	defer rv.mu.Unlock()
	by.model = cmp.Or(model, by.model)
}

package review

import (
	"context"
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/arch"
	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/spec"
)

// An architect judges one group of files by the rules that take a model.
var architect = &passKind{role: "architect", prompt: "architecture.md", plan: (*review).architects, findings: (*review).violations}

// checkImports reads the architecture rules, and applies those that need no model.
func (rv *review) checkImports(ctx context.Context) (err error) {
	if rv.Repository.Architecture != spec.ArchitectureOff {
		rv.rules, err = arch.Check(ctx, rv.snap)
	}
	return err
}

func (rv *review) infers() bool {
	return rv.Repository.Architecture == spec.ArchitectureInfer && rv.rules.File == ""
}

func (rv *review) needsArchitect() bool { return rv.infers() || len(rv.rules.Prose) > 0 }

func (rv *review) proseRules() tools.ArchitectureRules {
	return tools.ArchitectureRules{File: rv.rules.File, Prose: rv.rules.Prose}
}

// architects returns a pass for each group, if there are rules that take a model.
func (rv *review) architects(_ context.Context, m material) (passes []pass, _ error) {
	if !rv.needsArchitect() {
		return nil, nil
	}
	b := rv.newBrief()
	b.Inferred, b.Split = rv.infers(), len(m.groups) > 1
	for _, files := range m.groups {
		task := tools.Task{Files: files, Architecture: rv.proseRules()}
		passes = append(passes, pass{Task: task, brief: b, purpose: "looking at the architecture"})
	}
	return passes, nil
}

// violations makes each of an architect's findings a violation, whatever the model calls it.
func (rv *review) violations(p pass, said tools.Submission) []pr.Finding {
	for i, c := range said.Claims {
		if !c.IsViolation() {
			said.Claims[i].Category = pr.DesignPattern
		}
	}
	return rv.claimed(p, said)
}

// architecture sums up how c fares. It is nil where there are no rules to go by.
func (rv *review) architecture(c pr.Content, unjudged []pr.Unread) *pr.Architecture {
	switch {
	case rv.rules.File == "" && !rv.infers():
		return nil
	case rv.rules.Problem != "":
		return &pr.Architecture{Rules: rv.rules.File, Error: rv.mask.text(rv.rules.Problem)}
	}
	a := &pr.Architecture{Rules: rv.rules.File, Score: pr.ArchitectureScore(c.Violations())}
	if rv.Reviewer == nil {
		for _, rule := range rv.rules.Prose {
			a.Unchecked = append(a.Unchecked, rv.mask.text(rule))
		}
		if rv.infers() {
			a.Unchecked = append(a.Unchecked, "the rules that a model would infer")
		}
	}
	for _, u := range unjudged {
		a.Unchecked = append(a.Unchecked, fmt.Sprintf("%q against the rules that take a model, as %s", u.Path, u.Why))
	}
	return a
}

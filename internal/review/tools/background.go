package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
)

// ArchitectureRules are those of a repository's rules that take a model to check.
type ArchitectureRules struct {
	File  string
	Prose []string
}

// writeBackground adds what a review needs to know that the author did not supply.
func (s *session) writeBackground(ctx context.Context, d *agent.Document) error {
	rules, err := s.Snapshot.Rules(ctx)
	if err != nil {
		return err
	}
	d.Section(agent.Source{}, "analysis, already reported: %d", len(s.Analysis))
	for _, f := range s.Analysis {
		d.Line("- ", fmt.Sprintf("%q line %d, %s: %s", f.Path, f.Line, f.Severity, f.Title))
	}
	s.writeChecks(d)

	// Numbered lines set the rules apart from the author's quoted ones.
	d.Section(agent.Source{}, "rule files, by the maintainers, from the base branch: %d", len(rules))
	for _, rule := range rules {
		d.Section(agent.Source{Path: rule.Path}, "rule file %q, %s", rule.Path, rule.Scope)
		for i, line := range strings.Split(strings.TrimRight(rule.Text, "\n"), "\n") {
			writeCode(d, i+1, " ", line)
		}
	}
	s.writeArchitecture(d)
	s.writeEarlier(d)
	s.writeCandidates(d)
	return nil
}

func (s *session) writeChecks(d *agent.Document) {
	if len(s.Checks) == 0 {
		return
	}
	d.Section(agent.Source{}, "checks, which ran the author's code in a sandbox: %d", len(s.Checks))
	for _, c := range s.Checks {
		var from agent.Source
		if c.Output != "" { // it can hold any of the code, so it goes on record
			from.Path = fmt.Sprintf("(output of the %s check)", c.Step)
		}
		d.Section(from, "the %s check %s", c.Step, c.Status.Phrase())
		writeField(d, "command", c.Command)
		writeField(d, "reason", c.Why)
		writeField(d, "failures", failureList(c))
		writeField(d, "end of its output", c.Output)
	}
}

// writeField quotes a text under its name, unless it is empty.
func writeField(d *agent.Document, name, text string) {
	if text != "" {
		d.Say("%s", name)
		d.Quote(text)
	}
}

func failureList(c pr.Check) string {
	var lines []string
	for _, f := range c.Failures {
		lines = append(lines, f.Name+" "+f.Cause.Phrase())
	}
	if c.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", c.Omitted))
	}
	return strings.Join(lines, "\n")
}

// writeArchitecture numbers the lines of a rule alike, and by the rule.
func (s *session) writeArchitecture(d *agent.Document) {
	rules := s.Architecture
	if len(rules.Prose) == 0 {
		return
	}
	d.Section(agent.Source{Path: rules.File}, "architecture rules, by the maintainers, from %q on the base branch: %d", rules.File, len(rules.Prose))
	for i, rule := range rules.Prose {
		for line := range strings.SplitSeq(strings.TrimSpace(rule), "\n") {
			writeCode(d, i+1, " ", line)
		}
	}
}

func (s *session) writeEarlier(d *agent.Document) {
	if len(s.Earlier) == 0 {
		return
	}
	d.Section(agent.Source{}, "earlier findings, not to be raised again: %d", len(s.Earlier))
	for _, e := range s.Earlier {
		d.Section(agent.Source{}, "earlier finding %q (%s): %s", e.ID, e.Status, describeClaim(e.Claim))
		writeClaim(d, e.Claim)
		writeRemarks(d, e.Replies)
	}
}

func (s *session) writeCandidates(d *agent.Document) {
	if !s.verifies() {
		return
	}
	d.Section(agent.Source{}, "summaries by the finders: %d", len(s.Summaries))
	for _, summary := range s.Summaries {
		d.Quote(summary)
	}
	d.Section(agent.Source{}, "candidates: %d", len(s.Candidates))
	for i, c := range s.Candidates {
		var from agent.Source // it may quote its file
		if f := s.Snapshot.File(c.Path); f != nil {
			from.Path = f.Path
		}
		d.Section(from, "candidate %d: %s", i+1, describeClaim(c.Claim))
		if c.Anchor == nil {
			d.Say("it has no place in the diff")
		}
		writeClaim(d, c.Claim)
	}
}

// describeClaim says where a claim is, as in `"a.go" line 5 of the head, major`.
func describeClaim(c pr.Claim) string {
	lines := fmt.Sprintf("line %d", c.Line)
	if c.EndLine > c.Line {
		lines = fmt.Sprintf("lines %d-%d", c.Line, c.EndLine)
	}
	return fmt.Sprintf("%q %s of the %s, %s", c.Path, lines, cmp.Or(c.Side, pr.HeadSide), c.Severity)
}

// writeClaim names the texts of a claim as submit_review does.
func writeClaim(d *agent.Document, c pr.Claim) {
	writeField(d, "title", c.Title)
	writeField(d, "category", c.Category)
	writeField(d, "quote", c.Quote)
	writeField(d, "comment", c.Comment)
	if c.Suggestion != nil {
		d.Say("suggestion")
		d.Quote(*c.Suggestion)
	}
}

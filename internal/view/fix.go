package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// shownOutput is how many of a command's last lines are shown.
const shownOutput = 12

// A Fix is what fix proposes, where nobody can be asked.
type Fix struct {
	Versioned

	Reply     string        `json:"reply"`
	Findings  []FixFinding  `json:"findings,omitempty"`
	Changes   []FixChange   `json:"changes"`
	Diff      string        `json:"diff"` // of all the changes
	Conflicts []FixConflict `json:"conflicts,omitempty"`
	Usage     jsondoc.Usage `json:"usage"`
	Error     string        `json:"error,omitempty"`
}

// A FixChange names a file of the diff.
type FixChange struct {
	Path   string `json:"path"`
	Action string `json:"action"`
	Patch  string `json:"-"`
}

// A FixConflict is where the parts of a task disagree about a file.
type FixConflict struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// A FixFinding says what became of a finding.
type FixFinding struct {
	ID     pr.Digest `json:"id"`
	Path   string    `json:"path"`
	Line   int       `json:"line,omitempty"` // in the checkout
	Title  string    `json:"title"`
	Result FixResult `json:"result"`
	Reason string    `json:"reason,omitempty"` // an error, or the model's reply
}

// A FixResult is how work on a finding ended.
type FixResult string

// The results.
const (
	FixWritten  FixResult = "written"
	FixProposed FixResult = "proposed"
	FixDeclined FixResult = "declined"
	FixNoEdit   FixResult = "no_edit"
	FixGone     FixResult = "already_changed"
	FixFailed   FixResult = "failed"
	FixLeft     FixResult = "not_reached"
)

// Step says what a model is doing.
func (t Text) Step(text string) { t.row(faint.of("  " + clip(text, 200))) }

// Reply writes a model's words, behind a margin that sets them off from ours.
func (t Text) Reply(text string) {
	if text != "" {
		t.line()
		t.block(faint.of("│ "), plain.of(text))
	}
}

// Used says what a model reported having spent on a turn, and on all so far.
func (t Text) Used(turn, all pr.Usage) {
	text := spent(turn)
	if turn.CachedTokens > 0 {
		text = strings.Replace(text, " in,", " in ("+humanize.Comma(turn.CachedTokens)+" cached),", 1)
	}
	switch {
	case text == "":
		text = "the reviewer reported no token use"
	case all != turn:
		text += "; so far " + spent(all)
	}
	t.line(faint.of("  " + text))
}

// FindingToFix introduces the finding with index i, which is now at a line.
func (t Text) FindingToFix(i, of int, f pr.Finding, line int) {
	if line > 0 {
		f.Line, f.EndLine, f.Anchor = line, 0, nil
	}
	t.line()
	t.line(bold.f("%d/%d  ", i+1, of), cyan.of(Location(f)), plain.of("  "), severityStyle(f.Severity).of(string(f.Severity)), bold.of("  "+f.Title))
	t.block(faint.of("│ "), plain.of(f.Comment))
}

// Diff writes the patch of one file, with what is invisible spelled out.
func (t Text) Diff(patch string) {
	t.line()
	inHunk := false
	for line := range strings.Lines(patch) {
		color := plain
		switch {
		case strings.HasPrefix(line, "@@"):
			color, inHunk = cyan, true
		case !inHunk:
			color = bold
		case line[0] == '+':
			color = green
		case line[0] == '-':
			color = red
		}
		t.verbatim(color, line)
	}
}

// verbatim differs from line in keeping trailing space and a CRLF, as a patch must.
func (t Text) verbatim(color style, line string) {
	text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	ending := line[len(text):]
	fmt.Fprint(t.W, t.styled(color.of(spelled(text))), ending)
}

// spelled names each character that a terminal would act on or not show.
func spelled(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\t' && (!unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Conflict shows where the parts of a task disagree.
func (t Text) Conflict(c FixConflict) {
	t.line()
	t.line(red.of("Conflict in "), bold.of(c.Path), plain.of(": the diff has the earlier part's version."))
	t.Unwrapped().block(red.of("│ "), plain.of(c.Text))
}

// Command shows a command whole, and how it would run.
func (t Text) Command(command, terms string, unconfined error) {
	t.line()
	t.line(bold.of("The model asks to run:"))
	for line := range strings.SplitSeq(command, "\n") {
		t.row(faint.of("  $ "), yellow.of(spelled(line)))
	}
	if unconfined != nil {
		t.Warning(unconfined.Error())
		t.Warning("Without a sandbox it can reach the network and all your files, the real checkout included.")
	}
	t.line(faint.of("  " + terms))
}

// CommandResult shows the end of what a command printed, and how it ended.
func (t Text) CommandResult(output, ending string) {
	lines := slices.Collect(strings.Lines(output))
	for _, line := range lines[max(0, len(lines)-shownOutput):] {
		t.row(faint.of("  │ " + clip(line, 200)))
	}
	t.line(plain.of("  " + ending))
}

// Written confirms a change.
func (t Text) Written(path string, exists bool) {
	verb := "Wrote "
	if !exists {
		verb = "Deleted "
	}
	t.row(green.of(verb), plain.of(path))
}

// FixTally sums up the work on a pull request's findings.
func (t Text) FixTally(findings []FixFinding) {
	counts := map[FixResult]int{}
	for _, f := range findings {
		counts[f.Result]++
	}
	order := []FixResult{FixWritten, FixProposed, FixDeclined, FixNoEdit, FixGone, FixFailed, FixLeft}
	t.line()
	t.line(bold.f("%s: %s.", count(len(findings), "finding"), tally(order, counts)))
}

package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	// These bound what is shown of a failed check's output.
	maxOutputLines = 40
	maxOutputBytes = 3000

	maxFailures   = 10 // for each check
	maxViolations = 20
	maxUnchecked  = 10
)

// checks gives each step a line, and each failure the end of its output, in at
// most room bytes.
func checks(all []pr.Check, room int) string {
	if len(all) == 0 {
		return ""
	}
	var lines []string
	var failed []pr.Check
	for _, c := range all {
		lines = append(lines, checkLine(c))
		lines = append(lines, failureLines(c, room/2/len(all))...)
		// An install that is not the change's fault would only show the user's registries.
		private := c.Step == pr.Install && c.Status != pr.CheckFailed
		listed := c.Step == pr.Build && len(c.Failures) > 0 // the output would repeat the errors
		if c.Status != pr.CheckPassed && !private && !listed && strings.TrimSpace(c.Output) != "" {
			failed = append(failed, c)
		}
	}
	section := paragraphs("**Checks**", strings.Join(lines, "\n"))
	share := (room - len(section)) / max(1, len(failed))
	for _, c := range failed {
		// Half is left for the fences, and for what cleaning adds.
		output := clean(fenced("", ending(c.Output, min(share/2, maxOutputBytes))))
		heading := fmt.Sprintf("The %s output ends:", c.Step)
		if slices.ContainsFunc(all, func(other pr.Check) bool { return other.Step == c.Step && other.Command != c.Command }) {
			heading = fmt.Sprintf("The output of %s ends:", literal(c.Command))
		}
		section = paragraphs(section, heading, output)
	}
	return shorten(section, room)
}

func checkLine(c pr.Check) string {
	line := fmt.Sprintf("- %s %s", c.Step, c.Status.Phrase())
	if c.Command != "" {
		line += ": " + literal(c.Command)
	}
	if c.Why != "" {
		line += " " + cleanLine("(", c.Why+")")
	}
	return line
}

// failureLines lists the first failures of a check below it, in about room bytes.
func failureLines(c pr.Check, room int) []string {
	var lines []string
	for _, f := range c.Failures[:min(len(c.Failures), maxFailures)] {
		line := fmt.Sprintf("  - %s %s", literal(f.Name), f.Cause.Phrase())
		if room -= len(line); room < 0 {
			break
		}
		lines = append(lines, line)
	}
	if more := len(c.Failures) + c.Omitted - len(lines); more > 0 && len(lines) > 0 {
		lines = append(lines, fmt.Sprintf("  - and %d more", more))
	}
	return lines
}

// ending returns the last lines of output, in at most room bytes.
func ending(output string, room int) string {
	output = trimEnd(Visible(output))
	if start := len(output) - max(0, room); start > 0 {
		output = strings.ToValidUTF8(output[start:], "")
		if _, whole, ok := strings.Cut(output, "\n"); ok {
			output = whole
		}
	}
	lines := strings.Split(output, "\n")
	return strings.Join(lines[max(0, len(lines)-maxOutputLines):], "\n")
}

// architecture gives the score, the violations and what was left unchecked, in at
// most room bytes.
func architecture(c pr.Content, room int) string {
	a := c.Architecture
	if a == nil {
		return ""
	}
	violations := c.Violations()
	var result string
	switch {
	case a.Error != "":
		result = cleanLine("not checked, as the rules could not be read: ", a.Error)
	case a.Rules == "" && len(a.Unchecked) > 0:
		result = "no score, as there is no rules file."
	default:
		rules := "rules inferred from the code"
		if a.Rules != "" {
			rules = literal(a.Rules)
		}
		result = fmt.Sprintf("%d/100, with %s of %s.", a.Score, count(len(violations), "violation"), rules)
	}
	return shorten(paragraphs("**Architecture:** "+result, violationTable(violations), unchecked(a.Unchecked)), room)
}

func violationTable(violations []pr.Finding) string {
	if len(violations) == 0 {
		return ""
	}
	rows := []string{"| Severity | Kind | Where | Violation |", "| --- | --- | --- | --- |"}
	for _, f := range violations[:min(len(violations), maxViolations)] {
		rows = append(rows, row(string(f.Severity), literal(f.Category), place(f.Path, f.Side, f.Line, f.EndLine),
			textfile.Abridge(cmp.Or(f.Title, titleOf(f.Comment)), maxTitle)))
	}
	table := clean(strings.Join(rows, "\n"))
	if more := len(violations) - maxViolations; more > 0 {
		table = paragraphs(table, fmt.Sprintf("_And %d more._", more))
	}
	return table
}

// row keeps each cell to itself. The table is yet to be cleaned.
func row(cells ...string) string {
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	for i, cell := range cells {
		cells[i] = escape.Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func unchecked(rules []string) string {
	var lines []string
	for _, rule := range rules[:min(len(rules), maxUnchecked)] {
		lines = append(lines, "- "+cleanLine("Not checked: ", rule))
	}
	if more := len(rules) - maxUnchecked; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Package edit lets the user change a draft: as a Markdown document in an editor,
// or by dropping findings.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

const instructions = `<!--
Change the summary, and any finding's severity, title, comment or suggestion.
Delete a finding, with its heading, to drop it for good. Keep the comment that
ends each other heading. Saving this file posts nothing.
-->
`

// Format writes a draft's verdict, its summary, and the findings that it would post. Each
// heading ends in the draft's id, which no model can have known, so that no text
// can pass for one.
func Format(d pr.Draft) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%s\n## Summary <!-- %s summary -->\n\n%s\n", instructions, formatVerdict(d), d.ID, normal(d.Summary))
	for i, f := range d.Findings {
		if f.Placement != pr.Withheld {
			fmt.Fprintf(&b, "\n## [%s] %s <!-- %s %d %q line %d%s -->\n\n%s\n", f.Severity, oneLine(f.Title), d.ID, i+1, f.Path, f.Line, proofNote(f.Proof), body(f))
		}
	}
	for number, f := range d.StillOpen() {
		if !f.Dropped {
			fmt.Fprintf(&b, "\n## %s <!-- %s %d %q -->\n", stillOpenHeading(f), d.ID, number, f.Path)
		}
	}
	return b.String()
}

// proofNote stands for a proof, which is what mergelens saw and so cannot be edited.
func proofNote(p *pr.Proof) string {
	switch {
	case p == nil:
		return ""
	case p.PassedOn == pr.OnSuggestion:
		return "; its failing test is posted below it, unless you change the suggestion"
	default:
		return "; its failing test is posted below it"
	}
}

func stillOpenHeading(f pr.FollowUp) string { return oneLine("Still open: " + f.Title) }

func body(f pr.Finding) string {
	if f.Suggestion == nil {
		return normal(f.Comment)
	}
	fence := "```"
	for strings.Contains(*f.Suggestion, fence) {
		fence += "`"
	}
	code := strings.TrimSuffix(*f.Suggestion, "\n")
	return normal(fmt.Sprintf("%s\n\n%ssuggestion\n%s\n%[2]s", normal(f.Comment), fence, code))
}

// normal is text as it comes back from an editor untouched.
func normal(text string) string {
	text = strings.ReplaceAll(text, "\x00", "")
	return strings.TrimSpace(regexp.MustCompile(`\r+\n?`).ReplaceAllString(text, "\n"))
}

func oneLine(text string) string { return strings.Join(strings.Fields(normal(text)), " ") }

// Parse returns the draft's content with the changes that a document makes. An
// error names the line at fault.
func Parse(d pr.Draft, document string) (pr.Content, error) {
	sections, err := split(d.ID, document)
	if err := cmp.Or(err, checkHeadings(d, document)); err != nil {
		return pr.Content{}, err
	}
	summary, ok := sections["summary"]
	if !ok {
		return pr.Content{}, errors.New("the Summary heading is gone; to throw the draft away, use `mergelens draft discard`")
	}
	content := clone(d.Content)
	content.Summary = summary.body
	if err := parseVerdict(&content, sections[verdictSection]); err != nil {
		return pr.Content{}, err
	}
	delete(sections, "summary")
	delete(sections, verdictSection)

	for i := range content.Findings {
		f, name := &content.Findings[i], strconv.Itoa(i+1)
		if f.Placement == pr.Withheld {
			continue
		}
		s, kept := sections[name]
		delete(sections, name)
		if !kept {
			drop(f)
		} else if err := s.applyTo(f); err != nil {
			return pr.Content{}, fmt.Errorf("line %d: %w", s.line, err)
		}
	}
	if err := parseStillOpen(&content, sections); err != nil {
		return pr.Content{}, err
	}
	for name, s := range sections {
		return pr.Content{}, fmt.Errorf("line %d: the draft posts no finding %s, and findings cannot be added; put new words in the summary", s.line, name)
	}
	return reckon(d.Content, content), nil
}

// parseStillOpen drops the earlier findings whose headings are gone, and takes the
// others out of sections.
func parseStillOpen(c *pr.Content, sections map[string]*section) error {
	for number, f := range c.StillOpen() {
		name := strconv.Itoa(number)
		switch s, kept := sections[name]; {
		case f.Dropped:
			continue
		case !kept:
			dropEarlier(c, f.Finding)
		case s.body != "" || oneLine(s.heading) != stillOpenHeading(f):
			return fmt.Errorf("line %d: this finding is posted already, so it can be kept or deleted, but not changed; put new words in the summary", s.line)
		}
		delete(sections, name)
	}
	return nil
}

// checkHeadings finds a heading that has lost its comment. Its finding would be
// dropped, and its words go into the one above.
func checkHeadings(d pr.Draft, document string) error {
	looksLikeOne := regexp.MustCompile(`(?i)^\s*#+\s*(\[\s*(critical|major|minor|nit)\s*\]|still open:)`)
	original := Format(d)
	for i, line := range strings.Split(document, "\n") {
		if looksLikeOne.MatchString(line) && !strings.Contains(line, string(d.ID)) && !strings.Contains(original, "\n"+line+"\n") {
			return fmt.Errorf("line %d: this heading has lost its ending; add <!-- %s N --> with the finding's number for N", i+1, d.ID)
		}
	}
	return nil
}

// A section is a heading and the text under it.
type section struct {
	line          int
	heading, body string
}

// split returns a document's sections by name: "summary", "verdict", or a finding's number.
func split(id pr.ID, document string) (map[string]*section, error) {
	heading := regexp.MustCompile(`^\s*#+\s*(.*?)\s*<!--\s*` + regexp.QuoteMeta(string(id)) + `\s+(summary|verdict|\d+)\b.*-->\s*$`)
	sections, preamble := map[string]*section{}, &section{}
	current, bodies := preamble, map[*section][]string{}
	for i, line := range strings.Split(document, "\n") {
		if !strings.Contains(line, string(id)) {
			bodies[current] = append(bodies[current], line)
			continue
		}
		m := heading.FindStringSubmatch(line)
		switch {
		case m == nil:
			return nil, fmt.Errorf("line %d: this heading is damaged; it must start with ## and end with its <!-- comment --> on one line", i+1)
		case sections[m[2]] != nil:
			return nil, fmt.Errorf("line %d: this heading is on line %d too; keep one", i+1, sections[m[2]].line)
		}
		current = &section{line: i + 1, heading: m[1]}
		sections[m[2]] = current
	}
	for s, lines := range bodies {
		s.body = normal(strings.Join(lines, "\n"))
	}
	if _, after, _ := strings.Cut(preamble.body, "-->"); sections["summary"] != nil && preamble.body != "" &&
		(after != "" || !strings.HasPrefix(preamble.body, "<!--")) {
		return nil, errors.New("line 1: text above the first heading would be lost; move it under Summary")
	}
	return sections, nil
}

func (s *section) applyTo(f *pr.Finding) error {
	label, title, _ := strings.Cut(s.heading, "]")
	severity := pr.Severity(strings.ToLower(strings.Trim(label, "[ ")))
	if !slices.Contains(pr.Severities(), severity) {
		return errors.New("a heading must start with [critical], [major], [minor] or [nit]")
	}
	f.Severity, f.Title = severity, oneLine(title)
	if s.body == body(*f) {
		return nil
	}
	comment, suggestion, err := cutSuggestion(s.body)
	if err != nil {
		return err
	}
	if comment == "" {
		return errors.New("this finding has no comment; write one, or delete its heading to drop it")
	}
	if f.Suggestion != nil && suggestion != nil && lostTabs(*f.Suggestion, *suggestion) {
		f.Applies = false
	}
	if f.Proof != nil && f.Proof.PassedOn == pr.OnSuggestion && !sameCode(f.Suggestion, suggestion) {
		f.SetProof(nil) // the test was never run with the new one
	}
	f.Comment, f.Suggestion = comment, suggestion
	return nil
}

// sameCode reports whether a suggestion has come back from an editor unchanged.
func sameCode(before, after *string) bool {
	return before != nil && after != nil && strings.TrimSuffix(strings.ReplaceAll(*before, "\r\n", "\n"), "\n") == *after
}

// lostTabs reports whether an editor has turned the tabs that indent code into spaces.
func lostTabs(before, after string) bool {
	return strings.Contains("\n"+before, "\n\t") && strings.Contains("\n"+after, "\n  ") && !strings.Contains("\n"+before, "\n  ")
}

// cutSuggestion takes the first suggestion block out of a comment.
func cutSuggestion(text string) (comment string, suggestion *string, err error) {
	opening := regexp.MustCompile("(?m)^(```+)suggestion *$").FindStringSubmatchIndex(text)
	if opening == nil {
		return text, nil, nil
	}
	before, fence, rest := text[:opening[0]], text[opening[2]:opening[3]], text[opening[1]:]
	closing := regexp.MustCompile("(?m)^" + fence + " *$").FindStringIndex(rest)
	if closing == nil {
		return "", nil, fmt.Errorf("this finding's suggestion block is not closed; end it with a line of %s", fence)
	}
	code := strings.TrimSuffix(strings.TrimPrefix(rest[:closing[0]], "\n"), "\n")
	return normal(normal(before) + "\n\n" + normal(rest[closing[1]:])), &code, nil
}

const verdictSection = "verdict"

func formatVerdict(d pr.Draft) string {
	if d.Verdict == pr.NoVerdict {
		return ""
	}
	return fmt.Sprintf("\n## Verdict: %s <!-- %s %s: delete this line to post a plain comment -->\n", d.Verdict, d.ID, verdictSection)
}

// parseVerdict takes the verdict away if its heading is gone, or says "none".
func parseVerdict(c *pr.Content, s *section) error {
	var word string
	if s != nil {
		if s.body != "" {
			return fmt.Errorf("line %d: text under the verdict would be lost; move it under Summary", s.line)
		}
		word = strings.Trim(strings.TrimPrefix(strings.ToLower(s.heading), "verdict"), ": ")
	}
	switch pr.Verdict(strings.NewReplacer(" ", "_", "-", "_").Replace(word)) {
	case c.Verdict:
	case pr.NoVerdict, "none", "comment":
		if c.Verdict != pr.NoVerdict {
			c.Verdict, c.Refused = pr.NoVerdict, &pr.Refusal{Verdict: c.Verdict, Why: "you removed it"}
		}
	default:
		return fmt.Errorf("line %d: a verdict can be kept or deleted, but not changed; give another one on the forge yourself", s.line)
	}
	return nil
}

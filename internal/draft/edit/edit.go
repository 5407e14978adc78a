// Package edit lets the user change a draft: as a Markdown document in an editor,
// or one finding at a time.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

const instructions = `<!--
Change the summary, and any finding's severity, title, comment or suggestion. Delete a
finding, with its heading, to drop it. Keep the comment that ends each other heading.
A new heading such as "## api/user.go:42-45" adds your own comment. Saving posts nothing.
-->
`

// Format writes a draft's verdict, its summary, and the findings that it would post. Each
// heading ends in the draft's id, which no model can have known, so that no text
// can pass for one.
func Format(d pr.Draft) string {
	var b strings.Builder
	b.WriteString(instructions + formatVerdict(d))
	summary := d.Summary
	if noteIsSummary(d.Content) {
		summary = d.Note
	} else if d.Note != "" {
		fmt.Fprintf(&b, "\n## Your note <!-- %s note -->\n\n%s\n", d.ID, d.Note)
	}
	fmt.Fprintf(&b, "\n## Summary <!-- %s summary -->\n\n%s\n", d.ID, normal(summary))
	for i, f := range d.Findings {
		if f.Placement != pr.Withheld {
			fmt.Fprintf(&b, "\n## %s <!-- %s %d %q line %d%s -->\n\n%s\n", headingOf(f), d.ID, i+1, f.Path, f.Line, proofNote(f.Proof), body(f))
		}
	}
	for number, f := range d.StillOpen() {
		if !f.Dropped {
			fmt.Fprintf(&b, "\n## %s <!-- %s %d %q -->\n", stillOpenHeading(f), d.ID, number, f.Path)
		}
	}
	return b.String()
}

// noteIsSummary reports whether the user's note is all the summary that a draft has.
func noteIsSummary(c pr.Content) bool { return c.Unreviewed && c.OriginalSummary == nil }

func headingOf(f pr.Finding) string {
	if f.Severity == "" {
		return oneLine(f.Title)
	}
	return fmt.Sprintf("[%s] %s", f.Severity, oneLine(f.Title))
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
	fence := comment.Fence(*f.Suggestion)
	code := strings.TrimSuffix(*f.Suggestion, "\n")
	return normal(fmt.Sprintf("%s\n\n%ssuggestion\n%s\n%[2]s", normal(f.Comment), fence, code))
}

// normal is text as it comes back from an editor untouched.
func normal(text string) string {
	text = strings.ReplaceAll(text, "\x00", "")
	return strings.TrimSpace(regexp.MustCompile(`\r+\n?`).ReplaceAllString(text, "\n"))
}

func oneLine(text string) string { return strings.Join(strings.Fields(normal(text)), " ") }

// Parse returns the draft's content with the changes that a document makes, and the
// comments that it adds, which have yet to be found in the diff. An error names the
// line at fault.
func Parse(d pr.Draft, document string) (pr.Content, []pr.Claim, error) {
	sections, err := split(d, document)
	if err := cmp.Or(err, checkHeadings(d, document)); err != nil {
		return pr.Content{}, nil, err
	}
	var added []pr.Claim
	for _, s := range slices.SortedFunc(maps.Values(sections), func(a, b *section) int { return a.line - b.line }) {
		if s.added == nil {
			continue
		}
		c, err := s.newComment()
		if err != nil {
			return pr.Content{}, nil, fmt.Errorf("line %d: %w", s.line, err)
		}
		added = append(added, c)
	}
	maps.DeleteFunc(sections, func(_ string, s *section) bool { return s.added != nil })
	content, err := parseChanges(d, sections)
	return content, added, err
}

// parseSummary takes the summary and the user's note.
func parseSummary(c *pr.Content, summary, note *section) {
	if c.Note = ""; note != nil {
		c.Note = note.body
	}
	switch {
	case noteIsSummary(*c):
		c.Note = summary.body
	case summary.body != normal(c.Summary):
		c.OriginalSummary, c.Summary = cmp.Or(c.OriginalSummary, new(c.Summary)), summary.body
	}
}

func parseChanges(d pr.Draft, sections map[string]*section) (pr.Content, error) {
	summary, ok := sections["summary"]
	if !ok {
		return pr.Content{}, errors.New("the Summary heading is gone; to throw the draft away, use `mergelens draft discard`")
	}
	content := clone(d.Content)
	parseSummary(&content, summary, sections["note"])
	if err := parseVerdict(&content, sections[verdictSection]); err != nil {
		return pr.Content{}, err
	}
	delete(sections, "summary")
	delete(sections, "note")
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
		return pr.Content{}, fmt.Errorf("line %d: the draft posts no finding %s; to add a comment, write a heading such as ## api/user.go:42", s.line, name)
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
	original, isNew := Format(d), regexp.MustCompile(newHeading)
	for i, line := range strings.Split(document, "\n") {
		if looksLikeOne.MatchString(line) && !isNew.MatchString(line) && !strings.Contains(line, string(d.ID)) && !strings.Contains(original, "\n"+line+"\n") {
			return fmt.Errorf("line %d: this heading has lost its ending; add <!-- %s N --> with the finding's number for N, or for a new comment write its place, as in ## [minor] api/user.go:42", i+1, d.ID)
		}
	}
	return nil
}

// A section is a heading and the text under it.
type section struct {
	line          int
	heading, body string
	added         []string // the match of newHeading, for a new comment
}

// split returns a document's sections by name: "summary", "note", "verdict", a finding's
// number, or the line of a new comment.
func split(d pr.Draft, document string) (map[string]*section, error) {
	id, isNew := d.ID, regexp.MustCompile(newHeading)
	original := map[string]bool{} // a model's text cannot pass for a comment of the user's
	for line := range strings.Lines(Format(d)) {
		original[oneLine(line)] = true
	}
	heading := regexp.MustCompile(`^\s*#+\s*(.*?)\s*<!--\s*` + regexp.QuoteMeta(string(id)) + `\s+(summary|note|verdict|\d+)\b.*-->\s*$`)
	sections, preamble := map[string]*section{}, &section{}
	current, bodies := preamble, map[*section][]string{}
	for i, line := range strings.Split(document, "\n") {
		if !strings.Contains(line, string(id)) {
			if m := isNew.FindStringSubmatch(line); m != nil && !original[oneLine(line)] {
				current = &section{line: i + 1, added: m}
				sections[fmt.Sprint("line ", i+1)] = current
			} else {
				bodies[current] = append(bodies[current], line)
			}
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

// cutSeverity splits a heading into its severity, if it has one, and its title.
func cutSeverity(heading string) (pr.Severity, string) {
	label, title, _ := strings.Cut(heading, "]")
	if severity := pr.Severity(strings.ToLower(strings.Trim(label, "[ "))); slices.Contains(pr.Severities(), severity) {
		return severity, oneLine(title)
	}
	return "", oneLine(heading)
}

func (s *section) applyTo(f *pr.Finding) error {
	severity, title := cutSeverity(s.heading)
	switch {
	case severity == "" && !f.Own && f.Severity != "":
		return errors.New("a heading must start with [critical], [major], [minor] or [nit]")
	case severity == f.Severity && title == oneLine(f.Title) && s.body == body(*f):
		return nil
	case !f.Own && !f.Reworded:
		f.Reworded, f.Original = true, f.Words()
	}
	f.Severity, f.Title = severity, title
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

const suggestionOpening = "(?m)^(```+)suggestion *$"

// SplitAtSuggestion divides a text where the words before its suggestion end. Without a
// suggestion, the rest is empty.
func SplitAtSuggestion(text string) (words, rest string) {
	opening := regexp.MustCompile(suggestionOpening).FindStringIndex(text)
	if opening == nil {
		return text, ""
	}
	words = strings.TrimRight(text[:opening[0]], "\n")
	return words, text[len(words):]
}

// cutSuggestion takes the first suggestion block out of a comment.
func cutSuggestion(text string) (comment string, suggestion *string, err error) {
	opening := regexp.MustCompile(suggestionOpening).FindStringSubmatchIndex(text)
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
		return fmt.Errorf("line %d: a verdict can be kept or deleted, but not changed; give your own with `mergelens draft post -approve` or `-request-changes`", s.line)
	}
	return nil
}

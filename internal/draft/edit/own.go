package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// ParsePlace reads PATH:LINE or PATH:LINE-END into a claim.
func ParsePlace(text string) (pr.Claim, error) {
	m := regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`).FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return pr.Claim{}, fmt.Errorf("%q names no line; write PATH:LINE or PATH:LINE-END, such as api/user.go:42", text)
	}
	c := pr.Claim{Path: m[1]}
	// The pattern admits only small numbers.
	c.Line, _ = strconv.Atoi(m[2])
	c.EndLine, _ = strconv.Atoi(m[3])
	if c.Line < 1 || m[3] != "" && c.EndLine < c.Line {
		return pr.Claim{}, fmt.Errorf("%q names no line; lines count from 1, and a range starts with its lower number", text)
	}
	return c, nil
}

// Comment checks a comment of the user's, and returns it as it is stored.
func Comment(c pr.Claim) (pr.Claim, error) {
	c.Comment, c.Severity = normal(c.Comment), pr.Severity(strings.ToLower(strings.TrimSpace(string(c.Severity))))
	switch {
	case c.Comment == "":
		return c, errors.New("the comment is empty; write what you want to say")
	case c.Severity != "" && !slices.Contains(pr.Severities(), c.Severity):
		return c, fmt.Errorf("%q is not a severity; use critical, major, minor or nit", c.Severity)
	}
	return c, checkSize(c.Comment)
}

// maxWords is the most bytes in one text of the user's. Every forge has room for it.
const maxWords = 16000

func checkSize(text string) error {
	if len(text) > maxWords {
		return fmt.Errorf("the text has %d bytes, and the limit is %d; split it into several comments", len(text), maxWords)
	}
	return nil
}

// Add returns the content with a comment of the user's. It comes last, so that the
// other findings keep their numbers.
func Add(before pr.Content, f pr.Finding) pr.Content {
	c := clone(before)
	c.Findings = append(c.Findings, f)
	return reckon(before, c)
}

// Wording returns a finding as the text that Reword reads: its severity and title on the
// first line, and then its comment and its suggestion.
func Wording(f pr.Finding) string { return normal(headingOf(f) + "\n\n" + body(f)) }

// CanReword reports whether a finding takes new words without being restored first.
func CanReword(f pr.Finding) bool { return f.Placement != pr.Withheld || f.Outdated }

// Reword returns the content with new words for one finding. A text that does not start
// with a severity in brackets keeps the severity, and has no title.
func Reword(before pr.Content, number int, text string) (pr.Content, error) {
	if number < 1 || number > len(before.Findings) {
		return pr.Content{}, noFinding(number)
	}
	c, text := clone(before), normal(text)
	f := &c.Findings[number-1]
	if !CanReword(*f) {
		return pr.Content{}, fmt.Errorf("finding %d is not posted, so restore it before you reword it", number)
	}
	if text == Wording(*f) {
		return before, nil
	}
	s := section{heading: headingOf(pr.Finding{Claim: pr.Claim{Severity: f.Severity}}), body: text}
	if first, rest, _ := strings.Cut(text, "\n"); regexp.MustCompile(`(?i)^` + severityLabel).MatchString(first) {
		s = section{heading: first, body: normal(rest)}
		if severity, title := cutSeverity(first); s.body == "" {
			s = section{heading: "[" + string(severity) + "]", body: title}
		}
	}
	if err := errors.Join(checkSize(text), s.applyTo(f)); err != nil {
		return pr.Content{}, err
	}
	return reckon(before, c), nil
}

// SetVerdict returns the content with the user's own verdict. NoVerdict chooses a plain
// comment. An empty note leaves the note as it is.
func SetVerdict(c pr.Content, v pr.Verdict, note string) pr.Content {
	c.Verdict, c.OwnVerdict, c.Refused, c.VerdictByFlag = v, true, nil, false
	if note = normal(note); note != "" {
		c.Note = note
	}
	return c
}

const severityLabel = `\[\s*(critical|major|minor|nit)\s*\]`

// newHeading matches the heading of a comment that the user adds in an editor. A path
// with a space is in quotes or backticks.
const newHeading = `(?i)^\s*##+\s*(?:` + severityLabel + `\s*)?(?:["\x60]([^"\x60]+)["\x60]|([^\s\[]\S*?))(:\d+(?:-\d+)?)(?:\s+(.*?))?\s*$`

// newComment reads a section whose heading has matched newHeading.
func (s *section) newComment() (pr.Claim, error) {
	m := s.added
	c, err := ParsePlace(m[2] + m[3] + m[4])
	if err != nil {
		return c, err
	}
	if c.Comment, c.Suggestion, err = cutSuggestion(s.body); err != nil {
		return c, err
	}
	c.Severity, c.Title = pr.Severity(m[1]), oneLine(m[5])
	if c.Comment == "" {
		c.Comment, c.Title = c.Title, ""
	}
	return Comment(c)
}

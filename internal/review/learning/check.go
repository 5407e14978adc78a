package learning

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

const (
	maxLine     = 300 // characters, which the user can still read at a glance
	maxWhy      = 400 // bytes
	maxReplaced = 8   // lines in one proposal
	copiedWords = 8   // in a row, from which a line counts as copied
)

// A submission is what the model hands in. Nothing in it has been checked.
type submission struct {
	Proposals []proposed `json:"proposals"`
}

type proposed struct {
	Line     string   `json:"line"`
	Replaces []string `json:"replaces"`
	Evidence []string `json:"evidence"`
	Why      string   `json:"why"`
}

// check returns the proposals that would change something, or says what the model must correct.
func (m *Material) check(s submission) ([]pr.Proposal, error) {
	if len(s.Proposals) > maxProposals {
		return nil, fmt.Errorf("there are %d proposals; keep the %d most useful", len(s.Proposals), maxProposals)
	}
	var proposals []pr.Proposal
	replaced, known := map[int]bool{}, slices.Clone(m.inForce)
	for i, said := range s.Proposals {
		p, err := m.proposal(said, replaced)
		if err != nil {
			return nil, fmt.Errorf("proposal %d: %w", i+1, err)
		}
		same := func(line string) bool { return slices.Equal(words(line), words(p.Add)) }
		if len(p.Remove) == 0 && slices.ContainsFunc(known, same) || slices.Equal(p.Remove, []string{p.Add}) {
			continue
		}
		proposals, known = append(proposals, p), append(known, p.Add)
	}
	return proposals, nil
}

// proposal checks one, and adds the lines that it replaces to those of earlier ones.
func (m *Material) proposal(said proposed, replaced map[int]bool) (p pr.Proposal, err error) {
	if p.Add, err = m.line(said.Line); err != nil {
		return p, err
	}
	lines, err := indexes(said.Replaces, "L", len(m.changeable))
	if err != nil {
		return p, fmt.Errorf("`replaces`: %w", err)
	}
	for _, i := range lines {
		if replaced[i] {
			return p, fmt.Errorf("an earlier proposal replaces L%d too", i+1)
		}
		p.Remove, replaced[i] = append(p.Remove, m.changeable[i]), true
	}
	lessons, err := indexes(said.Evidence, "E", len(m.Lessons))
	if err != nil {
		return p, fmt.Errorf("`evidence`: %w", err)
	}
	for _, i := range lessons {
		l := m.Lessons[i]
		l.Title, l.Comment = m.mask.Replace(l.Title), m.mask.Replace(l.Comment)
		p.Evidence = append(p.Evidence, l)
	}
	p.Why = textfile.Abridge(m.mask.Text("", oneLine(hidden.RemoveAll(said.Why))), maxWhy)
	switch merges := p.Add != "" && len(p.Remove) > 1; {
	case p.Add == "" && len(p.Remove) == 0:
		return p, errors.New("it has neither `line` nor `replaces`")
	case len(p.Remove) > maxReplaced:
		return p, fmt.Errorf("it may replace at most %d lines", maxReplaced)
	case len(p.Evidence) == 0 && !merges:
		return p, errors.New("`evidence` is empty; name the pieces that support it, or leave the proposal out")
	default:
		return p, nil
	}
}

// line returns a proposed line as it goes in the file. The user must be able to see all
// that a later review will read in it, in a terminal and in rendered Markdown.
func (m *Material) line(said string) (string, error) {
	said = strings.TrimSpace(said)
	text := oneLine(strings.TrimPrefix(strings.TrimPrefix(said, "- "), "* "))
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(text), part) })
	}
	switch {
	case said == "":
		return "", nil
	case strings.ContainsAny(said, "\r\n"):
		return "", errors.New("`line` must be a single line")
	case utf8.RuneCountInString(text) > maxLine:
		return "", fmt.Errorf("`line` may have at most %d characters", maxLine)
	case hidden.RemoveStray(text) != text || strings.ContainsFunc(text, unicode.IsControl) || len(words(text)) == 0:
		return "", errors.New("`line` must be words, with no invisible or control characters")
	case has("://", "](", "]:", "<!--", "-->", "{{", "```") || hasTag(text):
		return "", errors.New("`line` may have no link, comment, template or HTML; put code in single backticks")
	case has("[redacted") || m.mask.Text("", text) != text:
		return "", errors.New("`line` may have no credential, and no placeholder for one")
	case m.copiesReply(text):
		return "", errors.New("`line` copies a reply by someone other than the user; say only what the user accepted, in your own words")
	default:
		return spec.LearningLine(text), nil
	}
}

// hasTag reports whether text has a < outside backticks that could open an HTML tag.
func hasTag(text string) bool {
	parts := strings.Split(text, "`")
	for i, part := range parts {
		inCode := i%2 == 1 && i < len(parts)-1
		if !inCode && strings.Count(part, "<") > strings.Count(part, "< ") {
			return true
		}
	}
	return false
}

// copiesReply reports whether another person has chosen the words of a line.
func (m *Material) copiesReply(text string) bool {
	line := words(text)
	size := min(copiedWords, len(line))
	for _, l := range m.Lessons {
		for _, r := range l.Thread.Replies {
			if r.Own {
				continue
			}
			reply := " " + strings.Join(words(r.Body), " ") + " "
			for i := range len(line) - size + 1 {
				if strings.Contains(reply, " "+strings.Join(line[i:i+size], " ")+" ") {
					return true
				}
			}
		}
	}
	return false
}

// indexes turns labels such as E3 into indexes below count, each once and in order.
func indexes(labels []string, prefix string, count int) ([]int, error) {
	var found []int
	for _, label := range labels {
		digits, ok := strings.CutPrefix(strings.ToUpper(strings.TrimSpace(label)), prefix)
		n, err := strconv.Atoi(digits)
		if !ok || err != nil || n < 1 || n > count {
			return nil, fmt.Errorf("you were shown nothing with the label %.20q", label)
		}
		found = append(found, n-1)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

package tools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot/mend"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const maxLabel = 1000 // bytes in a finding's path, title or category

// A Claim is one finding of a submission. Its path is empty if it names no file.
type Claim struct {
	pr.Claim

	Candidates []int // those that it stands for, if a verifier says
	// Proof is what mergelens saw of the run that the claim names, if that reproduces it. It is not masked.
	Proof *pr.Proof

	number int // in the submission, from 1
	run    int // that it names as its proof, or 0
}

// decodeClaim reads a finding. A fault is something that the model should correct, but
// that leaves a finding to use. An error leaves none.
func decodeClaim(data []byte) (c Claim, faults []string, err error) {
	o, ok := decodeObject(data)
	if !ok {
		return Claim{}, nil, errors.New("it must be a JSON object")
	}
	if location, ok := decodeObject(o["location"]); ok {
		delete(o, "location")
		for name, value := range location {
			if isEmpty(o[name]) {
				o[name] = value
			}
		}
	}
	c.Path = cleanPath(strings.TrimSpace(o.text("path", "file", "filepath", "filename", "location")))
	c.Title = oneLine(mend.Prose(o.text("title")))
	if inner := strings.Trim(c.Title, "*"); c.Title == "**"+inner+"**" && !strings.Contains(inner, "*") {
		c.Title = inner
	}
	c.Category = fold(o.text("category"))
	c.Quote = o.text("quote", "snippet", "codesnippet")
	c.Comment = mend.Prose(o.text("comment", "body", "message", "description", "explanation", "details", "issue", "text"))
	if strings.TrimSpace(c.Comment) == "" {
		if c.Comment = c.Title; c.Title == "" {
			return Claim{}, nil, errors.New("`comment` is missing or empty")
		}
		faults = append(faults, "`comment` is missing or empty")
	}
	for _, label := range []*string{&c.Path, &c.Title, &c.Category} {
		if len(*label) > maxLabel {
			// The cut is between words, since half a credential would escape masking.
			front, _ := textfile.Cut(*label, maxLabel)
			*label = front[:max(0, strings.LastIndexByte(front, ' '))]
			faults = append(faults, fmt.Sprintf("`path`, `title` and `category` may have at most %d bytes each", maxLabel))
		}
	}
	c.Candidates = decodeNumbers(o.get("candidates", "candidate"))
	c.Suggestion, c.run = decodeSuggestion(o), decodeRun(o.get("proof"))
	if c.Severity, ok = parseSeverity(o.text("severity", "priority", "level")); !ok {
		faults = append(faults, "`severity` must be critical, major, minor or nit")
	}
	if err := c.decodePlace(o); err != nil {
		faults = append(faults, err.Error())
	}
	return c, faults, nil
}

func (c *Claim) decodePlace(o object) error {
	line, last, lineOK := decodeLines(o.get("line", "lines", "linenumber", "linerange"))
	start, _, startOK := decodeLines(o.get("startline", "linestart"))
	end, _, endOK := decodeLines(o.get("endline", "lineend"))
	if 0 < start && start < line { // as GitHub names a range
		last = max(last, line)
	}
	c.Line, c.EndLine = cmp.Or(start, line), cmp.Or(end, last)
	side, err := parseSide(pr.Side(o.text("side")))
	if c.Side = cmp.Or(side, pr.HeadSide); !lineOK || !startOK || !endOK {
		err = errors.New("`line` and `end_line` must be whole numbers, and not negative")
	}
	if err != nil && c.Suggestion != nil && c.Quote == "" {
		c.Line, c.EndLine = 0, 0 // a suggestion must not land on a guess
	}
	return err
}

func decodeSuggestion(o object) *string {
	value := o.get("suggestion", "suggestedcode", "replacement")
	code, ok := decodeText(value)
	if !ok || value == nil || string(value) == "null" || string(value) == "[]" {
		return nil
	}
	// A model that writes "" for the fields it has no use for does not mean to delete the lines.
	for _, name := range []string{"title", "category", "quote", "side", "endline"} {
		if code == "" && string(o[name]) == `""` {
			return nil
		}
	}
	return &code
}

// parseSeverity also takes the scales of other tools. Any other word counts as major, so
// that the finding is neither withheld nor approved over.
func parseSeverity(word string) (severity pr.Severity, known bool) {
	word, _, _ = strings.Cut(word, "(")
	switch strings.TrimSuffix(strings.TrimSuffix(squeeze(word), "severity"), "priority") {
	case "critical", "blocker", "fatal", "severe", "urgent", "p0":
		return pr.Critical, true
	case "major", "high", "error", "important", "serious", "blocking", "p1":
		return pr.Major, true
	case "minor", "medium", "moderate", "low", "warning", "warn", "p2":
		return pr.Minor, true
	case "nit", "nitpick", "trivial", "info", "informational", "note", "style", "suggestion", "hint", "p3":
		return pr.Nit, true
	default:
		return pr.Major, false
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

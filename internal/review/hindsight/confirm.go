package hindsight

import (
	"cmp"
	"context"
	_ "embed" // for the prompts
	"errors"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
)

// maxSpan is the most lines that a model can give as the place of a defect.
const maxSpan = 60

//go:embed confirm.md
var confirmPrompt string

// A verdict is the arguments of submit_confirmation.
type verdict struct {
	Reason      string `json:"reason"`
	Verdict     string `json:"verdict"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Line        int    `json:"line"`
	EndLine     int    `json:"end_line"`
	Quote       string `json:"quote"`
}

// Confirm asks whether a defect is real, was brought in by its change, and is visible
// there. It adds the prompts and the mask to the job. The result is masked.
func Confirm(ctx context.Context, job agent.Job, bug Bug) (cases.Confirmation, error) {
	h := newHearing(job, bug, confirmPrompt, "Read `defect` and `fix` to their last pages, and check the code. Then call `submit_confirmation`.")
	var confirmation cases.Confirmation
	_, result, err := ask(ctx, h, agent.Submit[verdict]{
		Name: "submit_confirmation", Description: "Hands in your verdict on the defect.", Required: []string{"reason", "verdict"},
		Params: agent.Params{
			"reason":      {Type: "string", Description: "One sentence: what in the code decides the verdict."},
			"verdict":     {Type: "string", Enum: cases.Verdicts()},
			"description": {Type: "string", Description: "For `confirmed`: the fault and its consequence, in one sentence about the original code."},
			"path":        {Type: "string", Description: "Only to correct the place: a file of the original change."},
			"line":        {Type: "integer", Description: "Only to correct the place: its first line, at the head of the original change."},
			"end_line":    {Type: "integer", Description: "Only to correct the place: its last line."},
			"quote":       {Type: "string", Description: "With `line`: the code of that one line, without the number and the bar."},
		},
		Check: func(ctx context.Context, v *verdict) (err error) {
			confirmation, err = h.checkVerdict(ctx, *v)
			return err
		},
	})
	if err != nil {
		return cases.Confirmation{}, err
	}
	confirmation.Model = h.sentence(result.Model)
	return confirmation, nil
}

func (h hearing) checkVerdict(ctx context.Context, v verdict) (c cases.Confirmation, err error) {
	if c.Verdict, err = cases.ParseVerdict(v.Verdict); err != nil {
		return c, err
	}
	if c.Reason = h.sentence(v.Reason); c.Reason == "" {
		return c, errors.New("`reason` is empty")
	}
	if c.Verdict != cases.Confirmed {
		return c, nil
	}
	if c.Description = h.sentence(v.Description); c.Description == "" || len(c.Description) > maxSentence {
		return c, fmt.Errorf("a confirmed defect needs a `description`: one sentence of at most %d bytes", maxSentence)
	}
	given := h.Defect
	v.Path = cmp.Or(strings.TrimSpace(v.Path), given.Path)
	if v.Path == given.Path && (v.Line == 0 || v.Line == given.Line && cmp.Or(v.EndLine, given.EndLine) == given.EndLine) {
		if _, _, err := h.changedLines(ctx, given.Path, given.Line, given.EndLine); err != nil {
			return c, fmt.Errorf("the given place is wrong, so give `path`, `line` and `quote`: %w", err)
		}
		return c, nil
	}
	c.Line, c.EndLine, c.InsteadOf = v.Line, cmp.Or(v.EndLine, v.Line), given.Place()
	c.Path, err = h.checkPlace(ctx, v.Path, c.Line, c.EndLine, v.Quote)
	return c, err
}

// checkPlace returns the exact path of a corrected place. The quote catches a line
// number that was taken from the fix.
func (h hearing) checkPlace(ctx context.Context, path string, first, last int, quote string) (string, error) {
	path, lines, err := h.changedLines(ctx, path, first, last)
	if err != nil {
		return "", err
	}
	if len(lines) > maxSpan {
		return "", fmt.Errorf("give at most %d lines: those on which a reviewer would comment", maxSpan)
	}
	quoted, _, _ := strings.Cut(strings.TrimSpace(quote), "\n")
	if quoted = strings.TrimSpace(quoted); quoted == "" || !strings.Contains(lines[0], quoted) {
		return "", fmt.Errorf("`quote` is not the code of line %d of %q; take both from read_file, and not from the fix", first, path)
	}
	return path, nil
}

// changedLines returns the exact path of a file that the change touches, and some of its
// lines as the model is shown them.
func (h hearing) changedLines(ctx context.Context, path string, first, last int) (string, []string, error) {
	f := h.Snapshot.File(path)
	if f == nil {
		return "", nil, fmt.Errorf("the original change does not touch %q; give the changed lines that cause the defect", path)
	}
	text, err := h.Snapshot.Read(ctx, pr.HeadSide, f.Path)
	if err != nil {
		return "", nil, err
	}
	lines := strings.Split(strings.TrimSuffix(h.mask.Text(f.Path, text), "\n"), "\n")
	if first < 1 || last < first || last > len(lines) {
		return "", nil, fmt.Errorf("%d to %d is not a range within the %d lines of %q", first, last, len(lines), f.Path)
	}
	return f.Path, lines[first-1 : last], nil
}

package reviewertest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Hindsight is how a model confirms defects and judges findings in a backtest.
type Hindsight struct {
	Verdict     string // "confirmed" if it is empty
	Description string
	Words       string // a finding that has them names the defect; if empty, none does
}

// Or returns a script that confirms or judges if the run asks for that, and else reviews.
func (h Hindsight) Or(review Script) Script {
	return func(ctx context.Context, c *Client) (string, error) {
		tools, err := c.Tools(ctx)
		offers := func(name string) bool {
			return slices.ContainsFunc(tools, func(t *mcp.Tool) bool { return t.Name == name })
		}
		switch {
		case err != nil:
			return "", err
		case offers("submit_confirmation"):
			return "", h.confirm(ctx, c)
		case offers("submit_judgements"):
			return "", h.judge(ctx, c)
		default:
			return review(ctx, c)
		}
	}
}

// ReadBug reads the defect and its fix.
func (c *Client) ReadBug(ctx context.Context) (string, error) {
	defect, err := c.Read(ctx, "defect", nil)
	if err != nil {
		return "", err
	}
	fix, err := c.Read(ctx, "fix", nil)
	return defect + fix, err
}

func (h Hindsight) confirm(ctx context.Context, c *Client) error {
	if _, err := c.ReadBug(ctx); err != nil {
		return err
	}
	_, err := c.Call(ctx, "submit_confirmation", Args{
		"verdict": cmp.Or(h.Verdict, "confirmed"), "reason": "The script says so.",
		"description": cmp.Or(h.Description, "The changed lines give a wrong result."),
	})
	return err
}

func (h Hindsight) judge(ctx context.Context, c *Client) error {
	if _, err := c.ReadBug(ctx); err != nil {
		return err
	}
	text, err := c.Read(ctx, "candidates", nil)
	if err != nil {
		return err
	}
	var labels []string
	matches := map[string]bool{}
	for line := range strings.Lines(text) {
		if heading, ok := strings.CutPrefix(line, "== candidate "); ok {
			label, _, _ := strings.Cut(heading, ",")
			labels = append(labels, label)
		} else if h.Words != "" && strings.Contains(line, h.Words) {
			matches[labels[len(labels)-1]] = true
		}
	}
	var judgements []Args
	for _, label := range slices.Compact(labels) { // a heading is repeated on the next page
		judgements = append(judgements, Args{"candidate": label, "matches": matches[label], "reason": "The script compared the words."})
	}
	_, err = c.Call(ctx, "submit_judgements", Args{"judgements": judgements})
	return err
}

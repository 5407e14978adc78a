package reviewertest

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
)

// An Answer is what a model submits about the replies to a finding.
type Answer struct {
	Stance pr.Stance
	Text   string
	// Path, Line and Quote are its evidence. Without a Quote it has none.
	Path  string
	Line  int
	Quote string
}

// Args returns the arguments of submit_answer.
func (a Answer) Args() Args {
	args := Args{"stance": a.Stance, "text": a.Text}
	if a.Quote != "" {
		args["evidence"] = []Args{{"path": a.Path, "line": a.Line, "quote": a.Quote}}
	}
	return args
}

// Answers returns the script of a model that reads the thread and the answer's file,
// and submits the answer.
func Answers(a Answer) Script {
	return func(ctx context.Context, c *Client) (string, error) {
		if _, err := c.Read(ctx, "thread", nil); err != nil {
			return "", err
		}
		if _, err := c.Read(ctx, "read_file", Args{"path": a.Path}); err != nil {
			return "", err
		}
		_, err := c.Call(ctx, "submit_answer", a.Args())
		return "", err
	}
}

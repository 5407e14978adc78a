package api

import (
	"cmp"
	"encoding/json"

	"github.com/mergelens/mergelens/internal/pr"
)

// An ollamaStream collects the lines of /api/chat. A whole body has the same form.
type ollamaStream struct {
	last    ollamaLine // which has the counts
	message fields
}

type ollamaLine struct {
	Model   string
	Message fields
	Done    bool
	Reason  string `json:"done_reason"`
	Input   int64  `json:"prompt_eval_count"`
	Output  int64  `json:"eval_count"`
}

func (ollama) collector() collector { return &ollamaStream{message: fields{}} }

func (s *ollamaStream) add(data []byte, isBody bool) (piece, error) {
	var line ollamaLine
	if err := json.Unmarshal(data, &line); err != nil || isBody && line.Message == nil {
		return piece{}, cmp.Or(err, errNoMessage)
	}
	s.last = line
	thought := max(0, len(line.Message["thinking"])-len(`""`))
	size := s.message.merge(line.Message, "thinking", "content", "tool_calls")
	return piece{thought: thought, written: max(0, size-thought), last: s.complete()}, nil
}

func (s *ollamaStream) complete() bool { return s.last.Done || s.last.Reason != "" }

func (s *ollamaStream) reply() (reply, error) {
	r := reply{model: s.last.Model, usage: pr.Usage{InputTokens: s.last.Input, OutputTokens: s.last.Output}}
	if s.last.Reason != "stop" {
		r.ending = cutOff
	}
	var message struct {
		Content string
		Calls   []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	err := cmp.Or(recode(s.message, &message), recode(s.message, &r.echo))
	r.text = message.Content
	for _, c := range message.Calls {
		r.calls = append(r.calls, call{id: c.ID, name: c.Function.Name, arguments: c.Function.Arguments})
	}
	return r, err
}

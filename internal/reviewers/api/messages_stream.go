package api

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/mergelens/mergelens/internal/reviewers/child"
)

// A messagesStream collects the events of Anthropic's Messages API.
type messagesStream struct {
	anthropicMessage

	byIndex map[int]fields
}

func (messages) collector() collector {
	return &messagesStream{anthropicMessage: anthropicMessage{Usage: fields{}}, byIndex: map[int]fields{}}
}

// An anthropicMessage is a whole body, or the start of a stream.
type anthropicMessage struct {
	Model   string
	Content []fields
	Stop    string `json:"stop_reason"`
	Usage   fields // in a stream, each count is the total so far
}

func (s *messagesStream) add(data []byte, isBody bool) (piece, error) {
	if isBody {
		if err := json.Unmarshal(data, &s.anthropicMessage); err != nil || s.Content == nil && s.Stop == "" {
			return piece{}, cmp.Or(err, errNoMessage)
		}
		return piece{}, nil
	}
	var in struct {
		Type         string
		Index        int
		Message      anthropicMessage
		Block        fields `json:"content_block"`
		Delta, Usage fields
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return piece{}, err
	}
	switch in.Type {
	case "message_start":
		s.Model = in.Message.Model
		s.Usage.merge(in.Message.Usage)
	case "content_block_start":
		s.Content, s.byIndex[in.Index] = append(s.Content, in.Block), in.Block
	case "content_block_delta":
		return s.addDelta(s.byIndex[in.Index], in.Delta)
	case "message_delta":
		s.Stop = cmp.Or(in.Delta.text("stop_reason"), s.Stop)
		s.Usage.merge(in.Usage)
	}
	return piece{last: in.Type == "message_stop"}, nil
}

func (s *messagesStream) addDelta(block, delta fields) (piece, error) {
	if block == nil {
		return piece{}, errors.New("a block goes on that has not begun")
	}
	kind := delta.text("type")
	delete(delta, "type")
	switch kind {
	case "text_delta", "input_json_delta":
		return piece{written: block.merge(delta, "text", "partial_json")}, nil
	case "thinking_delta", "signature_delta":
		return piece{thought: block.merge(delta, "thinking")}, nil
	}
	return piece{}, nil
}

func (s *messagesStream) complete() bool { return s.Stop != "" }

func (s *messagesStream) reply() (reply, error) {
	r := reply{model: s.Model}
	switch s.Stop {
	case "end_turn", "tool_use":
	case "refusal":
		r.ending, r.reason = refused, s.Stop
	default:
		r.ending = cutOff
	}
	content := []fields{}
	for _, block := range s.Content {
		if input := block.text("partial_json"); isObject([]byte(input)) {
			block["input"] = json.RawMessage(input)
		} else if input != "" {
			block["input"] = block["partial_json"] // as a string, which is malformed
		}
		delete(block, "partial_json")
		kind, text := block.text("type"), block.text("text")
		if r.text += text; kind == "tool_use" {
			r.calls = append(r.calls, call{id: block.text("id"), name: block.text("name"), arguments: block["input"]})
		}
		if kind == "tool_use" && r.ending == whole && !isObject(block["input"]) { // it could not go back
			r.ending = malformed
		}
		if kind != "text" || text != "" { // an empty one is refused when it goes back
			content = append(content, block)
		}
	}
	var usage child.AnthropicUsage
	err := cmp.Or(recode(s.Usage, &usage), recode(content, &r.echo))
	r.usage = usage.Tokens()
	return r, err
}

package api

import (
	"encoding/json"
	"errors"
)

// A messagesStream collects the events of Anthropic's Messages API.
type messagesStream struct {
	model, stop string
	usage       fields // each count is the total so far
	blocks      []fields
	byIndex     map[int]fields
}

func (messages) collector() collector {
	return &messagesStream{usage: fields{}, byIndex: map[int]fields{}}
}

func (s *messagesStream) add(data []byte) (piece, error) {
	var in struct {
		Type    string
		Index   int
		Message struct {
			Model string
			Usage fields
		}
		Block        fields `json:"content_block"`
		Delta, Usage fields
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return piece{}, err
	}
	switch in.Type {
	case "message_start":
		s.model = in.Message.Model
		s.usage.merge(in.Message.Usage)
	case "content_block_start":
		s.blocks, s.byIndex[in.Index] = append(s.blocks, in.Block), in.Block
	case "content_block_delta":
		return s.addDelta(s.byIndex[in.Index], in.Delta)
	case "message_delta":
		if stop := in.Delta.text("stop_reason"); stop != "" {
			s.stop = stop
		}
		s.usage.merge(in.Usage)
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

func (s *messagesStream) body() (object, bool) {
	content := []fields{}
	for _, block := range s.blocks {
		if input := block.text("partial_json"); isObject([]byte(input)) {
			block["input"] = json.RawMessage(input)
		} else if input != "" {
			block["input"] = block["partial_json"] // as a string, which decode takes for malformed
		}
		delete(block, "partial_json")
		if block.text("type") != "text" || block.text("text") != "" { // an empty one is refused when it goes back
			content = append(content, block)
		}
	}
	return object{"model": s.model, "content": content, "stop_reason": s.stop, "usage": s.usage}, s.stop != ""
}

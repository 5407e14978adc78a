package api

import (
	"encoding/json"
	"strings"
)

// A responsesStream collects the events of the Responses API. Its deltas are only
// measured, since each item comes again whole.
type responsesStream struct {
	response fields
	items    []json.RawMessage
	status   string // of the last event
}

func (responses) collector() collector { return &responsesStream{response: fields{}} }

func (s *responsesStream) add(data []byte) (piece, error) {
	var in struct {
		Type        string
		Delta, Item json.RawMessage
		Response    fields
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return piece{}, err
	}
	s.response.merge(in.Response)
	switch kind, size := strings.TrimPrefix(in.Type, "response."), max(0, len(in.Delta)-len(`""`)); {
	case in.Type == "error":
		var f fault
		_ = json.Unmarshal(data, &f) // its fields are those of the event, or else faultIn finds them
		return piece{}, f.late()
	case kind == "completed", kind == "incomplete", kind == "failed":
		s.status = kind
		return piece{last: true}, nil
	case kind == "output_item.done":
		s.items = append(s.items, in.Item)
	case strings.HasPrefix(kind, "reasoning"):
		return piece{thought: size}, nil
	default:
		return piece{written: size}, nil
	}
	return piece{}, nil
}

func (s *responsesStream) body() (object, bool) {
	body := s.response.object()
	if body["status"] = s.status; len(elements(s.response["output"])) == 0 { // some gateways do not repeat the items
		body["output"] = s.items
	}
	return body, s.status != ""
}

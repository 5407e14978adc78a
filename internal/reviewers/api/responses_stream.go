package api

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// A responsesStream collects the events of the Responses API. Its deltas are only
// measured, since each item comes again whole.
type responsesStream struct {
	response fields
	items    []json.RawMessage
	ended    bool
}

func (responses) collector() collector { return &responsesStream{response: fields{}} }

func (s *responsesStream) add(data []byte, isBody bool) (piece, error) {
	if isBody {
		return piece{}, json.Unmarshal(data, &s.response)
	}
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
		return piece{}, f.asError()
	case kind == "completed", kind == "incomplete", kind == "failed":
		s.ended, s.response["status"] = true, json.RawMessage(strconv.Quote(kind))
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

func (s *responsesStream) complete() bool { return s.ended }

func (s *responsesStream) reply() (reply, error) {
	var in struct {
		Model, Status string
		Error         *fault
		Incomplete    struct{ Reason string } `json:"incomplete_details"`
		Output        json.RawMessage
		Usage         struct {
			Input   int64 `json:"input_tokens"`
			Output  int64 `json:"output_tokens"`
			Details struct {
				Cached int64 `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		}
	}
	if err := recode(s.response, &in); err != nil {
		return reply{}, err
	}
	r := reply{model: in.Model, usage: pr.Usage{InputTokens: in.Usage.Input, CachedTokens: in.Usage.Details.Cached, OutputTokens: in.Usage.Output}}
	switch {
	case in.Incomplete.Reason == "content_filter":
		r.ending, r.reason = refused, in.Incomplete.Reason
	case in.Status == "incomplete":
		r.ending = cutOff
	case in.Status != "completed":
		return r, cmp.Or(in.Error, &fault{Message: "the response is not complete"}).asError()
	}
	var items []struct {
		Type, Name, Arguments string
		CallID                string `json:"call_id"`
		Content               []struct{ Type, Text, Refusal string }
	}
	if r.echo = in.Output; len(elements(r.echo)) == 0 { // some gateways do not repeat the items
		r.echo, _ = json.Marshal(s.items) // they were read from JSON
	}
	if err := json.Unmarshal(r.echo, &items); err != nil {
		return r, err
	}
	for _, item := range items {
		if item.Type == "function_call" {
			r.calls = append(r.calls, call{id: item.CallID, name: item.Name, arguments: json.RawMessage(item.Arguments)})
		}
		for _, part := range item.Content {
			switch part.Type {
			case "output_text":
				r.text += part.Text
			case "refusal":
				r.ending, r.reason = refused, part.Type
			}
		}
	}
	return r, nil
}

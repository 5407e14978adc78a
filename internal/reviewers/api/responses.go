package api

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

const responsesPath = "/responses"

// responses is the format of OpenAI's Responses API.
type responses struct{}

func (responses) route(baseURL, model string) route {
	return route{root: strings.TrimSuffix(baseURL, responsesPath), probe: modelPath(model)}
}

func (responses) encode(r request) (string, object) {
	input := []any{object{"role": "user", "content": r.prompt}}
	for _, t := range r.turns {
		if t.echo == nil {
			input = append(input, object{"role": "assistant", "content": t.text})
		}
		for _, item := range elements(t.echo) {
			input = append(input, item)
		}
		for _, c := range t.calls {
			input = append(input, object{"type": "function_call_output", "call_id": c.id, "output": c.marked()})
		}
		if t.note != "" {
			input = append(input, object{"role": "user", "content": t.note})
		}
	}
	var tools []object
	for _, t := range r.tools { // strict, the default, would make every argument required
		tools = append(tools, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.InputSchema, "strict": false})
	}
	body := object{"model": r.model, "instructions": r.system, "input": input, "tools": tools, "max_output_tokens": r.replyTokens, "store": false}
	// As the server stores nothing, reasoning travels with the conversation. Models without any refuse this.
	if reasons(r.model) {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if r.streams() {
		body["stream"] = true
	}
	if r.effort != "" {
		body["reasoning"] = object{"effort": r.effort}
	}
	if r.wordsOnly {
		body["tool_choice"] = "none"
	}
	return responsesPath, body
}

// reasons reports whether one of OpenAI's models is one that reasons.
func reasons(model string) bool {
	return !strings.Contains(model, "gpt-4") && !strings.Contains(model, "-chat")
}

// elements splits an echo that decode has read as a list.
func elements(echo json.RawMessage) []json.RawMessage {
	var list []json.RawMessage
	_ = json.Unmarshal(echo, &list)
	return list
}

func (responses) decode(body []byte) (reply, error) {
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
	if err := json.Unmarshal(body, &in); err != nil {
		return reply{}, err
	}
	r := reply{model: in.Model, usage: pr.Usage{InputTokens: in.Usage.Input, CachedTokens: in.Usage.Details.Cached, OutputTokens: in.Usage.Output}}
	switch {
	case in.Incomplete.Reason == "content_filter":
		r.ending, r.reason = refused, in.Incomplete.Reason
	case in.Status == "incomplete":
		r.ending = cutOff
	case in.Status != "completed":
		return r, cmp.Or(in.Error, &fault{Message: "the response is not complete"}).late()
	}
	var items []struct {
		Type, Name, Arguments string
		CallID                string `json:"call_id"`
		Content               []struct{ Type, Text, Refusal string }
	}
	if err := json.Unmarshal(in.Output, &items); err != nil {
		return r, err
	}
	r.echo = in.Output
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

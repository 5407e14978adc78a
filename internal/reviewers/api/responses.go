package api

import (
	"encoding/json"
	"strings"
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
			input = append(input, object{"type": "function_call_output", "call_id": c.id, "output": c.resultText()})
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
	if r.cacheKey != "" {
		body["prompt_cache_key"] = r.cacheKey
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

// elements splits an echo that is a list.
func elements(echo json.RawMessage) []json.RawMessage {
	var list []json.RawMessage
	_ = json.Unmarshal(echo, &list)
	return list
}

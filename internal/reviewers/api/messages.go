package api

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// messages is the format of Anthropic's Messages API.
type messages struct{}

func (messages) route(baseURL, model string) route {
	return route{
		root: strings.TrimSuffix(baseURL, "/v1") + "/v1", probe: modelPath(model),
		keyHeader: "X-Api-Key", header: http.Header{"Anthropic-Version": {"2023-06-01"}},
	}
}

func ephemeral() object { return object{"type": "ephemeral"} }

func textBlock(text string) object { return object{"type": "text", "text": text} }

// encode marks four places for the cache, which is the most that the API takes: the end of
// what all reviews share, of what the passes of this one share, of the task, which
// outlasts a compaction, and of the conversation so far.
func (messages) encode(r request) (string, object) {
	system, prompt := textBlock(r.system), []object{textBlock(r.prompt)}
	if task, ok := strings.CutPrefix(r.prompt, r.opening); ok && r.opening != "" && strings.TrimSpace(task) != "" {
		prompt = []object{textBlock(r.opening), textBlock(task)}
	}
	list, last := []object{{"role": "user", "content": prompt}}, prompt[len(prompt)-1]
	for _, t := range r.turns {
		var said any = t.echo
		if t.echo == nil {
			said = t.text
		} else if t.moved {
			said = unsigned(t.echo)
		}
		var answers []object
		for _, c := range t.calls {
			answers = append(answers, object{"type": "tool_result", "tool_use_id": c.id, "content": c.result, "is_error": c.failed})
		}
		if t.note != "" {
			answers = append(answers, textBlock(t.note))
		}
		list, last = append(list, object{"role": "assistant", "content": said}, object{"role": "user", "content": answers}), answers[len(answers)-1]
	}
	for _, block := range append([]object{system, last}, prompt...) {
		block["cache_control"] = ephemeral()
	}
	var tools []object
	for _, t := range r.tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.InputSchema})
	}
	body := object{"model": r.model, "max_tokens": r.replyTokens, "system": []object{system}, "messages": list, "tools": tools}
	if r.streams() {
		body["stream"] = true
	}
	if r.effort != "" {
		body["thinking"], body["output_config"] = object{"type": "adaptive"}, object{"effort": r.effort}
	}
	if r.wordsOnly {
		body["tool_choice"] = object{"type": "none"}
	}
	return "/messages", body
}

// unsigned leaves out the thinking, whose signature may hold only after the very
// conversation that led to it.
func unsigned(echo json.RawMessage) []json.RawMessage {
	return slices.DeleteFunc(elements(echo), func(raw json.RawMessage) bool {
		var block struct{ Type string }
		return json.Unmarshal(raw, &block) == nil && strings.HasSuffix(block.Type, "thinking")
	})
}

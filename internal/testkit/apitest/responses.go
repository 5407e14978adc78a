package apitest

import (
	"cmp"
	"net/http"
	"slices"
)

func responses() wire {
	return wire{
		base: "/v1", ask: "/responses", probe: "GET /models/gpt-test", header: "Authorization", scheme: "Bearer ", model: "gpt-test",
		parse: parseResponses, answer: responsesAnswer, fail: chatError,
		events: responsesEvents,
		interrupt: func(message string) string {
			return namedEvent("error", object{"code": "server_error", "message": message, "param": nil})
		},
		overflow: "Your input of %d tokens exceeds the context window of %d.",
	}
}

func parseResponses(_ *http.Request, body []byte) (Conversation, error) {
	var in struct {
		Model, Instructions string
		Input               []struct {
			Type, ID, Role, Content, Name, Arguments, Output string
			CallID                                           string `json:"call_id"`
			Encrypted                                        string `json:"encrypted_content"`
			Summary                                          []string
		}
		Tools []struct {
			Tool

			Type   string
			Strict *bool
		}
		Choice    string `json:"tool_choice"`
		MaxTokens int    `json:"max_output_tokens"`
		Reasoning struct{ Effort string }
		Store     *bool
		Stream    bool
		Include   []string
		CacheKey  string `json:"prompt_cache_key"`
	}
	err := decode(body, &in)
	err = cmp.Or(err, require(in.Store != nil && !*in.Store && slices.Contains(in.Include, "reasoning.encrypted_content"), "nothing is stored"))
	c := Conversation{Model: in.Model, Effort: in.Reasoning.Effort, System: in.Instructions, NoCalls: in.Choice == "none", MaxTokens: in.MaxTokens}
	c.Streamed, c.CacheKey = in.Stream, in.CacheKey
	for _, t := range in.Tools {
		c.Tools, err = append(c.Tools, t.Tool), cmp.Or(err, require(t.Type == "function" && t.Strict != nil && !*t.Strict, "a function is not strict"))
	}
	for _, item := range in.Input {
		switch item.Type {
		case "reasoning":
			c.Messages = append(c.Messages, Message{Role: Assistant, signature: item.Encrypted})
		case "function_call":
			if len(c.Messages) == 0 || c.Last().Role != Assistant {
				return c, require(false, "a call follows its reasoning")
			}
			last := &c.Messages[len(c.Messages)-1]
			last.Calls = append(last.Calls, ToolCall{item.CallID, item.Name, item.Arguments})
		case "function_call_output":
			c.Messages = append(c.Messages, Message{Role: Result, Text: item.Output, CallID: item.CallID})
		default:
			c.Messages = append(c.Messages, Message{Role: item.Role, Text: item.Content})
		}
	}
	return c, err
}

func responsesAnswer(a answer) object {
	output := []object{{"type": "reasoning", "id": "rs_1", "summary": []string{}, "encrypted_content": a.signature}}
	if a.text != "" {
		output = append(output, object{"type": "message", "role": Assistant, "content": []object{{"type": "output_text", "text": a.text}}})
	}
	for _, c := range a.calls {
		output = append(output, object{"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID, "name": c.Name, "arguments": c.Arguments})
	}
	body := object{
		"model": a.model, "status": "completed", "error": nil, "incomplete_details": nil, "output": output,
		"usage": object{"input_tokens": a.input, "output_tokens": OutputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens}},
	}
	if a.cutOff {
		body["status"], body["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return body
}

func responsesEvents(a answer) []string {
	whole := responsesAnswer(a)
	events := []string{namedEvent("response.created", object{"response": object{
		"model": a.model, "status": "in_progress", "error": nil, "output": []object{}, "usage": nil,
	}}), keepAlive}
	output, _ := whole["output"].([]object)
	for i, item := range output {
		events = append(events, namedEvent("response.output_item.added", object{"output_index": i, "item": object{"type": item["type"]}}))
		kind, text := "response.output_text.delta", ""
		if arguments, isCall := item["arguments"].(string); isCall {
			kind, text = "response.function_call_arguments.delta", arguments
		} else if item["type"] == "message" {
			text = a.text
		}
		for _, fragment := range fragments(text) {
			events = append(events, namedEvent(kind, object{"output_index": i, "delta": fragment}))
		}
		events = append(events, namedEvent("response.output_item.done", object{"output_index": i, "item": item}))
	}
	end := "response.completed"
	if a.cutOff {
		end = "response.incomplete"
	}
	return append(events, namedEvent(end, object{"response": whole}))
}

package apitest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

func openAI() wire {
	return wire{
		base: "/v1", ask: "/chat/completions", probe: "GET /models", header: "Authorization", scheme: "Bearer ", model: "local-coder",
		parse: chatParser("max_tokens", "max_completion_tokens", "reasoning_effort", "reasoning_content", "prompt_cache_key"), fail: chatError,
		answer: openAIAnswer, events: openAIEvents,
		interrupt: func(message string) string {
			return dataEvent(object{"error": object{"message": message, "type": "server_error"}})
		},
		overflow: "You requested %d tokens, but this model's maximum context length is %d tokens.",
	}
}

func openAIAnswer(a answer) object {
	if a.quirks.ContentChunks {
		return chatAnswer(a, "content", []object{thinkingChunk(a.signature), {"type": "text", "text": a.text}})
	}
	return chatAnswer(a, "reasoning_content", a.signature)
}

func groq() wire {
	w := openAI()
	w.base, w.model, w.echo = "/openai/v1", "openai/gpt-oss-120b", never
	w.parse = chatParser("max_completion_tokens", "reasoning_effort")
	w.answer = func(a answer) object {
		if a.garbled {
			return object{statusKey: http.StatusBadRequest, "error": object{"message": "Failed to call a function.", "code": "tool_use_failed"}}
		}
		return chatAnswer(a, "reasoning", a.signature)
	}
	w.events = groqEvents
	w.overflow = "Request too large for model on tokens per minute (TPM): Requested %d, Limit %d"
	return w
}

func openRouter() wire {
	w := openAI()
	w.base, w.probe, w.model, w.echo = "/api/v1", "GET /key", "anthropic/claude-test", whileIntact
	w.parse = chatParser("max_tokens", "reasoning", "reasoning_details", "cache_control", "plugins", "session_id")
	w.answer = func(a answer) object {
		if a.garbled { // its providers fail after it has sent the status
			return object{"error": object{"code": http.StatusBadRequest, "message": "tool_use_failed"}}
		}
		body := chatAnswer(a, "reasoning_details", []object{{"type": "reasoning.text", "text": thought, "signature": a.signature}})
		usage := chatUsage(a)
		usage["cost"], body["usage"] = USD, usage
		return body
	}
	w.events = openRouterEvents
	w.interrupt = func(message string) string {
		return dataEvent(object{"error": object{"code": "server_error", "message": message}, "choices": []object{{"delta": object{"content": ""}, "finish_reason": "error"}}})
	}
	w.fail = func(status int, message string) object {
		return object{"error": object{"code": status, "message": "Provider returned error", "metadata": object{"raw": message}}}
	}
	return w
}

type function struct {
	Type     string
	Function Tool
}

type chatRequest struct {
	Model    string
	Messages []struct {
		Role    string
		Content chatContent
		CallID  string `json:"tool_call_id"`
		Calls   []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
		Reasoning string `json:"reasoning_content"`
		Details   []struct {
			Type, Text, Signature string
			Index                 int
		} `json:"reasoning_details"`
	}
	Stream        bool
	StreamOptions *struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools         []function
	Choice        string `json:"tool_choice"`
	MaxTokens     int    `json:"max_tokens"`
	MaxCompletion int    `json:"max_completion_tokens"`
	Effort        string `json:"reasoning_effort"`
	Reasoning     struct{ Effort string }
	CacheKey      string        `json:"prompt_cache_key"`
	Session       string        `json:"session_id"`
	Cache         *cacheControl `json:"cache_control"`
	Plugins       []struct {
		ID      string
		Enabled bool
	}
}

// chatParser takes those of the dialects' fields that it is given.
func chatParser(own ...string) func(*http.Request, []byte) (Conversation, error) {
	return func(_ *http.Request, body []byte) (Conversation, error) {
		var in chatRequest
		err := decode(body, &in)
		for _, field := range []string{
			"max_tokens", "max_completion_tokens", "reasoning", "reasoning_effort", "reasoning_content", "reasoning_details", "cache_control", "plugins",
			"prompt_cache_key", "session_id",
		} {
			err = cmp.Or(err, require(slices.Contains(own, field) || !strings.Contains(string(body), `"`+field+`":`), "there is no "+field))
		}
		if slices.Contains(own, "plugins") {
			err = cmp.Or(err, require(in.Cache != nil && len(in.Plugins) == 1 && !in.Plugins[0].Enabled, "caching is on, and compression off"))
		}
		c := Conversation{Model: in.Model, Effort: in.Effort + in.Reasoning.Effort, NoCalls: in.Choice == "none", MaxTokens: in.MaxTokens + in.MaxCompletion}
		c.CacheKey = in.CacheKey + in.Session
		c.Streamed, c.wantsUsage, c.hasMaxTokens = in.Stream, in.StreamOptions != nil && in.StreamOptions.Usage, in.MaxTokens > 0
		err = cmp.Or(err, require(in.Stream || in.StreamOptions == nil, "stream_options goes with stream"))
		for _, t := range in.Tools {
			c.Tools, err = append(c.Tools, t.Function), cmp.Or(err, require(t.Type == "function", "a tool is a function"))
		}
		for i, m := range in.Messages {
			if i == 0 && m.Role == "system" {
				c.System = m.Content.text
				continue
			}
			err = cmp.Or(err, require(m.Role != User || i == 0 || in.Messages[i-1].Role != Result, "no user's message follows a tool's"))
			message := Message{Role: m.Role, Text: m.Content.text, CallID: m.CallID, signature: m.Reasoning + m.Content.thinking}
			for _, detail := range m.Details {
				message.signature += detail.Signature
				err = cmp.Or(err, require(detail.Text == thought, "reasoning comes back whole, with its signature"))
			}
			for _, call := range m.Calls {
				message.Calls = append(message.Calls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
				err = cmp.Or(err, require(call.Type == "function", "a call is of a function"))
			}
			c.Messages = append(c.Messages, message)
		}
		return c, err
	}
}

func chatAnswer(a answer, reasoningField string, reasoning any) object {
	message, finish := object{"role": Assistant, "content": a.text, "refusal": nil}, "stop"
	var calls []object
	for _, c := range a.calls {
		if a.garbled {
			c.Arguments = `{"path": `
		}
		calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}})
		message["tool_calls"], message["content"], finish = calls, nil, "tool_calls"
	}
	if message[reasoningField] = reasoning; a.cutOff {
		finish = "length"
	}
	return object{"model": a.model, "choices": []object{{"index": 0, "message": message, "finish_reason": finish}}, "usage": chatUsage(a)}
}

func chatUsage(a answer) object {
	return object{"prompt_tokens": a.input, "completion_tokens": OutputTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens}}
}

func chatError(_ int, message string) object {
	return object{"error": object{"message": message, "type": "invalid_request_error", "code": nil}}
}

package api

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// chat is the format of OpenAI's chat completions.
type chat struct{ dialect dialect }

// A dialect is a vendor's departure from chat completions, or zero for none.
type dialect int

const (
	groq dialect = iota + 1
	openRouter
)

// afterResults stands between a tool's message and the user's, which Mistral's models
// refuse side by side.
const afterResults = "I have the results."

// noReasoning fills reasoning_content, which DeepSeek wants in each of the model's
// messages. It is not empty, since some servers take that for missing.
const noReasoning = "(none)"

// A chatMessage has the fields of a reply that go back to the server.
type chatMessage struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"` // a string, or a list of chunks where Mistral reasons
	Calls   []chatCall      `json:"tool_calls,omitempty"`

	// Each server has its own name for the reasoning.
	Reasoning        json.RawMessage `json:"reasoning,omitempty"`
	ReasoningContent json.RawMessage `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"` // where Gemini signs a call
}

func (f chat) route(baseURL, _ string) route {
	if f.dialect == openRouter { // which lists its models to anyone
		return route{root: baseURL, probe: "/key"}
	}
	return route{root: baseURL, probe: "/models"}
}

func (f chat) encode(r request) (string, object) {
	isClaude := f.dialect == openRouter && strings.Contains(r.model, "anthropic/")
	needsReasoning := f.dialect == 0 && r.quirks.reasoningContent.Load()
	said := func(text string) object {
		if needsReasoning {
			return object{"role": "assistant", "content": text, "reasoning_content": noReasoning}
		}
		return object{"role": "assistant", "content": text}
	}
	list := []any{object{"role": "system", "content": r.system}, object{"role": "user", "content": r.prompt}}
	for _, t := range r.turns {
		switch {
		case t.echo == nil:
			list = append(list, said(t.text))
		case f.dialect == groq, isClaude && t.moved: // Groq refuses it; for Claude, see unsigned
			list = append(list, withoutReasoning(t.echo))
		case needsReasoning:
			list = append(list, withReasoning(t.echo))
		default:
			list = append(list, t.echo)
		}
		for _, c := range t.calls {
			list = append(list, object{"role": "tool", "tool_call_id": c.id, "content": c.resultText()})
		}
		if t.note != "" && len(t.calls) > 0 {
			list = append(list, said(afterResults))
		}
		if t.note != "" {
			list = append(list, object{"role": "user", "content": t.note})
		}
	}
	body := object{"model": r.model, "messages": list, "tools": functions(r.tools)}
	if r.wordsOnly {
		body["tool_choice"] = "none"
	}
	if isClaude { // the others cache unasked
		body["cache_control"] = ephemeral()
	}
	f.tune(body, r)
	return "/chat/completions", body
}

// tune adds what the dialects spell differently.
func (f chat) tune(body object, r request) {
	if r.streams() {
		body["stream"] = true
	}
	if r.streams() && !r.quirks.noStreamOptions.Load() { // or the stream may have no usage
		body["stream_options"] = object{"include_usage": true}
	}
	if f.dialect == groq || r.quirks.noMaxTokens.Load() {
		body["max_completion_tokens"] = r.replyTokens
	} else {
		body["max_tokens"] = r.replyTokens
	}
	if f.dialect == openRouter { // or it may drop the middle of a long conversation
		body["plugins"] = []object{{"id": "context-compression", "enabled": false}}
	}
	switch {
	case r.cacheKey == "":
	case f.dialect == openRouter: // which then keeps to one provider
		body["session_id"] = r.cacheKey
	default:
		body["prompt_cache_key"] = r.cacheKey
	}
	switch {
	case r.effort == "":
	case f.dialect == openRouter:
		body["reasoning"] = object{"effort": r.effort}
	default:
		body["reasoning_effort"] = r.effort
	}
}

func withoutReasoning(echo json.RawMessage) chatMessage {
	var m chatMessage
	_ = json.Unmarshal(echo, &m) // reply made it of one
	return chatMessage{Role: m.Role, Content: m.Content, Calls: m.Calls}
}

func withReasoning(echo json.RawMessage) chatMessage {
	var m chatMessage
	if _ = json.Unmarshal(echo, &m); !m.hasReasoningContent() { // reply made it of one
		m.ReasoningContent = json.RawMessage(strconv.Quote(noReasoning))
	}
	return m
}

func (m chatMessage) hasReasoningContent() bool {
	return bytes.HasPrefix(m.ReasoningContent, []byte(`"`))
}

// chunkText returns the words in content, without its thinking.
func chunkText(content json.RawMessage) string {
	var text string
	var chunks []struct{ Text string }
	_, _ = json.Unmarshal(content, &text), json.Unmarshal(content, &chunks) // it is one, or neither
	for _, chunk := range chunks {
		text += chunk.Text
	}
	return text
}

package api

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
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
			list = append(list, object{"role": "tool", "tool_call_id": c.id, "content": c.marked()})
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
	case r.effort == "":
	case f.dialect == openRouter:
		body["reasoning"] = object{"effort": r.effort}
	default:
		body["reasoning_effort"] = r.effort
	}
}

func withoutReasoning(echo json.RawMessage) chatMessage {
	var m chatMessage
	_ = json.Unmarshal(echo, &m) // decode made it of one
	return chatMessage{Role: m.Role, Content: m.Content, Calls: m.Calls}
}

func withReasoning(echo json.RawMessage) chatMessage {
	var m chatMessage
	if _ = json.Unmarshal(echo, &m); !m.hasReasoningContent() { // decode made it of one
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

type chatUsage struct {
	Input   int64 `json:"prompt_tokens"`
	Output  int64 `json:"completion_tokens"`
	Details struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`

	// These are OpenRouter's. With the user's own key to a provider, Cost is only its fee.
	Cost   float64
	OwnKey bool `json:"is_byok"`
	Costs  struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (u chatUsage) total() pr.Usage {
	if u.OwnKey {
		u.Cost += u.Costs.Upstream
	}
	return pr.Usage{InputTokens: u.Input, CachedTokens: u.Details.Cached, OutputTokens: u.Output, USD: u.Cost}
}

func (chat) decode(body []byte) (reply, error) {
	var in struct {
		Model   string
		Usage   chatUsage
		Error   *fault
		Choices []struct {
			Message chatMessage
			Finish  string `json:"finish_reason"`
			Error   *fault
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return reply{}, err
	}
	r := reply{model: in.Model, usage: in.Usage.total()}
	if len(in.Choices) == 0 { // OpenRouter has sent its status before the model fails
		return r, cmp.Or(in.Error, &fault{Message: "the reply has no choices"}).late()
	}
	choice := in.Choices[0]
	switch choice.Finish {
	case "error":
		return r, cmp.Or(choice.Error, in.Error, &fault{Message: "the model failed while it answered"}).late()
	case "length", "model_length", "abort":
		r.ending = cutOff
	case "content_filter":
		r.ending, r.reason = refused, choice.Finish
	}
	m := choice.Message
	m.Role, r.text, r.hasReasoningContent = "assistant", chunkText(m.Content), m.hasReasoningContent()
	if len(m.Content) == 0 || string(m.Content) == "null" {
		m.Content = json.RawMessage(`""`)
	}
	for i := range m.Calls {
		c := &m.Calls[i]
		c.ID, c.Type = cmp.Or(c.ID, rand.Text()), "function"
		arguments := json.RawMessage(cmp.Or(c.Function.Arguments, "{}"))
		r.calls = append(r.calls, call{id: c.ID, name: c.Function.Name, arguments: arguments})
		if !isObject([]byte(c.Function.Arguments)) { // servers parse the calls of earlier turns, and would fail
			c.Function.Arguments = "{}"
		}
	}
	var err error
	r.echo, err = json.Marshal(m)
	return r, err
}

package api

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"

	"github.com/mergelens/mergelens/internal/pr"
)

// A chatStream collects the chunks of a chat completion.
type chatStream struct {
	model, finish string
	usage         chatUsage
	failure       *fault
	whole         json.RawMessage // the message, if it was not streamed

	message fields // its reasoning
	content runs   // chunks, of which plain text is one
	chunked bool   // the server has sent content as a list
	details runs
	calls   []*streamedCall
	byIndex map[int]*streamedCall
}

type streamedCall struct {
	Index    int             `json:"index,omitempty"`
	ID       string          `json:"id"`
	Function fields          `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type chatDelta struct {
	Content          json.RawMessage
	Calls            []streamedCall `json:"tool_calls"`
	Reasoning        json.RawMessage
	ReasoningContent json.RawMessage `json:"reasoning_content"`
	Details          []fields        `json:"reasoning_details"`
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

func (chat) collector() collector {
	return &chatStream{message: fields{}, byIndex: map[int]*streamedCall{}}
}

func (s *chatStream) add(data []byte, isBody bool) (piece, error) {
	var in struct {
		Model   string
		Usage   *chatUsage
		Groq    struct{ Usage *chatUsage } `json:"x_groq"`
		Choices []struct {
			Delta   chatDelta
			Finish  string `json:"finish_reason"`
			Message json.RawMessage
			Error   *fault
		}
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return piece{}, err
	}
	if isBody {
		in.Groq.Usage = nil // which has the counts only in a stream
	}
	if usage := cmp.Or(in.Groq.Usage, in.Usage); usage != nil {
		s.usage = *usage
	}
	if s.model = cmp.Or(in.Model, s.model); len(in.Choices) == 0 {
		if isBody { // OpenRouter has sent its status before the model fails
			s.finish, s.failure = "error", &fault{Message: "the reply has no choices"}
		}
		return piece{}, nil
	}
	choice := in.Choices[0]
	if choice.Finish != "" && (s.finish == "" || choice.Finish == "error") {
		s.finish, s.failure = choice.Finish, choice.Error
	}
	if isBody {
		s.whole = choice.Message
	}
	return s.addDelta(choice.Delta)
}

func (s *chatStream) addDelta(d chatDelta) (p piece, err error) {
	for name, text := range map[string]json.RawMessage{"reasoning": d.Reasoning, "reasoning_content": d.ReasoningContent} {
		if text != nil { // where a server sends several of these, they say the same
			p.thought = max(p.thought, s.message.merge(fields{name: text}, name))
		}
	}
	for _, detail := range d.Details {
		p.thought = max(p.thought, s.addDetail(detail))
	}
	for _, c := range d.Calls {
		p.written += s.addCall(c)
	}
	var chunks []fields
	if bytes.HasPrefix(d.Content, []byte("[")) {
		s.chunked, err = true, json.Unmarshal(d.Content, &chunks)
	} else if bytes.HasPrefix(d.Content, []byte(`"`)) && len(d.Content) > len(`""`) {
		chunks = []fields{{"type": json.RawMessage(`"text"`), "text": d.Content}}
	}
	for _, chunk := range chunks {
		if s.content.addByType(chunk, "text", "thinking"); chunk["text"] != nil {
			p.written += len(chunk["text"]) - len(`""`)
		}
		p.thought += len(chunkText(chunk["thinking"]))
	}
	return p, err
}

// addDetail goes by OpenRouter's types and signatures, as its index is 0 for every block.
func (s *chatStream) addDetail(detail fields) int {
	kind := detail.text("type")
	return s.details.add(detail, func(last fields) bool {
		return last.text("type") == kind && kind != "reasoning.encrypted" && (last.text("signature") == "" || detail.text("text") == "")
	}, "text", "summary")
}

func (s *chatStream) addCall(next streamedCall) int {
	c := s.byIndex[next.Index]
	if c == nil || c.endsBefore(next) {
		c = &streamedCall{Function: fields{}}
		s.calls, s.byIndex[next.Index] = append(s.calls, c), c
	}
	if c.ID = cmp.Or(c.ID, next.ID); c.Extra == nil {
		c.Extra = next.Extra
	}
	return c.Function.merge(next.Function, "arguments")
}

// endsBefore tells calls apart on servers that give them all one index, or none.
func (c *streamedCall) endsBefore(next streamedCall) bool {
	switch {
	case next.Function.text("name") == "" || c.Function.text("name") == "":
		return false
	case next.ID != "":
		return next.ID != c.ID
	}
	return next.Function.text("arguments") != "" && isObject([]byte(c.Function.text("arguments")))
}

func (s *chatStream) complete() bool { return s.finish != "" }

// collected returns the message as a server words one that it does not stream.
func (s *chatStream) collected() any {
	if s.whole != nil {
		return s.whole
	}
	message := object{"tool_calls": s.calls}
	for name, text := range s.message {
		message[name] = text
	}
	if len(s.details) > 0 {
		message["reasoning_details"] = s.details
	}
	if s.chunked {
		message["content"] = joinThinking(s.content)
	} else if len(s.content) > 0 {
		message["content"] = s.content[0]["text"]
	}
	return message
}

func (s *chatStream) reply() (reply, error) {
	r := reply{model: s.model, usage: s.usage.total()}
	switch s.finish {
	case "error":
		return r, cmp.Or(s.failure, &fault{Message: "the model failed while it answered"}).asError()
	case "length", "model_length", "abort":
		r.ending = cutOff
	case "content_filter":
		r.ending, r.reason = refused, s.finish
	}
	var m chatMessage
	if err := recode(s.collected(), &m); err != nil {
		return r, err
	}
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
	err := recode(m, &r.echo)
	return r, err
}

// joinThinking joins the fragments within each of Mistral's chunks of thinking.
func joinThinking(chunks runs) runs {
	for _, chunk := range chunks {
		var fragments []fields
		if json.Unmarshal(chunk["thinking"], &fragments) != nil || len(fragments) == 0 {
			continue
		}
		var joined runs
		for _, fragment := range fragments {
			joined.addByType(fragment, "text")
		}
		chunk["thinking"], _ = json.Marshal(joined) // it was read from JSON
	}
	return chunks
}

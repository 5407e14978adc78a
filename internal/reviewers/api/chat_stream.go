package api

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// A chatStream collects the chunks of a chat completion.
type chatStream struct {
	model, finish string
	usage         json.RawMessage
	failure       json.RawMessage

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

func (chat) collector() collector {
	return &chatStream{message: fields{}, byIndex: map[int]*streamedCall{}}
}

func (s *chatStream) add(data []byte) (piece, error) {
	var in struct {
		Model   string
		Usage   *json.RawMessage
		Groq    struct{ Usage *json.RawMessage } `json:"x_groq"`
		Choices []struct {
			Delta  chatDelta
			Finish string `json:"finish_reason"`
			Error  json.RawMessage
		}
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return piece{}, err
	}
	if usage := cmp.Or(in.Groq.Usage, in.Usage); usage != nil {
		s.usage = *usage
	}
	if s.model = cmp.Or(in.Model, s.model); len(in.Choices) == 0 {
		return piece{}, nil
	}
	choice := in.Choices[0]
	if choice.Finish != "" && (s.finish == "" || choice.Finish == "error") {
		s.finish, s.failure = choice.Finish, choice.Error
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

func (s *chatStream) body() (object, bool) {
	message := s.message.object()
	message["tool_calls"] = s.calls
	if len(s.details) > 0 {
		message["reasoning_details"] = s.details
	}
	if s.chunked {
		message["content"] = joinThinking(s.content)
	} else if len(s.content) > 0 {
		message["content"] = s.content[0]["text"]
	}
	choice := object{"message": message, "finish_reason": s.finish, "error": s.failure}
	return object{"model": s.model, "usage": s.usage, "choices": []object{choice}}, s.finish != ""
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

package api

import (
	"cmp"
	"encoding/json"

	"github.com/mergelens/mergelens/internal/pr"
)

// A geminiStream collects the responses of streamGenerateContent. A whole
// body has the same form.
type geminiStream struct {
	model, finish, blocked string
	hasCandidates          bool
	usage                  fields
	parts                  runs
}

func (gemini) collector() collector { return &geminiStream{usage: fields{}} }

func (s *geminiStream) add(data []byte, _ bool) (p piece, err error) {
	var in struct {
		ModelVersion   string
		PromptFeedback struct{ BlockReason string }
		UsageMetadata  fields
		Candidates     []struct {
			Content      struct{ Parts []fields }
			FinishReason string
		}
	}
	if err := json.Unmarshal(data, &in); err != nil {
		return p, err
	}
	s.model, s.blocked = cmp.Or(in.ModelVersion, s.model), cmp.Or(in.PromptFeedback.BlockReason, s.blocked)
	if s.usage.merge(in.UsageMetadata); len(in.Candidates) == 0 {
		return p, nil
	}
	s.hasCandidates, s.finish = true, cmp.Or(in.Candidates[0].FinishReason, s.finish)
	// A signature must stay on the part that it came on, so only plain text is joined.
	isPlain := func(part fields) bool { return len(part) == 1 && part["text"] != nil }
	for _, part := range in.Candidates[0].Content.Parts {
		if isPlain(part) && part.text("text") == "" {
			continue
		}
		size := s.parts.add(part, func(last fields) bool { return isPlain(last) && isPlain(part) }, "text") + len(part["functionCall"])
		if string(part["thought"]) == "true" {
			p.thought += size
		} else {
			p.written += size
		}
	}
	return p, nil
}

func (s *geminiStream) complete() bool { return s.finish != "" || s.blocked != "" }

func (s *geminiStream) reply() (r reply, err error) {
	var u struct{ PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int64 }
	var parts []struct {
		Text         string
		Thought      bool
		FunctionCall *struct {
			ID, Name string
			Args     json.RawMessage
		}
	}
	err = cmp.Or(recode(s.usage, &u), recode(s.parts, &parts), recode(s.parts, &r.echo))
	r.model = s.model
	r.usage = pr.Usage{InputTokens: u.PromptTokenCount, CachedTokens: u.CachedContentTokenCount, OutputTokens: u.CandidatesTokenCount + u.ThoughtsTokenCount}
	if s.blocked != "" || !s.hasCandidates {
		r.ending, r.reason = refused, cmp.Or(s.blocked, "no candidates")
		return r, err
	}
	switch s.finish {
	case "STOP":
	case "MAX_TOKENS", "":
		r.ending = cutOff
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MALFORMED_RESPONSE":
		r.ending = malformed
	default:
		r.ending, r.reason = refused, s.finish
	}
	for _, part := range parts {
		if c := part.FunctionCall; c != nil {
			r.calls = append(r.calls, call{id: c.ID, name: c.Name, arguments: c.Args})
		} else if !part.Thought {
			r.text += part.Text
		}
	}
	return r, err
}

package api

import (
	"cmp"
	"encoding/json"
)

// A geminiStream collects the responses of streamGenerateContent.
type geminiStream struct {
	model, finish, blocked string
	usage                  fields
	parts                  runs
}

func (gemini) collector() collector { return &geminiStream{usage: fields{}} }

func (s *geminiStream) add(data []byte) (p piece, err error) {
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
	s.finish = cmp.Or(in.Candidates[0].FinishReason, s.finish)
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

func (s *geminiStream) body() (object, bool) {
	body := object{"modelVersion": s.model, "usageMetadata": s.usage, "promptFeedback": object{"blockReason": s.blocked}}
	if s.blocked == "" {
		body["candidates"] = []object{{"content": object{"parts": s.parts}, "finishReason": s.finish}}
	}
	return body, s.finish != "" || s.blocked != ""
}

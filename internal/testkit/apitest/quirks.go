package apitest

import (
	"fmt"
	"net/http"
	"slices"
)

// Quirks are ways in which a server departs from its API. Each refusal is in the
// words of a vendor that has the quirk.
type Quirks struct {
	MaxReply      int  // it refuses to be asked for a longer reply
	IgnoresStream bool // it answers in one piece, whatever it is asked
	RefusesStream bool // as OpenAI does for an organisation that is not verified

	// These are the messages with which it refuses an effort and a cache key.
	RefusesEffort, RefusesCacheKey string

	// These are for the stand-in "openai".
	RefusesStreamOptions bool // it gives the usage unasked, as Mistral does
	RefusesMaxTokens     bool // as Azure's reasoning models do
	ContentChunks        bool // it reasons in a list in content, as Mistral does
	NeedsReasoning       bool // in every message of the model's, as DeepSeek does
}

// SetQuirks changes how the server departs from its API.
func (s *Server) SetQuirks(q Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = q
}

// refusal returns the status and the body for a request that a quirk refuses, or else 0.
func (q Quirks) refusal(c Conversation, w wire) (int, object) {
	unsupported := func(param, code, message string) (int, object) {
		return http.StatusBadRequest, object{"error": object{"message": message, "type": "invalid_request_error", "param": param, "code": code}}
	}
	lacksReasoning := func(m Message) bool { return m.Role == Assistant && m.signature == "" }
	switch {
	case q.MaxReply > 0 && c.MaxTokens > q.MaxReply:
		return http.StatusBadRequest, w.fail(http.StatusBadRequest,
			fmt.Sprintf("max_tokens: %d > %d, which is the maximum allowed number of output tokens", c.MaxTokens, q.MaxReply))
	case q.RefusesEffort != "" && c.Effort != "":
		return http.StatusBadRequest, w.fail(http.StatusBadRequest, q.RefusesEffort)
	case q.RefusesCacheKey != "" && c.CacheKey != "":
		return http.StatusBadRequest, w.fail(http.StatusBadRequest, q.RefusesCacheKey)
	case q.RefusesStream && c.Streamed:
		return unsupported("stream", "unsupported_value", "Your organization must be verified to stream this model.")
	case q.RefusesStreamOptions && c.wantsUsage:
		return http.StatusUnprocessableEntity, object{"object": "error", "type": "invalid_request_error", "message": object{"detail": []object{
			{"type": "extra_forbidden", "loc": []string{"body", "stream_options"}, "msg": "Extra inputs are not permitted"},
		}}}
	case q.RefusesMaxTokens && c.hasMaxTokens:
		return unsupported("max_tokens", "unsupported_parameter",
			"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case q.NeedsReasoning && slices.ContainsFunc(c.Messages, lacksReasoning):
		return http.StatusBadRequest, w.fail(http.StatusBadRequest, "The `reasoning_content` in the thinking mode must be passed back to the API.")
	}
	return 0, nil
}

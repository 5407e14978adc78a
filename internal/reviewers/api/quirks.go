package api

import (
	"net/http"
	"sync/atomic"
)

// quirks are what a server has shown of itself, which no setting says. They hold for
// every pass of a reviewer, so each is found out only once.
type quirks struct {
	noStream         atomic.Bool // it refuses to stream
	noStreamOptions  atomic.Bool // it refuses that field
	noMaxTokens      atomic.Bool // it wants max_completion_tokens
	noEffort         atomic.Bool // its model takes no effort, or not the default one
	noCacheKey       atomic.Bool // it refuses that field
	reasoningContent atomic.Bool // it sends that field, and may want it in all of the model's messages
}

// learn looks in a refusal for a field of the request that the server does not take.
// It reports whether the request is worth making again without it.
func (q *quirks) learn(e *statusError, sent object) bool {
	if e.status != http.StatusBadRequest && e.status != http.StatusUnprocessableEntity {
		return false
	}
	switch {
	case sent["stream_options"] != nil && e.says(`stream_options|include_usage`):
		q.noStreamOptions.Store(true)
	case sent["max_tokens"] != nil && e.says(`max_tokens`) && e.says(`unsupported|not supported`):
		q.noMaxTokens.Store(true)
	case sent["stream"] == true && e.says(`\bstream(ing)?\b`):
		q.noStream.Store(true)
	default:
		return false
	}
	return true
}

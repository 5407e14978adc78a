package api

import (
	"net/http"

	"github.com/mergelens/mergelens/internal/reviewers"
)

// The default effort and the cache key are hints: the user did not ask for them, and a
// pass works without them. No API lists the models that take them, so they are sent
// until a server refuses. An effort that the user named is always sent.

func (s *session) effort() string {
	if named := s.reviewer.declared.Effort; named != "" || s.plain || s.reviewer.quirks.noEffort.Load() {
		return named
	}
	return reviewers.DefaultEffort
}

func (s *session) cacheKey() string {
	if s.plain || s.reviewer.quirks.noCacheKey.Load() || !takesCacheKey(s.reviewer.format) {
		return ""
	}
	return s.pass.Cache.Key
}

// takesCacheKey is false for the APIs that find a cached prefix by its content alone.
func takesCacheKey(f format) bool {
	return f == responses{} || f == chat{} || f == chat{dialect: openRouter}
}

// dropHints reports whether a refused request is worth making again with fewer hints.
// Only the first request of a pass can be refused for them.
func (s *session) dropHints(e *statusError, sent request) bool {
	invalid := e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
	if !invalid || len(s.turns) > 0 || e.tooLong() || e.outOfCredit() {
		return false
	}
	switch hintedEffort := sent.effort != s.reviewer.declared.Effort; {
	case sent.cacheKey != "" && e.says(`prompt_cache_key|session_id`):
		s.reviewer.quirks.noCacheKey.Store(true)
	case hintedEffort && e.says(`effort|reasoning|think|output_config`):
		s.reviewer.quirks.noEffort.Store(true)
	case hintedEffort || sent.cacheKey != "":
		s.plain = true // the cause may be another, so other passes try for themselves
	default:
		return false
	}
	return true
}

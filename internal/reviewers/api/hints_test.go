package api_test

import (
	"slices"
	"testing"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/testkit/apitest"
)

func (b *bench) wantHints(effort, cacheKey string) {
	b.t.Helper()
	requests := b.Requests()
	if last := requests[len(requests)-1]; last.Effort != effort || last.CacheKey != cacheKey || last.Messages[0].Text != b.pass.Prompt {
		b.t.Errorf("asked %q with effort %q and cache key %q, want %q and %q", last.Messages[0].Text, last.Effort, last.CacheKey, effort, cacheKey)
	}
}

func TestHintsAreSentUnlessTheyAreRefused(t *testing.T) {
	onEachAPI(t, func(t *testing.T, b *bench) {
		b.pass.Cache = reviewers.Cache{Key: "review-1", Opening: "Do the "}
		var key string
		if slices.Contains([]string{"openai", "openrouter"}, b.Type) {
			key = "review-1"
		}
		b.mustRun(apitest.Steps())
		b.wantHints("high", key)

		b.SetQuirks(apitest.Quirks{RefusesCacheKey: `Unknown name "prompt_cache_key"`})
		b.mustRun(apitest.Steps())
		b.wantHints("high", "")

		b.SetQuirks(apitest.Quirks{RefusesEffort: "This model does not support thinking."})
		b.mustRun(apitest.Steps())
		b.wantHints("", key)

		b.SetQuirks(apitest.Quirks{RefusesEffort: "Bad request."})
		b.mustRun(apitest.Steps())
		b.wantHints("", "")

		b.declared.Effort = "low"
		_, err := b.run(apitest.Steps())
		wantError(t, err, needsUser, "check the reviewer's model, effort")
	})
}

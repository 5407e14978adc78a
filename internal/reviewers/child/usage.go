package child

import "github.com/mergelens/mergelens/internal/pr"

// AssumedPrice is that of a large model. It serves for tokens that were paid for at an
// unknown price, which must still count against the limits.
func AssumedPrice() *pr.Price { return &pr.Price{Input: 5, CachedInput: 0.5, Output: 25} }

// AnthropicUsage is how Anthropic's API and Claude Code count the tokens of a reply.
type AnthropicUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// Tokens returns the counts without a cost.
func (u AnthropicUsage) Tokens() pr.Usage {
	return pr.Usage{InputTokens: u.Input + u.CacheWrite + u.CacheRead, CachedTokens: u.CacheRead, OutputTokens: u.Output}
}

package api

// Reasoning counts against the length of a reply. These are what vendors advise.
const (
	reasoningReply = 32_000 // for a model that reasons
	deepReply      = 64_000 // at the highest efforts
	longestReply   = 128_000
)

// A replyLimit decides how long a reply is asked for, in tokens.
type replyLimit struct {
	kept    int  // the context always has room for this
	raised  int  // asked for after a cut-off, where there is room
	allowed int  // the server is known to take this
	fixed   bool // by the user, or by a refusal
}

func (r *Reviewer) replyLimit() replyLimit {
	d := r.declared
	if d.ReplyTokens > 0 {
		return replyLimit{kept: d.ReplyTokens, allowed: d.ReplyTokens, fixed: true}
	}
	allowed := min(r.vendor.replyTokens, d.ContextTokens/4)
	kept := allowed
	if _, isOpenAI := r.format.(responses); isOpenAI && reasons(d.Model) {
		kept = min(reasoningReply, d.ContextTokens/4)
	}
	if d.Effort == "xhigh" || d.Effort == "max" {
		kept = min(deepReply, d.ContextTokens/3)
	}
	return replyLimit{kept: kept, allowed: allowed}
}

// raise doubles the limit after a reply was cut off at asked. One that was kept short
// for a vendor's smallest models goes straight to what reasoning needs.
func (l *replyLimit) raise(asked int) {
	if l.allowed = max(l.allowed, asked); !l.fixed {
		l.raised = min(max(2*asked, reasoningReply, l.raised), longestReply)
	}
}

// lower goes back to what the server is known to allow, after it refused a request.
// It reports whether that is less than was asked for.
func (l *replyLimit) lower(asked int) bool {
	if asked <= l.allowed {
		return false
	}
	l.fix(l.allowed)
	return true
}

// fix sets a limit that no later request passes.
func (l *replyLimit) fix(most int) {
	l.kept, l.raised, l.fixed = min(l.kept, most), min(l.raised, most), true
}

package pr

// Given is the status of a verdict that reached the forge by itself. Such a post is
// no review, so it has not Landed.
const Given PostStatus = "verdict_given"

// IsVerdict reports whether the post is the user's verdict by itself, with no draft.
func (p Post) IsVerdict() bool { return p.Draft == "" && p.Text.Verdict != NoVerdict }

// Phrase names the verdict within a sentence.
func (v Verdict) Phrase() string {
	switch v {
	case Approve:
		return "your approval"
	case RequestChanges:
		return "your request for changes"
	default:
		return "no verdict"
	}
}

// Kind says in a word what the post sends.
func (p Post) Kind() string {
	switch {
	case p.Reply != nil:
		return "reply"
	case p.IsVerdict():
		return "verdict"
	default:
		return "review"
	}
}

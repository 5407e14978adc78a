package edit

import (
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// majorsMuted is why a request for changes is not made. Unmuting brings that request back.
const majorsMuted = "its major findings are muted"

// Mute returns the content as the mute setting wants it: with the findings of those
// categories withheld, and with the findings that were muted earlier back in the review.
// No number changes. It also reports whether that differs from before.
func Mute(before pr.Content, s spec.Settings, can pr.Capabilities) (c pr.Content, changed bool) {
	c = clone(before)
	for i := range c.Findings {
		f := &c.Findings[i]
		switch muted := f.Severity != pr.Critical && !f.Touched() && f.IsOf(s.Mute); {
		case muted && f.Placement != pr.Withheld:
			f.Placement, f.Muted, f.WhyUnmuted = pr.Withheld, true, f.Why
			f.Why, changed = fmt.Sprintf("the category %s is muted", pr.NormalCategory(f.Category)), true
		case !muted && f.Muted:
			f.Placement, f.Why, changed = pr.InSummary, f.WhyUnmuted, true
			f.Muted, f.WhyUnmuted = false, ""
		}
	}
	if !changed {
		return before, false
	}
	refill(c.Findings, s, can)
	return recheckRequest(rescore(c)), true
}

// InlineRoom returns how many of a reviewer's findings may be inline, and the reason to
// give for the others. The forge has the given number of inline comments to take besides.
func InlineRoom(s spec.Settings, can pr.Capabilities, besides int) (room int, full string) {
	if most := can.MaxComments; 0 < most && most-besides < s.MaxComments {
		return most - besides, fmt.Sprintf("over the forge's limit of %d in one review", most)
	}
	return s.MaxComments, fmt.Sprintf("over the limit of %d set by max_comments", s.MaxComments)
}

// refill gives the inline places to the gravest findings. What the user has touched stays where it is.
func refill(findings []pr.Finding, s spec.Settings, can pr.Capabilities) {
	var own, reworded int
	for _, f := range findings {
		switch {
		case f.Placement != pr.Inline:
		case f.Own || f.Restored:
			own++
		case f.Reworded:
			reworded++
		}
	}
	room, full := InlineRoom(s, can, own)
	room -= reworded
	for i := range findings {
		switch f := &findings[i]; {
		case f.Placement == pr.Withheld || f.Touched() || f.Anchor == nil || f.Unshown:
		case room > 0:
			f.Placement, f.Why = pr.Inline, ""
			room--
		default:
			f.Placement, f.Why = pr.InSummary, full
		}
	}
}

// recheckRequest keeps a model's request for changes only while the author can read a
// reason for it. An approval needs no such care, since withheld findings rule it out too.
func recheckRequest(c pr.Content) pr.Content {
	muted := pr.Refusal{Verdict: pr.RequestChanges, Why: majorsMuted}
	if c.Refused != nil && *c.Refused == muted {
		c.Verdict, c.Refused = pr.RequestChanges, nil
	}
	requested := c.Verdict == pr.RequestChanges
	c = verdict.Check(c, "")
	if requested && c.Verdict == pr.NoVerdict && slices.ContainsFunc(c.Findings, pr.Finding.IsMutedMajor) {
		c.Refused = &muted
	}
	return c
}

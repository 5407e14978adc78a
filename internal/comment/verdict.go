package comment

import (
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// The marker of a verdict's message differs from that of a review, so the message
// counts as something that the user wrote by hand.
const verdictMarkerStart = "[mergelens:verdict:"

// Verdict writes the user's verdict on a head, with their message if they have one. The
// marker has no random part, so the same verdict with the same words is known again.
func Verdict(v pr.Verdict, head pr.Commit, message string, can pr.Capabilities) (pr.Text, error) {
	if room := roomIn(can.MaxBody); len(message) > room {
		return pr.Text{}, fmt.Errorf("the message has %d bytes, and this forge takes %d; shorten it", len(message), room)
	}
	text := pr.Text{Verdict: v}
	if message = strings.TrimSpace(message); message != "" {
		marker := fmt.Sprintf("%s%s:%s:%s%s", verdictMarkerStart, head, v, pr.DigestOf(message), markerEnd)
		text.Summary = paragraphs(Typed(message, can), marker)
	}
	return text, nil
}

// VerdictMarker returns the marker of a verdict's message. It is empty for any other body.
func VerdictMarker(body string) string {
	body = trimEnd(body)
	if last := body[strings.LastIndexByte(body, '\n')+1:]; strings.HasPrefix(last, verdictMarkerStart) {
		return last
	}
	return ""
}

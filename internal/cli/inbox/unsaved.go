package inbox

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
)

// The fields under which unsaved words are kept. A pull request has one unsaved comment,
// whatever its line, so that it can be found again after a push has moved the lines.
const (
	commentField = "comment"
	rewordField  = "reword" // followed by the finding's ID
	learnField   = "learn"  // followed by the finding's ID
	messageField = "message"
	replyField   = "reply"  // followed by the finding's ID
	answerField  = "answer" // followed by the finding's ID
)

func unsavedHint(field string) string {
	switch field {
	case commentField:
		return "Press c on a line to go on."
	case rewordField:
		return "Press e on its finding to go on."
	case learnField:
		return "Press L on its finding to go on."
	case replyField, answerField:
		return "Press t to go on in its thread."
	default:
		return "Press e in the preview to go on."
	}
}

// unsentHint is unsavedHint within a thread.
func unsentHint(field string) string {
	if field == answerField {
		return "Press e to go on."
	}
	return "Press r, w or L to go on."
}

// findingOf returns the finding that a field's words are for. It is nil if the draft lacks it.
// Only some fields are for a finding of the draft, which forFinding tells.
func (r *reader) findingOf(field string) (f *pr.Finding, forFinding bool) {
	kind, id, _ := strings.Cut(field, " ")
	if kind != rewordField && kind != learnField {
		return nil, false
	}
	findings := r.pager.Findings()
	if i := slices.IndexFunc(findings, func(f pr.Finding) bool { return string(f.ID) == id }); i >= 0 && r.draft() != nil {
		return &findings[i], true
	}
	return nil, true
}

// reminder says how to go on with unsaved words. Those for a finding that is not to be
// posted are kept in silence until it is restored.
func (r *reader) reminder() string {
	for _, field := range r.unsaved.Fields() {
		if f, _ := r.findingOf(field); f == nil || app.CanReword(*f) {
			kind, _, _ := strings.Cut(field, " ")
			return "You typed something here and did not save it. " + unsavedHint(kind)
		}
	}
	return ""
}

// rescueUnsaved moves the words for findings that are gone into the unsaved comment.
// No key could reach them otherwise.
func (m *model) rescueUnsaved() {
	r := m.reader
	for _, field := range r.unsaved.Fields() {
		if f, forFinding := r.findingOf(field); forFinding && f == nil {
			m.keep(r.unsaved, commentField, strings.TrimSpace(r.unsaved.Get(commentField)+"\n\n"+r.unsaved.Get(field)))
			m.keep(r.unsaved, field, "")
		}
	}
}

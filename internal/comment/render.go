package comment

import (
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// Style says where a review goes, and in whose name.
type Style struct {
	Capabilities pr.Capabilities
	Attribution  string // the user's login, or some words in its place; empty for no attribution line
}

// Render writes a draft as Markdown. Each piece leaves room for its marker
// within the forge's limit. The caller has masked the secrets in the draft.
func Render(d pr.Draft, style Style) pr.Text {
	d = withBorrowed(d)
	text := summary(d, style)
	for _, f := range d.Findings {
		if isInline(f) {
			text.Comments = append(text.Comments, pr.Comment{
				Finding: f.ID,
				Anchor:  *f.Anchor,
				Body:    inline(f, style.Capabilities),
			})
		}
	}
	return text
}

func isInline(f pr.Finding) bool { return f.Placement == pr.Inline && f.Anchor != nil }

func inline(f pr.Finding, can pr.Capabilities) string {
	heading, lines := headline(f), rangeNote(f)
	room := roomIn(can.MaxBody) - len(heading) - len("\n\n") - roomFor(lines)
	proof := proofOf(f, can).within(room / 2)
	return paragraphs(heading, explanation(f, oneClick(f, can), room-roomFor(proof)), lines, proof)
}

// rangeNote names the lines that the user chose, on a forge that can mark only the first.
func rangeNote(f pr.Finding) string {
	if !f.Own || f.EndLine <= f.Line || f.Anchor.Start != f.Anchor.End {
		return ""
	}
	return fmt.Sprintf("_This is about lines %d-%d._", f.Line, f.EndLine)
}

func headline(f pr.Finding) string {
	if f.Severity == "" && f.Title == "" { // as a comment of the user's may be
		return ""
	}
	title := withoutClaimOfProof(f.Title)
	if f.IsViolation() {
		title = span(f.Category) + " " + title
	}
	if f.Severity == "" {
		return cleanLineWith(cleaningOf(f), "**", title+"**")
	}
	return cleanLineWith(cleaningOf(f), "**[", string(f.Severity)+"]** "+title)
}

// explanation writes a finding's comment and suggestion in at most room bytes.
// Half a suggestion would mislead, so it is whole or absent.
func explanation(f pr.Finding, info string, room int) string {
	if !f.Own {
		f.Comment = withoutClaimOfProof(f.Comment)
	}
	change := suggestion(f.Suggestion, info)
	if change == "" {
		return fitWith(cleaningOf(f), f.Comment, room)
	}
	if len(change) > room-min(len(f.Comment), room/2) {
		change = "_The suggested change is too large to show._"
	}
	return paragraphs(fitWith(cleaningOf(f), f.Comment, room-len(change)-len("\n\n")), change)
}

// Fold moves the inline comments of an unmarked text into its summary, for a
// forge that refuses their anchors. The sentence why introduces them.
func Fold(text pr.Text, why string, maxBody int) pr.Text {
	if len(text.Comments) == 0 {
		return text
	}
	var entries []entry
	for _, c := range text.Comments {
		heading, body, _ := strings.Cut(c.Body, "\n\n")
		if !headlineFields.Get().MatchString(heading) { // a comment of the user's need have none
			heading, body = "", c.Body
		}
		body, proof := cutProof(body)
		entries = append(entries, entry{c.Finding, paragraphs(heading, anchorPlace(c.Anchor)), withoutClick(body, c.Anchor), proof})
	}
	var footer string
	text.Summary, footer = cutAttribution(text.Summary)
	why = cleanLine("", why)
	room := roomIn(maxBody) - len(why) - len(footer) - 3*len("\n\n")
	text = shortenSummary(text, room-tagsRoom(text)-min(sizeOf(entries, 0)+listNoteRoom, (room-tagsRoom(text))/2))
	room -= len(text.Summary) + tagsRoom(text)
	text.Summary = paragraphs(text.Summary, why)
	text = list(text, entries, room)
	text.Summary = paragraphs(text.Summary, footer)
	return text
}

func anchorPlace(a pr.Anchor) string {
	return place(a.Path, a.Side, a.Start.On(a.Side), a.End.On(a.Side))
}

// place names some lines of a file, as in `main.go:10-12`.
func place(path string, side pr.Side, first, last int) string {
	switch {
	case path == "":
		return ""
	case first > 0 && last > first:
		path += fmt.Sprintf(":%d-%d", first, last)
	case first > 0:
		path += fmt.Sprintf(":%d", first)
	}
	if side == pr.BaseSide {
		return literal(path) + " before this change"
	}
	return literal(path)
}

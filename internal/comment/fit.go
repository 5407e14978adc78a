package comment

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	// maxBodyBytes bounds a body on a forge that would take more, and with it
	// the text that is parsed.
	maxBodyBytes = 65536

	cutNote = "_Shortened to fit._"
	// listNoteRoom is enough for either note at the end of a list of entries.
	listNoteRoom = 100
)

// roomIn returns the bytes that a body may take before it is marked.
func roomIn(maxBody int) int {
	return min(cmp.Or(maxBody, maxBodyBytes), maxBodyBytes) - markerRoom
}

// fit returns markdown cleaned, in at most room bytes. The cut comes before the
// cleaning, since a cut can turn code into prose.
func fit(markdown string, room int) string { return fitWith(clean, markdown, room) }

func fitWith(cleaning func(string) string, markdown string, room int) string {
	for n := min(len(markdown), room); n > 0; {
		s := cleaning(textfile.Abridge(markdown, n))
		if n < len(markdown) {
			s = paragraphs(s, cutNote)
		}
		if len(s) <= room {
			return s
		}
		n = int(int64(n)*int64(room)/int64(len(s))) * 15 / 16
	}
	return ""
}

// shorten is fit for text that is clean already.
func shorten(cleaned string, room int) string {
	if len(cleaned) <= room {
		return cleaned
	}
	return fit(cleaned, room)
}

// An entry is a finding within a summary. Its text is clean.
type entry struct {
	finding pr.Digest
	heading string
	body    string
	proof   proof
}

// size returns the bytes that e takes with at most limit of them in its body, and as many in its proof.
func (e entry) size(limit int) int {
	return len(e.heading) + min(len(e.body), limit) + roomFor(e.proof.within(limit)) + 2*len("\n\n") + tagRoom
}

func sizeOf(entries []entry, limit int) int {
	total := 0
	for _, e := range entries {
		total += e.size(limit)
	}
	return total
}

// list adds entries to the summary of text, which grows by at most room bytes. It
// shortens the longest bodies first, drops entries only when their headings alone
// are too many, and says so.
func list(text pr.Text, entries []entry, room int) pr.Text {
	limit, note := maxBodyBytes, ""
	if sizeOf(entries, limit) > room {
		room -= listNoteRoom
		note = "_The findings above were shortened to fit the size limit._"
		for limit > 0 && sizeOf(entries, limit) > room {
			limit = limit * 15 / 16
		}
	}
	var summary strings.Builder
	summary.WriteString(text.Summary)
	for i, e := range entries {
		if room -= e.size(limit); room < 0 {
			note = fmt.Sprintf("_Shortened to fit the size limit, which left no room for %s._", count(len(entries)-i, "more finding"))
			break
		}
		summary.WriteString("\n\n")
		start := summary.Len()
		summary.WriteString(paragraphs(e.heading, shorten(e.body, limit), e.proof.within(limit)))
		text.Listed, text.Spans = append(text.Listed, e.finding), append(text.Spans, pr.Span{Start: start, End: summary.Len()})
	}
	text.Summary = paragraphs(summary.String(), note)
	return text
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

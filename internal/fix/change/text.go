package change

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const byteOrderMark = "\ufeff"

// IsBinary reports whether a file's bytes are no text to show.
func IsBinary(raw string) bool { return strings.ContainsRune(raw, 0) }

// Lines splits a file's bytes into lines without their endings.
func Lines(raw string) []string { return split(plain(raw)) }

// plain is a file's text as edits see it: with LF, and no byte order mark.
func plain(raw string) string {
	return strings.ReplaceAll(strings.TrimPrefix(raw, byteOrderMark), "\r\n", "\n")
}

func split(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// splice returns raw with plain(raw)[from:to] replaced. The byte order mark stays,
// and so does the ending of each line that is not changed.
func splice(raw string, from, to int, replacement string) string {
	old := plain(raw)
	text := endLike(old, old[:from]+replacement+old[to:])
	before, after := split(old), split(text)

	// Only the lines that the edit touches are compared, as others may look the same.
	head := min(strings.Count(old[:from], "\n"), len(after))
	tail := len(split(old[to:]))
	if !startsLine(old[:to]) || !startsLine(old[:from]+replacement) {
		tail--
	}
	tail = max(0, min(tail, len(before)-head, len(after)-head))
	was := lineEndings(raw)
	endings := slices.Concat(was[:head],
		matchEndings(before[head:len(before)-tail], after[head:len(after)-tail], was[head:]),
		was[len(before)-tail:])

	var b strings.Builder
	if strings.HasPrefix(raw, byteOrderMark) {
		b.WriteString(byteOrderMark)
	}
	for i, line := range after {
		if b.WriteString(line); i < len(after)-1 || strings.HasSuffix(text, "\n") {
			b.WriteString(endings[i])
		}
	}
	return b.String()
}

func startsLine(textBefore string) bool {
	return textBefore == "" || strings.HasSuffix(textBefore, "\n")
}

// endLike gives text a final newline only if old has one, unless that is the whole edit.
func endLike(old, text string) string {
	if old == "" || text == "" || text == old+"\n" || text+"\n" == old {
		return text
	}
	text = strings.TrimSuffix(text, "\n")
	if strings.HasSuffix(old, "\n") {
		text += "\n"
	}
	return text
}

// lineEndings returns the ending of each line, and one more for a line to be added at
// the end. A line that has none gets that of the line before.
func lineEndings(raw string) (endings []string) {
	ending := "\n"
	for line := range strings.Lines(strings.TrimPrefix(raw, byteOrderMark)) {
		if strings.HasSuffix(line, "\r\n") {
			ending = "\r\n"
		} else if strings.HasSuffix(line, "\n") {
			ending = "\n"
		}
		endings = append(endings, ending)
	}
	return append(endings, ending)
}

// matchEndings returns an ending for each line of after, given those of before and of
// the line that follows. A line that stays or moves keeps its own. Any other gets that
// of the line whose place it takes.
func matchEndings(before, after, was []string) []string {
	diffs := lcs.DiffLines(before, after)
	removed := map[string][]string{} // endings, by the text of the line
	for _, d := range diffs {
		for i := d.Start; i < d.End; i++ {
			removed[before[i]] = append(removed[before[i]], was[i])
		}
	}
	var endings []string
	next := 0
	for _, d := range diffs {
		endings, next = append(endings, was[next:d.Start]...), d.End
		for i, line := range after[d.ReplStart:d.ReplEnd] {
			ending := was[min(d.Start+i, max(d.Start, d.End-1))]
			if own := removed[line]; len(own) > 0 {
				ending, removed[line] = own[0], own[1:]
			}
			endings = append(endings, ending)
		}
	}
	return append(endings, was[next:len(before)]...)
}

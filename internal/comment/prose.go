package comment

import (
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	// A word stops at a pipe, which may end a table cell, and at scripts that
	// are written without spaces.
	word = lazy.Compile(`[!-{}~\p{Latin}]+`)

	// active matches the words that a forge would do more with than show. It
	// looks through escapes and emphasis, as a forge does.
	active = lazy.Compile(`(?i)` + strings.Join([]string{
		`@`,                           // a mention
		`(?:[#!&]|gh\\?-)[\\*_~]*\d`,  // an issue, a merge request or an epic
		`<[a-z/!?]`,                   // HTML
		`&#?\w+;`,                     // an entity, which can spell anything
		`\[[\\*_~]*\[`,                // a wiki link, which can be an image
		"[`$]|~~~",                    // opens code or mathematics, and so moves where code ends
		`(?:` + urlStart + `).*[%\\]`, // a URL in disguise
		`(?:` + urlStart + `).*/\d`,   // a URL with a number, as an issue has
	}, "|"))

	url     = lazy.Compile(`(?i)` + urlStart)
	webLink = lazy.Compile(`!?\[([^\[\]]*)\]\((https?://[^\s()]+)\)`)
)

const urlStart = `:\\?/\\?/|www\.`

// cleanProse makes harmless a run of text that lies outside code, within one
// line. It may come right after a code span, and the byte following follows it.
func cleanProse(prose string, afterCode bool, following byte) string {
	// A link or an image becomes its text, and then its target in plain sight.
	prose = webLink.Get().ReplaceAllString(prose, "$1 ($2)")
	prose = strings.ReplaceAll(prose, "](", "] (")

	var edits []edit
	for _, at := range word.Get().FindAllStringIndex(prose, -1) {
		w, next := prose[at[0]:at[1]], following
		if at[1] < len(prose) {
			next = prose[at[1]]
		}
		// A URL runs on to the next space, and would swallow the start of a code span.
		runsOn := url.Get().MatchString(w) && next != ' ' && next != '\t' && next != '\n'
		if !runsOn && !active.Get().MatchString(w) {
			continue
		}
		quoted := quote(w)
		// Two code spans that touch would read as one.
		if at[0] == 0 && afterCode && strings.HasPrefix(quoted, "`") {
			quoted = " " + quoted
		}
		if next == '`' && strings.HasSuffix(quoted, "`") {
			quoted += " "
		}
		edits = append(edits, edit{at[0], at[1], quoted})
	}
	return apply(prose, edits)
}

// quote puts a word in a code span, and leaves outside it the emphasis and the
// punctuation of the sentence.
func quote(w string) string {
	if strings.Contains(w, "~~~") {
		return span(w)
	}
	core := strings.TrimLeft(w, `*_~("'`)
	lead := w[:len(w)-len(core)]
	closers := `*_~"'.,:!?`
	if !strings.Contains(core, "(") {
		closers += ")"
	}
	if !strings.Contains(core, "&") {
		closers += ";"
	}
	core = strings.TrimRight(core, closers)
	return lead + span(core) + w[len(lead)+len(core):]
}

package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// reference matches a link, a URL, a mention or the number of an issue. No match can
// hold a character that opens code or HTML.
var reference = lazy.Compile(`\[[^\[\]<\\@#!|$\x60\n]*\]\((` + plainURL + `)\)|` + plainURL + `|@\w[\w./-]*|[#!]\d+`)

const plainURL = `https?://[^\s()<>\\|$\x60]+`

// Typed returns a text of the user's as it is posted, with room for a marker. The caller
// has masked its secrets.
func Typed(markdown string, can pr.Capabilities) string {
	return fitWith(asTyped, markdown, roomIn(can.MaxBody))
}

// asTyped returns the user's own Markdown with its mentions and links intact. It only
// closes what would swallow the text after it, and escapes what a program would act on.
func asTyped(markdown string) string {
	s := trimEnd(disarm(Visible(markdown)))
	for range maxRounds {
		c := cleaner{source: s + lastParagraph}
		switch open := goldmark.DefaultParser().Parse(text.NewReader([]byte(c.source))).LastChild().(type) {
		case *ast.FencedCodeBlock:
			s += "\n" + c.opener(open)
		case *ast.HTMLBlock:
			start := c.start(open)
			s = s[:start] + strings.Replace(s[start:], "<", "&lt;", 1)
		default:
			return s
		}
	}
	return clean(s)
}

// asReworded returns the cleaning for a text that the user made from a reviewer's. The
// references that the user added stay live, and those of the original do not.
func asReworded(original string) func(string) string {
	original = Visible(original)
	theirs := references(original)
	return func(markdown string) string {
		markdown = Visible(markdown)
		if !hasWordsOf(markdown, original) {
			return asTyped(markdown)
		}
		// While the text is cleaned, a plain word stands in for each of the user's references.
		// It holds a digest of the text, so the text cannot contain it.
		var pairs []string
		digest := pr.DigestOf(markdown)
		hidden := reference.Get().ReplaceAllStringFunc(markdown, func(match string) string {
			if theirs[target(match)] {
				return match
			}
			standIn := fmt.Sprintf("x%sx%dx", digest, len(pairs))
			pairs = append(pairs, standIn, match)
			return standIn
		})
		return disarm(strings.NewReplacer(pairs...).Replace(clean(hidden)))
	}
}

func references(markdown string) map[string]bool {
	found := map[string]bool{}
	for _, match := range reference.Get().FindAllString(markdown, -1) {
		found[target(match)] = true
	}
	return found
}

// target returns what a reference points to, without the punctuation of its sentence.
func target(match string) string {
	if m := reference.Get().FindStringSubmatch(match); m != nil && m[1] != "" {
		match = m[1]
	}
	return strings.ToLower(strings.TrimRight(match, `*_~"'.,:;!?/-]`))
}

// hasWordsOf reports whether something of a reviewer's original is left in a text: a
// reference, a word that is not plain, or three words in a row.
func hasWordsOf(markdown, original string) bool {
	theirs := references(original)
	for mine := range references(markdown) {
		if theirs[mine] {
			return true
		}
	}
	words, kept := strings.Fields(original), strings.Join(strings.Fields(markdown), " ")
	if slices.ContainsFunc(words, func(w string) bool {
		return (active.Get().MatchString(w) || strings.Contains(w, "](") || strings.Contains(w, "]:")) && strings.Contains(kept, strings.Trim(w, `*_"'.,:;!?()`+"`"))
	}) {
		return true
	}
	return sharesRun(markdown, original, 3)
}

// sharesRun reports whether a text has n words in a row of another, or all of a shorter one.
func sharesRun(markdown, other string, n int) bool {
	words, kept := strings.Fields(other), strings.Join(strings.Fields(markdown), " ")
	n = min(n, len(words))
	for i := 0; n > 0 && i+n <= len(words); i++ {
		if strings.Contains(kept, strings.Join(words[i:i+n], " ")) {
			return true
		}
	}
	return false
}

// withBorrowed adds to the original of each text of the user's the reviewer's other texts
// that it takes from. A heading that is deleted in an editor joins two texts in that way.
func withBorrowed(d pr.Draft) pr.Draft {
	theirs := []string{*cmp.Or(d.OriginalSummary, &d.Summary)}
	for _, f := range d.Findings {
		if !f.Own {
			theirs = append(theirs, cmp.Or(f.Original, f.Comment))
		}
	}
	borrowed := func(markdown string) (all string) {
		for _, other := range theirs {
			if strings.Contains(other, " ") && sharesRun(markdown, other, 5) {
				all += "\n" + other
			}
		}
		return all
	}
	d.Findings = slices.Clone(d.Findings)
	for i, f := range d.Findings {
		if f.Own || f.Reworded {
			d.Findings[i].Original += borrowed(f.Comment)
		}
	}
	if d.OriginalSummary != nil {
		d.OriginalSummary = new(*d.OriginalSummary + borrowed(d.Summary))
	}
	return d
}

// cleaningOf returns what makes a finding's words safe to post, given who wrote them.
func cleaningOf(f pr.Finding) func(string) string {
	if f.Own || f.Reworded {
		return asReworded(f.Original)
	}
	return clean
}

func summaryWords(d pr.Draft, room int) string {
	cleaning := clean
	if d.OriginalSummary != nil {
		cleaning = asReworded(*d.OriginalSummary)
	}
	return paragraphs(fitWith(asTyped, d.Note, room), fitWith(cleaning, withoutClaimOfProof(d.Summary), room))
}

package edit

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/pr"
)

// Like returns the numbers of the findings that a correction seems to be about, or that
// resemble one that was dropped with it. It goes by their words, so the user must confirm.
func Like(c pr.Content, correction string, dropped []pr.Finding) (numbers []int) {
	taught := terms(correction)
	for i, f := range c.Findings {
		if f.Placement == pr.Withheld || f.Touched() {
			continue
		}
		said := terms(f.Title + " " + f.Comment)
		resembles := func(other pr.Finding) bool {
			if f.Rule != "" || other.Rule != "" {
				return f.Rule == other.Rule
			}
			theirs := terms(other.Title + " " + other.Comment)
			return f.Title != "" && strings.EqualFold(f.Title, other.Title) || covers(said, theirs) && covers(theirs, said)
		}
		if covers(said, taught) || slices.ContainsFunc(dropped, resembles) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// covers reports whether a text has half of the wanted terms, and two if there are two.
func covers(text, wanted map[string]bool) bool {
	shared := 0
	for term := range wanted {
		if text[term] {
			shared++
		}
	}
	return shared > 0 && shared >= min(2, len(wanted)) && 2*shared >= len(wanted)
}

// fillers are the words that say nothing of a finding's subject.
const fillers = " about all allowed also always and any are ask because but can code does don fine flag for from has have here into its may" +
	" mention must need never not okay our please raise report should stop suggest than that the their them then there these they this" +
	" use was were what when which will with would you "

// terms returns the telling words of a text, without their endings.
func terms(text string) map[string]bool {
	found := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) < 3 || strings.Contains(fillers, " "+word+" ") {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
			}
		}
		found[word] = true
	}
	return found
}

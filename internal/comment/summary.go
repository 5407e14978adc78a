package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	notInline = "(not inline: "

	// These bound the list of unread files.
	maxReasons        = 10
	maxPathsPerReason = 20
)

func summary(d pr.Draft, style Style) pr.Text {
	var entries []entry
	for _, f := range d.Findings {
		if f.Placement != pr.Withheld && !isInline(f) {
			entries = append(entries, summaryEntry(f, style.Capabilities))
		}
	}
	room := roomIn(style.Capabilities.MaxBody)
	if authorsOf(d).onlyUser() {
		d.Unread = nil // it would pass for what the user did not read
	}
	text := pr.Text{
		Summary: paragraphs(opening(d), summaryWords(d, room/4), scope(d), followUps(d.Earlier, room/8)),
		Fixed:   fixedIDs(d.Earlier, room/8/tagRoom),
		Verdict: d.Verdict,
	}
	bottom := paragraphs(checks(d.Checks, room/10), architecture(d.Content, room/10), unread(d.Unread, room/4), attribution(d, style.Attribution))
	text = list(text, entries, room-len(text.Summary)-tagsRoom(text)-len(bottom)-2*len("\n\n"))
	text.Summary = paragraphs(text.Summary, bottom)
	return text
}

// opening names the commit and counts the findings that are posted.
func opening(d pr.Draft) string {
	if !hasFindings(d) && authorsOf(d).onlyUser() {
		return fmt.Sprintf("**Review of %s**", literal(d.Head.Short()))
	}
	tally := d.Tally()
	if !hasFindings(d) && d.Unusable == 0 && (d.Since != "" || len(d.Earlier) > 0) {
		tally = "no new findings"
	}
	return fmt.Sprintf("**Review of %s**: %s", literal(d.Head.Short()), tally)
}

// hasFindings does not count withheld ones, of which a summary shows no trace.
func hasFindings(d pr.Draft) bool {
	return slices.ContainsFunc(d.Findings, func(f pr.Finding) bool { return f.Placement != pr.Withheld })
}

// isUnchanged reports whether d is a re-review that had no file to read.
func isUnchanged(d pr.Draft) bool {
	return d.Since != "" && d.Read == 0 && (d.Complete || d.Origin.Recipient == "")
}

// scope says what the review rests on, where its findings do not show that.
func scope(d pr.Draft) string {
	if d.Unreviewed || authorsOf(d).onlyUser() {
		return ""
	}
	since := "since the review of " + literal(d.Since.Short()) + "."
	var sentences []string
	if isUnchanged(d) {
		sentences = append(sentences, "Nothing that needs reading has changed "+since)
	} else if d.Since != "" {
		sentences = append(sentences, "This covers what changed "+since)
	}
	switch files, byRules := count(d.Read, "changed file"), d.Origin.Recipient == ""; {
	case byRules && !isUnchanged(d):
		sentences = append(sentences, "Checked "+files+" by rules alone; no model read this change.")
	case byRules && hasFindings(d): // such as a credential in a lock file
		sentences = append(sentences, "The findings come from rules alone.")
	case !hasFindings(d) && d.Read > 0:
		sentences = append(sentences, "Read "+files+".")
	}
	return strings.Join(sentences, " ")
}

func summaryEntry(f pr.Finding, can pr.Capabilities) entry {
	where := place(f.Path, f.Side, f.Line, f.EndLine)
	if f.Anchor != nil {
		where = anchorPlace(*f.Anchor)
	} else if f.Outdated {
		where = place(f.Path, f.Side, 0, 0) // its lines hold other code by now
	}
	if f.Why != "" {
		where = strings.TrimSpace(where + " " + cleanLine(notInline, f.Why+")"))
	}
	return entry{f.ID, paragraphs(headline(f), where), explanation(f, "", maxBodyBytes), proofOf(f, can)}
}

// unread lists by reason the files that were not read, in about room bytes.
func unread(files []pr.Unread, room int) string {
	if len(files) == 0 {
		return ""
	}
	var reasons []string
	paths := map[string][]string{}
	for _, f := range files {
		if paths[f.Why] == nil {
			reasons = append(reasons, f.Why)
		}
		paths[f.Why] = append(paths[f.Why], f.Path)
	}
	reasons = reasons[:min(len(reasons), maxReasons)]

	lines := []string{"**Not read in full:** " + count(len(files), "file") + "\n"}
	left := len(files)
	for _, why := range reasons {
		line := unreadLine(why, paths[why], room/len(reasons))
		if line != "" {
			lines = append(lines, line)
			left -= len(paths[why])
		}
	}
	if left > 0 {
		lines = append(lines, "- and "+count(left, "more file"))
	}
	return strings.Join(lines, "\n")
}

// unreadLine names as many paths as fit in room bytes, and counts the rest.
func unreadLine(why string, paths []string, room int) string {
	reason := cleanLine("(", why+")")
	for n := min(len(paths), maxPathsPerReason); n > 0; n-- {
		var names []string
		for _, path := range paths[:n] {
			names = append(names, literal(path))
		}
		line := "- " + strings.Join(names, ", ")
		if n < len(paths) {
			line += fmt.Sprintf(" and %d more", len(paths)-n)
		}
		if line += " " + reason; len(line) <= room {
			return line
		}
	}
	return ""
}

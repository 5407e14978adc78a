package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// maxFollowUps bounds each of the two lists of earlier findings.
const maxFollowUps = 10

// followUps lists the earlier findings that are fixed and those that stand, in
// about room bytes.
func followUps(earlier []pr.FollowUp, room int) string {
	fixed := slices.DeleteFunc(slices.Clone(earlier), func(f pr.FollowUp) bool { return !f.Fixed })
	standing := slices.DeleteFunc(slices.Clone(earlier), func(f pr.FollowUp) bool { return f.Fixed || f.Dropped })
	return paragraphs(followUpList("Fixed", fixed, room/2), followUpList("Still open", standing, room/2))
}

func followUpList(heading string, findings []pr.FollowUp, room int) string {
	if len(findings) == 0 {
		return ""
	}
	var lines []string
	for _, f := range findings[:min(len(findings), maxFollowUps)] {
		line := followUpLine(f)
		if room -= len(line) + len("\n"); room < 0 {
			break
		}
		lines = append(lines, line)
	}
	if left := len(findings) - len(lines); left > 0 && len(lines) > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", left))
	}
	return paragraphs("**"+heading+":** "+count(len(findings), "earlier finding"), strings.Join(lines, "\n"))
}

func followUpLine(f pr.FollowUp) string {
	title := textfile.Abridge(f.Title, maxTitle)
	if f.Path == "" {
		// A title never starts a line, where it could open a block.
		return "- " + cleanLine("Overall: ", title)
	}
	return "- " + literal(f.Path) + strings.TrimSuffix(cleanLine(": ", title), ":")
}

func fixedIDs(earlier []pr.FollowUp, n int) []pr.Digest {
	var ids []pr.Digest
	for _, f := range earlier {
		if f.Fixed && len(ids) < n {
			ids = append(ids, f.Finding)
		}
	}
	return ids
}

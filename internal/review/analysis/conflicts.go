package analysis

import (
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

const (
	openMarker      = "<<<<<<<"
	baseMarker      = "|||||||"
	separatorMarker = "======="
	closeMarker     = ">>>>>>>"
)

// conflicts returns one finding for each merge conflict whose markers a file gains.
// Markers in test data, a code block or a string are an example, unless they stand
// around text that the file already had.
func conflicts(file *snapshot.File, head func() []string) []pr.Finding {
	added := map[int]bool{}
	var markers []int // the numbers of their lines
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			if isAdded(line) {
				added[line.Head] = true
				if markerOf(file.Path, line.Text) != "" {
					markers = append(markers, line.Head)
				}
			}
		}
	}
	quoted := sync.OnceValue(func() []bool { return quotedLines(file.Path, head()) })
	var findings []pr.Finding
	for len(markers) > 0 {
		var conflict []int
		conflict, markers = cutConflict(markers, func(line int) string { return markerOf(file.Path, head()[line-1]) })
		if len(conflict) == 0 {
			continue
		}
		if example := isTestData(file.Path) || quoted()[conflict[0]-1]; !example || hasOldSide(conflict, head(), added) {
			findings = append(findings, conflictFinding(file.Path, conflict[0]))
		}
	}
	return findings
}

func markerOf(path, line string) string {
	switch marker, label, _ := strings.Cut(strings.TrimRight(line, " \r"), " "); marker {
	case separatorMarker:
		return marker
	case openMarker, baseMarker, closeMarker:
		// In prose, these also underline a heading or make a table's row. git always adds a label.
		if !isProse(path) || label != "" && !strings.HasSuffix(label, "|") {
			return marker
		}
	}
	return ""
}

// cutConflict takes the markers of the first conflict off a list. A separator starts
// none, as it also underlines headings.
func cutConflict(lines []int, markerAt func(line int) string) (conflict, rest []int) {
	if markerAt(lines[0]) == separatorMarker {
		return nil, lines[1:]
	}
	n := 1
	for n < len(lines) && markerAt(lines[n-1]) != closeMarker && markerAt(lines[n]) != openMarker {
		n++
	}
	return lines[:n], lines[n:]
}

// hasOldSide reports whether a conflict has all its markers, and one side of which the
// change adds no line. A merge leaves that: the side is the base branch's text.
func hasOldSide(markers []int, head []string, added map[int]bool) bool {
	if len(markers) < 3 {
		return false
	}
	for i, end := range markers[1:] {
		old, hasText := true, false
		for line := markers[i] + 1; line < end; line++ {
			old = old && !added[line]
			hasText = hasText || strings.TrimSpace(head[line-1]) != ""
		}
		if old && hasText {
			return true
		}
	}
	return false
}

func conflictFinding(path string, line int) pr.Finding {
	return pr.Finding{
		Claim: pr.Claim{
			Path:     path,
			Line:     line,
			Severity: pr.Major,
			Title:    "Unresolved merge conflict",
			Category: "correctness",
			Comment:  "This line is a conflict marker left by a merge or a rebase. Keep the code that is meant to stay, and remove the markers.",
		},
		Rule: "conflict-marker",
	}
}

// Package comment turns a draft into Markdown that is safe to post in a
// person's name, and marks it so that a post can be recognised later. It does
// no I/O.
package comment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	markerStart = "[mergelens:v1:"
	markerEnd   = "]: https://github.com/mergelens/mergelens"

	// maxRequests keeps a marker within markerRoom, the bytes that every body
	// leaves free for one and for the tags that end two lists of findings.
	maxRequests = 20
	markerRoom  = 580 + 2*tagRoom
)

var markerFields = lazy.Compile(`^([\w-]*):([\w-]*):([1-9]\d{0,4})/([1-9]\d{0,4}):([\w-]*):([\w-]+(?:,[\w-]+)*)?(?::([\w-]+):([\w-]*))?$`)

var openingFence = lazy.Compile("^(?:(`{3,})[^`]*$|(~{3,}))")

// A Marker says which post a piece of text belongs to. It is written as an
// unused link reference definition, which renders as nothing.
type Marker struct {
	Head        pr.Commit
	Requests    []pr.Digest // the requests that the post answers; may be empty
	Post        pr.ID
	Part, Parts int
	Finding     pr.Digest   // set on an inline comment
	Baseline    pr.Baseline // set on the summary
}

// IsSummary reports whether m marks the summary, which is a post's last part.
func (m Marker) IsSummary() bool { return m.Part == m.Parts }

func (m Marker) line() string {
	var requests []string
	for _, r := range m.Requests[:min(len(m.Requests), maxRequests)] {
		requests = append(requests, string(r))
	}
	fields := fmt.Sprintf("%s:%s:%d/%d:%s:%s", m.Head, m.Post, m.Part, m.Parts, m.Finding, strings.Join(requests, ","))
	if m.IsSummary() && m.Baseline.MergeBase != "" {
		fields += fmt.Sprintf(":%s:%s", m.Baseline.MergeBase, m.Baseline.Settings)
	}
	return markerStart + fields + markerEnd
}

// ParseMarker reads the marker on the last line of a body, or above a note that the
// user has added. One in a quote or a code block does not count.
func ParseMarker(body string) (Marker, bool) { return findMarker(body, parseMarkerLine) }

func findMarker[M any](body string, parseLine func(string) (M, bool)) (none M, found bool) {
	body = trimEnd(body)
	if m, ok := parseLine(body[strings.LastIndexByte(body, '\n')+1:]); ok {
		return m, true
	}
	fence := "" // that opened the code block, within one
	for line := range strings.Lines(body) {
		switch code := strings.TrimSpace(line); {
		case fence == "":
			if m, ok := parseLine(line); ok {
				return m, true
			}
			if at := openingFence.Get().FindStringSubmatch(code); at != nil {
				fence = at[1] + at[2]
			}
		case strings.HasPrefix(code, fence) && strings.Trim(code, fence[:1]) == "":
			fence = ""
		}
	}
	return none, false
}

func parseMarkerLine(line string) (Marker, bool) {
	inner, starts := strings.CutPrefix(trimEnd(line), markerStart)
	inner, ends := strings.CutSuffix(inner, markerEnd)
	if !starts || !ends {
		return Marker{}, false
	}
	fields := markerFields.Get().FindStringSubmatch(inner)
	if fields == nil {
		return Marker{}, false
	}
	m := Marker{Head: pr.Commit(fields[1]), Post: pr.ID(fields[2]), Finding: pr.Digest(fields[5])}
	// The pattern admits only small numbers.
	m.Part, _ = strconv.Atoi(fields[3])
	m.Parts, _ = strconv.Atoi(fields[4])
	if m.Part > m.Parts {
		return Marker{}, false
	}
	if fields[6] != "" {
		for r := range strings.SplitSeq(fields[6], ",") {
			m.Requests = append(m.Requests, pr.Digest(r))
		}
	}
	if fields[7] != "" && m.IsSummary() {
		m.Baseline = pr.Baseline{Head: m.Head, MergeBase: pr.Commit(fields[7]), Settings: pr.Digest(fields[8])}
	}
	return m, true
}

// Mark returns a copy of text with a marker on each piece. Its n comments are
// parts 1 to n, and its summary is part n+1.
func Mark(text pr.Text, m Marker) pr.Text {
	text.Comments = slices.Clone(text.Comments)
	m.Parts = len(text.Comments) + 1
	for i, c := range text.Comments {
		m.Part, m.Finding = i+1, c.Finding
		text.Comments[i].Body = paragraphs(c.Body, m.line())
	}
	m.Part, m.Finding = m.Parts, ""
	text.Summary, text.Spans = paragraphs(tagged(text, m.Post), m.line()), nil
	return text
}

// Unmark returns a body without the markers and tags of a review or a reply.
func Unmark(body string) string {
	var kept strings.Builder
	afterHidden := false
	for line := range strings.Lines(body) {
		_, isMarker := ParseMarker(line)
		_, isReply := parseReplyLine(line)
		_, isTag := parseTag(line)
		hidden := isMarker || isReply || isTag
		if !hidden && (!afterHidden || trimEnd(line) != "") {
			kept.WriteString(line)
		}
		afterHidden = hidden
	}
	return trimEnd(kept.String())
}

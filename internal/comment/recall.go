package comment

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const maxTitle = 100 // bytes of a comment that stand in for a title

var (
	headlineFields = lazy.Compile(`^\*\*\[(critical|major|minor|nit)\]\*\*(.*)`)
	placeEnd       = lazy.Compile(`^(?: before this change)?(?: \(not inline: |$)`)
	placeLines     = lazy.Compile(`:(\d{1,9})(?:-\d+)?$`)
)

// A Recalled is a finding as the forge shows it now. Its words are untrusted,
// and an edit may have removed any of them, or its severity.
type Recalled struct {
	Finding     pr.Digest
	Severity    pr.Severity
	Title, Body string
	Category    string // set for a violation
	Path        string
	Line        int
	Thread      *pr.Thread // nil if it was in a summary
	Fixed       bool       // a later summary of ours said so
	Withdrawn   bool       // a reply of ours said so
	Reproduced  bool       // it was posted with a proof, which Body leaves out
}

// A posting is a finding within one post.
type posting struct {
	Recalled

	post pr.ID
	at   time.Time
}

// Recall returns the latest posting of each finding that the account has posted,
// oldest first.
func Recall(threads []pr.Thread) []Recalled {
	var postings []posting
	fixes := map[pr.Digest][]posting{}
	for i := range threads {
		found, fixed := readThread(&threads[i])
		postings = append(postings, found...)
		for _, fix := range fixed {
			fixes[fix.Finding] = append(fixes[fix.Finding], fix)
		}
	}
	slices.SortStableFunc(postings, func(a, b posting) int { return a.at.Compare(b.at) })

	var recalled []Recalled
	seen, withdrawn := map[pr.Digest]bool{"": true}, Withdrawn(threads)
	for _, p := range slices.Backward(postings) {
		if seen[p.Finding] {
			continue
		}
		seen[p.Finding] = true
		// Forges count in seconds, so a later post can have the same time.
		p.Fixed = slices.ContainsFunc(fixes[p.Finding], func(fix posting) bool { return fix.post != p.post && !fix.at.Before(p.at) })
		p.Withdrawn = withdrawn[p.Finding]
		recalled = append(recalled, p.Recalled)
	}
	slices.Reverse(recalled)
	return recalled
}

// readThread returns the findings that a thread raises, and those that it calls fixed.
func readThread(thread *pr.Thread) (found, fixed []posting) {
	if len(thread.Remarks) == 0 || !thread.Remarks[0].Own {
		return nil, nil
	}
	remark := thread.Remarks[0]
	body, m, ok := cutMarker(strings.ReplaceAll(remark.Body, "\r\n", "\n"))
	if !ok {
		return nil, nil
	}
	if !m.IsSummary() {
		r := readFinding(m.Finding, Unmark(body), false)
		r.Path, r.Line, r.Thread = thread.Path, thread.Line, thread
		return []posting{{r, m.Post, remark.At}}, nil
	}
	for _, s := range sections(body, m.Post) {
		switch s.kind {
		case listedTag:
			found = append(found, posting{readFinding(s.finding, Unmark(s.text), true), m.Post, remark.At})
		case fixedTag:
			fixed = append(fixed, posting{Recalled{Finding: s.finding}, m.Post, remark.At})
		}
	}
	return found, fixed
}

// cutMarker returns what comes before the first marker, and so leaves out a note
// that the user has added below it.
func cutMarker(body string) (before string, m Marker, ok bool) {
	offset := 0
	for line := range strings.Lines(body) {
		if m, ok := ParseMarker(line); ok {
			return body[:offset], m, true
		}
		offset += len(line)
	}
	return "", Marker{}, false
}

// A section is a tag and the text up to the next one.
type section struct {
	tag

	text string
}

func sections(body string, post pr.ID) []section {
	var all []section
	start, offset := 0, 0
	for line := range strings.Lines(body) {
		offset += len(line)
		if t, ok := parseTag(line); ok && t.post == post {
			all, start = append(all, section{tag: t}), offset
		} else if len(all) > 0 {
			all[len(all)-1].text = body[start:offset]
		}
	}
	return all
}

// readFinding reads a headline, in a summary a place, and then the comment.
func readFinding(id pr.Digest, text string, inSummary bool) Recalled {
	r := Recalled{Finding: id}
	line, rest := cutLine(text)
	if fields := headlineFields.Get().FindStringSubmatch(line); fields != nil {
		r.Severity, r.Title, text = pr.Severity(fields[1]), strings.TrimSpace(fields[2]), rest
	}
	if category, title, _ := strings.Cut(strings.TrimPrefix(r.Title, "`"), "`"); (pr.Claim{Category: category}).IsViolation() {
		r.Category, r.Title = category, strings.TrimSpace(title)
	}
	if line, rest = cutLine(text); inSummary {
		if path, number, ok := readPlace(line); ok {
			r.Path, r.Line, text = path, number, rest
		}
	}
	text, proof := cutProof(text)
	r.Body, r.Reproduced = strings.Trim(text, "\n"), proof.statement != ""
	r.Title = cmp.Or(r.Title, titleOf(r.Body))
	return r
}

// HasSeverity reports whether a comment has a severity. The user may have written
// something before it on the forge.
func HasSeverity(body string) bool {
	_, rest, _ := strings.Cut(body, "**[")
	return headlineFields.Get().MatchString("**[" + rest)
}

// readPlace reads the line that says where a finding in a summary belongs.
func readPlace(line string) (path string, number int, ok bool) {
	rest := strings.TrimLeft(line, "`")
	ticks := line[:len(line)-len(rest)]
	path, rest, closed := strings.Cut(rest, ticks)
	if ticks == "" || !closed || !placeEnd.Get().MatchString(rest) {
		return "", 0, strings.HasPrefix(line, notInline)
	}
	// This undoes span, literal and place, in that order.
	if inner := strings.TrimSpace(path); strings.HasPrefix(inner, "`") || strings.HasSuffix(inner, "`") {
		path = inner
	}
	if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		path = unquoted
	}
	if lines := placeLines.Get().FindStringSubmatch(path); lines != nil {
		path = strings.TrimSuffix(path, lines[0])
		number, _ = strconv.Atoi(lines[1]) // the pattern admits only small numbers
	}
	return path, number, true
}

// cutLine splits off the first line that is not empty.
func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	return trimEnd(line), rest
}

// titleOf returns the start of a comment.
func titleOf(comment string) string {
	line, _ := cutLine(strings.TrimSpace(comment))
	return textfile.Abridge(line, maxTitle)
}

package local

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// An entry is one review in a note:
//
//	Review 3 of retry-webhooks at 4f93c07…, 2026-03-01T09:30:00Z
//	| The summary.
//
//	Comment on "hooks/retry.go", head lines 10-12
//	| The comment.
//
// A reply is an entry too, in the note of the review that it is about:
//
//	Reply 4 of retry-webhooks at 4f93c07…, 2026-03-01T10:00:00Z, in thread 3.1
//	| The reply.
//
// Every line of a body is behind a bar, so no body can pass for a heading.
type entry struct {
	kind     entryKind
	number   int // counts the entries of the whole repository
	branch   string
	commit   pr.Commit
	at       time.Time
	sections []section // the summary, then the comments
	thread   string    // that a reply is in; empty if it is a thread of its own
}

// An entryKind is the first word of an entry.
type entryKind string

const (
	reviewEntry entryKind = "Review"
	replyEntry  entryKind = "Reply"
)

// A section is the summary, or with a path an inline comment.
type section struct {
	path        string
	side        pr.Side
	start, line int
	body        string
}

func newEntry(pull pr.PullRequest, text pr.Text) entry {
	e := entry{
		kind: reviewEntry, branch: string(pull.Address.Number), commit: pull.Head, at: time.Now().UTC().Truncate(time.Second),
		sections: []section{{body: text.Summary}},
	}
	for _, c := range text.Comments {
		a := c.Anchor
		e.sections = append(e.sections, section{path: a.Path, side: a.Side, start: a.Start.On(a.Side), line: a.End.On(a.Side), body: c.Body})
	}
	return e
}

func (e entry) review() pr.Review {
	return pr.Review{ID: strconv.Itoa(e.number), Body: e.sections[0].body, Commit: e.commit, At: e.at, Inline: len(e.sections) - 1}
}

func (e entry) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %d of %s at %s, %s", e.kind, e.number, e.branch, e.commit, e.at.Format(time.RFC3339))
	if e.thread != "" {
		b.WriteString(", in thread " + e.thread)
	}
	b.WriteString("\n")
	for i, s := range e.sections {
		if i > 0 {
			fmt.Fprintf(&b, "\nComment on %q, %s %s\n", s.path, s.side, s.lines())
		}
		for line := range strings.SplitSeq(s.body, "\n") {
			if line != "" {
				line = " " + line
			}
			b.WriteString("|" + line + "\n")
		}
	}
	return b.String()
}

func (s section) lines() string {
	if s.start > 0 && s.start < s.line {
		return fmt.Sprintf("lines %d-%d", s.start, s.line)
	}
	return fmt.Sprintf("line %d", s.line)
}

// block matches a heading and the body below it.
var block = lazy.Compile(`(?m)^(?:(Review|Reply) (\d+) of (\S+) at ([0-9a-f]+), (\S+)(?:, in thread (\S+))?|` +
	`Comment on (".*"), (head|base) lines? (?:\d+-)?(\d+))\n((?:\|.*\n)+)`)

// parseEntries reads a note, and passes over whatever else people wrote in it.
func parseEntries(note string) []entry {
	var entries []entry
	for _, m := range block.Get().FindAllStringSubmatch(note, -1) {
		s := section{body: unquoteBody(m[10])}
		// The pattern has checked the form of the values.
		if m[1] != "" {
			e := entry{kind: entryKind(m[1]), branch: m[3], commit: pr.Commit(m[4]), thread: m[6]}
			e.number, _ = strconv.Atoi(m[2])
			e.at, _ = time.Parse(time.RFC3339, m[5])
			entries = append(entries, e)
		} else {
			s.side = pr.Side(m[8])
			s.path, _ = strconv.Unquote(m[7])
			s.line, _ = strconv.Atoi(m[9])
		}
		if len(entries) > 0 {
			last := &entries[len(entries)-1]
			last.sections = append(last.sections, s)
		}
	}
	return entries
}

func unquoteBody(quoted string) string {
	var b strings.Builder
	for line := range strings.Lines(quoted) {
		b.WriteString(strings.TrimPrefix(line[len("|"):], " "))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

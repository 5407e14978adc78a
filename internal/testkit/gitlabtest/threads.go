package gitlabtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A thread is what GitLab calls a discussion. Every note is in one.
type thread struct {
	id       string
	at       *position // nil unless it is on the diff
	head     pr.Commit // that it was written for
	notes    []*note
	resolved time.Time // zero unless it is
}

type note struct {
	thread           *thread
	id               int64
	by               person
	body             string
	at               time.Time
	system, internal bool
	awards           []award
}

func (m *MergeRequest) start(at *position, first *note) *thread {
	t := &thread{id: fmt.Sprintf("%040x", m.project.s.newID()), at: at, head: m.head}
	if at != nil {
		t.head = at.Head
	}
	m.threads = append(m.threads, t)
	m.add(t, first)
	return t
}

func (m *MergeRequest) add(t *thread, n *note) {
	n.thread, n.id, n.at = t, m.project.s.newID(), m.project.s.now()
	t.notes = append(t.notes, n)
	if n.at.Sub(m.updated) > m.project.s.touchInterval {
		m.updated = n.at
	}
}

func (m *MergeRequest) record(by person, body string) {
	m.start(nil, &note{by: by, body: body, system: true})
}

func (t *thread) json() object {
	var notes []object
	for _, n := range t.notes {
		notes = append(notes, n.json())
	}
	return object{"id": t.id, "notes": notes}
}

func (n *note) json() object {
	reply := object{"id": n.id, "author": n.by.json(), "body": n.body, "created_at": n.at, "system": n.system, "internal": n.internal}
	if n.thread.at != nil {
		reply["position"] = n.thread.at
		if !n.system {
			reply["resolved"], reply["resolved_at"] = false, nil
			if at := n.thread.resolved; !at.IsZero() {
				reply["resolved"], reply["resolved_at"] = true, at
			}
		}
	}
	return reply
}

// Comment adds the author's remark.
func (m *MergeRequest) Comment(body string) {
	defer m.lock()()
	m.start(nil, &note{by: author, body: body})
}

// CommentInternally adds a remark of the author's that only members can see.
func (m *MergeRequest) CommentInternally(body string) {
	defer m.lock()()
	m.start(nil, &note{by: author, body: body, internal: true})
}

// Resolve resolves the threads of the reviewer's comments that contain the text.
func (m *MergeRequest) Resolve(text string) {
	defer m.project.s.lock()()
	for _, t := range m.threadsWith(text) {
		t.resolved = m.project.s.now()
	}
}

func (m *MergeRequest) threadsWith(text string) []*thread {
	found := slices.DeleteFunc(slices.Clone(m.threads), func(t *thread) bool { return t.at == nil || !strings.Contains(t.notes[0].body, text) })
	if len(found) == 0 {
		m.project.s.tb.Fatalf("gitlabtest: no published comment contains %q", text)
	}
	return found
}

// ReviewByHand has the reviewer write a remark, and approve.
func (m *MergeRequest) ReviewByHand(body string) {
	defer m.lock()()
	m.start(nil, &note{by: reviewer, body: body})
	m.approve()
}

func (m *MergeRequest) approve() {
	m.approved = true
	m.record(reviewer, "approved this merge request")
}

// Unapprove has the reviewer withdraw their approval.
func (m *MergeRequest) Unapprove() {
	defer m.lock()()
	m.approved = false
	m.record(reviewer, "unapproved this merge request")
}

// RequestChanges has the reviewer ask for changes.
func (m *MergeRequest) RequestChanges() {
	defer m.lock()()
	m.approved = false
	m.record(reviewer, "requested changes")
}

// StartUnsentReview leaves the reviewer with a draft note.
func (m *MergeRequest) StartUnsentReview(path, body string) {
	defer m.project.s.lock()()
	draft := providertest.Comment{Path: path, Side: pr.HeadSide, Line: 1, Body: body}
	m.drafts = append(m.drafts, providertest.Piece{Comment: draft, Commit: m.head, Unsent: true})
}

// Published returns the reviewer's comments, grouped into reviews.
func (m *MergeRequest) Published() []providertest.Review {
	defer m.project.s.lock()()
	var pieces []providertest.Piece
	for _, t := range m.threads {
		first := t.notes[0]
		if first.by != reviewer || first.system {
			continue
		}
		c := providertest.Comment{Body: first.body, Resolved: !t.resolved.IsZero()}
		if t.at != nil {
			c.Path, c.Side, c.Line = t.at.NewPath, t.at.side(), cmp.Or(t.at.NewLine, t.at.OldLine)
		}
		pieces = append(pieces, providertest.Piece{Comment: c, Commit: t.head})
	}
	return providertest.Group(append(pieces, m.drafts...))
}

package gitlabtest

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// Reply adds the author's answer to the reviewer's comments that contain the text.
func (m *MergeRequest) Reply(text, body string) { m.replyAs(author, text, body) }

// ReplyByHand adds the reviewer's own answer to those same comments.
func (m *MergeRequest) ReplyByHand(text, body string) { m.replyAs(reviewer, text, body) }

func (m *MergeRequest) replyAs(by person, text, body string) {
	defer m.project.s.lock()()
	for _, t := range m.threadsWith(text) {
		m.add(t, &note{by: by, body: body})
	}
}

// ReplyToSummary adds the author's answer to the first plain note that contains the text.
func (m *MergeRequest) ReplyToSummary(text, body string) {
	defer m.project.s.lock()()
	t := forgetest.Find(m.threads, func(t *thread) bool { return t.at == nil && strings.Contains(t.notes[0].body, text) })
	if t == nil {
		m.project.s.tb.Fatalf("gitlabtest: no plain note contains %q", text)
	}
	m.add(t, &note{by: author, body: body})
}

func createReply(c *call) (int, any) {
	var in struct{ Body string }
	if err := c.decode(&in); err != nil {
		return c.violation(err)
	}
	t := forgetest.Find(c.mr.threads, func(t *thread) bool { return t.id == c.PathValue("id") })
	switch {
	case t == nil:
		return refuse(http.StatusNotFound, "Discussion Not Found")
	case t.notes[0].system:
		return refuse(http.StatusBadRequest, "Bad request - Replies to system notes are not allowed")
	}
	return c.create(in.Body, func(n *note) object {
		c.mr.add(t, n)
		return n.json()
	})
}

type award struct {
	by   person
	name string
}

// React adds the author's emoji to the reviewer's comments that contain the text. That
// does not update the merge request.
func (m *MergeRequest) React(text string, reaction providertest.Reaction) {
	m.reactAs(author, text, reaction)
}

// ReactAsReviewer adds the reviewer's own emoji to those same comments.
func (m *MergeRequest) ReactAsReviewer(text string, reaction providertest.Reaction) {
	m.reactAs(reviewer, text, reaction)
}

func (m *MergeRequest) reactAs(by person, text string, reaction providertest.Reaction) {
	defer m.project.s.lock()()
	names := map[providertest.Reaction]string{providertest.ThumbsUp: "thumbsup", providertest.ThumbsDown: "thumbsdown"}
	for _, t := range m.threadsWith(text) {
		t.notes[0].awards = append(t.notes[0].awards, award{by, cmp.Or(names[reaction], string(reaction))})
	}
}

func listAwards(c *call) (int, any) {
	for _, t := range c.mr.threads {
		if n := forgetest.Find(t.notes, func(n *note) bool { return strconv.FormatInt(n.id, 10) == c.PathValue("id") }); n != nil {
			return page(c, n.awards, func(a award) object { return object{"name": a.name, "user": a.by.json()} })
		}
	}
	return refuse(http.StatusNotFound, "Not found")
}

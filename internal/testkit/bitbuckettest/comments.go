package bitbuckettest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const maxComment = 32768 // bytes

type comment struct {
	id     int
	user   user
	body   string
	at     time.Time
	head   pr.Commit
	inline *inline
	parent *comment

	pending, deleted, resolved bool
}

type inline struct {
	Path      string `json:"path"`
	From      int    `json:"from,omitempty"`
	To        int    `json:"to,omitempty"`
	StartFrom int    `json:"start_from,omitempty"`
	StartTo   int    `json:"start_to,omitempty"`
}

// span returns the side and the lines that a comment is on.
func (i inline) span() (side pr.Side, first, last int) {
	if i.To != 0 {
		return pr.HeadSide, cmp.Or(i.StartTo, i.To), i.To
	}
	return pr.BaseSide, cmp.Or(i.StartFrom, i.From), i.From
}

func (p *PullRequest) add(c *comment) {
	c.id, c.at, c.head = p.s.newID(), p.s.stamp(), p.head
	p.comments, p.updated = append(p.comments, c), c.at
	if c.user == p.s.reviewer && !c.pending && p.verdict != "approved" {
		p.participated = c.at
	}
}

// Comment adds the author's remark.
func (p *PullRequest) Comment(body string) {
	p.change(func() { p.add(&comment{user: p.s.author, body: body}) })
}

// Reply has the author answer the last remark in the threads of the reviewer's
// inline comments with the text.
func (p *PullRequest) Reply(text, body string) { p.replyAs(p.s.author, text, body) }

// ReplyByHand has the reviewer answer in those same threads.
func (p *PullRequest) ReplyByHand(text, body string) { p.replyAs(p.s.reviewer, text, body) }

// ReplyToSummary has the author answer the first plain comment that contains the text.
func (p *PullRequest) ReplyToSummary(text, body string) {
	defer p.s.lock()()
	summary := forgetest.Find(p.comments, func(c *comment) bool { return c.inline == nil && strings.Contains(c.body, text) })
	if summary == nil {
		p.s.tb.Fatalf("bitbuckettest: no plain comment contains %q", text)
	}
	p.add(&comment{user: p.s.author, body: body, parent: summary})
}

func (p *PullRequest) replyAs(as user, text, body string) {
	p.eachInline(text, func(c *comment) {
		last := c
		for _, other := range p.comments {
			if other.parent == last {
				last = other
			}
		}
		p.add(&comment{user: as, body: body, inline: c.inline, parent: last})
	})
}

// Resolve has the author resolve the threads of those same comments.
func (p *PullRequest) Resolve(text string) {
	p.eachInline(text, func(c *comment) { c.resolved = true })
}

// Delete has the reviewer delete those same comments, which stay listed without text.
func (p *PullRequest) Delete(text string) {
	p.eachInline(text, func(c *comment) { c.deleted, c.body = true, "" })
}

func (p *PullRequest) eachInline(text string, act func(*comment)) {
	defer p.s.lock()()
	found := slices.DeleteFunc(slices.Clone(p.comments), func(c *comment) bool {
		return c.user != p.s.reviewer || c.inline == nil || c.parent != nil || c.pending || !strings.Contains(c.body, text)
	})
	if len(found) == 0 {
		p.s.tb.Fatalf("bitbuckettest: no inline comment of the reviewer's contains %q", text)
	}
	for _, c := range found {
		act(c)
	}
}

// StartUnsentReview leaves the reviewer with a pending comment.
func (p *PullRequest) StartUnsentReview(path, body string) {
	defer p.s.lock()()
	p.add(&comment{user: p.s.reviewer, body: body, inline: &inline{Path: path, To: 1}, pending: true})
}

// Published returns the reviewer's comments, grouped into reviews.
func (p *PullRequest) Published() []providertest.Review {
	defer p.s.lock()()
	var pieces []providertest.Piece
	for _, c := range p.comments {
		if c.user != p.s.reviewer || c.deleted || c.parent != nil {
			continue
		}
		piece := providertest.Piece{Comment: providertest.Comment{Body: c.body, Resolved: c.resolved}, Commit: c.head, Unsent: c.pending}
		if c.inline != nil {
			piece.Path = c.inline.Path
			piece.Side, _, piece.Line = c.inline.span()
		}
		pieces = append(pieces, piece)
	}
	return providertest.Group(pieces)
}

func (p *PullRequest) commentJSON(c *comment) object {
	out := object{
		"type": "pullrequest_comment", "id": c.id, "user": c.user.json(), "created_on": c.at,
		"content": object{"raw": c.body, "markup": "markdown"}, "deleted": c.deleted, "pending": c.pending,
		"links": object{"html": object{"href": fmt.Sprintf("%s#comment-%d", p.page(), c.id)}},
	}
	if c.inline != nil {
		out["inline"] = c.inline
	}
	if c.parent != nil {
		out["parent"] = object{"type": "pullrequest_comment", "id": c.parent.id}
	}
	if c.resolved {
		out["resolution"] = object{"type": "comment_resolution"}
	}
	return out
}

func listComments(c call) reply {
	var items []object
	for _, comment := range c.pull.comments {
		items = append(items, c.pull.commentJSON(comment))
	}
	return c.page(items, 100)
}

func postComment(c call) reply {
	var in struct {
		Content struct{ Raw string }
		Inline  *inline
		Parent  *struct{ ID int }
	}
	decoder := json.NewDecoder(c.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil || c.Header.Get("Content-Type") != "application/json" {
		return failure(http.StatusBadRequest, "Bad request")
	}
	if strings.TrimSpace(in.Content.Raw) == "" || len(in.Content.Raw) > maxComment {
		return failure(http.StatusBadRequest, "content.raw is empty or too long")
	}
	if in.Inline != nil {
		diff, err := c.pull.source.checkout.Diff(c.Context(), c.pull.base, c.pull.head)
		if err != nil {
			return failure(http.StatusInternalServerError, err.Error())
		}
		side, first, last := in.Inline.span()
		if first > last {
			return failure(http.StatusBadRequest, "A range must start before it ends")
		}
		if file := diff.File(in.Inline.Path); file == nil || file.Line(side, first) == nil || file.Line(side, last) == nil {
			return failure(http.StatusBadRequest, "The line is not in the diff")
		}
	}
	added := &comment{user: c.s.reviewer, body: in.Content.Raw, inline: in.Inline}
	if in.Parent != nil {
		added.parent = forgetest.Find(c.pull.comments, func(other *comment) bool { return other.id == in.Parent.ID })
		if added.parent == nil || added.parent.deleted || in.Inline != nil {
			return failure(http.StatusBadRequest, "Invalid parent")
		}
		added.inline = added.parent.inline
	}
	c.pull.add(added)
	body := c.pull.commentJSON(added)
	return reply{status: http.StatusCreated, body: body, location: fmt.Sprintf("%s%s/%d", c.s.URL, c.URL.EscapedPath(), added.id)}
}

func resolveComment(c call) reply {
	found := forgetest.Find(c.pull.comments, func(other *comment) bool { return strconv.Itoa(other.id) == c.PathValue("comment") })
	switch {
	case found == nil:
		return failure(http.StatusNotFound, "Comment not found")
	case found.parent != nil || found.inline == nil:
		return failure(http.StatusForbidden, "Only a top-level comment on the diff can be resolved")
	case found.resolved:
		return failure(http.StatusConflict, "The comment has already been resolved")
	}
	found.resolved = true
	return ok(object{"type": "comment_resolution", "user": c.s.reviewer.json(), "created_on": c.s.stamp()})
}

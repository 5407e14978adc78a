package giteatest

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

func (p *pullRequest) Reply(text, body string) { p.replyAs(p.forge.author, text, body) }

func (p *pullRequest) ReplyByHand(text, body string) { p.replyAs(p.forge.reviewer, text, body) }

func (p *pullRequest) replyAs(as person, text, body string) {
	browser := p.forge.signIn(as)
	for _, c := range p.conversationsWith(text) {
		browser.submit(p.name+"/pulls/"+p.number+"/files/reviews/comments", url.Values{
			"origin": {"timeline"}, "single_review": {"true"}, "reply": {strconv.Itoa(c.review)}, "content": {body},
			"path": {c.Path}, "line": {strconv.Itoa(c.Line)},
			"side": {map[pr.Side]string{pr.BaseSide: "previous", pr.HeadSide: "proposed"}[c.Side]},
		})
	}
}

// Scripted is a pull request whose author can answer as a script does.
type Scripted interface {
	// ReplyThroughAPI is [providertest.People.Reply] as a new review of the head, with one comment.
	ReplyThroughAPI(text, body string)
}

func (p *pullRequest) ReplyThroughAPI(text, body string) {
	for _, c := range p.conversationsWith(text) {
		side := map[pr.Side]string{pr.BaseSide: "old_position", pr.HeadSide: "new_position"}[c.Side]
		reply := Object{"event": "COMMENT", "commit_id": p.Head(), "comments": []Object{{"path": c.Path, side: c.Line, "body": body}}}
		p.forge.AsAuthor(http.MethodPost, p.path()+"/reviews", reply, nil)
	}
}

func (p *pullRequest) React(text string, reaction providertest.Reaction) {
	p.reactAs(p.forge.author, text, reaction)
}

func (p *pullRequest) ReactAsReviewer(text string, reaction providertest.Reaction) {
	reviewer := p.forge.reviewer
	reviewer.token = p.forge.newToken(reviewer, "write:issue")
	p.reactAs(reviewer, text, reaction)
}

func (p *pullRequest) reactAs(as person, text string, reaction providertest.Reaction) {
	for _, c := range p.conversationsWith(text) {
		p.forge.call(as, http.MethodPost, fmt.Sprintf("repos/%s/issues/comments/%d/reactions", p.name, c.id), Object{"content": reaction}, nil)
	}
}

func (p *pullRequest) Resolve(text string) {
	browser := p.forge.signIn(p.forge.author)
	for _, c := range p.conversationsWith(text) {
		browser.submit(p.name+"/issues/resolve_conversation", url.Values{
			"origin": {"timeline"}, "action": {"Resolve"}, "comment_id": {strconv.Itoa(c.first)},
		})
	}
}

// conversationsWith returns a published comment that contains the text from each
// conversation that has one. A reply counts only if nothing before it has the text.
func (p *pullRequest) conversationsWith(text string) []comment {
	var found []comment
	for _, r := range slices.DeleteFunc(p.reviews(), review.unsent) {
		if r.carriesReply() && len(found) > 0 {
			continue
		}
		for _, c := range p.comments(r) {
			if strings.Contains(c.Body, text) && !slices.ContainsFunc(found, func(other comment) bool { return other.first == c.first }) {
				found = append(found, c)
			}
		}
	}
	if len(found) == 0 {
		p.forge.tb.Fatalf("gitea: no published comment contains %q", text)
	}
	return found
}

package githubtest

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

var (
	_ providertest.Reacts        = (*PullRequest)(nil)
	_ providertest.RepliesByHand = (*PullRequest)(nil)
)

// EndRequestsOnReply makes a reply end its writer's review requests, as any other review
// does. Whether it does so on GitHub is not known.
func (s *Server) EndRequestsOnReply() {
	defer s.lock()()
	s.repliesAnswer = true
}

// Comment adds the author's remark.
func (p *PullRequest) Comment(body string) {
	defer p.lock()()
	p.addComment(author, body)
}

func (p *PullRequest) addComment(login, body string) *remark {
	comment := p.repo.s.newRemark(login, body)
	p.comments, p.updated = append(p.comments, &comment), comment.at
	return &comment
}

// Reply adds the author's answer to the reviewer's comments that contain the text.
func (p *PullRequest) Reply(text, body string) { p.ReplyAs(author, text, body) }

// ReplyByHand is Reply for the reviewer.
func (p *PullRequest) ReplyByHand(text, body string) { p.ReplyAs(p.repo.reviewer.login, text, body) }

// ReplyAs is Reply for any login, such as helper[bot].
func (p *PullRequest) ReplyAs(login, text, body string) {
	defer p.lock()()
	for _, c := range p.commentsWith(text) {
		p.addReply(&User{login: login}, c, body)
	}
}

// addReply wraps the reply in an empty review of the head, as GitHub does.
func (p *PullRequest) addReply(u *User, to *inlineComment, body string) *inlineComment {
	reply := &inlineComment{remark: p.repo.s.newRemark(u.login, body), replyTo: to}
	p.reviews = append(p.reviews, &review{remark: p.repo.s.newRemark(u.login, ""), state: "COMMENTED", commit: p.head, comments: []*inlineComment{reply}})
	p.updated = reply.at
	if p.repo.s.repliesAnswer {
		p.answered(u)
	}
	return reply
}

// StartUnsentReply leaves the reviewer with a pending review that answers their comments
// that contain the text.
func (p *PullRequest) StartUnsentReply(text, body string) {
	defer p.repo.s.lock()()
	r := p.addReview(p.repo.reviewer, pending, p.head, "")
	for _, c := range p.commentsWith(text) {
		r.comments = append(r.comments, &inlineComment{remark: p.repo.s.newRemark(r.author, body), replyTo: c})
	}
}

// DeleteComment deletes the reviewer's comments that contain the text. The first reply to
// each then starts the thread.
func (p *PullRequest) DeleteComment(text string) {
	defer p.lock()()
	for _, deleted := range p.commentsWith(text) {
		var first *inlineComment
		for _, r := range p.reviews {
			r.comments = slices.DeleteFunc(r.comments, func(c *inlineComment) bool { return c == deleted })
			for _, c := range filter(r.comments, func(c *inlineComment) bool { return c.replyTo == deleted }) {
				if c.replyTo = first; first == nil {
					first, c.path, c.side, c.line = c, deleted.path, deleted.side, deleted.line
				}
			}
		}
	}
}

// Replies returns the reviewer's published replies in threads, and then their comments on the whole pull request.
func (p *PullRequest) Replies() []string {
	defer p.repo.s.lock()()
	var bodies []string
	for _, r := range p.publishedByReviewer() {
		for _, c := range filter(r.comments, func(c *inlineComment) bool { return c.replyTo != nil }) {
			bodies = append(bodies, c.body)
		}
	}
	for _, c := range filter(p.comments, func(c *remark) bool { return c.author == p.repo.reviewer.login }) {
		bodies = append(bodies, c.body)
	}
	return bodies
}

// Resolve resolves the threads of the reviewer's comments that contain the text. It leaves updatedAt alone.
func (p *PullRequest) Resolve(text string) {
	defer p.repo.s.lock()()
	for _, c := range p.commentsWith(text) {
		c.resolved = true
	}
}

type reaction struct {
	login string
	emoji providertest.Reaction
}

// React adds the author's reaction to the reviewer's comments that contain the text. It leaves updatedAt alone.
func (p *PullRequest) React(text string, emoji providertest.Reaction) {
	p.react(text, reaction{author, emoji})
}

// ReactAsReviewer is React for the reviewer.
func (p *PullRequest) ReactAsReviewer(text string, emoji providertest.Reaction) {
	p.react(text, reaction{p.repo.reviewer.login, emoji})
}

func (p *PullRequest) react(text string, r reaction) {
	defer p.repo.s.lock()()
	for _, c := range p.commentsWith(text) {
		if !slices.Contains(c.reactions, r) {
			c.reactions = append(c.reactions, r)
		}
	}
}

func (p *PullRequest) commentsWith(text string) []*inlineComment {
	var found []*inlineComment
	for _, r := range p.publishedByReviewer() {
		found = append(found, filter(r.threadStarts(), func(c *inlineComment) bool { return strings.Contains(c.body, text) })...)
	}
	if len(found) == 0 {
		p.repo.s.tb.Fatalf("githubtest: no published comment contains %q", text)
	}
	return found
}

func (p *PullRequest) publishedByReviewer() []*review {
	return filter(p.reviews, func(r *review) bool { return r.author == p.repo.reviewer.login && r.state != pending })
}

// threadStarts returns the review's comments that are no replies.
func (r *review) threadStarts() []*inlineComment {
	return filter(r.comments, func(c *inlineComment) bool { return c.replyTo == nil })
}

func (r *review) onlyReplies() bool {
	return r.state == "COMMENTED" && r.body == "" && len(r.comments) > 0 && len(r.threadStarts()) == 0
}

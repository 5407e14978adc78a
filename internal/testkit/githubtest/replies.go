package githubtest

import (
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/testkit/forgetest"
)

func createReply(c *call, r *Repository) (int, any) {
	p := c.pull(r)
	if p == nil {
		return notFound()
	}
	var parent *inlineComment
	for _, review := range filter(p.reviews, c.sees) {
		if found := forgetest.Find(review.comments, func(i *inlineComment) bool { return strconv.FormatInt(i.id, 10) == c.PathValue("comment_id") }); found != nil {
			parent = found
		}
	}
	body, refusal := c.commentBody()
	switch {
	case parent == nil:
		return http.StatusNotFound, object{"message": "Parent comment not found"}
	case parent.replyTo != nil:
		return unprocessable("Replies to replies are not supported")
	case refusal != "":
		return unprocessable(refusal)
	case slices.ContainsFunc(p.reviews, func(r *review) bool { return r.author == c.user.login && r.state == pending }):
		return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{
			"resource": "PullRequestReview", "code": "custom", "field": "user_id", "message": "user_id can only have one pending review per pull request",
		}}}
	}
	return http.StatusCreated, p.commentJSON(inlineKind, p.addReply(c.user, parent, body).remark)
}

func createComment(c *call, r *Repository) (int, any) {
	p := forgetest.Find(r.pulls, func(p *PullRequest) bool { return string(p.Number()) == c.PathValue("issue_number") })
	if p == nil {
		return notFound()
	}
	body, refusal := c.commentBody()
	if refusal != "" {
		return unprocessable(refusal)
	}
	return http.StatusCreated, p.commentJSON(plainKind, *p.addComment(c.user.login, body))
}

// commentBody returns the text of a new comment, or why GitHub would refuse it.
func (c *call) commentBody() (body, refusal string) {
	var in struct{ Body string }
	switch {
	case !c.decode(&in):
		return "", "Invalid request"
	case in.Body == "":
		return "", "Body can't be blank"
	case utf8.RuneCountInString(in.Body) > maxBody:
		return "", tooLong
	}
	return in.Body, ""
}

func (p *PullRequest) commentJSON(kind remarkKind, r remark) object {
	return object{
		"id": r.id, "node_id": nodeID(kind.typeName, r.id), "user": object{"login": r.author},
		"body": r.body, "html_url": p.remarkURL(kind, r), "created_at": timestamp(r.at),
	}
}

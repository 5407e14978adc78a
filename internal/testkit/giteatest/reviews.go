package giteatest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

type review struct {
	ID          int
	User        struct{ Login string }
	State, Body string
	Commit      pr.Commit `json:"commit_id"`
	URL         string    `json:"html_url"`
}

// carriesReply reports whether the review is how the API answers in a thread.
func (r review) carriesReply() bool { return r.State == "COMMENT" && r.Body == "" }

// predates reports whether the review was submitted before a comment was written.
func (r review) predates(commentID int) bool {
	_, digits, _ := strings.Cut(r.URL, "#issuecomment-")
	submission, err := strconv.Atoi(digits)
	return err == nil && !r.unsent() && commentID > submission
}

func (r review) unsent() bool { return r.State == "PENDING" }

// A comment is an inline comment of the reviewer's.
type comment struct {
	providertest.Comment

	id, review int
	// first is the first comment of its review on its line. Gitea shows those as
	// one conversation, and keeps the mark of resolution there.
	first int
}

func (p *pullRequest) Published() []providertest.Review {
	var reviews []providertest.Review
	for _, r := range slices.DeleteFunc(p.reviews(), review.carriesReply) {
		published := providertest.Review{Body: r.Body, Commit: r.Commit, Unsent: r.unsent()}
		published.Verdict = map[string]pr.Verdict{"APPROVED": pr.Approve, "REQUEST_CHANGES": pr.RequestChanges}[r.State]
		for _, c := range p.comments(r) {
			published.Comments = append(published.Comments, c.Comment)
		}
		reviews = append(reviews, published)
	}
	return reviews
}

// reviews returns the reviewer's.
func (p *pullRequest) reviews() []review {
	var reviews []review
	for page := 1; ; page++ {
		var rows []review
		p.forge.call(p.forge.reviewer, http.MethodGet, fmt.Sprintf("%s/reviews?limit=%d&page=%d", p.path(), PageSize, page), nil, &rows)
		if len(rows) == 0 {
			return reviews
		}
		for _, row := range rows {
			if row.User.Login == p.forge.reviewer.name && row.State != "REQUEST_REVIEW" {
				reviews = append(reviews, row)
			}
		}
	}
}

// comments leaves out the replies from a browser, which Gitea files under the review.
func (p *pullRequest) comments(r review) []comment {
	type row struct {
		ID             int
		User, Resolver struct{ Login string }
		Path, Body     string
		HeadLine       int `json:"position"`
		BaseLine       int `json:"original_position"`
	}
	var rows []row
	p.forge.call(p.forge.reviewer, http.MethodGet, fmt.Sprintf("%s/reviews/%d/comments", p.path(), r.ID), nil, &rows)
	rows = slices.DeleteFunc(rows, func(c row) bool { return c.User != r.User || r.predates(c.ID) })
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.ID, b.ID) })
	var comments []comment
	for _, c := range rows {
		first := rows[slices.IndexFunc(rows, func(other row) bool {
			return other.Path == c.Path && other.HeadLine == c.HeadLine && other.BaseLine == c.BaseLine
		})]
		shown := providertest.Comment{Path: c.Path, Side: pr.HeadSide, Line: c.HeadLine, Body: c.Body, Resolved: first.Resolver.Login != ""}
		if c.BaseLine != 0 {
			shown.Side, shown.Line = pr.BaseSide, c.BaseLine
		}
		comments = append(comments, comment{Comment: shown, id: c.ID, review: r.ID, first: first.ID})
	}
	return comments
}

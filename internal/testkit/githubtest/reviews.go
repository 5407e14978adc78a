package githubtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
)

const (
	maxBody = 65536 // characters
	// maxComments is where GitHub has been seen to time out.
	maxComments = 100
	tooLong     = "Body is too long (maximum is 65536 characters)"
)

// RefuseComments makes the next review with inline comments answer 422 and yet
// keep its summary, as GitHub has been seen to do.
func (s *Server) RefuseComments() {
	defer s.lock()()
	s.keepBody = true
}

type reviewInput struct {
	Commit   pr.Commit `json:"commit_id"`
	Event    string
	Body     string
	Comments []commentInput
}

type commentInput struct {
	Path, Body, Side string
	Line             int
	StartLine        *int   `json:"start_line"`
	StartSide        string `json:"start_side"`
}

func unprocessable(reason string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Unprocessable Entity", "errors": []string{reason}}
}

// decode reports whether the body holds only what into has a place for.
func (c *call) decode(into any) bool {
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err != nil {
		c.violation(err)
	}
	return err == nil
}

func (c *call) pull(r *Repository) *PullRequest {
	return forgetest.Find(r.pulls, func(p *PullRequest) bool { return string(p.Number()) == c.PathValue("pull_number") })
}

func createReview(c *call, r *Repository) (int, any) {
	p := c.pull(r)
	if p == nil {
		return notFound()
	}
	var in reviewInput
	if !c.decode(&in) {
		return unprocessable("Invalid request")
	}
	in.Commit = cmp.Or(in.Commit, p.head)
	state, known := map[string]string{"": pending, "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}[in.Event]
	switch {
	case !known:
		return unprocessable("Variable $event of type PullRequestReviewEvent was provided invalid value")
	case in.Event == "APPROVE" && c.user.login == ActionsBot: // unless the repository has allowed it
		return unprocessable("GitHub Actions is not permitted to approve pull requests.")
	case in.Event == "COMMENT" && in.Body == "":
		return unprocessable("Body is required")
	case utf8.RuneCountInString(in.Body) > maxBody:
		return unprocessable(tooLong)
	case slices.ContainsFunc(p.reviews, func(r *review) bool { return r.author == c.user.login && r.state == pending }):
		return unprocessable("User can only have one pending review per pull request")
	case len(in.Comments) >= maxComments:
		return serverError()
	case len(in.Comments) > 0 && c.s.keepBody:
		c.s.keepBody = false
		p.addReview(c.user, state, in.Commit, in.Body)
		return unprocessable("Line could not be resolved")
	}
	if reason := c.checkComments(p, in); reason != "" {
		return unprocessable(reason)
	}

	created := p.addReview(c.user, state, in.Commit, in.Body)
	for _, comment := range in.Comments {
		created.comments = append(created.comments, &inlineComment{
			remark: c.s.newRemark(c.user.login, comment.Body), path: comment.Path, side: sideOf(comment.Side),
			firstLine: *cmp.Or(comment.StartLine, &comment.Line), line: comment.Line,
		})
	}
	return http.StatusOK, p.reviewJSON(created)
}

// checkComments returns why GitHub would refuse the review's commit or comments.
func (c *call) checkComments(p *PullRequest, in reviewInput) string {
	if len(in.Comments) == 0 && in.Commit == p.head {
		return ""
	}
	diff, err := p.repo.checkout.Diff(c.Context(), p.baseAtLastPush, in.Commit)
	if err != nil || len(in.Commit) != len(p.head) {
		return "The commitOID is not part of the pull request"
	}
	hidden := map[*forgetest.File]bool{}
	for _, file := range diff {
		commented := slices.ContainsFunc(in.Comments, func(comment commentInput) bool { return comment.Path == file.Path })
		hidden[file] = commented && in.Commit == p.head && len(file.Lines) > 0 && c.patch(p, file) == ""
	}
	for _, comment := range in.Comments {
		file := diff.File(comment.Path)
		switch {
		case comment.Body == "":
			return "Body can't be blank"
		case utf8.RuneCountInString(comment.Body) > maxBody:
			return tooLong
		case file == nil:
			return "Pull request review thread path is invalid"
		case hidden[file]:
			return "Pull request review thread path diff too large"
		case hunk(file, comment.Side, comment.Line) < 0:
			return "Line could not be resolved"
		case comment.StartLine == nil:
		case *comment.StartLine >= comment.Line:
			return "Pull request review thread start line must precede the end line."
		case hunk(file, comment.StartSide, *comment.StartLine) != hunk(file, comment.Side, comment.Line):
			return "Pull request review thread start line must be part of the same hunk as the line."
		}
	}
	return ""
}

// hunk returns the index of the hunk that holds a line, or -1.
func hunk(file *forgetest.File, side string, number int) int {
	if line := file.Line(sideOf(side), number); line != nil {
		return line.Hunk
	}
	return -1
}

func sideOf(side string) pr.Side {
	if side == "LEFT" {
		return pr.BaseSide
	}
	return pr.HeadSide
}

func updateReview(c *call, r *Repository) (int, any) {
	p := c.pull(r)
	if p == nil {
		return notFound()
	}
	target := forgetest.Find(p.reviews, func(r *review) bool {
		return strconv.FormatInt(r.id, 10) == c.PathValue("review_id") && r.author == c.user.login
	})
	var in struct{ Body string }
	switch {
	case target == nil:
		return notFound()
	case !c.decode(&in):
		return unprocessable("Invalid request")
	case utf8.RuneCountInString(in.Body) > maxBody:
		return unprocessable(tooLong)
	}
	target.body = in.Body
	return http.StatusOK, p.reviewJSON(target)
}

func (p *PullRequest) reviewJSON(r *review) object {
	reply := object{
		"id": r.id, "user": object{"login": r.author}, "body": r.body, "state": r.state,
		"html_url": p.remarkURL(reviewKind, r.remark), "commit_id": r.commit,
	}
	if r.state != pending {
		reply["submitted_at"] = timestamp(r.at)
	}
	return reply
}

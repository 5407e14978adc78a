package livetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const giteaCannotAnswer = "Forgejo and most versions of Gitea can reply and resolve only in a browser"

type giteaAPI struct{ hubAPI }

func newGitea(f *Forge) repositoryAPI {
	s := f.settings
	root, authorization := s.BaseURL.JoinPath("api", "v1"), func(token string) string { return "token " + token }
	return giteaAPI{hubAPI{f, f.person(s.Author, root, authorization), f.person(s.User, root, authorization), "repos/" + s.Repository}}
}

func (a giteaAPI) pull(n pr.Number) pullAPI { return giteaPull{hubPull{a.hubAPI, n}} }

type giteaPull struct{ hubPull }

func (p giteaPull) merge() error {
	return p.author.try(http.MethodPost, p.path()+"/merge", object{"Do": "merge"}, nil)
}

func (p giteaPull) Reply(string, string)       { p.forge.tb.Fatal(giteaCannotAnswer) }
func (p giteaPull) ReplyByHand(string, string) { p.forge.tb.Fatal(giteaCannotAnswer) }
func (p giteaPull) Resolve(string)             { p.forge.tb.Fatal(giteaCannotAnswer) }

func (p giteaPull) React(text string, r providertest.Reaction) { p.react(p.author, text, r) }
func (p giteaPull) ReactAsReviewer(text string, r providertest.Reaction) {
	p.react(p.reviewer, text, r)
}

func (p giteaPull) react(as person, text string, r providertest.Reaction) {
	var all []giteaComment
	for _, review := range get[[]struct{ ID int }](p.author, p.path()+"/reviews?page=1&limit=50") {
		all = append(all, p.rows(review.ID)...)
	}
	for _, c := range containing(p.forge, text, all, func(c giteaComment) string { return c.Body }) {
		as.post(fmt.Sprintf("%s/issues/comments/%d/reactions", p.repo, c.ID), object{"content": r})
	}
}

func (p giteaPull) StartUnsentReview(path, body string) {
	p.review(object{"event": "PENDING", "body": "Unsent.", "comments": []object{{"path": path, "new_position": 1, "body": body}}})
}

func (p giteaPull) Published() []providertest.Review {
	type review struct {
		ID          int
		User        struct{ Login string }
		State, Body string
		Commit      pr.Commit `json:"commit_id"`
	}
	verdicts := map[string]pr.Verdict{"APPROVED": pr.Approve, "REQUEST_CHANGES": pr.RequestChanges}
	var reviews []providertest.Review
	for _, r := range get[[]review](p.reviewer, p.path()+"/reviews?page=1&limit=50") {
		if strings.EqualFold(r.User.Login, p.forge.settings.User.Name) && r.State != "REQUEST_REVIEW" {
			reviews = append(reviews, providertest.Review{
				Body: r.Body, Commit: r.Commit, Unsent: r.State == "PENDING", Verdict: verdicts[r.State], Comments: p.comments(r.ID),
			})
		}
	}
	return reviews
}

type giteaComment struct {
	ID         int
	Path, Body string
	Resolver   *struct{}
	HeadLine   int `json:"position"`
	BaseLine   int `json:"original_position"`
}

// rows returns a review's comments, oldest first.
func (p giteaPull) rows(review int) []giteaComment {
	rows := get[[]giteaComment](p.reviewer, fmt.Sprintf("%s/reviews/%d/comments", p.path(), review))
	slices.SortFunc(rows, func(a, b giteaComment) int { return cmp.Compare(a.ID, b.ID) })
	return rows
}

func (p giteaPull) comments(review int) []providertest.Comment {
	var comments []providertest.Comment
	for _, c := range p.rows(review) {
		comments = append(comments, placed(providertest.Comment{Path: c.Path, Body: c.Body, Resolved: c.Resolver != nil}, c.BaseLine, c.HeadLine))
	}
	return comments
}

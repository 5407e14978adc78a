package livetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const githubReviews = `query Reviews($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(first: 100) { nodes { id author { login } state body commit { oid } } }
    reviewThreads(first: 100) { nodes {
      id path diffSide originalLine isResolved
      comments(first: 1) { nodes { fullDatabaseId body pullRequestReview { id } } }
    } }
  } }
}`

const githubResolve = `mutation Resolve($thread: ID!) { resolveReviewThread(input: {threadId: $thread}) { clientMutationId } }`

type githubAPI struct {
	hubAPI

	graphQL string // the endpoint
}

func newGitHub(f *Forge) repositoryAPI {
	s := f.settings
	root := &url.URL{Scheme: "https", Host: "api." + s.BaseURL.Host}
	graphQL := root.JoinPath("graphql")
	if auth.IsEnterprise(s.BaseURL.Host) {
		root, graphQL = s.BaseURL.JoinPath("api", "v3"), s.BaseURL.JoinPath("api", "graphql")
	}
	return githubAPI{hubAPI{f, f.person(s.Author, root, nil), f.person(s.User, root, nil), "repos/" + s.Repository}, graphQL.String()}
}

func (a githubAPI) pull(n pr.Number) pullAPI { return githubPull{hubPull{a.hubAPI, n}, a.graphQL} }

type githubPull struct {
	hubPull

	graphQL string
}

func (p githubPull) query(as person, query string, variables object, out any) {
	p.forge.tb.Helper()
	reply := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: out}
	as.call(http.MethodPost, p.graphQL, object{"query": query, "variables": variables}, &reply)
	if len(reply.Errors) > 0 {
		p.forge.tb.Fatalf("GraphQL: %v", reply.Errors)
	}
}

func (p githubPull) merge() error {
	return p.author.try(http.MethodPut, p.path()+"/merge", object{}, nil)
}

func (p githubPull) StartUnsentReview(path, body string) {
	p.review(object{"comments": []object{{"path": path, "line": 1, "side": "RIGHT", "body": body}}})
}

type githubReview struct {
	ID, State, Body string
	Author          struct{ Login string }
	Commit          struct{ OID pr.Commit }
}

type githubThread struct {
	ID, Path, DiffSide string
	OriginalLine       int
	IsResolved         bool
	Comments           struct{ Nodes [1]githubComment }
}

type githubComment struct {
	ID     int64 `json:"fullDatabaseId,string"`
	Body   string
	Review struct{ ID string } `json:"pullRequestReview"`
}

func (t githubThread) first() githubComment { return t.Comments.Nodes[0] }
func (t githubThread) body() string         { return t.first().Body }

// read returns the reviews and the threads that a person can see, oldest first.
func (p githubPull) read(as person) ([]githubReview, []githubThread) {
	var out struct {
		Repository struct {
			PullRequest struct {
				Reviews       struct{ Nodes []githubReview }
				ReviewThreads struct{ Nodes []githubThread }
			}
		}
	}
	owner, name, _ := strings.Cut(p.forge.Name(), "/")
	p.query(as, githubReviews, object{"owner": owner, "name": name, "number": json.Number(p.number)}, &out)
	pull := out.Repository.PullRequest
	slices.SortFunc(pull.ReviewThreads.Nodes, func(a, b githubThread) int { return cmp.Compare(a.first().ID, b.first().ID) })
	return pull.Reviews.Nodes, pull.ReviewThreads.Nodes
}

func (p githubPull) threadsWith(text string) []githubThread {
	_, threads := p.read(p.author)
	return containing(p.forge, text, threads, githubThread.body)
}

func (p githubPull) Reply(text, body string)       { p.reply(p.author, text, body) }
func (p githubPull) ReplyByHand(text, body string) { p.reply(p.reviewer, text, body) }

func (p githubPull) reply(as person, text, body string) {
	for _, t := range p.threadsWith(text) {
		as.post(fmt.Sprintf("%s/comments/%d/replies", p.path(), t.first().ID), object{"body": body})
	}
}

func (p githubPull) React(text string, r providertest.Reaction) { p.react(p.author, text, r) }
func (p githubPull) ReactAsReviewer(text string, r providertest.Reaction) {
	p.react(p.reviewer, text, r)
}

func (p githubPull) react(as person, text string, r providertest.Reaction) {
	for _, t := range p.threadsWith(text) {
		as.post(fmt.Sprintf("%s/pulls/comments/%d/reactions", p.repo, t.first().ID), object{"content": r})
	}
}

func (p githubPull) Resolve(text string) {
	for _, t := range p.threadsWith(text) {
		p.query(p.author, githubResolve, object{"thread": t.ID}, nil)
	}
}

func (p githubPull) Published() []providertest.Review {
	verdicts := map[string]pr.Verdict{"APPROVED": pr.Approve, "CHANGES_REQUESTED": pr.RequestChanges}
	sides := map[string]pr.Side{"LEFT": pr.BaseSide, "RIGHT": pr.HeadSide}
	all, threads := p.read(p.reviewer)
	var reviews []providertest.Review
	for _, r := range all {
		if !strings.EqualFold(r.Author.Login, p.forge.settings.User.Name) {
			continue
		}
		review := providertest.Review{Body: r.Body, Commit: r.Commit.OID, Unsent: r.State == "PENDING", Verdict: verdicts[r.State]}
		for _, t := range threads {
			if t.first().Review.ID == r.ID {
				review.Comments = append(review.Comments, providertest.Comment{
					Path: t.Path, Side: sides[t.DiffSide], Line: t.OriginalLine, Body: t.body(), Resolved: t.IsResolved,
				})
			}
		}
		if onlyReplies := r.State == "COMMENTED" && r.Body == "" && len(review.Comments) == 0; !onlyReplies {
			reviews = append(reviews, review)
		}
	}
	return reviews
}

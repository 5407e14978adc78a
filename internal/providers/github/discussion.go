package github

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	remarkFields   = `__typename id fullDatabaseId url body createdAt ` + authorFields
	reactionFields = `reactionGroups { content viewerHasReacted reactors { totalCount } }`
	nextPage       = `pageInfo { hasNextPage endCursor }`

	commentPage = `{ ` + nextPage + ` nodes { ` + remarkFields + ` ` + reactionFields + ` } }`
	summaryPage = `{ ` + nextPage + ` nodes { ` + remarkFields + ` ` + reactionFields + ` state submittedAt } }`
	replyPage   = `{ ` + nextPage + ` nodes { ` + remarkFields + ` state } }`
	threadPage  = `{ ` + nextPage + ` nodes {
		id path line originalLine isResolved isOutdated
		opening: comments(first: 1) { nodes { ` + reactionFields + ` } }
		comments(first: 100) ` + replyPage + `
	} }`
)

var discussionQuery = query{
	name: "Discussion", params: `$id#: ID!`, batch: 1,
	field: `node(id: $id#) { ... on PullRequest {
		comments(first: 100) ` + commentPage + `
		reviews(first: 100) ` + summaryPage + `
		reviewThreads(first: 100) ` + threadPage + `
	} }`,
}

// more returns the query for further pages of a node's list.
func more(nodeType, list, page string) query {
	return query{
		name: "More", params: `$id#: ID!, $after#: String`, batch: 1,
		field: `node(id: $id#) { ... on ` + nodeType + ` { page: ` + list + `(first: 100, after: $after#) ` + page + ` } }`,
	}
}

type remarkNode struct {
	authorship

	Type                   remarkType `json:"__typename"`
	ID, URL, Body, State   string
	FullDatabaseID         json.Number
	CreatedAt, SubmittedAt time.Time
	ReactionGroups         []reactionGroup
}

// A remarkType is a kind of remark, by its name in GraphQL. Each is numbered on its own.
type remarkType string

const (
	plainComment  remarkType = "IssueComment"
	inlineComment remarkType = "PullRequestReviewComment"
)

// id returns a remark's ID. It is not the node's id, since GitHub has changed the form of those.
func (t remarkType) id(number json.Number) string { return string(t) + "-" + number.String() }

// number undoes id.
func (t remarkType) number(id string) (string, bool) { return strings.CutPrefix(id, t.id("")) }

type threadNode struct {
	ID, Path               string
	Line, OriginalLine     int
	IsResolved, IsOutdated bool
	Opening, Comments      connection[remarkNode]
}

// Discussion returns the comments, review summaries and review threads.
func (p *Provider) Discussion(ctx context.Context, pull pr.PullRequest) ([]pr.Thread, error) {
	first, err := askOne[struct {
		Comments, Reviews connection[remarkNode]
		ReviewThreads     connection[threadNode]
	}](ctx, p, discussionQuery, variables{"id": pull.NodeID})
	if err != nil {
		return nil, err
	}
	comments, err := follow(ctx, p, more("PullRequest", "comments", commentPage), variables{"id": pull.NodeID}, first.Comments)
	if err != nil {
		return nil, err
	}
	summaries, err := follow(ctx, p, more("PullRequest", "reviews", summaryPage), variables{"id": pull.NodeID}, first.Reviews)
	if err != nil {
		return nil, err
	}
	inline, err := follow(ctx, p, more("PullRequest", "reviewThreads", threadPage), variables{"id": pull.NodeID}, first.ReviewThreads)
	if err != nil {
		return nil, err
	}

	var threads []pr.Thread
	for _, node := range slices.Concat(comments, summaries) {
		threads = append(threads, pr.Thread{ID: node.ID, Remarks: p.published(node), Reactions: reactionsTo(node)})
	}
	for _, node := range inline {
		replies, err := follow(ctx, p, more("PullRequestReviewThread", "comments", replyPage), variables{"id": node.ID}, node.Comments)
		if err != nil {
			return nil, err
		}
		threads = append(threads, pr.Thread{
			ID: node.ID, Path: node.Path, Line: cmp.Or(node.Line, node.OriginalLine),
			Resolved: node.IsResolved, Outdated: node.IsOutdated, Remarks: p.published(replies...),
			Reactions: reactionsTo(node.Opening.Nodes...),
		})
	}
	threads = slices.DeleteFunc(threads, func(t pr.Thread) bool { return len(t.Remarks) == 0 })
	slices.SortStableFunc(threads, func(a, b pr.Thread) int { return a.Remarks[0].At.Compare(b.Remarks[0].At) })
	return threads, nil
}

// published leaves out the account's unsent words, which GitHub shows to it alone.
func (p *Provider) published(nodes ...remarkNode) []pr.Remark {
	var remarks []pr.Remark
	for _, node := range nodes {
		if node.State != "PENDING" && node.Body != "" {
			remarks = append(remarks, pr.Remark{
				ID: node.Type.id(node.FullDatabaseID), URL: node.URL, Bot: node.Author.Type == "Bot",
				Author: node.Author.name(), Own: p.wrote(node.authorship), Body: node.Body, At: cmp.Or(node.SubmittedAt, node.CreatedAt),
			})
		}
	}
	return remarks
}

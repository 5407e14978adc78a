package github

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

const (
	detailBatch = 10

	repositoryFields = `databaseId nameWithOwner`
	submittedReviews = `author: $login#, states: [COMMENTED, APPROVED, CHANGES_REQUESTED, DISMISSED], first: 100`
	reviewFields     = `fullDatabaseId url state body createdAt submittedAt commit { oid } ` + authorFields
	reviewPage       = `pageInfo { hasNextPage endCursor } nodes { ` + reviewFields + ` comments(first: 1) { totalCount nodes { body replyTo { id } } } }`

	// detailFields need a variable, so they cannot be part of the fragment.
	detailFields = `...Detail
		reviews(` + submittedReviews + `) { ` + reviewPage + ` }
		unsent: reviews(author: $login#, states: [PENDING], first: 1) {
			nodes { ` + reviewFields + ` comments(first: 100) { totalCount nodes { body } } }
		}`

	detailFragment = `fragment Detail on PullRequest {
		id number url title body state isDraft isCrossRepository updatedAt additions deletions
		repository { ` + repositoryFields + ` }
		author { __typename login }
		headRefName headRefOid baseRefName baseRefOid
		baseRef { target { oid } }
		labels(first: 100) { nodes { name } }
		reviewRequests(first: 100) { nodes { ` + requestFields + ` } }
		timelineItems(itemTypes: ` + eventTypes + `, last: 100) { nodes {
			__typename ` + eventTimes + `
			... on ReviewRequestedEvent { ` + requestFields + ` }
			... on ReviewRequestRemovedEvent { ` + requestFields + ` }
		} }
		commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
	}`
)

var (
	detailByID = query{
		name: "Detail", params: `$id#: ID!, $login#: String`, batch: detailBatch, fragments: detailFragment,
		field: `node(id: $id#) { ... on PullRequest { ` + detailFields + ` } }`,
	}
	detailByName = query{
		name: "DetailByName", params: `$owner#: String!, $name#: String!, $number#: Int!, $login#: String`, batch: detailBatch, fragments: detailFragment,
		field: `repository(owner: $owner#, name: $name#) { pullRequest(number: $number#) { ` + detailFields + ` } }`,
	}
	moreReviews = query{
		name: "MoreReviews", params: `$id#: ID!, $login#: String, $after#: String`, batch: 1,
		field: `node(id: $id#) { ... on PullRequest { page: reviews(` + submittedReviews + `, after: $after#) { ` + reviewPage + ` } } }`,
	}
)

type repositoryNode struct {
	DatabaseID    json.Number
	NameWithOwner string
}

// A pullName is the part of a pull request that identifies it.
type pullName struct {
	ID         string
	Number     json.Number
	Repository repositoryNode
}

type pullNode struct {
	pullName

	URL, Title, Body, State  string
	IsDraft                  bool
	IsCrossRepository        *bool
	UpdatedAt                time.Time
	Additions, Deletions     int
	Author                   actor
	HeadRefName, BaseRefName string
	HeadRefOid, BaseRefOid   pr.Commit
	BaseRef                  *struct{ Target struct{ Oid pr.Commit } }
	Labels                   connection[struct{ Name string }]
	ReviewRequests           connection[requestNode]
	TimelineItems            connection[requestNode]
	Reviews, Unsent          *connection[reviewNode]
	Commits                  connection[struct {
		Commit struct{ StatusCheckRollup struct{ State string } }
	}]
}

type reviewNode struct {
	authorship

	FullDatabaseID         json.Number
	URL, State, Body       string
	CreatedAt, SubmittedAt time.Time
	Commit                 struct{ Oid pr.Commit }
	Comments               connection[reviewComment]
}

type reviewComment struct {
	Body    string
	ReplyTo *struct{}
}

// PullRequest reads one pull request.
func (p *Provider) PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error) {
	return p.complete(ctx, ref, p.details(ctx, []pr.Ref{ref})[0])
}

// details returns an answer for each ref. An id is preferred to a name, which
// may since have passed to another repository.
func (p *Provider) details(ctx context.Context, refs []pr.Ref) []answer[pullNode] {
	answers := make([]answer[pullNode], len(refs))
	var ids, names []variables
	var idPlaces, namePlaces []int
	for i, ref := range refs {
		owner, name, _ := strings.Cut(ref.Address.Repo, "/")
		number, err := strconv.ParseInt(string(ref.Address.Number), 10, 32)
		switch {
		case ref.NodeID != "":
			ids, idPlaces = append(ids, variables{"id": ref.NodeID, "login": p.authorFilter()}), append(idPlaces, i)
		case err != nil:
			answers[i].err = providers.Errorf(providers.NotFound, "%s does not end in the number of a pull request", ref.Address)
		default:
			names, namePlaces = append(names, variables{"owner": owner, "name": name, "number": number, "login": p.authorFilter()}), append(namePlaces, i)
		}
	}
	for i, a := range ask[pullNode](ctx, p, detailByID, ids...) {
		answers[idPlaces[i]] = a
	}
	for i, a := range ask[struct{ PullRequest pullNode }](ctx, p, detailByName, names...) {
		answers[namePlaces[i]] = answer[pullNode]{value: a.value.PullRequest, err: a.err, viewerID: a.viewerID}
	}
	return answers
}

// complete turns an answer into a pull request, reading whatever did not fit in it.
func (p *Provider) complete(ctx context.Context, ref pr.Ref, a answer[pullNode]) (pr.PullRequest, error) {
	node := a.value
	switch {
	case a.err != nil:
		return pr.PullRequest{}, a.err
	case node.ID == "" || node.Reviews == nil || node.Unsent == nil:
		return pr.PullRequest{}, p.client.Explain(errors.New("a pull request lacks its reviews"))
	case ref.Key.RepoID != "" && ref.Key.RepoID != node.Repository.DatabaseID.String():
		return pr.PullRequest{}, providers.Errorf(providers.NotFound, "%s is now another repository; check the name in the workspace", ref.Address.Repository())
	}
	pull := node.pullRequest(p.ref(node.pullName, a.viewerID))
	reviews, err := follow(ctx, p, moreReviews, variables{"id": node.ID, "login": p.authorFilter()}, *node.Reviews)
	if err != nil {
		return pr.PullRequest{}, err
	}
	var repliedAt time.Time
	for _, review := range append(reviews, node.Unsent.Nodes...) {
		switch {
		case p.isBot() && !p.wrote(review.authorship):
		case review.onlyReplies():
			repliedAt = review.SubmittedAt
		default:
			pull.Reviews = append(pull.Reviews, review.review(pull))
		}
	}
	if pull.Requests, err = p.requests(ctx, node.ReviewRequests.Nodes, node.TimelineItems.Nodes); err != nil {
		return pr.PullRequest{}, err
	}
	if lost, ok := p.endedByReply(pull, node.TimelineItems.Nodes, repliedAt); ok {
		pull.Requests = append(pull.Requests, lost)
	}
	pull.EndedRequests = endedTeamRequests(pull, node.TimelineItems.Nodes)
	return pull, nil
}

// ref keys by database ids, since GitHub has changed the form of its node ids.
func (p *Provider) ref(name pullName, viewerID string) pr.Ref {
	address := pr.Address{Host: p.account.Host, Repo: name.Repository.NameWithOwner, Number: pr.Number(name.Number)}
	ref := providers.NewRef(address, viewerID, name.Repository.DatabaseID.String())
	ref.NodeID = name.ID
	return ref
}

func (n pullNode) pullRequest(ref pr.Ref) pr.PullRequest {
	pull := pr.PullRequest{
		Ref: ref, URL: n.URL, Title: n.Title, Body: n.Body, Author: n.Author.name(),
		State: pr.State(strings.ToLower(n.State)), Draft: n.IsDraft, UpdatedAt: changedAt(n.UpdatedAt, n.TimelineItems.Nodes),
		Head: n.HeadRefOid, HeadBranch: n.HeadRefName, Base: n.BaseRefOid, BaseBranch: n.BaseRefName,
		Additions: n.Additions, Deletions: n.Deletions,
		Fork: n.IsCrossRepository == nil || *n.IsCrossRepository,
	}
	// baseRefOid lags behind the branch. Yet after a merge or a close the branch may hold
	// the head, and then only that older commit still gives the diff.
	if n.BaseRef != nil && pull.State == pr.Open {
		pull.Base = n.BaseRef.Target.Oid
	}
	for _, label := range n.Labels.Nodes {
		pull.Labels = append(pull.Labels, label.Name)
	}
	for _, last := range n.Commits.Nodes {
		pull.CI = ciState(last.Commit.StatusCheckRollup.State)
	}
	return pull
}

func (n reviewNode) review(pull pr.PullRequest) pr.Review {
	review := pr.Review{
		ID: n.FullDatabaseID.String(), URL: n.URL, Body: n.Body, Commit: n.Commit.Oid,
		At: n.SubmittedAt, Inline: n.Comments.TotalCount,
	}
	switch n.State {
	case "APPROVED":
		review.Verdict = pr.Approve
	case "CHANGES_REQUESTED":
		review.Verdict = pr.RequestChanges
	case "PENDING":
		review.Unsent, review.At, review.URL = true, n.CreatedAt, finishURL(pull)
		for _, comment := range n.Comments.Nodes {
			review.InlineBodies = append(review.InlineBodies, comment.Body)
		}
	}
	return review
}

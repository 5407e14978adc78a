package github

import (
	"context"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
)

// scanned is how many repositories one run reads without the search index.
const scanned = 20

// scanQuery reads only the latest pull requests: those are what a late index
// lacks, and a busy repository then costs no more than a quiet one.
var scanQuery = query{
	name: "Scan", params: `$owner#: String!, $name#: String!, $followed#: Boolean!`, batch: scanned,
	field: `repository(owner: $owner#, name: $name#) {
		` + repositoryFields + ` isArchived
		pullRequests(states: [OPEN], first: 25, orderBy: {field: UPDATED_AT, direction: DESC}) {
			nodes {
				id number
				reviewRequests(first: 100) { nodes { ` + requestFields + ` } }
				viewerLatestReview @include(if: $followed#) { id }
			}
		}
	}`,
}

type scanNode struct {
	repositoryNode

	IsArchived   bool
	PullRequests connection[scannedPull]
}

type scannedPull struct {
	pullName

	ReviewRequests     connection[requestNode]
	ViewerLatestReview *struct{}
}

func (p *Provider) scan(ctx context.Context, repositories []providers.Repository) []answer[scanNode] {
	sets := make([]variables, len(repositories))
	for i, repo := range repositories {
		owner, name, _ := strings.Cut(repo.Name, "/")
		sets[i] = variables{"owner": owner, "name": name, "followed": repo.Scope == providers.Followed}
	}
	return ask[scanNode](ctx, p, scanQuery, sets...)
}

func inScope(scope providers.Scope, requested, reviewed bool) bool {
	return requested || scope == providers.Followed && reviewed || scope == providers.All
}

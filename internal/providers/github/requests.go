package github

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// UnnamedTeam is the Team of a request that search attributes to the account,
// when the team cannot be told. No workspace can list it.
const UnnamedTeam = "a team"

// teamSelection is left out of a query unless teams matter: without the read:org
// scope, it fails the whole request.
const teamSelection = `... on Team { combinedSlug }`

const (
	requestedReviewer = `requestedReviewer { __typename ... on User { login } ` + teamSelection + ` }`
	requestFields     = `id ` + requestedReviewer
)

const requestedEvent = "ReviewRequestedEvent"

// A requestNode is an open review request, or an event of one of the eventTypes.
type requestNode struct {
	Type              string `json:"__typename"` // of an event
	ID                string
	CreatedAt         time.Time
	RequestedReviewer actor // zero when the token may not see it
}

// An actor is a user, a bot or a team.
type actor struct {
	Type         string `json:"__typename"`
	Login        string
	CombinedSlug string
}

// name returns a login as the web interface and the REST API spell it.
func (a actor) name() string {
	switch {
	case a.Login == "":
		return "ghost" // a deleted account
	case a.Type == "Bot":
		return strings.TrimSuffix(a.Login, botSuffix) + botSuffix
	}
	return a.Login
}

// requests picks those of the open requests that are for the account or its teams.
func (p *Provider) requests(ctx context.Context, open, events []requestNode) ([]pr.Request, error) {
	var requests []pr.Request
	for _, node := range open {
		ours, err := p.includesAccount(ctx, node.RequestedReviewer)
		if err != nil {
			return nil, err
		}
		if !ours {
			continue
		}
		// The event is what GitHub is known to renew for each new request.
		for _, event := range slices.Backward(events) {
			if event.Type == requestedEvent && event.RequestedReviewer == node.RequestedReviewer {
				node = event
				break
			}
		}
		requests = append(requests, pr.Request{ID: node.ID, At: node.CreatedAt, Team: strings.ToLower(node.RequestedReviewer.CombinedSlug)})
	}
	return requests, nil
}

// endedByReply returns the direct request that only a reply can have ended. GitHub stores
// a reply as a review, and may take it for the answer to the request.
func (p *Provider) endedByReply(pull pr.PullRequest, events []requestNode, repliedAt time.Time) (pr.Request, bool) {
	if slices.ContainsFunc(pull.Requests, func(r pr.Request) bool { return r.Team == "" }) {
		return pr.Request{}, false
	}
	for _, event := range slices.Backward(events) {
		if strings.EqualFold(event.RequestedReviewer.Login, p.account.User) {
			answered := reviewedSince(pull, event.CreatedAt)
			return pr.Request{ID: event.ID, At: event.CreatedAt}, event.Type == requestedEvent && !answered && !repliedAt.Before(event.CreatedAt)
		}
	}
	return pr.Request{}, false
}

// endedTeamRequests returns the IDs of the teams' requests that a later event or a review has ended.
func endedTeamRequests(pull pr.PullRequest, events []requestNode) (ids []string) {
	for i, event := range events {
		if event.Type != requestedEvent || event.RequestedReviewer.CombinedSlug == "" {
			continue
		}
		sameTeam := func(later requestNode) bool { return later.RequestedReviewer == event.RequestedReviewer }
		if slices.ContainsFunc(events[i+1:], sameTeam) || reviewedSince(pull, event.CreatedAt) {
			ids = append(ids, event.ID)
		}
	}
	return ids
}

func reviewedSince(pull pr.PullRequest, since time.Time) bool {
	return slices.ContainsFunc(pull.Reviews, func(r pr.Review) bool { return !r.Unsent && !r.At.Before(since) })
}

// unnamedTeamRequest returns a request that may be for one of the account's teams.
func unnamedTeamRequest(open []requestNode) []pr.Request {
	for _, node := range open {
		if t := node.RequestedReviewer.Type; t == "" || strings.HasSuffix(t, "Team") {
			return []pr.Request{{ID: node.ID, Team: UnnamedTeam}}
		}
	}
	return nil
}

func (p *Provider) seesTeams() bool { return p.wantTeams && !p.teamsDenied.Load() }

func (p *Provider) includesAccount(ctx context.Context, reviewer actor) (bool, error) {
	if reviewer.CombinedSlug == "" {
		return strings.EqualFold(reviewer.Login, p.account.User), nil
	}
	p.teamsMu.Lock()
	defer p.teamsMu.Unlock()
	if p.teams == nil && p.seesTeams() {
		var err error
		p.teams, err = p.readTeams(ctx)
		if kind := providers.KindOf(err); kind == providers.Refused || kind == providers.NotFound {
			p.teamsDenied.Store(true)
		} else if err != nil {
			return false, err
		}
	}
	return p.teams[strings.ToLower(reviewer.CombinedSlug)], nil
}

// readTeams returns the account's teams, and the parent of each.
func (p *Provider) readTeams(ctx context.Context) (map[string]bool, error) {
	const maxTeams = 10000
	all, err := list[struct {
		Slug         string
		Organization struct{ Login string }
		Parent       *struct{ Slug string }
	}](ctx, p, "user/teams", maxTeams)
	if err != nil {
		return nil, err
	}
	teams := map[string]bool{}
	for _, team := range all {
		teams[strings.ToLower(team.Organization.Login+"/"+team.Slug)] = true
		if team.Parent != nil {
			teams[strings.ToLower(team.Organization.Login+"/"+team.Parent.Slug)] = true
		}
	}
	return teams, nil
}

package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// A query is one top-level field, which a request repeats for each of several
// sets of variables. Each # in params and field stands for the set's index, so
// that values never become part of the query's text.
type query struct {
	name      string
	params    string
	field     string
	fragments string
	batch     int // sets in one request, which GitHub ends after 10 s
}

// variables are one set of values for a query's params.
type variables map[string]any

func alias(i int) string { return "r" + strconv.Itoa(i) }

// document returns the text and the variables of one request.
func (q query) document(sets []variables, teams bool) (string, variables) {
	var params, fields strings.Builder
	all := variables{}
	for i, set := range sets {
		index := strconv.Itoa(i)
		fmt.Fprintf(&params, "%s ", strings.ReplaceAll(q.params, "#", index))
		fmt.Fprintf(&fields, "%s: %s\n", alias(i), strings.ReplaceAll(q.field, "#", index))
		for name, value := range set {
			all[name+index] = value
		}
	}
	text := fmt.Sprintf("query %s(%s) {\nviewer { databaseId login }\n%s}\n%s", q.name, &params, &fields, q.fragments)
	if !teams {
		text = strings.ReplaceAll(text, teamSelection, "")
	}
	return text, all
}

// A reply is GitHub's response to one request.
type reply struct {
	Data     map[string]json.RawMessage
	Problems []problem `json:"errors"`

	header   http.Header
	viewerID string
}

// A problem is one of the errors in a reply.
type problem struct {
	Type, Message string
	Path          []any // names of fields, and indexes into lists
	Extensions    map[string]any
}

// request fails when the reply as a whole is of no use, or is another user's.
func (p *Provider) request(ctx context.Context, q query, sets []variables) (reply, error) {
	text, values := q.document(sets, p.seesTeams())
	if len(sets) > 1 {
		ctx = forgehttp.Once(ctx) // its halves are asked for instead
	}
	r, err := p.send(forgehttp.AsRead(ctx), text, values)
	if err != nil {
		return r, err
	}
	for _, problem := range r.Problems {
		switch {
		case problem.Type == "INSUFFICIENT_SCOPES" && strings.Contains(text, teamSelection):
			p.teamsDenied.Store(true)
			return p.request(ctx, q, sets)
		case !isAboutOneSet(problem, len(sets)):
			return r, p.problemError(problem)
		}
	}
	r.viewerID, err = p.checkViewer(r.Data["viewer"])
	return r, err
}

// isAboutOneSet reports whether a problem's path starts with an alias. That of an error
// in the query itself starts with the name of the operation or of a fragment.
func isAboutOneSet(problem problem, sets int) bool {
	for i := range sets {
		if len(problem.Path) > 0 && problem.Path[0] == alias(i) {
			return true
		}
	}
	return false
}

// send makes one query or mutation. GitHub's errors are in the reply, except for a rate limit.
func (p *Provider) send(ctx context.Context, text string, values variables) (reply, error) {
	var r reply
	header, err := p.call(ctx, http.MethodPost, p.graphQL, variables{"query": text, "variables": values}, &r)
	if slices.ContainsFunc(r.Problems, func(e problem) bool { return strings.HasPrefix(e.Type, "RATE_LIMIT") }) {
		err = p.client.Throttle(header)
	}
	r.header = header
	return r, err
}

func (p *Provider) checkViewer(raw json.RawMessage) (id string, err error) {
	var viewer struct {
		DatabaseID json.Number
		Login      string
	}
	if json.Unmarshal(raw, &viewer) != nil || viewer.Login == "" || viewer.DatabaseID == "" {
		return "", p.client.Explain(errors.New("it names no user"))
	}
	if !strings.EqualFold(viewer.Login, p.account.User) {
		return "", p.client.WrongUser(viewer.Login)
	}
	return viewer.DatabaseID.String(), nil
}

// decode reads one aliased field. It fails if GitHub left out any part that
// matters, since a missing review would look like one never written.
func (p *Provider) decode(r reply, alias string, into any) error {
	for _, problem := range r.Problems {
		if problem.Path[0] == alias && !dispensable(problem) {
			return p.problemError(problem)
		}
	}
	if raw := r.Data[alias]; len(raw) == 0 || string(raw) == "null" {
		return providers.Errorf(providers.NotFound, "%s shows nothing by that name; check it, and that %s can see it", p.account.Host, p.account)
	}
	return p.client.Explain(json.Unmarshal(r.Data[alias], into))
}

// dispensable picks the fields that some tokens may not read and that can stay
// unknown. A hidden search hit is noticed by the count of hits, and a hidden item
// of a top-level list by its null.
func dispensable(problem problem) bool {
	if problem.Type == "RESOURCE_LIMITS_EXCEEDED" {
		return false // a smaller query can read it
	}
	path := problem.Path
	if len(path) == 2 {
		if _, isIndex := path[1].(float64); isIndex {
			return true
		}
	}
	return slices.Contains(path, "requestedReviewer") || slices.Contains(path, "commits") ||
		len(path) > 1 && path[1] == "hits"
}

func (p *Provider) problemError(problem problem) error {
	kind, next := providers.Unavailable, "try again later"
	switch {
	case problem.Extensions["saml_failure"] == true:
		kind, next = providers.Refused, "authorize the token of "+p.account.String()+" for the organization's single sign-on"
	case problem.Type == "NOT_FOUND":
		kind, next = providers.NotFound, "check the name, and that "+p.account.String()+" can see it"
	case problem.Type == "FORBIDDEN", problem.Type == "INSUFFICIENT_SCOPES":
		kind, next = providers.Refused, "give the token of "+p.account.String()+" the repo scope, or access to contents and pull requests"
	case problem.Extensions["code"] != nil, problem.Extensions["problems"] != nil: // with the query, or a variable
		kind, next = providers.Refused, "the server may be too old for mergelens"
	}
	return providers.Errorf(kind, "%s answered: %s; %s", p.account.Host, strings.TrimSuffix(p.client.Quote(problem.Message), "."), next)
}

// A connection is one page of a GraphQL list.
type connection[T any] struct {
	TotalCount int
	PageInfo   pageInfo
	Nodes      []T
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *string
}

// follow returns a whole list, given its first page.
// The query for the further pages calls the list "page".
func follow[T any](ctx context.Context, p *Provider, q query, set variables, page connection[T]) ([]T, error) {
	nodes := page.Nodes
	for pages := 1; page.PageInfo.HasNextPage; pages++ {
		if pages == forgehttp.MaxPages {
			return nil, providers.Errorf(providers.Refused, "the pull request has more than %d reviews or comments, which is too many to read", len(nodes))
		}
		set["after"] = page.PageInfo.EndCursor
		next, err := askOne[struct{ Page *connection[T] }](ctx, p, q, set)
		if err != nil {
			return nil, err
		}
		if next.Page == nil {
			return nil, p.client.Explain(errors.New("a page of a list is missing"))
		}
		page = *next.Page
		nodes = append(nodes, page.Nodes...)
	}
	return nodes, nil
}

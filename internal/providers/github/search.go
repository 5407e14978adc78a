package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
)

const (
	searchPages = 10 // GitHub shows at most 1,000 hits
	hitsPerPage = 100
)

// A syntax is a way to search for the pull requests of named repositories.
type syntax struct {
	searchType   string
	repositories int // in one search
}

var (
	// advancedSyntax keeps to the five operators that GitHub allows in a search.
	advancedSyntax = syntax{"ISSUE_ADVANCED", 6}
	// plainSyntax is right on every server. Some join several repo: qualifiers with OR and
	// some with AND, and nothing tells which.
	plainSyntax = syntax{"ISSUE", 1}
)

var searchQuery = query{
	name: "Search", params: `$type#: SearchType!, $terms#: String!, $after#: String`, batch: 10,
	field: `search(type: $type#, query: $terms#, first: 100, after: $after#) {
		issueCount
		pageInfo { hasNextPage endCursor }
		hits: nodes { ... on PullRequest { id number title repository { ` + repositoryFields + ` } } }
	}`,
}

type searchPage struct {
	IssueCount int
	PageInfo   pageInfo
	Hits       []hit
}

type hit struct {
	pullName

	Title string
}

// A search asks the index for the pull requests that a scope adds.
type search struct {
	scope providers.Scope
	what  string // completes "the search for"
	terms string
	// searchType is empty if the terms mean the same in each syntax.
	searchType string
	// byName are the searches that a search of a whole owner saves.
	byName []*search
	// long says that more than a page of hits is likely. The first request then reads both ends of the list.
	long bool

	answer[searchPage] // with the last page

	hits []hit // each once
}

// search runs the searches that cover the repositories, in a syntax that the server has.
func (p *Provider) search(ctx context.Context, q providers.Query) []*search {
	searches := p.searchIn(ctx, q, advancedSyntax)
	if slices.ContainsFunc(searches, func(s *search) bool { return s.err != nil && strings.Contains(s.err.Error(), "SearchType") }) {
		return p.searchIn(ctx, q, plainSyntax)
	}
	return searches
}

// searchIn searches for an owner's repositories by name if the search of the whole owner falls short.
func (p *Provider) searchIn(ctx context.Context, q providers.Query, in syntax) []*search {
	searches := searchesFor(q, in)
	p.runSearches(ctx, searches)
	if searches[0].err != nil { // search itself is failing, so more searches would not help
		return searches
	}
	var kept, byName []*search
	for _, s := range searches {
		if s.byName != nil && (s.err != nil || len(s.hits) < s.value.IssueCount) {
			byName = append(byName, s.byName...)
		} else {
			kept = append(kept, s)
		}
	}
	p.runSearches(ctx, byName)
	return append(kept, byName...)
}

// searchesFor returns the searches that cover the repositories. The first is for
// requests, and is not narrowed, so that its cost is the same for any number.
func searchesFor(q providers.Query, in syntax) []*search {
	long := len(q.Watched) > hitsPerPage
	searches := []*search{{scope: providers.Requested, what: "review requests", terms: "review-requested:@me", long: long}}
	byOwner := map[string][]string{}
	for _, repo := range q.Repositories {
		if repo.Scope == providers.All {
			owner, _, _ := strings.Cut(strings.ToLower(repo.Name), "/")
			byOwner[owner] = append(byOwner[owner], repo.Name)
		}
	}
	if q.Follows() {
		searches = append(searches, &search{scope: providers.Followed, what: "reviewed pull requests", terms: "reviewed-by:@me", long: long})
	}
	for _, owner := range q.Owners {
		if owner.Scope == providers.All { // no search by name could show a new repository
			searches = append(searches, &search{scope: providers.All, what: "open pull requests", terms: "user:" + owner.Name})
			delete(byOwner, owner.Name)
		}
	}
	var others []string
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		if names := byOwner[owner]; len(names) > in.repositories {
			searches = append(searches, &search{scope: providers.All, what: "open pull requests", terms: "user:" + owner, byName: in.searchesOf(names)})
		} else {
			others = append(others, names...)
		}
	}
	return append(searches, in.searchesOf(others)...)
}

// searchesOf returns the searches for all the open pull requests of some repositories.
func (in syntax) searchesOf(names []string) []*search {
	var searches []*search
	for some := range slices.Chunk(names, in.repositories) {
		s := &search{scope: providers.All, what: "open pull requests", terms: "repo:" + strings.Join(some, " OR repo:")}
		if len(some) > 1 {
			s.terms, s.searchType = "("+s.terms+")", in.searchType
		}
		searches = append(searches, s)
	}
	return searches
}

// runSearches reads all the searches a page at a time.
func (p *Provider) runSearches(ctx context.Context, searches []*search) {
	for page := range searchPages {
		var sets, ends []variables
		var long, unfinished []*search
		for _, s := range searches {
			sets = append(sets, s.variables("created-desc"))
			if page == 0 && s.long {
				long, ends = append(long, s), append(ends, s.variables("created-asc"))
			}
		}
		answers := ask[searchPage](ctx, p, searchQuery, append(sets, ends...)...)
		for i, s := range searches {
			a := answers[i]
			s.value, s.err = a.value, a.err
			s.viewerID, s.partial = cmp.Or(a.viewerID, s.viewerID), a.partial || s.partial
			s.addHits(a.value.Hits)
			// If the other end could not be read, the next pages make up for it.
			if j := slices.Index(long, s); j >= 0 && s.value.IssueCount <= 2*hitsPerPage {
				s.addHits(answers[len(searches)+j].value.Hits)
			}
			if a.value.PageInfo.HasNextPage && !s.tooWide() && (page > 0 || len(s.hits) < s.value.IssueCount) {
				unfinished = append(unfinished, s)
			}
		}
		searches = unfinished
	}
}

func (s *search) variables(order string) variables {
	return variables{
		"type": cmp.Or(s.searchType, plainSyntax.searchType), "after": s.value.PageInfo.EndCursor,
		"terms": "is:pr is:open archived:false sort:" + order + " " + s.terms,
	}
}

func (s *search) addHits(hits []hit) {
	for _, h := range hits {
		if h.ID != "" && !slices.ContainsFunc(s.hits, func(seen hit) bool { return seen.ID == h.ID }) {
			s.hits = append(s.hits, h)
		}
	}
}

// tooWide reports whether the search of an owner has more hits than GitHub shows, or
// needs more requests for its further pages than the searches by name would.
func (s *search) tooWide() bool {
	pages := min(searchPages, 1+len(s.byName)/searchQuery.batch)
	return s.byName != nil && s.value.IssueCount > pages*hitsPerPage
}

// gap says why the search may have missed something, if it may have.
func (s *search) gap() string {
	switch {
	case s.err != nil:
		return fmt.Sprintf("The search for %s failed: %v.", s.what, s.err)
	case s.partial:
		return "GitHub left out organizations that require single sign-on; authorize the token for them."
	case len(s.hits) < s.value.IssueCount:
		return fmt.Sprintf("The search for %s showed only %d of %d.", s.what, len(s.hits), s.value.IssueCount)
	}
	return ""
}

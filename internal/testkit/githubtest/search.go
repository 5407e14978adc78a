package githubtest

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxHits      = 1000
	maxOperators = 5 // in one search
)

// RetireOlderSearch makes every search an advanced one, as GitHub has announced.
func (s *Server) RetireOlderSearch() {
	defer s.lock()()
	s.onlyAdvanced = true
}

// repositoryTest takes the repo: qualifiers out of a search, and says which repositories
// they allow. The older syntax joins them with OR, and the advanced one with AND.
func (c *call) repositoryTest(args object) (rest []string, allowed func(name string) bool) {
	advanced := c.s.onlyAdvanced || args["type"] == "ISSUE_ADVANCED"
	var names []string
	operators := 0
	for term := range strings.FieldsSeq(fmt.Sprint(args["query"])) {
		if advanced {
			term = strings.Trim(term, "()")
		}
		switch name, isRepo := strings.CutPrefix(term, "repo:"); {
		case isRepo:
			names = append(names, strings.ToLower(name))
		case advanced && term == "OR":
			operators++
		default:
			rest = append(rest, term)
		}
	}
	alternatives := !advanced || operators == len(names)-1 && operators <= maxOperators
	return rest, func(name string) bool { return names == nil || alternatives && slices.Contains(names, name) }
}

// indexed is what the search index knows of a pull request.
type indexed struct {
	pull       *PullRequest
	repository string
	open       bool
	requested  []string
	reviewedBy []string
}

// FreezeSearch makes search miss all that happens until thaw is called.
func (s *Server) FreezeSearch() (thaw func()) {
	defer s.lock()()
	s.index = s.buildIndex()
	return func() {
		defer s.lock()()
		s.index = nil
	}
}

func (s *Server) buildIndex() []indexed {
	index := []indexed{}
	for _, p := range s.pulls {
		entry := indexed{pull: p, repository: strings.ToLower(p.repo.name), open: p.state == "OPEN"}
		for _, r := range p.requests {
			entry.requested = append(entry.requested, r.reviewer)
		}
		for _, r := range p.reviews {
			if r.state != pending {
				entry.reviewedBy = append(entry.reviewedBy, r.author)
			}
		}
		index = append(index, entry)
	}
	return index
}

func (c *call) search(args object) any {
	hits := c.s.index
	if hits == nil {
		hits = c.s.buildIndex()
	}
	hits = filter(hits, func(h indexed) bool { return !h.pull.repo.deleted })
	terms, allowed := c.repositoryTest(args)
	for _, term := range terms {
		switch term {
		case "is:pr":
		case "is:open":
			hits = filter(hits, func(h indexed) bool { return h.open })
		case "archived:false":
			hits = filter(hits, func(h indexed) bool { return !h.pull.repo.archived })
		case "review-requested:@me":
			hits = filter(hits, func(h indexed) bool { return slices.ContainsFunc(h.requested, c.user.is) })
		case "reviewed-by:@me":
			hits = filter(hits, func(h indexed) bool { return slices.Contains(h.reviewedBy, c.user.login) })
		case "user:" + organization: // which owns every repository
		case "sort:created-asc": // as they are
		case "sort:created-desc":
			slices.Reverse(hits)
		default:
			c.violation(fmt.Errorf("the stand-in does not know the search term %q", term))
		}
	}
	hits = filter(hits, func(h indexed) bool { return allowed(h.repository) })

	visible := filter(hits, func(h indexed) bool { return !h.pull.repo.needsSSO })
	if len(visible) < len(hits) {
		c.reply.Set("X-GitHub-SSO", "partial-results; organizations=1")
	}
	result := connection(args, visible[:min(len(visible), maxHits)], func(h indexed) any { return c.pullNode(h.pull) })
	result["issueCount"] = len(visible)
	return result
}

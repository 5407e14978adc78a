package pr

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// ErrNoMatch means that a selector names none of the repositories on offer.
var ErrNoMatch = errors.New("no such repository")

// A Selector is an address as a person gives it: whole, without its host, without its
// owner too, or as a URL, in any letter case.
type Selector struct {
	host   string // known only from a URL
	path   string
	number Number
}

// ParseSelector reads what a person typed or pasted.
func ParseSelector(text string) (Selector, error) {
	text = strings.TrimSpace(text)
	var s Selector
	path, number, numbered := strings.Cut(text, "#")
	if scheme, _, isURL := strings.Cut(text, "://"); isURL {
		u, err := url.Parse(text)
		if err != nil {
			return s, notAnAddress(text)
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[strings.ToLower(scheme)]
		s.host = strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
		path, number, numbered = strings.TrimSuffix(u.Path, ".git"), "", false
	}
	pullPage := regexp.MustCompile(`(?i)^(.+/.+?)(?:/pulls?/|/pull[-_]?requests?/|/-/merge_requests/|!)(\d+)(?:[/.?].*)?$`)
	if m := pullPage.FindStringSubmatch(path); m != nil {
		path, number = m[1], m[2]
	} else if name, iid, ok := strings.Cut(path, "!"); ok && !numbered {
		path, number, numbered = name, iid, true
	}
	s.path, s.number = strings.ToLower(strings.Trim(path, "/ ")), Number(strings.TrimSpace(number))
	if s.path == "" || numbered && s.number == "" {
		return s, notAnAddress(text)
	}
	return s, nil
}

func notAnAddress(text string) error {
	return fmt.Errorf("%q is not an address; use a form such as acme/api#42, github.com/acme/api, or a pull request's URL", text)
}

func (s Selector) String() string {
	return strings.TrimPrefix(Address{Host: s.host, Repo: s.path, Number: s.number}.String(), "/")
}

// An AmbiguousError means that a selector fits several repositories.
type AmbiguousError struct {
	Selector   Selector
	Candidates []Address // at least two, each with the selector's number
	Short      bool      // the selector leaves out the owner, and not only the host
}

func (e *AmbiguousError) Error() string {
	const mostNamed = 5
	var names []string
	for _, a := range e.Candidates {
		names = append(names, a.String())
	}
	if slices.Sort(names); len(names) > mostNamed {
		names = append(names[:mostNamed-1], fmt.Sprintf("%d others", len(names)-mostNamed+1))
	}
	missing := "host"
	if e.Short && e.Candidates[0].Fold().Repo != e.Candidates[1].Fold().Repo {
		missing = "owner"
	} else if e.Short {
		missing = "host and the owner"
	}
	return fmt.Sprintf("%s is ambiguous: it could be %s; name the %s too", e.Selector, strings.Join(names, " or "), missing)
}

// Resolve returns the address that s means among some repositories. A repository's whole name
// wins over the end of another's. Where pull requests are given in place of repositories, a name
// without an owner that fits several repositories means the only one that has the number.
func (s Selector) Resolve(known []Address) (Address, error) {
	found, short := s.candidates(known, s.names), false
	if len(found) == 0 {
		found, short = s.candidates(known, s.ends), true
	}
	if short && len(found) > 1 {
		unknown := func(a Address) bool { return !slices.ContainsFunc(known, a.Covers) }
		if numbered := slices.DeleteFunc(slices.Clone(found), unknown); len(numbered) > 0 {
			found = numbered
		}
	}
	switch len(found) {
	case 0:
		return Address{}, ErrNoMatch
	case 1:
		return found[0], nil
	default:
		return Address{}, &AmbiguousError{s, found, short}
	}
}

// Filter returns a test for the addresses that s means, in a list such as a log. It fails if
// a name without an owner is ambiguous among the known addresses. A whole name fits on any host.
func (s Selector) Filter(known []Address) (func(Address) bool, error) {
	meant, err := s.Resolve(known)
	ambiguous, isAmbiguous := errors.AsType[*AmbiguousError](err)
	switch {
	case err == nil && !s.names(meant.Fold()):
		return meant.Covers, nil
	case isAmbiguous && ambiguous.Short:
		return nil, err
	}
	unseen := errors.Is(err, ErrNoMatch) // it may yet appear in a list that grows
	return func(a Address) bool {
		return (s.names(a.Fold()) || unseen && s.ends(a.Fold())) && Address{Host: a.Host, Repo: a.Repo, Number: s.number}.Covers(a)
	}, nil
}

// candidates returns an address with s's number in each repository that fits.
func (s Selector) candidates(known []Address, fits func(Address) bool) []Address {
	var found []Address
	for _, a := range known {
		candidate := Address{Host: a.Host, Repo: a.Repo, Number: s.number}
		if fits(a.Fold()) && !slices.ContainsFunc(found, candidate.Covers) {
			found = append(found, candidate)
		}
	}
	return found
}

// ends reports whether s is the end of a repository's name, as api is of acme/api.
func (s Selector) ends(repo Address) bool {
	return s.host == "" && strings.HasSuffix(repo.Repo, "/"+s.path)
}

func (s Selector) names(repo Address) bool {
	if s.host != "" {
		// A forge may be served below a path of its own.
		return s.host == repo.Host && strings.HasSuffix("/"+s.path, "/"+repo.Repo)
	}
	return s.path == repo.Repo || s.path == repo.Host+"/"+repo.Repo
}

// Covers reports whether b is a, or is in a repository that a names or has a pattern for.
func (a Address) Covers(b Address) bool {
	return a.Host == b.Host && MatchName(a.Repo, b.Repo) &&
		(a.Number == "" || strings.EqualFold(string(a.Number), string(b.Number)))
}

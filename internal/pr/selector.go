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

// A Selector is an address as a person gives it: whole, without its host, or as
// a URL, in any letter case.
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

// Resolve returns the address that s means among some repositories.
func (s Selector) Resolve(repositories []Address) (Address, error) {
	var found []Address
	for _, repo := range repositories {
		if s.names(repo.Fold()) && !slices.ContainsFunc(found, repo.Covers) {
			found = append(found, Address{Host: repo.Host, Repo: repo.Repo})
		}
	}
	switch len(found) {
	case 0:
		return Address{}, ErrNoMatch
	case 1:
		found[0].Number = s.number
		return found[0], nil
	default:
		return Address{}, fmt.Errorf("%s could be in %s or %s; name the host too", s, found[0], found[1])
	}
}

func (s Selector) names(repo Address) bool {
	if s.host != "" {
		// A forge may be served below a path of its own.
		return s.host == repo.Host && strings.HasSuffix("/"+s.path, "/"+repo.Repo)
	}
	return s.path == repo.Repo || s.path == repo.Host+"/"+repo.Repo
}

// Covers reports whether b is a, or is in the repository that a names.
func (a Address) Covers(b Address) bool {
	return a.Host == b.Host && strings.EqualFold(a.Repo, b.Repo) &&
		(a.Number == "" || strings.EqualFold(string(a.Number), string(b.Number)))
}

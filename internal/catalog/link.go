package catalog

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// A link is what a pull request's URL tells.
type link struct {
	address pr.Address
	forge   string // the type of account
	server  string // the base URL
	user    string // whose token is expected, if that is known
}

// parseLink reads a URL, with or without its scheme, or an address on a known host.
func (f *Finder) parseLink(text string) (link, bool) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return link{}, false
	}
	host := hostOf(u)
	l, ok := f.knownServer(host)
	path, number := u.Path, u.Fragment
	if m := f.pullPage().FindStringSubmatch(u.Path); m != nil {
		path, number = m[1], m[3]
		if !ok {
			l, ok = f.guessServer(u.Scheme+"://"+host, path, fold(m[2]))
		}
	}
	repo, below := repositoryBelow(l.server, path)
	l.address = pr.Address{Host: host, Repo: repo, Number: pr.Number(strings.TrimLeft(number, "0"))}
	return l, ok && below && isNumber(l.address.Number)
}

// pullPage matches the path of a pull request on any forge. Its groups are the
// repository, the forge's word for the page, and the number.
func (f *Finder) pullPage() *regexp.Regexp {
	var words []string
	for _, forge := range f.Forges {
		if forge.Page != "" {
			words = append(words, regexp.QuoteMeta(forge.Page))
		}
	}
	return regexp.MustCompile(`(?i)^(/.+/.+?)/(` + strings.Join(words, "|") + `)/(\d+)(?:[/.].*)?$`)
}

// knownServer goes by the workspace's accounts, and by the forges' own hosts.
func (f *Finder) knownServer(host string) (link, bool) {
	for _, account := range f.Workspace.Accounts {
		if account.Host == host && account.BaseURL != nil {
			return link{forge: account.Type, server: account.BaseURL.String()}, true
		}
	}
	for name, kind := range f.Catalog.Accounts {
		if kind.DefaultHost == host && host != "" {
			return link{forge: name, server: "https://" + host}, true
		}
	}
	return link{}, false
}

// guessServer goes by the word before the number, which differs on each forge.
func (f *Finder) guessServer(origin, path, word string) (link, bool) {
	for _, forge := range f.Forges {
		if forge.Page != word {
			continue
		}
		if segments := strings.Split(path, "/"); !f.Catalog.Accounts[forge.Name].Nested {
			origin += strings.Join(segments[:len(segments)-2], "/")
		}
		return link{forge: forge.Name, server: origin}, true
	}
	return link{}, false
}

func repositoryBelow(server, path string) (string, bool) {
	u, err := url.Parse(server)
	if err != nil || !strings.HasPrefix(fold(path), fold(u.Path)+"/") {
		return "", false
	}
	segments := strings.Split(strings.Trim(path, "/"), "/")[strings.Count(u.Path, "/"):]
	plain := regexp.MustCompile(`^[\w.-]*\w[\w.-]*$`)
	return strings.Join(segments, "/"), len(segments) > 1 && !slices.ContainsFunc(segments, func(s string) bool { return !plain.MatchString(s) })
}

// hostOf spells a URL's host as an address does.
func hostOf(u *url.URL) string {
	return strings.TrimSuffix(fold(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}

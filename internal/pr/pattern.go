package pr

import (
	"path"
	"strings"
)

// IsPattern reports whether a repository's name stands for many, as acme/* does.
func IsPattern(name string) bool {
	_, rest, _ := strings.Cut(name, "/")
	return strings.Contains(rest, "*")
}

// MatchName reports whether a name or a pattern stands for a repository, in any letter
// case. A * stands for any text, also with slashes, so it reaches into subgroups.
func MatchName(pattern, name string) bool {
	if !IsPattern(pattern) {
		return strings.EqualFold(pattern, name)
	}
	parts := strings.Split(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(name), parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// Owner returns the organisation, group or user that a repository or a pattern is directly below.
func (a Address) Owner() string { return path.Dir(a.Fold().Repo) }

// IsPattern reports whether s stands for many repositories.
func (s Selector) IsPattern() bool { return IsPattern(s.path) }

// Under returns the address that s would be under an owner, if s is a repository's name alone.
func (s Selector) Under(host, owner string) (Address, bool) {
	return Address{Host: host, Repo: owner + "/" + s.path, Number: s.number}, s.host == "" && !strings.Contains(s.path, "/")
}

// Below returns the address that s means if it is below an owner on a host.
func (s Selector) Below(host, owner string) (Address, bool) {
	name := strings.TrimPrefix(s.path, host+"/")
	if s.host != "" {
		// A forge may be served below a path of its own.
		name = s.path[max(0, strings.Index("/"+s.path, "/"+owner+"/")):]
	}
	return Address{Host: host, Repo: name, Number: s.number}, (s.host == "" || s.host == host) && strings.HasPrefix(name, owner+"/")
}

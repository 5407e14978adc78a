package providers

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// Visibility says who can read something. A greater value means more readers.
type Visibility int

// The levels of visibility.
const (
	UnknownVisibility Visibility = iota
	Private                      // its members
	Internal                     // everyone who is signed in
	Public
)

// ParseVisibility reads a forge's word for a visibility.
func ParseVisibility(word string) Visibility {
	return map[string]Visibility{"private": Private, "internal": Internal, "limited": Internal, "public": Public}[word]
}

// Readers says who can read the pull requests of a repository, and who its issues.
type Readers struct{ PullRequests, Issues Visibility }

// Quotable returns the issues that a review of the pull request at from may quote: those
// that are public, and those of the same owner that are at least as visible as the review.
// readers returns the zero value if it fails, and is asked once for each repository.
func Quotable(from pr.Address, issues []pr.Address, readers func(repo string) Readers) []pr.Address {
	var known Memo[string, Readers]
	of := func(repo string) Readers {
		r, _ := known.Get(strings.ToLower(repo), func() (Readers, error) { return readers(repo), nil })
		return r
	}
	owner := func(a pr.Address) string { return strings.ToLower(strings.Split(a.Repo, "/")[0]) }
	return slices.DeleteFunc(slices.Clone(issues), func(a pr.Address) bool {
		issue := of(a.Repo).Issues
		if issue == Public {
			return false
		}
		review := of(from.Repo).PullRequests
		return review == UnknownVisibility || issue < review || owner(a) != owner(from)
	})
}

// QuotableWithOwn is [Quotable] for a forge where whoever can read a pull request can read
// the issues of its repository, so that it need not be asked about those.
func QuotableWithOwn(from pr.Address, issues []pr.Address, visibility func(repo string) Visibility) []pr.Address {
	own := func(a pr.Address) bool { return strings.EqualFold(a.Repo, from.Repo) }
	others := Quotable(from, slices.DeleteFunc(slices.Clone(issues), own), func(repo string) Readers {
		v := visibility(repo)
		return Readers{v, v}
	})
	return slices.DeleteFunc(slices.Clone(issues), func(a pr.Address) bool { return !own(a) && !slices.Contains(others, a) })
}

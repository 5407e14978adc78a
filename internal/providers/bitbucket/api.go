package bitbucket

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

type id = forgehttp.ID

type user struct {
	Type        string `json:"type"`
	UUID        string `json:"uuid"`
	Nickname    string `json:"nickname"`
	DisplayName string `json:"display_name"`
}

func (u user) name() string { return cmp.Or(u.Nickname, u.DisplayName) }

type repository struct {
	UUID     string `json:"uuid"`
	FullName string `json:"full_name"`
}

type link struct {
	Href string `json:"href"`
}

type pullRequest struct {
	ID           id            `json:"id"`
	Title        string        `json:"title"`
	Summary      content       `json:"summary"`
	State        string        `json:"state"`
	Draft        bool          `json:"draft"`
	Author       user          `json:"author"`
	CreatedOn    time.Time     `json:"created_on"`
	UpdatedOn    time.Time     `json:"updated_on"`
	Source       endpoint      `json:"source"`
	Destination  endpoint      `json:"destination"`
	Reviewers    []user        `json:"reviewers"`
	Participants []participant `json:"participants"`
	CommentCount int           `json:"comment_count"`
	Links        struct {
		HTML, Diff, Diffstat link
	} `json:"links"`
}

// An endpoint is one side of a pull request. A deleted fork has no Repository.
type endpoint struct {
	Repository repository            `json:"repository"`
	Branch     struct{ Name string } `json:"branch"`
	Commit     struct{ Hash abbrev } `json:"commit"`
}

// An abbrev is the start of a commit's name, which is all that a pull request shows.
type abbrev string

func (a abbrev) names(c pr.Commit) bool { return a != "" && strings.HasPrefix(string(c), string(a)) }

type participant struct {
	User  user      `json:"user"`
	State string    `json:"state"`
	On    time.Time `json:"participated_on"`
}

type commit struct {
	Hash    pr.Commit `json:"hash"`
	Parents []commit  `json:"parents"`
}

type content struct {
	Raw string `json:"raw"`
}

type comment struct {
	ID         id                  `json:"id"`
	User       user                `json:"user"`
	Content    content             `json:"content"`
	CreatedOn  time.Time           `json:"created_on"`
	Deleted    bool                `json:"deleted"`
	Pending    bool                `json:"pending"`
	Inline     inline              `json:"inline"`
	Resolution *struct{}           `json:"resolution"`
	Parent     struct{ ID id }     `json:"parent"`
	Links      struct{ HTML link } `json:"links"`
}

// An inline is a comment's place. From is a line of the base and To one of the head.
type inline struct {
	Path      string `json:"path"`
	From      int    `json:"from,omitempty"`
	To        int    `json:"to,omitempty"`
	StartFrom int    `json:"start_from,omitempty"`
	StartTo   int    `json:"start_to,omitempty"`
}

// A fileStat counts the changed lines of one file.
type fileStat struct {
	Added   int `json:"lines_added"`
	Removed int `json:"lines_removed"`

	Old, New struct{ Path string }
}

func repoPath(repo string) string { return "repositories/" + forgehttp.EscapeName(repo) }

func pullPath(a pr.Address) string {
	return repoPath(a.Repo) + "/pullrequests/" + url.PathEscape(string(a.Number))
}

func (p pullRequest) path() string {
	return repoPath(p.Destination.Repository.FullName) + "/pullrequests/" + p.ID.String()
}

// withQuery adds to the query of a link that may have one.
func withQuery(link string, query url.Values) string {
	if strings.Contains(link, "?") {
		return link + "&" + query.Encode()
	}
	return link + "?" + query.Encode()
}

type page[T any] struct {
	Values []T    `json:"values"`
	Next   string `json:"next"`
}

// list reads every page of a list, or fails.
func list[T any](ctx context.Context, p *Provider, path string) ([]T, error) {
	return listUntil(ctx, p, path, func(T) bool { return false })
}

// listUntil ends a list at the first item for which last holds, and reads no further page.
func listUntil[T any](ctx context.Context, p *Provider, path string, last func(T) bool) ([]T, error) {
	next := path
	return forgehttp.Pages(p.client, path, func(int) ([]T, bool, error) {
		got, err := forgehttp.Get[page[T]](ctx, p.client, next)
		if err == nil && got.Values == nil {
			err = providers.Errorf(providers.Unavailable, "%s sent something else in place of a list; check any proxy", p.account.Host)
		}
		if i := slices.IndexFunc(got.Values, last); i >= 0 {
			return got.Values[:i+1], false, err
		}
		next = got.Next
		return got.Values, next != "", err
	})
}

package gitea

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

type id = forgehttp.ID

type user struct {
	ID    id     `json:"id"`
	Login string `json:"login"`
}

type team struct {
	ID           id     `json:"id"`
	Name         string `json:"name"`
	Organization struct {
		Name string `json:"username"`
	} `json:"organization"`
}

type repository struct {
	ID       id     `json:"id"`
	FullName string `json:"full_name"`
	Archived bool   `json:"archived"`
}

// A hit is a pull request in a list.
type hit struct {
	Number     id         `json:"number"`
	Title      string     `json:"title"`
	UpdatedAt  time.Time  `json:"updated_at"`
	Repository repository `json:"repository"` // only a search gives it
	Base       branch     `json:"base"`       // a search does not give it
}

type pullRequest struct {
	hit

	URL       string                  `json:"html_url"`
	Body      string                  `json:"body"`
	User      user                    `json:"user"`
	State     string                  `json:"state"`
	Merged    bool                    `json:"merged"`
	Draft     bool                    `json:"draft"`
	Labels    []struct{ Name string } `json:"labels"`
	Head      branch                  `json:"head"`
	MergeBase pr.Commit               `json:"merge_base"`
	Additions int                     `json:"additions"`
	Deletions int                     `json:"deletions"`
}

type branch struct {
	Name string     `json:"label"`
	SHA  pr.Commit  `json:"sha"`
	Repo repository `json:"repo"`
}

// A review is a row of a pull request's reviews, which include its requests.
type review struct {
	ID       id          `json:"id"`
	URL      string      `json:"html_url"`
	User     user        `json:"user"`
	Team     *team       `json:"team"`
	State    reviewState `json:"state"`
	Body     string      `json:"body"`
	Commit   pr.Commit   `json:"commit_id"`
	Comments int         `json:"comments_count"`
	At       time.Time   `json:"submitted_at"` // in truth, when it was begun
	Updated  time.Time   `json:"updated_at"`   // no earlier than its submission
}

type reviewState string

const (
	requested        reviewState = "REQUEST_REVIEW"
	pending          reviewState = "PENDING"
	commented        reviewState = "COMMENT"
	approved         reviewState = "APPROVED"
	changesRequested reviewState = "REQUEST_CHANGES"
)

// A comment is inline if it has a Path.
type comment struct {
	ID       id        `json:"id"`
	URL      string    `json:"html_url"`
	User     user      `json:"user"`
	Body     string    `json:"body"`
	At       time.Time `json:"created_at"`
	Blame    pr.Commit `json:"commit_id"` // the last commit that changed its line
	Path     string    `json:"path"`
	HeadLine int       `json:"position"`
	BaseLine int       `json:"original_position"`
	Resolver *user     `json:"resolver"`
}

func repoPath(repo string) string { return "repos/" + forgehttp.EscapeName(repo) }

func pullPath(a pr.Address) string {
	return repoPath(a.Repo) + "/pulls/" + url.PathEscape(string(a.Number))
}

func commentsPath(a pr.Address) string {
	return repoPath(a.Repo) + "/issues/" + url.PathEscape(string(a.Number)) + "/comments"
}

// commentIn returns the id of the comment that a page's URL points at, or zero. Nothing else
// gives the id of a review's own entry in the timeline, which holds its summary.
func commentIn(page string) id {
	_, digits, _ := strings.Cut(page, "#issuecomment-")
	n, _ := strconv.ParseInt(digits, 10, 64)
	return id(n)
}

func reviewPath(a pr.Address, reviewID string) string {
	return pullPath(a) + "/reviews/" + url.PathEscape(reviewID)
}

// list reads every page of a list, or fails. It goes by the total, as some lists
// have no Link header, and a short page need not be the last: a server may have
// a smaller page size, and it drops others' unsent reviews after paging.
func list[T any](ctx context.Context, p *Provider, path string, filter url.Values) ([]T, error) {
	query := url.Values{"limit": {"50"}}
	maps.Copy(query, filter)
	pageSize, firstTotal := 1, 0
	return forgehttp.Pages(p.client, path, func(page int) (items []T, more bool, err error) {
		query.Set("page", strconv.Itoa(page))
		header, err := p.client.Do(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &items)
		if err != nil {
			return nil, false, err
		}
		total, err := strconv.Atoi(header.Get("X-Total-Count"))
		switch {
		case err != nil:
			err = providers.Errorf(providers.Refused, "%s sent %s without its X-Total-Count header; let it through any proxy", p.account.Host, path)
		case page == 1:
			firstTotal = total
		case total != firstTotal:
			err = providers.Errorf(providers.Unavailable, "%s changed on %s while it was being read; try again", path, p.account.Host)
		}
		pageSize = max(pageSize, len(items))
		return items, page*pageSize < total, err
	})
}

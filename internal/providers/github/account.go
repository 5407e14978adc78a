package github

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Whoami implements [providers.Reader]. It asks GraphQL, since the REST API refuses to
// name the owner of a workflow's or an app's token.
func (p *Provider) Whoami(ctx context.Context) (string, error) {
	r, err := p.send(forgehttp.AsRead(ctx), `query Viewer { viewer { login } }`, nil)
	if err != nil {
		return "", err
	}
	if len(r.Problems) > 0 {
		return "", p.problemError(r.Problems[0])
	}
	var viewer struct{ Login string }
	err = p.decode(r, "viewer", &viewer)
	return viewer.Login, err
}

// botSuffix ends the login of an app, except where GraphQL names it as an author.
const botSuffix = "[bot]"

func (p *Provider) isBot() bool { return strings.HasSuffix(strings.ToLower(p.account.User), botSuffix) }

// An authorship says who wrote a review or a comment.
type authorship struct {
	ViewerDidAuthor bool
	Author          actor
}

const authorFields = `viewerDidAuthor author { __typename login }`

// wrote also goes by the name, since GitHub does not say that viewerDidAuthor holds for a bot.
func (p *Provider) wrote(a authorship) bool {
	return a.ViewerDidAuthor || a.Author.Login != "" && strings.EqualFold(a.Author.name(), p.account.User)
}

// authorFilter is the login by which GitHub picks the account's reviews. It is not known
// to pick a bot's, so a bot has none, and reads everybody's.
func (p *Provider) authorFilter() *string {
	if p.isBot() {
		return nil
	}
	return &p.account.User
}

// Repositories implements [providers.Reader]. The last pushed to comes first.
func (p *Provider) Repositories(ctx context.Context) ([]string, error) {
	return p.listNames(ctx, "user/repos", providers.MaxListed, "sort=pushed")
}

// Teams implements [providers.Reader].
func (p *Provider) Teams(ctx context.Context) ([]string, error) {
	teams, err := p.readTeams(ctx)
	return slices.Sorted(maps.Keys(teams)), err
}

// CheckWrite implements [providers.Reader]. Whoever can read a repository may review in it,
// so only the token matters. GitHub shows the permissions of no token that lacks scopes.
func (p *Provider) CheckWrite(ctx context.Context, repo string) error {
	var shown struct{ Archived, Private bool }
	switch header, err := p.call(ctx, http.MethodGet, "repos/"+repo, nil, &shown); {
	case err != nil:
		return err
	case shown.Archived:
		return archivedError(repo)
	case lacksScopes(header, "repo") && (shown.Private || lacksScopes(header, "public_repo")):
		return p.scopeError()
	default:
		return nil
	}
}

// lacksScopes reports whether a reply lists the token's scopes, and none of these is among them.
func lacksScopes(header http.Header, scopes ...string) bool {
	listed := header.Values("X-OAuth-Scopes")
	has := strings.Fields(strings.ReplaceAll(strings.Join(listed, " "), ",", " "))
	return len(listed) > 0 && !slices.ContainsFunc(scopes, func(scope string) bool { return slices.Contains(has, scope) })
}

func (p *Provider) scopeError() error {
	return providers.Errorf(providers.Refused, "the token of %s may not post reviews; give it the repo scope", p.account)
}

func archivedError(repo string) error {
	return providers.Errorf(providers.Refused, "%s is archived and takes no reviews; remove it from the workspace", repo)
}

package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// actionsID is the user that the token of every Actions job belongs to.
const actionsID id = -2

func isActionsLogin(login string) bool {
	return strings.EqualFold(login, "gitea-actions") || strings.EqualFold(login, "forgejo-actions")
}

// Whoami implements [providers.Reader].
func (p *Provider) Whoami(ctx context.Context) (string, error) {
	self, err := p.tokenOwner(ctx)
	return self.Login, err
}

// tokenOwner asks the server. If that keeps the answer from a job's token, the
// account must declare the Actions user: any other token that was taken for a job's
// would not find its own reviews.
func (p *Provider) tokenOwner(ctx context.Context) (user, error) {
	self, err := forgehttp.Get[user](ctx, p.client, "user")
	if status := forgehttp.Reply(err); status.Code == http.StatusForbidden && !strings.Contains(status.Message, "scope") && isActionsLogin(p.account.User) {
		return user{ID: actionsID, Login: p.account.User}, nil
	}
	return self, err
}

// user returns the token's owner, who must be the declared user.
func (p *Provider) user(ctx context.Context) (user, error) {
	return p.self.Get(struct{}{}, func() (user, error) {
		self, err := p.tokenOwner(ctx)
		declared := strings.EqualFold(self.Login, p.account.User) || self.ID == actionsID && isActionsLogin(p.account.User)
		if err == nil && !declared {
			err = p.client.WrongUser(self.Login)
		}
		return self, err
	})
}

// CheckWrite implements [providers.Reader]. The API shows a token's scopes only by
// refusing a write. The list of refs that git reads before a push takes the same
// scope as a review, and is open to every reader, so this asks for that.
func (p *Provider) CheckWrite(ctx context.Context, repo string) error {
	_, err := p.git.Raw(ctx, forgehttp.EscapeName(repo)+".git/info/refs?service=git-receive-pack")
	if providers.Passing(err) || errors.Is(err, errNoWriteScope) {
		return err
	}
	return nil // any other refusal is about pushing, which a review does not do
}

var errNoWriteScope = errors.New("lacks the scope write:repository")

// diagnoseScope knows a missing scope as the one refusal for which git gets no reason.
func (p *Provider) diagnoseScope(status *forgehttp.StatusError, body []byte) error {
	if status.Code != http.StatusForbidden || string(body) != "Forbidden\n" {
		return nil
	}
	return providers.Errorf(providers.Unauthorized, "the token for %s %w; create one that has it at %s", p.account, errNoWriteScope, tokenPage(p.account))
}

// Repositories implements [providers.Reader].
func (p *Provider) Repositories(ctx context.Context) ([]string, error) {
	repos, err := list[repository](ctx, p, "user/repos", nil)
	var names []string
	for _, repo := range repos {
		if !repo.Archived {
			names = append(names, repo.FullName)
		}
	}
	return names, err
}

// Teams implements [providers.Reader].
func (p *Provider) Teams(ctx context.Context) ([]string, error) {
	teams, err := p.ownTeams(ctx)
	names := make([]string, len(teams))
	for i, t := range teams {
		names[i] = strings.ToLower(t.Organization.Name + "/" + t.Name)
	}
	slices.Sort(names)
	return names, err
}

func (p *Provider) ownTeams(ctx context.Context) ([]team, error) {
	return p.teams.Get(struct{}{}, func() ([]team, error) { return list[team](ctx, p, "user/teams", nil) })
}

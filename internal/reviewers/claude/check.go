package claude

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// tried is the version in e2e/tools/package.json.
const tried = "2.1.358"

const subscription = "Claude subscription"

// Check asks Claude Code for its version and its login.
func (r *Reviewer) Check(ctx context.Context) (reviewers.Status, error) {
	return r.CheckLogin(ctx, tried, r.check)
}

func (r *Reviewer) check(ctx context.Context, folder *child.Folder) (version, login string, err error) {
	env, err := r.writeSettings(folder, secret.Value{})
	if err != nil {
		return "", "", err
	}
	if version, err = folder.Version(ctx, env); err != nil {
		return "", "", err
	}
	// Without the flags it would count a login that a review does not get.
	login, err = readLogin(folder.Ask(ctx, env, "--restricted", "--setting-sources", "", "--settings", folder.Path(settingsFile), "auth", "status"))
	return version, login, err
}

// readLogin names the kind of login in the reply to `claude auth status`.
func readLogin(reply string, exit error) (string, error) {
	var auth struct {
		LoggedIn                bool
		AuthMethod, APIProvider string
	}
	if err := json.Unmarshal([]byte(reply), &auth); err != nil {
		return "", child.NeedsUser("could not tell whether it is logged in (%v); update Claude Code", cmp.Or(exit, err))
	}
	if !auth.LoggedIn {
		return "", child.NeedsUser("not logged in; %s", loginAdvice)
	}
	kind := map[string]string{
		"claude.ai":      subscription,
		"api_key":        "API key",
		"api_key_helper": "apiKeyHelper",
		"oauth_token":    "token",
		"third_party":    auth.APIProvider,
	}[auth.AuthMethod]
	return cmp.Or(kind, auth.AuthMethod), nil
}

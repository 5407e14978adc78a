package codex

import (
	"context"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
)

// tried is the version in e2e/tools/package.json.
const tried = "0.177.4"

const storedLogin = "stored login"

// Check asks Codex for its version and its login.
func (r *Reviewer) Check(ctx context.Context) (reviewers.Status, error) {
	return r.CheckLogin(ctx, tried, r.check)
}

func (r *Reviewer) check(ctx context.Context, folder *child.Folder) (version, login string, err error) {
	if version, err = folder.Version(ctx, r.Env.With(child.Env{"CODEX_HOME": folder.Path("")})); err != nil {
		return "", "", err
	}
	h, err := r.makeHome(ctx, folder)
	if err == nil {
		login, err = r.login(ctx, folder, h)
	}
	return version, login, err
}

// login names the credential that a pass would use. `codex login status` knows
// only of a stored one, so it is asked last.
func (r *Reviewer) login(ctx context.Context, folder *child.Folder, h home) (string, error) {
	if p := r.config.provider; p.TokenVariable != "" {
		if strings.TrimSpace(h.env[p.TokenVariable]) == "" {
			return "", child.NeedsUser("its provider %s takes its key from %s, which is not set; set it", r.config.ProviderName, p.TokenVariable)
		}
		return "API key", nil
	}
	if !r.config.usesLogin() {
		return "provider " + r.config.ProviderName, nil
	}
	if h.borrowed {
		return storedLogin, nil
	}
	if name := loginVariable(h.env); name != "" {
		return name, nil
	}
	flags, err := configFlags(r.config.settings())
	if err != nil {
		return "", err
	}
	switch _, err := folder.Ask(ctx, h.env, append([]string{"login", "status"}, flags...)...); {
	case err == nil:
		return storedLogin, nil
	case strings.Contains(err.Error(), "Not logged in"):
		return "", child.NeedsUser("not logged in; %s", loginAdvice)
	default:
		return "", child.NeedsUser("could not read its login (%s); %s", describe(err), loginAdvice)
	}
}

package codex

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/mergelens/mergelens/internal/reviewers/child"
)

const (
	loginFile = "auth.json"
	// These are within the folder of a pass.
	homeDir   = "home"
	homeLogin = homeDir + "/" + loginFile
)

func (c config) usesLogin() bool {
	return c.ProviderName == openAI || c.provider.UsesLogin
}

// loginVariable names the variable that takes the place of a stored login, if one is set.
func loginVariable(env child.Env) string {
	for _, name := range []string{"CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_IDENTITY_TOKEN_FILE"} {
		if env[name] != "" {
			return name
		}
	}
	return ""
}

// A home is one for Codex that has only the user's login. In their own, no setting
// keeps AGENTS.md and skills from the model.
type home struct {
	env child.Env // all that Codex runs with

	borrowed bool   // the login is a token from the user's own Codex
	lentFile string // set if that token is in a file
}

// settings returns what to pass on to a Codex in a home of ours, which has no keyring.
func (c config) settings() table {
	t := c.carried()
	delete(t, "cli_auth_credentials_store")
	return t
}

func (r *Reviewer) makeHome(ctx context.Context, folder *child.Folder) (home, error) {
	c, dir := r.config, folder.Path(homeDir)
	h := home{env: r.Env.With(child.Env{"CODEX_HOME": dir})}
	if c.ProviderName != bedrock && c.provider.TokenCommand == nil { // those find credentials through HOME
		h.env["HOME"] = dir
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return h, err
	}

	login := filepath.Join(c.dir, loginFile)
	_, err := os.Stat(login)
	outOfReach := c.LoginStore == "keyring" || c.LoginStore == "auto" && err != nil // a keyring files it under the home's path
	if !outOfReach && err == nil {
		// Never a copy or a hard link: a refresh token works once, so the new one must
		// reach the user's file. On Windows a symbolic link needs a privilege.
		outOfReach = r.symlink(login, folder.Path(homeLogin)) != nil
	}
	if !outOfReach || !c.usesLogin() || loginVariable(r.Env) != "" {
		return h, nil
	}
	borrowed, err := r.borrow(ctx, folder)
	if err == nil {
		err = borrowed.lend(&h, folder)
	}
	return h, err
}

// withdraw takes a borrowed token off the disk, once Codex has read it.
func (h *home) withdraw() {
	if h.lentFile != "" && os.Remove(h.lentFile) == nil {
		h.lentFile = ""
	}
}

// loginSecrets returns the credentials in the login file. A damaged one is for
// Codex to report.
func (c config) loginSecrets() []string {
	var login struct {
		Key    string `json:"OPENAI_API_KEY"`
		Tokens struct {
			ID      string `json:"id_token"`
			Access  string `json:"access_token"`
			Refresh string `json:"refresh_token"`
		}
	}
	data, _ := os.ReadFile(filepath.Join(c.dir, loginFile))
	_ = json.Unmarshal(data, &login)
	return []string{login.Key, login.Tokens.ID, login.Tokens.Access, login.Tokens.Refresh}
}

package codex

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// minTokenLife is how long a borrowed token must still be valid, as a pass cannot renew it.
const minTokenLife = 2 * time.Hour

// A loan is the token of a login that works only from the user's own CODEX_HOME.
// Codex there hands it out, and keeps the refresh token to itself.
type loan struct {
	Method string `json:"authMethod"`
	Token  string `json:"authToken"`
}

// borrow gets a token from Codex. It starts no conversation, so no instruction file is read.
func (r *Reviewer) borrow(ctx context.Context, folder *child.Folder) (loan, error) {
	r.borrowing.Lock() // a refresh token works once
	defer r.borrowing.Unlock()
	l, err := r.askForToken(ctx, folder, false)
	if expiry := l.claims().Expiry; err == nil && expiry != 0 && time.Until(time.Unix(expiry, 0)) < minTokenLife {
		l, err = r.askForToken(ctx, folder, true)
	}
	switch {
	case err != nil:
		return loan{}, child.NeedsUser("could not read its login (%s); %s", describe(err), loginAdvice)
	case l.Method == "":
		return loan{}, child.NeedsUser("not logged in; %s", loginAdvice)
	case l.Token == "" || l.variable() == "" && l.Method != "chatgpt":
		return loan{}, child.NeedsUser(`its %s login gave no token that a review can use; run `+"`codex login`"+
			` again, or first set cli_auth_credentials_store = "file" in config.toml`, l.Method)
	}
	return l, nil
}

func (r *Reviewer) askForToken(ctx context.Context, folder *child.Folder, refresh bool) (loan, error) {
	flags, err := configFlags(r.config.carried(), featuresOff(), table{"analytics": table{"enabled": false}})
	if err != nil {
		return loan{}, err
	}
	stdin, requests, err := os.Pipe()
	if err != nil {
		return loan{}, err
	}
	defer stdin.Close()
	defer requests.Close()
	const initializeID, questionID = 1, 2
	for _, request := range []table{
		{"id": initializeID, "method": "initialize", "params": table{"clientInfo": table{"name": "mergelens", "version": "1"}}},
		{"method": "initialized"},
		{"id": questionID, "method": "getAuthStatus", "params": table{"includeToken": true, "refreshToken": refresh}},
	} {
		if err := json.NewEncoder(requests).Encode(request); err != nil {
			return loan{}, err
		}
	}

	answer := response{Error: &struct{ Message string }{"it gave no answer"}}
	responses := &child.Events[response]{Handle: func(got response) {
		if got.ID == questionID || got.Error != nil {
			answer = got
			_ = requests.Close() // which ends the server, so it must not come sooner
		}
	}}
	env := r.Env.With(child.Env{"CODEX_HOME": r.config.dir})
	if err := folder.Run(ctx, append([]string{"app-server"}, flags...), env, stdin, responses); err != nil {
		return loan{}, err
	}
	if answer.Error != nil {
		return loan{}, errors.New(answer.Error.Message)
	}
	return answer.Result, nil
}

// A response is one from `codex app-server`.
type response struct {
	ID     int
	Result loan
	Error  *struct{ Message string }
}

// variable names the one in which Codex takes this kind of token, if there is one.
func (l loan) variable() string {
	return map[string]string{"apikey": "CODEX_API_KEY", "personalAccessToken": "CODEX_ACCESS_TOKEN"}[l.Method]
}

// lend gives the token to a Codex that runs in h.
func (l loan) lend(h *home, folder *child.Folder) error {
	h.borrowed = true
	folder.Mask(secret.New(l.Token))
	if name := l.variable(); name != "" {
		h.env[name] = l.Token
		return nil
	}
	h.lentFile = folder.Path(homeLogin)
	return folder.WriteJSON(homeLogin, table{
		"auth_mode": "chatgptAuthTokens", "last_refresh": time.Now().UTC(), // in this mode Codex tries no refresh
		"tokens": table{"id_token": l.Token, "access_token": l.Token, "refresh_token": "", "account_id": l.claims().Auth.Account},
	})
}

type claims struct {
	Expiry int64 `json:"exp"`
	Auth   struct {
		Account string `json:"chatgpt_account_id"`
	} `json:"https://api.openai.com/auth"`
}

// claims returns what a ChatGPT token says of itself. Any other says nothing.
func (l loan) claims() (c claims) {
	if parts := strings.Split(l.Token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &c)
	}
	return c
}

package providers

import (
	"context"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A ForgeKind describes one type of forge. Each provider's package exports its own.
type ForgeKind struct {
	Name    string           // as in account "NAME" "work" {}
	Title   string           // as a person calls it
	Account spec.AccountType // without what follows from Can
	Can     pr.Capabilities
	Page    string // what comes before the number in a pull request's URL
	// Lines is the form of the URL for lines of a file. It is zero for a forge without pages.
	Lines LinePage

	Scopes    []string                   // that a token needs
	TokenPage func(*spec.Account) string // where to create a token; not needed with a Tool
	GitUser   string                     // a second name under which git may keep the token
	Tool      *LoginTool                 // nil if git's credential helper keeps the token

	// Variables may supply the token of an account that no workspace declares.
	Variables []Variable
	// OtherVariables give other programs access to the forge. No reviewer may see
	// a variable of either list.
	OtherVariables []string

	// Connect returns the provider for an account's repositories. It contacts nothing.
	Connect func(*spec.Account, []*spec.Repository, secret.Getter) (Provider, error)
}

// A LoginTool is a forge's own program, which keeps its user's tokens.
type LoginTool struct {
	Program string
	Logins  func() []spec.Account
	Token   func(context.Context, *spec.Account) (secret.Value, error)
}

// A Variable usually holds a token. Since anyone can send a link, the token goes
// only to the one host that it is for.
type Variable struct {
	Name     string
	HostFrom []string // the variables that may name that host, or its URL
	Host     string   // where none of them does; empty for nowhere
}

// Logins lists the accounts that the forge's own program is logged in to.
func (k ForgeKind) Logins() []spec.Account {
	if k.Tool == nil {
		return nil
	}
	return k.Tool.Logins()
}

// TokenStore names where DefaultToken looks. It is empty for a forge without tokens.
func (k ForgeKind) TokenStore() string {
	switch {
	case k.Account.OnDisk:
		return ""
	case k.Tool != nil:
		return k.Tool.Program + "'s login"
	}
	return "git's credential helper"
}

// DefaultToken returns the token of an account that does not say where its token is.
// It never prompts.
func (k ForgeKind) DefaultToken(ctx context.Context, account *spec.Account) (secret.Value, error) {
	if k.Tool != nil {
		return k.Tool.Token(ctx, account)
	}
	_, token, ok := git.Login(ctx, account.BaseURL, account.User)
	if !ok && k.GitUser != "" {
		_, token, ok = git.Login(ctx, account.BaseURL, k.GitUser)
	}
	if !ok {
		return token, fmt.Errorf("git's credential helper has none; create one at %s with %s, "+
			"and name it in the account's token_env, token_file or token_command", k.TokenPage(account), k.NeededScopes())
	}
	return token, nil
}

// NeededScopes words the scopes for a sentence, as in "the scopes repo and read:org".
func (k ForgeKind) NeededScopes() string {
	last := len(k.Scopes) - 1
	if last < 1 {
		return "the scope " + strings.Join(k.Scopes, "")
	}
	return "the scopes " + strings.Join(k.Scopes[:last], ", ") + " and " + k.Scopes[last]
}

package github_test

import (
	"net/http"
	"testing"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/github"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		NewForge: func(t *testing.T) providertest.Forge {
			t.Helper()
			return githubtest.New(t)
		},
		Connect: func(_ providertest.Forge, account *spec.Account, token secret.Getter, transport http.RoundTripper) providers.Provider {
			return github.New(account, token, true, transport)
		},
		PageSize: 100,
	})
}

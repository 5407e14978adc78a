package gitea_test

import (
	"net/http"
	"testing"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/gitea"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

func TestMain(m *testing.M) {
	defer giteatest.Stop()
	m.Run()
}

func TestConformance(t *testing.T) {
	t.Parallel()
	providertest.Run(t, providertest.Subject{
		NewForge: func(t *testing.T) providertest.Forge {
			t.Helper()
			return giteatest.New(t)
		},
		Connect: func(_ providertest.Forge, account *spec.Account, token secret.Getter, transport http.RoundTripper) providers.Provider {
			return gitea.New(account, token, transport)
		},
		PageSize:       giteatest.PageSize,
		MayLackResolve: true,
		NoRunner:       true,
	})
}

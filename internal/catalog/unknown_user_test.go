package catalog_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

func TestAMissingTokenNamesNoUserThatIsNotKnown(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	base, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	missing := func(context.Context) (secret.Value, error) { return secret.Value{}, errors.New("it is not set") }
	for _, kind := range catalog.Forges() {
		if kind.Account.OnDisk {
			continue
		}
		for user, want := range map[string]string{spec.UnknownUser: "no token for your account at ", "alice": "no token for alice@"} {
			forge, err := kind.Connect(&spec.Account{Type: kind.Name, User: user, Host: base.Host, BaseURL: base}, nil, missing)
			if err == nil {
				_, err = forge.Whoami(t.Context())
			}
			if err == nil || !strings.Contains(err.Error(), want+base.Host) {
				t.Errorf("%s as %s: got %v, want %q", kind.Name, user, err, want+base.Host)
			}
		}
	}
}

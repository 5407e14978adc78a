package forgehttp_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

func TestALogIsReadFromItsEndAndARedirectLosesTheToken(t *testing.T) {
	t.Parallel()
	const line = "one of many lines\n"
	mux := http.NewServeMux()
	api := httptest.NewServer(mux)
	defer api.Close()
	storage := httptest.NewServer(http.RedirectHandler(api.URL+"/back", http.StatusFound))
	defer storage.Close()
	mux.Handle("/log", http.RedirectHandler(storage.URL, http.StatusFound))
	mux.HandleFunc("/back", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another host chose where the token went")
		}
		_, _ = io.WriteString(w, strings.Repeat(line, 3*forgehttp.MaxLog/len(line))+"the end\n")
	})
	client := forgehttp.NewClient(forgehttp.Options{
		API:   &url.URL{Scheme: "http", Host: api.Listener.Addr().String()},
		Token: func(context.Context) (secret.Value, error) { return secret.New("dummy"), nil },
	})
	text, cut, err := client.Log(t.Context(), "log")
	if err != nil || !cut || len(text) > forgehttp.MaxLog || !strings.HasPrefix(text, line) || !strings.HasSuffix(text, "the end\n") {
		t.Errorf("got %d bytes from %.30q, cut %t, %v", len(text), text, cut, err)
	}
}

package forgetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// Store serves a log from another host than the forge's, and returns its URL. The test
// fails if a request for it has a credential.
func Store(tb testing.TB, log string) string {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			tb.Error("forgetest: a token followed a redirect to the storage of logs")
		}
		_, _ = io.WriteString(w, log) // the client may have gone
	}))
	tb.Cleanup(server.Close)
	return server.URL + "/log?signature=1"
}

package forgehttp_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const token = "open-sesame"

func options(api string) forgehttp.Options {
	root, _ := url.Parse(api)
	return forgehttp.Options{
		API: root, Account: "me@forge",
		Token: func(context.Context) (secret.Value, error) { return secret.New(token), nil },
	}
}

// A forge answers in memory, so that tests can run on synctest's clock.
type forge struct {
	handler http.HandlerFunc
	asked   int
}

func (f *forge) RoundTrip(r *http.Request) (*http.Response, error) {
	f.asked++
	recorder := httptest.NewRecorder()
	f.handler(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func serve(handler http.HandlerFunc) (*forgehttp.Client, *forge) {
	f := &forge{handler: handler}
	opts := options("https://forge.invalid/api")
	opts.Base = f
	return forgehttp.NewClient(opts), f
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func do(ctx context.Context, c *forgehttp.Client, method string) error {
	_, err := c.Do(ctx, method, "thing", "in", new(string))
	return err
}

func wantError(t *testing.T, err error, kind providers.Kind, text string) {
	t.Helper()
	if providers.KindOf(err) != kind || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v of kind %d, want %q of kind %d", err, providers.KindOf(err), text, kind)
	}
}

func wantAsked(t *testing.T, f *forge, want int) {
	t.Helper()
	if f.asked != want {
		t.Fatalf("the forge got %d requests, want %d", f.asked, want)
	}
}

func TestRepliesAreSortedAndOnlyPassingFaultsRetried(t *testing.T) {
	for _, tt := range []struct {
		status int
		body   string
		kind   providers.Kind
		text   string
		tries  int
	}{
		{401, `{"message": "Bad credentials"}`, providers.Unauthorized, "(Bad credentials); give me@forge a valid token", 1},
		{403, `{"error": {"message": "No scope"}}`, providers.Refused, "(No scope)", 1},
		{404, `<html>`, providers.NotFound, "404 Not Found; check the name", 1},
		{422, `{"message": "No", "errors": ["a", {"message": "b"}, {"code": "c"}]}`, providers.Refused, `(No: a: b: {"code": "c"})`, 1},
		{502, ``, providers.Unavailable, "forge.invalid answered 502", 3},
		{200, `<html>`, providers.Unavailable, "any proxy", 1},
		{200, strings.Repeat(" ", forgehttp.MaxBody+1), providers.Refused, "too large", 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, f := serve(reply(tt.status, tt.body))
			wantError(t, do(t.Context(), c, http.MethodGet), tt.kind, tt.text)
			wantAsked(t, f, tt.tries)
			wantError(t, do(t.Context(), c, http.MethodPost), tt.kind, tt.text)
			wantAsked(t, f, tt.tries+1)
		})
	}
}

func TestAPostThatReadsIsRetriedWithItsBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := serve(nil)
		f.handler = func(w http.ResponseWriter, r *http.Request) {
			if f.asked == 1 {
				w.WriteHeader(http.StatusBadGateway)
			}
			_, _ = io.Copy(w, r.Body)
		}
		var out string
		if _, err := c.Do(forgehttp.AsRead(t.Context()), http.MethodPost, "graphql", "query", &out); err != nil || out != "query" {
			t.Errorf("got %q, %v", out, err)
		}
	})
}

func TestSilenceTimesOutOnce(t *testing.T) {
	for method, want := range map[string]time.Duration{http.MethodGet: 30 * time.Second, http.MethodPost: providers.WriteTimeout} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			start := time.Now()
			wantError(t, do(t.Context(), c, method), providers.Unavailable, "no answer from forge.invalid")
			if took := time.Since(start); took != want {
				t.Errorf("%s gave up after %v, want %v", method, took, want)
			}
		})
	}
}

func TestCancellationCanBeRecognized(t *testing.T) {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		ctx, cancel := context.WithCancel(t.Context())
		c, _ := serve(func(http.ResponseWriter, *http.Request) { cancel() })
		if err := do(ctx, c, method); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestARateLimitStopsRequestsUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const wait = 5 * time.Minute
		unix := func() string { return strconv.FormatInt(time.Now().Add(wait).Unix(), 10) }
		check := func(want time.Duration, limit http.HandlerFunc) {
			t.Helper()
			c, f := serve(limit)
			err := do(t.Context(), c, http.MethodGet)
			wantError(t, err, providers.RateLimited, "try again after")
			if e, _ := errors.AsType[*providers.Error](err); time.Until(e.RetryAt) != want {
				t.Errorf("waits %v, want %v", time.Until(e.RetryAt), want)
			}
			f.handler = reply(200, `"ok"`)
			time.Sleep(want - time.Second)
			wantError(t, do(t.Context(), c, http.MethodPost), providers.RateLimited, "rate limit")
			wantAsked(t, f, 1)
			time.Sleep(time.Second)
			if err := do(t.Context(), c, http.MethodGet); err != nil {
				t.Error(err)
			}
		}
		check(7*time.Second, reply(403, "", "Retry-After", "7"))
		check(wait, reply(429, "", "Retry-After", time.Now().Add(wait).UTC().Format(http.TimeFormat)))
		check(wait, reply(403, "", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", unix()))
		check(wait, reply(429, "", "RateLimit-Remaining", "0", "RateLimit-Reset", unix()))
		check(time.Minute, reply(403, `{"message": "A secondary rate limit"}`, "X-RateLimit-Remaining", "9", "X-RateLimit-Reset", unix()))
		check(time.Hour, reply(429, "", "Retry-After", "99999999"))
	})
}

func TestMessagesAreShortPlainAndWithoutCredentials(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("me:" + token))
	opts := options("https://forge.invalid")
	opts.Authorization = func(string) string { return "Basic " + encoded }
	opts.Base = &forge{handler: reply(400, `{"message": "`+token+`\n\u001b`+encoded+strings.Repeat(" long", 1000)+`"}`)}
	err := do(t.Context(), forgehttp.NewClient(opts), http.MethodGet)
	wantError(t, err, providers.Refused, "([redacted] [redacted] long")
	if len(err.Error()) > 600 {
		t.Errorf("the message has %d bytes", len(err.Error()))
	}
}

func TestNothingIsSentWithoutAToken(t *testing.T) {
	f := &forge{}
	opts := options("https://forge.invalid")
	opts.Base, opts.Token = f, func(context.Context) (secret.Value, error) { return secret.Value{}, errors.New("locked") }
	wantError(t, do(t.Context(), forgehttp.NewClient(opts), http.MethodGet), providers.Unauthorized, "no token for me@forge: locked")
	wantAsked(t, f, 0)
}

func TestOnlyAGetIsRedirectedAndOnlyWithinTheOrigin(t *testing.T) {
	moved := func(to string) (*forgehttp.Client, *forge) {
		return serve(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/new" {
				fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
				return
			}
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		})
	}
	c, f := moved("https://FORGE.invalid:443/new")
	wantError(t, do(t.Context(), c, http.MethodPost), providers.Refused, "redirect")
	wantAsked(t, f, 1)
	if got, err := forgehttp.Get[string](t.Context(), c, "old"); err != nil || got != "Bearer "+token {
		t.Errorf("got %q, %v", got, err)
	}

	for _, other := range []string{"http://forge.invalid", "https://forge.invalid:8443", "https://sub.forge.invalid"} {
		c, f := moved(other + "/new")
		wantError(t, do(t.Context(), c, http.MethodGet), providers.Refused, other)
		wantAsked(t, f, 1)
	}
}

func TestListFollowsLinksOnItsOwnHost(t *testing.T) {
	last := 2
	c, _ := serve(func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		if page < last {
			w.Header().Set("Link", fmt.Sprintf(`<https://inner.invalid/x?page=0>; rel="first", <https://inner.invalid/x?page=%d>; rel="next"`, page+1))
		}
		fmt.Fprintf(w, `["%s%s %d"]`, r.URL.Host, r.URL.Path, page)
	})
	got, err := forgehttp.List[string](t.Context(), c, "things?limit=1")
	want := []string{"forge.invalid/api/things 0", "forge.invalid/api/things 1", "forge.invalid/api/things 2"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}

	last = forgehttp.MaxPages
	_, err = forgehttp.List[string](t.Context(), c, "things")
	wantError(t, err, providers.Refused, "too many")
}

// net/http replays a request that meets a dead connection, if it may: the header
// here is its permission to.
func TestAWriteOnADroppedConnectionIsNotReplayed(t *testing.T) {
	var writes atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes.Add(1)
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, `"ok"`)
	}))
	defer server.Close()
	opts := options(server.URL)
	opts.Header = http.Header{"Idempotency-Key": {"1"}}
	c := forgehttp.NewClient(opts)
	if err := do(t.Context(), c, http.MethodGet); err != nil {
		t.Fatal(err)
	}
	wantError(t, do(t.Context(), c, http.MethodPost), providers.Unavailable, "no answer")
	if writes.Load() != 1 {
		t.Errorf("the write arrived %d times", writes.Load())
	}
}

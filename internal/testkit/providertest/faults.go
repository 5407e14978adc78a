package providertest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A RoundTripFunc is a function that serves as an http.RoundTripper.
type RoundTripFunc func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f RoundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func reply(status int, body string) *http.Response {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Body.WriteString(body)
	return w.Result()
}

// spoiling lets every request take effect, but replaces the reply to those that
// carry the text.
func spoiling(text string, spoil RoundTripFunc) RoundTripFunc {
	return func(req *http.Request) (*http.Response, error) {
		var sent bytes.Buffer
		if req.Body != nil {
			defer req.Body.Close()
			if _, err := sent.ReadFrom(req.Body); err != nil {
				return nil, err
			}
			req = req.Clone(req.Context())
			req.Body = io.NopCloser(bytes.NewReader(sent.Bytes()))
		}
		resp, err := http.DefaultTransport.RoundTrip(req)
		if err != nil || !strings.Contains(sent.String(), text) {
			return resp, err
		}
		resp.Body.Close()
		return spoil(req)
	}
}

// spoilers are the ways to lose the answer to a write.
func spoilers() map[string]RoundTripFunc {
	return map[string]RoundTripFunc{
		"Lost":   func(*http.Request) (*http.Response, error) { return nil, io.ErrUnexpectedEOF },
		"Failed": func(*http.Request) (*http.Response, error) { return reply(http.StatusBadGateway, ""), nil },
		"Redirected": func(req *http.Request) (*http.Response, error) {
			resp := reply(http.StatusTemporaryRedirect, "")
			resp.Header.Set("Location", req.URL.String())
			return resp, nil
		},
	}
}

func sendsWriteOnce(s *scene) {
	var want []string
	for summary, spoil := range spoilers() {
		_, err := s.through(spoiling(summary, spoil)).Submit(s.Context(), s.read(), pr.Text{Summary: summary})
		if providers.KindOf(err) == 0 {
			s.Errorf("%s: got %v, want a *providers.Error", summary, err)
		}
		want = append(want, summary)
		equal(s, "on the forge", each(s.pull.Published(), func(r Review) string { return r.Body }), want)
	}
}

func refusesWrongToken(s *scene) {
	for _, test := range []struct {
		name, user string
		token      secret.Getter
		want       providers.Kind
	}{
		{"the user in upper case", strings.ToUpper(s.forge.Account().User), fixed(s.forge.Token()), 0},
		{"another user's token", "someone-else", fixed(s.forge.Token()), providers.Unauthorized},
		{"a bad token", s.forge.Account().User, fixed(secret.New(rand.Text())), providers.Unauthorized},
		{"no token", s.forge.Account().User, func(context.Context) (secret.Value, error) {
			return secret.Value{}, errors.New("logged out")
		}, providers.Unauthorized},
	} {
		account := s.forge.Account()
		account.User = test.user
		_, err := s.subject.Connect(s.forge, account, test.token, http.DefaultTransport).Observe(s.Context(), s.query(providers.Requested))
		if providers.KindOf(err) != test.want || (err == nil) != (test.want == 0) {
			s.Errorf("%s: got %v of kind %d, want kind %d", test.name, err, providers.KindOf(err), test.want)
		}
	}
}

func hidesToken(s *scene) {
	p := s.read()
	for status, want := range map[int]providers.Kind{
		0:                              providers.Unavailable, // no reply at all
		http.StatusUnauthorized:        providers.Unauthorized,
		http.StatusTooManyRequests:     providers.RateLimited,
		http.StatusInternalServerError: providers.Unavailable,
	} {
		provider := s.through(RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			echo := fmt.Sprint("cannot handle ", req.Header)
			if status == 0 {
				return nil, errors.New(echo)
			}
			return reply(status, fmt.Sprintf(`{"message": %q}`, echo)), nil
		}))
		_, readErr := provider.Observe(s.Context(), s.query(providers.Requested))
		_, writeErr := provider.Submit(s.Context(), p, pr.Text{Summary: "Never sent."})
		for _, err := range []error{readErr, writeErr} {
			equal(s, fmt.Sprintf("kind of %q after status %d", err, status), providers.KindOf(err), want)
			if strings.Contains(err.Error(), s.forge.Token().Reveal()) {
				s.Errorf("the error after status %d holds the token", status)
			}
		}
	}
}

package snapshot_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

var (
	token  = rand.Text()
	login  = base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	header = "Basic " + login
)

// gitServer is git's own HTTP backend, for requests with just our header.
func gitServer(t *testing.T, dir string) http.Handler {
	t.Helper()
	program, err := exec.LookPath("git")
	must(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Join(r.Header.Values("Authorization"), ",") != header {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// bystander is a server that must get no request.
func bystander(t *testing.T) string {
	t.Helper()
	return serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another server got %s", r.URL) }))
}

func remote(url string) providers.Remote {
	return providers.Remote{URL: url + "/.git", Authorization: secret.New(header)}
}

func TestTokenGoesOnlyToTheRemote(t *testing.T) {
	src := change(t, nil, files{"a": "1\n"})
	url := serve(t, gitServer(t, src.Remote.URL))
	src.Remote = remote(url)
	userHome(t, fmt.Sprintf("[url %q]\ninsteadOf = %s\n[http]\nextraHeader = Authorization: other\n", bystander(t), url))
	cache := snapshot.Cache{Dir: t.TempDir()}
	equal(t, 1, len(fetchInto(t, cache, src).Files))

	must(t, filepath.WalkDir(cache.Dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), login) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
}

func TestFetchErrors(t *testing.T) {
	src := change(t, nil, files{"a": "1\n"})
	other := bystander(t)
	home := userHome(t, "[credential]\nhelper = \"!touch ~/asked\"\n[http]\nfollowRedirects = true\n")
	must(t, os.WriteFile(filepath.Join(home, "askpass"), []byte("#!/bin/sh\ntouch ~/asked\n"), 0o700))
	t.Setenv("SSH_ASKPASS", filepath.Join(home, "askpass"))

	for want, handler := range map[string]http.HandlerFunc{
		"302": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other+r.RequestURI, http.StatusFound)
		},
		"refused the credential": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"bad " + secret.Mask: func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, fmt.Sprintln("bad", header, login, token, "\x1b[2J"), http.StatusForbidden)
		},
		"unable to access": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"not our ref":      gitServer(t, gittest.New(t).Dir).ServeHTTP,
	} {
		src.Remote = remote(serve(t, handler))
		_, err := snapshot.Cache{Dir: t.TempDir()}.Fetch(t.Context(), src)
		if _, ok := errors.AsType[*snapshot.FetchError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want a FetchError with %q", err, want)
		}
		if text := err.Error(); strings.Contains(text, token) || strings.Contains(text, login) || strings.Contains(text, "\x1b") {
			t.Errorf("unsafe error: %q", text)
		}
	}
	if _, err := os.Stat(filepath.Join(home, "asked")); err == nil {
		t.Error("git asked for another credential")
	}
}

func TestBadRemotes(t *testing.T) {
	t.Parallel()
	src, url := change(t, nil, nil), bystander(t)
	for _, bad := range []providers.Remote{
		{URL: ""},
		{URL: "--help"},
		{URL: "relative/path"},
		{URL: strings.Replace(url, "http", "git", 1)},
		{URL: strings.Replace(url, "//", "//user:"+token+"@", 1)},
		{URL: url, Authorization: secret.New("Bearer " + token + "\r\nX: y")},
	} {
		src.Remote = bad
		_, err := snapshot.Cache{Dir: t.TempDir()}.Fetch(t.Context(), src)
		if err == nil || !strings.HasPrefix(err.Error(), "cannot fetch") || strings.Contains(err.Error(), token) {
			t.Errorf("remote %q: %v", bad.URL, err)
		}
	}
}

func TestUsersProxy(t *testing.T) {
	src := change(t, nil, files{"a": "1\n"})
	proxy, url := serve(t, gitServer(t, src.Remote.URL)), bystander(t)
	userHome(t, fmt.Sprintf("[http %q]\nproxy = %s\n", url, proxy))
	src.Remote = remote(url)
	equal(t, 1, len(fetch(t, src).Files))
}

func TestUsersCertificateAuthority(t *testing.T) {
	src := change(t, nil, files{"a": "1\n"})
	server := httptest.NewTLSServer(gitServer(t, src.Remote.URL))
	defer server.Close()
	src.Remote = remote(server.URL)
	userHome(t, "")
	if _, err := (snapshot.Cache{Dir: t.TempDir()}).Fetch(t.Context(), src); err == nil {
		t.Error("an unknown certificate was accepted")
	}

	home := userHome(t, "[http]\nsslCAInfo = ~/ca.pem\n")
	must(t, os.WriteFile(filepath.Join(home, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	equal(t, 1, len(fetch(t, src).Files))
}

type countingWriter struct {
	http.ResponseWriter

	sent *atomic.Int64
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.sent.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}

func TestNothingIsDownloadedTwice(t *testing.T) {
	userHome(t, "")
	var noise strings.Builder
	for range 10_000 {
		noise.WriteString(rand.Text())
	}
	repo := gittest.New(t)
	src := source(repo, repo.Commit("base", files{"big": noise.String()}), repo.Commit("head", files{"a": "1\n"}))
	var sent atomic.Int64
	backend := gitServer(t, repo.Dir)
	src.Remote = remote(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		backend.ServeHTTP(countingWriter{w, &sent}, r)
	})))
	cache := snapshot.Cache{Dir: t.TempDir()}
	fetchInto(t, cache, src)
	first := sent.Swap(0)

	repo.Commit("push", files{"a": "2\n"})
	src.Head = repo.Commit("push", files{"a": "3\n"})
	fetchInto(t, cache, src)
	if second := sent.Load(); second*20 > first {
		t.Errorf("the first fetch took %d bytes, and one after a small push %d", first, second)
	}
}

package dependency

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// A server is a registry on the loopback that has some pages and notes every request.
type server struct {
	url   string
	mu    sync.Mutex
	pages files
	asked []string // each a path and its credentials
}

func newServer(t *testing.T, pages files) *server {
	t.Helper()
	s := &server{pages: pages}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = append(s.asked, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Authorization")))
		page, ok := s.pages[r.URL.Path]
		switch target, moved := strings.CutPrefix(page, "see "); {
		case !ok:
			http.NotFound(w, r)
		case moved:
			http.Redirect(w, r, target, http.StatusFound)
		default:
			fmt.Fprint(w, strings.ReplaceAll(page, "{self}", "http://"+r.Host))
		}
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func (s *server) requests() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.asked, ", ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tarball(t *testing.T, content files, links ...*tar.Header) string {
	t.Helper()
	var b bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	w := tar.NewWriter(zipped)
	for name, text := range content {
		must(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644}))
		_, err := w.Write([]byte(text))
		must(t, err)
	}
	for _, link := range links {
		must(t, w.WriteHeader(link))
	}
	must(t, w.Close())
	must(t, zipped.Close())
	return b.String()
}

func zipOf(t *testing.T, content files) string {
	t.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, text := range content {
		f, err := w.Create(name)
		must(t, err)
		_, err = f.Write([]byte(text))
		must(t, err)
	}
	must(t, w.Close())
	return b.String()
}

func sha(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

// user returns the environment of a user with these files in their home.
func user(t *testing.T, settings files, variables ...string) Environment {
	t.Helper()
	dir := t.TempDir()
	for name, text := range settings {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return append(Environment{"HOME=" + dir, "GOENV=" + filepath.Join(dir, "goenv")}, variables...)
}

func pinsOf(t *testing.T, all files) Pins {
	t.Helper()
	var pins Pins
	for file := range all {
		if parserFor(file) != nil {
			pins.add(all, file)
		}
	}
	if len(pins.Problems) > 0 {
		t.Fatal(pins.Problems)
	}
	return pins
}

// content returns all files of a package as path=text.
func content(t *testing.T, c Cache, p Pin) (string, error) {
	t.Helper()
	source, err := c.Open(t.Context(), p)
	if err != nil {
		return "", err
	}
	defer source.Close()
	var all []string
	for _, path := range source.Paths() {
		data, err := source.Read(path)
		if err != nil {
			return "", err
		}
		all = append(all, path+"="+string(data))
	}
	return strings.Join(all, " "), nil
}

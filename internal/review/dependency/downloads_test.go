package dependency

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestADownloadOutlivesTheCallThatStartedIt(t *testing.T) {
	t.Parallel()
	archive, release := tarball(t, files{"package/a": "code"}), make(chan struct{})
	var requests atomic.Int32
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		<-release
		fmt.Fprint(w, archive)
	}))
	defer s.Close()
	c, p := Cache{Dir: t.TempDir(), Env: user(t, nil, "npm_config_registry="+s.URL)}, Pin{Ecosystem: NPM, Name: "a", Version: "1"}
	var d Downloads
	for range 2 {
		if _, err := d.Open(t.Context(), c, p, time.Millisecond); !errors.Is(err, ErrDownloading) {
			t.Errorf("got %v while the registry is silent", err)
		}
	}
	close(release)
	source, err := d.Open(t.Context(), c, p, time.Minute)
	must(t, err)
	defer source.Close()
	if len(source.Paths()) != 1 || requests.Load() != 1 {
		t.Errorf("got %q after %d requests", source.Paths(), requests.Load())
	}
}

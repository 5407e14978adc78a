package checks_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// private is a server on the loopback that the environment does not name. The
// test fails if anything reaches it.
func private(t *testing.T) *httptest.Server {
	t.Helper()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(func() {
		server.Close()
		if n := requests.Load(); n > 0 {
			t.Errorf("the private server got %d requests", n)
		}
	})
	return server
}

func TestAPackageFromAPrivateAddressIsRefused(t *testing.T) {
	needs(t, "npm")
	registry(t) // on the same host, at another port
	server := private(t)
	for kind, want := range map[string]string{"dependencies": "install not_run", "optionalDependencies": "install passed"} {
		j := job(t, files{"check.js": "require('secret')\n"}, files{
			"package.json": fmt.Sprintf(`{%q: {"secret": "%s/x.tgz"}, "scripts": {"test": "node check.js"}}`, kind, server.URL),
		})
		j.Settings.Lint.Skip = true
		report := run(t, j)
		expect(t, report, want, "test not_run")
		contains(t, report.Checks[0].Output, "mergelens refused "+server.Listener.Addr().String())
		contains(t, report.Checks[1].Why, "was refused "+server.Listener.Addr().String())
	}
}

func TestInstallCannotGoAroundTheProxy(t *testing.T) {
	needs(t, "python3")
	j := script(t, "true")
	j.Settings.Install.Command = listen(t, "tcp", "127.0.0.1:0")
	report := run(t, j)
	expect(t, report, "install not_run", "test passed")
	contains(t, report.Checks[0].Output, "ConnectionRefusedError")
}

// Go never asks a proxy for an address on the loopback.
func TestGoInstallsFromARegistryOnTheLoopback(t *testing.T) {
	needs(t, "go")
	const manifest = "module example.test/dep\n"
	mux := http.NewServeMux()
	mux.HandleFunc("/example.test/dep/@v/v1.0.0.info", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"Version": "v1.0.0"}`) })
	mux.HandleFunc("/example.test/dep/@v/v1.0.0.mod", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, manifest) })
	mux.HandleFunc("/example.test/dep/@v/v1.0.0.zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		file, err := archive.Create("example.test/dep@v1.0.0/go.mod")
		if err != nil {
			t.Error(err)
			return
		}
		fmt.Fprint(file, manifest)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	j := job(t, files{"go.mod": "module example.test/app\n\ngo 1.22\n\nrequire example.test/dep v1.0.0\n"}, files{"a.txt": "a\n"})
	j.Settings.Test.Command, j.Settings.Lint.Skip = `test -f "$HOME/go/pkg/mod/example.test/dep@v1.0.0/go.mod"`, true
	j.Settings.Build.Skip = true
	t.Setenv("GOPROXY", server.URL)
	t.Setenv("GOSUMDB", "off")
	expect(t, run(t, j), "install passed", "test passed")
}

// The container's client is a stand-in, which only says whether it was asked for a network.
func TestAContainerHasNoNetworkUnlessAsked(t *testing.T) {
	needs(t)
	const client = `#!/bin/sh
for word; do case $word in --volume=*:/sandbox/src) word=${word#*=}; : >"${word%:*}/written";; esac; done
case "$*" in *--network=none*download) exit 1;; esac
`
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "podman"), []byte(client), 0o700))
	j := script(t, "true")
	j.Settings.Image, j.Settings.Install.Command = "node:22", "download"
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	report := run(t, j)
	expect(t, report, "install not_run", "test passed")
	contains(t, report.Checks[0].Why, "image_network")

	j.Settings.ImageNetwork = true
	expect(t, run(t, j), "install passed", "test passed")
}

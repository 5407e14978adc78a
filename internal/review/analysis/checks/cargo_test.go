package checks_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
)

func TestCargoInstallsFromARegistryThatTheEnvironmentNames(t *testing.T) {
	needs(t, "cargo")
	var crate bytes.Buffer
	packed := gzip.NewWriter(&crate)
	archive := tar.NewWriter(packed)
	must(t, archive.AddFS(fstest.MapFS{
		"shop-1.0.0/Cargo.toml": {Data: []byte("[package]\nname = \"shop\"\nversion = \"1.0.0\"\n"), Mode: 0o644},
		"shop-1.0.0/src/lib.rs": {Mode: 0o644},
		"shop-1.0.0":            {Mode: fs.ModeDir | 0o755},
		"shop-1.0.0/src":        {Mode: fs.ModeDir | 0o755},
	}))
	must(t, errors.Join(archive.Close(), packed.Close()))
	mux := http.NewServeMux()
	mux.HandleFunc("/config.json", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{"dl": "http://%s"}`, r.Host) })
	mux.HandleFunc("/sh/op/shop", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"name": "shop", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256(crate.Bytes()))
	})
	mux.HandleFunc("/shop/1.0.0/download", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, &crate) })
	server := httptest.NewServer(mux)
	defer server.Close()

	j := job(t, files{"src/lib.rs": "\n"}, files{
		"Cargo.toml": "[package]\nname = \"app\"\nversion = \"1.0.0\"\n[dependencies]\nshop = { version = \"1\", registry = \"corp\" }\n",
	})
	j.Settings.Test.Command, j.Settings.Lint.Skip = "cargo tree | grep shop", true
	t.Setenv("CARGO_REGISTRIES_CORP_INDEX", "sparse+"+server.URL+"/")
	expect(t, run(t, j), "install passed", "build passed", "test passed")
}

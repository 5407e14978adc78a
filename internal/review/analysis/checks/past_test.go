package checks_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// releases is an npm registry with two versions of shop. The second is later than any commit.
func releases(t *testing.T) {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/shop", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"name": "shop", "dist-tags": {"latest": "1.1.0"},
			"time": {"1.0.0": "1990-01-01T00:00:00Z", "1.1.0": "2990-01-01T00:00:00Z"}, "versions": {
			"1.0.0": {"name": "shop", "version": "1.0.0", "dist": {"tarball": "http://%[1]s/archive/1.0.0"}},
			"1.1.0": {"name": "shop", "version": "1.1.0", "dist": {"tarball": "http://%[1]s/archive/1.1.0"}}}}`, r.Host)
	})
	mux.HandleFunc("/archive/{version}", func(w http.ResponseWriter, r *http.Request) {
		manifest := fmt.Sprintf(`{"name": "shop", "version": %q}`, r.PathValue("version"))
		zipped := gzip.NewWriter(w)
		archive := tar.NewWriter(zipped)
		err := archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(manifest))})
		_, writeErr := io.WriteString(archive, manifest)
		if err := errors.Join(err, writeErr, archive.Close(), zipped.Close()); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("npm_config_registry", server.URL)
}

func TestAPastChangeInstallsNoLaterRelease(t *testing.T) {
	needs(t, "npm")
	releases(t)
	for past, version := range map[bool]string{false: "1.1.0", true: "1.0.0"} {
		j := job(t, files{"package.json": `{"name": "shop", "devDependencies": {"shop": "^1.0.0"}}`}, files{"a.txt": "a\n"})
		j.Past, j.Settings.Lint.Skip, j.Settings.Test.Command = past, true, "grep -F "+version+" node_modules/shop/package.json"
		expect(t, run(t, j), "install passed", "test passed")
	}
}

func TestAPastChangeGetsNoNetworkForAnInstallThatTakesNoDate(t *testing.T) {
	needs(t)
	t.Parallel()
	for lockFile, want := range map[string]string{"Cargo.lock": "the dependencies could not be installed", "other": "a later release of the project"} {
		j := job(t, files{"Cargo.toml": "[package]\nname = \"shop\"\n", lockFile: "\n"}, files{"a.txt": "a\n"})
		j.Past, j.Settings.Install.Command, j.Settings.Test.Command = true, "false", "true"
		j.Settings.Build.Skip, j.Settings.Lint.Skip = true, true
		contains(t, run(t, j).Checks[0].Why, want)
	}
}

// A plugin that the tests need depends on the project, so pip downloads its newest release.
func TestAPastChangeKeepsNoReleaseThatPipInstalled(t *testing.T) {
	needs(t, "python3")
	index(t)
	for name, want := range map[string]string{"core": "no copy", "other": "site-packages/core.py"} {
		j := job(t, files{"pyproject.toml": "[project]\nname = '" + name + "'\ndependencies = ['plugin']\n"}, files{"a.txt": "a\n"})
		j.Past, j.Settings.Lint.Skip, j.Settings.Test.Command = true, true, "grep -rlsF 'def add(a, b): return a - b' ~ || echo no copy"
		report := run(t, j)
		expect(t, report, "install passed", "test passed")
		contains(t, report.Checks[1].Output, want)
	}
}

func TestAPastChangeWhoseNameIsComputedGetsNoNetwork(t *testing.T) {
	needs(t, "python3")
	index(t)
	j := job(t, files{"setup.py": "setup(name=read_name(), install_requires=['plugin'])\n"}, files{"a.txt": "a\n"})
	j.Settings.Lint.Skip, j.Settings.Test.Command = true, "true"
	expect(t, run(t, j), "install passed", "test passed")
	j.Past = true
	contains(t, run(t, j).Checks[0].Why, "a later release of the project")
}

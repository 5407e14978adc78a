package dependency

import (
	"archive/tar"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// This test only chooses registries, and sends no request.
func TestAPrivatePackageIsNotNamedToAPublicRegistry(t *testing.T) {
	t.Parallel()
	module := files{"go.mod": "module github.com/acme/app\nrequire corp.test/lib v1.0.0\n"}
	sibling := files{"go.mod": "module github.com/acme/app\nrequire github.com/acme/lib v1.0.0\n"}
	const pnpm = "packages:\n  '@corp/a@1.0.0':\n    resolution: {integrity: sha512-y}\n"
	resolved := func(url string) files {
		return files{"package-lock.json": `{"packages": {"node_modules/a": {"version": "1.0.0", "resolved": "` + url + `"}}}`}
	}
	for name, c := range map[string]struct {
		repo, home      files
		variables, want string
	}{
		"a public module":      {module, nil, "", "https://proxy.golang.org"},
		"pip's no-index":       {files{"requirements.txt": "a==1\n"}, nil, "PIP_NO_INDEX=1", ""},
		"GOPRIVATE":            {module, nil, "GOPRIVATE=*.test", ""},
		"go env -w":            {module, files{"goenv": "GONOPROXY=corp.test\r\n"}, "", ""},
		"a private proxy":      {module, nil, "GOPRIVATE=corp.test GONOPROXY=none GOPROXY=https://go.test,proxy.golang.org,direct", "https://go.test"},
		"GOPROXY=off":          {module, nil, "GOPROXY=off", ""},
		"the same owner":       {sibling, nil, "", ""},
		"declared public":      {sibling, nil, "GOPRIVATE=corp.test", "https://proxy.golang.org"},
		"the user's scope":     {files{"pnpm-lock.yaml": pnpm}, files{".npmrc": "@corp:registry=https://npm.test/\n"}, "", "https://npm.test"},
		"a missing variable":   {files{"pnpm-lock.yaml": pnpm}, files{".npmrc": "@corp:registry=${CORP}\n"}, "", ""},
		"the project's scope":  {files{"pnpm-lock.yaml": pnpm, "package.json": `{"name": "@corp/app"}`}, nil, "", ""},
		"the project's .npmrc": {files{"web/pnpm-lock.yaml": pnpm, ".npmrc": "@corp:registry=https://npm.test/\n"}, nil, "", ""},
		"the project's yarnrc": {files{"pnpm-lock.yaml": pnpm, ".yarnrc.yml": "npmScopes:\n  corp:\n    npmRegistryServer: https://npm.test\n"}, nil, "", ""},
		"resolved elsewhere":   {resolved("https://npm.test/a/-/a-1.0.0.tgz"), nil, "", ""},
		"resolved at home":     {resolved("https://npm.test/x/a/-/a-1.0.0.tgz"), nil, "npm_config_registry=https://npm.test/r", "https://npm.test/r"},
		"a mirror":             {resolved("https://registry.npmjs.org/a/-/a-1.0.0.tgz"), nil, "NPM_CONFIG_REGISTRY=https://npm.test", "https://npm.test"},
		"a name with a path":   {files{"package-lock.json": `{"packages": {"node_modules/a": {"name": "../admin", "version": "1.0.0"}}}`}, nil, "", ""},
		"an included index":    {files{"app/requirements.txt": "-r ../requirements.txt\na==1\n", "requirements.txt": "--extra-index-url https://py.test/simple\n"}, nil, "", ""},
		"uv's own index":       {files{"uv.lock": "[[package]]\nname='a'\nversion='1'\nsource={registry='https://py.test/simple'}\n"}, nil, "PIP_INDEX_URL=https://pypi.org/simple UV_INDEX=corp=https://py.test/simple", "https://py.test/simple"},
		"pip.conf":             {files{"requirements.txt": "a==1\n"}, files{".pip/pip.conf": "[global]\nindex-url = https://pypi.org/simple\nextra-index-url =\n  https://py.test/a\n  https://py.test/b\n"}, "", "https://py.test/a https://py.test/b https://pypi.org/simple"},
		"an index on disk":     {files{"requirements.txt": "a==1\n"}, nil, "PIP_EXTRA_INDEX_URL=file:///wheels", ""},
		"a lost password":      {module, nil, "GOPROXY=https://" + withheld + "@go.test,proxy.golang.org", ""},
		"a password in .netrc": {module, files{".netrc": "machine go.test login me password pw"}, "GOPROXY=https://" + withheld + "@go.test", "https://go.test"},
		"another crate index":  {files{"Cargo.lock": "[[package]]\nname='a'\nversion='1.0.0'\nsource='sparse+https://crates.test/'\n"}, nil, "", ""},
		"the user's crates":    {files{"Cargo.lock": "[[package]]\nname='a'\nversion='1.0.0'\nsource='sparse+https://crates.test/'\n"}, nil, "CARGO_REGISTRIES_CORP_INDEX=sparse+https://crates.test/", "https://crates.test"},
	} {
		found, err := user(t, c.home, strings.Fields(c.variables)...).registries(pinsOf(t, c.repo).All[0])
		var urls []string
		for _, r := range found {
			urls = append(urls, r.url)
		}
		if got := strings.Join(urls, " "); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestEachKindOfRegistry(t *testing.T) {
	t.Parallel()
	archive, wheel := tarball(t, files{"top/lib/a": "code"}, &tar.Header{Typeflag: tar.TypeSymlink, Name: "top/lib/up", Linkname: ".."}), zipOf(t, files{"lib/a": "code"})
	storage := newServer(t, files{"/blob": archive})
	s := newServer(t, files{
		"/go/a.test/!mod/@v/v1.0.0.zip": zipOf(t, files{"a.test/Mod@v1.0.0/lib/a": "code"}),
		"/npm/@s/a":                     `{"versions": {"1.0.0": {"dist": {"tarball": "{self}/download"}}}}`,
		"/download":                     "see " + storage.url + "/blob",
		"/simple/a-b/": `<a href="/no/a_b-1.0.1-py3-none-any.whl">x</a><a href="../../a-b-1.0.tar.gz#sha256=` + sha(archive)[7:] + `">x</a>
			<a data-x="&gt;3" href="/a_b-1.0-py3-none-any.whl#sha256=` + sha(wheel)[7:] + `">x</a>`,
		"/a-b-1.0.tar.gz": archive, "/a_b-1.0-py3-none-any.whl": wheel,
		"/crates/config.json": `{"dl": "{self}/dl"}`, "/dl/a/1.0.0/download": archive,
	})
	env := user(t, files{
		".npmrc":                  "@s:registry=" + s.url + "/npm/\n" + npmKey(s.url) + "/:_authToken=${TOKEN}\n",
		".netrc":                  "machine other.test login x password y\nmachine 127.0.0.1\n login me\n password pw\n",
		".cargo/config.toml":      "[source.crates-io]\nreplace-with = 'corp'\n[registries.corp]\nindex = 'sparse+" + s.url + "/crates/'\n",
		".cargo/credentials.toml": "[registries.corp]\ntoken = 'cargo-key'\n",
	}, "TOKEN=npm-key", "GOPROXY="+s.url+"/empty,"+s.url+"/go", "PIP_INDEX_URL="+strings.Replace(s.url, "//", "//u:p@", 1)+"/simple")
	c := Cache{Dir: t.TempDir(), Env: env}
	for _, p := range []Pin{
		{Ecosystem: Go, Name: "a.test/Mod", Version: "v1.0.0"},
		{Ecosystem: NPM, Name: "@s/a", Version: "1.0.0", hashes: []string{sha(archive)}},
		{Ecosystem: PyPI, Name: "A_b", Version: "1.0.0"},
		{Ecosystem: PyPI, Name: "A_b", Version: "1.0", hashes: []string{sha(archive)}},
		{Ecosystem: Cargo, Name: "a", Version: "1.0.0", origin: cratesIO, hashes: []string{sha(archive)}},
	} {
		if got, err := content(t, c, p); got != "lib/a=code" {
			t.Errorf("%s: got %q and %v", p, got, err)
		}
		p.hashes = []string{sha("other")}
		if _, err := content(t, c, p); !errors.Is(err, errWrongHash) {
			t.Errorf("%s with a wrong hash: got %v", p, err)
		}
	}
	for _, want := range []string{"v1.0.0.zip Basic bWU6cHc=", "/download Bearer npm-key", "any.whl Basic dTpw", "tar.gz Basic dTpw", "/download cargo-key"} {
		if !strings.Contains(s.requests(), want) {
			t.Errorf("no %q in %s", want, s.requests())
		}
	}
	if got := storage.requests(); got != "/blob, /blob" {
		t.Errorf("the other host must get no credentials, got %s", got)
	}
}

func TestOnlyAPublicPackageGoesPastAnIndexThatFails(t *testing.T) {
	t.Parallel()
	first := newServer(t, files{"/a/": "see /a/"})
	second := newServer(t, files{"/a/": `<a href="/a-1.tar.gz">`, "/a-1.tar.gz": tarball(t, files{"a-1/a": "code"})})
	c := Cache{Dir: t.TempDir(), Env: user(t, nil, "PIP_EXTRA_INDEX_URL="+first.url, "PIP_INDEX_URL="+second.url)}
	p := Pin{Ecosystem: PyPI, Name: "a", Version: "1"}
	if _, err := content(t, c, p); !errors.Is(err, errUnreachable) || second.requests() != "" {
		t.Errorf("got %v, and the second index was asked for %q", err, second.requests())
	}
	p.origin = pypi
	if got, err := content(t, c, p); got != "a=code" {
		t.Errorf("got %q and %v", got, err)
	}
}

func refuses(t *testing.T, ecosystem Ecosystem, archive string, want error) {
	t.Helper()
	s := newServer(t, files{"/a.test/-/a.test-v1.0.0.tgz": archive, "/a.test/@v/v1.0.0.zip": archive})
	c := Cache{Dir: t.TempDir(), Env: user(t, nil, "GOPROXY="+s.url, "npm_config_registry="+s.url)}
	if _, err := content(t, c, Pin{Ecosystem: ecosystem, Name: "a.test", Version: "v1.0.0"}); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
	if left, _ := os.ReadDir(c.Dir); len(left) > 0 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestAnArchiveThatEscapesIsRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"package/../../x", "/x", `package\..\..\x`, "C:/x"} {
		refuses(t, NPM, tarball(t, files{name: "x"}), errEscapes)
		refuses(t, Go, zipOf(t, files{name: "x"}), errEscapes)
	}
	refuses(t, Go, zipOf(t, files{"b.test@v1.0.0/x": "x"}), errEscapes)
	refuses(t, NPM, tarball(t, nil, &tar.Header{Typeflag: tar.TypeSymlink, Name: "package/x", Linkname: "../../x"}), errEscapes)
}

func TestAnArchiveThatSwellsIsRefused(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	zeros := string(make([]byte, 2*freeUnpacked))
	refuses(t, NPM, tarball(t, files{"package/x": zeros}), errSwells)
	refuses(t, Go, zipOf(t, files{"a.test@v1.0.0/x": zeros}), errSwells)
}

func TestTheCache(t *testing.T) {
	t.Parallel()
	archive := tarball(t, files{"package/a": "code"})
	s := newServer(t, files{"/a/-/a-1.tgz": archive, "/a/-/a-2.tgz": archive})
	c := Cache{Dir: t.TempDir(), Env: user(t, nil, "npm_config_registry="+s.url)}
	read := func(version string) (downloaded bool) {
		before := s.requests()
		if got, err := content(t, c, Pin{Ecosystem: NPM, Name: "a", Version: version}); got != "a=code" {
			t.Errorf("got %q and %v", got, err)
		}
		return s.requests() != before
	}
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { read("1") })
	}
	runs.Wait()
	cached, _ := filepath.Glob(filepath.Join(c.Dir, "*"))
	if len(cached) != 1 || read("1") {
		t.Fatalf("want one zip that is used again, got %v", cached)
	}
	must(t, os.WriteFile(cached[0], []byte("damaged"), 0o600))
	if !read("1") || !read("2") {
		t.Error("a damaged zip and another version must be downloaded")
	}
	must(t, os.Chtimes(cached[0], time.Time{}, time.Now().Add(-time.Hour)))
	info, err := os.Stat(cached[0])
	must(t, err)
	c.trim(info.Size())
	if read("2") || !read("1") {
		t.Error("only the older zip must be removed")
	}
}

func TestVariablesHoldNoCredentials(t *testing.T) {
	t.Parallel()
	got := strings.Join(Variables([]string{
		"PIP_EXTRA_INDEX_URL=https://me:p@ss@a.test/simple?key=k https://b.test", "GOPRIVATE=?.test", "GOPROXY=",
		"CARGO_REGISTRIES_CORP_TOKEN=k", "UV_INDEX_CORP_PASSWORD=k", "npm_config_userconfig=/npmrc",
	}), ";")
	if want := "PIP_EXTRA_INDEX_URL=https://credentials-withheld@a.test/simple https://b.test;GOPRIVATE=?.test;npm_config_userconfig=/npmrc"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

package dependency

import (
	"fmt"
	"strings"
	"testing"
)

func TestLockFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, want string }{
		{
			"go.mod", "module m\nrequire (\na.test/a v1.0.0\nb.test/b v1.0.0\nc.test/c v1.0.0\n)\nreplace b.test/b => f.test/b v1.1.0\nreplace c.test/c => ../c\n",
			"go:a.test/a@v1.0.0; go:c.test/c local; go:f.test/b@v1.1.0 as b.test/b",
		},
		{
			"package-lock.json", `{"packages": {"": {"name": "app"}, "node_modules/@s/a": {"version": "2.0.0", "integrity": "sha1-x sha512-y"},
			"node_modules/b/node_modules/@s/a": {"version": "3.0.0"}, "node_modules/old": {"name": "b", "version": "1.0.0"},
			"node_modules/g": {"version": "1.0.0", "resolved": "git+ssh://git@forge.test/g.git"}, "node_modules/w": {"resolved": "packages/w", "link": true}}}`,
			"npm:@s/a@2.0.0 sha512-y; npm:@s/a@3.0.0; npm:b@1.0.0 as old; npm:g local; npm:w local",
		},
		{
			"npm-shrinkwrap.json", `{"dependencies": {"a": {"version": "npm:b@1.0.0", "dependencies": {"c": {"version": "2.0.0", "integrity": "sha1-x"}}}}}`,
			"npm:b@1.0.0 as a; npm:c@2.0.0 sha1-x",
		},
		{"yarn.lock", `# yarn lockfile v1

"@s/a@^1.0.0", "@s/a@^1.1.0":
  version "1.2.0"
  resolved "https://registry.yarnpkg.com/@s/a/-/a-1.2.0.tgz#ab"
  dependencies:
    version "^9"

"old@npm:b@^2":
  version "2.0.0"
  integrity sha512-y
`, "npm:@s/a@1.2.0 sha1:ab; npm:b@2.0.0 as old sha512-y"},
		{"yarn.lock", `__metadata:
  version: 8

"@s/a@npm:^1.0.0, @s/a@npm:^1.1.0":
  version: 1.2.0
  resolution: "@s/a@npm:1.2.0"
  checksum: 10c0/ab

"app@workspace:.":
  version: 0.0.0-use.local
  resolution: "app@workspace:."
`, "npm:@s/a@1.2.0; npm:app local"},
		{
			"pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages:\n  '@s/a@1.0.0':\n    resolution: {integrity: sha512-y}\n  g@https://forge.test/g.tgz:\n    resolution: {tarball: 'https://forge.test/g.tgz'}\n",
			"npm:@s/a@1.0.0 sha512-y; npm:g local",
		},
		{"pnpm-lock.yaml", "lockfileVersion: '6.0'\npackages:\n  /a@1.0.0(b@2.0.0):\n    resolution: {integrity: sha512-y}\n", "npm:a@1.0.0 sha512-y"},
		{"pnpm-lock.yaml", "lockfileVersion: 5.4\npackages:\n  /@s/a/1.0.0_b@2.0.0:\n    resolution: {integrity: sha512-y}\n", "npm:@s/a@1.0.0 sha512-y"},
		{"uv.lock", `[[package]]
name = "a"
version = "1.0"
source = { registry = "https://pypi.org/simple" }
sdist = { url = "x", hash = "sha256:s" }
wheels = [{ url = "x", hash = "sha256:w" }]
[[package]]
name = "app"
source = { editable = "." }
`, "pypi:a@1.0 sha256:w sha256:s; pypi:app local"},
		{
			"poetry.lock", "[[package]]\nname = 'a'\nversion = '1.0'\nfiles = [{file = 'x', hash = 'sha256:w'}]\n[[package]]\nname = 'g'\nversion = '2'\n[package.source]\ntype = 'git'\n",
			"pypi:a@1.0 sha256:w; pypi:g@2 local",
		},
		{"Pipfile.lock", `{"default": {"a": {"version": "==1.0", "hashes": ["sha256:w"]}}, "develop": {"g": {"git": "x"}}}`, "pypi:a@1.0 sha256:w; pypi:g local"},
		{"requirements/dev.txt", "a[x] == 1.0 ; python_version > '3' \\\n  --hash=sha256:w\nb>=1\nc==1.*\n# d==1\nE_f==2.0rc1 # why\n", "pypi:E_f@2.0rc1; pypi:a@1.0 sha256:w"},
		{
			"Cargo.lock", "[[package]]\nname = 'a'\nversion = '1.0.0'\nsource = 'registry+https://github.com/rust-lang/crates.io-index'\nchecksum = 'ab'\n[[package]]\nname = 'app'\nversion = '0.1.0'\n",
			"cargo:a@1.0.0 sha256:ab; cargo:app@0.1.0 local",
		},
	} {
		var got []string
		for _, p := range pinsOf(t, files{c.file: c.text}).All {
			words := []string{p.String()}
			if p.Alias != "" {
				words = append(words, "as", p.Alias)
			}
			if p.unregistered {
				words = append(words, "local")
			}
			got = append(got, strings.Join(append(words, p.hashes...), " "))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	pins := Pins{All: []Pin{
		{Ecosystem: Go, Name: "a.test/mod", Version: "v1.0.0"},
		{Ecosystem: Go, Name: "a.test/mod/v2", Version: "v2.0.0"},
		{Ecosystem: NPM, Name: "@s/a", Version: "2.0.0"},
		{Ecosystem: NPM, Name: "@s/a", Version: "1.0.0"},
		{Ecosystem: NPM, Name: "six", Version: "0.1.0"},
		{Ecosystem: PyPI, Name: "six", Version: "1.0"},
		{Ecosystem: PyPI, Name: "Typing-Extensions", Version: "4"},
	}}
	for name, want := range map[string]string{
		"a.test/mod/sub": "go:a.test/mod@v1.0.0", "a.test/mod/v2/sub": "go:a.test/mod/v2@v2.0.0", "@s/a/lib": "npm:@s/a@2.0.0", "npm:@s/a@1.0.0": "[npm:@s/a@1.0.0",
		"pypi:six": "[pypi:six@1.0]", "typing_extensions": "pypi:Typing-Extensions@4", "six@9": "is not pinned", "typing": `did you mean "Typing-Extensions"`, "/": "no lock file pins",
	} {
		if got := fmt.Sprint(pins.Find(name, "")); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

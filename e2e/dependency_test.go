package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/review/dependency"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// useRealRegistries gives a run the registries, proxy and certificates of whoever runs the test.
func (d *desk) useRealRegistries() {
	network := regexp.MustCompile(`(?i)^(SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)=`)
	d.env = slices.Concat(d.env, dependency.Variables(os.Environ()),
		slices.DeleteFunc(os.Environ(), func(variable string) bool { return !network.MatchString(variable) }))
}

const (
	uuidModule = "module example.com/shop\n\nrequire github.com/google/uuid %s\n"
	uuidSum    = "github.com/google/uuid %s h1:NIvaJDMOsjHA8n1jAhLSgzrAzy1Hgr+hNrb57e+94F0=\n" // that of v1.6.0
	numberLock = `{"packages": {"node_modules/is-number": {"version": %q,
		"integrity": "sha512-41Cifkg6e8TylSpdtTpeLVMqvSBEVzTttHvERD741+pnZ8ANv0004MRL43QKPDlK9cGvNp6NZWZUBlbGXYxxng=="}}}` // that of 7.0.0
)

func TestDependencyServesThePinnedSourceFromRealRegistries(t *testing.T) {
	if !realtools.Enabled() {
		t.Skip("needs the package registries; run make e2e")
	}
	d, _ := onGitHub(t)
	d.useRealRegistries()
	pinned := func(uuid, number string) gittest.Files {
		return gittest.Files{
			"api/go.mod": fmt.Sprintf(uuidModule, uuid), "api/go.sum": fmt.Sprintf(uuidSum, uuid), "web/package-lock.json": fmt.Sprintf(numberLock, number),
		}
	}
	d.pull.MoveBase(pinned("v1.5.0", "6.0.0")) // so the base has wrong hashes
	d.pull.Rebase()
	d.pull.Push(pinned("v1.6.0", "7.0.0"))

	type args = reviewertest.Args
	const uuid, wrongHash = "github.com/google/uuid", "does not have the hash that the lock file gives"
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		for _, call := range []struct {
			args args
			want string
		}{
			{nil, "in \"api/go.mod\"\n> go:github.com/google/uuid@v1.6.0\n== in \"web/package-lock.json\"\n> npm:is-number@7.0.0\n"},
			{args{"pattern": "NUMBER"}, "pinned at the head: 1\n"},
			{args{"name": uuid}, "> version7.go\n"},
			{args{"name": uuid, "pattern": `^func NewV7\(`, "context": 1, "exclude": "*_test.go"}, "*|func NewV7() (UUID, error) {\n"},
			{args{"name": uuid, "path": "go.mod"}, "1 |module github.com/google/uuid\n"},
			{args{"name": "is-number", "path": "package.json", "line": 4, "end_line": 4}, "lines)\n4 |  \"version\": \"7.0.0\",\n"},
			{args{"name": "is-number", "path": "../../a.txt"}, "has no file or folder"},
			{args{"name": "uuid"}, `did you mean "github.com/google/uuid"`},
			{args{"name": uuid, "side": "base"}, wrongHash},
			{args{"name": "is-number", "side": "base"}, wrongHash},
		} {
			if text, err := c.Read(ctx, "dependency", call.args); !strings.Contains(fmt.Sprint(text, err), call.want) {
				t.Errorf("%v: no %q in:\n%s%v", call.args, call.want, text, err)
			}
		}
		return reviewertest.Reports("Raises two versions.")(ctx, c)
	})
	d.apply()
	d.wantReviews(1)
	wantText(t, strings.Join(d.disclosures()[0].Paths, " "), "go:github.com/google/uuid@v1.6.0/version7.go", "npm:is-number@7.0.0/package.json")
	if cached, _ := filepath.Glob(d.path("home/cache/dependencies/*")); len(cached) != 2 {
		t.Errorf("want the two packages in the cache, got %v", cached)
	}
}

// Many networks reach neither of these registries, so whoever runs the test says that theirs does.
func TestDependencyServesThePinnedSourceFromPyPIAndCrates(t *testing.T) {
	const crate = "[[package]]\nname = 'cfg-if'\nversion = %q\nsource = 'registry+https://github.com/rust-lang/crates.io-index'\n" +
		"checksum = 'baf1de4339761588bc0619e3cbc0120ee582ebb74b53b4efbf79117bd2da40fd'\n"
	const wheel = "six==%s --hash=sha256:8abb2f1d86890a2dfb989f9a77cfcfd3e47c2a354b01111771326f8aa26e0254\n"
	for registry, c := range map[string]struct{ file, lock, name, old, version, path, want string }{
		"pypi":  {"requirements.txt", wheel, "six", "1.15.0", "1.16.0", "six.py", `__version__ = "1.16.0"`},
		"cargo": {"Cargo.lock", crate, "cfg-if", "0.1.10", "1.0.0", "Cargo.toml", `version = "1.0.0"`},
	} {
		t.Run(registry, func(t *testing.T) {
			if !strings.Contains(os.Getenv("MERGELENS_E2E_REGISTRIES"), registry) {
				t.Skipf("needs a network that reaches the registry; set MERGELENS_E2E_REGISTRIES=%s where it does", registry)
			}
			d, _ := onGitHub(t)
			d.useRealRegistries()
			d.pull.MoveBase(gittest.Files{c.file: fmt.Sprintf(c.lock, c.old)}) // with the hash of another version
			d.pull.Rebase()
			d.pull.Push(gittest.Files{c.file: fmt.Sprintf(c.lock, c.version)})
			d.model.set(func(ctx context.Context, client *reviewertest.Client) (string, error) {
				for side, want := range map[string]string{"head": c.want, "base": "does not have the hash that the lock file gives"} {
					text, err := client.Read(ctx, "dependency", reviewertest.Args{"name": c.name, "path": c.path, "side": side})
					if !strings.Contains(fmt.Sprint(text, err), want) {
						t.Errorf("no %q at the %s in:\n%.2000s%v", want, side, text, err)
					}
				}
				return reviewertest.Reports("Raises a version.")(ctx, client)
			})
			d.apply()
			d.wantReviews(1)
		})
	}
}

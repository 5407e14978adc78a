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

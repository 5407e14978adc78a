package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// declareOwner puts a pattern in place of the repository's block, with no consent.
func (d *desk) declareOwner(settings string) (owner string) {
	d.t.Helper()
	owner, _, _ = strings.Cut(d.repo.Name(), "/")
	d.write("repository.hcl", fmt.Sprintf("repository \"%s/*\" {\n%s\n}\n", strings.ToUpper(owner), settings))
	return owner
}

// moveTo makes a repository with a request in it, and lets the desk work on that.
func (d *desk) moveTo(name string) {
	d.repo = d.forge.NewRepository(name, gittest.Files{"a.txt": numbered(nil)})
	d.pull = d.repo.Open("Spell out twenty", gittest.Files{"a.txt": numbered(map[int]string{20: fault20})})
}

func (d *desk) wantDeclared(parts ...string) string {
	d.t.Helper()
	text, err := os.ReadFile(d.path("repository.hcl"))
	if err != nil {
		d.t.Fatal(err)
	}
	wantText(d.t, string(text), parts...)
	return string(text)
}

func (d *desk) wantBlockedForConsent() {
	d.t.Helper()
	for _, e := range document[plan.Plan](d, 1, "plan").Unchanged {
		if strings.HasSuffix(e.Address, d.address()) && e.Status == plan.Blocked && strings.Contains(e.Reason, "mergelens consent") {
			return
		}
	}
	d.t.Fatalf("%s is not blocked for want of consent", d.address())
}

// ageOwnerList makes it look as if a forge without a search was last listed two hours ago.
func (d *desk) ageOwnerList(owner string) {
	d.t.Helper()
	store, err := state.Open(d.t.Context(), d.path("home/state"))
	if err != nil {
		d.t.Fatal(err)
	}
	defer store.Close()
	host := d.proxy.url.Host
	listed := state.RepositoryCheck{Repository: pr.Address{Host: host, Repo: owner + "/*"}, At: time.Now().Add(-2 * time.Hour)}
	if err := store.SaveRepositoryChecks(d.t.Context(), strings.ToLower(d.forge.Account().User)+"@"+host, []state.RepositoryCheck{listed}); err != nil {
		d.t.Fatal(err)
	}
}

func (r request) listsRepositories() bool {
	return strings.HasSuffix(r.path, "/repos") || strings.HasSuffix(r.path, "/repos/search") ||
		strings.HasSuffix(r.path, "/projects") || strings.HasSuffix(r.path, "/repositories/acme")
}

func TestPatternCoversALaterRepositoryOnlyWithConsent(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		owner := d.declareOwner("")
		d.must("consent", "-auto-approve")
		if text := d.wantDeclared("/" + d.repo.Name()); strings.Count(text, "*") > 1 {
			t.Fatalf("consent widened by itself:\n%s", text)
		}
		d.apply()
		d.wantOneReview()

		d.moveTo("later")
		d.ageOwnerList(owner)
		d.wantBlockedForConsent()
		d.fails("apply", "-auto-approve")
		d.wantPaid(1)
		if n := d.proxy.count(func(r request) bool { return r.isGit() && strings.Contains(r.path, "later") }); n > 0 {
			t.Fatalf("%d fetches without consent", n)
		}
		d.must("consent", "-auto-approve")
		d.apply("-target=" + owner + "/*ter")
		d.wantOneReview()

		d.must("consent", "-auto-approve", "-owner="+owner)
		d.wantDeclared(d.proxy.url.Host + "/" + owner + "/*")
		d.moveTo("latest")
		d.ageOwnerList(owner)
		d.apply()
		d.wantOneReview()

		lists := d.proxy.count(request.listsRepositories)
		d.apply()
		if n := d.proxy.count(request.listsRepositories) - lists; n > 0 || lists == 0 {
			t.Fatalf("an idle run listed the owner %d times, and earlier runs %d times", n, lists)
		}
		d.wantPaid(3)
	})
}

func TestPatternWithTheOpenTriggerFindsALaterRepository(t *testing.T) {
	onEachForge(t, func(_ *testing.T, d *desk) {
		owner := d.declareOwner(`trigger = "open"`)
		d.pull.Withdraw()
		d.wantBlockedForConsent()
		d.must("consent", "-auto-approve", "-owner="+owner)
		d.apply()
		d.wantOneReview()
	})
}

func TestIdleRunWithAPatternCostsTheSame(t *testing.T) {
	d, server := onGitHub(t)
	idle := func() int {
		d.apply()
		before := d.proxy.count(anyRequest)
		d.apply()
		return d.proxy.count(anyRequest) - before
	}
	d.apply()
	d.repo.(*githubtest.Repository).Backdate(time.Minute) // a change that is only moments old is read again
	byName := idle()
	for i := range 150 {
		server.NewEmptyRepository(fmt.Sprint("quiet-", i))
	}
	for _, flags := range [][]string{nil, {"-owner=acme"}} {
		d.declareOwner("")
		d.must(append([]string{"consent", "-auto-approve"}, flags...)...)
		if flags == nil {
			d.wantDeclared("acme/quiet-149", "acme/quiet-99")
		}
		if n := idle(); n != byName || n > 3 {
			t.Errorf("after consent %v, an idle run makes %d requests, and %d with a block", flags, n, byName)
		}
	}
}

func TestCommandsFindARepositoryOfAPattern(t *testing.T) {
	d, _ := onGitHub(t)
	d.declareOwner(`post = "manual"`)
	d.must("consent", "-auto-approve", "-owner=acme")
	wantText(t, d.must("doctor"), "covers 1 repository", "git can reach it")
	wantText(t, d.must("learn", "Acme/API", "Numbers may be words."), filepath.Join("acme", "api.md"))
	wantText(t, d.fails("learn", "acme/*", "Numbers may be words."), "one repository")
	d.must("plan", "-review", "-out=saved.plan")
	wantText(t, d.must("why", d.address()), "held")
	wantText(t, d.must("review", d.address()), remark20)
	wantText(t, d.must("state", "list"), d.address())
	d.must("draft", "post", d.address(), "-auto-approve")
	d.wantOneReview()
	d.wantPaid(1)

	d.moveTo("later")
	d.declareOwner("")
	d.must("consent", "-auto-approve", "-target=acme/later")
	d.must("plan", "-out=saved.plan")
	d.must("apply", "saved.plan")
	d.wantOneReview()
}

func TestPatternFollowsARenameAndForgetsAnArchive(t *testing.T) {
	d, _ := onGitHub(t)
	d.declareOwner("")
	d.must("consent", "-auto-approve")
	d.must("plan", "-review")
	repo := d.repo.(*githubtest.Repository)
	repo.Rename("core")
	d.wantBlockedForConsent()
	d.must("consent", "-auto-approve")
	d.apply()
	d.wantOneReview()
	d.wantPaid(1)

	repo.Archive()
	for range 2 {
		if out := d.apply(); strings.Contains(out, "blocked") {
			t.Fatalf("a name that no block has needs attention:\n%s", out)
		}
	}
}

func TestConfigAndInitTakePatterns(t *testing.T) {
	d, server := onGitHub(t)
	server.NewEmptyRepository("legacy")
	d.must("config", "-repo=acme/*", "-consent")
	d.wantDeclared(`repository "acme/*"`, "/acme/legacy")
	d.must("config", "-remove-repo=acme/legacy", "-remove-repo=acme/api")
	if text := d.wantDeclared(`except = ["acme/api", "acme/legacy"]`); strings.Contains(text, "consent") {
		t.Fatalf("consent outlived its repositories:\n%s", text)
	}
	d.must("consent", "-auto-approve", "-owner=acme")
	d.wantPlan("skipped", "not declared")
	wantText(t, d.fails("plan", "-target=acme/api"), "no repository that the workspace declares")
	wantText(t, d.fails("config", "-withdraw=acme/web"), "acme/* covers acme/web", "`mergelens config -remove-repo=acme/web`")
	wantText(t, d.fails("consent", "-auto-approve", "-owner=acm"), "no repository of acm")
	d.must("config", "-withdraw=acme/*")
	wantText(t, d.must("plan"), "No repository of acme/* has consent")

	fresh := "-workspace=" + t.TempDir()
	out := d.must("init", fresh, "-forge=github", "-host="+d.proxy.url.String(), "-token-env=FORGE_TOKEN",
		"-reviewer=command", "-command="+os.Args[0]+" {{mcp_config}}", "-repo=acme/a*", "-consent")
	if wantText(t, out, "/acme/api"); strings.Contains(out, "legacy") {
		t.Fatalf("consent reaches beyond the pattern:\n%s", out)
	}
	wantText(t, d.must("plan", fresh), d.address())
}

// The reviewer's token on Gitea has the least scopes, and so lacks read:organization.
func TestGiteaOrganisationIsListedWithTheLeastScopes(t *testing.T) {
	onForges(t, []string{"gitea"}, func(t *testing.T, d *desk) {
		forge, user := d.forge.(*giteatest.Forge), d.forge.Account().User
		org := "org-" + user
		forge.AsAuthor(http.MethodPost, "orgs", giteatest.Object{"username": org, "visibility": "private"}, nil)
		var team struct{ ID int }
		forge.AsAuthor(http.MethodPost, "orgs/"+org+"/teams", giteatest.Object{
			"name": "readers", "permission": "read", "includes_all_repositories": true, "units": []string{"repo.code", "repo.pulls"},
		}, &team)
		forge.AsAuthor(http.MethodPut, fmt.Sprintf("teams/%d/members/%s", team.ID, user), nil, nil)
		for _, name := range []string{"live", "old"} {
			forge.AsAuthor(http.MethodPost, "orgs/"+org+"/repos", giteatest.Object{"name": name, "private": true}, nil)
		}
		forge.AsAuthor(http.MethodPatch, "repos/"+org+"/old", giteatest.Object{"archived": true}, nil)

		d.write("repository.hcl", fmt.Sprintf("repository \"%s/*\" {}\n", org))
		d.must("consent", "-auto-approve")
		if text := d.wantDeclared(org + "/live"); strings.Contains(text, "/old") || strings.Contains(text, "/api") {
			t.Fatalf("consent names an archived repository, or another owner's:\n%s", text)
		}
		if n := d.proxy.count(func(r request) bool { return strings.HasSuffix(r.path, "/user/repos") }); n > 0 {
			t.Fatal("the organisation's own list was not found")
		}
	})
}

package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

func TestTheMostSpecificBlockGivesTheSettings(t *testing.T) {
	t.Parallel()
	dir := write(t, files{
		"main.hcl": base + `
			repository "Acme/*" {
			  max_comments = 1
			  except       = ["acme/LEGACY", "acme/sandbox-*"]
			}
			repository "acme/web-*" {
			  max_comments = 2
			  except       = ["acme/web-old"]
			}
			repository "acme/*-api" { max_comments = 3 }
			repository "acme/web-shop" { max_comments = 4 }
			repository "acme/sandbox-kept" { max_comments = 5 }`,
		"prompts/github.com/acme/core.md":           "Mind the core.",
		"learnings/github.com/octocat/acme/core.md": "- It may panic.",
		"learnings/all.md":                          "- Be brief.",
	})
	w, err := spec.LoadOnDemand(dir, catalog, spec.Variables{})
	must(t, err)
	for name, want := range map[string]int{
		"acme/Core": 1, "acme/web-old": 1, "acme/web-new": 2, "acme/web-api": 2, "acme/pay-api": 3, "ACME/web-shop": 4, "acme/sandbox-kept": 5,
		"acme/legacy": 0, "acme/sandbox-1": 0, "acme-labs/core": 0, "acme/..": 0, "acme/a/b": 0, "acme/*": 0,
	} {
		repo, err := w.Repository("octocat@github.com", pr.Address{Host: "github.com", Repo: name})
		if want == 0 {
			if err == nil {
				t.Errorf("%s is covered by %s", name, repo.Pattern)
			}
			continue
		}
		must(t, err)
		onDemand, err := w.RepositoryOf(repo.Account, name)
		must(t, err)
		if repo.MaxComments != want || onDemand.MaxComments != want {
			t.Errorf("%s has the settings of block %d, and on demand of %d; want %d", name, repo.MaxComments, onDemand.MaxComments, want)
		}
	}
	core, err := w.Repository("octocat@github.com", pr.Address{Host: "github.com", Repo: "acme/Core"})
	must(t, err)
	equal(t, []string{core.Prompt, core.Learnings}, []string{"Mind the core.", "- Be brief.\n\n- It may panic."})
}

func TestConsentToAnOwnerCoversNoOther(t *testing.T) {
	t.Parallel()
	w := load(t, workspace(t, base+`consent "claude" {
	  accounts     = ["octocat@github.com", "octocat@gitlab.com"]
	  repositories = ["github.com/Acme/*", "gitlab.com/shop/web/*"]
	}`))
	for address, want := range map[string]bool{
		"github.com/ACME/new": true, "gitlab.com/shop/web/ui/app": true,
		"github.com/acme-labs/new": false, "gitlab.com/acme/new": false, "gitlab.com/shop/web": false, "gitlab.com/shop/webs/app": false,
	} {
		host, name, _ := strings.Cut(address, "/")
		if _, got := w.ConsentFor("claude", &spec.Repository{Account: &spec.Account{User: "octocat", Host: host}, Name: name}); got != want {
			t.Errorf("consent for %s is %t", address, got)
		}
	}
}

func TestFaultsOfPatterns(t *testing.T) {
	t.Parallel()
	for block, want := range map[string]string{
		`repository "*" {}`:                                 "Write the owner in full",
		`repository "*/api" {}`:                             "Write the owner in full",
		`repository "github.com/acme/*" {}`:                 "with no host",
		`repository "acme/*" { except = ["legacy"] }`:       "owner/name",
		`repository "acme/*" { except = ["acne/legacy"] }`:  "Start each exception",
		`repository "acme/api" { except = ["acme/other"] }`: "Only a pattern",

		"repository \"acme/*\" {}\nrepository \"ACME/*\" {}":                        "already declared",
		"consent \"claude\" {\naccounts = []\nrepositories = [\"github.com/*\"]\n}": "host/owner/*",
	} {
		if got := fmt.Sprint(faults(t, workspace(t, base+block), spec.Variables{})); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %q", block, got, want)
		}
	}
}

func TestAnExceptionLeavesOutAWholeSubgroup(t *testing.T) {
	t.Parallel()
	w := load(t, workspace(t, `account "gitlab" "work" { user = "octocat" }
		reviewer "claude" "main" {}
		repository "acme/*" { except = ["acme/Secret", "acme/*-old"] }`))
	for name, want := range map[string]bool{
		"acme/secrets/app": true, "acme/web/secret": true,
		"acme/secret/app": false, "acme/secret/deep/app": false, "acme/web-old/app": false,
	} {
		if _, err := w.Repository("octocat@gitlab.com", pr.Address{Host: "gitlab.com", Repo: name}); (err == nil) != want {
			t.Errorf("%s: got %v, want covered to be %t", name, err, want)
		}
	}
}

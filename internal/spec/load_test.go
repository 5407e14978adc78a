package spec_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

func TestDefaults(t *testing.T) {
	w := load(t, workspace(t, base+`repository "Acme/API" {}`))
	repo := w.Repositories[0]
	equal(t, repo.Address().String(), "github.com/Acme/API")
	equal(t, repo.Account.BaseURL.String(), "https://github.com")
	equal(t, repo.Reviewer, &spec.Reviewer{Type: "claude", Name: "main", Timeout: 30 * time.Minute, Reports: spec.ReportsTokens})
	equal(t, w.Limits, spec.Limits{ReviewsPerDay: 40, Concurrency: 3, Attempts: 3})
	equal(t, repo.Settings, spec.Settings{
		Trigger: spec.OnRequest, Drafts: true, MaxAge: 30 * 24 * time.Hour, WaitForCI: 20 * time.Minute, Post: spec.PostAuto,
		Attribution: true, ResolveFixed: true, Replies: "show", MinSeverity: pr.Minor, MaxComments: 15, MaxChangedLines: 50000, Architecture: spec.ArchitectureRules,
	})
}

func TestSettingsReplaceDefaults(t *testing.T) {
	w := load(t, workspace(t, base+`
defaults {
  ignore       = ["*.snap"]
  post         = " Manual "
  max_comments = 3
}
repository "acme/api" {
  account           = account.WORK
  trigger           = "PUSH"
  teams             = ["@Acme/Backend"]
  drafts            = false
  skip_authors      = [" Dependabot[bot] "]
  skip_labels       = ["Do Not Review"]
  max_age           = "1d12h"
  post              = null
  attribution       = "False"
  min_severity      = "Major"
  max_comments      = 0
  ignore            = ["Docs/"]
  prompt            = "Be brief.\n"
  learnings         = "Tabs are fine."
  max_changed_lines = 10
  passes            = 3
  resolve_fixed     = false
}
repository "acme/web" {}`))
	equal(t, w.Repositories[0].Settings, spec.Settings{
		Trigger: spec.OnPush, Teams: []string{"acme/backend"}, SkipAuthors: []string{"dependabot[bot]"},
		SkipLabels: []string{"do not review"}, MaxAge: 36 * time.Hour, WaitForCI: 20 * time.Minute, Post: spec.PostManual, MinSeverity: pr.Major,
		Ignore: []string{"Docs/"}, Prompt: "Be brief.", Learnings: "Tabs are fine.", MaxChangedLines: 10, Architecture: spec.ArchitectureRules, Passes: 3,
		Replies: "show",
	})
	equal(t, w.Repositories[1].Ignore, []string{"*.snap"})
}

func TestHosts(t *testing.T) {
	for given, want := range map[string]string{
		"Git.Example.COM":               "git.example.com https://git.example.com",
		"git.example.com:443":           "git.example.com https://git.example.com",
		"HTTPS://example.com:8443/Git/": "example.com:8443 https://example.com:8443/Git",
		"example.com:80":                "example.com:80 https://example.com:80",
		"http://localhost:80":           "localhost http://localhost",
		"http://127.0.0.1:3000":         "127.0.0.1:3000 http://127.0.0.1:3000",
		"http://[::1]:3000":             "[::1]:3000 http://[::1]:3000",
	} {
		a := load(t, workspace(t, fmt.Sprintf("account \"gitea\" \"g\" {\nuser = \"u\"\nhost = \" %s \"\n}", given))).Accounts[0]
		equal(t, a.Host+" "+a.BaseURL.String(), want)
	}
}

func TestPaths(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	dir := write(t, files{"text/api.md": "\uFEFFone\r\ntwo\r\n", "main.hcl": `
account "github" "a" {
  user       = "a"
  token_file = "~/token"
}
account "github" "b" {
  user          = "b"
  token_command = ["./bin/token", "./as/typed"]
}
account "local" "disk" {}
reviewer "command" "own" { command = ["tools/review", "--mcp={{mcp_config}}"] }
reviewer "command" "path" { command = ["review", "{{mcp_config}}"] }
repository "api" {
  account  = account.disk
  reviewer = reviewer.own
  path     = "../api"
  prompt   = file("text/api.md")
}`})
	t.Chdir(filepath.Dir(dir))
	w := load(t, filepath.Join(filepath.Base(dir), "main.hcl"))
	equal(t, w.Accounts[0].Token, secret.Source{File: filepath.Join(home, "token")})
	equal(t, w.Accounts[1].Token, secret.Source{Command: []string{filepath.Join(dir, "bin", "token"), "./as/typed"}, Dir: dir})
	equal(t, w.Accounts[2], &spec.Account{Type: "local", Name: "disk", User: "local", Host: "local"})
	equal(t, w.Reviewers[0].Command[0], filepath.Join(dir, "tools", "review"))
	equal(t, w.Reviewers[1].Command[0], "review")
	equal(t, w.Repositories[0].Path, filepath.Join(filepath.Dir(dir), "api"))
	equal(t, w.Repositories[0].Prompt, "one\ntwo")
}

func TestForEachAndLocals(t *testing.T) {
	w := load(t, workspace(t, base+`
account "github" "home" { user = "hubot" }
locals {
  owners = { "${local.org}/api" = account.work, "hubot/site" = "home" }
  org    = lower("ACME")
}
repository "map" {
  for_each = local.owners
  name     = each.key
  account  = each.value
}
repository "acme/shared" {
  for_each = toset(["work", "home"])
  account  = account[each.value]
}
repository "none" {
  for_each = toset([])
  name     = each.value
  account  = account.work
}`))
	var got []string
	for _, repo := range w.Repositories {
		got = append(got, repo.Account.User+" "+repo.Name)
	}
	equal(t, got, []string{"octocat acme/api", "hubot hubot/site", "hubot acme/shared", "octocat acme/shared"})
}

func TestConventionalFiles(t *testing.T) {
	w := load(t, write(t, files{
		"Prompts/LocalHost_3000/ACME/api.MD":           "prompt\r\n",
		"Prompts/LocalHost_3000/ACME/own.md":           "unused",
		"learnings/all.md":                             "all\n",
		"learnings/localhost_3000/octocat/acme/api.md": "mine\n",
		"learnings/localhost_3000/hubot/acme/web.md":   "another user's",
		"main.hcl": `
account "gitea" "g" {
  user = "OctoCat"
  host = "http://localhost:3000"
}
reviewer "rules" "r" {}
repository "acme/API" {}
repository "acme/web" {}
repository "acme/own" {
  prompt    = ""
  learnings = "set"
}`,
	}))
	var got []string
	for _, repo := range w.Repositories {
		got = append(got, repo.Prompt+"|"+repo.Learnings)
	}
	equal(t, got, []string{"prompt|all\n\nmine", "|all", "|all\n\nset"})
}

func TestEncodingsGiveTheSameWorkspace(t *testing.T) {
	text := base + "repository \"acme/api\" {\n  prompt = <<-END\n  one\n  two\n  END\n}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	want := load(t, workspace(t, text))
	for _, saved := range []string{"\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		got := load(t, workspace(t, saved))
		equal(t, got.Revision, want.Revision)
		equal(t, got.Repositories[0].Prompt, "one\ntwo")
	}
}

func TestFiles(t *testing.T) {
	dir := write(t, files{"a.hcl": base, ".b.hcl": "!", "#a.hcl": "!", "a.hcl~": "!", "sub.hcl/c.hcl": `repository "acme/api" {}`})
	symlink(t, filepath.Join(dir, "sub.hcl", "c.hcl"), filepath.Join(dir, "link.hcl"))
	symlink(t, "nowhere", filepath.Join(dir, ".#a.hcl"))
	got, err := spec.Files(dir)
	must(t, err)
	equal(t, got, []string{filepath.Join(dir, "a.hcl"), filepath.Join(dir, "link.hcl")})
	equal(t, len(load(t, dir).Repositories), 1)

	symlink(t, "nowhere", filepath.Join(dir, "broken.hcl"))
	equal(t, faults(t, dir, spec.Variables{})[0].Summary, "Unreadable file")
	if _, err := spec.Files(t.TempDir()); err == nil {
		t.Error("an empty folder passed as a workspace")
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		var blocks, names strings.Builder
		for i := range n {
			fmt.Fprintf(&blocks, "repository \"acme/r%d\" {\n  post = \"manual\"\n}\n", i)
			fmt.Fprintf(&names, "\"acme/r%d\",\n", i)
		}
		const repeated = "repository \"all\" {\nname = each.key\nfor_each = "
		for name, text := range (files{
			"blocks":   blocks.String(),
			"for_each": repeated + "toset([" + names.String() + "])\n}",
			"variable": repeated + "toset(var.v)\n}\nvariable \"v\" {\ntype = list(string)\ndefault = [" + names.String() + "]\n}",
		}) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				dir := workspace(b, base+text)
				for b.Loop() {
					load(b, dir)
				}
			})
		}
	}
}

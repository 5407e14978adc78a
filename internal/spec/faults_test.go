package spec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func repository(settings string) string {
	return base + "repository \"acme/api\" {\n" + settings + "\n}"
}

func account(settings string) string {
	return "account \"github\" \"a\" {\nuser = \"u\"\n" + settings + "\n}"
}

func doublingLocals() string {
	var text strings.Builder
	for i := range 60 {
		fmt.Fprintf(&text, "a%d = \"${local.a%d}${local.a%[2]d}\"\n", i+1, i)
	}
	return "locals {\na0 = \"0123456789\"\n" + text.String() + "}"
}

const (
	aReviewer = "reviewer \"rules\" \"r\" {}\n"
	usesA     = "\n" + aReviewer + `repository "acme/api" { account = account.a }`
	onDisk    = aReviewer + "account \"local\" \"disk\" {}\n"
)

// Each of these has one mistake, which must give one diagnostic.
var mistakes = []struct{ text, want string }{
	{`acount "github" "a" {}` + usesA, `Did you mean "account"?`},
	{`account "a" {}` + usesA, `account "TYPE" "NAME"`},
	{`account "githib" "a" { user = "u" }` + usesA, `Did you mean "github"?`},
	{`account "github" "a" { usr = "u" }` + usesA, `Did you mean "user"?`},
	{`account "github" "a" { user = null }` + usesA, "Missing user"},
	{`account "github" "a" { user = "u@example.com" }` + usesA, "login alone"},
	{`account "github" "a b" { user = "u" }`, "Invalid name"},
	{`account "gitea" "a" { user = "u" }` + usesA, "Missing host"},
	{`account "local" "a" { user = "u" }`, "Remove it"},
	{account(`host = "http://example.com"`), "only on loopback"},
	{account(`host = "http://localhost.example.com"`), "only on loopback"},
	{account(`host = "ftp://example.com"`), "Expected a host name"},
	{account(`host = "example.com:99999"`), "Expected a host name"},
	{account(`host = "example.com/?x"`), "Expected a host name"},
	{account("token_env = \"A\"\ntoken_file = \"b\""), "Keep only one"},
	{account(`token_command = []`), "start with the program"},
	{account(`token_env = "MINE"`) + "\n" + `reviewer "codex" "c" { env = ["mine"] }`, "access to a forge"},
	{base + `account "github" "again" { user = "OctoCat" }`, "Duplicate account"},
	{base + `account "local" "Work" {}`, "Duplicate name"},
	{base + `reviewer "rules" "main" {}`, "Duplicate name"},
	{`reviewer "claude" "c" { env = ["gh_token"] }`, "access to a forge"},
	{`reviewer "claude" "c" { effort = "hihg" }`, `Did you mean "high"?`},
	{`reviewer "rules" "c" { model = "opus" }`, `no setting "model"`},
	{`reviewer "command" "c" {}`, "Missing command"},
	{`reviewer "command" "c" { command = ["cli"] }`, "{{mcp_config}}"},
	{`reviewer "command" "c" { command = "cli" }`, "Expected a list"},
	{repository(`post = "later"`), "Choose from: auto, manual"},
	{repository(`post = "pending"`), "cannot leave a review unsent"},
	{`account "github" "a" {
	  user = "a"
	  token_command = ["ghp_` + strings.Repeat("x", 36) + `"]
	}`, "looks like a credential"},
	{repository(`passes = 5`), "1 to 4"},
	{repository(`colour = 2`), "Unknown setting"},
	{base + `limits { usd_per_day = 5 }`, "Add a price block"},
	{base + "reviewer \"claude\" \"b\" {\nprice { input = 1 }\n}", "Missing output"},
	{base + "reviewer \"claude\" \"b\" {\nprice {\ninput = -1\noutput = 0\n}\n}", "zero or more"},
	{base + `limits { usd_per_review = 0 }`, "above zero"},
	{repository(`ignore {}`), "ignore = ..."},
	{repository(`ignore = ["[a"]`), "not a valid pattern"},
	{repository(`ignore = [null]`), "found null"},
	{repository(`drafts = "perhaps"`), "true or false"},
	{repository(`max_age = 30`), "not a duration"},
	{repository(`max_age = "-1d"`), "not a duration"},
	{repository(`max_age = "999999999d"`), "not a duration"},
	{repository(`max_comments = 1.5`), "whole number"},
	{repository(`max_comments = 1 / 0`), "whole number"},
	{repository(`teams = ["backend"]`), "acme/backend"},
	{repository(`path = "."`), "Unsupported path"},
	{repository(`name = "https://github.com/acme/api.git"`), `Did you mean "acme/api"?`},
	{repository(`name = "../api"`), "owner/name"},
	{repository(`name = each.value`), "for_each"},
	{repository(`reviewer = reviewer.mian`), `Did you mean "main"?`},
	{repository(`reviewer = account.work`), "No reviewer is named"},
	{repository(`prompt = file("absent.md")`), "absent.md"},
	{repository(`prompt = uper("a")`), `Did you mean "upper"?`},
	{repository(`drafts = contains([], null)`), "no definite value"},
	{repository(`prompt = "unclosed`), "Invalid multi-line string"},
	{repository("for_each = [\"a/b\"]\nname = each.value"), "toset"},
	{repository("foreach = toset([\"a/b\"])\nname = each.value"), `Did you mean "for_each"?`},
	{repository(`for_each = toset([1])`), "only strings"},
	{repository(`for_each = toset(["a", null])`), "found null"},
	{repository(`for_each = toset(["a", "b", "c"])`), "Duplicate repository"},
	{repository("for_each = toset([])\npost = 1"), "Invalid post"},
	{repository(`for_each = { for p in setproduct(range(101), range(100)) : join("/", p) => 1 }`), "limit is 10000"},
	{base + `repository "all" { for_each = toset(["a/b", "a/c"]) }`, "name = each.key"},
	{base + "repository \"a/b\" {}\nrepository \"A/B\" {}", "main.hcl line 3"},
	{base + aReviewer + `repository "a/b" {}`, "Several are declared"},
	{aReviewer + "repository \"a/b\" {}\nrepository \"a/c\" {}", "No account"},
	{onDisk + `repository "api" {}`, "Missing path"},
	{onDisk + `repository "acme/api" { path = "." }`, "one word"},
	{onDisk + "defaults { teams = [\"a/b\"] }\n" + `repository "api" { path = "." }`, "teams = []"},
	{"defaults { post = \"x\" }\n" + repository(""), "Invalid post"},
	{"defaults {}\ndefaults {}", "Duplicate defaults"},
	{`locals { a = [for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]] }`, "200000 elements in all"},
	{`locals { a = setproduct(range(1000), range(1000), range(1000)) }`, "limit of 200000 elements"},
	{`limits { concurrency = 0 }`, "from 1"},
	{`post = "auto"`, "defaults {"},
	{"variable \"v\" {}\nlocals { l = var.v }\n" + repository("post = local.l"), "MERGELENS_VAR_v"},
	{`variable "v" { type = strnig }`, "Invalid type"},
	{"locals {\na = local.b\nb = local.a\nc = local.a\n}", "local.a -> local.b -> local.a"},
	{"locals { a = 1 }\nlocals { a = 2 }", "Duplicate name"},
	{"locals { a = " + strings.Repeat("[", 1e4), "64 levels"},
	{"locals { a = (" + strings.Repeat("!\n", 1e4) + "true) }", "1000 operators"},
	{"locals { a = 1e999999999 }", "out of range"},
	{doublingLocals(), "Value too large"},
	{"consent \"claude\" {\naccounts = []\nrepositories = local.all\n}", "must be literal"},
	{"consent \"claude\" {\naccounts = [\"${\"a\"}@b\"]\nrepositories = []\n}", "must be literal"},
	{"consent \"claude\" {\naccounts = [\"octocat\"]\nrepositories = []\n}", "octocat@github.com"},
	{"consent \"claude\" {\naccounts = []\nrepositories = [\"acme/api\"]\n}", "github.com/acme/api"},
	{"consent \"claude\" {\naccounts = []\nrepositories = [\"github.com/acme/a*\"]\n}", "no patterns"},
}

func TestOneMistakeGivesOneFault(t *testing.T) {
	for _, m := range mistakes {
		t.Run(m.want, func(t *testing.T) {
			if m.want == "200000 elements in all" {
				slow.Test(t)
			}
			got := faults(t, workspace(t, m.text), spec.Variables{})
			if len(got) != 1 || !strings.Contains(got[0].String(), m.want) || got[0].Snippet == "" {
				t.Errorf("got %v\nwant one fault, with its source, that says %q", got, m.want)
			}
		})
	}
}

func TestAllFaultsAtOnce(t *testing.T) {
	dir := write(t, files{"a.hcl": repository("post = \"manul\"\ntriger = 1\ntriger = 2"), "b.hcl": "schedule {}"})
	got := faults(t, dir, spec.Variables{})
	var places []string
	for _, d := range got {
		places = append(places, fmt.Sprintf("%s:%d:%d", filepath.Base(d.File), d.Line, d.Column))
	}
	equal(t, places, []string{"a.hcl:4:8", "a.hcl:5:1", "a.hcl:6:1", "b.hcl:1:1"})

	var out strings.Builder
	must(t, got[:1].Write(&out, false))
	equal(t, out.String(), `Error: Invalid post

  on `+filepath.Join(dir, "a.hcl")+` line 4, in repository "acme/api":
   4: post = "manul"

"manul" is not allowed here. Did you mean "manual"?

`)
}

func TestTooManyFaultsAreCounted(t *testing.T) {
	got := faults(t, workspace(t, strings.Repeat("x {}\n", 130)), spec.Variables{})
	equal(t, len(got), 101)
	equal(t, got[100].Detail, "Correct the first 100 to see the other 30.")
}

func TestSecretsAreNotEchoed(t *testing.T) {
	marker := strings.Repeat("a1b2", 5)
	token := "ghp" + "_" + marker + marker
	for _, c := range []struct{ text, hint string }{
		{account(`token = "` + marker + `"`), "token_env"},
		{account("token = <<END\n" + marker + "\nEND"), "token_env"},
		{account(`token = "` + marker), "Invalid multi-line string"},
		{`account "githib" "a" { token = "` + marker + `" }`, "github"},
		{account(`token_env = "` + token + `"`), "name of an environment variable"},
		{account(`token_env = "` + marker + marker + `"`), "name of an environment variable"},
		{account(`token_env = "x.` + marker + `"`), "name of an environment variable"},
		{account(`token_env = ` + token), "Unknown name"},
		{account(`token_file = "` + token + `"`), "not the secret"},
		{account(`host = "u:` + marker + `@example.com"`), "no user or password"},
		{`reviewer "claude" "c" { env = ["KEY=` + marker + `"] }`, "not its value"},
		{repository("prompt = 1 # \x1b[2J\nname = \"https://u:" + marker + "@example.com/a/b\" # \x1b[2J"), `"a/b"`},
	} {
		got := faults(t, workspace(t, c.text), spec.Variables{})
		var out strings.Builder
		must(t, got.Write(&out, false))
		must(t, json.NewEncoder(&out).Encode(got))
		if shown := out.String(); strings.Contains(shown, marker) || strings.Contains(shown, "\x1b") || !strings.Contains(shown, c.hint) {
			t.Errorf("want %q, no secret and no escape in:\n%s", c.hint, shown)
		}
	}
}

func FuzzLoad(f *testing.F) {
	slow.Test(f)
	for _, m := range mistakes {
		if len(m.text) < 1000 {
			f.Add(m.text)
		}
	}
	f.Add(withVariables)
	path := filepath.Join(f.TempDir(), "main.hcl")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ReplaceAll(text, "_file", ""), "file") {
			t.Skip("it could read anything on this machine")
		}
		must(t, os.WriteFile(path, []byte(text), 0o600))
		w, err := spec.Load(path, catalog, spec.Variables{})
		if fault, ok := errors.AsType[*spec.Error](err); ok {
			must(t, fault.Diagnostics.Write(io.Discard, true))
			return
		}
		must(t, err)
		for _, repo := range w.Repositories {
			if repo.Name == "" || repo.Reviewer == nil || repo.Account.Host == "" || repo.Account.User == "" {
				t.Errorf("incomplete repository: %+v", repo)
			}
		}
	})
}

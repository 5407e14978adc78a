package openmergelens_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/setup/openmergelens"
	"github.com/mergelens/mergelens/internal/spec"
)

type object = map[string]any

func catalog() spec.Catalog {
	return spec.Catalog{
		Accounts: map[string]spec.AccountType{
			"github":    {DefaultHost: "github.com"},
			"bitbucket": {DefaultHost: "bitbucket.org", Email: true, UUID: true},
		},
		Reviewers: map[string]spec.ReviewerType{
			"claude":  {Model: true, Efforts: []string{"high"}, Process: true},
			"codex":   {Model: true, Efforts: []string{"none", "high"}, Process: true},
			"command": {Command: true, Process: true},
		},
	}
}

func account(user string, repos ...string) object {
	return object{"hostname": "github.com", "username": user, "repositories": repos}
}

// read reads a home whose config has some settings beside the required ones.
func read(tb testing.TB, settings, state object) (*openmergelens.Home, error) {
	tb.Helper()
	config := object{"configVersion": 5, "githubAccounts": []object{account("alice", "acme/api")}, "reviewerCommand": "claude -p --tools ''"}
	maps.Copy(config, settings)
	dir := tb.TempDir()
	for name, value := range map[string]object{"config.json": config, "state.json": state} {
		data, err := json.Marshal(value)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return openmergelens.Read(dir, catalog())
}

func imported(t *testing.T, settings object) (*spec.Workspace, []string) {
	t.Helper()
	home, err := read(t, settings, nil)
	if err != nil {
		t.Fatal(err)
	}
	written, err := home.Write(openmergelens.Destination{Path: t.TempDir(), Catalog: catalog()})
	if err != nil {
		t.Fatal(err)
	}
	return written.Workspace, home.NotImported
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCustomCommandIsSplitAsItWas(t *testing.T) {
	for line, want := range map[string][]string{
		`a  b	c`:                         {"a", "b", "c"},
		`"a b" 'c "d"' e"f g"h`:          {"a b", `c "d"`, "ef gh"},
		`"" a ''`:                        {"", "a", ""},
		`a\ b \"c\" "d\"e"`:              {"a b", `"c"`, `d"e`},
		`C:\bin\x \\host "C:\My Dir\" z`: {`C:\bin\x`, `\\host`, `C:\My Dir\`, "z"},
		`"C:\dir\"`:                      {`C:\dir\`},
		`$HOME ${x} %{y} a;b|c end\`:     {"$HOME", "${x}", "%{y}", "a;b|c", `end\`},
	} {
		w, _ := imported(t, object{"reviewerCommand": `claude -p --config={{mcp_config}} "{{mcp_tool}}" ` + line})
		equal(t, w.Reviewers[0].Command, append([]string{"claude", "-p", "--config={{mcp_config}}", "{{mcp_tool}}"}, want...))
		equal(t, w.Reviewers[0].Protocol, spec.OpenMergeLens)
	}
}

func TestBuiltInReviewers(t *testing.T) {
	model := object{"id": "best", "reasoningEffort": "none"}
	w, left := imported(t, object{"reviewerCommand": "codex exec --ephemeral", "model": model, "reviewTimeoutMs": 90_500})
	equal(t, *w.Reviewers[0], spec.Reviewer{Type: "codex", Name: "main", Model: "best", Effort: "none", Timeout: 90500 * time.Millisecond, Reports: spec.ReportsTokens})
	equal(t, left, []string{})

	w, left = imported(t, object{"model": model})
	equal(t, *w.Reviewers[0], spec.Reviewer{Type: "claude", Name: "main", Model: "best", Timeout: 12 * time.Minute, Reports: spec.ReportsTokens})
	equal(t, left, []string{`the effort "none": a claude reviewer does not take it`})
}

func TestEachVersionLeavesItsConsentBehind(t *testing.T) {
	for version := 2; version <= 6; version++ {
		a := account("alice", "acme/api", "Acme/API")
		settings := object{"configVersion": version, "githubAccounts": []object{a}, "model": nil}
		if version == 2 {
			a["aiProcessingConsent"] = []string{"acme/api"}
		} else {
			settings["aiProcessingConsent"] = object{"granted": true, "scope": "sha256:0"}
		}
		w, left := imported(t, settings)
		equal(t, []int{len(w.Repositories), len(w.Consents), len(left), int(w.Repositories[0].Passes), w.Limits.Concurrency}, []int{1, 0, 0, 4, 3})
		equal(t, w.Reviewers[0].Timeout == 30*time.Minute, version == 6)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, settings := range map[string]object{
		"configVersion must be from 2 to 6":        {"configVersion": 7},
		"a UUID in accountId":                      {"bitbucketAccounts": []object{{"accountId": "{../x}", "credentialUsername": "alice"}}},
		"there is nothing to import":               {"githubAccounts": nil},
		"needs a username and a hostname":          {"githubAccounts": []object{account("../alice", "acme/api")}},
		`"acme/.." is not of the form`:             {"githubAccounts": []object{account("alice", "acme/..")}},
		"lists no repositories":                    {"githubAccounts": []object{account("alice")}},
		"alice@github.com is listed twice":         {"githubAccounts": []object{account("alice", "a/b"), account("Alice", "a/c")}},
		"reviewFocusCount is 5":                    {"reviewFocusCount": 5},
		"ReviewFocusCount cannot be a JSON string": {"reviewFocusCount": "2"},
		"hold both":  {"reviewerCommand": "claude -p {{mcp_config}}"},
		"not closed": {"reviewerCommand": "x {{mcp_config}} '{{mcp_tool}}"},
	} {
		if _, err := read(t, settings, nil); err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := read(t, nil, object{"acme/api#1": object{"lastReviewedSha": "abc"}})
	if err == nil || !strings.Contains(err.Error(), `state.json: the entry "acme/api#1" needs a time`) {
		t.Errorf("got %v", err)
	}
}

func entry(commit string) object {
	return object{"lastReviewedSha": commit, "lastReviewedAt": "2026-08-01T00:00:00.000Z", "reviewMarkerVersion": 1}
}

func TestStateKeys(t *testing.T) {
	state := object{
		"__openmergelens":              object{"version": 1},
		"github.com@alice::acme/api#1": entry("a1"),
		"GitHub.com@Alice::Acme/API#1": entry("b1"),
		"GitHub.com@Alice::Acme/API#2": entry("A2"),
		"acme/api#2":                   entry("b2"),
		"Acme/API#3":                   entry("a3"),
	}
	heads := func(settings object) (map[string]string, []string) {
		home, err := read(t, settings, state)
		if err != nil {
			t.Fatal(err)
		}
		heads := map[string]string{}
		for _, r := range home.Records {
			heads[r.Account+" "+r.Address.Short()] += string(r.Posts[0].Head)
		}
		return heads, home.NotImported
	}
	got, _ := heads(nil)
	want := map[string]string{"alice@github.com acme/api#1": "a1", "alice@github.com acme/api#2": "a2", "alice@github.com acme/api#3": "a3"}
	equal(t, got, want)

	got, left := heads(object{"githubAccounts": []object{account("alice", "acme/api"), account("bob", "acme/api")}})
	delete(want, "alice@github.com acme/api#3")
	equal(t, got, want)
	equal(t, left, []string{`the state entries that name no account and reviewed commit: 2, such as "acme/api#2"`})
}

func TestBitbucketStateKeys(t *testing.T) {
	const uuid = "123e4567-e89b-42d3-a456-426614174000"
	home, err := read(t, object{
		"githubAccounts":    nil,
		"bitbucketAccounts": []object{{"accountId": "{" + strings.ToUpper(uuid) + "}", "credentialUsername": "Al@example.com", "repositories": []string{"acme/app"}}},
	}, object{
		"bitbucket.org@{" + uuid + "}::acme/app#1": entry("a1"),
		"bitbucket.org@" + uuid + "::acme/app#2":   entry("a2"),
		"bitbucket.org@{" + uuid + "}::acme/app#3": object{"comments": []string{}},
		"bitbucket.org@{0}::acme/app#4":            entry("a4"),
		"acme/app#5":                               entry("a5"),
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range home.Records {
		got = append(got, r.Account+" "+r.URL)
	}
	const prefix = "al@example.com@bitbucket.org https://bitbucket.org/acme/app/pull-requests/"
	equal(t, got, []string{prefix + "1", prefix + "2"})
	if len(home.NotImported) != 1 || !strings.Contains(home.NotImported[0], "commit: 3,") {
		t.Errorf("want three entries left, got %q", home.NotImported)
	}
}

func BenchmarkReadFullState(b *testing.B) {
	state := object{}
	for n := range 10_000 {
		state[fmt.Sprintf("github.com@alice::acme/api#%d", n+1)] = entry(fmt.Sprintf("%040x", n))
	}
	for b.Loop() {
		if _, err := read(b, nil, state); err != nil {
			b.Fatal(err)
		}
	}
}

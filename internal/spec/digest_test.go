package spec_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// Stored drafts and markers on the forge hold these digests, so they must never change.
func TestTheDigestOfAnUnchangedWorkspaceStays(t *testing.T) {
	const rules = `reviewer "rules" "main" {}`
	for _, c := range []struct {
		want               pr.Digest
		reviewer, settings string
	}{
		{"cb748df3ae206d3a", rules, ""},
		{"90fd290b3146ac5e", rules, `
			attribution  = false
			min_severity = "nit"
			max_comments = 3
			passes       = 2
			ignore       = ["*.snap", "docs/"]
			prompt       = "Look."
			learnings    = "Known."
			architecture = "off"`},
		{"148c93b81ec18f13", rules, "checks {}"},
		{"a4c2930059948574", rules, "checks {\ninstall = false\ntest = \"true\"\nlint_timeout = \"90s\"\nfork_network = true\n}"},
		{"6e91737c633b0f70", rules, "checks {\nimage = \"node:22\"\nimage_network = true\n}"},
		{"dc5606819f3bb591", rules, `verdicts = ["approve"]`},
		{"facba399c9b41cae", rules, `verdicts = ["request_changes"]`},
		{"80886073a1e85633", "reviewer \"claude\" \"main\" {\nmodel = \"opus\"\neffort = \"high\"\n}", ""},
		{"256332937ebb9784", `reviewer "ollama" "main" { model = "qwen3" }`, ""},
		{"dcd15eca40d1d65b", `reviewer "command" "main" { command = ["my-cli", "{{mcp_config}}"] }`, ""},
	} {
		text := `account "github" "work" { user = "octocat" }` + "\n" + c.reviewer + "\nrepository \"acme/api\" {\n" + c.settings + "\n}\n"
		if got := load(t, workspace(t, text)).Repositories[0].Digest(); got != c.want {
			t.Errorf("got %s, want %s, for:\n%s", got, c.want, text)
		}
	}
}

func TestEachSettingHasTheDefaultAndTheDigestThatItsRowSays(t *testing.T) {
	values := []string{"true", "false", "2", `"7m"`, `["a/b"]`, `["approve"]`, `"push"`, `"manual"`, `"nit"`, `"off"`, `"draft"`}
	for format, docs := range map[string][]spec.SettingDoc{"%s": spec.RepositorySettings(), "checks {\n%s\n}": spec.CheckSettings()} {
		with := func(setting string) *spec.Repository {
			text := base + "repository \"acme/api\" {\n" + fmt.Sprintf(format, setting) + "\n}\n"
			w, err := spec.Load(workspace(t, text), catalog, spec.Variables{})
			if err != nil {
				return nil
			}
			return w.Repositories[0]
		}
		unset := with("")
		for _, doc := range docs {
			if doc.Default != "" {
				equal(t, with(doc.Name+" = "+doc.Default).Settings, unset.Settings)
			}
			var changed *spec.Repository
			for _, value := range values {
				if r := with(doc.Name + " = " + value); r != nil && !reflect.DeepEqual(r.Settings, unset.Settings) {
					changed = r
					break
				}
			}
			if changed == nil {
				t.Errorf("no value changes %s; add one to the list", doc.Name)
			} else if differs := changed.Digest() != unset.Digest(); differs != doc.ShapesDrafts {
				t.Errorf("%s: the digest changes: %t, but its row says %t", doc.Name, differs, doc.ShapesDrafts)
			}
		}
	}
}

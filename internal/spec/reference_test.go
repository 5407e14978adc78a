package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/manualtest"
)

func TestReferenceHasTheTablesOfSettings(t *testing.T) {
	t.Parallel()
	const page = "../../docs/reference/settings.md"
	manualtest.CheckGenerated(t, page, "defaults", markdown(spec.RepositorySettings()))
	manualtest.CheckGenerated(t, page, "checks", markdown(spec.CheckSettings()))
}

func markdown(rows []spec.SettingDoc) string {
	var b strings.Builder
	b.WriteString("| Setting | Default | Meaning | Shapes drafts |\n| --- | --- | --- | --- |\n")
	for _, r := range rows {
		initial, shapes := "None", "No"
		if r.Default != "" {
			initial = "`" + r.Default + "`"
		}
		if r.ShapesDrafts {
			shapes = "Yes"
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", r.Name, initial, r.Help, shapes)
	}
	return b.String() + "\n"
}

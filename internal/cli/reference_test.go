package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/manualtest"
)

const (
	commandsPage = "../../docs/reference/commands.md"
	settingsPage = "../../docs/reference/settings.md"
)

func TestReferenceHasTheHelpOfEveryCommand(t *testing.T) {
	t.Parallel()
	manualtest.CheckGenerated(t, commandsPage, "commands", commandSections(t))
}

// commandSections returns the help of a command and of those below it, as Markdown.
func commandSections(t *testing.T, path ...string) string {
	help, err := runIn(t, t.TempDir(), slices.Concat(path, []string{"-help"})...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", path, err, help)
	}
	help, _, _ = strings.Cut(help, "\nGlobal flags:") // the first section has them
	name := strings.Join(slices.Concat([]string{"mergelens"}, path), " ")
	section := fmt.Sprintf("## %s\n\n```text\n%s```\n\n", name, help)

	_, list, isGroup := strings.Cut(help, name+" COMMAND [flags]\n")
	if !isGroup || name == "mergelens completion" {
		return section
	}
	var sections []string
	if len(path) == 0 {
		sections = append(sections, section)
	}
	list, _, _ = strings.Cut(list, "\nExamples:")
	for _, entry := range regexp.MustCompile(`(?m)^  ([a-z][a-z-]*)  `).FindAllStringSubmatch(list, -1) {
		sections = append(sections, commandSections(t, slices.Concat(path, entry[1:])...))
	}
	return strings.Join(sections, "")
}

// TestReferenceHasEverySettingAndNoOther checks the tables that are written by hand.
// It learns what a block accepts from the error about a setting that it does not.
func TestReferenceHasEverySettingAndNoOther(t *testing.T) {
	t.Parallel()
	const unknown = "zzzzzzzz"
	choices := func(workspace string) []string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "mergelens.hcl"), []byte(workspace), 0o600); err != nil {
			t.Fatal(err)
		}
		output, _ := runIn(t, dir, "validate", "-json", "-chdir", dir) // it fails, as it should
		if list := regexp.MustCompile(`Choose from: ([^.]*)\.`).FindStringSubmatch(output); list != nil {
			return strings.Split(list[1], ", ")
		}
		return nil
	}
	// Each section of the page has the blocks to ask, with their nested blocks left open.
	sections := map[string][]string{
		"price":      {`reviewer "claude" "x" {` + "\nprice {"},
		"validation": {`variable "x" {` + "\ndefault = 1\nvalidation {"},
		"consent":    {`consent "claude" {`},
		"state":      {`state "postgres" {`},
		"variable":   {`variable "x" {` + "\ndefault = 1"},
		"limits":     {"limits {"},
		"schedule":   {"schedule {"},
		"notify":     {"notify {"},
	}
	page := manualtest.ReadPage(t, settingsPage)
	for _, block := range []string{"account", "reviewer"} {
		for _, kind := range choices(fmt.Sprintf("%s %q \"x\" {}", block, unknown)) {
			sections[block] = append(sections[block], fmt.Sprintf("%s %q \"x\" {", block, kind))
		}
	}
	// The error lists no choices for repository and defaults, which have too many.
	for _, block := range choices(unknown + " {}") {
		if sections[block] == nil && !slices.Contains([]string{"repository", "defaults", "locals"}, block) {
			t.Errorf("the %s block is not checked against the page", block)
		}
	}
	for section, blocks := range sections {
		var accepted []string
		for _, block := range blocks {
			accepted = append(accepted, choices(block+"\n"+unknown+" = 1\n"+strings.Repeat("}\n", strings.Count(block, "{")))...)
		}
		slices.Sort(accepted)
		accepted = slices.Compact(accepted)
		if listed := listedSettings(page, section); len(listed) == 0 || !slices.Equal(listed, accepted) {
			t.Errorf("%s lists %v under %q, but the block accepts %v", settingsPage, listed, section, accepted)
		}
	}
}

// listedSettings returns the sorted names in the first column of a section's table.
func listedSettings(page, section string) []string {
	_, text, _ := strings.Cut(page, "# "+section+"\n")
	text, _, _ = strings.Cut(text, "\n#")
	var names []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `([^|]*)` \\|").FindAllStringSubmatch(text, -1) {
		names = append(names, strings.Split(cell[1], "`, `")...)
	}
	slices.Sort(names)
	return names
}

// runIn runs mergelens with a home folder and no other environment.
func runIn(t *testing.T, home string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "mergelens", args...)
	cmd.Env = []string{"HOME=" + home, "USERPROFILE=" + home}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/setup/openmergelens"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
)

// An importRun is one run of `import openmergelens`.
type importRun struct {
	*console

	giveConsent, removeSchedule, autoApprove bool
}

func importCommand(ui *console) *cobra.Command {
	m := importRun{console: ui}
	c := &cobra.Command{
		Use:   "openmergelens [DIR]",
		Short: "Turn an OpenMergeLens setup into a workspace and records",
		Long: "Turn the setup in DIR, by default $OPENMERGELENS_HOME or ~/.openmergelens, into a workspace and records. " +
			"No file is replaced.\n\n" + app.Attestation,
		Args: arguments(0, 1),
		RunE: func(c *cobra.Command, args []string) error {
			dir, err := openmergelens.DefaultDir()
			if len(args) == 1 {
				dir = args[0]
			} else if err != nil {
				return err
			}
			return m.run(c.Context(), dir)
		},
	}
	variableFlags(ui, c)
	c.Flags().BoolVar(&m.giveConsent, "consent", false, "allow the reviewer to read the imported repositories")
	c.Flags().BoolVar(&m.removeSchedule, "remove-schedule", false, "remove OpenMergeLens's schedule")
	c.Flags().BoolVar(&m.autoApprove, "auto-approve", false, "ask nothing; this does not imply -consent or -remove-schedule")
	return c
}

func (m importRun) run(ctx context.Context, dir string) error {
	imported, err := m.app.ImportOpenMergeLens(ctx, dir, m.removeSchedule)
	if err != nil {
		return err
	}
	doc := importResult{
		Written: imported.Written, From: imported.Old.Dir, Path: imported.Workspace.Path, Records: imported.Records,
		NotImported: imported.Old.NotImported, Differences: imported.Old.Differences(), Schedules: []oldSchedule{},
	}
	m.show(doc.describe)
	doc.Consented, err = imported.Consent(func(grants []spec.Consent) (bool, error) { return m.askConsent(ctx, grants) })
	if err != nil {
		return fmt.Errorf("the setup is imported, but without consent: %w", err)
	}
	for _, entry := range imported.Schedules {
		removed, err := m.offerRemoval(ctx, entry)
		if err != nil {
			return fmt.Errorf("the setup is imported, but %s is still there: %w", entry.Description, err)
		}
		doc.Schedules = append(doc.Schedules, oldSchedule{entry.Description, removed})
	}
	return m.print(doc, doc.advise)
}

// confirm asks a question that no flag has answered. With no one to ask, the answer is no.
func (m importRun) confirm(ctx context.Context, flag bool, question string) (bool, error) {
	if flag || !m.asks() {
		return flag, nil
	}
	return m.approve(ctx, question)
}

func (m importRun) asks() bool { return m.CanAnswer() && !m.autoApprove }

func (m importRun) askConsent(ctx context.Context, grants []spec.Consent) (bool, error) {
	if m.giveConsent || m.asks() {
		m.show(func(t view.Text) {
			t.Say("The consent that you gave OpenMergeLens does not carry over.\n")
			writeGrants(t, grants)
		})
	}
	return m.confirm(ctx, m.giveConsent, "Do you consent?")
}

func (m importRun) offerRemoval(ctx context.Context, entry schedule.OldEntry) (removed bool, err error) {
	if m.asks() && !m.removeSchedule {
		m.stderr().Say("OpenMergeLens runs by %s", entry.Description)
	}
	if approved, err := m.confirm(ctx, m.removeSchedule, "Remove it?"); !approved {
		return false, err
	}
	return true, entry.Remove(ctx)
}

// An importResult says what came of an import.
type importResult struct {
	view.Versioned
	openmergelens.Written

	From        string        `json:"from"`
	Path        string        `json:"workspace"`
	Records     int           `json:"records"` // that are new
	NotImported []string      `json:"not_imported"`
	Differences []string      `json:"differences"`
	Consented   bool          `json:"consented"`
	Schedules   []oldSchedule `json:"old_schedules"`
}

type oldSchedule struct {
	Description string `json:"description"`
	Removed     bool   `json:"removed"`
}

func (doc importResult) describe(t view.Text) {
	t.Say("Imported %s into %s: %s and %s.\n", doc.From, doc.Path,
		english.Plural(len(doc.Files), "new file", ""), english.Plural(doc.Records, "new record", ""))
	if !doc.Created {
		t.Say("The workspace was there already, so its settings are as they were.\n")
	}
	list := func(heading string, items []string) {
		if len(items) > 0 {
			t.Say("%s:\n  - %s\n", heading, strings.Join(items, "\n  - "))
		}
	}
	list("Kept, though OpenMergeLens has other text", doc.Kept)
	list("Not imported", doc.NotImported)
	if len(doc.Files) > 0 {
		list("What differs", doc.Differences)
	}
}

// advise says what is left for the user to do.
func (doc importResult) advise(t view.Text) {
	for _, old := range doc.Schedules {
		if old.Removed {
			t.Say("Removed %s", old.Description)
		} else {
			t.Say("OpenMergeLens still runs, by %s", old.Description)
			t.Say("It does not know mergelens's reviews, and would add its own. Import again with -remove-schedule to stop it.")
		}
	}
	if !app.FoundUnnamed(doc.Path) {
		t.Say("Give these commands -workspace=%s", doc.Path)
	}
	if !doc.Consented {
		t.Say("Nothing is reviewed until you run `mergelens consent`.")
	}
	if doc.Workspace.Schedule == nil {
		t.Say("Run `mergelens plan` to see what is due. There is no schedule yet; `mergelens config` adds one.")
	} else {
		t.Say("Run `mergelens plan` to see what is due, then `mergelens apply`, which installs the schedule.")
	}
}

package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

func versionCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			doc := struct {
				view.Versioned
				Version  string `json:"version"`
				Platform string `json:"platform"`
			}{Version: app.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
			return ui.print(doc, func(t view.Text) { t.Say("mergelens %s on %s", doc.Version, doc.Platform) })
		},
	}
}

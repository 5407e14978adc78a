package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/view"
)

// showPage writes a short-lived page over the last one of its kind and subject,
// and opens it.
func showPage(ctx context.Context, ui *console, kind, subject string, page []byte) error {
	path, err := ui.app.WritePage(kind, subject, page)
	if err != nil {
		return err
	}
	return ui.print(struct {
		view.Versioned
		Page string `json:"page"`
	}{Page: path}, func(view.Text) { openPage(ctx, ui, path) })
}

// openPage prints a page's path, and starts a browser on it if there is one. The
// browser outlives the run, so it is not for proc.
func openPage(ctx context.Context, ui *console, path string) {
	ui.stdout().Unwrapped().Say("%s", path)
	argv := browserCommand(path)
	if argv == nil {
		return
	}
	browser := exec.CommandContext(context.WithoutCancel(ctx), argv[0], argv[1:]...)
	browser.SysProcAttr = detached()
	if err := browser.Start(); err != nil {
		ui.stderr().Warning(fmt.Sprintf("the page was not opened (%v); open the file yourself, or set BROWSER", err))
		return
	}
	_ = browser.Process.Release() // the end of the run releases it too
}

// browserCommand returns nil where there is no desktop.
func browserCommand(path string) []string {
	// The first entry of BROWSER is a program, perhaps with arguments and %s for the page.
	for _, entry := range filepath.SplitList(os.Getenv("BROWSER")) {
		if _, err := exec.LookPath(entry); err == nil {
			return []string{entry, path}
		}
		if argv := strings.Fields(entry); len(argv) > 0 {
			if i := slices.Index(argv, "%s"); i > 0 {
				return slices.Replace(argv, i, i+1, path)
			}
			return append(argv, path)
		}
	}
	remote := os.Getenv("SSH_CONNECTION") != ""
	switch {
	case runtime.GOOS == "darwin" && !remote:
		return []string{"open", path}
	case runtime.GOOS == "windows" && !remote:
		return []string{"rundll32", "url.dll,FileProtocolHandler", path}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open", path}
	default:
		return nil
	}
}

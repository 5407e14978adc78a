package cli

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/cli/inbox"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/view"
)

func inboxCommand(ui *console) *cobra.Command {
	var account string
	c := &cobra.Command{
		Use:   "inbox",
		Short: "Read, edit and post your reviews, on one screen",
		Long:  "Open all that needs you in a full-screen program, where ? lists the keys. With no terminal, print the list.",
		Args:  arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			in, err := ui.app.OpenInbox(c.Context(), account)
			if err != nil {
				return err
			}
			if ui.json || !isTerminal(ui.Stdin) || !understandsEscapes(ui.Stdout) {
				return in.Close(printInbox(c.Context(), ui, in))
			}
			terminal := inbox.Terminal{In: ui.Stdin, Out: ui.Stdout, Color: ui.stdout().Color, Browse: browse}
			return in.Close(inbox.Run(c.Context(), ui.app, in, terminal))
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &account)
	return c
}

// printInbox prints the list as it is now. If a forge cannot be read, it prints what the state has.
func printInbox(ctx context.Context, ui *console, in *app.Inbox) error {
	if _, err := in.Refresh(ctx); err != nil {
		ui.Warn(fmt.Sprint("the list may be out of date: ", err))
	}
	rows, err := in.List(ctx)
	if err != nil {
		return err
	}
	return ui.print(view.InboxJSON(rows), func(t view.Text) { t.Inbox(rows, ui.Clock.Now()) })
}

// browse starts a browser, which outlives the run. A forge chose the link, so only that
// of a web page is opened.
func browse(ctx context.Context, link string) error {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("%s is not a web page", link)
	}
	argv := browserCommand(u.String())
	if argv == nil {
		return fmt.Errorf("there is no browser here; set BROWSER, or open %s yourself", link)
	}
	browser := exec.CommandContext(context.WithoutCancel(ctx), argv[0], argv[1:]...)
	browser.SysProcAttr = proc.Detached()
	if err := browser.Start(); err != nil {
		return fmt.Errorf("%w; set BROWSER, or open %s yourself", err, link)
	}
	go browser.Wait() //nolint:errcheck // it only reaps the process
	return nil
}

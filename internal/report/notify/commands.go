package notify

import (
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/proc"
)

// deliver picks the system's way. Each passes a notice as data: every script
// here is a constant.
func deliver(ctx context.Context, n notice) error {
	var c proc.Command
	switch runtime.GOOS {
	case "darwin":
		c = osascript(n)
		if _, err := exec.LookPath("terminal-notifier"); err == nil {
			c = terminalNotifier(n)
		}
	case "windows":
		c = powershell(n)
	default:
		return overDBus(ctx, n)
	}
	if os.Getenv("SSH_CONNECTION") != "" {
		return ErrHeadless
	}
	c.Env = append(os.Environ(), c.Env...)
	if _, err := proc.Output(ctx, c); err != nil {
		return fmt.Errorf("%s failed: %w", c.Argv[0], err)
	}
	return nil
}

// osascript is on every Mac, but a click on its notices cannot open anything of ours.
func osascript(n notice) proc.Command {
	const script = `on run argv
display notification (item 2 of argv) with title (item 1 of argv) sound name "Glass"
end run`
	return proc.Command{Argv: []string{"/usr/bin/osascript", "-e", script, "--", n.Title, n.body()}}
}

// terminalNotifier gets the body on stdin, as it reads arguments as property lists.
func terminalNotifier(n notice) proc.Command {
	argv := []string{"terminal-notifier", "-title", n.Title, "-sound", "default"}
	if n.Page != "" {
		argv = append(argv, "-open", n.pageURL())
	}
	return proc.Command{Argv: argv, Stdin: strings.NewReader(n.body())}
}

// powershell shows a toast in its own name, since Windows shows only those of
// installed apps.
func powershell(n notice) proc.Command {
	const script = `$ErrorActionPreference = 'Stop'; ` +
		`$null = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ` +
		`$null = [Windows.Data.Xml.Dom.XmlDocument, Windows.Data.Xml.Dom, ContentType = WindowsRuntime]; ` +
		`$xml = New-Object Windows.Data.Xml.Dom.XmlDocument; $xml.LoadXml($env:MERGELENS_TOAST); ` +
		`$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'; ` +
		`[Windows.UI.Notifications.ToastNotificationManager]::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))`
	return proc.Command{
		Argv: []string{"powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script},
		Env:  []string{"MERGELENS_TOAST=" + toast(n)},
	}
}

// toast returns a reminder, which stays on the screen provided that it has a button.
func toast(n notice) string {
	launch := ""
	if n.Page != "" {
		launch = fmt.Sprintf(` activationType="protocol" launch="%s"`, html.EscapeString(n.pageURL()))
	}
	return fmt.Sprintf(`<toast scenario="reminder"%s>`+
		`<visual><binding template="ToastGeneric"><text>%s</text><text>%s</text></binding></visual>`+
		`<actions><action activationType="system" arguments="dismiss" content=""/></actions>`+
		`<audio src="ms-winsoundevent:Notification.Default"/></toast>`,
		launch, html.EscapeString(n.Title), html.EscapeString(n.body()))
}

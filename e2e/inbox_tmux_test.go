//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mergelens/mergelens/internal/testkit/realtools"
)

// A tmux is the inbox in a tmux server of its own, at 80x24.
type tmux struct {
	d      *desk
	socket string
	keys   int // how many were pressed, not counting prose
}

func (d *desk) openInbox(env ...string) *tmux {
	d.t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil && !realtools.Enabled() {
		d.t.Skip("tmux is not installed")
	}
	dir, err := os.MkdirTemp("", "tmux-") // a test's own folder is too long for a socket
	if err != nil {
		d.t.Fatal(err)
	}
	t := &tmux{d: d, socket: filepath.Join(dir, "socket")}
	d.t.Cleanup(func() {
		_ = t.command("kill-server").Run() // it has ended already if the inbox has
		os.RemoveAll(dir)
	})
	// The desk reads its files next, and a closing inbox would remove some of them meanwhile.
	d.t.Cleanup(func() { _ = t.end(syscall.SIGHUP) }) // it fails if the inbox has ended
	start := []string{"new-session", "-d", "-x", "80", "-y", "24", "-c", d.dir, "env"}
	t.run(append(append(start, env...), binary, "inbox")...)
	t.await("Inbox")
	return t
}

func (t *tmux) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", t.socket}, args...)...) //nolint:noctx // it also runs after the test
	cmd.Env = t.d.env
	return cmd
}

func (t *tmux) run(args ...string) string {
	t.d.t.Helper()
	output, err := t.command(args...).CombinedOutput()
	if err != nil {
		t.d.t.Fatalf("tmux %q: %v: %s", args, err, output)
	}
	return string(output)
}

// press sends keys by their names in tmux, all at once.
func (t *tmux) press(keys ...string) {
	t.d.t.Helper()
	t.keys += len(keys)
	t.run(append([]string{"send-keys"}, keys...)...)
}

func (t *tmux) write(prose string) {
	t.d.t.Helper()
	t.run("send-keys", "-l", prose)
}

func (t *tmux) paste(prose string) {
	t.d.t.Helper()
	t.run("set-buffer", prose, ";", "paste-buffer", "-p")
}

// await returns the screen once it has all of some texts.
func (t *tmux) await(texts ...string) (screen string) {
	t.d.t.Helper()
	t.until(func() string {
		screen = t.run("capture-pane", "-p")
		for _, text := range texts {
			if !strings.Contains(strings.Join(strings.Fields(screen), " "), text) {
				return fmt.Sprintf("want %q on the screen:\n%s", text, screen)
			}
		}
		return ""
	})
	t.d.t.Log("\n" + screen)
	t.d.checkForToken("the screen", screen)
	return screen
}

// until waits for a check to have no complaint.
func (t *tmux) until(check func() (complaint string)) {
	t.d.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for complaint := check(); complaint != ""; complaint = check() {
		if time.Now().After(deadline) {
			t.d.t.Fatal(complaint)
		}
		time.Sleep(40 * time.Millisecond)
	}
}

// quit presses keys that must end the inbox.
func (t *tmux) quit(keys ...string) {
	t.d.t.Helper()
	t.press(keys...)
	t.awaitEnd()
}

// end sends the inbox a signal, and waits until it has ended.
func (t *tmux) end(signal syscall.Signal) error {
	t.d.t.Helper()
	output, err := t.command("display-message", "-p", "#{pane_pid}").Output()
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(output)))
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, signal); err != nil {
		return err
	}
	t.awaitEnd()
	return nil
}

func (t *tmux) awaitEnd() {
	t.d.t.Helper()
	t.until(func() string {
		if screen, err := t.command("capture-pane", "-p").Output(); err == nil {
			return "the inbox is still open:\n" + string(screen)
		}
		return ""
	})
}

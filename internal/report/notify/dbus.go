package notify

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/mergelens/mergelens/internal/sys/proc"
)

// The names of the Desktop Notifications Specification.
const (
	service = "org.freedesktop.Notifications"
	object  = "/org/freedesktop/Notifications"
	click   = "default" // the action of a click on the notice itself
)

func overDBus(ctx context.Context, n notice) error {
	d, err := connect(ctx, n.Scheduled)
	if err != nil {
		return err
	}
	defer d.conn.Close()
	if d.clickable(n) {
		return startListener(ctx, n)
	}
	_, err = d.notify(ctx, n, nil)
	return err
}

// busAddress finds the session's bus, and never starts one. Cron sets no variable
// that leads to it, so a scheduled run also tries the usual place.
func busAddress(scheduled bool) string {
	if address := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" {
		return address
	}
	dir := os.Getenv("XDG_RUNTIME_DIR")
	if scheduled {
		dir = cmp.Or(dir, fmt.Sprintf("/run/user/%d", os.Getuid()))
	}
	if dir == "" {
		return ""
	}
	return "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
}

// A desktop is a notification server, for as long as the context of connect lasts.
type desktop struct {
	conn         *dbus.Conn
	capabilities []string
}

func connect(ctx context.Context, scheduled bool) (desktop, error) {
	address := busAddress(scheduled)
	if address == "" {
		return desktop{}, ErrHeadless
	}
	conn, err := dbus.Dial(address, dbus.WithContext(ctx))
	if err != nil {
		return desktop{}, fmt.Errorf("%w: %w", ErrHeadless, err)
	}
	d := desktop{conn: conn}
	if err := d.greet(ctx); err != nil {
		conn.Close()
		return desktop{}, err
	}
	return d, nil
}

func (d *desktop) greet(ctx context.Context) error {
	if err := d.conn.Auth(nil); err != nil {
		return err
	}
	if err := d.conn.Hello(); err != nil {
		return err
	}
	err := d.call(ctx, "GetCapabilities").Store(&d.capabilities)
	// A login over SSH has a bus too, but no server, or one that cannot start.
	if e, ok := errors.AsType[dbus.Error](err); ok &&
		(e.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || strings.HasPrefix(e.Name, "org.freedesktop.DBus.Error.Spawn.")) {
		return fmt.Errorf("%w: no notification server is running", ErrHeadless)
	}
	return err
}

func (d *desktop) call(ctx context.Context, method string, args ...any) *dbus.Call {
	return d.conn.Object(service, object).CallWithContext(ctx, service+"."+method, 0, args...)
}

func (d *desktop) clickable(n notice) bool {
	return n.Page != "" && slices.Contains(d.capabilities, "actions")
}

// notify shows the notice, and returns the server's id for it.
func (d *desktop) notify(ctx context.Context, n notice, actions []string) (id uint32, err error) {
	const (
		replacesNone = uint32(0)
		noIcon       = ""
		neverExpires = int32(0)
	)
	body := n.body()
	if slices.Contains(d.capabilities, "body-markup") {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	hints := map[string]dbus.Variant{"sound-name": dbus.MakeVariant("message-new-instant")}
	err = d.call(ctx, "Notify", "mergelens", replacesNone, noIcon, n.Title, body, actions, hints, neverExpires).Store(&id)
	return id, err
}

// ListenerCommand is the hidden command of this program that must call Listen.
const ListenerCommand = "notice-listener"

const (
	// clickTimeout is how long a listener waits for a click.
	clickTimeout = time.Hour
	// shown is a listener's answer when all went well.
	shown = "shown"
)

// startListener has the notice shown by a process that outlives this one, since a
// server may tell of a click only the connection that the notice came from.
func startListener(ctx context.Context, n notice) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	request, err := json.Marshal(n)
	if err != nil {
		return err
	}
	cmd := detached(ctx, self, ListenerCommand)
	cmd.Stdin = bytes.NewReader(request)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	stopKill := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	line, _ := bufio.NewReader(out).ReadString('\n')
	stopKill()
	go cmd.Wait() //nolint:errcheck // it has said all that matters
	if answer := strings.TrimSpace(line); answer != shown {
		return errors.New(cmp.Or(answer, "the process that shows it ended without an answer"))
	}
	return nil
}

// Listen shows the notice that it reads from in, and says on out how that went.
// It ends when the notice is clicked or closed, or after an hour.
func Listen(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, clickTimeout)
	defer cancel()
	var n notice
	if err := json.NewDecoder(in).Decode(&n); err != nil {
		return err
	}
	signals := make(chan *dbus.Signal, 16)
	id, err := showClickable(ctx, n, signals)
	if err != nil {
		fmt.Fprintln(out, oneLine(err.Error()))
		return err
	}
	fmt.Fprintln(out, shown)
	for signal := range signals { // which closes with the connection
		switch {
		case signal.Name == service+".ActionInvoked" && slices.Equal(signal.Body, []any{id, click}):
			return detached(ctx, "xdg-open", n.Page).Start()
		case signal.Name == service+".NotificationClosed" && len(signal.Body) > 0 && signal.Body[0] == id:
			return nil
		}
	}
	return nil
}

// showClickable leaves a connection open until ctx is done.
func showClickable(ctx context.Context, n notice, signals chan<- *dbus.Signal) (id uint32, err error) {
	d, err := connect(ctx, n.Scheduled)
	if err != nil {
		return 0, err
	}
	d.conn.Signal(signals)
	if err := d.conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(service), dbus.WithMatchInterface(service)); err != nil {
		return 0, err
	}
	return d.notify(ctx, n, []string{click, "Open the report"})
}

// detached returns a command that holds on to neither our terminal nor our output.
func detached(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), name, args...)
	cmd.SysProcAttr = proc.Detached()
	return cmd
}

package e2e

import (
	"bufio"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/testkit/dbustest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// newDesktop gives a desk a session bus of its own.
func newDesktop(t *testing.T, capabilities ...string) (*desk, *dbustest.Desktop) {
	t.Helper()
	bus := dbustest.Start(t)
	d := newDesk(t, githubtest.New(t))
	d.env = append(d.env, "DBUS_SESSION_BUS_ADDRESS="+bus.Address, "MERGELENS_NOTIFY=1")
	return d, bus.Serve(capabilities...)
}

func TestNoticeOfAReviewOpensItsReport(t *testing.T) {
	t.Parallel()
	d, desktop := newDesktop(t, dbustest.Actions, dbustest.Markup)
	opener := dbustest.NewOpener(t)
	d.env = append(d.env, "PATH="+opener.Dir+":"+os.Getenv("PATH"))
	const title = `Say "hi" & <a href='x'>$(id)</a> \n`
	d.repo.Open(title, gittest.Files{"a.txt": numbered(map[int]string{20: fault20, 21: "more"})})

	d.apply("-scheduled")
	n := desktop.Take(1)[0]
	wantText(t, n.Summary+"\n"+n.Body, "2 reviewed", d.address()+" posted: Spell out twenty", title)
	desktop.Click(n)
	page, err := os.ReadFile(opener.Opened())
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(page), "Spell out twenty")

	d.apply("-scheduled")
	desktop.Take(0)
}

func TestNoticeOfAFailureComesOnce(t *testing.T) {
	t.Parallel()
	d, desktop := newDesktop(t)
	d.apply()
	desktop.Take(1)
	run := func(status, notices int) {
		t.Helper()
		d.proxy.mend()
		if status != http.StatusOK {
			d.proxy.breaks(anyRequest, answers(status))
		}
		_ = d.start("apply", "-auto-approve", "-scheduled").Wait()
		desktop.Take(notices)
	}
	run(http.StatusUnauthorized, 1)
	run(http.StatusUnauthorized, 0)
	run(http.StatusServiceUnavailable, 0)
	run(http.StatusUnauthorized, 0)
	run(http.StatusOK, 0)
	run(http.StatusUnauthorized, 1)
}

func TestNoticeAndLogOfAFatalStart(t *testing.T) {
	t.Parallel()
	d, desktop := newDesktop(t)
	d.apply()
	desktop.Take(1)
	for range 2 { // it is news again once it was mended
		d.write("broken.hcl", "limits {")
		d.fails("apply", "-auto-approve", "-scheduled")
		wantText(t, desktop.Take(1)[0].Body, "The run stopped", "broken.hcl")
		d.fails("apply", "-auto-approve", "-scheduled")
		wantText(t, d.must("logs", "-level=error"), "broken.hcl")
		d.write("broken.hcl", "")
		d.apply("-scheduled")
		desktop.Take(0)
	}
}

func TestNoticeOfALostJobFile(t *testing.T) {
	t.Parallel()
	d, desktop := newDesktop(t)
	d.pull.Close()
	for range 2 { // it is news again once it was mended
		for range 2 {
			d.fails("with-job", d.path("gone.json"), "MERGELENS_WORKSPACE="+d.dir, "--", "apply")
		}
		wantText(t, desktop.Take(1)[0].Body, "The run stopped", "read the job")
		d.apply("-scheduled")
	}
}

func TestNoticesCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	d, desktop := newDesktop(t)
	d.write("notify.hcl", "notify {\n  desktop = false\n}\n")
	d.apply("-scheduled")
	d.wantOneReview()
	desktop.Take(0)
}

func TestLogsFollowARun(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("sends an interrupt")
	}
	d := newDesk(t, githubtest.New(t))
	d.useRealTime() // or the follower would poll without a pause
	follower := d.command("logs", "-follow", d.address())
	follower.Stdout = nil
	out, err := follower.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	d.apply()
	entries := document[struct{ Entries []report.LogEntry }](d, 0, "logs", d.address()).Entries
	if len(entries) == 0 || !strings.HasSuffix(entries[0].Address, d.address()) {
		t.Fatalf("the log has %+v", entries)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	wantText(t, line, string(entries[0].Run), entries[0].Event, d.address())
	if err := follower.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	follower.exits(0)
}

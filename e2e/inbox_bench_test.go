//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// inbox measures the time from the start of the process to its first list.
func (t *table) inbox(b *testing.B) {
	w := newWorkload(b, 100)
	w.run("", binary, "plan", "-review")
	w.changeState(seedDrafts)
	w.server.SetLatency(2 * time.Second) // the first screen must not wait for the forge
	var runs []cost
	for b.Loop() {
		runs = append(runs, t.firstScreen(w, "200 drafts"))
	}
	got, target := medians(runs), cost{wall: 100 * ms}
	t.add("`inbox`, the first screen of 200 drafts", got, target.String(), got.within(target))
}

// firstScreen starts the inbox in a terminal, and quits it once it has drawn a text.
func (t *table) firstScreen(w *workload, text string) (c cost) {
	cmd := exec.CommandContext(w.tb.Context(), t.stopwatch, "sh", "-c", `exec "$0" inbox <&1`, t.installed)
	cmd.Dir, cmd.Env = w.dir, append(cleanEnv(w.dir), "TERM=xterm-256color", "FORGE_TOKEN="+w.server.Token().Reveal())
	start := time.Now()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		w.tb.Fatal(err)
	}
	defer tty.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var drawn []byte
	for buffer := make([]byte, 1<<16); !bytes.Contains(drawn, []byte(text)); {
		n, err := tty.Read(buffer)
		if drawn = append(drawn, buffer[:n]...); err != nil {
			w.tb.Fatalf("%v; want %q in %q", err, text, drawn)
		}
	}
	wall := time.Since(start)
	fmt.Fprint(tty, "q")
	rest, _ := io.ReadAll(tty) // a terminal that is closed gives an error
	_, figures, _ := strings.Cut(string(rest), "stopwatch:")
	_, err = fmt.Sscan(figures, &c.wall, &c.cpu, &c.memory)
	if err := errors.Join(err, cmd.Wait()); err != nil {
		w.tb.Fatalf("%v: %q", err, rest)
	}
	c.wall = wall
	return c
}

// seedDrafts copies the one real draft to 199 more pull requests.
const seedDrafts = `
CREATE TEMP TABLE copies AS
  WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 199)
  SELECT n, pull_request AS original, printf('%s-%03d', pull_request, n) AS copy FROM drafts CROSS JOIN counter;
INSERT INTO pull_requests (id, host, user_id, repo_id, number, node_id, repo, account, head, title, url, updated_at, retired_at, checked_at, posted_at, waiting)
  SELECT copy, host, user_id, repo_id, n + 100, node_id, repo, account, head, title, url, updated_at, 0, checked_at, posted_at, waiting
  FROM copies JOIN pull_requests ON id = original;
INSERT INTO drafts (id, pull_request, seq, at, status, doc)
  SELECT id, copy, seq, at, status, doc FROM copies JOIN drafts ON pull_request = original;
`

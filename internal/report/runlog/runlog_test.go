package runlog_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/report/runlog"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const today = "2026-03-31.0000.jsonl"

type noon struct{ clock.System }

func (noon) Now() time.Time { return time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC) }

func open(tb testing.TB, o runlog.Options) hclog.Logger {
	tb.Helper()
	o.Clock, o.Run = noon{}, cmp.Or(o.Run, "run1")
	log, closer, err := runlog.Open(o)
	check(tb, err)
	tb.Cleanup(func() { check(tb, closer.Close()) })
	return log
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func reader(dir string) *runlog.Reader {
	return &runlog.Reader{Dir: dir, Keep: func(report.LogEntry) bool { return true }}
}

func events(t *testing.T, r *runlog.Reader, n int) string {
	t.Helper()
	entries, err := r.Read(n)
	check(t, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Event)
	}
	return strings.Join(names, " ")
}

// fill makes a file of that many MiB, with no line in it.
func fill(t *testing.T, dir, name string, mib int64) {
	t.Helper()
	f, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_WRONLY, 0o600)
	check(t, err)
	check(t, errors.Join(f.Truncate(mib<<20), f.Close()))
}

func names(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func TestALine(t *testing.T) {
	var echo strings.Builder
	dir := filepath.Join(t.TempDir(), "logs")
	log := open(t, runlog.Options{Dir: dir, Echo: &echo})
	log.Debug("hidden")
	log.Info("change", "address", pr.Address{Host: "h", Repo: "a/b", Number: "1"}, "n", 12, "error", errors.New("a\nb"), "none", nil)
	got, err := os.ReadFile(filepath.Join(dir, today))
	check(t, err)
	want := `{"time":"2026-03-31T12:00:00Z","level":"info","event":"change","run":"run1","address":"h/a/b#1","details":{"error":"a\nb","n":12}}` + "\n"
	if string(got) != want || echo.Len() > 0 {
		t.Errorf("wrote %s and echoed %q", got, &echo)
	}
	for _, path := range []string{dir, filepath.Join(dir, today)} {
		info, err := os.Stat(path)
		if check(t, err); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
	}
}

func TestLevels(t *testing.T) {
	var echo strings.Builder
	dir := t.TempDir()
	open(t, runlog.Options{Dir: dir, Echo: &echo, Level: " Debug "}).Debug("seen")
	if events(t, reader(dir), 0) != "seen" || !strings.Contains(echo.String(), `"event":"seen"`) {
		t.Errorf("echoed %q", &echo)
	}
	if _, _, err := runlog.Open(runlog.Options{Level: "loud"}); err == nil {
		t.Error("a bad level was taken")
	}
}

func TestRedaction(t *testing.T) {
	const known = `pa"ss<&>\word`
	body := strings.Repeat("Zq7", 12)
	for _, test := range []struct {
		value any
		want  string
	}{
		{"a " + known + " b", "a [redacted] b"},
		{[]string{known}, "[[redacted]]"},
		{errors.New(known), "[redacted]"},
		{strings.Repeat("x", 2044) + known, strings.Repeat("x", 2044) + "[red…"},
		{"get https://me:p@ss@example.com/a@b", "get https://[redacted]@example.com/a@b"},
		{"Authorization: Basic " + body + " sent", "Authorization: Basic [redacted] sent"},
		{"bearer " + body, "bearer [redacted]"},
		{"/x?access_token=" + body + "&page=2", "/x?access_token=[redacted]&page=2"},
		{`{"api_key": "` + body + `"}`, `{"api_key": "[redacted]"}`},
		{"ghp_" + body + " glpat-" + body + " sk-ant-" + body, "[redacted] [redacted] [redacted]"},
		{"key -----BEGIN RSA " + "PRIVATE KEY-----\n" + body, "key [redacted]"},
		{"no token: set token_env; risk-free-" + body, "no token: set token_env; risk-free-" + body},
	} {
		var echo strings.Builder
		open(t, runlog.Options{
			Echo: &echo, Level: "info", Secrets: func() []secret.Value { return []secret.Value{secret.New(known)} },
		}).Info(known, "value", test.value)
		var e report.LogEntry
		check(t, json.Unmarshal([]byte(echo.String()), &e))
		if e.Event != secret.Mask || e.Details["value"] != test.want {
			t.Errorf("got %s want %s", &echo, test.want)
		}
	}
}

func TestALineIsBounded(t *testing.T) {
	var echo strings.Builder
	huge := strings.Repeat("\x01", 10_000)
	args := []any{"address", huge, "small", "kept"}
	for i := range 20 {
		args = append(args, fmt.Sprint("big", i), huge)
	}
	open(t, runlog.Options{Echo: &echo, Level: "info"}).Info(huge, args...)
	if line := echo.String(); len(line) > 16<<10 || !json.Valid([]byte(line)) || !strings.Contains(line, `"small":"kept"`) {
		t.Errorf("%d bytes: %s", len(line), line)
	}
}

func TestOldFilesGo(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"2026-02-28.0000.jsonl", "2026-03-01.0000.jsonl", "2020-notes.jsonl"} {
		fill(t, dir, name, 1)
	}
	open(t, runlog.Options{Dir: dir}).Info("one")
	if got := names(t, dir); !slices.Equal(got, []string{"2020-notes.jsonl", "2026-03-01.0000.jsonl", today}) {
		t.Error(got)
	}
}

func TestOneDayIsBounded(t *testing.T) {
	dir := t.TempDir()
	log := open(t, runlog.Options{Dir: dir})
	for i := range 25 {
		fill(t, dir, fmt.Sprintf("2026-03-31.%04d.jsonl", i), 1)
		log.Info("more")
	}
	if got := names(t, dir); len(got) != 20 || got[19] != "2026-03-31.0025.jsonl" {
		t.Error(got)
	}
}

func TestOverlappingRunsLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for range 4 {
		log := open(t, runlog.Options{Dir: dir, Run: pr.NewID()})
		runs.Go(func() {
			for range 200 {
				log.Info("line", "padding", strings.Repeat("-", 2000))
			}
		})
	}
	runs.Wait()
	if got := strings.Count(events(t, reader(dir), 0), "line"); got != 800 || len(names(t, dir)) != 2 {
		t.Errorf("%d lines in %s", got, names(t, dir))
	}
}

func TestAnUnwritableLogStopsNothing(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, "logs", 0)
	log, closer, err := runlog.Open(runlog.Options{Dir: filepath.Join(dir, "logs"), Clock: noon{}})
	check(t, err)
	if log.Info("lost"); closer.Close() == nil {
		t.Error("Close does not tell of the lost line")
	}
}

func TestReadingFollowsAcrossFilesAndTornLines(t *testing.T) {
	dir := t.TempDir()
	log, r := open(t, runlog.Options{Dir: dir}), reader(dir)
	want := func(n int, want string) {
		t.Helper()
		if got := events(t, r, n); got != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}
	write := func(name, text string) {
		t.Helper()
		f, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		check(t, err)
		_, err = f.WriteString(text)
		check(t, errors.Join(err, f.Close()))
	}
	write("2026-03-30.0000.jsonl", `{"time":"2026-03-30T00:00:00Z","event":"a"}`+"\n")
	log.Info("b")
	log.Info("c")
	write(today, `{"time":"2026-03-31T12:00:00Z",`)
	want(1, "c")
	write(today, `"event":"d"}`+"\n"+`{"time":"20`)
	log.Info("e")
	want(0, "d e")
	fill(t, dir, today, 1)
	log.Info("f")
	want(0, "f")
	want(0, "")
	r = reader(dir)
	want(0, "a b c d e f")
}

func BenchmarkLine(b *testing.B) {
	log := open(b, runlog.Options{Dir: b.TempDir()})
	for b.Loop() {
		log.Info("change", "address", "github.com/acme/api#42", "result", "posted")
	}
}

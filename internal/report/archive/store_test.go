package archive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/report/archive"
)

var (
	start   = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	posted  = report.Item{Kind: report.Reviewed, Address: "github.com/acme/api#1", Subject: "a"}
	blocked = report.Item{Kind: report.Failure, Address: "github.com/acme/api#2", Subject: "b", Reason: "for 2 h"}
	skipped = report.Item{Kind: report.Quiet, Address: "github.com/acme/api#3"}
)

type desk struct {
	archive.Store

	t   *testing.T
	now time.Time
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	draw := func(what string) func(report.Run) ([]byte, error) {
		return func(report.Run) ([]byte, error) { return []byte(what), nil }
	}
	return &desk{t: t, now: start, Store: archive.Store{Dir: filepath.Join(t.TempDir(), "reports"), Page: draw("report"), Notice: draw("notice")}}
}

// save stores a run a quarter of an hour after the last.
func (d *desk) save(run report.Run) (id pr.ID, page string) {
	d.t.Helper()
	d.now = d.now.Add(15 * time.Minute)
	run.ID, run.EndedAt = pr.NewID(), d.now
	page, err := d.Save(run, d.now)
	if err != nil {
		d.t.Fatal(err)
	}
	return run.ID, page
}

func (d *desk) wantKept(n int) {
	d.t.Helper()
	if kept, err := d.List(d.now); err != nil || len(kept) != n {
		d.t.Fatalf("%d reports are kept (%v), want %d", len(kept), err, n)
	}
}

func (d *desk) wantPage(id pr.ID, want string) {
	d.t.Helper()
	if page, err := os.ReadFile(d.Path(id)); string(page) != want || d.Pruned(id) != (want == "notice") {
		d.t.Fatalf("the page is %q (%v), want %q", page, err, want)
	}
}

func of(items ...report.Item) report.Run { return report.Run{Items: items} }

func TestOnlyNewsAddsAReport(t *testing.T) {
	d := newDesk(t)
	reworded, pushed := blocked, blocked
	reworded.Reason, pushed.Subject = "for 3 h", "c"
	newest := map[string]string{}
	for _, step := range []struct {
		name string
		run  report.Run
		adds bool
	}{
		{"idle", of(skipped), false},
		{"work", of(posted, blocked), true},
		{"what is left of it, reworded", of(reworded, skipped), false},
		{"another workspace", report.Run{Workspace: "other", Error: "no token"}, true},
		{"the first one again", of(blocked), false},
		{"the same error", report.Run{Workspace: "other", Error: "no token"}, false},
		{"another error", report.Run{Workspace: "other", Error: "no consent"}, true},
		{"a new head", of(pushed), true},
		{"a paid retry", report.Run{Items: []report.Item{pushed}, Usage: pr.Usage{USD: 1}}, true},
		{"mended", of(), false},
		{"broken again", of(pushed), true},
		{"a review", of(posted), true},
		{"its replacement", of(posted), true},
	} {
		id, page := d.save(step.run)
		if step.adds {
			newest[step.run.Workspace] = d.Path(id)
		}
		if want := newest[step.run.Workspace]; page != want {
			t.Errorf("%s: the page is %q, want %q", step.name, page, want)
		}
		if last, err := d.Last(); err != nil || last.ID != id {
			t.Errorf("%s: the last run is %q (%v), want %q", step.name, last.ID, err, id)
		}
	}
}

func TestOldReportBecomesANotice(t *testing.T) {
	d := newDesk(t)
	id, _ := d.save(of(posted))
	d.now = d.now.AddDate(0, 0, report.MaxDays)
	d.wantKept(1)
	d.wantPage(id, "report")
	if _, page := d.save(of(skipped)); page != "" {
		t.Errorf("an idle run leads to %s", page)
	}
	d.wantPage(id, "notice")
	d.wantKept(0)
}

func TestReportsAndNoticesAreBounded(t *testing.T) {
	const notices = 400
	d := newDesk(t)
	first, _ := d.save(of(posted))
	for i := range notices {
		path := d.Path(pr.ID(fmt.Sprint("old", i)))
		if err := os.WriteFile(path, []byte("notice"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	second, _ := d.save(of(posted))
	for range report.MaxReports - 1 {
		d.save(of(posted))
	}
	d.wantKept(report.MaxReports)
	d.wantPage(first, "notice")
	d.wantPage(second, "report")
	d.wantPage("old0", "")
	d.wantPage("old1", "notice")
}

func TestDamagedFilesStopNothing(t *testing.T) {
	d := newDesk(t)
	damaged, _ := d.save(of(posted))
	for _, name := range []string{string(damaged) + ".json", "last-runs"} {
		if err := os.WriteFile(filepath.Join(d.Dir, name), []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	id, _ := d.save(of(blocked))
	d.wantPage(id, "report")
	d.wantPage(damaged, "notice")
}

func TestOverlappingRunsAgreeAndStayPrivate(t *testing.T) {
	d := newDesk(t)
	var runs sync.WaitGroup
	for range 12 {
		runs.Go(func() {
			if _, err := d.Save(report.Run{ID: pr.NewID(), EndedAt: start, Items: []report.Item{blocked}}, start); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	d.wantKept(1)
	err := filepath.Walk(d.Dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

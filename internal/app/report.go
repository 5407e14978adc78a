package app

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/report/archive"
	"github.com/mergelens/mergelens/internal/report/runlog"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/view/web"
)

func reportStore(dirs home.Dirs) archive.Store {
	return archive.Store{Dir: filepath.Join(dirs.State, "reports"), Page: web.Report, Notice: web.Pruned}
}

// A Report is a run, and the page that shows it.
type Report struct {
	Page string
	Run  report.Run
	News *report.Run // the newest report, if Run added none
}

// Reports are the reports that are kept.
type Reports struct {
	Runs []report.Run // newest first

	app   *App
	store archive.Store
}

// Reports lists the reports.
func (a *App) Reports() (Reports, error) {
	dirs, err := home.Find()
	if err != nil {
		return Reports{}, err
	}
	store := reportStore(dirs)
	runs, err := store.List(a.Clock.Now())
	return Reports{runs, a, store}, err
}

// Latest shows how things stand now, so its page is drawn afresh.
func (r Reports) Latest(ctx context.Context) (latest Report, err error) {
	if latest.Run, err = r.store.Last(); err != nil {
		return latest, err
	}
	if latest.Run.ID == "" {
		return latest, errors.New("no run is on record yet; `mergelens apply` makes one")
	}
	if err := r.app.refresh(ctx, &latest.Run); err != nil { // which may be just what the report is about
		r.app.User.Warn(fmt.Sprintf("the page shows only what the last run knew: %v", err))
	}
	if len(r.Runs) > 0 && r.Runs[0].ID != latest.Run.ID {
		latest.News = &r.Runs[0]
	}
	page, err := web.Latest(latest.Run, latest.News)
	if err != nil {
		return latest, err
	}
	latest.Page, err = r.app.WritePage("report", "", page)
	return latest, err
}

// refresh gives a run what the state knows today.
func (a *App) refresh(ctx context.Context, last *report.Run) error {
	records, err := a.OpenRecords(ctx, "")
	if err != nil {
		return err
	}
	defer records.Close()
	unanswered, lastGoodRun, err := records.standing(ctx, math.MaxInt32)
	if err == nil {
		last.Unanswered, last.LastGoodRun = unanswered, lastGoodRun
	}
	return err
}

// Find returns the report with an id.
func (r Reports) Find(id pr.ID) (Report, error) {
	if i := slices.IndexFunc(r.Runs, func(run report.Run) bool { return run.ID == id }); i >= 0 {
		return Report{Page: r.store.Path(id), Run: r.Runs[i]}, nil
	}
	cause := fmt.Sprintf("there is no report %q", id)
	if r.store.Pruned(id) {
		cause = fmt.Sprintf("report %s has been pruned, because mergelens keeps reports for %d days, and keeps at most %d", id, report.MaxDays, report.MaxReports)
	}
	return Report{}, fmt.Errorf("%s; `mergelens report -list` shows those that are kept", cause)
}

// Log returns a reader of the log lines that keep accepts. It opens neither a workspace
// nor the state, since the log is what one reads when those are broken.
func Log(keep func(report.LogEntry) bool) (*runlog.Reader, error) {
	dirs, err := home.Find()
	return &runlog.Reader{Dir: logsDir(dirs), Keep: keep}, err
}

// pageLife is how long a page that was drawn on request stays. It may hold code,
// and is needed only until the browser has read it.
const pageLife = time.Hour

func pagesDir(dirs home.Dirs) string { return filepath.Join(dirs.Cache, "pages") }

// WritePage writes a short-lived page over the last one of its kind and subject.
func (a *App) WritePage(kind, subject string, page []byte) (path string, err error) {
	dirs, err := home.Find()
	if err != nil {
		return "", err
	}
	a.sweepPages(dirs)
	if err := os.MkdirAll(pagesDir(dirs), 0o700); err != nil {
		return "", err
	}
	path = filepath.Join(pagesDir(dirs), fmt.Sprintf("%s-%s.html", kind, pr.DigestOf(subject)))
	return path, textfile.Replace(path, page, 0o600)
}

// sweepPages removes the pages that have had their time. What it cannot remove is
// left to the next sweep.
func (a *App) sweepPages(dirs home.Dirs) {
	files, _ := os.ReadDir(pagesDir(dirs))
	for _, file := range files {
		if info, err := file.Info(); err == nil && a.Clock.Now().Sub(info.ModTime()) > pageLife {
			_ = os.Remove(filepath.Join(pagesDir(dirs), file.Name()))
		}
	}
}

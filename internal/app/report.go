package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/report/archive"
	"github.com/mergelens/mergelens/internal/report/runlog"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/lazy"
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
	if len(r.Runs) > 0 && r.Runs[0].ID != latest.Run.ID {
		latest.News = new(r.Runs[0])
	}
	if err := r.app.refresh(ctx, &latest); err != nil { // which may be just what the report is about
		r.app.User.Warn(fmt.Sprintf("the page shows only what the last run knew: %v", err))
	}
	page, err := web.Latest(latest.Run, latest.News)
	if err != nil {
		return latest, err
	}
	latest.Page, err = r.app.WritePage("report", "", page)
	return latest, err
}

// refresh gives a report what the state knows today.
func (a *App) refresh(ctx context.Context, r *Report) error {
	records, err := a.OpenRecords(ctx, "")
	if err != nil {
		return err
	}
	defer records.Close()
	unanswered, lastGoodRun, err := records.standing(ctx, math.MaxInt32)
	if err != nil {
		return err
	}
	r.Run.Unanswered, r.Run.LastGoodRun = unanswered, lastGoodRun
	if r.Run = records.linkDrafts(ctx, r.Run); r.News != nil {
		*r.News = records.linkDrafts(ctx, *r.News)
	}
	return nil
}

// relink draws a kept report again, since the pages that it links to may be gone or out of date.
func (r Reports) relink(ctx context.Context, run report.Run) error {
	records, err := r.app.OpenRecords(ctx, "")
	if err != nil {
		return err
	}
	defer records.Close()
	return r.store.Redraw(records.linkDrafts(ctx, run))
}

// Find returns the report with an id.
func (r Reports) Find(ctx context.Context, id pr.ID) (Report, error) {
	if i := slices.IndexFunc(r.Runs, func(run report.Run) bool { return run.ID == id }); i >= 0 {
		if err := r.relink(ctx, r.Runs[i]); err != nil {
			r.app.User.Warn(fmt.Sprintf("the report's links to drafts may be out of date: %v", err))
		}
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

// LoggedAbout returns a test for the log lines about an address as the user typed it.
func LoggedAbout(text string) (func(report.LogEntry) bool, error) {
	selector, err := pr.ParseSelector(text)
	if err != nil {
		return nil, err
	}
	known := map[pr.Address]bool{}
	log, err := Log(func(e report.LogEntry) bool {
		if logged := (pr.Address{}); logged.UnmarshalText([]byte(e.Address)) == nil {
			known[logged] = true
		}
		return false
	})
	if err == nil {
		_, err = log.Read(0)
	}
	if err != nil {
		return nil, err
	}
	selects, err := selector.Filter(slices.Collect(maps.Keys(known)))
	return func(e report.LogEntry) bool {
		var logged pr.Address
		if logged.UnmarshalText([]byte(e.Address)) != nil { // an account, or the schedule
			return strings.EqualFold(e.Address, selector.String())
		}
		return selects(logged)
	}, err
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
	a.sweepCache(dirs)
	path = filepath.Join(pagesDir(dirs), fmt.Sprintf("%s-%s.html", kind, pr.DigestOf(subject)))
	return path, writePrivate(path, page)
}

// sweepCache removes the pages and reviews that have had their time.
func (a *App) sweepCache(dirs home.Dirs) {
	now := a.Clock.Now()
	sweep(pagesDir(dirs), now.Add(-pageLife), math.MaxInt)
	sweep(linkedDraftsDir(dirs), now.Add(-linkedDraftLife), math.MaxInt)
	sweep(keptReviewsDir(dirs), now.Add(-keptReviewLife), mostKeptReviews)
}

// sweep leaves in a folder the newest of the files that were written since a time. What
// it cannot remove is left to the next sweep.
func sweep(dir string, since time.Time, most int) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		// The folder may be shared with other programs, and each of our names has a digest.
		if info, err := entry.Info(); err == nil && sweptName.Get().MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if i >= most || file.ModTime().Before(since) {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

var sweptName = lazy.Compile(`[0-9a-f]{16}\.(html|json)`)

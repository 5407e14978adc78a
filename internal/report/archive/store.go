// Package archive keeps the reports of runs, for reading later.
package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	runSuffix  = ".json"
	maxNotices = 400
	pageSuffix = ".html"
	lastFile   = "last-runs" // by workspace, whether or not they added a report
)

// A Store is a folder of reports, each a run as JSON and as a page. Any number of
// processes may use it at once.
type Store struct {
	Dir string
	// Page draws a run, and Notice what is left at its path once it is pruned.
	Page, Notice func(report.Run) ([]byte, error)
}

// Save records a run, and adds a report of it if it has news. It returns the page
// of its workspace's newest report, or "" if there is none.
func (s Store) Save(run report.Run, now time.Time) (page string, err error) {
	unlock, err := s.lock()
	if err != nil {
		return "", err
	}
	defer unlock()

	last, err := s.lastRuns()
	if err != nil {
		return "", err
	}
	previous := last[run.Workspace]
	if run.HasNews(previous) {
		if err := s.add(run); err != nil {
			return "", err
		}
	}
	maps.DeleteFunc(last, func(_ string, r report.Run) bool { return expired(r, now) })
	if !run.EndedAt.Before(previous.EndedAt) || previous.EndedAt.After(now) { // the clock may be set back
		last[run.Workspace] = run
	}
	if err := writeJSON(filepath.Join(s.Dir, lastFile), last); err != nil {
		return "", err
	}
	kept, err := s.prune(now)
	if i := slices.IndexFunc(kept, func(r report.Run) bool { return r.Workspace == run.Workspace }); i >= 0 {
		page = s.Path(kept[i].ID)
	}
	return page, err
}

// List returns the reports that are kept, the newest first. It can do so on a
// read-only or full disk, and then leaves the pruning to a later call.
func (s Store) List(now time.Time) ([]report.Run, error) {
	if unlock, err := s.lock(); err == nil {
		defer unlock()
		_, _ = s.prune(now)
	}
	runs, err := s.all()
	return slices.DeleteFunc(runs, func(r report.Run) bool { return expired(r, now) }), err
}

// all returns every report that is not pruned, the newest first.
func (s Store) all() ([]report.Run, error) {
	files, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	runs, err := s.outlines(files)
	var buf bytes.Buffer
	for i, run := range runs {
		if err := s.read(run.ID, &buf, &runs[i]); err != nil {
			return nil, err
		}
	}
	return runs, err
}

// Last returns the run that ended last, which may have added no report. Its ID is
// empty if there was none.
func (s Store) Last() (report.Run, error) {
	last, err := s.lastRuns()
	if len(last) == 0 {
		return report.Run{}, err
	}
	return slices.MinFunc(slices.Collect(maps.Values(last)), newestFirst), nil
}

// Path returns where the page of a report is.
func (s Store) Path(id pr.ID) string {
	return filepath.Join(s.Dir, string(id)+pageSuffix)
}

// Redraw replaces the page of a report, unless that has been pruned meanwhile.
func (s Store) Redraw(run report.Run) error {
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(s.runPath(run.ID)); err != nil {
		return err
	}
	return s.draw(run, s.Page)
}

func (s Store) runPath(id pr.ID) string {
	return filepath.Join(s.Dir, string(id)+runSuffix)
}

func (s Store) lock() (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.Dir, "lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", s.Dir, err)
	}
	return func() { _ = lock.Close() }, nil
}

// add writes the page first, so that no listed report lacks one.
func (s Store) add(run report.Run) error {
	if err := s.draw(run, s.Page); err != nil {
		return err
	}
	return writeJSON(s.runPath(run.ID), run)
}

func (s Store) draw(run report.Run, as func(report.Run) ([]byte, error)) error {
	page, err := as(run)
	if err != nil {
		return err
	}
	return textfile.Replace(s.Path(run.ID), page, 0o600)
}

func (s Store) lastRuns() (map[string]report.Run, error) {
	data, err := os.ReadFile(filepath.Join(s.Dir, lastFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	last := map[string]report.Run{}
	_ = json.Unmarshal(data, &last) // losing it costs one repeated report
	return last, nil
}

// outlines returns the ID, workspace and end of every report: every run does this,
// so it keeps no more. One that is damaged has only its ID, and so has expired.
func (s Store) outlines(files []fs.DirEntry) ([]report.Run, error) {
	runs := []report.Run{}
	var buf bytes.Buffer
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), runSuffix)
		if !ok {
			continue
		}
		var outline struct {
			Workspace string    `json:"workspace"`
			EndedAt   time.Time `json:"ended_at"`
		}
		if err := s.read(pr.ID(name), &buf, &outline); err != nil {
			return nil, err
		}
		runs = append(runs, report.Run{ID: pr.ID(name), Workspace: outline.Workspace, EndedAt: outline.EndedAt})
	}
	slices.SortFunc(runs, newestFirst)
	return runs, nil
}

// read decodes a report by way of buf, so that reading them all leaves little garbage.
func (s Store) read(id pr.ID, buf *bytes.Buffer, into any) error {
	f, err := os.Open(s.runPath(id))
	if err != nil {
		return err
	}
	defer f.Close()
	buf.Reset()
	_, err = buf.ReadFrom(f)
	_ = json.Unmarshal(buf.Bytes(), into) // what is not JSON leaves it as it is
	return err
}

func newestFirst(a, b report.Run) int { return b.EndedAt.Compare(a.EndedAt) }

func writeJSON[T report.Run | map[string]report.Run](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return textfile.Replace(path, data, 0o600)
}

func expired(r report.Run, now time.Time) bool {
	return r.EndedAt.Before(now.AddDate(0, 0, -report.MaxDays))
}

// Pruned reports whether a notice is all that is left of a report.
func (s Store) Pruned(id pr.ID) bool {
	_, pageErr := os.Stat(s.Path(id))
	_, runErr := os.Stat(s.runPath(id))
	return filepath.IsLocal(string(id)) && pageErr == nil && runErr != nil
}

// prune returns the outlines of the reports that are kept. The page of any other becomes a notice,
// since a notification may still lead there.
func (s Store) prune(now time.Time) ([]report.Run, error) {
	files, err := os.ReadDir(s.Dir)
	if err != nil {
		return nil, err
	}
	runs, err := s.outlines(files)
	if err != nil {
		return nil, err
	}
	n := min(len(runs), report.MaxReports)
	if i := slices.IndexFunc(runs[:n], func(r report.Run) bool { return expired(r, now) }); i >= 0 {
		n = i
	}
	if n == len(runs) {
		return runs, nil
	}
	for _, run := range runs[n:] {
		if err := s.draw(run, s.Notice); err != nil {
			return nil, err
		}
		if err := os.Remove(s.runPath(run.ID)); err != nil {
			return nil, err
		}
	}
	return runs[:n], s.pruneNotices(files)
}

func (s Store) pruneNotices(files []fs.DirEntry) error {
	var notices []fs.FileInfo
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), pageSuffix); ok && s.Pruned(pr.ID(name)) {
			info, err := file.Info()
			if err != nil {
				return err
			}
			notices = append(notices, info)
		}
	}
	slices.SortFunc(notices, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, notice := range notices[min(len(notices), maxNotices):] {
		if err := os.Remove(filepath.Join(s.Dir, notice.Name())); err != nil {
			return err
		}
	}
	return nil
}

// A Match selects pull requests or repositories by their account and address.
type Match func(account string, address pr.Address) bool

// Forget takes what matches out of every report, and draws those reports again.
func (s Store) Forget(match Match) error {
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()

	runs, err := s.all()
	if err != nil {
		return err
	}
	for _, run := range runs {
		if forget(&run, match) {
			if err := s.add(run); err != nil {
				return err
			}
		}
	}
	last, err := s.lastRuns()
	if err != nil {
		return err
	}
	for workspace, run := range last {
		forget(&run, match)
		last[workspace] = run
	}
	return writeJSON(filepath.Join(s.Dir, lastFile), last)
}

func forget(r *report.Run, match Match) (changed bool) {
	before := len(r.Items) + len(r.Unanswered)
	r.Items = slices.DeleteFunc(r.Items, func(item report.Item) bool {
		var address pr.Address // an item about an account or the schedule has none
		return address.UnmarshalText([]byte(item.Address)) == nil && match(item.Account, address)
	})
	r.Unanswered = slices.DeleteFunc(r.Unanswered, func(s pr.Subject) bool { return match(s.Account, s.Address) })
	return len(r.Items)+len(r.Unanswered) < before
}

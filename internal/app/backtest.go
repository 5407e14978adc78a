package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/snapshot/history"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// BacktestOptions say which past changes to review, and by whom.
type BacktestOptions struct {
	catalog.Choices // its Reviewer is not used
	Skips

	Repository string // a declared one; empty for the current checkout

	CasesFile string // empty to find the cases in the history
	Out       string // the file for the cases that are found; empty for none
	Last      int    // the most cases; 0 for all
	Since     time.Time

	Reviewers []string // the contenders; none for the one that `review` would use
	Against   string   // a workspace that is one more contender
	Judge     string   // empty for the first contender that can judge

	FindOnly                      bool // no model will run, so Plan and Run must not be called
	Consented, NoConfirm, Replace bool
}

// A BacktestSession measures reviewers on the history of one repository. It must be closed.
type BacktestSession struct {
	*run
	BacktestOptions

	finder *catalog.Finder
	target catalog.Target
	past   *snapshot.Past
	kept   keptWork

	endTurn func() // lets the repository's next backtest start

	// These are set once Plan has returned.
	contenders []*contender
	judge      *contender
	trials     []*trial

	model *apply.Model // the judge's, once there is consent
}

// OpenBacktest opens the history of a repository. A checkout needs no workspace.
func (a *App) OpenBacktest(ctx context.Context, opts BacktestOptions) (*BacktestSession, error) {
	r, finder, err := a.startWithFinder(ctx, opts.Choices, func() (string, error) {
		if opts.Repository == "" {
			return a.ownWorkspace(true)
		}
		path, err := a.findWorkspace(ctx)
		if err != nil {
			err = fmt.Errorf("%w\na checkout needs no workspace: leave out the name, and run this in it or add -chdir=DIR", err)
		}
		return path, err
	})
	if err != nil {
		return nil, err
	}
	b := &BacktestSession{run: r, BacktestOptions: opts, finder: finder, kept: keptWork{filepath.Join(r.dirs.State, "backtests")}, endTurn: func() {}}
	if err := b.open(ctx); err != nil {
		b.endTurn()
		return nil, r.Close(err)
	}
	return b, nil
}

func (b *BacktestSession) open(ctx context.Context) error {
	source, err := b.findPast(ctx, b.finder, b.Repository)
	if err != nil {
		return err
	}
	b.target = source.Target
	if b.target.Repository, err = b.settingsIn(b.finder.Workspace, b.target.Repository.Account); err != nil {
		return err
	}
	if !b.FindOnly {
		if err := b.takeTurn(ctx); err != nil {
			return err
		}
		if err := b.getConsentToFetch(ctx); err != nil {
			return err
		}
	}
	b.past, err = source.open(ctx)
	return err
}

// takeTurn fails while another backtest of the repository runs. Both would pay for the
// same work, and each could undo what the other stores in a cases file.
func (b *BacktestSession) takeTurn(ctx context.Context) error {
	repository := b.target.Address.Repository()
	done, err := b.store.BacktestTurn(ctx, repository)
	if errors.Is(err, state.ErrLeased) {
		return fmt.Errorf("another backtest of %s is running; run this again when it has ended, and what that one has paid for is used", repository)
	} else if err != nil {
		return err
	}
	b.endTurn = done
	return nil
}

// getConsentToFetch comes before a declared repository is cloned for a model. A checkout is
// not fetched, so its question can wait until the plan is approved.
func (b *BacktestSession) getConsentToFetch(ctx context.Context) error {
	if b.Repository == "" {
		return nil
	}
	if err := b.findReviewers(ctx); err != nil {
		return err
	}
	return b.getConsent(ctx)
}

// settingsIn returns the repository as its real reviews have it. Those of a declared repository
// are made by apply, and those of a checkout by review, which has other defaults.
func (b *BacktestSession) settingsIn(w *spec.OnDemand, account *spec.Account) (repo *spec.Repository, err error) {
	if b.Repository == "" {
		repo, err = w.RepositoryOf(account, b.target.Repository.Name)
	} else {
		repo, err = w.Repository(account.String(), b.target.Address)
	}
	if err != nil {
		return nil, err
	}
	adjusted := *repo
	b.turnOff(&adjusted.Settings)
	return &adjusted, nil
}

// Close ends the session. It returns the error that it is given.
func (b *BacktestSession) Close(err error) error {
	_ = b.past.Close() // a later run removes what is left
	b.endTurn()
	return b.run.Close(err)
}

// Find looks for cases with git alone, and writes them to the file Out, if there are any.
func (b *BacktestSession) Find(ctx context.Context, progress func(history.Progress)) (history.Found, error) {
	if err := b.past.CheckWhole(ctx); err != nil {
		return history.Found{}, err
	}
	found, err := history.Find(ctx, b.past.Dir, history.Options{Tip: b.past.Tip, Last: b.Last, Since: b.Since, Progress: progress})
	if err != nil || b.Out == "" || len(found.Cases) == 0 {
		return found, err
	}
	return found, b.writeCases(cases.File{FormatVersion: cases.FormatVersion, Cases: found.Cases})
}

// writeCases leaves alone a file that differs only in its confirmations, which were paid for.
func (b *BacktestSession) writeCases(file cases.File) error {
	err := cases.Write(b.Out, file)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	data, err := cases.Encode(file)
	switch {
	case err != nil:
		return err
	case bytes.Equal(data, withoutConfirmations(b.Out)):
		return nil
	case b.Replace && b.FindOnly: // in a run, it would also pay again, and come before the approval
		return textfile.Replace(b.Out, data, 0o600)
	}
	return fmt.Errorf("%s exists with other content, which may be your edits or paid confirmations, so it was left alone\n"+
		"run it with -cases=%[1]s, choose another -out, or overwrite it with -find and -replace", b.Out)
}

// withoutConfirmations returns a cases file as it was before any were stored, or nil if it is not valid.
func withoutConfirmations(path string) []byte {
	file, err := cases.Read(path)
	if err != nil {
		return nil
	}
	for _, c := range file.Cases {
		for i := range c.Defects {
			c.Defects[i].Confirmation = nil
		}
	}
	data, _ := cases.Encode(file) // nil equals no file
	return data
}

// UseCases returns the cases of a file, or the first of them if Last is set.
// The run stores its confirmations in that file.
func (b *BacktestSession) UseCases(path string) ([]cases.Case, error) {
	b.CasesFile = path
	file, err := cases.Read(path)
	if b.Last > 0 && b.Last < len(file.Cases) {
		return file.Cases[:b.Last], err
	}
	return file.Cases, err
}

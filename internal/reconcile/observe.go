package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// An observer gathers the planner's input for one account.
type observer struct {
	*apply.World

	account    plan.Account
	options    plan.Options
	forge      providers.Reader
	pins       map[pr.Address]state.Pin
	queried    map[pr.Address]bool                  // the repositories that the forge is asked about
	lastChecks map[pr.Address]state.RepositoryCheck // as of before this run
	newChecks  map[pr.Address]state.RepositoryCheck // by this run
	covered    map[pr.Key]pr.Digest                 // the shapes at which this run saw that a review still covers the diff
	observedAt time.Time
	rotation   []pr.Subject
	imported   []pr.Record // under the ids that the forge has now shown
}

func newObserver(world *apply.World, account *spec.Account, options plan.Options, pins []state.Pin) *observer {
	n := len(world.Workspace.Repositories)
	o := &observer{
		World: world, options: options, forge: world.Forge(account),
		account: plan.Account{
			Account: account, Records: map[pr.Key]pr.Record{}, MergeBases: map[pr.Key]pr.Commit{}, Outgrown: map[pr.Key]plan.Outgrown{},
		},
		covered: map[pr.Key]pr.Digest{},
		pins:    make(map[pr.Address]state.Pin, n), queried: make(map[pr.Address]bool, n),
		lastChecks: make(map[pr.Address]state.RepositoryCheck, n), newChecks: map[pr.Address]state.RepositoryCheck{},
	}
	name := account.String()
	for _, pin := range pins {
		if pin.Account == name {
			o.pins[pin.Repository] = pin
		}
	}
	return o
}

// observe fails only if the state does. A forge's failure goes to the planner.
func (o *observer) observe(ctx context.Context, waiting []pr.Subject, approved []plan.Entry) (err error) {
	if err := o.listRepositories(ctx); err != nil {
		return err
	}
	name, repos := o.account.String(), o.wantedRepositories()
	if len(repos) == 0 {
		return nil
	}
	if o.account.Pause, err = o.pause(ctx, repos); err != nil || o.account.Pause.Lasts(o.Clock.Now()) {
		return err
	}
	query, err := o.query(ctx, repos, waiting, approved)
	if err != nil {
		return err
	}

	ctx, charge := o.CountCalls(ctx, o.account.Account)
	defer charge()
	o.observedAt = o.Clock.Now()
	o.account.Seen, o.account.Err = o.forge.Observe(ctx, query)
	o.Log.Debug("observe", "account", name, "pull_requests", len(o.account.Seen.PullRequests), "error", o.account.Err)
	o.noteChecks()
	o.recallFailures()
	if err := o.readRecords(ctx); err != nil {
		return err
	}
	err = o.NotePause(ctx, name, o.account.Err)
	for _, u := range o.account.Seen.Unreadable {
		err = errors.Join(err, o.NotePause(ctx, name, u.Err))
	}
	return err
}

// pause returns the account's pause. A -replace in one of its repositories ends it.
func (o *observer) pause(ctx context.Context, repos []*plan.Repository) (pr.Pause, error) {
	account := state.Account(o.account.String())
	pause, err := o.Store.Paused(ctx, account)
	replaced := func(r *plan.Repository) bool { return slices.ContainsFunc(o.options.Replace, r.Address().Covers) }
	if err != nil || !pause.Lasts(o.Clock.Now()) || !slices.ContainsFunc(repos, replaced) {
		return pause, err
	}
	return pr.Pause{}, o.Store.EndPause(ctx, account)
}

func (o *observer) listRepositories(ctx context.Context) error {
	pauses := recipientPauses{}
	for _, declared := range o.Workspace.Repositories {
		if declared.Account != o.account.Account {
			continue
		}
		repo := o.Repository(declared)
		repo.PinnedID = o.pins[declared.Address().Fold()].ID
		if err := pauses.read(ctx, o.Store, repo); err != nil {
			return err
		}
		o.account.Repositories = append(o.account.Repositories, repo)
	}
	return nil
}

// recipientPauses remembers the pause of each recipient, so that the state is asked once.
type recipientPauses map[string]pr.Pause

// read fills in the pauses of a repository's reviewers.
func (known recipientPauses) read(ctx context.Context, store *state.Store, repo *plan.Repository) error {
	for _, a := range repo.Accesses() {
		if _, ok := known[a.Recipient]; !ok {
			pause, err := store.Paused(ctx, state.Recipient(a.Recipient))
			if err != nil {
				return err
			}
			known[a.Recipient] = pause
		}
		a.Pause = known[a.Recipient]
	}
	return nil
}

func (o *observer) readRecords(ctx context.Context) error {
	seen := &o.account.Seen
	var readable []pr.PullRequest
	for _, p := range seen.PullRequests {
		record, err := o.readRecord(ctx, p)
		if err != nil {
			return err
		}
		o.account.Records[p.Key] = record
		covered, err := o.Store.Covered(ctx, p.Key)
		if err != nil {
			return err
		}
		if err := o.compareBases(ctx, p, record, covered); err != nil {
			seen.Unreadable = append(seen.Unreadable, providers.Unreadable{Address: p.Address, Err: err})
			continue
		}
		readable = append(readable, p)
	}
	seen.PullRequests = readable
	return nil
}

// readRecord joins a pull request's record with any that was imported by its name.
func (o *observer) readRecord(ctx context.Context, p pr.PullRequest) (pr.Record, error) {
	record, err := o.Store.Record(ctx, p.Key)
	if err != nil {
		return record, err
	}
	imported, err := o.Store.Record(ctx, pr.ProvisionalKey(o.account.String(), p.Address))
	if err != nil || !imported.Exists() {
		return record, err
	}
	if !record.Exists() {
		record.Subject = imported.Subject
		record.Ref, record.Title, record.URL = p.Ref, p.Title, p.URL
	}
	record.Posts = append(imported.Posts, record.Posts...)
	o.imported = append(o.imported, pr.Record{Subject: record.Subject, Posts: imported.Posts})
	return record, nil
}

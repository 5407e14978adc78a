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

	account     plan.Account
	options     plan.Options
	forge       providers.Reader
	pins        byRepository[state.Pin]
	queried     map[string]bool                      // the folded names of the repositories that the forge is asked about
	lastChecks  byRepository[state.RepositoryCheck]  // as of before this run
	newChecks   map[pr.Address]state.RepositoryCheck // by this run
	covered     map[pr.Key]pr.Digest                 // the shapes at which this run saw that a review still covers the diff
	members     map[pr.Address]bool                  // those of the account's repositories that a pattern covers
	unconsented map[pr.Address]*plan.Repository      // further ones, which the plan does not mention
	watched     map[pr.Address]bool                  // those that the user names, or in which something waits
	pauses      recipientPauses
	observedAt  time.Time
	threads     threadWatch
	rotation    []pr.Subject
	imported    []pr.Record // under the ids that the forge has now shown
}

// byRepository is keyed by the folded name alone, as an account has one host. It holds
// pointers, since a map takes up to twice the room of its keys and values.
type byRepository[T any] map[string]*T

// at returns the zero value for a repository that has none.
func (m byRepository[T]) at(repository pr.Address) (value T) {
	if found := m[repository.Repo]; found != nil {
		return *found
	}
	return value
}

func newObserver(world *apply.World, account *spec.Account, options plan.Options, pins []state.Pin) *observer {
	o := &observer{
		World: world, options: options, forge: world.Forge(account),
		account: plan.Account{
			Account: account, Records: map[pr.Key]pr.Record{}, MergeBases: map[pr.Key]pr.Commit{}, Outgrown: map[pr.Key]plan.Outgrown{},
			ThreadsErr: map[pr.Key]error{},
		},
		threads: threadWatch{readings: map[pr.Key]*apply.Reading{}, behind: map[pr.Key]bool{}},
		covered: map[pr.Key]pr.Digest{}, pauses: recipientPauses{},
		members: map[pr.Address]bool{}, unconsented: map[pr.Address]*plan.Repository{}, watched: map[pr.Address]bool{},
		pins: byRepository[state.Pin]{}, queried: map[string]bool{},
		lastChecks: byRepository[state.RepositoryCheck]{}, newChecks: map[pr.Address]state.RepositoryCheck{},
	}
	name := account.String()
	for i, pin := range pins {
		if pin.Account == name {
			o.pins[pin.Repository.Repo] = &pins[i]
		}
	}
	return o
}

// isQueried reports whether the forge is asked about the repository that an address is in.
func (o *observer) isQueried(a pr.Address) bool {
	return a.Host == o.account.Host && o.queried[a.Fold().Repo]
}

// observe fails only if the state does. A forge's failure goes to the planner.
func (o *observer) observe(ctx context.Context, waiting []pr.Subject, approved []plan.Entry) (err error) {
	if err := errors.Join(o.listRepositories(ctx), o.readChecks(ctx)); err != nil {
		return err
	}
	if err := o.addKnownMembers(ctx, waiting, approved); err != nil {
		return err
	}
	name, repos := o.account.String(), o.wantedRepositories()
	if len(repos) == 0 && len(o.patterns()) == 0 {
		return nil
	}
	if o.account.Pause, err = o.pause(ctx, repos); err != nil || o.account.Pause.Lasts(o.Clock.Now()) {
		return err
	}

	ctx, charge := o.CountCalls(ctx, o.account.Account)
	defer charge()
	gaps, err := o.listOwners(ctx)
	if err != nil {
		return err
	}
	grew, err := o.ask(ctx, waiting, approved)
	if err != nil {
		return err
	}
	renamed, err := o.renamedWatches(ctx)
	if err == nil && (grew || len(renamed) > 0) {
		_, err = o.ask(ctx, slices.Concat(waiting, renamed), approved)
	}
	if err != nil {
		return err
	}
	o.account.Seen.Gaps = slices.Concat(o.account.Seen.Gaps, gaps, o.consentGaps())
	o.noteChecks()
	o.recallFailures()
	o.lastChecks = nil // the observer lives until the run ends, and nothing later reads these
	o.dropFormerMembers()
	if err := o.readRecords(ctx); err != nil {
		return err
	}
	err = errors.Join(o.readThreads(ctx), o.NotePause(ctx, name, o.account.Err))
	for _, u := range o.account.Seen.Unreadable {
		err = errors.Join(err, o.NotePause(ctx, name, u.Err))
	}
	return err
}

// ask observes the forge. It reports whether that showed a new repository that may be read.
func (o *observer) ask(ctx context.Context, waiting []pr.Subject, approved []plan.Entry) (grew bool, err error) {
	query, err := o.query(ctx, o.wantedRepositories(), waiting, approved)
	if err != nil {
		return false, err
	}
	o.observedAt = o.Clock.Now()
	o.account.Seen, o.account.Err = o.forge.Observe(ctx, query)
	o.Log.Debug("observe", "account", o.account.String(), "pull_requests", len(o.account.Seen.PullRequests), "error", o.account.Err)
	return o.addSightedMembers(ctx)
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

func (o *observer) listRepositories(ctx context.Context) (err error) {
	for _, declared := range o.Workspace.Repositories {
		if declared.Account != o.account.Account {
			continue
		}
		// A pattern has nothing to check. The planner learns from it that the account has a block.
		repo := &plan.Repository{Repository: declared}
		if !declared.IsPattern() {
			if repo, err = o.repository(ctx, declared); err != nil {
				return err
			}
		}
		o.account.Repositories = append(o.account.Repositories, repo)
	}
	return nil
}

// repository adds what the state knows of a repository.
func (o *observer) repository(ctx context.Context, declared *spec.Repository) (*plan.Repository, error) {
	repo := o.Repository(declared)
	repo.PinnedID = o.pins.at(declared.Address().Fold()).ID
	return repo, o.pauses.read(ctx, o.Store, repo)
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

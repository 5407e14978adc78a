package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// Records is the state, open for reading and for small changes. It needs no
// workspace, and must be closed.
type Records struct{ lookup }

// OpenRecords opens the state: the workspace's, if there is a workspace. On a read-only
// or full disk, it can still be read. If an account is named, only its records are seen.
func (a *App) OpenRecords(ctx context.Context, account string) (*Records, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}
	var declared spec.State
	path, err := a.stateWorkspace(ctx)
	if err == nil && path != "" {
		declared, err = spec.LoadState(path)
	}
	if err != nil {
		return nil, err
	}
	var store *state.Store
	if declared.Shared() {
		store, err = a.openState(func() (*state.Store, error) { return state.OpenPostgresToRead(ctx, declared.URL.Read, dirs.State) })
	} else {
		store, err = a.openState(func() (*state.Store, error) { return state.OpenToRead(ctx, dirs.State) })
	}
	if err != nil {
		return nil, err
	}
	store.Adjust = a.liveWorkspace(path).mute
	return &Records{lookup{app: a, dirs: dirs, store: store}.of(account)}, nil
}

// Close closes the state.
func (r *Records) Close() error { return r.store.Close() }

// Path says where the state is.
func (r *Records) Path() string { return r.store.Path() }

// NoteSeen records that the user has been shown a draft. A state that cannot be
// written to does not keep them from reading it.
func (l lookup) NoteSeen(ctx context.Context, key pr.Key, d pr.Draft) {
	if d.Seen || !d.Waits() {
		return
	}
	if err := l.store.MarkSeen(ctx, key, d.ID); err != nil {
		l.app.User.Warn(fmt.Sprintf("the state could not record that you have seen this draft: %v", err))
	}
}

// openStore opens a state that can be written.
func (a *App) openStore(ctx context.Context, dirs home.Dirs, declared spec.State, keyring *secret.Keyring) (*state.Store, error) {
	if declared.Shared() {
		return a.openState(func() (*state.Store, error) {
			return state.OpenPostgres(ctx, keyring.Getter(declared.URL.Read), dirs.State)
		})
	}
	return a.openState(func() (*state.Store, error) { return state.Open(ctx, dirs.State) })
}

// slowOpening is how long the state may take to open before the user is told why.
const slowOpening = 5 * time.Second

// openState runs open, and warns if that takes long or if the state was lost.
func (a *App) openState(open func() (*state.Store, error)) (store *state.Store, err error) {
	opened := make(chan struct{})
	go func() {
		defer close(opened)
		store, err = open()
	}()
	select {
	case <-opened:
	case <-time.After(slowOpening):
		a.User.Warn("the state is still being opened. After an upgrade, the first run converts it, which takes about a minute " +
			"for 50,000 reviews. Other runs wait for that one, and an interrupt loses nothing")
		<-opened
	}
	if err == nil && store.Lost() {
		a.User.Warn(lostState(store))
	}
	return store, err
}

func lostState(store *state.Store) string {
	return fmt.Sprintf("the state file %s was missing, so the state starts empty. Drafts that were not posted will be paid for again, "+
		"and today's limits start from zero. Nothing is posted twice. If you have a dump, restore it with `mergelens state push`", store.Path())
}

// Account returns the account that was named, if any.
func (r *Records) Account() string { return r.account }

// A lookup finds records by an address as the user typed it.
type lookup struct {
	app     *App
	dirs    home.Dirs
	store   *state.Store
	account string // if set, only this one's
}

// of narrows a lookup to an account, which may be empty.
func (l lookup) of(account string) lookup {
	l.account = strings.ToLower(strings.TrimSpace(account))
	return l
}

func (l lookup) resolve(ctx context.Context, text string) (pr.Address, error) {
	selector, err := pr.ParseSelector(text)
	if err != nil {
		return pr.Address{}, err
	}
	repositories, err := l.store.Repositories(ctx, l.account)
	if err != nil {
		return pr.Address{}, err
	}
	address, err := selector.Resolve(repositories)
	if ambiguous, ok := errors.AsType[*pr.AmbiguousError](err); ok {
		return l.resolveByNumber(ctx, ambiguous)
	}
	if errors.Is(err, pr.ErrNoMatch) {
		err = notRecorded(selector)
	}
	return address, err
}

// resolveByNumber tries again with the pull requests on record, since api#1 may be in only one api.
func (l lookup) resolveByNumber(ctx context.Context, ambiguous *pr.AmbiguousError) (pr.Address, error) {
	var known []pr.Address
	for _, candidate := range ambiguous.Candidates {
		subjects, err := l.store.Subjects(ctx, candidate)
		if err != nil {
			return pr.Address{}, err
		}
		if len(l.filter(subjects)) == 0 {
			candidate = candidate.Repository()
		}
		known = append(known, candidate)
	}
	return ambiguous.Selector.Resolve(known)
}

func notRecorded(what fmt.Stringer) error {
	return fmt.Errorf("the state has no record of %s; `mergelens state list` shows what it has", what)
}

func (l lookup) includes(account string) bool {
	return l.account == "" || strings.EqualFold(l.account, account)
}

func (l lookup) filter(subjects []pr.Subject) []pr.Subject {
	return slices.DeleteFunc(subjects, func(s pr.Subject) bool { return !l.includes(s.Account) })
}

// subjects returns at least one subject.
func (l lookup) subjects(ctx context.Context, text string) ([]pr.Subject, error) {
	address, err := l.resolve(ctx, text)
	if err != nil {
		return nil, err
	}
	subjects, err := l.store.Subjects(ctx, address)
	if subjects = l.filter(subjects); err == nil && len(subjects) == 0 {
		err = notRecorded(address)
	}
	return subjects, err
}

func (l lookup) records(ctx context.Context, subjects []pr.Subject) ([]pr.Record, error) {
	records := make([]pr.Record, 0, len(subjects))
	for _, s := range l.filter(subjects) {
		record, err := l.store.Record(ctx, s.Key)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Drafted returns the one record at an address that has a draft.
func (l lookup) Drafted(ctx context.Context, text string) (pr.Record, error) {
	records, err := l.History(ctx, text)
	if err != nil {
		return pr.Record{}, err
	}
	records = slices.DeleteFunc(records, func(r pr.Record) bool { return len(r.Drafts) == 0 })
	// A repository that moved leaves two records that no flag can tell apart. The first is the newer.
	records = slices.CompactFunc(records, func(a, b pr.Record) bool { return a.Account == b.Account && a.Address == b.Address })
	switch {
	case len(records) == 0:
		return pr.Record{}, fmt.Errorf("%s has no draft; `mergelens plan -review` makes one", text)
	case len(records) == 1:
		return records[0], nil
	case records[0].Address == records[1].Address:
		return pr.Record{}, fmt.Errorf("several accounts have drafts of %s; pick one, such as -account=%s", text, records[0].Account)
	default:
		return pr.Record{}, fmt.Errorf("%s has several drafts; name one pull request, such as %s", text, records[0].Address.Short())
	}
}

// History returns the records at an address. There is at least one.
func (l lookup) History(ctx context.Context, text string) ([]pr.Record, error) {
	subjects, err := l.subjects(ctx, text)
	if err != nil {
		return nil, err
	}
	return l.records(ctx, subjects)
}

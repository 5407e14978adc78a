// Package state keeps what must outlive a run: records, drafts, the journal of
// posts, disclosures, pauses and leases.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
)

// A Store is the state of one user or team. Any number of processes may have it open.
type Store struct {
	// Adjust, if set, changes waiting drafts to what the workspace wants today. Record and Drafts
	// call it once, with all that they are about to return.
	Adjust func([]*Pending)

	name    string
	db      *statements
	dialect Dialect
	locks   Locker
	// local has what is true of this machine alone. Unless the store is shared, it
	// is the store itself.
	local   *Store
	holders sync.Map // the pr.ID of each lease that is held here, by pr.Key

	lost       bool  // the state file had been there, and was missing
	unwritable error // why the store can only be read, if so
	inMemory   memoryCopy
}

// Lost reports whether the state file was missing from a folder that has had one.
func (s *Store) Lost() bool { return s.lost }

// Path says where the state is: in a file, or in a database on a server.
func (s *Store) Path() string { return s.name }

// Shared reports whether other machines, with other clocks, may write to the store.
func (s *Store) Shared() bool { return s.local != s }

// Close closes the store.
func (s *Store) Close() error {
	if s.Shared() {
		return errors.Join(s.db.Close(), s.local.Close())
	}
	return s.db.Close()
}

func (s *Store) explain(err error) error { return explain(s.dialect, s.name, err) }

// explain names the state in an error.
func explain(d Dialect, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case isDamage(d, err):
		return fmt.Errorf("%s is damaged (%w); restore it from a backup, or move it away to start with an empty state: "+
			"drafts and history are then lost, but nothing is posted twice", d.describe(name), err)
	default:
		return fmt.Errorf("%s: %w", d.describe(name), err)
	}
}

// A damageError is about something stored that makes no sense.
type damageError struct{ error }

func isUnreadable(err error) bool {
	_, ok := errors.AsType[damageError](err)
	return ok
}

func isDamage(d Dialect, err error) bool { return isUnreadable(err) || d.corrupt(err) }

// A Backend is what a Store is kept in.
type Backend struct {
	// Name says where the state is, in errors and on the screen.
	Name    string
	DB      *sql.DB
	Dialect Dialect
	// Locks must be the same for everyone who uses the database.
	Locks Locker

	inMemory bool // it is a copy that ends with the process
}

// A Dialect is the little in which databases differ.
type Dialect interface {
	// describe names a backend in a sentence.
	describe(name string) string
	// begin makes a new transaction the only one that writes.
	begin(ctx context.Context, tx *sql.Tx) error
	// version returns how many migrations have run, and refuses another program's database.
	version(row rowFunc) (int, error)
	// setVersion returns a script that notes how many have.
	setVersion(version int) string
	// scrub removes the bytes of deleted rows from the database's files.
	scrub(ctx context.Context, db *sql.DB) error
	// bind returns a statement's arguments as the database takes them.
	bind(args []any) []any
	// disconnected reports whether an error may pass with a new connection.
	disconnected(err error) bool
	// corrupt reports whether an error means that stored data is damaged.
	corrupt(err error) bool
}

// A Locker hands out named locks. Two with one name exclude each other, even
// within a process, and each ends with its process.
type Locker interface {
	// TryLock fails at once with ErrLeased if the lock is taken.
	TryLock(ctx context.Context, name string) (Lock, error)
	// Lock waits for it.
	Lock(ctx context.Context, name string) (Lock, error)
}

// A Lock is one that has been taken.
type Lock interface {
	// Check fails if it no longer keeps others out.
	Check(ctx context.Context) error
	Unlock()
}

// New returns the store in a backend, creating or migrating its tables as needed.
// It takes the database over: closing the store closes it, and so does a failure.
func New(ctx context.Context, b Backend) (*Store, error) {
	s := &Store{name: b.Name, db: &statements{DB: b.DB}, dialect: b.Dialect, locks: b.Locks}
	s.local, s.inMemory.is = s, b.inMemory
	if err := s.migrate(ctx); err != nil {
		_ = s.Close() // the first error is the one that explains
		return nil, err
	}
	return s, nil
}

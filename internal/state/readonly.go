package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
)

// OpenToRead is Open for a dir that may be on a read-only or full disk. There the
// store can be read, and each write and lease fails with the cause.
func OpenToRead(ctx context.Context, dir string) (*Store, error) {
	s, cause := Open(ctx, dir)
	if cause == nil || ctx.Err() != nil || isDamage(SQLite{}, cause) {
		return s, cause
	}
	db, err := copyToMemory(ctx, dir)
	if err != nil {
		return nil, explain(SQLite{}, File(dir), err)
	}
	cause = fmt.Errorf("the state can only be read; make room on its disk, or make its folder writable: %w", cause)
	if s, err = New(ctx, Backend{Name: File(dir), DB: db, Dialect: SQLite{}, Locks: noLocks{cause}, inMemory: true}); err != nil {
		return nil, err
	}
	s.unwritable, s.lost = cause, Lost(dir)
	return s, nil
}

// A memoryCopy is migrated again by each command. So it puts off the backfill, which takes
// minutes in a large state, until statistics or evidence are read.
type memoryCopy struct {
	is bool

	mu          sync.Mutex
	backfillDue bool
}

// catchUp runs a backfill that was put off.
func (s *Store) catchUp(ctx context.Context) error {
	s.inMemory.mu.Lock()
	defer s.inMemory.mu.Unlock()
	if !s.inMemory.backfillDue {
		return nil
	}
	err := s.transact(ctx, func(tx writeTx) error { return tx.backfill(ctx) })
	s.inMemory.backfillDue = err != nil
	return err
}

// copyToMemory returns a copy of the state file, if there is one. Unlike the file,
// the copy can be migrated.
func copyToMemory(ctx context.Context, dir string) (*sql.DB, error) {
	// Two connections share it only if they name the same VFS.
	name := fileURL(string(pr.NewID()), url.Values{"mode": {"memory"}, "cache": {"shared"}, "vfs": {locklessVFS()}})
	memory, err := sql.Open("sqlite", name)
	if err != nil || Missing(dir) {
		return memory, err
	}
	file, err := openUnwritable(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, memory.Close())
	}
	defer file.Close()
	if err = memory.PingContext(ctx); err == nil { // it lasts only while it has a connection
		_, err = file.ExecContext(ctx, `VACUUM INTO $1`, name)
	}
	if err != nil {
		return nil, errors.Join(err, memory.Close())
	}
	return memory, nil
}

// openUnwritable opens the state file in a way that writes no byte. By default even
// a reader creates the write-ahead log and its index.
func openUnwritable(ctx context.Context, dir string) (*sql.DB, error) {
	path, options := File(dir), url.Values{"mode": {"ro"}}
	switch {
	case !exists(path + logSuffix): // all is in the file, and no run has it open
		options.Set("immutable", "1")
	case exists(path + indexSuffix): // a run may be writing, so its locks count
		options.Set("readonly_shm", "1")
		options.Set("_pragma", "busy_timeout(30000)")
	default: // in exclusive mode the index is built in memory, but a reader cannot take that lock
		options.Set("vfs", locklessVFS())
		options.Set("_pragma", "locking_mode(EXCLUSIVE)")
	}
	return openFile(ctx, path, options)
}

func locklessVFS() string {
	if runtime.GOOS == "windows" {
		return "win32-none"
	}
	return "unix-none"
}

// noLocks is the Locker of a state that can only be read.
type noLocks struct{ cause error }

func (n noLocks) TryLock(context.Context, string) (Lock, error) { return nil, n.cause }
func (n noLocks) Lock(context.Context, string) (Lock, error)    { return nil, n.cause }

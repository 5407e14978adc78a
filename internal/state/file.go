package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

const (
	// A file up to this size is checked whole on opening. In a larger one, damage
	// is reported when it is reached, so that opening stays quick.
	checkWholeUpTo = 16 << 20
	// smallestFile is SQLite's smallest page.
	smallestFile = 512

	// The endings of the files that SQLite keeps beside a database.
	logSuffix, indexSuffix = "-wal", "-shm"
)

// Open opens the state in dir, creating or migrating it as needed. A file that
// is damaged, or from a later release, is refused and left as it is.
func Open(ctx context.Context, dir string) (*Store, error) {
	path, locks := File(dir), locksIn(dir)
	if err := os.MkdirAll(locks.dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the state folder: %w", err)
	}
	lock, err := locks.Lock(ctx, openLock) // only one run may create the file
	if err != nil {
		return nil, err
	}
	defer lock.Unlock()

	lost := Lost(dir)
	if Missing(dir) {
		if err := create(ctx, path); err != nil {
			return nil, explain(SQLite{}, path, err)
		}
	}
	if locks.state, err = os.Stat(path); err != nil {
		return nil, err
	}
	// A run is too short to gain from a cache beside the system's, so it has 64 KiB.
	db, err := openFile(ctx, path, url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(30000)", "synchronous(FULL)", "foreign_keys(1)", "secure_delete(1)", "cache_size(-64)",
	}})
	if err != nil {
		return nil, explain(SQLite{}, path, err)
	}
	if err := locks.markUsed(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s, err := New(ctx, Backend{Name: path, DB: db, Dialect: SQLite{}, Locks: locks})
	if err == nil {
		s.lost = lost
	}
	return s, err
}

// create makes an empty database under another name, and then moves it to path. So
// a state file that is cut to nothing is never one whose creation was interrupted.
func create(ctx context.Context, path string) error {
	draft := path + ".new"
	if err := os.WriteFile(draft, nil, 0o600); err != nil { // SQLite would make it readable to all
		return err
	}
	db, err := sql.Open("sqlite", fileURL(draft, nil))
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// The log of a lost file must not be applied to the new one.
	if err := errors.Join(os.RemoveAll(path+logSuffix), os.RemoveAll(path+indexSuffix)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func openFile(ctx context.Context, path string, options url.Values) (*sql.DB, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() < smallestFile { // SQLite would take it for a new database, and delete its log
		return nil, damageError{fmt.Errorf("it was truncated to %d bytes", info.Size())}
	}
	db, err := sql.Open("sqlite", fileURL(path, options))
	if err != nil || info.Size() > checkWholeUpTo {
		return db, err
	}
	var verdict string
	if err = db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err == nil && verdict != "ok" {
		err = damageError{errors.New("its integrity check failed")}
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func fileURL(path string, options url.Values) string {
	return "file:" + url.PathEscape(path) + "?" + options.Encode()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// File returns the name of the state file in dir.
func File(dir string) string { return filepath.Join(dir, "state.db") }

// Missing reports whether Open would have to create the state in dir.
func Missing(dir string) bool { return !exists(File(dir)) }

// Lost reports whether the state file is missing from a dir that has had one.
func Lost(dir string) bool { return Missing(dir) && locksIn(dir).used() }

// Check reads this machine's whole state file, however large, and reports any damage.
func (s *Store) Check(ctx context.Context) error {
	faults, err := query(ctx, s.local, plainColumn[string], `
		SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'
		UNION ALL SELECT 'a row of ' || "table" || ' has lost its ' || parent FROM pragma_foreign_key_check
		LIMIT 1`)
	if len(faults) > 0 {
		return s.local.explain(damageError{errors.New(faults[0])})
	}
	return err
}

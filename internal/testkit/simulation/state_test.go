package simulation_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"modernc.org/sqlite"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

var errDiskFull = errors.New("database or disk is full")

// A folder is one life of the state: from its creation until it is lost.
type folder struct {
	*database

	locks map[string]*lock
	lost  bool

	// The rest is what the model knows that the product has been told.
	paid     map[payment]bool
	answered map[question]bool
	bills    bills
	newest   map[*pull]*draft
	meant    map[string]*repository // by name
	released map[*pull]int          // how many summaries it had when an apply saw it unrequested
}

func (h *history) newFolder() *folder {
	return &folder{
		database: h.disks.take(), locks: map[string]*lock{}, newest: map[*pull]*draft{}, answered: map[question]bool{},
		paid: map[payment]bool{}, bills: newBills(), meant: map[string]*repository{}, released: map[*pull]int{},
	}
}

// disks keeps in-memory databases from one history for the next, since creating the
// tables and parsing the queries would cost more than all the rest.
type disks struct {
	t     *testing.T
	cache string // a folder that stays absent
	all   []*database
	taken int
}

func newDisks(t *testing.T) *disks {
	return &disks{t: t, cache: filepath.Join(t.TempDir(), "git")}
}

func (d *disks) take() *database {
	if d.taken == len(d.all) {
		d.all = append(d.all, newDatabase(d.t))
	}
	d.taken++
	return d.all[d.taken-1]
}

func (d *disks) wipe() {
	for _, db := range d.all[:d.taken] {
		for _, table := range db.tables {
			must(db.exec("DELETE FROM " + table))
		}
	}
	d.taken = 0
}

// A database is one SQLite connection. All processes share it, as one moves at a time
// and none pauses within a transaction.
type database struct {
	idle []*state.Store // each process borrows one
	user *process       // the one that moves

	conn     *sql.Conn
	prepared map[string]driver.Stmt
	tables   []string
	writing  bool
	storing  []pr.Draft // in this transaction
}

func newDatabase(t *testing.T) *database {
	memory, err := sql.Open("sqlite", "file::memory:?_pragma=foreign_keys(1)&_pragma=temp_store(memory)")
	must(err)
	creator, err := state.New(t.Context(), state.Backend{DB: memory, Dialect: state.SQLite{}})
	must(err)
	var tables string
	must(memory.QueryRowContext(t.Context(), "SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'").Scan(&tables))

	db := &database{prepared: map[string]driver.Stmt{}, tables: strings.Split(tables, ",")}
	db.conn, err = memory.Conn(t.Context())
	must(err)
	for range maxProcesses {
		backend := state.Backend{Name: "state.db", DB: sql.OpenDB(connection{db}), Dialect: state.SQLite{}, Locks: locker{db}}
		store, err := state.New(t.Context(), backend)
		must(err)
		db.idle = append(db.idle, store)
	}
	t.Cleanup(func() {
		for _, stmt := range db.prepared {
			must(stmt.Close())
		}
		for _, store := range db.idle {
			must(store.Close())
		}
		must(errors.Join(db.conn.Close(), creator.Close()))
	})
	return db
}

func (db *database) prepare(query string) (_ driver.Stmt, err error) {
	if db.prepared[query] == nil {
		err = db.conn.Raw(func(conn any) (err error) {
			db.prepared[query], err = conn.(driver.Conn).Prepare(query)
			return err
		})
	}
	return db.prepared[query], err
}

func (db *database) exec(query string, args ...driver.NamedValue) error {
	stmt, err := db.prepare(query)
	if err == nil {
		_, err = stmt.(driver.StmtExecContext).ExecContext(context.Background(), args)
	}
	return err
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// A connection adds pauses and faults to a database. It is its own connector and transaction.
type connection struct{ *database }

func (c connection) Connect(context.Context) (driver.Conn, error) { return c, nil }
func (connection) Driver() driver.Driver                          { return new(sqlite.Driver) }
func (connection) Close() error                                   { return nil }

func (c connection) Prepare(query string) (driver.Stmt, error) {
	return statement{db: c.database, query: query}, nil
}

func (c connection) Begin() (driver.Tx, error) {
	if err := c.user.step(context.Background(), 30); err != nil {
		return nil, err
	}
	c.writing, c.storing = true, nil
	return c, c.exec("BEGIN")
}

func (c connection) Commit() error {
	if h := c.user.h; h.diskFull || h.oneIn(40) {
		h.note("failed commit", "%s", c.user.name)
		return errors.Join(errDiskFull, c.Rollback())
	}
	c.writing = false
	for _, stored := range c.storing {
		c.user.noteStored(stored)
	}
	return c.exec("COMMIT")
}

func (c connection) Rollback() error {
	c.writing = false
	return c.exec("ROLLBACK")
}

type statement struct {
	driver.Stmt // for the methods that database/sql no longer calls

	db    *database
	query string
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

func (s statement) ExecContext(_ context.Context, args []driver.NamedValue) (driver.Result, error) {
	if forgets := s.db.user.forgets; forgets != "" && strings.HasPrefix(s.query, forgets) {
		return driver.ResultNoRows, nil
	}
	if strings.HasPrefix(s.query, "INSERT INTO drafts") {
		s.db.noteDraft(args)
	}
	return driver.ResultNoRows, s.db.exec(s.query, args...)
}

// noteDraft finds the draft among the arguments of a statement that stores one.
func (db *database) noteDraft(args []driver.NamedValue) {
	for i, arg := range args {
		doc, _ := arg.Value.(string)
		if !strings.HasPrefix(doc, "{") {
			continue
		}
		if garbles := db.user.garbles; garbles != nil {
			doc = garbles.Replace(doc)
			args[i].Value = doc
		}
		var stored pr.Draft
		must(json.Unmarshal([]byte(doc), &stored))
		db.storing = append(db.storing, stored)
	}
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if p := s.db.user; p != nil {
		if err := p.step(ctx, 3); err != nil {
			return nil, err
		}
		if p.trespasses && strings.Contains(s.query, "FROM leases") {
			s.query = "SELECT TRUE"
		}
	}
	stmt, err := s.db.prepare(s.query)
	if err != nil {
		return nil, err
	}
	return stmt.(driver.StmtQueryContext).QueryContext(context.Background(), args)
}

package state_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/postgrestest"
)

func connect(t *testing.T, url, dir string) (*state.Store, error) {
	s, err := state.OpenPostgres(t.Context(), func(context.Context) (secret.Value, error) { return secret.New(url), nil }, dir)
	if err == nil {
		t.Cleanup(func() { s.Close() })
	}
	return s, err
}

// machine opens a database with a home of its own.
func machine(t *testing.T, db *postgrestest.Database, name string) *state.Store {
	t.Helper()
	s, err := connect(t, db.URL+"&application_name="+name, t.TempDir())
	check(t, err)
	return s
}

func cut(t *testing.T, db *postgrestest.Database, name string) {
	t.Helper()
	if n, err := db.Cut(t.Context(), name); n == 0 || err != nil {
		t.Fatalf("no connection was cut: %v", err)
	}
}

func TestPostgres(t *testing.T) {
	server := postgrestest.Start(t)
	testStore(t, func(t *testing.T) opener {
		db := server.NewDatabase(t)
		return func() *state.Store { return machine(t, db, "any") }
	})
	for name, test := range map[string]func(*testing.T, *postgrestest.Database){
		"rivals migrate once":              testRivalsMigrateOnce,
		"the first release's state opens":  testReleasedPostgres,
		"other tables are refused":         testOtherTablesAreRefused,
		"a cut lease still stores a draft": testCutLeaseStoresADraft,
		"a takeover fences the loser out":  testTakeover,
		"an interrupt leaves the lease":    testInterruptLeavesTheLease,
		"a write outlasts a lost answer":   testWritesOutlastALostAnswer,
		"scrubbing leaves no code":         testScrubPostgres,
		"each machine has its own":         testEachMachineHasItsOwn,
	} {
		t.Run(name, func(t *testing.T) { test(t, server.NewDatabase(t)) })
	}
	t.Run("writes outlast a restart", func(t *testing.T) {
		s := machine(t, server.NewDatabase(t), "a")
		ctx, stop := context.WithCancel(t.Context())
		var writer errgroup.Group
		saved := 0
		writer.Go(func() (err error) {
			for ; ctx.Err() == nil && err == nil; saved++ {
				err = s.Save(ctx, pr.Record{Subject: subject(pr.Number(pr.NewID()))})
			}
			return err
		})
		server.Restart(t)
		stop()
		check(t, writer.Wait())
		gives(t, saved)(s.Count(t.Context(), ""))
	})
}

func testRivalsMigrateOnce(t *testing.T, db *postgrestest.Database) {
	var rivals errgroup.Group
	for range 4 {
		rivals.Go(func() error {
			_, err := connect(t, db.URL, t.TempDir())
			return err
		})
	}
	check(t, rivals.Wait())
}

func testOtherTablesAreRefused(t *testing.T, db *postgrestest.Database) {
	_, err := db.Admin.ExecContext(t.Context(), `CREATE TABLE invoices (); CREATE SCHEMA reviews; GRANT ALL ON SCHEMA reviews TO PUBLIC`)
	check(t, err)
	_, err = connect(t, db.URL, t.TempDir())
	wantError(t, err, "some other program")

	_, err = connect(t, db.URL+"&search_path=reviews", t.TempDir())
	check(t, err)
	_, err = db.Admin.ExecContext(t.Context(), `INSERT INTO reviews.mergelens_version VALUES (999)`)
	check(t, err)
	_, err = connect(t, db.URL+"&search_path=reviews", t.TempDir())
	wantError(t, err, "upgrade mergelens")
}

func testCutLeaseStoresADraft(t *testing.T, db *postgrestest.Database) {
	s, r := machine(t, db, "a"), pr.Record{Subject: subject("1"), Drafts: []pr.Draft{{ID: "paid", Status: pr.Ready}}}
	check(t, s.WithRecord(t.Context(), r.Key, func(lease *state.Lease, _ pr.Record) error {
		cut(t, db, "a")
		wantError(t, lease.Check(t.Context()), "the lease was lost")
		return s.Save(t.Context(), r)
	}))
	cut(t, db, "a")
	check(t, s.WithRecord(t.Context(), r.Key, func(lease *state.Lease, stored pr.Record) error {
		gives(t, r)(stored, nil)
		return lease.Check(t.Context())
	}))
}

func testTakeover(t *testing.T, db *postgrestest.Database) {
	loser, winner, ctx := machine(t, db, "a"), machine(t, db, "b"), t.Context()
	journal := func(status pr.PostStatus) pr.Record {
		return pr.Record{Subject: subject("1"), Posts: []pr.Post{{ID: "p", Status: status}}}
	}
	key := subject("1").Key
	check(t, loser.WithRecord(ctx, key, func(*state.Lease, pr.Record) error {
		cut(t, db, "a")
		err := winner.WithRecord(ctx, key, func(*state.Lease, pr.Record) error { return winner.Save(ctx, journal(pr.Posted)) })
		_, suspected := loser.Suspect(ctx, key, "p", "f")
		for _, err := range []error{suspected, loser.Save(ctx, journal(pr.InFlight)), loser.Remove(ctx, key), loser.Passes(key).Save(ctx, "p", []byte("1"))} {
			wantError(t, err, "another run has taken over")
		}
		return err
	}))
	gives(t, journal(pr.Posted))(loser.Record(ctx, key))
}

func testInterruptLeavesTheLease(t *testing.T, db *postgrestest.Database) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	check(t, machine(t, db, "a").WithRecord(ctx, subject("1").Key, func(lease *state.Lease, _ pr.Record) error {
		interrupt()
		if err := machine(t, db, "b").WithRecord(t.Context(), subject("1").Key, nil); !errors.Is(err, state.ErrLeased) {
			t.Errorf("got %v, want ErrLeased", err)
		}
		var snapshots int // which would hold up vacuuming for as long as the review takes
		err := db.Admin.QueryRowContext(t.Context(), `SELECT count(backend_xmin) FROM pg_stat_activity WHERE application_name = 'a'`).Scan(&snapshots)
		gives(t, 0)(snapshots, err)
		return lease.Check(ctx)
	}))
}

func testEachMachineHasItsOwn(t *testing.T, db *postgrestest.Database) {
	dir, ctx := t.TempDir(), t.Context()
	a, err := connect(t, db.URL, dir)
	check(t, err)
	b := machine(t, db, "b")
	pin := func(workspace string) []state.Pin {
		return []state.Pin{{Account: "me", Repository: subject("1").Address.Repository().Fold(), ID: "r", Workspace: workspace}}
	}
	check(t, errors.Join(a.SavePins(ctx, pin("/a")), b.SavePins(ctx, pin("/b")), a.NoteGoodRun(ctx, "/w", true, at(1))))
	gives(t, pin("/a"))(a.Pins(ctx))
	gives(t, at(1))(a.LastGoodRun(ctx, "/w"))
	gives(t, time.Time{})(b.LastGoodRun(ctx, "/w"))
	check(t, a.WithRecord(ctx, subject("1").Key, func(*state.Lease, pr.Record) error {
		gives(t, true)(state.Busy(dir), nil)
		return nil
	}))
	for _, s := range []*state.Store{a, b} {
		done, err := s.ScheduledTurn(ctx, "/w")
		check(t, err)
		defer done()
	}
}

func TestBadURLIsNotQuoted(t *testing.T) {
	const word = "swordfish"
	for _, url := range []string{
		word, "mysql://me:" + word + "@127.0.0.1/db", "postgres://me:1/" + word + "@127.0.0.1/db", "postgres://me:a@" + word + "@127.0.0.1/db",
		"postgres://me:" + word + "%zz@127.0.0.1/db", "postgres://me:" + word + "@127.0.0.1/db?sslmode=maybe",
	} {
		_, err := connect(t, url, t.TempDir())
		if wantError(t, err, "is not of the form"); err != nil && strings.Contains(err.Error(), word) {
			t.Errorf("the password is in %q", err)
		}
	}
}

package state

import (
	"context"
	"time"
)

// NoteGoodRun records that a workspace was applied on this machine with no failure.
func (s *Store) NoteGoodRun(ctx context.Context, workspace string, scheduled bool, at time.Time) error {
	return s.local.write(ctx, func(tx writeTx) error {
		return tx.exec(`INSERT INTO good_runs (workspace, scheduled, at) VALUES ($1, $2, $3)
			ON CONFLICT (workspace, scheduled) DO UPDATE SET at = excluded.at`, workspace, scheduled, toMillis(at))
	})
}

// LastGoodRun returns the time of a workspace's last good run, or with "" that of
// any workspace. It is zero if there was none.
func (s *Store) LastGoodRun(ctx context.Context, workspace string) (time.Time, error) {
	return first(ctx, s.local, timeColumn, `SELECT coalesce(max(at), 0) FROM good_runs WHERE $1 IN ('', workspace)`, workspace)
}

// LastGoodScheduledRun is LastGoodRun for the runs that a workspace's schedule started.
func (s *Store) LastGoodScheduledRun(ctx context.Context, workspace string) (time.Time, error) {
	return first(ctx, s.local, timeColumn, `SELECT coalesce(max(at), 0) FROM good_runs WHERE workspace = $1 AND scheduled`, workspace)
}

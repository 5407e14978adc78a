package state

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Resource is something that can be paused.
type Resource string

// Account is an account's use of its forge.
func Account(account string) Resource { return Resource("account " + account) }

// Recipient is the use of a model.
func Recipient(recipient string) Resource { return Resource("recipient " + recipient) }

// Writes is writing to a host.
func Writes(host string) Resource { return Resource("writes " + host) }

const savePause = `INSERT INTO pauses (subject, until, reason) VALUES ($1, $2, $3)
	ON CONFLICT (subject) DO UPDATE SET until = excluded.until, reason = excluded.reason`

// Pause keeps every run off a resource for a while.
func (s *Store) Pause(ctx context.Context, r Resource, p pr.Pause) error {
	return s.write(ctx, func(tx writeTx) error { return tx.exec(savePause, r, toMillis(p.Until), p.Reason) })
}

// EndPause lets every run use a resource again.
func (s *Store) EndPause(ctx context.Context, r Resource) error {
	return s.write(ctx, func(tx writeTx) error { return tx.exec(`DELETE FROM pauses WHERE subject = $1`, r) })
}

// Paused returns a resource's last pause, which may be over, or zero.
func (s *Store) Paused(ctx context.Context, r Resource) (pr.Pause, error) {
	columns := func(p *pr.Pause) []any { return []any{(*millis)(&p.Until), &p.Reason} }
	return first(ctx, s, columns, `SELECT until, reason FROM pauses WHERE subject = $1`, r)
}

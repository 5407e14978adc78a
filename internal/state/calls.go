package state

import (
	"context"
	"time"
)

// Charge notes calls that an account has made to its forge.
func (s *Store) Charge(ctx context.Context, account string, calls int, now time.Time) error {
	repeated := false
	return s.write(ctx, func(tx writeTx) error {
		if repeated {
			var stored bool
			err := tx.row(`SELECT EXISTS (SELECT 1 FROM calls WHERE account = $1 AND at = $2 AND calls = $3)`,
				account, toMillis(now), calls).Scan(&stored)
			if err != nil || stored {
				return err
			}
		}
		repeated = true
		if err := tx.exec(`DELETE FROM calls WHERE at <= $1`, toMillis(now.Add(-time.Hour))); err != nil {
			return err
		}
		return tx.exec(`INSERT INTO calls (account, at, calls) VALUES ($1, $2, $3)`, account, toMillis(now), calls)
	})
}

// Charged counts an account's calls in the hour up to now.
func (s *Store) Charged(ctx context.Context, account string, now time.Time) (int, error) {
	return first(ctx, s, plainColumn[int], `SELECT coalesce(sum(calls), 0) FROM calls WHERE account = $1 AND at > $2 AND at <= $3`,
		account, toMillis(now.Add(-time.Hour)), toMillis(now))
}

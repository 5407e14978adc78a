package state

import (
	"context"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// StartAlone counts a model's run that belongs to no pull request against the daily
// limits, if what has been spent in a day allows it. The account is in lower case.
func (s *Store) StartAlone(ctx context.Context, account string, at, day time.Time, allowed func(pr.Spend) bool) error {
	id := pr.NewID()
	return s.write(ctx, func(tx writeTx) error {
		var stored int // by a first try whose answer was lost
		if err := tx.row(`SELECT count(*) FROM removed_attempts WHERE pull_request = '' AND id = $1`, id).Scan(&stored); err != nil || stored > 0 {
			return err
		}
		if spend, err := spent(tx.row, day); err != nil || !allowed(spend) {
			return err
		}
		// This table has the attempts that count although no record has them.
		return tx.exec(`INSERT INTO removed_attempts (pull_request, id, account, at) VALUES ('', $1, $2, $3)`, id, account, toMillis(at))
	})
}

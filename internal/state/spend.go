package state

import (
	"context"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// startedInDay has the attempts that count from $1 until $2. The day has an end, since
// what a wrong clock has dated far ahead would count for ever. An attempt that was
// removed and pushed back counts once.
const startedInDay = `(
	SELECT pull_request, attempts.id, account FROM attempts JOIN pull_requests ON pull_request = pull_requests.id
	WHERE at >= $1 AND at < $2 AND status <> $3
	UNION SELECT pull_request, id, account FROM removed_attempts WHERE at >= $1 AND at < $2) AS started`

const spentInDay = `SELECT
	(SELECT count(*) FROM ` + startedInDay + `),
	(SELECT coalesce(sum(usd), 0) FROM disclosures WHERE at >= $1 AND at < $2)`

func spent(row rowFunc, day time.Time) (spend pr.Spend, err error) {
	err = row(spentInDay, toMillis(day), toMillis(day.AddDate(0, 0, 1)), pr.Excused).Scan(&spend.Reviews, &spend.USD)
	return spend, err
}

// Spent returns what has been used in the day that starts at a time.
func (s *Store) Spent(ctx context.Context, day time.Time) (pr.Spend, error) {
	spend, err := spent(func(query string, args ...any) scanFunc { return s.row(ctx, query, args...) }, day)
	return spend, s.explain(err)
}

// Start saves part of a record if what has been spent in a day allows it. No other
// run can spend in between.
func (s *Store) Start(ctx context.Context, part pr.Record, day time.Time, allowed func(pr.Spend) bool) error {
	return s.write(ctx, func(tx writeTx) error {
		if started, err := tx.hasAttempts(part); err != nil || started {
			return err // the first try was stored, and allowed has agreed to it
		}
		if spend, err := spent(tx.row, day); err != nil || !allowed(spend) {
			return err
		}
		return tx.save(part)
	})
}

// SpentBy returns one account's share of Spent. The account is in lower case.
func (s *Store) SpentBy(ctx context.Context, account string, day time.Time) (pr.Spend, error) {
	end := day.AddDate(0, 0, 1)
	disclosures, err := s.Disclosures(ctx, Period{Since: day, Until: end})
	if err != nil {
		return pr.Spend{}, err
	}
	var spend pr.Spend
	for _, d := range (Dump{Disclosures: disclosures}).OfAccount(account).Disclosures {
		spend.USD += d.Usage.USD
	}
	err = s.row(ctx, `SELECT count(*) FROM `+startedInDay+` WHERE account = $4`, toMillis(day), toMillis(end), pr.Excused, account).Scan(&spend.Reviews)
	return spend, s.explain(err)
}

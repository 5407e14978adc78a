package state

import (
	"context"
	"encoding/json"

	"github.com/mergelens/mergelens/internal/pr"
)

// derivedSince is the version that last changed the rows that follow from records and
// disclosures. A state of an earlier version has them all written again.
const derivedSince = 7

// backfillPage is how many ids or disclosures are in memory at once.
const backfillPage = 500

// backfill writes those rows. It passes over what is damaged, so that one bad record
// does not lock the user out of the others. Unlike other writes it stops at an interrupt,
// since it can take minutes and nothing is lost.
func (tx writeTx) backfill(ctx context.Context) error {
	if err := tx.backfillRecords(ctx); err != nil {
		return err
	}
	if err := tx.backfillCosts(ctx); err != nil {
		return err
	}
	return tx.followRenames()
}

func (tx writeTx) backfillRecords(ctx context.Context) error {
	for after := ""; ctx.Err() == nil; {
		ids, err := query(ctx, tx, plainColumn[string], `SELECT id FROM pull_requests WHERE id > $1 ORDER BY id LIMIT $2`, after, backfillPage)
		if err != nil || len(ids) == 0 {
			return err
		}
		for _, after = range ids {
			r, err := readRecordByID(ctx, tx, after)
			if err == nil {
				err = tx.derive(r)
			}
			if err != nil && !isUnreadable(err) {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func (tx writeTx) backfillCosts(ctx context.Context) error {
	for after := ""; ctx.Err() == nil; {
		rows, err := query(ctx, tx, func(r *[2]string) []any { return []any{&r[0], &r[1]} },
			`SELECT id, doc FROM disclosures WHERE id > $1 ORDER BY id LIMIT $2`, after, backfillPage)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			after = row[0]
			var d pr.Disclosure
			if json.Unmarshal([]byte(row[1]), &d) != nil {
				continue
			}
			if err := tx.saveCost(d); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

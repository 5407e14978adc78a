package state

import (
	"context"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// Disclose stores a disclosure, in place of any with the same id. Nothing
// removes one.
func (s *Store) Disclose(ctx context.Context, d pr.Disclosure) error {
	return s.write(ctx, func(tx writeTx) error { return tx.disclose(d) })
}

func (tx writeTx) disclose(d pr.Disclosure) error {
	err := tx.exec(`INSERT INTO disclosures (id, at, usd, doc) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET usd = excluded.usd, doc = excluded.doc`, d.ID, toMillis(d.At), d.Usage.USD, doc{d})
	if err != nil {
		return err
	}
	return tx.saveCost(d)
}

// A Period includes its start and not its end. A zero time leaves that side open.
type Period struct {
	Since, Until time.Time
}

// Disclosures lists what was sent in a period, oldest first.
func (s *Store) Disclosures(ctx context.Context, p Period) ([]pr.Disclosure, error) {
	return query(ctx, s, docColumn[pr.Disclosure],
		`SELECT doc FROM disclosures WHERE at >= $1 AND (at < $2 OR $2 = 0) ORDER BY at, id`,
		toMillis(p.Since), toMillis(p.Until))
}

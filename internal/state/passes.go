package state

import (
	"context"
	"encoding/json"

	"github.com/mergelens/mergelens/internal/pr"
)

// Passes holds the finished passes of one pull request until it has a draft, so
// that a retry pays only for what is missing.
type Passes struct {
	store *Store
	key   pr.Key
}

// Passes returns the passes of a pull request that is on record.
func (s *Store) Passes(key pr.Key) Passes { return Passes{s, key} }

// Load returns a pass, or nil.
func (p Passes) Load(ctx context.Context, id pr.Digest) (json.RawMessage, error) {
	return first(ctx, p.store, docColumn[json.RawMessage], `SELECT doc FROM passes WHERE pull_request = $1 AND id = $2`, p.key.String(), id)
}

// Save stores a pass.
func (p Passes) Save(ctx context.Context, id pr.Digest, pass json.RawMessage) error {
	return p.store.write(ctx, func(tx writeTx) error {
		if err := tx.fence(p.key); err != nil {
			return err
		}
		return tx.savePass(p.key, id, pass)
	})
}

func (tx writeTx) savePass(key pr.Key, id pr.Digest, pass json.RawMessage) error {
	return tx.exec(`INSERT INTO passes (pull_request, id, doc) VALUES ($1, $2, $3)
		ON CONFLICT (pull_request, id) DO UPDATE SET doc = excluded.doc`, key.String(), id, doc{pass})
}

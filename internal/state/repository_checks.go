package state

import (
	"context"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A RepositoryCheck is an account's last check of a declared repository.
type RepositoryCheck struct {
	Repository pr.Address  `json:"repository"` // in lower case
	At         time.Time   `json:"at"`
	Failure    string      `json:"failure,omitempty"` // unless it may pass by itself
	NewName    string      `json:"new_name,omitempty"`
	Unread     []pr.Number `json:"unread,omitempty"` // the pull requests that it did not get to
}

// RepositoryChecks lists those of an account.
func (s *Store) RepositoryChecks(ctx context.Context, account string) ([]RepositoryCheck, error) {
	return query(ctx, s, docColumn[RepositoryCheck], `SELECT doc FROM visits WHERE account = $1`, account)
}

// SaveRepositoryChecks stores each in place of the one before.
func (s *Store) SaveRepositoryChecks(ctx context.Context, account string, checks []RepositoryCheck) error {
	return s.write(ctx, func(tx writeTx) error {
		for _, c := range checks {
			err := tx.exec(`INSERT INTO visits (account, name, doc) VALUES ($1, $2, $3)
				ON CONFLICT (account, name) DO UPDATE SET doc = excluded.doc`, account, c.Repository.Repo, doc{c})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

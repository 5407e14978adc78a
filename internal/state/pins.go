package state

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Pin is what a repository's declared name meant when an account first used
// it. It keeps consent from passing to whoever takes the name over.
type Pin struct {
	Account    string     `json:"account"`
	Repository pr.Address `json:"repository"`
	ID         string     `json:"repository_id"`
	Workspace  string     `json:"workspace"` // the last to use it on this machine
}

// Pins lists the pins of all accounts.
func (s *Store) Pins(ctx context.Context) ([]Pin, error) {
	columns := func(p *Pin) []any {
		return []any{&p.Account, &p.Repository.Host, &p.Repository.Repo, &p.ID, &p.Workspace}
	}
	pins, err := query(ctx, s, columns, `SELECT account, host, name, repo_id, workspace FROM repositories ORDER BY account, name`)
	if err != nil {
		return nil, err
	}
	shareText(pins)
	if !s.Shared() {
		return pins, nil
	}
	local, err := s.local.Pins(ctx)
	workspaces := map[[2]string]string{}
	for _, p := range local {
		workspaces[[2]string{p.Account, p.Repository.Repo}] = p.Workspace
	}
	for i, p := range pins {
		pins[i].Workspace = workspaces[[2]string{p.Account, p.Repository.Repo}]
	}
	return pins, err
}

// shareText keeps one copy of each text that pins repeat, since a run holds them to its end.
func shareText(pins []Pin) {
	first := map[string]string{}
	for i := range pins {
		p := &pins[i]
		for _, text := range []*string{&p.Account, &p.Repository.Host, &p.Workspace} {
			if _, seen := first[*text]; !seen {
				first[*text] = *text
			}
			*text = first[*text]
		}
	}
}

// SavePins notes what names mean, and to which workspace. An id, once pinned, stays.
func (s *Store) SavePins(ctx context.Context, pins []Pin) error {
	return s.writeBoth(ctx, func(tx writeTx) error {
		for _, p := range pins {
			if err := tx.savePin(p, `DO UPDATE SET workspace = excluded.workspace`); err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx writeTx) savePin(p Pin, ifKnown string) error {
	return tx.exec(`INSERT INTO repositories (account, host, name, repo_id, workspace) VALUES ($1, $2, lower($3), $4, $5)
		ON CONFLICT (account, name) `+ifKnown, p.Account, p.Repository.Host, p.Repository.Repo, p.ID, p.Workspace)
}

// writeBoth writes pins to a shared state, and to the machine's own for their workspaces.
func (s *Store) writeBoth(ctx context.Context, f func(writeTx) error) error {
	if err := s.write(ctx, f); err != nil || !s.Shared() {
		return err
	}
	return s.local.write(ctx, f)
}

// Rename gives the records of the repository with an id its present name.
func (s *Store) Rename(ctx context.Context, id string, to pr.Address) error {
	return s.write(ctx, func(tx writeTx) error {
		if err := tx.renameCounts(id, to); err != nil {
			return err
		}
		return tx.exec(`UPDATE pull_requests SET repo = $1 WHERE host = $2 AND repo_id = $3 AND repo <> $1`, to.Repo, to.Host, id)
	})
}

// Unpin forgets what a name meant to an account.
func (s *Store) Unpin(ctx context.Context, p Pin) error {
	return s.writeBoth(ctx, func(tx writeTx) error {
		return tx.exec(`DELETE FROM repositories WHERE account = $1 AND name = $2`, p.Account, p.Repository.Repo)
	})
}

// Repositories lists every repository that has a record or a pin. The account is in
// lower case, or "" for all.
func (s *Store) Repositories(ctx context.Context, account string) ([]pr.Address, error) {
	columns := func(a *pr.Address) []any { return []any{&a.Host, &a.Repo} }
	return query(ctx, s, columns, `SELECT DISTINCT host, lower(repo) FROM pull_requests WHERE `+ofAccount+`
		UNION SELECT host, name FROM repositories WHERE `+ofAccount, account)
}

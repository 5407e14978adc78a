package state

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
)

// Each file takes the state one version further, in every dialect. A released one
// never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate runs the steps that the state lacks, all or none. A state from a later
// release, or another program's database, is refused and left as it is.
func (s *Store) migrate(ctx context.Context) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	missing := func(row rowFunc) ([]string, error) {
		version, err := s.dialect.version(row)
		if err != nil {
			return nil, err
		}
		if version > len(steps) {
			return nil, fmt.Errorf("it has version %d, and this mergelens reads up to version %d; upgrade mergelens", version, len(steps))
		}
		return steps[version:], nil
	}
	todo, err := missing(func(query string, args ...any) scanFunc { return s.row(ctx, query, args...) })
	if len(todo) == 0 {
		return s.explain(err)
	}
	return s.write(ctx, func(tx writeTx) error {
		todo, err := missing(tx.row) // another run may have got there first
		if len(todo) == 0 {
			return err
		}
		for _, step := range todo {
			script, err := migrations.ReadFile(step)
			if err != nil {
				return err
			}
			if err := tx.script(string(script)); err != nil {
				return fmt.Errorf("%s: %w", step, err)
			}
		}
		switch version := len(steps) - len(todo); {
		case version == 0 || version >= derivedSince:
		case s.inMemory.is:
			s.inMemory.backfillDue = true
		default:
			if err := tx.backfill(ctx); err != nil {
				return err
			}
		}
		return tx.script(s.dialect.setVersion(len(steps)))
	})
}

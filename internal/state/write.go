package state

import (
	"context"
	"database/sql"
)

// write runs f in a transaction, while no other writes. It finishes even when ctx is
// cancelled, since what is being recorded has already happened. If the connection is
// cut, f runs again, though its commit may have arrived. The second run must then
// store nothing more, and give its caller the result of the first.
func (s *Store) write(ctx context.Context, f func(tx writeTx) error) error {
	if s.unwritable != nil {
		return s.unwritable
	}
	return s.transact(ctx, f)
}

func (s *Store) transact(ctx context.Context, f func(tx writeTx) error) error {
	ctx = context.WithoutCancel(ctx)
	return s.explain(reconnecting(ctx, s.dialect, throughRestart, func() error {
		begun, err := s.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		tx := writeTx{ctx: ctx, store: s, tx: begun, prepared: map[string]*sql.Stmt{}}
		if err = s.dialect.begin(ctx, begun); err == nil {
			err = f(tx)
		}
		if err != nil {
			_ = begun.Rollback() // the first error is the one that explains
			return err
		}
		return tx.commit()
	}))
}

// A writeTx runs statements in one transaction.
type writeTx struct {
	ctx      context.Context
	store    *Store
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func (tx writeTx) exec(query string, args ...any) error {
	stmt, err := tx.prepare(query) //nolint:sqlclosecheck // it ends with the transaction
	if err == nil {
		_, err = stmt.ExecContext(tx.ctx, tx.store.dialect.bind(args)...)
	}
	return err
}

func (tx writeTx) row(query string, args ...any) scanFunc {
	return func(dest ...any) error {
		stmt, err := tx.prepare(query) //nolint:sqlclosecheck // it ends with the transaction
		if err != nil {
			return err
		}
		return stmt.QueryRowContext(tx.ctx, tx.store.dialect.bind(args)...).Scan(dest...)
	}
}

// read runs to its end like the transaction, whatever becomes of the context.
func (tx writeTx) read(_ context.Context, query string, args []any, f func(*sql.Rows) error) error {
	stmt, err := tx.prepare(query)
	if err != nil {
		return err
	}
	return readRows(tx.ctx, stmt, tx.store.dialect.bind(args), f) //nolint:contextcheck // as above
}

func (tx writeTx) script(statements string) error {
	_, err := tx.tx.ExecContext(tx.ctx, statements)
	return err
}

func (tx writeTx) prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt, ok := tx.prepared[query]; ok {
		return stmt, nil
	}
	if shared, ok := tx.store.db.cached(query); ok {
		stmt = tx.tx.StmtContext(tx.ctx, shared)
	} else if stmt, err = tx.tx.PrepareContext(tx.ctx, query); err != nil {
		return nil, err
	}
	tx.prepared[query] = stmt
	return stmt, nil
}

// commit also prepares the queries for later transactions. That had to wait, as it
// takes a connection of its own.
func (tx writeTx) commit() error {
	if err := tx.tx.Commit(); err != nil {
		return err
	}
	for query := range tx.prepared {
		_, _ = tx.store.db.prepare(tx.ctx, query) //nolint:sqlclosecheck // if that fails, the next prepares its own
	}
	return nil
}

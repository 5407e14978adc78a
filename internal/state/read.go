package state

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"sync"
	"time"
)

// A source is what can be read: the store, or a transaction with what it has written so far.
type source interface {
	// read gives f the rows of a query. It may call f again after a lost connection.
	read(ctx context.Context, query string, args []any, f func(*sql.Rows) error) error
}

func (s *Store) read(ctx context.Context, query string, args []any, f func(*sql.Rows) error) error {
	return s.explain(reconnecting(ctx, s.dialect, briefly, func() error {
		stmt, err := s.db.prepare(ctx, query) // it is kept for the next
		if err != nil {
			return err
		}
		return readRows(ctx, stmt, s.dialect.bind(args), f)
	}))
}

func readRows(ctx context.Context, stmt *sql.Stmt, args []any, f func(*sql.Rows) error) error {
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	err = f(rows)
	return cmp.Or(rows.Err(), err)
}

// query returns an item for each row. columns says where in an item each column goes.
func query[T any](ctx context.Context, from source, columns func(*T) []any, query string, args ...any) (items []T, err error) {
	err = from.read(ctx, query, args, func(rows *sql.Rows) error {
		for items = []T{}; rows.Next(); {
			var item T
			if err := rows.Scan(columns(&item)...); err != nil {
				return damageError{err}
			}
			items = append(items, item)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// each reads one row at a time into columns, and calls f for it.
func each(ctx context.Context, from source, columns []any, f func() error, query string, args ...any) error {
	begun := false
	return from.read(ctx, query, args, func(rows *sql.Rows) error {
		if begun { // f would get some rows twice
			return errors.New("the connection was lost; try again")
		}
		for rows.Next() {
			begun = true
			if err := rows.Scan(columns...); err != nil {
				return damageError{err}
			}
			if err := f(); err != nil {
				return err
			}
		}
		return nil
	})
}

// first is query for the first row, and returns the zero value if there is none.
func first[T any](ctx context.Context, from source, columns func(*T) []any, text string, args ...any) (item T, err error) {
	items, err := query(ctx, from, columns, text, args...)
	if len(items) > 0 {
		item = items[0]
	}
	return item, err
}

// These read a row of one column.
func plainColumn[T any](item *T) []any { return []any{item} }
func docColumn[T any](item *T) []any   { return []any{doc{item}} }
func timeColumn(at *time.Time) []any   { return []any{(*millis)(at)} }

// A doc is a value that is stored as JSON.
type doc struct{ value any }

func (d doc) Value() (driver.Value, error) {
	text, err := json.Marshal(d.value)
	return string(text), err
}

func (d doc) Scan(column any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(column); err != nil {
		return err
	}
	return json.Unmarshal(text.V, d.value)
}

// millis reads a time that toMillis has stored.
type millis time.Time

func (m *millis) Scan(column any) error {
	var ms sql.NullInt64
	err := ms.Scan(column)
	if ms.Int64 != 0 {
		*m = millis(time.UnixMilli(ms.Int64))
	}
	return err
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// row runs a query that gives one row. Its error is yet to be explained.
func (s *Store) row(ctx context.Context, query string, args ...any) scanFunc {
	return func(dest ...any) error {
		return reconnecting(ctx, s.dialect, briefly, func() error {
			stmt, err := s.db.prepare(ctx, query) //nolint:sqlclosecheck // it is kept for the next
			if err != nil {
				return err
			}
			return stmt.QueryRowContext(ctx, s.dialect.bind(args)...).Scan(dest...)
		})
	}
}

type (
	rowFunc  func(query string, args ...any) scanFunc
	scanFunc func(dest ...any) error
)

func (f scanFunc) Scan(dest ...any) error { return f(dest...) }

// statements is a database that parses each query once, as parsing is most of
// what a small query costs.
type statements struct {
	*sql.DB

	prepared sync.Map // of *sql.Stmt, by query
}

func (s *statements) cached(query string) (*sql.Stmt, bool) {
	value, _ := s.prepared.Load(query)
	stmt, ok := value.(*sql.Stmt)
	return stmt, ok
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := s.cached(query); ok {
		return stmt, nil
	}
	stmt, err := s.PrepareContext(ctx, query)
	if err == nil {
		s.prepared.Store(query, stmt) // it ends with the database
	}
	return stmt, err
}

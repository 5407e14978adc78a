package state

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// answerTimeout is how long a server gets to accept a connection, or to show that
// one is alive.
const answerTimeout = 10 * time.Second

// OpenPostgres opens the state in a PostgreSQL database, which several machines
// may share. What is true of this machine alone stays in dir. No error holds the URL.
func OpenPostgres(ctx context.Context, getURL secret.Getter, dir string) (*Store, error) {
	return openPostgres(ctx, getURL, dir, Open)
}

// OpenPostgresToRead is OpenPostgres for a dir that may be on a read-only or full disk.
func OpenPostgresToRead(ctx context.Context, getURL secret.Getter, dir string) (*Store, error) {
	return openPostgres(ctx, getURL, dir, OpenToRead)
}

func openPostgres(ctx context.Context, getURL secret.Getter, dir string, openLocal func(context.Context, string) (*Store, error)) (*Store, error) {
	url, err := getURL(ctx)
	if err != nil {
		return nil, fmt.Errorf("get the URL of the state: %w", err)
	}
	config, err := parseURL(url.Reveal())
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("PostgreSQL database %s on %s", cmp.Or(config.Database, config.User), config.Host)
	db := stdlib.OpenDB(*config)
	s, err := New(ctx, Backend{Name: name, DB: db, Dialect: postgres{}, Locks: advisoryLocks{db, name}})
	if err != nil {
		return nil, err
	}
	local, err := openLocal(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.local = local
	return s, nil
}

func parseURL(url string) (*pgx.ConnConfig, error) {
	// The parser's own error quotes the URL. And after a stray @ or /, part of the
	// password would pass for the host or the database, which errors name.
	invalid := errors.New("the state's URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE, or has an option that " +
		"cannot be used; percent-encode any @, /, ?, # or % in the password, and check the files that it names")
	if !regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`).MatchString(url) {
		return nil, invalid
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, invalid
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, answerTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "mergelens")
	return config, nil
}

// postgres keeps its tables in the connection's current schema.
type postgres struct{}

func (postgres) describe(name string) string { return name }

// begin takes one lock for all writers, as SQLite does. The isolation level lets
// the transaction see what was written while it waited; the timeout keeps a frozen
// machine from holding up the others; and a plan made for an empty table would be
// slow by the end of a large push.
func (postgres) begin(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = '60s';
		SET LOCAL plan_cache_mode = force_custom_plan;
		SELECT pg_advisory_xact_lock(`+lockKey(`'write'`)+`)`)
	return err
}

func (postgres) version(row rowFunc) (version int, err error) {
	var tables, ours int
	err = row(`SELECT count(*), count(*) FILTER (WHERE tablename = 'mergelens_version')
		FROM pg_tables WHERE schemaname = current_schema()`).Scan(&tables, &ours)
	switch {
	case err != nil || tables == 0:
		return 0, err
	case ours == 0:
		return 0, errors.New("it holds the tables of some other program; give mergelens an empty database, " +
			"or name an empty schema with search_path=NAME in the URL")
	}
	err = row(`SELECT max(version) FROM mergelens_version`).Scan(&version)
	return version, err
}

func (postgres) setVersion(version int) string {
	return fmt.Sprintf(`CREATE TABLE IF NOT EXISTS mergelens_version (version INTEGER PRIMARY KEY CHECK (version > 0));
		INSERT INTO mergelens_version VALUES (%d)`, version)
}

// scrub rewrites the tables that hold review text and code. A plain VACUUM would
// leave their bytes in place.
func (postgres) scrub(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `VACUUM FULL pull_requests, attempts, drafts, posts, passes, listings, answers, conversations, reviews`)
	return err
}

// bind replaces what PostgreSQL refuses in text.
func (postgres) bind(args []any) []any {
	bound := make([]any, len(args))
	for i, arg := range args {
		bound[i] = arg
		value, _ := driver.DefaultParameterConverter.ConvertValue(arg) // what it cannot convert is not text
		if text, ok := value.(string); ok {
			bound[i] = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	return bound
}

func (postgres) corrupt(error) bool { return false }

func (postgres) disconnected(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A fault of the connection, a shutdown or start, too many clients, or begin's timeout.
		return strings.HasPrefix(e.Code, "08") || strings.HasPrefix(e.Code, "57P") || e.Code == "53300" || e.Code == "25P03"
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

package state

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// derive writes all the rows that follow from a whole record.
func (tx writeTx) derive(r pr.Record) error {
	if err := tx.deriveConversation(r); err != nil {
		return err
	}
	key := r.Key.String()
	if err := tx.exec(`DELETE FROM reviews WHERE pull_request = $1`, key); err != nil {
		return err
	}
	for _, review := range outcome.Reviews(r) {
		err := tx.exec(`INSERT INTO reviews (pull_request, account, repository, number, at, posted, waited, teaches, findings)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, key, r.Account, repositoryName(r.Address), r.Address.Number,
			toMillis(review.At), review.Posted, review.Waited.Milliseconds(), review.Teaches, formatClasses(review.Findings))
		if err != nil {
			return err
		}
	}
	return nil
}

// repositoryName is how the tables reviews and costs name the repository of an address.
func repositoryName(a pr.Address) string { return a.Repository().Fold().String() }

func addressIn(repository string, number pr.Number) pr.Address {
	host, repo, _ := strings.Cut(repository, "/")
	return pr.Address{Host: host, Repo: repo, Number: number}
}

// formatClasses writes a line for each, with tabs between its fields. Reading 300,000 of
// them as JSON would take most of a second.
func formatClasses(classes []outcome.Class) string {
	var b strings.Builder
	for _, c := range classes {
		fmt.Fprintf(&b, "%s\t%s\t%s\t%s\t%t\t%t\n", c.Outcome, c.Severity, c.Category, c.Reviewer, c.Reworded, c.Own)
	}
	return b.String()
}

func parseClass(line string) (outcome.Class, error) {
	field := func() (text string) {
		text, line, _ = strings.Cut(line, "\t")
		return text
	}
	c := outcome.Class{
		Outcome: pr.FindingOutcome(field()), Severity: pr.Severity(field()), Category: field(), Reviewer: field(), Reworded: field() == "true",
	}
	var err error
	c.Own, err = strconv.ParseBool(strings.TrimSuffix(line, "\n"))
	return c, err
}

// A Scope selects what statistics count. Its zero value selects all.
type Scope struct {
	Account string // in lower case
	Since   time.Time
	// Covers selects by address. It gets a pull request's number only if Numbers is set,
	// because sums by number take much longer.
	Covers  func(pr.Address) bool
	Numbers bool
}

func (s Scope) covers(a pr.Address) bool { return s.Covers == nil || s.Covers(a) }

// EachReview calls f with each review in a scope, and the repository that it is in.
// The review's Findings are valid only during the call.
func (s *Store) EachReview(ctx context.Context, scope Scope, f func(pr.Address, outcome.Review)) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	// Each column costs as much as the scan itself, so the number is read only if it is needed.
	var (
		repository, number, findings string
		at, waited                   int64
		classes                      []outcome.Class
	)
	names, columns := `repository, at, CASE WHEN posted THEN waited ELSE -1 END, findings`, []any{&repository, &at, &waited, &findings}
	if scope.Numbers {
		names, columns = names+`, number`, append(columns, &number)
	}
	return each(ctx, s, columns, func() error {
		address := addressIn(repository, pr.Number(number))
		if !scope.covers(address) {
			return nil
		}
		classes = classes[:0]
		for line := range strings.Lines(findings) {
			c, err := parseClass(line)
			if err != nil {
				return damageError{err}
			}
			classes = append(classes, c)
		}
		f(address.Repository(), outcome.Review{
			At: time.UnixMilli(at), Posted: waited >= 0, Waited: time.Duration(max(0, waited)) * time.Millisecond, Findings: classes,
		})
		return nil
	}, `SELECT `+names+` FROM reviews WHERE `+ofAccount+` AND at >= $2`, scope.Account, toMillis(scope.Since))
}

// Counted lists the repositories that have a review or a cost, in lower case.
func (s *Store) Counted(ctx context.Context) ([]pr.Address, error) {
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	names, err := query(ctx, s, plainColumn[string], `SELECT * FROM (SELECT DISTINCT repository FROM reviews) AS r
		UNION SELECT * FROM (SELECT DISTINCT repository FROM costs) AS c`)
	addresses := make([]pr.Address, len(names))
	for i, name := range names {
		addresses[i] = addressIn(name, "")
	}
	return addresses, err
}

// Evidence is a finding that Teaches, with its pull request.
type Evidence struct {
	Subject pr.Subject
	outcome.Finding
}

// Evidence returns up to n of the newest in a scope, the newest first. The scope's Covers
// always gets a pull request's number.
func (s *Store) Evidence(ctx context.Context, scope Scope, n int) ([]Evidence, error) {
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	type review struct {
		key, repository string
		number          pr.Number
		at              time.Time
	}
	reviews, err := query(ctx, s, func(r *review) []any { return []any{&r.key, &r.repository, &r.number, (*millis)(&r.at)} },
		`SELECT pull_request, repository, number, at FROM reviews WHERE teaches AND `+ofAccount+` AND at >= $2 ORDER BY at DESC, pull_request`,
		scope.Account, toMillis(scope.Since))
	if err != nil {
		return nil, err
	}
	var found []Evidence
	read := map[string]bool{}
	for _, review := range reviews {
		if len(found) >= n && (n <= 0 || !review.at.After(found[n-1].At)) {
			break
		}
		if read[review.key] || !scope.covers(addressIn(review.repository, review.number)) {
			continue
		}
		read[review.key] = true
		r, err := readRecordByID(ctx, s, review.key)
		if err != nil {
			return nil, err
		}
		for _, f := range outcome.Of(r) {
			if f.Teaches() && !f.At.Before(scope.Since) {
				found = append(found, Evidence{r.Subject, f})
			}
		}
		slices.SortStableFunc(found, func(a, b Evidence) int { return b.At.Compare(a.At) })
	}
	return found[:min(max(0, n), len(found))], nil
}

package state

import (
	"context"
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// Subjects lists the recorded pull requests that an address covers, the most
// recently changed first.
func (s *Store) Subjects(ctx context.Context, a pr.Address) ([]pr.Subject, error) {
	return s.subjects(ctx, `WHERE host = $1 AND lower(repo) = lower($2) AND ($3 = '' OR lower(number) = lower($3))
		ORDER BY updated_at DESC`, a.Host, a.Repo, a.Number)
}

// All lists every recorded pull request, the most recently changed first.
func (s *Store) All(ctx context.Context) ([]pr.Subject, error) {
	return s.subjects(ctx, `ORDER BY updated_at DESC, id`)
}

// ofAccount selects the pull requests of the account in $1, or all if that is empty.
const ofAccount = `($1 = '' OR account = $1)`

// Recent lists the n that changed last. The account is in lower case, or "" for all.
func (s *Store) Recent(ctx context.Context, account string, n int) ([]pr.Subject, error) {
	return s.subjects(ctx, `WHERE `+ofAccount+` ORDER BY updated_at DESC LIMIT $2`, account, n)
}

// Count returns how many Recent could list.
func (s *Store) Count(ctx context.Context, account string) (int, error) {
	return first(ctx, s, plainColumn[int], `SELECT count(*) FROM pull_requests WHERE `+ofAccount, account)
}

// Waiting lists the open pull requests with an unsent draft or a post in flight.
func (s *Store) Waiting(ctx context.Context) ([]pr.Subject, error) {
	return s.subjects(ctx, `WHERE waiting AND retired_at = 0 ORDER BY account`)
}

// Unchecked lists the n open pull requests of an account that have gone longest
// without being looked up. Those that a wrong clock has dated after now come first.
func (s *Store) Unchecked(ctx context.Context, account string, n int, now time.Time) ([]pr.Subject, error) {
	const clauses = `WHERE account = $1 AND retired_at = 0 AND checked_at %s $2 ORDER BY checked_at LIMIT $3`
	ahead, err := s.subjects(ctx, fmt.Sprintf(clauses, ">"), account, toMillis(now), n)
	if err != nil {
		return nil, err
	}
	past, err := s.subjects(ctx, fmt.Sprintf(clauses, "<="), account, toMillis(now), n-len(ahead))
	return append(ahead, past...), err
}

// Unanswered lists the n newest open pull requests that have our review, and none
// of the user's own since. Posting took them out of the user's queue on the forge.
// The account is in lower case, or "" for all.
func (s *Store) Unanswered(ctx context.Context, account string, n int) ([]pr.Subject, error) {
	return s.subjects(ctx, unanswered+` ORDER BY posted_at DESC LIMIT $2`, account, n)
}

// CountUnanswered returns how many Unanswered could list.
func (s *Store) CountUnanswered(ctx context.Context, account string) (int, error) {
	return first(ctx, s, plainColumn[int], `SELECT count(*) FROM pull_requests `+unanswered, account)
}

const unanswered = `WHERE posted_at > answered_at AND retired_at = 0 AND ` + ofAccount

// Unreleased lists an account's open pull requests that have had a post since
// they were last seen without a request.
func (s *Store) Unreleased(ctx context.Context, account string) ([]pr.Subject, error) {
	return s.subjects(ctx, `WHERE account = $1 AND retired_at = 0 AND posts_at_withdrawal <
		(SELECT count(*) FROM posts WHERE pull_request = pull_requests.id AND status IN ($2, $3))`, account, pr.Posted, pr.Adopted)
}

// A Settled pull request is open, has nothing waiting, and our review of the head
// that it was last seen at is published.
type Settled struct {
	Key        pr.Key
	Repo       string
	Head       pr.Commit
	BaseBranch string
	URL        string
	QuietSince time.Time // as in Check
}

// Settled lists those of an account.
func (s *Store) Settled(ctx context.Context, account string) ([]Settled, error) {
	return s.settled(ctx, `pull_requests`, account)
}

// RecentlySettled is Settled among the open pull requests that were reviewed last. Its
// time does not grow with the state.
func (s *Store) RecentlySettled(ctx context.Context, account string) ([]Settled, error) {
	return s.settled(ctx, `(SELECT * FROM pull_requests WHERE account = $1 AND retired_at = 0
		ORDER BY posted_at DESC LIMIT $2) AS pull_requests`, account, maxWatched)
}

func (s *Store) settled(ctx context.Context, among string, args ...any) ([]Settled, error) {
	columns := func(p *Settled) []any {
		return []any{&p.Key.Host, &p.Key.UserID, &p.Key.RepoID, &p.Key.Number, &p.Repo, &p.Head, &p.BaseBranch, &p.URL, (*millis)(&p.QuietSince)}
	}
	return query(ctx, s, columns, `SELECT host, user_id, repo_id, number, repo, head, base_branch, url, quiet_since FROM `+among+`
		WHERE account = $1 AND retired_at = 0 AND NOT waiting AND NOT outgrown AND EXISTS (SELECT 1 FROM posts WHERE pull_request = pull_requests.id
			AND published = pull_requests.head AND published <> '')`, args...)
}

// A Check is what a look at a pull request showed. Only its Key is known if the
// forge did not show it.
type Check struct {
	Key               pr.Key
	Head              pr.Commit
	BaseBranch        string
	Covered           pr.Digest // its shape, if our reviews of the head were seen to cover its diff
	Outgrown          bool      // they were seen not to
	QuietSince        time.Time // when the forge last changed it; zero if a next change could show the same time
	Answered          bool      // the user has reviewed it by hand since we did
	PostsAtWithdrawal int       // as in pr.Subject; 0 if it is requested
}

// MarkChecked notes checks, and sends their pull requests to the back of Unchecked.
func (s *Store) MarkChecked(ctx context.Context, checks []Check, at time.Time) error {
	return s.write(ctx, func(tx writeTx) error {
		for _, c := range checks {
			err := tx.exec(`UPDATE pull_requests SET checked_at = $1, head = coalesce(nullif($2, ''), head),
				answered_at = CASE WHEN $3 THEN posted_at ELSE answered_at END,
				posts_at_withdrawal = coalesce(nullif($4, 0), posts_at_withdrawal), quiet_since = $5,
				base_branch = coalesce(nullif($6, ''), base_branch), covered = coalesce(nullif($7, ''), covered),
				outgrown = CASE WHEN $2 = '' THEN outgrown ELSE $8 END WHERE id = $9`,
				toMillis(at), c.Head, c.Answered, c.PostsAtWithdrawal, toMillis(c.QuietSince), c.BaseBranch, c.Covered, c.Outgrown, c.Key.String())
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Covered returns the last Check.Covered of a pull request, if it has had one.
func (s *Store) Covered(ctx context.Context, key pr.Key) (pr.Digest, error) {
	return first(ctx, s, plainColumn[pr.Digest], `SELECT covered FROM pull_requests WHERE id = $1`, key.String())
}

func (s *Store) subjects(ctx context.Context, clauses string, args ...any) ([]pr.Subject, error) {
	return query(ctx, s, subjectColumns, `SELECT `+subjectNames+` FROM pull_requests `+clauses, args...)
}

const subjectNames = `host, user_id, repo_id, number, node_id, host, repo, number,
	account, head, title, url, updated_at, retired_at, posts_at_withdrawal, base_branch, seen_head`

func subjectColumns(p *pr.Subject) []any {
	return []any{
		&p.Key.Host, &p.Key.UserID, &p.Key.RepoID, &p.Key.Number, &p.NodeID, &p.Address.Host, &p.Address.Repo, &p.Address.Number,
		&p.Account, &p.Head, &p.Title, &p.URL, (*millis)(&p.UpdatedAt), (*millis)(&p.RetiredAt), &p.PostsAtWithdrawal, &p.BaseBranch, &p.SeenHead,
	}
}

func (tx writeTx) saveSubject(s pr.Subject) error {
	return tx.exec(`INSERT INTO pull_requests
			(id, host, user_id, repo_id, number, node_id, repo, account, title, url, updated_at, checked_at, retired_at, head, base_branch)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12, $13, $14)
		ON CONFLICT (id) DO UPDATE SET node_id = excluded.node_id, repo = excluded.repo, account = excluded.account,
			head = excluded.head, base_branch = excluded.base_branch,
			title = excluded.title, url = excluded.url, updated_at = excluded.updated_at, retired_at = excluded.retired_at`,
		s.Key.String(), s.Key.Host, s.Key.UserID, s.Key.RepoID, s.Key.Number, s.NodeID,
		s.Address.Repo, s.Account, s.Title, s.URL, toMillis(s.UpdatedAt), toMillis(s.RetiredAt), s.Head, s.BaseBranch)
}

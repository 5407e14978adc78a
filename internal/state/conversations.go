package state

import (
	"context"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// longestReading is how long a conversation may take from the forge to the state. A stored
// one that is further ahead of a new one was dated by a wrong clock.
const longestReading = 10 * time.Minute

// SaveConversation stores what was seen of a pull request's threads, and changes nothing
// else of its record, except that a reopened one is watched again. It needs no lease,
// and does nothing if there is no record.
func (s *Store) SaveConversation(ctx context.Context, key pr.Key, c pr.Conversation) error {
	return s.write(ctx, func(tx writeTx) error {
		if err := tx.fence(key); err != nil {
			return err
		}
		r, err := readRecord(ctx, tx, key)
		if err != nil || !r.Exists() {
			return err
		}
		if ahead := r.Conversation.ReadAt.Sub(c.ReadAt); ahead > 0 && ahead < longestReading {
			return nil // another run has read it since
		}
		if err := tx.saveConversation(key, c); err != nil {
			return err
		}
		if c.State == pr.Open && !r.RetiredAt.IsZero() && !c.ReadAt.Before(r.RetiredAt) {
			if err := tx.exec(`UPDATE pull_requests SET retired_at = 0 WHERE id = $1`, key.String()); err != nil {
				return err
			}
		}
		r.Conversation = c
		return tx.derive(r)
	})
}

func (tx writeTx) saveConversation(key pr.Key, c pr.Conversation) error {
	return tx.exec(`INSERT INTO conversations (pull_request, doc, read_at, updated_at, head) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (pull_request) DO UPDATE SET doc = excluded.doc, read_at = excluded.read_at, updated_at = excluded.updated_at, head = excluded.head`,
		key.String(), doc{c}, toMillis(c.ReadAt), toMillis(c.UpdatedAt), c.Head)
}

// deriveConversation stores the numbers of a record's findings, and what Watched and Replies select by.
func (tx writeTx) deriveConversation(r pr.Record) error {
	if len(r.Posts) == 0 && r.Conversation.ReadAt.IsZero() && len(r.Answers) == 0 && len(r.Numbers) == 0 {
		return nil
	}
	posted := outcome.Posted(r)
	replies, answers := len(r.Conversation.Unanswered()), 0
	for _, f := range posted {
		if _, held := r.HeldAnswer(f.ID); held && r.Conversation.State == pr.Open {
			answers++
		}
	}
	watched := len(posted) > 0 || slices.ContainsFunc(r.Posts, func(p pr.Post) bool { return mayHideThreads(r, p) })
	return tx.exec(`INSERT INTO conversations (pull_request, numbers, watched, closed, replies, answers) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (pull_request) DO UPDATE SET numbers = excluded.numbers, watched = excluded.watched, closed = excluded.closed,
			replies = excluded.replies, answers = excluded.answers`,
		r.Key.String(), doc{outcome.Numbers(r)}, watched, r.Conversation.State == pr.Closed, replies, answers)
}

// mayHideThreads reports whether only the forge can tell if a post has public findings:
// the user may have sent a review that was left to them, or the state was lost.
func mayHideThreads(r pr.Record, p pr.Post) bool {
	return p.Landed() && p.Unsent || p.Status == pr.Adopted && !r.Conversation.ReadAt.After(p.SentAt)
}

// A Watched pull request is open, and has findings of ours that the author can answer.
type Watched struct {
	pr.Ref

	// ReadAt and Head are of its Conversation, and are zero if that has never been read.
	ReadAt time.Time
	Head   pr.Commit
	// UpdatedAt is its Conversation's too, or until there is one, its Check's QuietSince.
	UpdatedAt time.Time
	PostedAt  time.Time // of our last review
}

// maxWatched keeps a run quick, however many pull requests the state believes to be open.
const maxWatched = 500

// Watched lists those of an account that were reviewed last, the newest first.
func (s *Store) Watched(ctx context.Context, account string) ([]Watched, error) {
	columns := func(w *Watched) []any {
		return []any{
			&w.Key.Host, &w.Key.UserID, &w.Key.RepoID, &w.Key.Number, &w.NodeID, &w.Address.Host, &w.Address.Repo, &w.Address.Number,
			(*millis)(&w.ReadAt), (*millis)(&w.UpdatedAt), &w.Head, (*millis)(&w.PostedAt),
		}
	}
	return query(ctx, s, columns, `SELECT host, user_id, repo_id, number, node_id, host, repo, number, read_at,
		CASE WHEN read_at = 0 THEN quiet_since ELSE c.updated_at END, c.head, posted_at
		FROM pull_requests CROSS JOIN conversations c
		WHERE pull_request = id AND account = $1 AND retired_at = 0 AND watched ORDER BY posted_at DESC LIMIT $2`, account, maxWatched)
}

// Reopenable returns at most one pull request with our findings that was closed without a
// merge after some time. It is the one that was checked longest ago, if that was before checked.
func (s *Store) Reopenable(ctx context.Context, account string, closed, checked time.Time) ([]pr.Subject, error) {
	return query(ctx, s, subjectColumns, `SELECT `+subjectNames+`
		FROM (SELECT pull_request AS was_closed FROM conversations WHERE closed AND read_at > $2 AND watched) AS c CROSS JOIN pull_requests
		WHERE id = was_closed AND account = $1 AND retired_at > 0 AND checked_at < $3 ORDER BY checked_at LIMIT 1`,
		account, toMillis(closed), toMillis(checked))
}

// A Replied pull request is open, and has replies or drafted answers that wait for the user.
type Replied struct {
	pr.Subject

	Replies, Answers int
	Listing          pr.Listing // without its description; zero if there is none
}

// Replies lists them. The account is in lower case, or "" for all.
func (s *Store) Replies(ctx context.Context, account string) ([]Replied, error) {
	columns := func(r *Replied) []any {
		return append(subjectColumns(&r.Subject), &r.Replies, &r.Answers, doc{&r.Listing}, &r.Listing.Due)
	}
	const listing = ` FROM listings WHERE pull_request = pull_requests.id LIMIT 1)`
	return query(ctx, s, columns, `SELECT `+subjectNames+`, replies, answers,
		coalesce((SELECT doc`+listing+`, '{}'), coalesce((SELECT due`+listing+`, '')
		FROM (SELECT pull_request AS waits, replies, answers FROM conversations WHERE replies + answers > 0) AS c
		CROSS JOIN pull_requests WHERE id = waits AND retired_at = 0 AND `+ofAccount+` ORDER BY id`, account)
}

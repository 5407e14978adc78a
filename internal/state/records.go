package state

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// Record returns a pull request's history, which may be empty.
func (s *Store) Record(ctx context.Context, key pr.Key) (pr.Record, error) {
	r, err := readRecord(ctx, s, key)
	if _, posting := r.InFlight(); err == nil && len(r.Drafts) > 0 && !posting { // a post that has begun keeps its text
		newest := &r.Drafts[len(r.Drafts)-1]
		pending := []Pending{{Subject: r.Subject, Draft: *newest}}
		s.adjust(pending)
		*newest = pending[0].Draft
	}
	return r, err
}

func (s *Store) adjust(pending []Pending) {
	var waiting []*Pending
	for i := range pending {
		if p := &pending[i]; p.Draft.ID != "" && p.Draft.Waits() {
			waiting = append(waiting, p)
		}
	}
	if s.Adjust != nil && len(waiting) > 0 {
		s.Adjust(waiting)
	}
}

func readRecord(ctx context.Context, from source, key pr.Key) (pr.Record, error) {
	return readRecordByID(ctx, from, key.String())
}

func readRecordByID(ctx context.Context, from source, id string) (pr.Record, error) {
	subjects, err := query(ctx, from, subjectColumns, `SELECT `+subjectNames+` FROM pull_requests WHERE id = $1`, id)
	if err != nil || len(subjects) == 0 {
		return pr.Record{}, err
	}
	return history(ctx, from, subjects[0])
}

func history(ctx context.Context, from source, subject pr.Subject) (r pr.Record, err error) {
	key := subject.Key
	r, err = first(ctx, from, func(r *pr.Record) []any { return []any{doc{&r.Conversation}, doc{&r.Numbers}} },
		`SELECT doc, coalesce(nullif(numbers, '{}'), 'null') FROM conversations WHERE pull_request = $1`, key.String())
	if r.Subject = subject; err != nil {
		return r, err
	}
	// Posts come before drafts: a reader without the lease then finds the draft of each.
	if r.Posts, err = entries[pr.Post](ctx, from, "posts", key); err != nil {
		return r, err
	}
	if r.Attempts, err = entries[pr.Attempt](ctx, from, "attempts", key); err != nil {
		return r, err
	}
	if r.Drafts, err = entries[pr.Draft](ctx, from, "drafts", key); err != nil {
		return r, err
	}
	answers, err := entries[pr.Answer](ctx, from, "answers", key)
	r.Answers = append(r.Answers, answers...) // nil if there are none, as in a dump
	return r, err
}

func entries[T any](ctx context.Context, from source, table string, key pr.Key) ([]T, error) {
	return query(ctx, from, docColumn[T], `SELECT doc FROM `+table+` WHERE pull_request = $1 ORDER BY seq`, key.String())
}

// Save stores part of a record, all or nothing: its subject, and the entries
// that it lists, each in place of any with the same id. Others stay, and so does
// the conversation unless the part has one. The store itself keeps the Numbers.
func (s *Store) Save(ctx context.Context, part pr.Record) error {
	return s.write(ctx, func(tx writeTx) error { return tx.save(part) })
}

// Remove forgets a record. Its disclosures stay, and so does what it has used of the limits.
func (s *Store) Remove(ctx context.Context, key pr.Key) error {
	return s.write(ctx, func(tx writeTx) error {
		if err := tx.fence(key); err != nil {
			return err
		}
		err := tx.exec(`INSERT INTO removed_attempts (pull_request, id, account, at)
			SELECT pull_request, attempts.id, account, at FROM attempts JOIN pull_requests ON pull_request = pull_requests.id
			WHERE pull_request = $1 AND status <> $2 ON CONFLICT DO NOTHING`, key.String(), pr.Excused)
		if err != nil {
			return err
		}
		if err := tx.exec(`DELETE FROM listings WHERE pull_request = $1`, key.String()); err != nil {
			return err
		}
		return tx.exec(`DELETE FROM pull_requests WHERE id = $1`, key.String())
	})
}

// Scrub removes what is left of removed records from the database's files. It takes
// as long as the state is large, and writers wait for it.
func (s *Store) Scrub(ctx context.Context) error {
	return s.explain(reconnecting(ctx, s.dialect, briefly, func() error { return s.dialect.scrub(ctx, s.db.DB) }))
}

// Suspect notes the finding whose position may be why a post's write failed, or
// none, and returns the one that was noted at the failure before.
func (s *Store) Suspect(ctx context.Context, key pr.Key, post pr.ID, finding pr.Digest) (before pr.Digest, err error) {
	read := false
	err = s.write(ctx, func(tx writeTx) error {
		if err := tx.fence(key); err != nil {
			return err
		}
		if !read { // a second try could read what the first has written
			if err := tx.row(`SELECT suspect FROM posts WHERE pull_request = $1 AND id = $2`, key.String(), post).Scan(&before); err != nil {
				return err
			}
			read = true
		}
		return tx.exec(`UPDATE posts SET suspect = $1 WHERE pull_request = $2 AND id = $3`, finding, key.String(), post)
	})
	return before, err
}

func (tx writeTx) hasAttempts(r pr.Record) (stored bool, err error) {
	for _, a := range r.Attempts {
		err = tx.row(`SELECT EXISTS (SELECT 1 FROM attempts WHERE pull_request = $1 AND id = $2)`, r.Key.String(), a.ID).Scan(&stored)
		if err != nil || stored {
			break
		}
	}
	return stored, err
}

func (tx writeTx) save(r pr.Record) error {
	if err := tx.fence(r.Key); err != nil {
		return err
	}
	// A draft takes the place of the passes that it was made from. Until then they
	// stay, even through a close, as the pull request may be opened again.
	if slices.ContainsFunc(r.Attempts, func(a pr.Attempt) bool { return a.Outcome == pr.Drafted }) {
		if err := tx.exec(`DELETE FROM passes WHERE pull_request = $1`, r.Key.String()); err != nil {
			return err
		}
	}
	drafts, err := tx.withSeen(r.Key, r.Drafts)
	if err != nil {
		return err
	}
	r.Drafts = drafts
	if err := tx.saveRecord(r); err != nil {
		return err
	}
	whole, err := readRecord(tx.ctx, tx, r.Key)
	if err != nil {
		return err
	}
	if err := tx.derive(whole); err != nil {
		return err
	}
	if err := tx.settleListing(r); err != nil {
		return err
	}
	return tx.noteOwnVerdict(r)
}

func (tx writeTx) saveRecord(r pr.Record) error {
	if err := tx.saveSubject(r.Subject); err != nil {
		return err
	}
	for _, a := range r.Attempts {
		if err := tx.saveEntry("attempts", r.Key, a.ID, a.StartedAt, string(a.Outcome), a); err != nil {
			return err
		}
	}
	for _, d := range r.Drafts {
		if err := tx.saveEntry("drafts", r.Key, d.ID, d.CreatedAt, string(d.Status), d); err != nil {
			return err
		}
	}
	for _, p := range r.Posts {
		if err := tx.savePost(r.Key, p); err != nil {
			return err
		}
	}
	for _, a := range r.Answers {
		if err := tx.saveEntry("answers", r.Key, a.ID, a.CreatedAt, string(a.Status), a); err != nil {
			return err
		}
	}
	if !reflect.ValueOf(r.Conversation).IsZero() {
		if err := tx.saveConversation(r.Key, r.Conversation); err != nil {
			return err
		}
	}
	return tx.exec(`UPDATE pull_requests SET
		posted_at = (SELECT coalesce(max(at), 0) FROM posts WHERE pull_request = $1 AND status IN ($5, $6)),
		waiting =
			EXISTS (SELECT 1 FROM posts WHERE pull_request = $1 AND status = $2) OR
			coalesce((SELECT status NOT IN ($3, $4) FROM drafts WHERE pull_request = $1 ORDER BY seq DESC LIMIT 1), FALSE)
		WHERE id = $1`, r.Key.String(), pr.InFlight, pr.Sent, pr.Discarded, pr.Posted, pr.Adopted)
}

func (tx writeTx) savePost(key pr.Key, p pr.Post) error {
	if err := tx.saveEntry("posts", key, p.ID, p.SentAt, string(p.Status), p); err != nil || !p.Landed() || p.Unsent {
		return err
	}
	return tx.exec(`UPDATE posts SET published = $1 WHERE pull_request = $2 AND id = $3`, p.Head, key.String(), p.ID)
}

// saveEntry numbers entries as they arrive, since a clock can be set back.
func (tx writeTx) saveEntry(table string, key pr.Key, id pr.ID, at time.Time, status string, entry any) error {
	return tx.exec(`INSERT INTO `+table+` (id, pull_request, seq, at, status, doc)
		VALUES ($1, $2, (SELECT coalesce(max(seq), 0) + 1 FROM `+table+` WHERE pull_request = $2), $3, $4, $5)
		ON CONFLICT (pull_request, id) DO UPDATE SET at = excluded.at, status = excluded.status, doc = excluded.doc`,
		id, key.String(), toMillis(at), status, doc{entry})
}

// MarkSeen notes that the user has been shown a draft, if the state has that draft.
// It takes no lease, since a run may be making the next draft while the user reads.
func (s *Store) MarkSeen(ctx context.Context, key pr.Key, id pr.ID) error {
	return s.write(ctx, func(tx writeTx) error {
		d, err := tx.draft(key, id)
		if err != nil || d.ID == "" || d.Seen {
			return err
		}
		d.Seen = true
		return tx.saveEntry("drafts", key, d.ID, d.CreatedAt, string(d.Status), d)
	})
}

// withSeen returns drafts with the marks that MarkSeen has made since the holder of
// the lease read them.
func (tx writeTx) withSeen(key pr.Key, drafts []pr.Draft) ([]pr.Draft, error) {
	drafts = slices.Clone(drafts)
	for i, d := range drafts {
		stored, err := tx.draft(key, d.ID)
		if err != nil {
			return nil, err
		}
		drafts[i].Seen = d.Seen || stored.Seen
	}
	return drafts, nil
}

// draft returns the zero value if the state has no such draft.
func (tx writeTx) draft(key pr.Key, id pr.ID) (d pr.Draft, err error) {
	err = tx.row(`SELECT doc FROM drafts WHERE pull_request = $1 AND id = $2`, key.String(), id).Scan(doc{&d})
	if errors.Is(err, sql.ErrNoRows) {
		return d, nil
	}
	return d, err
}

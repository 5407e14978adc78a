package state

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// MarkOpened notes that the user has a pull request in front of them, at the subject's head.
// It starts a record if there is none. It takes no lease, and changes nothing that a run writes.
func (s *Store) MarkOpened(ctx context.Context, subject pr.Subject) error {
	return s.write(ctx, func(tx writeTx) error {
		var recorded bool
		err := tx.row(`SELECT EXISTS (SELECT 1 FROM pull_requests WHERE id = $1)`, subject.Key.String()).Scan(&recorded)
		if err == nil && !recorded {
			err = tx.saveSubject(subject)
		}
		if err != nil {
			return err
		}
		return tx.exec(`UPDATE pull_requests SET seen_head = $1 WHERE id = $2`, subject.Head, subject.Key.String())
	})
}

// SeenHead returns the head of the last MarkOpened, if there was one.
func (s *Store) SeenHead(ctx context.Context, key pr.Key) (pr.Commit, error) {
	return first(ctx, s, plainColumn[pr.Commit], `SELECT seen_head FROM pull_requests WHERE id = $1`, key.String())
}

// MarkFile notes whether the user has seen a version of a file, in a pull request that is on record.
func (s *Store) MarkFile(ctx context.Context, key pr.Key, version pr.Digest, seen bool) error {
	return s.write(ctx, func(tx writeTx) error {
		if seen {
			return tx.markFile(key, version)
		}
		return tx.exec(`DELETE FROM seen_files WHERE pull_request = $1 AND version = $2`, key.String(), version)
	})
}

func (tx writeTx) markFile(key pr.Key, version pr.Digest) error {
	return tx.exec(`INSERT INTO seen_files (pull_request, version) VALUES ($1, $2) ON CONFLICT DO NOTHING`, key.String(), version)
}

// SeenFiles returns the versions of files that the user has marked, sorted.
func (s *Store) SeenFiles(ctx context.Context, key pr.Key) ([]pr.Digest, error) {
	versions, err := query(ctx, s, plainColumn[pr.Digest], `SELECT version FROM seen_files WHERE pull_request = $1`, key.String())
	slices.Sort(versions)
	return versions, err
}

// MarkAnswered notes that the user has given their own verdict since the last post.
func (s *Store) MarkAnswered(ctx context.Context, key pr.Key) error {
	return s.write(ctx, func(tx writeTx) error { return tx.markAnswered(key) })
}

func (tx writeTx) markAnswered(key pr.Key) error {
	return tx.exec(`UPDATE pull_requests SET answered_at = posted_at WHERE id = $1`, key.String())
}

// noteOwnVerdict marks a pull request as answered if a post has landed with the user's own verdict.
func (tx writeTx) noteOwnVerdict(part pr.Record) error {
	for _, p := range part.Posts {
		if !p.Landed() && p.Status != pr.Given || p.Unsent {
			continue
		}
		d, err := tx.draft(part.Key, p.Draft)
		if err != nil {
			return err
		}
		if d.OwnVerdict && d.Verdict == p.Text.Verdict || p.Draft == "" && p.Text.Verdict != pr.NoVerdict {
			return tx.markAnswered(part.Key)
		}
	}
	return nil
}

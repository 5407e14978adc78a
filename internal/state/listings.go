package state

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// A ListingChange stores some listings, and removes others.
type ListingChange struct {
	Save, Remove []pr.Listing
}

// ChangeListings makes a change, all or nothing. An empty one writes nothing.
func (s *Store) ChangeListings(ctx context.Context, change ListingChange) error {
	if len(change.Save)+len(change.Remove) == 0 {
		return nil
	}
	return s.write(ctx, func(tx writeTx) error {
		for _, l := range slices.Concat(change.Remove, change.Save) {
			// After a rename, the same pull request is listed under its old address.
			if err := tx.exec(`DELETE FROM listings WHERE id = $1 OR pull_request = nullif($2, '')`, l.ID(), listedKey(l)); err != nil {
				return err
			}
		}
		return tx.addListings(change.Save)
	})
}

// addListings leaves out those that the state has already.
func (tx writeTx) addListings(listings []pr.Listing) error {
	for _, l := range listings {
		short := l
		short.Description = ""
		err := tx.exec(`INSERT INTO listings (id, account, pull_request, head, due, doc, description)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`, l.ID(), l.Account, listedKey(l), l.Head, l.Due, doc{short}, doc{l.Description})
		if err != nil {
			return err
		}
	}
	return nil
}

func listedKey(l pr.Listing) string {
	if l.Key == (pr.Key{}) {
		return ""
	}
	return l.Key.String()
}

// settleListing keeps a listing in step with the part of its record that is being saved.
func (tx writeTx) settleListing(part pr.Record) error {
	switch {
	case !part.RetiredAt.IsZero():
		return tx.exec(`DELETE FROM listings WHERE pull_request = $1`, part.Key.String())
	case len(part.Drafts) > 0:
		return tx.exec(`UPDATE listings SET due = '' WHERE pull_request = $1 AND head = $2 AND due <> ''`, part.Key.String(), part.Drafts[0].Head)
	case len(part.Posts) > 0 && part.Posts[0].Landed():
		return tx.exec(`UPDATE listings SET due = '' WHERE pull_request = $1 AND head = $2 AND due <> ''`, part.Key.String(), part.Posts[0].Head)
	}
	return nil
}

// Listing returns the listing with an id, or the zero value.
func (s *Store) Listing(ctx context.Context, id string) (pr.Listing, error) {
	return first(ctx, s, wholeListing, selectListings+`WHERE id = $1`, id)
}

// Listings returns them all.
func (s *Store) Listings(ctx context.Context) ([]pr.Listing, error) {
	return query(ctx, s, wholeListing, selectListings+`ORDER BY id`)
}

const selectListings = `SELECT doc, due, description FROM listings `

func wholeListing(l *pr.Listing) []any { return []any{doc{l}, &l.Due, doc{&l.Description}} }

// Due returns the listings that have something due, without their descriptions. The
// account is in lower case, or "" for all.
func (s *Store) Due(ctx context.Context, account string) ([]pr.Listing, error) {
	return query(ctx, s, docColumn[pr.Listing], `SELECT doc FROM listings WHERE due <> '' AND `+ofAccount, account)
}

// A Pending pull request has a draft that waits, or a review that waits for a verdict.
type Pending struct {
	pr.Subject

	Listing pr.Listing // without its description; zero if there is none
	Draft   pr.Draft   // zero if there is none, as for a review that was found on the forge
}

// Drafts lists the open pull requests of Waiting, each with its newest draft. The account
// is in lower case, or "" for all.
func (s *Store) Drafts(ctx context.Context, account string) ([]Pending, error) {
	pending, err := s.pending(ctx, `TRUE`, `WHERE waiting AND retired_at = 0 AND `+ofAccount, account)
	s.adjust(pending)
	return pending, err
}

// AwaitingVerdict is Unanswered, with the last draft that was posted.
func (s *Store) AwaitingVerdict(ctx context.Context, account string, n int) ([]Pending, error) {
	return s.pending(ctx, `status = '`+string(pr.Sent)+`'`, unanswered+` ORDER BY posted_at DESC LIMIT $2`, account, n)
}

func (s *Store) pending(ctx context.Context, whichDraft, clauses string, args ...any) ([]Pending, error) {
	columns := func(p *Pending) []any {
		return append(subjectColumns(&p.Subject), doc{&p.Draft}, doc{&p.Listing}, &p.Listing.Due)
	}
	const listing = ` FROM listings WHERE pull_request = pull_requests.id LIMIT 1)`
	return query(ctx, s, columns, `SELECT `+subjectNames+`,
		coalesce((SELECT doc FROM drafts WHERE pull_request = pull_requests.id AND `+whichDraft+` ORDER BY seq DESC LIMIT 1), '{}'),
		coalesce((SELECT doc`+listing+`, '{}'), coalesce((SELECT due`+listing+`, '')
		FROM pull_requests `+clauses, args...)
}

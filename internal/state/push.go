package state

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// Pushed counts what a push added or brought up to date.
type Pushed struct {
	Records     int `json:"records"`
	Disclosures int `json:"disclosures"`
}

// Push merges a dump into the state, all or nothing. It removes nothing, and
// replaces nothing by an older version of it.
func (s *Store) Push(ctx context.Context, d Dump) (pushed Pushed, err error) {
	if err := d.check(); err != nil {
		return Pushed{}, err
	}
	// What the store's other connections read stays true, as nobody else can write.
	err = s.write(ctx, func(tx writeTx) error {
		records, err := tx.pushRecords(ctx, d.Records)
		if err != nil {
			return err
		}
		disclosures, err := tx.pushDisclosures(ctx, d.Disclosures)
		if err != nil {
			return err
		}
		// A second try finds nothing to add if the first was stored.
		pushed = Pushed{max(pushed.Records, records), max(pushed.Disclosures, disclosures)}
		for _, p := range d.Repositories {
			if err := tx.savePin(p, `DO NOTHING`); err != nil {
				return err
			}
		}
		for _, p := range d.Pauses {
			if err := tx.exec(savePause+` WHERE excluded.until > pauses.until`, p.Resource, toMillis(p.Until), p.Reason); err != nil {
				return err
			}
		}
		return tx.addListings(d.Listings)
	})
	return pushed, err
}

func (d Dump) check() error {
	seen := map[pr.Key]bool{}
	for i, r := range d.Records {
		switch k := r.Key; {
		case k.Host == "" || k.UserID == "" || k.RepoID == "" || k.Number == "" || r.Address.Repo == "":
			return fmt.Errorf("record %d lacks its key or its address", i+1)
		case seen[k]:
			return fmt.Errorf("record %d, of %s, is there twice", i+1, r.Address)
		case !distinct(r.Attempts, attemptVersion) || !distinct(r.Drafts, draftVersion) || !distinct(r.Posts, postVersion) ||
			!distinct(r.Answers, answerVersion):
			return fmt.Errorf("record %d, of %s, has an entry without an id of its own", i+1, r.Address)
		case !distinctNumbers(r.Numbers):
			return fmt.Errorf("record %d, of %s, has a finding without a number of its own", i+1, r.Address)
		}
		seen[r.Key] = true
	}
	if slices.ContainsFunc(d.Disclosures, func(d pr.Disclosure) bool { return d.ID == "" }) {
		return errors.New("a disclosure has no id")
	}
	if slices.ContainsFunc(d.Repositories, func(p Pin) bool { return p.ID == "" }) {
		return errors.New("a repository has no id")
	}
	return nil
}

func (tx writeTx) pushRecords(ctx context.Context, records []DumpedRecord) (changed int, err error) {
	subjects, err := tx.store.All(ctx)
	if err != nil {
		return 0, err
	}
	known := map[pr.Key]pr.Subject{}
	for _, s := range subjects {
		known[s.Key] = s
	}
	for _, r := range records {
		if err := context.Cause(ctx); err != nil {
			return 0, err
		}
		var stored pr.Record
		if subject, ok := known[r.Key]; ok {
			if stored, err = history(ctx, tx.store, subject); err != nil {
				return 0, err
			}
			if stored.UpdatedAt.After(r.UpdatedAt) {
				r.Passes = nil // they may have become a draft since
			}
			r.Record = merge(stored, r.Record)
		}
		if !reflect.DeepEqual(r.Record, stored) {
			err = tx.rewrite(r.Record, stored.Exists())
			changed++
		}
		if err != nil {
			return 0, err
		}
		if err := tx.pushBeside(r); err != nil {
			return 0, err
		}
	}
	return changed, nil
}

// rewrite stores a whole record. A run that is at work on it loses its lease, as it
// no longer knows what the record holds.
func (tx writeTx) rewrite(r pr.Record, exists bool) error {
	tables := []string{"leases"}
	if exists {
		tables = append(tables, "attempts", "drafts", "posts", "answers") // to be numbered afresh
	}
	for _, table := range tables {
		if err := tx.exec(`DELETE FROM `+table+` WHERE pull_request = $1`, r.Key.String()); err != nil {
			return err
		}
	}
	if err := tx.saveRecord(r); err != nil {
		return err
	}
	return tx.derive(r)
}

func (tx writeTx) pushBeside(r DumpedRecord) error {
	for id, pass := range r.Passes {
		if err := tx.savePass(r.Key, id, pass); err != nil {
			return err
		}
	}
	for _, version := range r.SeenFiles {
		if err := tx.markFile(r.Key, version); err != nil {
			return err
		}
	}
	return tx.exec(`UPDATE pull_requests SET seen_head = $4, answered_at = CASE WHEN answered_at < $1 THEN $1 ELSE answered_at END,
		posts_at_withdrawal = CASE WHEN posts_at_withdrawal < $2 THEN $2 ELSE posts_at_withdrawal END WHERE id = $3`,
		toMillis(r.AnsweredAt), r.PostsAtWithdrawal, r.Key.String(), r.SeenHead)
}

func (tx writeTx) pushDisclosures(ctx context.Context, disclosures []pr.Disclosure) (changed int, err error) {
	stored, err := tx.store.Disclosures(ctx, Period{})
	if err != nil {
		return 0, err
	}
	known := map[pr.ID]pr.Disclosure{}
	for _, d := range stored {
		known[d.ID] = d
	}
	for _, d := range disclosures {
		// A disclosure gains paths, and at last its usage.
		if old, ok := known[d.ID]; ok && (old.Usage != pr.Usage{} || len(d.Paths) <= len(old.Paths) && d.Usage == pr.Usage{}) {
			continue
		}
		if err := tx.disclose(d); err != nil {
			return 0, err
		}
		known[d.ID] = d
		changed++
	}
	return changed, tx.followRenames()
}

// Import saves records of one post each, all or nothing, and returns how many
// were new. One whose post is known is left out, under whatever key it is by now.
func (s *Store) Import(ctx context.Context, records []pr.Record) (added int, err error) {
	type post struct {
		account string
		address pr.Address
		id      pr.ID
	}
	columns := func(p *post) []any {
		return []any{&p.account, &p.address.Host, &p.address.Repo, &p.address.Number, &p.id}
	}
	posts, err := query(ctx, s, columns, `SELECT account, host, lower(repo), number, posts.id FROM posts JOIN pull_requests ON pull_request = pull_requests.id`)
	if err != nil {
		return 0, err
	}
	known := map[post]bool{}
	for _, p := range posts {
		known[p] = true
	}
	err = s.write(ctx, func(tx writeTx) error {
		added = 0
		for _, r := range records {
			if known[post{r.Account, r.Address.Fold(), r.Posts[0].ID}] {
				continue
			}
			if err := tx.save(r); err != nil {
				return err
			}
			added++
		}
		return nil
	})
	return added, err
}

package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Dump is a state, less the notes that only spare a forge some requests.
type Dump struct {
	Records      []DumpedRecord  `json:"records"`
	Disclosures  []pr.Disclosure `json:"disclosures"`
	Repositories []Pin           `json:"repositories"`
	Pauses       []DumpedPause   `json:"pauses"`
	Listings     []pr.Listing    `json:"listings,omitempty"`
}

// A DumpedRecord is a record, with what the store keeps beside it.
type DumpedRecord struct {
	pr.Record

	AnsweredAt time.Time                     `json:"answered_at,omitzero"` // of the last post that the user followed with a review
	Passes     map[pr.Digest]json.RawMessage `json:"passes,omitempty"`
	SeenFiles  []pr.Digest                   `json:"seen_files,omitempty"`
}

// A DumpedPause is a resource's last pause.
type DumpedPause struct {
	Resource Resource  `json:"resource"`
	Until    time.Time `json:"until"`
	Reason   string    `json:"reason,omitempty"`
}

// OfAccount returns the part of a dump that is about one account. The pauses of
// reviewers and hosts hold for every account, so they stay.
func (d Dump) OfAccount(account string) Dump {
	other := func(name string) bool { return !strings.EqualFold(name, account) }
	return Dump{
		Records:      slices.DeleteFunc(slices.Clone(d.Records), func(r DumpedRecord) bool { return other(r.Account) }),
		Disclosures:  slices.DeleteFunc(slices.Clone(d.Disclosures), func(d pr.Disclosure) bool { return other(d.Account) }),
		Repositories: slices.DeleteFunc(slices.Clone(d.Repositories), func(p Pin) bool { return other(p.Account) }),
		Listings:     slices.DeleteFunc(slices.Clone(d.Listings), func(l pr.Listing) bool { return other(l.Account) }),
		Pauses: slices.DeleteFunc(slices.Clone(d.Pauses), func(p DumpedPause) bool {
			name, isAccount := strings.CutPrefix(string(p.Resource), string(Account("")))
			return isAccount && other(name)
		}),
	}
}

// Pull returns the whole state.
func (s *Store) Pull(ctx context.Context) (d Dump, err error) {
	if d.Records, err = s.dumpRecords(ctx); err != nil {
		return d, err
	}
	if d.Disclosures, err = s.Disclosures(ctx, Period{}); err != nil {
		return d, err
	}
	if d.Repositories, err = s.Pins(ctx); err != nil {
		return d, err
	}
	if d.Listings, err = s.Listings(ctx); err != nil {
		return d, err
	}
	columns := func(p *DumpedPause) []any { return []any{&p.Resource, (*millis)(&p.Until), &p.Reason} }
	d.Pauses, err = query(ctx, s, columns, `SELECT subject, until, reason FROM pauses ORDER BY subject`)
	return d, err
}

func (s *Store) dumpRecords(ctx context.Context) ([]DumpedRecord, error) {
	type row struct {
		key        string
		answeredAt millis
		pass       sql.Null[pr.Digest]
		doc        []byte
	}
	rows, err := query(ctx, s, func(r *row) []any { return []any{&r.key, &r.answeredAt, &r.pass, &r.doc} },
		`SELECT p.id, answered_at, passes.id, doc FROM pull_requests p LEFT JOIN passes ON pull_request = p.id
		WHERE answered_at > 0 OR doc IS NOT NULL`)
	if err != nil {
		return nil, err
	}
	beside := map[string]DumpedRecord{}
	for _, r := range rows {
		if _, ok := beside[r.key]; !ok {
			beside[r.key] = DumpedRecord{AnsweredAt: time.Time(r.answeredAt), Passes: map[pr.Digest]json.RawMessage{}}
		}
		if r.pass.Valid {
			beside[r.key].Passes[r.pass.V] = r.doc
		}
	}
	marks, err := query(ctx, s, func(m *[2]string) []any { return []any{&m[0], &m[1]} }, `SELECT pull_request, version FROM seen_files ORDER BY version`)
	if err != nil {
		return nil, err
	}
	for _, m := range marks {
		r := beside[m[0]]
		r.SeenFiles = append(r.SeenFiles, pr.Digest(m[1]))
		beside[m[0]] = r
	}
	subjects, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	records := make([]DumpedRecord, len(subjects))
	for i, subject := range subjects {
		records[i] = beside[subject.Key.String()]
		if records[i].Record, err = history(ctx, s, subject); err != nil {
			return nil, err
		}
	}
	return records, nil
}

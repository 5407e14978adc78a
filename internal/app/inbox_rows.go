package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/view"
)

// listedVerdicts is how many of the newest posted reviews are listed as waiting for a
// verdict. Older ones move up as those are answered.
const listedVerdicts = 100

// Drafts returns the rows of the drafts that wait, the gravest first.
func (l lookup) Drafts(ctx context.Context) ([]view.InboxRow, error) {
	waiting, err := l.store.Drafts(ctx, l.account)
	rows := []view.InboxRow{}
	for _, p := range waiting {
		if p.Draft.ID != "" && p.Draft.Waits() && !p.Listing.Closed {
			rows = append(rows, newRow(p))
		}
	}
	slices.SortFunc(rows, compareRows)
	return rows, err
}

// rows lists each pull request once, for the first of its needs in the order of compareRows.
func (l lookup) rows(ctx context.Context) ([]view.InboxRow, error) {
	rows, err := l.Drafts(ctx)
	if err != nil {
		return nil, err
	}
	due, err := l.store.Due(ctx, l.account)
	if err != nil {
		return nil, err
	}
	posted, err := l.store.AwaitingVerdict(ctx, l.account, listedVerdicts)
	if err != nil {
		return nil, err
	}
	others := make([]state.Pending, 0, len(due)+len(posted))
	for _, listing := range due {
		others = append(others, state.Pending{Subject: subjectOf(listing), Listing: listing})
	}
	listed := map[string]bool{}
	for _, row := range rows {
		listed[strings.ToLower(row.ID())] = true
	}
	for _, p := range append(others, posted...) {
		row := newRow(p)
		if id := strings.ToLower(row.ID()); !listed[id] && !p.Listing.Closed {
			rows, listed[id] = append(rows, row), true
		}
	}
	replied, err := l.store.Replies(ctx, l.account)
	rows = withReplies(rows, replied)
	slices.SortFunc(rows, compareRows)
	return rows, err
}

// withReplies counts what waits in the threads of each row, and adds the rows that are missing.
func withReplies(rows []view.InboxRow, replied []state.Replied) []view.InboxRow {
	at := make(map[string]int, len(rows))
	for i, row := range rows {
		at[strings.ToLower(row.ID())] = i
	}
	for _, r := range replied {
		if r.Listing.Closed {
			continue
		}
		row := newRow(state.Pending{Subject: r.Subject, Listing: r.Listing})
		id := strings.ToLower(row.ID())
		if _, listed := at[id]; !listed {
			at[id], rows = len(rows), append(rows, row)
		}
		listed := &rows[at[id]]
		listed.Replies, listed.Answers = r.Replies, r.Answers
		if listed.Need == view.NeedsReview || listed.Need == view.NeedsVerdict {
			listed.Need, listed.Draft = view.NeedsAnswer, nil
		}
	}
	return rows
}

func subjectOf(l pr.Listing) pr.Subject {
	return pr.Subject{Ref: l.Ref, Account: l.Account, Head: l.Head, Title: l.Title, URL: l.URL}
}

func newRow(p state.Pending) view.InboxRow {
	l, d := p.Listing, p.Draft
	row := view.InboxRow{
		Subject: p.Subject, Need: view.NeedsVerdict, Author: l.Author, Additions: l.Additions, Deletions: l.Deletions, CI: l.CI,
		Since: cmp.Or(l.Since, d.CreatedAt, p.UpdatedAt),
	}
	row.Title = cmp.Or(l.Title, p.Title)
	switch {
	case d.ID != "" && d.Waits():
		row.Need, row.Draft = view.NeedsPosting, &d
		if l.Due == pr.RepairDue {
			row.Reason = "blocked: " + l.Reason
		} else if d.Head != p.Head {
			row.Reason = fmt.Sprintf("the author pushed commit %s after this draft", p.Head.Short())
		}
	case l.Due == pr.RepairDue:
		row.Need, row.Reason = view.NeedsRepair, l.Reason
	case l.Due == pr.ReviewDue:
		row.Need, row.Reason = view.NeedsReview, l.Reason
	case d.Status == pr.Sent:
		row.Draft = &d
		if d.Head != p.Head {
			row.Reason = fmt.Sprintf("the author pushed commit %s after the review", p.Head.Short())
		}
	}
	return row
}

// rowOfRecord returns the row of a record, which may be empty.
func rowOfRecord(r pr.Record, l pr.Listing) view.InboxRow {
	if !r.Exists() {
		r.Subject = subjectOf(l)
	}
	d, _ := r.Newest()
	return newRow(state.Pending{Subject: r.Subject, Listing: l, Draft: d})
}

// compareRows puts drafts first, then what is blocked, replies, requests and verdicts. Within each,
// the gravest findings come first, and then what has waited longest.
func compareRows(a, b view.InboxRow) int {
	needs := []view.Need{view.NeedsPosting, view.NeedsRepair, view.NeedsAnswer, view.NeedsReview, view.NeedsVerdict}
	order := slices.Index(needs, a.Need) - slices.Index(needs, b.Need)
	for _, severity := range pr.Severities() {
		if order == 0 {
			order = b.Count(severity) - a.Count(severity)
		}
	}
	return cmp.Or(order, a.Since.Compare(b.Since), strings.Compare(a.ID(), b.ID()))
}

package view

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// Inbox writes all that needs the user, and then the rows' reasons and replies.
func (t Text) Inbox(rows []InboxRow, now time.Time) {
	if len(rows) == 0 {
		t.Say("Nothing needs you.")
		return
	}
	t.rows(rows, now)
}

// Drafts writes the drafts that wait.
func (t Text) Drafts(rows []InboxRow, now time.Time) {
	if len(rows) == 0 {
		t.Say("No draft waits. `mergelens plan -review` drafts the reviews that are due.")
		return
	}
	t.rows(rows, now)
	t.line()
	t.Say("`mergelens inbox` opens them, and `mergelens draft show %s` prints the first.", rows[0].Name())
}

func (t Text) rows(rows []InboxRow, now time.Time) {
	// An address without its host is enough, unless two rows have the same one.
	uses := map[string]int{}
	for _, r := range rows {
		uses[r.Name()]++
	}
	name := func(r InboxRow) string {
		if uses[r.Name()] > 1 {
			return fmt.Sprintf("%s (%s)", r.Name(), r.Account)
		}
		return r.Name()
	}
	table(t, []string{"ADDRESS", "STATUS", "FINDINGS", "AUTHOR", "AGE", "SIZE", "CI", "TITLE"}, rows, func(r InboxRow) []string {
		var findings, age, size string
		if r.Draft != nil {
			findings = r.Draft.Tally()
		}
		if !r.Since.IsZero() {
			age = plan.Ago(r.Since, now)
		}
		if r.Additions+r.Deletions > 0 {
			size = fmt.Sprintf("+%d -%d", r.Additions, r.Deletions)
		}
		cells := []string{name(r), string(r.Need), findings, r.Author, age, size, string(r.CI), clip(r.Title, 72)}
		for i, cell := range cells {
			cells[i] = cmp.Or(cell, "-")
		}
		return cells
	})
	first := true
	for _, r := range rows {
		note := r.Reason
		if awaiting := r.Awaiting(); awaiting != "" {
			note = join("; ", note, fmt.Sprintf("%s; run `mergelens threads %s`", awaiting, r.Name()))
		}
		if note == "" {
			continue
		}
		if first {
			t.line()
			first = false
		}
		t.line(bold.of(name(r)), plain.of(": "+note))
	}
}

// InboxJSON is the document of inbox.
func InboxJSON(rows []InboxRow) jsondoc.Document { return jsondoc.Inbox{Rows: publicRows(rows)} }

// DraftsJSON is the document of draft list.
func DraftsJSON(rows []InboxRow) jsondoc.Document { return jsondoc.Drafts{Drafts: publicRows(rows)} }

func publicRows(rows []InboxRow) []jsondoc.InboxRow {
	public := make([]jsondoc.InboxRow, len(rows))
	for i, r := range rows {
		row := jsondoc.InboxRow{
			Address: r.Address.String(), Account: r.Account, Need: string(r.Need), Reason: r.Reason, Title: r.Title, Author: r.Author,
			URL: r.URL, Head: r.Head, Since: r.Since, Additions: r.Additions, Deletions: r.Deletions, CI: r.CI, Findings: []jsondoc.Finding{},
			Replies: r.Replies, Answers: r.Answers,
		}
		if r.Address.Repo == "" {
			row.Address = r.Account
		}
		if d := r.Draft; d != nil {
			row.Status, row.Verdict = d.Status, d.Verdict
			row.Findings = append(row.Findings, jsondoc.Public[[]jsondoc.Finding](d.Findings)...)
		}
		public[i] = row
	}
	return public
}

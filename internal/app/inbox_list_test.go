package app_test

import (
	"database/sql"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/clock"
)

// withRecords returns an app with no workspace, whose state has some records, and the state's file.
func withRecords(tb testing.TB, records []state.DumpedRecord) (*app.App, string) {
	tb.Helper()
	home := tb.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "MERGELENS_HOME"} {
		tb.Setenv(name, home)
	}
	store, err := state.Open(tb.Context(), filepath.Join(home, "state"))
	if err != nil {
		tb.Fatal(err)
	}
	defer store.Close()
	if _, err := store.Push(tb.Context(), state.Dump{Records: records}); err != nil {
		tb.Fatal(err)
	}
	return &app.App{User: frontEnd{}, Clock: clock.System{}, RunID: pr.NewID()}, store.Path()
}

func recordWith(number int, status pr.DraftStatus, severities ...pr.Severity) state.DumpedRecord {
	n, at := pr.Number(strconv.Itoa(number)), time.Date(2026, 3, 1, 0, number, 0, 0, time.UTC)
	d := pr.Draft{ID: "d", CreatedAt: at, Status: status}
	for _, severity := range severities {
		f := pr.Finding{Claim: pr.Claim{Severity: severity, Comment: strings.Repeat("word ", 80)}, Placement: pr.Inline}
		f.Excerpt = slices.Repeat([]pr.Line{{Text: strings.Repeat("code ", 10)}}, 7)
		d.Findings, d.Text.Comments = append(d.Findings, f), append(d.Text.Comments, pr.Comment{Body: f.Comment})
	}
	r := pr.Record{Drafts: []pr.Draft{d}, Subject: pr.Subject{Account: "me@github.com", Ref: pr.Ref{
		Address: pr.Address{Host: "github.com", Repo: "acme/api", Number: n}, Key: pr.Key{Host: "github.com", UserID: "u", RepoID: "r", Number: n},
	}}}
	if status == pr.Sent {
		r.Posts = []pr.Post{{ID: "p", Draft: "d", Status: pr.Posted, SentAt: at}}
	}
	return state.DumpedRecord{Record: r}
}

func TestTheGravestDraftComesFirst(t *testing.T) {
	dropped := recordWith(5, pr.Edited, pr.Critical)
	dropped.Drafts[0].Findings[0].Placement = pr.Withheld
	a, _ := withRecords(t, []state.DumpedRecord{
		recordWith(1, pr.Sent, pr.Critical), recordWith(2, pr.Manual, pr.Major, pr.Major), recordWith(3, pr.Manual, pr.Critical),
		recordWith(4, pr.Manual), dropped, recordWith(6, pr.Discarded, pr.Critical), recordWith(7, pr.Ready, pr.Major, pr.Nit),
	})
	inbox, err := a.OpenInbox(t.Context(), "")
	check(t, err)
	rows, err := inbox.Refresh(t.Context())
	check(t, inbox.Close(err))
	var got []string
	for _, r := range rows {
		got = append(got, string(r.Address.Number)+" "+string(r.Need))
	}
	if want := []string{"3 draft", "2 draft", "7 draft", "4 draft", "5 draft", "1 verdict"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnIdleRunWritesNoListing(t *testing.T) {
	a, s := withDraft(t)
	run := func() error {
		_, err := s.Preview(t.Context(), reconcile.Request{Targets: []string{"shop"}}, frontEnd{t}.watch)
		return err
	}
	check(t, run())
	records, err := a.OpenRecords(t.Context(), "")
	check(t, err)
	defer records.Close()
	if rows, err := records.Drafts(t.Context()); err != nil || len(rows) != 1 || rows[0].Author == "" {
		t.Fatalf("got %+v and the error %v, want one draft with its author", rows, err)
	}
	db, err := sql.Open("sqlite", records.Path())
	check(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TRIGGER idle BEFORE DELETE ON listings BEGIN SELECT RAISE(ABORT, 'a listing was replaced'); END`)
	check(t, err)
	check(t, run())
}

// BenchmarkInboxList opens the state and lists 200 drafts, beside past reviews that all await a verdict.
func BenchmarkInboxList(b *testing.B) {
	for _, past := range []int{0, 100_000} {
		b.Run(strconv.Itoa(past)+" past reviews", func(b *testing.B) {
			var records []state.DumpedRecord
			for n := range 200 {
				records = append(records, recordWith(n, pr.Manual, pr.Major, pr.Minor, pr.Nit))
			}
			if past > 0 {
				records = append(records, recordWith(200, pr.Sent, pr.Major))
			}
			a, file := withRecords(b, records)
			copyReview(b, file, past)
			for b.Loop() {
				inbox, err := a.OpenInbox(b.Context(), "")
				if err != nil {
					b.Fatal(err)
				}
				if rows, err := inbox.List(b.Context()); inbox.Close(err) != nil || len(rows) < 200 {
					b.Fatalf("got %d rows and the error %v", len(rows), err)
				}
			}
		})
	}
}

// copyReview copies the posted review n times. That is many times faster in SQL than by a push.
func copyReview(b *testing.B, file string, n int) {
	b.Helper()
	db, err := sql.Open("sqlite", file)
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	numbers := `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ` + strconv.Itoa(n) + `) `
	_, err = db.ExecContext(b.Context(), numbers+`INSERT INTO pull_requests
		(id, host, user_id, repo_id, number, node_id, repo, account, head, title, url, updated_at, retired_at, checked_at, posted_at)
		SELECT i, host, user_id, repo_id, 1000 + i, '', repo, account, '', '', '', i, 0, i, i FROM n, pull_requests WHERE number = '200';`+
		numbers+`INSERT INTO drafts SELECT id, i, seq, at, status, doc FROM (SELECT * FROM drafts WHERE status = 'sent') CROSS JOIN n`)
	if err != nil {
		b.Fatal(err)
	}
}

package state_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/testkit/postgrestest"
)

func testListings(t *testing.T, openOther opener) {
	s, ctx, sub := openOther(), t.Context(), subject("1")
	sub.Head = "h"
	request := pr.Listing{Ref: sub.Ref, Account: sub.Account, Head: "h", Due: pr.ReviewDue, Author: "mona", Description: "why\x00", Since: at(1)}
	account := pr.Listing{Account: "other@github.com", Due: pr.RepairDue, Reason: "the token has expired"}
	check(t, errors.Join(
		s.ChangeListings(ctx, state.ListingChange{Save: []pr.Listing{request, account}}),
		s.MarkOpened(ctx, sub), s.MarkFile(ctx, sub.Key, "a", true), s.MarkFile(ctx, sub.Key, "b", true), s.MarkFile(ctx, sub.Key, "b", false),
	))
	gives(t, request)(s.Listing(ctx, request.ID()))
	gives(t, []pr.Listing{account})(s.Due(ctx, account.Account))

	// All of it moves to another state and back.
	dump, err := s.Pull(ctx)
	check(t, err)
	gives(t, []pr.Listing{request})(dump.OfAccount(sub.Account).Listings, nil)
	check(t, s.Remove(ctx, sub.Key))
	gives(t, []pr.Listing{account})(s.Listings(ctx))
	gives(t, []pr.Digest{})(s.SeenFiles(ctx, sub.Key))
	gives(t, state.Pushed{Records: 1})(s.Push(ctx, dump))
	gives(t, state.Pushed{})(s.Push(ctx, dump))
	gives(t, dump)(s.Pull(ctx))
	gives(t, []pr.Digest{"a"})(s.SeenFiles(ctx, sub.Key))

	// A draft answers the request, and a run's write leaves what the user saw.
	d := pr.Draft{ID: "d", Head: "h", Status: pr.Manual}
	check(t, s.Save(ctx, pr.Record{Subject: sub, Drafts: []pr.Draft{d}}))
	gives(t, []pr.Listing{})(s.Due(ctx, sub.Account))
	request.Due, request.Description, sub.SeenHead = "", "", "h"
	gives(t, []state.Pending{{Subject: sub, Listing: request, Draft: d}})(s.Drafts(ctx, ""))

	sub.RetiredAt = at(2)
	check(t, s.Save(ctx, pr.Record{Subject: sub}))
	gives(t, []pr.Listing{account})(s.Listings(ctx))
}

func testOwnVerdictAnswers(t *testing.T, open opener) {
	s, ctx := open(), t.Context()
	post := func(number pr.Number, own bool, given pr.Verdict) {
		d := pr.Draft{ID: "d", Status: pr.Sent, Content: pr.Content{Verdict: pr.Approve, OwnVerdict: own}}
		p := pr.Post{ID: "p", Draft: "d", Status: pr.Posted, SentAt: at(1), Text: pr.Text{Verdict: given}}
		check(t, s.Save(ctx, pr.Record{Subject: subject(number), Drafts: []pr.Draft{d}, Posts: []pr.Post{p}}))
	}
	post("own", true, pr.Approve)
	gives(t, 0)(s.CountUnanswered(ctx, ""))
	post("model's", false, pr.Approve)
	post("refused by the forge", true, pr.NoVerdict)
	gives(t, 2)(s.CountUnanswered(ctx, ""))
}

func testSeenDraftStaysReady(t *testing.T, open opener) {
	s, ctx := open(), t.Context()
	stale := pr.Record{Subject: subject("1"), Drafts: []pr.Draft{{ID: "d", Status: pr.Ready}}}
	check(t, errors.Join(s.Save(ctx, stale), s.MarkSeen(ctx, stale.Key, "d"), s.Save(ctx, stale)))
	r, err := s.Record(ctx, stale.Key)
	gives(t, []pr.Draft{{ID: "d", Status: pr.Ready, Seen: true}})(r.Drafts, err)
}

func TestTheFirstReleasesFileOpens(t *testing.T) {
	dir := t.TempDir()
	file, err := os.ReadFile("../cli/testdata/released/state.db")
	check(t, err)
	check(t, os.WriteFile(state.File(dir), file, 0o600))
	wantReleasedInbox(t, open(t, dir))
}

func testReleasedPostgres(t *testing.T, db *postgrestest.Database) {
	script, err := os.ReadFile("testdata/released.sql")
	check(t, err)
	var owner string
	check(t, db.Admin.QueryRowContext(t.Context(), `SELECT current_database()`).Scan(&owner))
	_, err = db.Admin.ExecContext(t.Context(), "SET ROLE "+owner+";\n"+string(script)+"RESET ROLE")
	check(t, err)
	wantReleasedInbox(t, machine(t, db, "a"))
}

// wantReleasedInbox checks a state that release 7e41d5e wrote, which has no listings.
func wantReleasedInbox(t *testing.T, s *state.Store) {
	t.Helper()
	ctx := t.Context()
	drafts, err := s.Drafts(ctx, "")
	check(t, err)
	posted, err := s.AwaitingVerdict(ctx, "", 9)
	check(t, err)
	if len(drafts) != 1 || drafts[0].Title != "Change held.txt" || len(drafts[0].Draft.Findings) == 0 {
		t.Fatalf("got the drafts %+v", drafts)
	}
	if len(posted) != 1 || posted[0].Draft.Status != pr.Sent {
		t.Errorf("got the posted reviews %+v", posted)
	}
	if got := outcomesIn(t, s, state.Scope{}); len(got) != 1 || !strings.HasSuffix(got[0], " open") {
		t.Errorf("the one posted finding is counted as %q", got)
	}
	held := drafts[0].Subject
	check(t, errors.Join(s.MarkOpened(ctx, held), s.MarkFile(ctx, held.Key, "v", true)))
	gives(t, held.Head)(s.SeenHead(ctx, held.Key))
	gives(t, []pr.Digest{"v"})(s.SeenFiles(ctx, held.Key))
}

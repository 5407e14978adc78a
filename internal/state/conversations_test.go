package state_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

// reviewed returns a record with one posted review, which has a finding for each id.
func reviewed(number pr.Number, minute int, ids ...pr.Digest) pr.Record {
	d := pr.Draft{ID: pr.ID(fmt.Sprint("d", minute)), Status: pr.Sent, CreatedAt: at(minute)}
	for _, id := range ids {
		d.Findings = append(d.Findings, pr.Finding{ID: id, Placement: pr.Inline, Claim: pr.Claim{Severity: pr.Major, Category: "A\tb\n"}})
	}
	return pr.Record{Subject: subject(number), Drafts: []pr.Draft{d}, Posts: []pr.Post{{ID: d.ID, Draft: d.ID, Status: pr.Posted, SentAt: at(minute)}}}
}

func outcomesIn(t *testing.T, s *state.Store, scope state.Scope) (all []string) {
	t.Helper()
	check(t, s.EachReview(t.Context(), scope, func(a pr.Address, r outcome.Review) {
		for _, f := range r.Findings {
			all = append(all, fmt.Sprint(a.Repo, " ", f.Category, " ", f.Outcome))
		}
	}))
	slices.Sort(all)
	return all
}

func testConversations(t *testing.T, open opener) {
	s, ctx, r := open(), t.Context(), reviewed("1", 1, "a")
	asked := pr.Conversation{ReadAt: at(5), UpdatedAt: at(4), State: pr.Open, Threads: []pr.FindingThread{
		{Finding: "a", Replies: []pr.Remark{{ID: "1", Author: "author", Body: "Why?"}}},
	}}
	check(t, s.SaveConversation(ctx, r.Key, asked))
	gives(t, 0)(s.Count(ctx, ""))

	check(t, errors.Join(s.Save(ctx, r), s.Save(ctx, reviewed("no findings", 2)), s.SaveConversation(ctx, r.Key, asked)))
	check(t, s.SaveConversation(ctx, r.Key, pr.Conversation{ReadAt: at(3), State: pr.Open})) // a slower run's
	answers := []pr.Answer{{ID: "x", Finding: "a", Status: pr.Manual, Text: "Because."}}
	check(t, s.Save(ctx, pr.Record{Subject: r.Subject, Answers: answers}))
	gives(t, []state.Watched{{Ref: r.Ref, ReadAt: at(5), UpdatedAt: at(4), PostedAt: at(1)}})(s.Watched(ctx, r.Account))
	gives(t, []state.Replied{{Subject: r.Subject, Replies: 1, Answers: 1}})(s.Replies(ctx, ""))
	gives(t, []state.Replied{})(s.Replies(ctx, "other@github.com"))

	dump, err := s.Pull(ctx)
	check(t, errors.Join(err, s.Remove(ctx, r.Key)))
	gives(t, []state.Replied{})(s.Replies(ctx, ""))
	gives(t, state.Pushed{Records: 1})(s.Push(ctx, dump))
	gives(t, state.Pushed{})(s.Push(ctx, dump))
	r.Answers, r.Conversation, r.Numbers = answers, asked, map[pr.Digest]int{"a": 1}
	gives(t, r)(s.Record(ctx, r.Key))

	// An older dump brings back neither a sent answer nor an answered reply.
	answers[0].Status = pr.Sent
	check(t, s.Save(ctx, pr.Record{Subject: r.Subject, Answers: answers, Conversation: pr.Conversation{ReadAt: at(9), State: pr.Open}}))
	gives(t, state.Pushed{})(s.Push(ctx, dump))
	gives(t, []state.Replied{})(s.Replies(ctx, ""))

	r.RetiredAt = at(10)
	check(t, s.Save(ctx, pr.Record{Subject: r.Subject}))
	gives(t, []state.Watched{})(s.Watched(ctx, r.Account))
}

func testNumbersNeverMove(t *testing.T, open opener) {
	s, ctx, key := open(), t.Context(), subject("1").Key
	recalled := func(minute int, ids ...pr.Digest) error {
		c := pr.Conversation{ReadAt: at(minute)}
		for _, id := range ids {
			c.Threads = append(c.Threads, pr.FindingThread{Finding: id, Recalled: &pr.Claim{Severity: pr.Minor}})
		}
		return s.SaveConversation(ctx, key, c)
	}
	check(t, s.Save(ctx, reviewed("1", 10, "a")))
	check(t, recalled(11, "old", "deleted"))
	check(t, recalled(12, "older", "old"))
	check(t, s.Save(ctx, reviewed("1", 13, "b", "a")))
	elsewhere := reviewed("1", 1, "early") // another machine's review, which sorts first
	elsewhere.Numbers = map[pr.Digest]int{"early": 1}
	gives(t, state.Pushed{Records: 1})(s.Push(ctx, state.Dump{Records: []state.DumpedRecord{{Record: elsewhere}}}))
	r, err := s.Record(ctx, key)
	gives(t, map[pr.Digest]int{"a": 1, "old": 2, "deleted": 3, "older": 4, "b": 5, "early": 6})(r.Numbers, err)

	elsewhere.Numbers["twin"] = 1
	_, err = s.Push(ctx, state.Dump{Records: []state.DumpedRecord{{Record: elsewhere}}})
	wantError(t, err, "without a number of its own")
}

func testCountsFollowChanges(t *testing.T, open opener) {
	s, ctx, r := open(), t.Context(), reviewed("1", 1, "a", "b")
	want := func(scope state.Scope, outcomes ...string) {
		t.Helper()
		gives(t, outcomes)(outcomesIn(t, s, scope), nil)
	}
	check(t, errors.Join(s.Save(ctx, r), s.Save(ctx, r), s.Save(ctx, reviewed("2", 9, "c"))))
	check(t, s.SaveConversation(ctx, r.Key, pr.Conversation{ReadAt: at(5), State: pr.Merged, Threads: []pr.FindingThread{{Finding: "a", Code: pr.CodeUnchanged}}}))
	check(t, s.Save(ctx, pr.Record{Subject: r.Subject, Posts: []pr.Post{{ID: "r", Status: pr.Replied, Reply: &pr.Reply{Finding: "b", Withdraw: true}}}}))
	want(state.Scope{}, "acme/api a b ignored", "acme/api a b open", "acme/api a b withdrawn")
	want(state.Scope{Since: at(9)}, "acme/api a b open")
	want(state.Scope{Numbers: true, Covers: func(a pr.Address) bool { return a.Number == "2" }}, "acme/api a b open")
	want(state.Scope{Account: "other@github.com"})

	check(t, s.Rename(ctx, "r", pr.Address{Host: "github.com", Repo: "Acme/New"}))
	gives(t, []pr.Address{{Host: "github.com", Repo: "acme/new"}})(s.Counted(ctx))
	dump, err := s.Pull(ctx)
	check(t, errors.Join(err, s.Remove(ctx, r.Key)))
	want(state.Scope{}, "acme/new a b open")
	gives(t, state.Pushed{Records: 1})(s.Push(ctx, dump))
	want(state.Scope{}, "acme/new a b ignored", "acme/new a b open", "acme/new a b withdrawn")
}

func testCostsFollowARename(t *testing.T, open opener) {
	s, ctx, sub := open(), t.Context(), subject("1")
	run := func(id pr.ID, usage pr.Usage) pr.Disclosure {
		return pr.Disclosure{ID: id, At: at(2), Account: sub.Account, Address: sub.Address, Commit: "c", Usage: usage}
	}
	check(t, s.Save(ctx, pr.Record{Subject: sub, Attempts: []pr.Attempt{{ID: "a", Head: "c", StartedAt: at(1), Outcome: pr.Failed}}}))
	check(t, errors.Join(s.Disclose(ctx, run("1", pr.Usage{})), s.Disclose(ctx, run("1", pr.Usage{USD: 0.5, Estimated: true})), s.Disclose(ctx, run("2", pr.Usage{}))))
	renamed := pr.Address{Host: "github.com", Repo: "acme/new"}
	check(t, s.Rename(ctx, "r", renamed))
	want := state.Cost{Repository: renamed, USD: 0.5, Runs: 2, Unpriced: 1, Estimated: 1}
	gives(t, []state.Cost{want})(s.Costs(ctx, state.Scope{Account: sub.Account}))
	gives(t, []state.Cost{})(s.Costs(ctx, state.Scope{Since: at(3)}))

	// A dump's disclosures have the old name. What was spent stays when its record goes.
	gives(t, state.Pushed{Disclosures: 1})(s.Push(ctx, state.Dump{Disclosures: []pr.Disclosure{run("3", pr.Usage{USD: 1})}}))
	check(t, s.Remove(ctx, sub.Key))
	want.USD, want.Runs = 1.5, 3
	gives(t, []state.Cost{want})(s.Costs(ctx, state.Scope{Numbers: true}))
}

func testEvidence(t *testing.T, open opener) {
	s, ctx := open(), t.Context()
	for i, id := range []pr.Digest{"oldest", "middle", "newest"} {
		r := reviewed(pr.Number(id), i, "plain", id)
		r.Drafts[0].Findings[1].Reworded = true
		check(t, s.Save(ctx, r))
	}
	ids := func(scope state.Scope, n int) (ids []pr.Digest, err error) {
		found, err := s.Evidence(ctx, scope, n)
		for _, e := range found {
			ids = append(ids, e.ID)
		}
		return ids, err
	}
	gives(t, []pr.Digest{"newest", "middle"})(ids(state.Scope{}, 2))
	gives(t, []pr.Digest{"middle"})(ids(state.Scope{Since: at(1), Covers: func(a pr.Address) bool { return a.Number != "newest" }}, 9))
}

func TestOneDamagedRecordDoesNotStopTheMigration(t *testing.T) {
	dir := t.TempDir()
	s, ctx := open(t, dir), t.Context()
	check(t, errors.Join(s.Save(ctx, reviewed("1", 1, "a")), s.Save(ctx, reviewed("2", 2, "b"))))
	check(t, errors.Join(s.Disclose(ctx, pr.Disclosure{ID: "good", At: time.Now(), Address: subject("1").Address}), s.Close()))
	db, err := sql.Open("sqlite", state.File(dir))
	check(t, err)
	_, err = db.ExecContext(ctx, `UPDATE drafts SET doc = '{' WHERE id = 'd1'; INSERT INTO disclosures VALUES ('bad', 1, 0, '{');
		DROP TABLE answers; DROP TABLE conversations; DROP TABLE reviews; DROP TABLE costs; DROP INDEX pull_requests_by_post; PRAGMA user_version = 6`)
	check(t, errors.Join(err, db.Close()))

	readOnly := t.TempDir()
	check(t, os.WriteFile(state.File(readOnly), []byte(stateFiles(t, dir)["state.db"]), 0o400))
	check(t, os.WriteFile(filepath.Join(readOnly, "locks"), nil, 0o400)) // which stops even root from writing
	s, err = state.OpenToRead(ctx, readOnly)
	check(t, err)
	r, err := s.Record(ctx, subject("2").Key)
	gives(t, 0)(len(r.Numbers), err) // the slow part has not run
	gives(t, []string{"acme/api a b open"})(outcomesIn(t, s, state.Scope{}), s.Close())

	s = open(t, dir)
	gives(t, []string{"acme/api a b open"})(outcomesIn(t, s, state.Scope{}), nil)
	gives(t, []state.Cost{{Repository: pr.Address{Host: "github.com", Repo: "acme/api"}, Runs: 1, Unpriced: 1}})(s.Costs(ctx, state.Scope{}))
	_, err = s.Record(ctx, subject("1").Key)
	wantError(t, err, "is damaged")
}

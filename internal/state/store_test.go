package state_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

// An opener opens one state, as another process would each time.
type opener func() *state.Store

// testStore is what every backend must pass.
func testStore(t *testing.T, newState func(*testing.T) opener) {
	for name, test := range map[string]func(*testing.T, opener){
		"a record survives reopening":    testRecordSurvivesReopening,
		"a lease excludes others":        testLeaseExcludesOthersUntilItEnds,
		"a host's turn is waited for":    testHostTurn,
		"the daily limit":                testStartKeepsTheDailyLimit,
		"the daily limit among rivals":   testDailyLimitAmongRivals,
		"waiting and unchecked":          testWaitingAndUnchecked,
		"what follows from posts":        testWhatFollowsFromPosts,
		"pins, pauses, calls and visits": testNotes,
		"removed attempts count":         testRemovedAttemptsCount,
		"one account's share":            testOneAccount,
		"any bytes in a title":           testAnyBytes,
		"pull and push lose nothing":     testPullAndPush,
		"push keeps what is newer":       testPushKeepsWhatIsNewer,
		"push is all or nothing":         testPushIsAllOrNothing,
		"listings and seen files":        testListings,
		"a verdict of the user's own":    testOwnVerdictAnswers,
		"reading a draft holds nothing":  testSeenDraftStaysReady,
		"push ends a lease":              testPushEndsALease,
		"conversations and answers":      testConversations,
		"numbers never move":             testNumbersNeverMove,
		"counts follow each change":      testCountsFollowChanges,
		"costs follow a rename":          testCostsFollowARename,
		"evidence, the newest first":     testEvidence,
	} {
		t.Run(name, func(t *testing.T) { test(t, newState(t)) })
	}
}

func TestSQLite(t *testing.T) {
	testStore(t, func(t *testing.T) opener {
		dir := filepath.Join(t.TempDir(), "odd #name% é")
		return func() *state.Store { return open(t, dir) }
	})
}

// gives returns a check that a call gave want, and no error.
func gives[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		check(t, err)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func testRecordSurvivesReopening(t *testing.T, open opener) {
	s := open()
	want := pr.Record{
		Subject: subject("1"),
		// The clock was set back between the two, and the ids sort the other way.
		Attempts: []pr.Attempt{{ID: "z", StartedAt: at(5), Outcome: pr.Unfinished}, {ID: "a", StartedAt: at(1), Outcome: pr.Drafted}},
		Drafts:   []pr.Draft{{ID: "a", Status: pr.Ready, Text: pr.Text{Summary: "naïve\x00\t"}}},
		Posts:    []pr.Post{{ID: "p", Draft: "a", Status: pr.InFlight}},
	}
	check(t, s.Save(t.Context(), want))
	want.Attempts[0].Outcome = pr.Failed
	check(t, s.Save(t.Context(), pr.Record{Subject: want.Subject, Attempts: want.Attempts[:1]}))
	check(t, s.Close())

	got, err := open().Record(t.Context(), want.Key)
	check(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func testLeaseExcludesOthersUntilItEnds(t *testing.T, open opener) {
	first, second := open(), open()
	nothing := func(*state.Lease, pr.Record) error { return nil }
	check(t, first.WithRecord(t.Context(), subject("1").Key, func(lease *state.Lease, _ pr.Record) error {
		if err := second.WithRecord(t.Context(), subject("1").Key, nothing); !errors.Is(err, state.ErrLeased) {
			t.Errorf("got %v, want ErrLeased", err)
		}
		return errors.Join(lease.Check(t.Context()), second.WithRecord(t.Context(), subject("2").Key, nothing))
	}))
	check(t, second.WithRecord(t.Context(), subject("1").Key, nothing))
}

func testStartKeepsTheDailyLimit(t *testing.T, open opener) {
	s := open()
	check(t, s.Save(t.Context(), pr.Record{Subject: subject("1"), Attempts: []pr.Attempt{
		{ID: "yesterday", StartedAt: at(0), Outcome: pr.Drafted},
		{ID: "offline", StartedAt: at(11), Outcome: pr.Excused},
		{ID: "failed", StartedAt: at(12), Outcome: pr.Failed},
	}}))
	check(t, s.Disclose(t.Context(), pr.Disclosure{ID: "old", At: at(0), Usage: pr.Usage{USD: 9}}))
	check(t, s.Disclose(t.Context(), pr.Disclosure{ID: "new", At: at(12), Usage: pr.Usage{USD: 0.25}}))
	for range 3 {
		part := pr.Record{Subject: subject("2"), Attempts: []pr.Attempt{{ID: pr.NewID(), StartedAt: at(20), Outcome: pr.Unfinished}}}
		check(t, s.Start(t.Context(), part, at(10), func(spend pr.Spend) bool { return spend.Reviews < 2 }))
	}
	if got, err := s.Spent(t.Context(), at(10)); err != nil || got != (pr.Spend{Reviews: 2, USD: 0.25}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func testWaitingAndUnchecked(t *testing.T, open opener) {
	s := open()
	retired := subject("retired")
	retired.RetiredAt = at(1)
	for _, r := range []pr.Record{
		{Subject: subject("held"), Drafts: []pr.Draft{{ID: "1", Status: pr.Sent}, {ID: "2", Status: pr.Declined}}},
		{Subject: subject("done"), Drafts: []pr.Draft{{ID: "1", Status: pr.Ready}, {ID: "2", Status: pr.Sent}}},
		{Subject: retired, Drafts: []pr.Draft{{ID: "1", Status: pr.Ready}}},
	} {
		check(t, s.Save(t.Context(), r))
	}
	waiting, err := s.Waiting(t.Context())
	check(t, err)
	if diff := cmp.Diff([]pr.Subject{subject("held")}, waiting); diff != "" {
		t.Error(diff)
	}

	seen := map[pr.Number]int{}
	for minute := range 4 {
		next, err := s.Unchecked(t.Context(), "octocat@github.com", 1, at(1000))
		check(t, err)
		check(t, s.MarkChecked(t.Context(), []state.Check{{Key: next[0].Key}}, at(10+minute)))
		seen[next[0].Key.Number]++
	}
	if diff := cmp.Diff(map[pr.Number]int{"held": 2, "done": 2}, seen); diff != "" {
		t.Error(diff)
	}
}

func testHostTurn(t *testing.T, open opener) {
	first, second := open(), open()
	done, err := first.HostTurn(t.Context(), "github.com")
	check(t, err)
	short, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := second.HostTurn(short, "github.com"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want to wait", err)
	}
	time.AfterFunc(20*time.Millisecond, done)
	done, err = second.HostTurn(t.Context(), "github.com")
	check(t, err)
	done()
}

func testDailyLimitAmongRivals(t *testing.T, open opener) {
	var rivals errgroup.Group
	for _, s := range []*state.Store{open(), open(), open(), open()} {
		rivals.Go(func() error {
			part := pr.Record{Subject: subject(pr.Number(pr.NewID())), Attempts: []pr.Attempt{{ID: "a", StartedAt: at(1), Outcome: pr.Unfinished}}}
			return s.Start(t.Context(), part, at(0), func(spend pr.Spend) bool {
				time.Sleep(20 * time.Millisecond) // for the others to overtake it, if they can
				return spend.Reviews < 2
			})
		})
	}
	check(t, rivals.Wait())
	gives(t, pr.Spend{Reviews: 2})(open().Spent(t.Context(), at(0)))
}

func testWhatFollowsFromPosts(t *testing.T, open opener) {
	s, ctx := open(), t.Context()
	var subjects []pr.Subject
	for i, post := range []pr.Post{{Head: "new"}, {Head: "old"}, {Head: "new", Unsent: true}} {
		sub := subject(pr.Number(strconv.Itoa(i)))
		sub.Head, sub.UpdatedAt = "new", at(9-i)
		post.ID, post.Status, post.SentAt, post.Text.Summary = "p", pr.Posted, at(9-i), "\x00"
		gives(t, 1)(s.Import(ctx, []pr.Record{{Subject: sub, Posts: []pr.Post{post}}}))
		subjects = append(subjects, sub)
	}
	first := subjects[0]
	gives(t, 3)(s.Count(ctx, ""))
	gives(t, subjects[:2])(s.Recent(ctx, "", 2))
	gives(t, subjects[1:2])(s.Subjects(ctx, pr.Address{Host: "github.com", Repo: "ACME/API", Number: "1"}))
	gives(t, subjects)(s.Unanswered(ctx, "", 9))
	gives(t, len(subjects))(s.CountUnanswered(ctx, subjects[0].Account))
	gives(t, 0)(s.CountUnanswered(ctx, "other@github.com"))
	gives(t, "")(digest(s.Suspect(ctx, first.Key, "p", "f")))
	gives(t, "f")(digest(s.Suspect(ctx, first.Key, "p", "")))

	check(t, s.MarkChecked(ctx, []state.Check{{Key: first.Key, Answered: true, PostsAtWithdrawal: 1, QuietSince: at(2)}}, at(10)))
	gives(t, subjects[1:])(s.Unanswered(ctx, "", 9))
	gives(t, []state.Settled{{Key: first.Key, Repo: "Acme/api", Head: "new", QuietSince: at(2)}})(s.Settled(ctx, first.Account))
	check(t, s.Remove(ctx, subjects[2].Key))
	gives(t, subjects[1:2])(s.Unreleased(ctx, first.Account))

	check(t, s.Rename(ctx, "r", pr.Address{Host: "github.com", Repo: "Acme/new"}))
	gives(t, []pr.Address{{Host: "github.com", Repo: "acme/new"}})(s.Repositories(ctx, ""))
}

func digest(d pr.Digest, err error) (string, error) { return string(d), err }

func testNotes(t *testing.T, open opener) {
	s, other, ctx := open(), open(), t.Context()
	pin := state.Pin{Account: "a", Repository: subject("1").Address.Repository().Fold(), ID: "r", Workspace: "/w"}
	usurper := pin
	usurper.ID = "another"
	check(t, s.SavePins(ctx, []state.Pin{pin, usurper}))
	gives(t, []state.Pin{pin})(s.Pins(ctx))
	check(t, other.Unpin(ctx, pin))
	gives(t, []state.Pin{})(s.Pins(ctx))

	pause := pr.Pause{Until: at(5), Reason: "limit"}
	check(t, s.Pause(ctx, state.Writes("github.com"), pause))
	gives(t, pause)(other.Paused(ctx, state.Writes("github.com")))

	check(t, errors.Join(s.Charge(ctx, "a", 2, at(0)), s.Charge(ctx, "a", 3, at(30)), other.Charge(ctx, "a", 4, at(50))))
	gives(t, 7)(s.Charged(ctx, "a", at(61)))

	visits := []state.RepositoryCheck{{Repository: pin.Repository, At: at(1)}}
	check(t, s.SaveRepositoryChecks(ctx, "a", visits))
	gives(t, visits)(other.RepositoryChecks(ctx, "a"))

	early, late := pr.Disclosure{ID: "1", At: at(1)}, pr.Disclosure{ID: "2", At: at(2)}
	check(t, errors.Join(s.Disclose(ctx, early), s.Disclose(ctx, late)))
	gives(t, []pr.Disclosure{early})(other.Disclosures(ctx, state.Period{Until: at(2)}))
}

func testAnyBytes(t *testing.T, open opener) {
	s, sub := open(), subject("caf\xe9")
	sub.Title = "a\x00b\xffc"
	check(t, s.WithRecord(t.Context(), sub.Key, func(*state.Lease, pr.Record) error {
		return errors.Join(s.Save(t.Context(), pr.Record{Subject: sub}), s.Passes(sub.Key).Save(t.Context(), "p", json.RawMessage(`"\u0000"`)))
	}))
	check(t, s.Pause(t.Context(), state.Recipient("r"), pr.Pause{Reason: sub.Title}))
	gives(t, json.RawMessage(`"\u0000"`))(s.Passes(sub.Key).Load(t.Context(), "p"))
	r, err := s.Record(t.Context(), sub.Key)
	gives(t, "abc")(strings.NewReplacer("\x00", "", "\xff", "", "\uFFFD", "").Replace(r.Title), err)
}

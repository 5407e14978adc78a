package app_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

const address = "shop#fix"

// A frontEnd has no terminal, and expects no message and no question.
type frontEnd struct{ t *testing.T }

func (f frontEnd) Tell(text string)                                { f.t.Errorf("told %q", text) }
func (f frontEnd) Warn(text string)                                { f.t.Errorf("warned %q", text) }
func (frontEnd) Diagnose(spec.Diagnostics)                         {}
func (frontEnd) CanAnswer() bool                                   { return false }
func (frontEnd) TrustFolder(context.Context, string) (bool, error) { return false, nil }
func (frontEnd) Consent(context.Context, pr.Address, string) bool  { return false }
func (frontEnd) Step(plan.Entry, string)                           {}
func (frontEnd) Done(plan.Outcome)                                 {}
func (frontEnd) Close()                                            {}
func (f frontEnd) watch() (app.Watcher, app.Confirm)               { return f, nil }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withDraft returns an open session in which one branch has a draft with two findings.
func withDraft(t *testing.T) (*app.App, *app.Session) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "MERGELENS_HOME"} {
		t.Setenv(name, home)
	}
	repo := gittest.New(t)
	repo.Commit("Start", nil)
	repo.Git("checkout", "-q", "-b", "fix")
	conflict := strings.Repeat("<", 7) + " HEAD\nours\n" + strings.Repeat("=", 7) + "\ntheirs\n" + strings.Repeat(">", 7) + " main\n"
	repo.Commit("Add notes", gittest.Files{"notes.txt": conflict, "todo.txt": conflict})

	a := &app.App{User: frontEnd{t}, Clock: clock.System{}, RunID: pr.NewID(), WorkspacePath: filepath.Join(home, spec.MainFile)}
	workspace := fmt.Sprintf("account \"local\" \"disk\" {}\nreviewer \"rules\" \"main\" {}\nrepository \"shop\" { path = %q }\n", repo.Dir)
	check(t, os.WriteFile(a.WorkspacePath, []byte(workspace), 0o600))
	s, err := a.Open(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, s.Close(nil)) })
	_, err = s.Preview(t.Context(), reconcile.Request{Targets: []string{address}}, frontEnd{t}.watch)
	check(t, err)
	return a, s
}

func TestAFrontEndWithoutATerminalTrimsAndPostsADraft(t *testing.T) {
	a, s := withDraft(t)
	d, err := a.OpenDraft(t.Context(), "", address)
	check(t, err)
	_, _, err = d.Drop(t.Context(), "", []int{2}, "")
	check(t, d.Close(err))

	stale, _, err := s.Post(t.Context(), app.PostOptions{Address: address, Version: "read before the drop"}, frontEnd{t}.watch)
	if err != nil || stale.Results[0].Result != plan.Result(plan.Held) {
		t.Fatalf("a version that the user has not read was not held: %+v, %v", stale.Results, err)
	}
	run, _, err := s.Post(t.Context(), app.PostOptions{Address: address}, frontEnd{t}.watch)
	check(t, err)
	if len(run.Results) != 1 || run.Results[0].Result != plan.Posted {
		t.Fatalf("got %+v, want one post", run.Results)
	}
	records, err := a.OpenRecords(t.Context(), "")
	check(t, err)
	defer records.Close()
	record, err := records.Drafted(t.Context(), address)
	check(t, err)
	if sent, _ := record.Newest(); sent.Status != pr.Sent || len(sent.Text.Comments) != 1 {
		t.Errorf("the draft is %s with %d comments, want it sent with one", sent.Status, len(sent.Text.Comments))
	}
}

func TestTheNewerDraftIsMeantAfterARepositoryMoved(t *testing.T) {
	a, _ := withDraft(t)
	records, err := a.OpenRecords(t.Context(), "")
	check(t, err)
	defer records.Close()
	moved, err := records.Drafted(t.Context(), address)
	check(t, err)
	moved.Key.RepoID, moved.UpdatedAt, moved.Drafts[0].ID = "elsewhere", moved.UpdatedAt.Add(time.Minute), pr.NewID()
	store, err := state.Open(t.Context(), filepath.Dir(records.Path()))
	check(t, err)
	defer store.Close()
	check(t, store.Save(t.Context(), pr.Record{Subject: moved.Subject, Drafts: moved.Drafts}))

	if got, err := records.Drafted(t.Context(), address); err != nil || got.Key != moved.Key {
		t.Errorf("got the record %v and the error %v, want %v", got.Key, err, moved.Key)
	}
}

func TestACheckoutWithoutChangesHasNothingToReview(t *testing.T) {
	a, _ := withDraft(t)
	checkout := gittest.New(t)
	checkout.Commit("Start", nil)
	t.Chdir(checkout.Dir)
	s, err := a.OpenReview(t.Context(), app.ReviewOptions{Base: "main"})
	check(t, err)
	review, err := s.Review(t.Context(), frontEnd{t}.watch)
	check(t, s.Close(err))
	if review.Result != "unchanged" { // as -json prints it
		t.Errorf("got the result %q", review.Result)
	}
}

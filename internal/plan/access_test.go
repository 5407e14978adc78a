package plan_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

func withSecond(recipient string) *plan.Repository {
	repo := repository("me", "a/api")
	repo.SecondReviewer, repo.Second = &spec.Reviewer{}, &plan.Access{Recipient: recipient, Consent: "yes"}
	return repo
}

func decideFor(repo *plan.Repository) plan.Entry {
	c := plan.Case{Repository: repo, PullRequest: requested("a/api", "1", time.Hour), Limits: limits, Now: now}
	return c.Decide()
}

func TestAnotherRepositoryNeedsConsentForEveryReviewer(t *testing.T) {
	t.Parallel()
	var w spec.Workspace
	me := []string{"me@forge"}
	w.Allow(spec.Consent{Recipient: "claude", Accounts: me, Repositories: []string{"forge/a/both", "forge/a/first", "other/a/both"}})
	w.Allow(spec.Consent{Recipient: "codex", Accounts: me, Repositories: []string{"forge/a/both", "forge/a/second", "other/a/both"}})
	w.Allow(spec.Consent{Recipient: "codex", Accounts: []string{"you@forge"}, Repositories: []string{"forge/a/first"}})
	for address, want := range map[pr.Address]bool{
		{Host: "forge", Repo: "a/api", Number: "7"}:    true, // its own, whose consent may be for one run
		{Host: "forge", Repo: "A/Both", Number: "7"}:   true,
		{Host: "forge", Repo: "a/first", Number: "7"}:  false,
		{Host: "forge", Repo: "a/second", Number: "7"}: false,
		{Host: "other", Repo: "a/both", Number: "7"}:   false,
	} {
		if got := withSecond("codex").MayRead(&w, address); got != want {
			t.Errorf("%s: got %t, want %t", address, got, want)
		}
	}
}

func TestPausedSecondReviewerDefersTheReview(t *testing.T) {
	t.Parallel()
	repo := withSecond("codex")
	repo.Second.Pause.Until = now.Add(time.Hour)
	if e := decideFor(repo); e.Status != plan.Deferred || !strings.HasPrefix(e.Reason, "codex is ") {
		t.Errorf("got %s%s: %s", e.Action, e.Status, e.Reason)
	}
}

func TestSavedPlanIsApprovedForOneSecondRecipient(t *testing.T) {
	t.Parallel()
	approved := decideFor(withSecond("codex"))
	if !approved.Same(decideFor(withSecond("codex"))) || approved.Same(decideFor(withSecond("codex@llm.example"))) {
		t.Error("the terms do not follow the second recipient")
	}
}

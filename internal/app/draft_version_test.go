package app_test

import (
	"errors"
	"testing"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

func TestAChangeOfAStaleVersionIsRefused(t *testing.T) {
	record := recordWith(1, pr.Ready, pr.Major, pr.Minor)
	record.URL = "https://github.com/acme/api/pull/1" // none of these changes reads the forge
	a, _ := withRecords(t, []state.DumpedRecord{record})
	ctx := t.Context()
	s, err := a.OpenDraft(ctx, "", "acme/api#1")
	check(t, err)
	defer func() { check(t, s.Close(nil)) }()
	stale := s.Record.Drafts[0].Version()
	current, _, err := s.Drop(ctx, stale, []int{1}, "")
	check(t, err)

	refused := func(_ pr.Draft, err error) {
		t.Helper()
		if !errors.Is(err, app.ErrDraftChanged) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	refused(s.Restore(ctx, stale, []int{1}))
	refused(s.Reword(ctx, stale, 2, "Mine."))
	refused(s.SetVerdict(ctx, stale, pr.Approve, ""))
	refused(s.Undo(ctx, stale))
	refused(pr.Draft{}, a.DropLike(ctx, []app.Like{{Subject: record.Subject, Version: stale, Number: 2}}))

	// The version is the same after the refusals, and after the state has stored it.
	_, err = s.Undo(ctx, current.Version())
	check(t, err)
}

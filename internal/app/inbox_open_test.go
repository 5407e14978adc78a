package app_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestALocalReviewAwaitsNoVerdict(t *testing.T) {
	a, _ := withDraft(t)
	inbox, err := a.OpenInbox(t.Context(), "")
	check(t, err)
	defer func() { check(t, inbox.Close(nil)) }()
	rows, err := inbox.List(t.Context())
	check(t, err)
	p, err := inbox.Open(t.Context(), rows[0])
	check(t, err)
	if p.NoVerdict == "" {
		t.Error("a verdict is offered")
	}
	_, err = a.PostRead(t.Context(), p.Subject, p.Draft.Version(), nil)
	check(t, err)
	if rows, err = inbox.List(t.Context()); err != nil || len(rows) > 0 {
		t.Errorf("got %+v and the error %v, want an empty inbox", rows, err)
	}
}

func TestUnsavedWordsAreStoredWithoutCredentials(t *testing.T) {
	a, _ := withRecords(t, nil)
	inbox, err := a.OpenInbox(t.Context(), "")
	check(t, err)
	defer func() { check(t, inbox.Close(nil)) }()
	key, token := pr.Key{Host: "github.com", Number: "1"}, "ghp_"+string(pr.DigestOf("a") + pr.DigestOf("b") + pr.DigestOf("c"))[:36]
	typed, err := inbox.UnsavedText(key)
	check(t, err)
	typed.Set("comment", "Revoke "+token+" today.")
	check(t, typed.Store())
	stored, err := inbox.UnsavedText(key)
	check(t, err)
	if text := stored.Get("comment"); strings.Contains(text, token) || !strings.HasSuffix(text, " today.") {
		t.Errorf("got %q", text)
	}
}

//go:build unix

package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/spec"
)

// Codex refuses to save a login that has a hard link, and would lose a refreshed token.
func TestLoginIsBorrowedWhereItCannotBeLinked(t *testing.T) {
	user := t.TempDir()
	if err := os.CopyFS(user, fstest.MapFS{
		".codex/auth.json": {Data: []byte(`{"tokens": {"refresh_token": "works-once"}}`)},
		"codex":            {Mode: 0o700, Data: []byte(`#!/bin/sh` + "\n" + `echo '{"id": 2, "result": {"authMethod": "chatgpt", "authToken": "borrowed"}}'`)},
	}); err != nil {
		t.Fatal(err)
	}
	r, err := New(&spec.Reviewer{}, []string{"HOME=" + user, "PATH=" + user})
	if err != nil {
		t.Fatal(err)
	}
	r.symlink = func(string, string) error { return os.ErrPermission } // as on Windows without Developer Mode
	var login []byte
	err = r.InFolder(t.Context(), func(folder *child.Folder) error {
		h, err := r.makeHome(t.Context(), folder)
		if err == nil {
			login, err = os.ReadFile(filepath.Join(h.env["CODEX_HOME"], loginFile))
		}
		return err
	})
	if err != nil || !strings.Contains(string(login), "borrowed") || strings.Contains(string(login), "works-once") {
		t.Errorf("the pass has the login %s, %v", login, err)
	}
}

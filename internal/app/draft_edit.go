package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// An Editor lets the user change a draft.
type Editor struct {
	// Proceed is asked first, if the draft is not the one that the user read.
	Proceed func() bool
	// Open returns when the user has saved the file. An error cancels the edit.
	Open func(ctx context.Context, file string) error
}

// Edit lets the user reword the draft as Markdown. An edit that cannot be read is kept,
// and opens again the next time.
func (s *DraftSession) Edit(ctx context.Context, editor Editor) (pr.Draft, error) {
	newest, _ := s.Record.Newest()
	if earlier, replaced := s.Record.Mistakable(newest); replaced && newest.Waits() {
		s.app.User.Warn(plan.ReplacedReason(earlier))
		if s.app.User.CanAnswer() && !editor.Proceed() { // the editor would hide the warning
			return pr.Draft{}, apply.ErrCancelled
		}
	}
	var file, document string
	draft, err := s.revise(ctx, func(d pr.Draft) (pr.Content, error) {
		// The name changes with the draft, so that an old edit cannot undo a later drop.
		document = edit.Format(d)
		file = filepath.Join(editsDir(s.dirs, s.Record.Key), string(pr.DigestOf(document))+".md")
		text, err := editor.change(ctx, file, document)
		if err != nil {
			return pr.Content{}, err
		}
		var added []pr.Claim
		if d.Content, added, err = edit.Parse(d, s.world.Mask(ctx, s.Record.Subject, text)); err != nil {
			return pr.Content{}, err
		}
		return s.world.AddComments(ctx, s.Record, d, added...)
	})
	switch {
	case err == nil:
		return draft, os.Remove(file)
	case file == "":
		return draft, err
	case !errors.Is(err, apply.ErrCancelled):
		err = fmt.Errorf("%w\nThe draft's words are unchanged, and it is held", err)
	}
	if saved, readErr := os.ReadFile(file); readErr != nil {
		return draft, err
	} else if string(saved) == document {
		return draft, errors.Join(err, os.Remove(file))
	}
	return draft, fmt.Errorf("%w. `mergelens draft edit %s` reopens your edit, which is in %s", err, s.Record.Address.Short(), file)
}

// change returns the document as the user has saved it.
func (e Editor) change(ctx context.Context, file, document string) (string, error) {
	if info, err := os.Stat(file); err != nil || info.Size() == 0 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(document), 0o600)); err != nil {
			return "", fmt.Errorf("%w; %w", err, apply.ErrCancelled)
		}
	}
	if err := e.Open(ctx, file); err != nil {
		return "", fmt.Errorf("%w; %w", err, apply.ErrCancelled)
	}
	return textfile.Read(file)
}

// KeptEdits returns the files with words of the user's that Edit did not open, since they
// are for another version of the draft, or for a draft that it replaced.
func (s *DraftSession) KeptEdits() ([]string, error) { return keptEdits(s.dirs, s.Record.Drafts...) }

func allEditsDir(dirs home.Dirs) string { return filepath.Join(dirs.State, "edits") }

func editsDir(dirs home.Dirs, key pr.Key) string {
	return filepath.Join(allEditsDir(dirs), string(pr.DigestOf(key.String())))
}

// keptEdits returns the files that hold an unfinished edit of any of some drafts.
// It knows them by the draft's id, which each of their headings has.
func keptEdits(dirs home.Dirs, drafts ...pr.Draft) (files []string, err error) {
	err = filepath.WalkDir(allEditsDir(dirs), func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".md" {
			data, err = os.ReadFile(path)
		}
		text, _ := textfile.Decode(bytes.NewReader(data)) // one that is too large is no edit
		if slices.ContainsFunc(drafts, func(d pr.Draft) bool { return strings.Contains(text, string(d.ID)) }) {
			files = append(files, path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return files, err
}

func removeEdits(dirs home.Dirs, record pr.Record) error {
	files, err := keptEdits(dirs, record.Drafts...)
	for _, path := range append(files, editsDir(dirs, record.Key)) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

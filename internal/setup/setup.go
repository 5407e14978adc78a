// Package setup writes and edits a workspace from a person's answers, which come
// from forms at a terminal or from flags.
package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/view"
)

// A Kit is what a session needs from its caller to ask for consent.
type Kit struct {
	MissingConsent func(*spec.Workspace, []*spec.Repository) ([]spec.Consent, error)
	Attestation    string
}

// A Session changes one workspace. Nothing is written before Save.
type Session struct {
	kit   Kit
	types spec.Catalog
	in    *os.File
	out   view.Text

	editor     *spec.Editor
	now, saved *spec.Workspace
	readers    map[string]providers.Reader // by account, so that a token is fetched once
	keyring    secret.Keyring
	typed      []answer // in order, until the step that asked for them succeeds
}

// New starts a session that asks its questions on in and out.
func New(kit Kit, editor *spec.Editor, in *os.File, out view.Text) (*Session, error) {
	now, err := editor.Load()
	return &Session{kit: kit, types: catalog.Types(), in: in, out: out, editor: editor, now: now, saved: now, readers: map[string]providers.Reader{}}, err
}

// Workspace returns the workspace with all changes so far.
func (s *Session) Workspace() *spec.Workspace { return s.now }

// Save writes the changes, and returns the workspace files that they are in. New
// repositories get their prompt and learnings files.
func (s *Session) Save() ([]string, error) {
	files, err := s.editor.Save()
	if err != nil {
		return files, err
	}
	old := keyed(s.saved.Repositories)
	added := keep(s.now.Repositories, func(r *spec.Repository) bool { return old[keyOf(r)] == nil })
	s.saved = s.now
	if len(added) == 0 {
		return files, nil
	}
	if err := spec.Seed(s.now, added); err != nil {
		s.out.Warning("some prompt and learnings files are missing: " + err.Error())
	}
	return files, nil
}

// change makes an edit whole, or not at all if the result would not load.
func (s *Session) change(edit func(*spec.Editor) error) error {
	e := s.editor.Clone()
	if err := edit(e); err != nil {
		return err
	}
	now, err := e.Load()
	if err != nil {
		return withoutPlaces(err)
	}
	s.editor, s.now = e, now
	return nil
}

func (s *Session) set(blockType, name string, settings ...spec.Setting) error {
	return s.change(func(e *spec.Editor) error { return e.Set(blockType, name, settings...) })
}

// attempt undoes all of a step's changes if it fails.
func (s *Session) attempt(ctx context.Context, step func(context.Context) error) error {
	editor, now := s.editor, s.now
	err := step(ctx)
	if err != nil {
		s.editor, s.now = editor, now
	}
	return err
}

// insist repeats a step until it works or is cancelled.
func (s *Session) insist(ctx context.Context, step func(context.Context) error) error {
	for {
		err := s.attempt(ctx, step)
		if err == nil || isFinal(ctx, err) {
			return err
		}
		s.out.Error(err)
	}
}

// withoutPlaces words a workspace's faults without their lines, which are in no
// file that the user could open.
func withoutPlaces(err error) error {
	invalid, ok := errors.AsType[*spec.Error](err)
	if !ok {
		return err
	}
	var faults []string
	for _, d := range invalid.Diagnostics {
		if fault := d.Summary + ": " + d.Detail; d.Severity == spec.SeverityError && !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	return errors.New(strings.Join(faults, "\n"))
}

func lookUp[T any](types map[string]T, noun, name string) (T, error) {
	t, ok := types[name]
	if !ok {
		return t, fmt.Errorf("there is no %s %q; use one of %s", noun, name, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
	}
	return t, nil
}

// A repoKey tells a repository from one load of the workspace to the next.
type repoKey struct{ account, address string }

func keyOf(r *spec.Repository) repoKey {
	return repoKey{r.Account.String(), r.Address().Fold().String()}
}

func keyed(repos []*spec.Repository) map[repoKey]*spec.Repository {
	byKey := make(map[repoKey]*spec.Repository, len(repos))
	for _, r := range repos {
		byKey[keyOf(r)] = r
	}
	return byKey
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// UnsavedText is what the user has typed about a pull request and not yet put into its
// draft. It is kept with the unfinished edits, so that a killed terminal loses no words.
// It is safe to use from several goroutines.
type UnsavedText struct {
	path    string
	keyring *secret.Keyring

	mu      sync.Mutex
	fields  map[string]string
	changed bool

	storing sync.Mutex // apart from mu, so that typing never waits for the disk
}

// UnsavedText reads the unsaved words about a pull request.
func (in *Inbox) UnsavedText(key pr.Key) (*UnsavedText, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}
	u := &UnsavedText{path: filepath.Join(editsDir(dirs, key), "unsaved.json"), keyring: in.keyring, fields: map[string]string{}}
	data, err := os.ReadFile(u.path)
	if err == nil {
		err = json.Unmarshal(data, &u.fields)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read your unsaved words: %w; copy what you need from %s, and delete that file", err, u.path)
	}
	return u, nil
}

// Fields returns the names of the fields that have words, in order.
func (u *UnsavedText) Fields() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Sorted(maps.Keys(u.fields))
}

// Get returns the words of a field.
func (u *UnsavedText) Get(field string) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.fields[field]
}

// Set replaces the words of a field in memory. An empty text removes the field.
func (u *UnsavedText) Set(field, text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.fields[field], u.changed = text, true; text == "" {
		delete(u.fields, field)
	}
}

// Store writes the newest words to disk, with credentials masked. Calls may overlap, and
// come in any order.
func (u *UnsavedText) Store() error {
	u.storing.Lock()
	defer u.storing.Unlock()
	u.mu.Lock()
	fields, changed := maps.Clone(u.fields), u.changed
	u.changed = false
	u.mu.Unlock()
	switch {
	case !changed:
		return nil
	case len(fields) == 0:
		return os.RemoveAll(u.path)
	}
	for field, text := range fields {
		fields[field] = review.Mask(text, u.keyring.Values()...)
	}
	data, err := json.Marshal(fields)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(u.path), 0o700)); err != nil {
		return err
	}
	return textfile.Replace(u.path, data, 0o600)
}

package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mergelens/mergelens/internal/sys/git"
)

const maxPath = 1024 // bytes

// Clean returns the one spelling of a path from the project's root, or says why it
// can be none of the project's.
func Clean(name string) (string, error) {
	if name == "" || len(name) > maxPath || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("a path must have 1 to %d bytes, and no control character", maxPath)
	}
	clean := path.Clean(name)
	if _, err := filepath.Localize(clean); err != nil || strings.Contains(clean, `\`) {
		return "", fmt.Errorf("%q is outside the project; give a path from its root, with forward slashes", name)
	}
	if slices.ContainsFunc(strings.Split(clean, "/"), meansGit) {
		return "", fmt.Errorf("%q belongs to git, and is off limits", name)
	}
	return clean, nil
}

// meansGit reports whether any file system takes an element of a path for .git.
func meansGit(element string) bool {
	element = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, element)
	element = strings.TrimRight(element, ". ")
	return element == ".git" || element == "git~1"
}

// check says why a path is not the project's.
func (p *Project) check(ctx context.Context, name string) error {
	if _, err := Clean(name); err != nil {
		return err
	}
	at := "."
	for element := range strings.SplitSeq(name, "/") {
		at = path.Join(at, element)
		if err := p.checkStep(at); errors.Is(err, fs.ErrNotExist) {
			if err := p.checkAbsent(ctx, name); err != nil {
				return err
			}
			break
		} else if err != nil {
			return err
		}
	}
	// With --no-index, an ignored file stays hidden though it was committed once.
	_, err := p.git(ctx, strings.NewReader("./"+name+"\x00"), "check-ignore", "--no-index", "--stdin", "-z")
	switch {
	case err == nil || p.wasIgnored(name):
		return fmt.Errorf("%q is ignored by git, and is off limits", name)
	case git.Exited(err, 1):
		return nil
	}
	return err
}

// checkAbsent refuses a file that is tracked but not checked out, so that nothing is created over it.
func (p *Project) checkAbsent(ctx context.Context, name string) error {
	out, err := p.git(ctx, nil, "ls-files", "-t", "-z", "--", ":(literal)"+name)
	if strings.HasPrefix(out, "S ") {
		return fmt.Errorf("%q is outside the sparse checkout; add its folder with `git sparse-checkout add`", name)
	}
	return err
}

func (p *Project) checkStep(name string) error {
	info, err := p.root.Lstat(name)
	switch {
	case err != nil:
		return err
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // the latter is a junction on Windows
		return fmt.Errorf("%q is a symbolic link, and those are not followed; use the real path, if it is in the project", name)
	case info.IsDir() && p.isRepository(name):
		return fmt.Errorf("%q is another repository, and is off limits", name)
	}
	// Some systems also know a file by another letter case or a short name, under
	// which git would not see that it is ignored.
	siblings, err := fs.ReadDir(p.root.FS(), path.Dir(name))
	base := norm.NFC.String(path.Base(name))
	if err == nil && !slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return norm.NFC.String(e.Name()) == base }) {
		return fmt.Errorf("%q is spelled differently on disk; use its exact name", name)
	}
	return err
}

func (p *Project) isRepository(dir string) bool {
	has := func(name string) bool {
		_, err := p.root.Lstat(path.Join(dir, name))
		return err == nil
	}
	return has(".git") || has("HEAD") && has("objects") && has("refs")
}

// IsIgnoreFile reports whether a path holds rules for what git ignores.
func IsIgnoreFile(name string) bool {
	return strings.EqualFold(path.Base(name), ".gitignore")
}

// keepIgnored sees that what is ignored now stays hidden, whatever the rules become.
func (p *Project) keepIgnored(ctx context.Context) error {
	names, err := p.lsFiles(ctx, "--cached", "--others", "--ignored", "--directory")
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range names {
		p.onceIgnored[path.Clean(name)] = true
	}
	return err
}

func (p *Project) wasIgnored(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ; name != "."; name = path.Dir(name) {
		if p.onceIgnored[name] {
			return true
		}
	}
	return false
}

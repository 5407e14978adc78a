package dependency

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	// MaxFileSize is the size of the largest file that can be read or searched.
	MaxFileSize = 8 << 20

	maxCache     = 1 << 30
	fetchTimeout = 2 * time.Minute
)

// A Cache is a folder with one zip for each package. Any number of goroutines and processes
// may share it without a lock: a zip gets its name only when it is whole and checked.
type Cache struct {
	Dir string
	Env Environment
}

// A Package is the source of one pin. The caller must close it.
type Package struct {
	archive *zip.ReadCloser
	files   map[string]*zip.File
}

// Open returns a package, and downloads it unless the cache has it.
func (c Cache) Open(ctx context.Context, p Pin) (*Package, error) {
	registries, err := c.Env.registries(p)
	if err != nil {
		return nil, err
	}
	// The key holds the hashes, so that another lock file's archive never passes for this one's.
	key := sha256.New()
	fmt.Fprintf(key, "%q %q", p, p.hashes)
	for _, r := range registries {
		fmt.Fprintf(key, " %q", r.url)
	}
	file := filepath.Join(c.Dir, fmt.Sprintf("%x.zip", key.Sum(nil)))
	if cached, err := openPackage(file); err == nil {
		_ = os.Chtimes(file, time.Time{}, time.Now()) // trim goes by this time
		return cached, nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	storeErr := c.store(ctx, registries, p, file)
	defer c.trim(maxCache)
	stored, err := openPackage(file) // another run may have stored it, and Windows then refuses to replace it
	if err != nil {
		return nil, cmp.Or(storeErr, err)
	}
	return stored, nil
}

func (c Cache) store(ctx context.Context, registries []registry, p Pin, file string) error {
	temp, err := home.NewTemp("dependency")
	if err != nil {
		return err
	}
	defer temp.Remove()
	d, err := fetch(ctx, registries, p, filepath.Join(temp.Dir, "archive"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	out, err := os.CreateTemp(c.Dir, filepath.Base(file)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	// The limits come before the hash, because Go's hash is that of the unpacked files.
	if err := errors.Join(d.repack(ctx, out), out.Close()); err != nil {
		return err
	}
	if err := d.verify(p); err != nil {
		return err
	}
	return os.Rename(out.Name(), file)
}

var cachedName = lazy.Compile(`^[0-9a-f]{64}\.zip(\.\d+)?$`)

// trim removes what was used longest ago, including what a killed run left. What cannot be
// removed is left for the next download to try.
func (c Cache) trim(room int64) {
	entries, _ := os.ReadDir(c.Dir)
	var cached []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && cachedName.Get().MatchString(entry.Name()) {
			cached = append(cached, info)
		}
	}
	slices.SortFunc(cached, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range cached {
		if room -= info.Size(); room < 0 {
			_ = os.Remove(filepath.Join(c.Dir, info.Name()))
		}
	}
}

func openPackage(file string) (*Package, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	p := &Package{archive, map[string]*zip.File{}}
	for _, f := range archive.File {
		p.files[f.Name] = f // of two with one name, an install keeps the last
	}
	return p, nil
}

// Paths returns the package's files in order.
func (p *Package) Paths() []string { return slices.Sorted(maps.Keys(p.files)) }

// Read returns the content of one of Paths, or nil if it is larger than MaxFileSize.
func (p *Package) Read(path string) ([]byte, error) {
	f := p.files[path]
	switch {
	case f == nil:
		return nil, fs.ErrNotExist
	case f.UncompressedSize64 > MaxFileSize:
		return nil, nil
	}
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// Close releases the package's zip.
func (p *Package) Close() error { return p.archive.Close() }

package snapshot

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Cached is Fetch without the network. It fails if the cache lacks one of the commits.
func (c Cache) Cached(ctx context.Context, src Source) (*Snapshot, error) {
	src.Remote, src.earlier = providers.Remote{}, true
	return c.Fetch(ctx, src)
}

// A Blob names one version of a file in the cache.
type Blob string

// Blob returns one side of a file. It is empty unless the diff shows that side as text.
func (f *File) Blob(side pr.Side) Blob {
	v := f.after
	if side == pr.BaseSide {
		v = f.before
	}
	if !v.isBlob() || len(f.Hunks) == 0 {
		return ""
	}
	return Blob(v.id)
}

// Text is Snapshot.Read for a snapshot that has been closed. It reads one object, and
// computes no diff. It fails if the cache has lost the object.
func (c Cache) Text(ctx context.Context, key pr.Key, blob Blob) (text string, err error) {
	if objectFormat(pr.Commit(blob)) == "" {
		return "", fmt.Errorf("%.80q is not the name of an object", blob)
	}
	repo, err := c.repository(key)
	if err != nil {
		return "", err
	}
	err = repo.eachText(ctx, []string{string(blob)}, func(_ int, data []byte) error {
		if data == nil {
			return fmt.Errorf("object %s is over %d MiB", blob, maxFileSize>>20)
		}
		text = readable(string(data))
		return nil
	})
	return text, err
}

// Version changes whenever the file's path, or either side of its change, does.
func (f *File) Version() pr.Digest {
	return pr.DigestOf(f.Path, f.OldPath, f.before.mode, f.before.id, f.after.mode, f.after.id)
}

// AllSince is Since for a person. It ends with the files that no model reads, such as
// lock files, whole, if they are not as they were at the earlier head.
func (s *Snapshot) AllSince(ctx context.Context, remote providers.Remote, head, mergeBase pr.Commit) (files []*File, ok bool, err error) {
	if files, ok, err = s.Since(ctx, remote, head, mergeBase); !ok {
		return nil, false, err
	}
	var earlier tree
	err = s.repo.reading(ctx, func() error {
		// A head that was built from a patch has another name. All skipped files then count as changed.
		earlier, _ = s.repo.tree(ctx, head)
		return context.Cause(ctx)
	})
	skipped := slices.DeleteFunc(slices.Clone(s.Files), func(f *File) bool {
		was, _ := earlier.find(f.Path)
		return f.Skipped == "" || earlier != nil && was.object == f.after.object
	})
	return append(files, skipped...), err == nil, err
}

package snapshot

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Cached is Fetch without the network. It fails if the cache lacks one of the commits.
func (c Cache) Cached(ctx context.Context, src Source) (*Snapshot, error) {
	src.Remote, src.earlier = providers.Remote{}, true
	return c.Fetch(ctx, src)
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

package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// placeholder is the content of a file that a patch names but does not show. It
// is binary, so that no tool offers it as the file's text.
const placeholder = "\x00\x00\x00\x00unknown\n"

// builtRef names the commit that was built in place of src's head. It must not end
// as the ref of a fetched commit does, nor serve another pull request.
func builtRef(src Source) string {
	return refPrefix(src.Key) + string(src.MergeBase+"-"+src.Head) + "-built"
}

// build applies the remote's patch to the merge base, in an index alone, and keeps
// the result under builtRef.
func (r repository) build(ctx context.Context, src Source) error {
	patch, err := src.Remote.Patch(ctx)
	if err != nil {
		return err
	}
	r = r.withEnv("GIT_INDEX_FILE="+filepath.Join(r.Dir, "tmp_index")). // the next writer clears it away
										with("user.name", "mergelens").with("user.email", "mergelens@invalid").
										with("core.protectNTFS", "false").with("core.protectHFS", "false") // no file is written
	if _, err := r.Output(ctx, nil, "read-tree", string(src.MergeBase)); err != nil {
		return err
	}
	blob, err := r.line(ctx, placeholder, "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	// Deletions go first, as a file may give way to a folder, and placeholders last,
	// as a rename may read from their path.
	if err := r.setEntries(ctx, "0 "+blob, patch.Deleted); err != nil {
		return err
	}
	if len(patch.Diff) > 0 {
		if _, err := r.Output(ctx, bytes.NewReader(patch.Diff), "apply", "--cached", "--whitespace=nowarn"); err != nil {
			return fmt.Errorf("the forge's diff does not fit the merge base: %.500q", err.Error())
		}
	}
	if err := r.setEntries(ctx, "100644 "+blob, patch.Unknown); err != nil {
		return err
	}

	tree, err := r.line(ctx, "", "write-tree")
	if err != nil {
		return err
	}
	commit, err := r.line(ctx, "In place of "+string(src.Head), "commit-tree", tree)
	if err != nil {
		return err
	}
	files, err := r.tree(ctx, pr.Commit(commit))
	if err != nil {
		return err
	}
	for _, path := range patch.Unknown {
		if _, ok := files.find(path); !ok { // git passes over some paths, such as one within .git
			return fmt.Errorf("the forge's diff changes %.200q, which git cannot hold", path)
		}
	}
	_, err = r.Output(ctx, nil, "update-ref", builtRef(src), commit)
	return err
}

// setEntries gives paths in the index a mode and an object. Mode 0 removes them.
func (r repository) setEntries(ctx context.Context, object string, paths []string) error {
	var entries strings.Builder
	for _, path := range paths {
		entries.WriteString(object + "\t" + path + "\x00")
	}
	_, err := r.Output(ctx, strings.NewReader(entries.String()), "update-index", "-z", "--index-info")
	return err
}

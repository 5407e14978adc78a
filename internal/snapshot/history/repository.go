package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// A repository is an empty scratch repository that borrows the objects of another, and
// holds the index that a search builds. It has none of the other's settings, attributes, hooks,
// replace refs or remotes, so these cannot change a result, run a program or start a download.
type repository struct {
	git.Repo

	tip     pr.Commit
	shallow bool
}

func open(ctx context.Context, dir string, tip pr.Commit) (*repository, error) {
	source := git.Repo{Dir: dir}.WithEnv("GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=").
		With("safe.bareRepository", "all") // the caller has chosen this one
	out, err := source.Output(ctx, nil, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, fmt.Errorf("open the repository at %s: %w", dir, err)
	}
	format, gitDir, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	id, err := source.Output(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", string(tip)+"^{commit}")
	if git.Exited(err, 1) {
		return nil, fmt.Errorf("the repository at %s has no commit %q, so there is no history to search", dir, tip)
	}
	if err != nil {
		return nil, fmt.Errorf("open the repository at %s: %w", dir, err)
	}

	scratch, err := os.MkdirTemp("", "mergelens-history-")
	if err != nil {
		return nil, err
	}
	r := &repository{Repo: git.Isolated(scratch), tip: pr.Commit(strings.TrimSpace(id))}
	if err := r.borrow(ctx, gitDir, format); err != nil {
		r.close()
		return nil, fmt.Errorf("prepare to read %s: %w", dir, err)
	}
	return r, nil
}

func (r *repository) borrow(ctx context.Context, gitDir, format string) error {
	if _, err := r.Output(ctx, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	objects := filepath.ToSlash(filepath.Join(gitDir, "objects"))
	if err := os.WriteFile(filepath.Join(r.Dir, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600); err != nil {
		return err
	}
	r.Repo = r.WithEnv("GIT_ATTR_NOSYSTEM=1", "GIT_LITERAL_PATHSPECS=1", "GIT_FLUSH=0").
		With("core.attributesFile", git.Nowhere).
		With("core.bigFileThreshold", "2m"). // a larger file counts as binary
		With("core.deltaBaseCacheLimit", "32m").
		With("core.packedGitWindowSize", "16m").
		With("core.packedGitLimit", "64m")

	boundary, err := os.ReadFile(filepath.Join(gitDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	r.shallow = len(boundary) > 0
	return os.WriteFile(filepath.Join(r.Dir, "shallow"), boundary, 0o600)
}

func (r *repository) close() { _ = os.RemoveAll(r.Dir) }

// index records which paths each commit changes, so that blame can pass over most commits.
func (r *repository) index(ctx context.Context) error {
	_, err := r.Output(ctx, strings.NewReader(string(r.tip)+"\n"), "commit-graph", "write", "--stdin-commits", "--changed-paths", "--no-progress")
	return err
}

// file returns the text of a file in a commit, or nothing if there is no such file.
func (r *repository) file(ctx context.Context, commit pr.Commit, path string) (string, error) {
	out, err := r.Output(ctx, nil, "cat-file", "blob", string(commit)+":"+path)
	if git.Exited(err, 128) {
		return "", nil
	}
	return out, err
}

// ignoredRevisions reads the commits that the project tells blame to look through.
func (r *repository) ignoredRevisions(ctx context.Context) (map[pr.Commit]bool, error) {
	text, err := r.file(ctx, r.tip, ".git-blame-ignore-revs")
	ignored := map[pr.Commit]bool{}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		id, _, _ := strings.Cut(line, "#")
		ignored[pr.Commit(strings.ToLower(strings.TrimSpace(id)))] = true
	}
	return ignored, err
}

// mergeBase returns errNoCase for unrelated histories, as when a project is imported.
func (r *repository) mergeBase(ctx context.Context, a, b pr.Commit) (pr.Commit, error) {
	out, err := r.Output(ctx, nil, "merge-base", string(a), string(b))
	if git.Exited(err, 1) {
		return "", errNoCase
	}
	return pr.Commit(strings.TrimSpace(out)), err
}

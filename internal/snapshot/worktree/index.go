package worktree

import (
	"context"
	"iter"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/git"
)

// edits are how the files on disk differ from the checkout's index. The lists are
// in the form that git reads them.
type edits struct {
	removed, written strings.Builder // paths
	replaced         strings.Builder // the blobs that the index has for those written
}

// fillIndex gives store's index what `git add --all` would give the checkout's.
// Only the files that changed are read.
func (c *Checkout) fillIndex(ctx context.Context, store git.Repo) error {
	staged, err := c.staged(ctx)
	if err != nil {
		return err
	}
	// Reading a file runs its filter, and that of Git LFS keeps a copy.
	lfs := filepath.Join(store.Dir, "lfs")
	e, err := readEdits(ctx, c.online.With("lfs.storage", lfs))
	if err != nil {
		return err
	}
	objects, err := c.objectsDir(ctx)
	if err != nil {
		return err
	}
	// The old version of a file decides whether git converts its line endings.
	borrower := store.WithEnv(`GIT_ALTERNATE_OBJECT_DIRECTORIES="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"`)
	pack := filepath.Join(store.Dir, "objects", "pack", "pack")
	if _, err := borrower.Output(ctx, strings.NewReader(e.replaced.String()), "pack-objects", "--quiet", "--window=0", pack); err != nil {
		return err
	}

	// This reads files with the checkout's settings, and writes to the store.
	adder := c.repo.WithEnv("GIT_INDEX_FILE="+filepath.Join(store.Dir, "index"), "GIT_OBJECT_DIRECTORY="+filepath.Join(store.Dir, "objects"))
	adder = adder.With("lfs.storage", lfs).With("core.safecrlf", "false").With("core.sparseCheckout", "false").With("core.splitIndex", "false")
	update := func(input string, args ...string) {
		if err == nil {
			_, err = adder.Output(ctx, strings.NewReader(input), append([]string{"update-index", "-z"}, args...)...)
		}
	}
	update(staged, "--index-info")
	update(e.removed.String(), "--force-remove", "--stdin")
	update(e.written.String(), "--add", "--remove", "--replace", "--stdin")
	return err
}

// staged lists the index. It opens the folders of a sparse one itself, since git
// would write trees in doing so.
func (c *Checkout) staged(ctx context.Context) (string, error) {
	index, err := c.repo.Output(ctx, nil, "ls-files", "--stage", "--sparse", "-z")
	if err != nil {
		return "", err
	}
	var entries strings.Builder
	for entry := range records(index) { // mode object stage\tpath
		meta, path, _ := strings.Cut(entry, "\t")
		if !strings.HasSuffix(path, "/") {
			entries.WriteString(entry + "\x00")
			continue
		}
		folder, err := c.online.Output(ctx, nil, "ls-tree", "-r", "-z", strings.Fields(meta)[1])
		if err != nil {
			return "", err
		}
		for file := range records(folder) {
			entries.WriteString(strings.Replace(file, "\t", "\t"+path, 1) + "\x00")
		}
	}
	return entries.String(), nil
}

func readEdits(ctx context.Context, repo git.Repo) (*edits, error) {
	status, err := repo.Output(ctx, nil, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	e := &edits{}
	for entry := range records(status) {
		switch entry[0] {
		case '?':
			if !strings.HasSuffix(entry, "/") { // which is another repository
				e.written.WriteString(entry[len("? "):] + "\x00")
			}
		case 'u':
			e.written.WriteString(strings.SplitN(entry, " ", 11)[10] + "\x00")
		case '1':
			e.addTracked(strings.SplitN(entry, " ", 9))
		}
	}
	return e, nil
}

// addTracked takes the fields of an ordinary entry of git status.
func (e *edits) addTracked(fields []string) {
	onDisk, stagedMode, stagedBlob, path := fields[1][1], fields[4], fields[7], fields[8]
	switch onDisk {
	case '.':
	case 'D':
		e.removed.WriteString(path + "\x00")
	default:
		e.written.WriteString(path + "\x00")
		if strings.HasPrefix(stagedMode, "100") {
			e.replaced.WriteString(stagedBlob + "\n")
		}
	}
}

func records(out string) iter.Seq[string] {
	return strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 })
}

package snapshot

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/git"
)

// lockFiles are ignored unless a pattern such as !go.sum takes one back. The
// last line keeps a folder with one of these names from hiding what it holds.
const lockFiles = `*.lock
*.lockb
*.lockfile
.terraform.lock.hcl
go.sum
go.work.sum
npm-shrinkwrap.json
package-lock.json
Package.resolved
packages.lock.json
pnpm-lock.yaml
!*/
`

// skip marks the text files that are not worth a model's reading.
func (s *Snapshot) skip(ctx context.Context) error {
	var files []*File
	var paths strings.Builder
	for _, f := range s.Files {
		// Git refuses to match a path that a checkout could not have.
		if f.Skipped == "" && path.Clean("/"+f.Path) == "/"+f.Path {
			files = append(files, f)
			paths.WriteString("./" + f.Path + "\x00") // or a leading colon would be magic
		}
	}
	if len(files) == 0 {
		return nil
	}
	if err := s.skipMarked(ctx, files, paths.String()); err != nil {
		return fmt.Errorf("apply .gitattributes: %w", err)
	}
	if err := s.skipIgnored(ctx, files, paths.String()); err != nil {
		return fmt.Errorf("apply the ignore patterns: %w", err)
	}
	return nil
}

// skipMarked applies the .gitattributes of the base branch's tip.
func (s *Snapshot) skipMarked(ctx context.Context, files []*File, paths string) error {
	dir := filepath.Join(s.scratch, "marked")
	if err := s.writeAttributes(ctx, dir); err != nil {
		return err
	}
	repo := s.repo.withEnv("GIT_WORK_TREE="+dir, "GIT_FLUSH=0")
	repo.Dir = dir
	out, err := repo.Output(ctx, strings.NewReader(paths), "check-attr", "-z", "--stdin", "linguist-generated", "diff")
	if err != nil {
		return err
	}
	answers, err := records(out, len(files), 6) // path, attribute and value, twice
	for i, answer := range answers {
		switch generated, diff := answer[2], answer[5]; {
		case generated == "set" || generated == "true":
			files[i].Skipped = "generated"
		case diff == "unset":
			files[i].Skipped = "marked binary or -diff in .gitattributes"
		}
	}
	return err
}

// writeAttributes makes a work tree with nothing but the .gitattributes files.
// Git 2.39 cannot read them from a commit, and misreads a byte order mark in an index.
func (s *Snapshot) writeAttributes(ctx context.Context, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	var found tree
	for _, e := range s.trees[s.Base] {
		if path.Base(e.path) == ".gitattributes" && e.isFile() && filepath.IsLocal(e.path) {
			found = append(found, e)
		}
	}
	return s.repo.eachBlob(ctx, found.ids(), func(i int, data []byte) error {
		name := filepath.Join(dir, found[i].path)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		return os.WriteFile(name, data, 0o600)
	})
}

// skipIgnored has git match the patterns, in an empty work tree.
func (s *Snapshot) skipIgnored(ctx context.Context, files []*File, paths string) error {
	patterns, empty := filepath.Join(s.scratch, "ignore"), filepath.Join(s.scratch, "empty")
	if err := os.WriteFile(patterns, []byte(lockFiles+strings.Join(s.ignore, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	if err := os.Mkdir(empty, 0o700); err != nil {
		return err
	}
	repo := s.repo.with("core.excludesFile", patterns).withEnv("GIT_WORK_TREE="+empty, "GIT_FLUSH=0")
	out, err := repo.Output(ctx, strings.NewReader(paths), "check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin")
	if git.Exited(err, 1) {
		return nil // nothing matched
	}
	if err != nil {
		return err
	}
	answers, err := records(out, len(files), 4) // file of patterns, line, pattern, path
	for i, answer := range answers {
		line, _ := strconv.Atoi(answer[1])
		switch pattern := answer[2]; {
		case pattern == "" || pattern[0] == '!':
		case line <= strings.Count(lockFiles, "\n"):
			files[i].Skipped = "lock file"
		default:
			files[i].Skipped = "ignored by pattern " + pattern
		}
	}
	return err
}

// records splits output into n records of as many fields as width.
func records(out string, n, width int) ([][]string, error) {
	all := fields(out)
	if len(all) != n*width {
		return nil, fmt.Errorf("git answered with %d fields for %d files", len(all), n)
	}
	return slices.Collect(slices.Chunk(all, width)), nil
}

package snapshot

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
)

// CheckPlace fails if a defect's lines do not exist, or the change does not touch their file.
// No finding would be near such a place, so a slip in a cases file would count against the reviewer.
func (p *Past) CheckPlace(ctx context.Context, change PastChange, d cases.Defect) error {
	head := change.PullRequest.Head
	if err := p.obtain(ctx, change.MergeBase, head); err != nil {
		return err
	}
	blob, err := p.blobAt(ctx, head, d.Path)
	if err != nil {
		return err
	}
	switch before, err := p.blobAt(ctx, change.MergeBase, d.Path); {
	case err != nil:
		return err
	case blob == "" && before == "":
		return fmt.Errorf("head %s has no file %q; write the defect's path as it was then, from the repository's root", head.Short(), d.Path)
	case blob == before:
		return fmt.Errorf("the change does not touch %q; check its base and head, or give the changed lines that cause the defect", d.Path)
	case blob == "": // the change deletes it
		return nil
	}
	last := max(d.Line, d.EndLine)
	return p.repo.eachObject(ctx, []string{blob}, func(_ int, content io.Reader, _ int64) error {
		// The line after the last one is allowed, as the place of code that is missing.
		reader := bufio.NewReader(content)
		for line := 1; line < last; {
			switch _, err := reader.ReadSlice('\n'); {
			case err == nil:
				line++
			case !errors.Is(err, bufio.ErrBufferFull):
				return fmt.Errorf("%q has no line %d at head %s; number the defect's lines as they were then", d.Path, last, head.Short())
			}
		}
		return nil
	})
}

// blobAt returns the id of a file's content, or nothing if the commit has no such file.
func (p *Past) blobAt(ctx context.Context, commit pr.Commit, path string) (string, error) {
	listing, err := p.repo.Output(ctx, nil, "ls-tree", "-z", string(commit), "--", ":(literal)"+path)
	meta, name, _ := strings.Cut(listing, "\t")
	if _, id, ok := strings.Cut(meta, " blob "); ok && name == path+"\x00" {
		return id, err
	}
	return "", err
}

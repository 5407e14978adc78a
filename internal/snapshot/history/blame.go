package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	// maxLookThrough is how many rounds of formatting commits blame looks through.
	maxLookThrough = 4
	// blameContext lines are blamed on each side of a line, because git does not
	// notice that a single short line has moved.
	blameContext = 3
)

type place struct {
	path string
	line int
}

// An origin is the commit that wrote a line, and the line's place in that commit.
type origin struct {
	commit pr.Commit
	place
}

// blame returns the origins of the suspects, which are lines of one file, by their number.
func (r *repository) blame(ctx context.Context, at pr.Commit, suspects []*suspect, ignored []pr.Commit) (map[int]origin, error) {
	args := []string{"blame", "--incremental", "-w", "-M", "-C"}
	for _, s := range suspects {
		args = append(args, fmt.Sprintf("-L%d,%d", max(1, s.line-blameContext), s.line+blameContext))
	}
	for _, id := range ignored {
		args = append(args, "--ignore-rev="+string(id))
	}
	out, err := r.Output(ctx, nil, append(args, string(at), "--", suspects[0].path)...)
	if err != nil {
		return nil, err
	}

	// An entry starts with "COMMIT ORIGINAL-LINE LINE COUNT", and ends with "filename PATH".
	origins := map[int]origin{}
	header := ""
	for text := range strings.SplitSeq(out, "\n") {
		if header == "" {
			header = text
		}
		path, ok := strings.CutPrefix(text, "filename ")
		if !ok {
			continue
		}
		var id pr.Commit
		var original, first, count int
		if _, err := fmt.Sscan(header, &id, &original, &first, &count); err != nil {
			return nil, fmt.Errorf("git blame printed %q: %w", header, err)
		}
		for i := range count {
			origins[first+i] = origin{id, place{unquote(path), original + i}}
		}
		header = ""
	}
	return origins, nil
}

// blame sets the origin of the suspects of one file, looking through commits that only
// laid them out anew. A line that such a commit added is left without an origin.
func (s *search) blame(ctx context.Context, at pr.Commit, suspects []*suspect) error {
	var ignored []pr.Commit
	for round := 0; round <= maxLookThrough && len(suspects) > 0; round++ {
		origins, err := s.repo.blame(ctx, at, suspects, ignored)
		if err != nil {
			return err
		}
		var again []*suspect
		diffs := map[origin]diff{}
		known := len(ignored)
		for _, sus := range suspects {
			from := origins[sus.line]
			if slices.Contains(ignored[:known], from.commit) {
				continue
			}
			formatted, err := s.onlyFormatted(ctx, from, sus.code, diffs)
			if err != nil {
				return err
			}
			if formatted {
				again, ignored = append(again, sus), append(ignored, from.commit)
			} else {
				sus.origin = from
			}
		}
		suspects = again
	}
	return nil
}

// onlyFormatted reports whether the commit that a line is blamed on left its meaning
// alone. diffs keeps what was read for other lines.
func (s *search) onlyFormatted(ctx context.Context, from origin, text code, diffs map[origin]diff) (bool, error) {
	c := s.log.commits[from.commit]
	if c == nil || len(c.parents) == 0 {
		return false, nil
	}
	if s.ignored[c.id] || saysFormatting.Get().MatchString(c.subject) {
		return true, nil
	}
	from.line = 0
	d, ok := diffs[from]
	if !ok {
		var err error
		if d, err = s.repo.diff(ctx, c.parents[0], c.id, from.path); err != nil {
			return false, err
		}
		diffs[from] = d
	}
	return text.isAmong(d.code(opRemove)) || d.size() > 0 && d.onlyLaysOut(), nil
}

package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	// maxLookThrough is how many rounds of formatting commits blame looks through.
	maxLookThrough = 4
	// blameContext lines are blamed on each side of a line, because git does not
	// notice that a single short line has moved.
	blameContext = 3
	// indexTimePerCommit is a rough cost of the index that makes blame faster.
	indexTimePerCommit = 50 * time.Microsecond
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
func (r *repository) blame(ctx context.Context, at pr.Commit, suspects []*suspect, options []string) (map[int]origin, error) {
	args := append([]string{"blame", "--incremental", "-w", "-M"}, options...)
	for _, s := range suspects {
		args = append(args, fmt.Sprintf("-L%d,%d", max(1, s.line-blameContext), s.line+blameContext))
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
// moved them or laid them out anew. A line that a formatting commit added gets no origin.
func (s *search) blame(ctx context.Context, at pr.Commit, suspects []*suspect) error {
	var options []string
	diffs := map[origin]diff{}
	for round := 0; round <= maxLookThrough && len(suspects) > 0; round++ {
		origins, err := s.timedBlame(ctx, at, suspects, options)
		if err != nil {
			return err
		}
		used := options
		// Following lines between files is slow, so only the later rounds do it.
		if round == 0 {
			options = []string{"-C"}
		}
		var again []*suspect
		for _, sus := range suspects {
			from := origins[sus.line]
			ignore := "--ignore-rev=" + string(from.commit)
			switch did, err := s.roleOf(ctx, from, sus.code, diffs); {
			case err != nil:
				return err
			case slices.Contains(used, ignore):
			case did == formatted:
				again, options = append(again, sus), append(options, ignore)
			case did == moved && round == 0:
				again = append(again, sus)
			default:
				sus.origin = from
			}
		}
		suspects = again
	}
	return nil
}

// timedBlame indexes the history once blame has taken about as long as indexing will.
// A short search is faster without an index, and the results are the same.
func (s *search) timedBlame(ctx context.Context, at pr.Commit, suspects []*suspect, options []string) (map[int]origin, error) {
	if !s.log.isWhole() {
		// An index would cover the older commits too. Blame can stop where they start.
		return s.repo.blame(ctx, at, suspects, append([]string{fmt.Sprintf("--max-age=%d", s.log.oldest.Unix())}, options...))
	}
	if !s.indexed && s.blaming > time.Second+time.Duration(len(s.log.commits))*indexTimePerCommit {
		s.indexed = true
		if err := s.repo.index(ctx); err != nil {
			return nil, err
		}
	}
	start := time.Now()
	defer func() { s.blaming += time.Since(start) }()
	return s.repo.blame(ctx, at, suspects, options)
}

// A role is what a commit did to a line that is blamed on it.
type role int

const (
	wrote role = iota
	formatted
	moved // from another file
)

// roleOf reads the commit that a line is blamed on. diffs keeps what was read for other lines.
func (s *search) roleOf(ctx context.Context, from origin, text code, diffs map[origin]diff) (role, error) {
	c := s.log.commits[from.commit]
	if c == nil || len(c.parents) == 0 {
		return wrote, nil
	}
	if s.ignored[c.id] || saysFormatting.Get().MatchString(c.subject) {
		return formatted, nil
	}
	read := func(path string) (diff, error) {
		key := origin{c.id, place{path: path}}
		if d, ok := diffs[key]; ok {
			return d, nil
		}
		d, err := s.repo.diff(ctx, c.parents[0], c.id, path)
		if diffs[key] = d; errors.Is(err, errNoCase) {
			return nil, nil // too large to tell
		}
		return d, err
	}
	inFile, err := read(from.path)
	if err != nil || inFile.removes(text) || inFile.size() > 0 && inFile.onlyLaysOut() {
		return formatted, err
	}
	whole, err := read(".")
	if whole.removes(text) {
		return moved, err
	}
	return wrote, err
}

package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// These bound the memory that a history takes.
const (
	maxCommits     = 200_000
	maxMessageSize = 8 << 10
)

type commit struct {
	id                  pr.Commit
	parents             []pr.Commit // none for a root, or at the boundary of a shallow clone
	author              string
	authored, committed time.Time
	subject, body       string
	change              *change // that brought it in
}

// A change is what was reviewed as one: a merged branch, or one commit that was
// squashed, rebased or pushed.
type change struct {
	landing *commit   // the merge, or the one commit
	branch  []*commit // what the merge brought in, from the head back
	order   int       // a later change has a greater one
	head    pr.Commit

	// These are set when a defect is traced to the change.
	base  pr.Commit
	patch pr.Digest // of its production code; a backport has the same
}

func (c *change) size() int { return 1 + len(c.branch) }

// title is that of the pull request, as far as the history has it.
func (c *change) title() string {
	if len(c.branch) == 0 || !mergeSubject.Get().MatchString(c.landing.subject) {
		return c.landing.subject
	}
	if title := firstLine(c.landing.body); title != "" && isPullRequestMerge(c.landing) {
		return title
	}
	return c.branch[len(c.branch)-1].subject
}

// A log is a history, divided into changes.
type log struct {
	commits map[pr.Commit]*commit
	changes []*change       // the newest comes first
	numbers map[int]*change // by pull request
	oldest  time.Time       // of the commits
}

// isWhole reports whether the log goes back to the start of the history.
func (l *log) isWhole() bool {
	return len(l.changes) > 0 && len(l.changes[len(l.changes)-1].landing.parents) == 0
}

func (r *repository) log(ctx context.Context, since time.Time) (*log, error) {
	args := []string{"log", "-z", "--format=%H%n%P%n%at%n%ct%n%ae%n%s%n%b", "--max-count=" + strconv.Itoa(maxCommits)}
	if since.Unix() > 0 {
		args = append(args, fmt.Sprintf("--max-age=%d", since.Unix()))
	}
	l := &log{commits: map[pr.Commit]*commit{}, numbers: map[int]*change{}}
	if err := r.Stream(ctx, nil, l.read, append(args, string(r.tip), "--")...); err != nil {
		return nil, err
	}
	l.divide(r.tip)
	slices.Reverse(l.changes)
	return l, nil
}

func (l *log) read(out *bufio.Reader) error {
	for {
		record, err := out.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		record = strings.TrimSuffix(record, "\x00")
		if len(record) > maxMessageSize {
			record = record[:maxMessageSize] + "\n" // a copy, so that the rest is freed
		}
		var fields [7]string
		copy(fields[:], strings.SplitN(record, "\n", len(fields)))
		c := &commit{
			id: pr.Commit(fields[0]), authored: unixTime(fields[2]), committed: unixTime(fields[3]),
			author: fields[4], subject: fields[5], body: fields[6],
		}
		for parent := range strings.FieldsSeq(fields[1]) {
			c.parents = append(c.parents, pr.Commit(parent))
		}
		if len(l.commits) == 0 || c.committed.Before(l.oldest) {
			l.oldest = c.committed
		}
		l.commits[c.id] = c
	}
}

func unixTime(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64) // git prints nothing for a broken date
	return time.Unix(seconds, 0)
}

// line returns tip and its first parents, as far back as they belong to no change.
func (l *log) line(tip pr.Commit) []*commit {
	var line []*commit
	for c := l.commits[tip]; c != nil && c.change == nil; c = l.commits[c.parents[0]] {
		line = append(line, c)
		if len(c.parents) == 0 {
			break
		}
	}
	return line
}

// divide makes changes of a main line of development, from the oldest on.
func (l *log) divide(tip pr.Commit) {
	for _, c := range slices.Backward(l.line(tip)) {
		next := &change{landing: c, head: c.id}
		if len(c.parents) == 2 && !l.mergesMainLine(c) {
			next.head, next.branch = c.parents[1], l.claim(c.parents[1], next)
		} else if len(c.parents) > 1 {
			for _, parent := range c.parents[1:] {
				l.divide(parent)
			}
		}
		c.change, next.order = next, len(l.changes)
		l.changes = append(l.changes, next)
		if number, ok := pullRequestNumber(c); ok {
			l.numbers[number] = next
		}
	}
}

// mergesMainLine reports whether a merge brings in many changes and not one. It does so
// after `git pull`, or when a development branch is released.
func (l *log) mergesMainLine(merge *commit) bool {
	landed := 0
	for _, c := range l.line(merge.parents[1]) {
		if _, ok := pullRequestNumber(c); ok {
			landed++
		}
	}
	if isPullRequestMerge(merge) {
		return landed > 1 // one may be a contribution to the pull request's branch
	}
	return landed > 0 || mainLineMerge.Get().MatchString(merge.subject)
}

// claim gives a change the commits that head reaches and that no earlier change has.
func (l *log) claim(head pr.Commit, owner *change) []*commit {
	var claimed []*commit
	for queue := []pr.Commit{head}; len(queue) > 0; queue = queue[1:] {
		if c := l.commits[queue[0]]; c != nil && c.change == nil {
			c.change = owner
			claimed, queue = append(claimed, c), append(queue, c.parents...)
		}
	}
	return claimed
}

// changeOf returns nil for a commit that is older than the history that was read.
func (l *log) changeOf(id pr.Commit) *change {
	if c := l.commits[id]; c != nil {
		return c.change
	}
	return nil
}

// resolve returns the change that a message names by a commit or as #12, if there is one.
func (l *log) resolve(reference string) *change {
	if digits, ok := strings.CutPrefix(reference, "#"); ok {
		number, _ := strconv.Atoi(digits)
		return l.numbers[number]
	}
	if c := l.changeOf(pr.Commit(reference)); c != nil {
		return c
	}
	var found *change
	for id, c := range l.commits {
		if strings.HasPrefix(string(id), reference) {
			if found != nil {
				return nil // ambiguous
			}
			found = c.change
		}
	}
	return found
}

package history

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A fix that names no cause must be small and in one file, or most of its lines are not about the defect.
const (
	maxFixLines        = 30 // of production code, added and removed
	maxNamedFixLines   = 150
	maxAddedLines      = 8 // of code, in a fix that removes nothing
	maxEditedTestLines = 2 // that it may replace, however few it adds
	maxFixCommits      = 5 // in a branch whose title or tests speak for its commits
)

// A revert that does not say what went wrong must be small and prompt. Others are more
// often a change of mind.
const (
	maxBareRevertLines = 20
	maxBareRevertAge   = 14 * 24 * time.Hour
)

// A fix is a commit that says that it mends a defect. Its diff is against its first parent.
type fix struct {
	commit    *commit
	subject   string
	reverts   bool
	explained bool     // a revert says what went wrong
	cause     *change  // that the message names, if any
	paths     []string // that it touches
}

// fixesIn returns the fixes that each change holds.
func (s *search) fixesIn(ctx context.Context, changes []*change) (map[*change][]*fix, error) {
	fixes := map[*change][]*fix{}
	var all []*fix
	var commits []*commit
	for _, c := range changes {
		fixes[c] = s.fixesOf(c)
		for _, f := range fixes[c] {
			all, commits = append(all, f), append(commits, f.commit)
		}
	}
	paths, err := s.repo.touched(ctx, commits)
	for _, f := range all {
		f.paths = paths[f.commit.id]
	}
	return fixes, err
}

// fixesOf reads the messages of a change. A short branch is judged as a whole if its
// title says that it is a fix, since its test is often in a commit of its own.
func (s *search) fixesOf(c *change) []*fix {
	var fixes []*fix
	for _, member := range append([]*commit{c.landing}, c.branch...) {
		if len(member.parents) != 1 {
			continue
		}
		if f := s.newFix(member, member.subject, member.body); f != nil {
			fixes = append(fixes, f)
		}
	}
	if len(fixes) == 0 && len(c.branch) > 0 && len(c.branch) <= maxFixCommits {
		if f := s.newFix(c.landing, c.title(), c.landing.body); f != nil {
			fixes = append(fixes, f)
		}
	}
	return fixes
}

func (s *search) newFix(c *commit, subject, body string) *fix {
	said := readClaim(subject, body)
	f := &fix{commit: c, subject: subject, reverts: said.reverts, explained: said.explained}
	if said.cause != "" {
		f.cause = s.log.resolve(said.cause)
	}
	// A number that names no pull request may be an issue's. A commit that is not in
	// this history is still the cause, so no other may be blamed.
	if f.cause == nil && (!said.fixes || said.cause != "" && !strings.HasPrefix(said.cause, "#")) {
		return nil
	}
	return f
}

// since returns the time from a change to the fix.
func (f *fix) since(c *change) time.Duration { return f.commit.committed.Sub(c.landing.committed) }

// seemsChangeOfMind judges a revert that gives no reason. It is one if it is large or late, if it ends
// a trial, if a test asked for what it takes out, or if that is a feature and it restores no earlier code.
func (f *fix) seemsChangeOfMind(whole diff) bool {
	title, reverted := f.cause.title(), whole.production()
	withdraws := len(reverted.code(opAdd)) == 0 && (saysFeature.Get().MatchString(title) || saysNoDefect.Get().MatchString(title))
	return withdraws || whole.testLines(opRemove) > 0 || saysTrial.Get().MatchString(title) ||
		reverted.size() > maxBareRevertLines || f.since(f.cause) > maxBareRevertAge
}

// evidence says why the fix leads to its case.
func (f *fix) evidence() string {
	switch {
	case f.reverts:
		return "the change was reverted"
	case f.cause != nil:
		return "the fix names this change as the cause"
	}
	return "a small fix with a test changes these lines"
}

// inShortBranch reports whether the fix is one of a few commits that were merged together.
func (f *fix) inShortBranch() bool {
	c := f.commit.change
	return f.commit != c.landing && len(c.branch) > 1 && len(c.branch) <= maxFixCommits
}

// isPromising judges a fix by its paths alone, which saves reading most diffs.
func (f *fix) isPromising() bool {
	production := 0
	for _, path := range f.paths {
		if isProduction(path) {
			production++
		}
	}
	if production == 0 || f.cause != nil {
		return production > 0
	}
	mayHoldTest := func(path string) bool {
		return isTest(path) || strings.HasSuffix(path, ".rs") || strings.HasSuffix(path, ".zig")
	}
	return production == 1 && (f.inShortBranch() || slices.ContainsFunc(f.paths, mayHoldTest))
}

// readFix returns what a fix does to production code, if it is small and tested enough.
func (s *search) readFix(ctx context.Context, f *fix) (diff, error) {
	if !f.isPromising() {
		return nil, errNoCase
	}
	whole, err := s.repo.diff(ctx, f.commit.parents[0], f.commit.id)
	if err != nil {
		return nil, err
	}
	d := whole.production()
	switch {
	case f.reverts && !f.explained && f.seemsChangeOfMind(whole):
		return nil, errNoCase
	case f.reverts && d.size() <= maxChangeLines, f.cause != nil && d.size() <= maxNamedFixLines:
		return d, nil
	case f.cause != nil || d.size() > maxFixLines:
		return nil, errNoCase
	}
	if merge := f.commit.change.landing; whole.testLines(opAdd) == 0 && f.inShortBranch() {
		if whole, err = s.repo.diff(ctx, merge.parents[0], merge.id); err != nil {
			return nil, err
		}
	}
	if !addsTest(whole) {
		return nil, errNoCase
	}
	return d, nil
}

// addsTest reports whether a fix tests something new. One that mostly rewrites tests
// changes what was intended, or mends the tests themselves.
func addsTest(whole diff) bool {
	added, removed := whole.testLines(opAdd), whole.testLines(opRemove)
	return added > 0 && (removed <= maxEditedTestLines || added > 2*removed)
}

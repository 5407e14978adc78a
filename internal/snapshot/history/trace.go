package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/spec/cases"
)

const (
	// A larger change is too large to review, or is the import of a tree.
	maxChangeFiles = 50
	maxChangeLines = 1500 // of production code, added and removed

	// maxGap is the distance at which two suspect lines are separate places.
	maxGap = 10
	// rebaseTime is the longest that a forge takes to rebase the commits of one branch.
	rebaseTime = time.Minute
)

// errNoCase says that a fix leads to no case that can be trusted.
var errNoCase = errors.New("no case")

// trace returns the change whose defect a fix mends, and the defect.
func (s *search) trace(ctx context.Context, f *fix) (*change, cases.Defect, error) {
	mended, err := s.readFix(ctx, f)
	if err != nil {
		return nil, cases.Defect{}, err
	}
	culprit, suspects, err := s.accuse(ctx, f, mended)
	if err != nil {
		return nil, cases.Defect{}, err
	}
	changed, err := s.readChange(ctx, culprit)
	if err != nil {
		return nil, cases.Defect{}, err
	}
	if f.reverts {
		if err := s.checkNotReapplied(ctx, f, mended); err != nil {
			return nil, cases.Defect{}, err
		}
	}
	a := accusation{fix: f, mended: mended, culprit: culprit, changed: changed, suspects: suspects}
	if a.places, err = s.locate(ctx, culprit, changed, suspects); err != nil {
		return nil, cases.Defect{}, err
	}
	if f.cause == nil {
		if err := s.prove(ctx, a); err != nil {
			return nil, cases.Defect{}, err
		}
	} else if len(a.places) == 0 {
		a.places = a.restored()
	}
	defect, err := s.defectAt(ctx, culprit, a.places)
	defect.FixedBy, defect.FixSubject, defect.Why = f.commit.id, plain(f.subject, maxSubjectLength), f.evidence()
	defect.Description = defect.FixSubject
	return culprit, defect, err
}

// accuse returns the change that a fix points to, and the suspects that it wrote.
func (s *search) accuse(ctx context.Context, f *fix, mended diff) (*change, []*suspect, error) {
	before := f.commit.parents[0]
	files, err := s.suspects(ctx, before, mended)
	if err != nil {
		return nil, nil, err
	}
	all := slices.Concat(files...)
	if len(all) == 0 || len(files) > maxChangeFiles || f.cause == nil && !isFocused(all, mended) {
		return nil, nil, errNoCase
	}
	for _, suspects := range files {
		if err := s.blame(ctx, before, suspects); err != nil {
			return nil, nil, err
		}
	}
	culprit := cmp.Or(f.cause, s.latest(all))
	if culprit == nil || !landedBefore(culprit, f.commit) {
		return nil, nil, errNoCase
	}
	own := slices.DeleteFunc(slices.Clone(all), func(sus *suspect) bool { return s.log.changeOf(sus.origin.commit) != culprit })
	if f.cause != nil {
		return culprit, own, nil
	}
	needed := (len(all) + 1) / 2
	if !all[0].replaced {
		needed = len(all) // what is missing belongs to a change only if it wrote the code on every side
	}
	if len(own) < needed || !explain(own, mended) || f.since(culprit) > maxDefectAge {
		return nil, nil, errNoCase
	}
	return culprit, own, nil
}

// isFocused reports whether a fix says enough about where its defect is.
func isFocused(suspects []*suspect, mended diff) bool {
	if suspects[0].replaced {
		return explain(suspects, mended)
	}
	return len(suspects) >= 2 && len(mended.code(opAdd)) <= maxAddedLines
}

// latest returns the last of the changes that wrote the suspects, if any is known.
func (s *search) latest(suspects []*suspect) *change {
	var latest *change
	for _, sus := range suspects {
		if c := s.log.changeOf(sus.origin.commit); c != nil && (latest == nil || c.order > latest.order) {
			latest = c
		}
	}
	return latest
}

// landedBefore reports whether a change had landed when a fix was made. It had not if
// the two are of one branch. Of a rebased branch, only this trace is left: its commits
// were committed together, after their author had written them all.
func landedBefore(c *change, fix *commit) bool {
	rebasedTogether := c.landing.author == fix.author && fix.authored.Before(c.landing.committed) &&
		fix.committed.Sub(c.landing.committed).Abs() <= rebaseTime
	return c.order < fix.change.order && !rebasedTogether
}

// readChange returns what a change does to production code, if it could be reviewed.
func (s *search) readChange(ctx context.Context, c *change) (diff, error) {
	parents := c.landing.parents
	switch {
	case len(parents) == 1 && !namesReverted.Get().MatchString(c.landing.body):
		c.base = parents[0]
	case len(c.branch) > 0:
		var err error
		if c.base, err = s.repo.mergeBase(ctx, parents[0], c.head); err != nil {
			return nil, err
		}
	default: // a root, a shallow clone's boundary, a revert, or a merge of main lines
		return nil, errNoCase
	}
	whole, err := s.repo.diff(ctx, c.base, c.head)
	if err != nil {
		return nil, err
	}
	d := whole.production()
	if len(whole) > maxChangeFiles || d.size() > maxChangeLines || saysImport.Get().MatchString(c.title()) {
		return nil, errNoCase
	}
	c.patch = d.digest()
	return d, nil
}

// checkNotReapplied returns errNoCase if what a revert took out came back unchanged.
func (s *search) checkNotReapplied(ctx context.Context, revert *fix, reverted diff) error {
	title := strings.TrimSpace(squashedSubject.Get().ReplaceAllString(revert.cause.title(), ""))
	for _, later := range s.log.changes {
		if later == revert.commit.change {
			break
		}
		mentions := strings.Contains(later.title(), title) || strings.Contains(later.landing.body, string(revert.commit.id))
		if !mentions || len(later.landing.parents) == 0 {
			continue
		}
		again, err := s.repo.diff(ctx, later.landing.parents[0], later.landing.id)
		if err != nil {
			return err
		}
		if slices.EqualFunc(again.production().code(opAdd), reverted.code(opRemove), slices.Equal) {
			return errNoCase
		}
	}
	return nil
}

// locate returns the places of the suspects among the lines that a change adds.
func (s *search) locate(ctx context.Context, c *change, changed diff, suspects []*suspect) ([]place, error) {
	added := map[place]bool{}
	byCode := map[string][]place{}
	for _, f := range changed {
		for _, l := range f.lines {
			if l.op == opAdd {
				p, text := place{f.newPath, l.after}, parseCode(l.text).String()
				added[p], byCode[text] = true, append(byCode[text], p)
			}
		}
	}
	var places []place
	since := map[origin]diff{} // what the rest of the branch did to a file
	for _, sus := range suspects {
		key := origin{sus.origin.commit, place{path: sus.origin.path}}
		if _, ok := since[key]; !ok && key.commit != c.head {
			d, err := s.repo.diff(ctx, key.commit, c.head, key.path)
			if err != nil {
				return nil, err
			}
			since[key] = d
		}
		if p := since[key].follow(sus.origin.place); added[p] {
			places = append(places, p)
		} else if same := byCode[sus.code.String()]; len(same) == 1 { // the branch moved it
			places = append(places, same[0])
		}
	}
	return places, nil
}

// defectAt makes one defect of the largest group of places that lie close together.
func (s *search) defectAt(ctx context.Context, c *change, places []place) (cases.Defect, error) {
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.line, b.line)) })
	var group []place
	start := 0
	for i, p := range places {
		if i > 0 && (p.path != places[i-1].path || p.line-places[i-1].line > maxGap) {
			start = i
		}
		if i+1-start > len(group) {
			group = places[start : i+1]
		}
	}
	if len(group) == 0 {
		return cases.Defect{}, errNoCase
	}
	first, last := group[0], group[len(group)-1]
	text, err := s.repo.file(ctx, c.head, first.path)
	if err != nil {
		return cases.Defect{}, err
	}
	if isGenerated(text) {
		return cases.Defect{}, errNoCase
	}
	return cases.Defect{Path: first.path, Line: first.line, EndLine: last.line}, nil
}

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
	if f.cause == nil && inherited(suspects, changed) {
		return nil, cases.Defect{}, errNoCase
	}
	places, err := s.locate(ctx, culprit, changed, suspects)
	if err != nil {
		return nil, cases.Defect{}, err
	}
	if len(places) == 0 && f.cause != nil {
		places = restored(changed, mended)
	}
	defect, err := s.defectAt(ctx, culprit, places)
	defect.FixedBy, defect.FixSubject, defect.Why = f.commit.id, plain(f.subject, maxSubjectLength), f.evidence()
	defect.Description = defect.FixSubject
	return culprit, defect, err
}

// accuse returns the change that a fix points to, and the suspects that it wrote.
func (s *search) accuse(ctx context.Context, f *fix, mended diff) (*change, []*suspect, error) {
	files := mended.suspects()
	if len(files) == 0 || len(files) > maxChangeFiles {
		return nil, nil, errNoCase
	}
	onlyAdds := files[0][0].faulty == nil
	if f.cause == nil && onlyAdds && len(mended.code(opAdd)) > maxAddedLines {
		return nil, nil, errNoCase
	}
	for _, suspects := range files {
		if err := s.blame(ctx, f.commit.parents[0], suspects); err != nil {
			return nil, nil, err
		}
	}
	all := slices.Concat(files...)
	byChange := map[*change][]*suspect{}
	var latest *change
	for _, sus := range all {
		if c := s.log.commits[sus.origin.commit]; c != nil && c.change != nil {
			byChange[c.change] = append(byChange[c.change], sus)
			if latest == nil || c.change.order > latest.order {
				latest = c.change
			}
		}
	}
	culprit := cmp.Or(f.cause, latest)
	if culprit == nil || !landedBefore(culprit, f.commit) {
		return nil, nil, errNoCase
	}
	// What is missing belongs to a change only if it wrote the code on every side.
	own := byChange[culprit]
	if f.cause == nil && (2*len(own) < len(all) || onlyAdds && (len(own) < len(all) || len(own) < 2)) {
		return nil, nil, errNoCase
	}
	return culprit, own, nil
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
	return d, nil
}

// checkNotReapplied returns errNoCase if what a revert took out came back unchanged.
func (s *search) checkNotReapplied(ctx context.Context, revert *fix, reverted diff) error {
	title := strings.TrimSpace(squashedSubject.Get().ReplaceAllString(revert.cause.title(), ""))
	for _, later := range s.log.changes {
		if later == revert.commit.change {
			break
		}
		if !strings.Contains(later.title(), title) && !strings.Contains(later.landing.body, string(revert.commit.id)) {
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

// inherited reports whether what the fix replaced was there before the change, which
// then only moved it or edited another part of its line.
func inherited(suspects []*suspect, changed diff) bool {
	removed := changed.code(opRemove)
	old := 0
	for _, sus := range suspects {
		if sus.faulty != nil && sus.faulty.within(removed) || sus.code.isAmong(removed) {
			old++
		}
	}
	return 2*old >= len(suspects)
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

// restored returns the places at which a change removed code that a fix puts back.
func restored(changed, mended diff) []place {
	added := mended.code(opAdd)
	var places []place
	for _, f := range changed {
		all := f.lines
		for _, l := range all {
			if l.op == opRemove && f.newPath != "" && parseCode(l.text).isAmong(added) {
				last := all[len(all)-1]
				if last.op == opRemove {
					last.after-- // the file ends before it
				}
				places = append(places, place{f.newPath, max(1, min(l.after, last.after))})
			}
		}
	}
	return places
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

package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A Citation is a finding, with the number of the run that it names as its proof, or 0.
type Citation struct {
	pr.Claim

	Run int
}

// Objections says which citations cannot hold, as far as that is known without running more.
func (s *Session) Objections(all []Citation) []string {
	var objections []string
	for _, c := range all {
		if c.Run == 0 {
			continue
		}
		if _, err := s.cited(c, all); err != nil && !slices.Contains(objections, err.Error()) {
			objections = append(objections, err.Error())
		}
	}
	return objections
}

// Judge ends the session, once the context of its runs has ended. It returns the proof
// of each citation, or nil where there is none. The proofs are not masked.
func (s *Session) Judge(ctx context.Context, all []Citation) []*pr.Proof {
	for _, r := range s.runs {
		<-r.done
	}
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	proofs := make([]*pr.Proof, len(all))
	for i, c := range all {
		r, err := s.cited(c, all)
		if err != nil {
			continue
		}
		if control, ok := s.control(ctx, r, c.Claim); ok {
			output := cmp.Or(outputOf(r.failures), r.report.Head)
			proofs[i] = &pr.Proof{Path: r.Path, Content: r.Content, Command: r.Command, Output: output, PassedOn: control}
		}
	}
	return proofs
}

// cited returns the run that c names, unless it cannot prove c.
func (s *Session) cited(c Citation, all []Citation) (*Run, error) {
	r, err := s.Find(c.Run)
	if err != nil {
		return nil, err
	}
	report, err := r.result()
	others := slices.DeleteFunc(slices.Clone(all), func(other Citation) bool { return other.Run != c.Run })
	switch {
	case errors.Is(err, ErrRunning):
		return nil, fmt.Errorf("run %d is still going", c.Run)
	case err != nil || report.Result == Nothing:
		return nil, fmt.Errorf("run %d proves nothing", c.Run)
	case len(others) > 1: // nothing tells which of them the test is about
		return nil, fmt.Errorf("several findings name run %d, and a run can prove only one", c.Run)
	case report.Result == Regression && s.snap.File(c.Path) == nil:
		return nil, fmt.Errorf("run %d shows a regression, so its finding belongs on the changed line that causes it", c.Run)
	case report.Result == NewCode:
		if _, ok := s.exact(c.Claim); !ok {
			return nil, fmt.Errorf("run %d did not pass on the base, so its finding needs a `suggestion` for exactly the lines of its `quote`, "+
				"which include a line that this change adds", c.Run)
		}
	}
	return r, nil
}

// control returns the version of the code on which the run's test passes, if that ties it to c.
func (s *Session) control(ctx context.Context, r *Run, c pr.Claim) (pr.Control, bool) {
	if r.report.Result == Regression {
		return pr.OnBase, s.concerns(ctx, r, c.Path)
	}
	fix, _ := s.exact(c)
	text, err := s.snap.Read(ctx, pr.HeadSide, fix.anchor.Path)
	text, ok := textfile.ReplaceLines(text, fix.anchor.Start.Head, fix.anchor.End.Head, fix.code)
	if err != nil || !ok {
		return "", false
	}
	outcome, err := s.try(ctx, r, pr.HeadSide, map[string]string{fix.anchor.Path: text})
	return pr.OnSuggestion, err == nil && r.passes(outcome)
}

// concerns reports whether a regression may be due to a changed file. It is not if the
// test fails just the same with the file as it was on the base.
func (s *Session) concerns(ctx context.Context, r *Run, path string) bool {
	if len(s.snap.Files) == 1 {
		return true
	}
	f := s.snap.File(path)
	// A file that the change adds has no text on the base, so it is emptied.
	before := s.snap.Text(ctx, f, pr.BaseSide)
	outcome, err := s.try(ctx, r, pr.HeadSide, map[string]string{f.Path: before})
	return err == nil && !r.failsAlike(outcome)
}

// A replacement is a suggestion, as it will be posted, and the lines that it replaces.
type replacement struct {
	anchor pr.Anchor
	code   string
}

// exact returns the claim's suggestion, if it is certain which new lines it replaces.
func (s *Session) exact(c pr.Claim) (replacement, bool) {
	c, place, err := s.snap.Interpret(c)
	if err != nil || c.Suggestion == nil || !place.Exact || secret.IsMasked(*c.Suggestion) || !isNew(place) {
		return replacement{}, false
	}
	return replacement{place.Anchor, *c.Suggestion}, true
}

func isNew(place snapshot.Placement) bool {
	return place.Anchor.Side == pr.HeadSide && slices.ContainsFunc(place.Lines, func(l pr.Line) bool { return l.Base == 0 })
}

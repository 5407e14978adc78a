package edit

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// Restore returns the content with some dropped or withheld findings back in the review.
// No number changes.
func Restore(before pr.Content, numbers []int) (pr.Content, error) {
	c, stillOpen := clone(before), maps.Collect(before.StillOpen())
	for _, n := range numbers {
		earlier, isEarlier := stillOpen[n]
		switch {
		case isEarlier:
			restoreEarlier(&c, earlier.Finding)
		case n < 1 || n > len(c.Findings):
			return pr.Content{}, noFinding(n)
		case before.Findings[n-1].Repeat && before.Findings[n-1].Dropped:
			restoreEarlier(&c, c.Findings[n-1].ID)
		case c.Findings[n-1].Placement == pr.Withheld:
			restore(&c.Findings[n-1])
		}
	}
	return reckon(before, c), nil
}

func restore(f *pr.Finding) {
	f.Dropped, f.Rejected, f.Repeat, f.Restored = false, false, false, !f.Own
	f.Muted, f.WhyUnmuted = false, ""
	switch f.Placement, f.Why = pr.InSummary, ""; {
	case f.Outdated:
		f.Why = "written for an earlier commit"
	case f.Unshown:
		f.Why = "its file's diff is too large for the forge to show"
	case f.Anchor != nil:
		f.Placement = pr.Inline
	}
}

// restoreEarlier undoes dropEarlier.
func restoreEarlier(c *pr.Content, id pr.Digest) {
	for i, f := range c.Earlier {
		if f.Finding == id {
			c.Earlier[i].Dropped = false
		}
	}
	for i, f := range c.Findings {
		if f.ID == id && f.Repeat && f.Dropped {
			c.Findings[i].Dropped, c.Findings[i].Why = false, "a finding on this code was posted before"
		}
	}
}

// maxUndo is how many changes of a draft can be taken back.
const maxUndo = 20

// Change returns the draft with new content, and with what Undo needs to take that back.
func Change(d pr.Draft, c pr.Content) pr.Draft {
	r := pr.Revision{
		Count: len(d.Findings), Changed: map[int]pr.Finding{}, Earlier: d.Earlier,
		Summary: d.Summary, OriginalSummary: d.OriginalSummary, Note: d.Note,
		Verdict: d.Verdict, OwnVerdict: d.OwnVerdict, Refused: d.Refused,
	}
	for i, f := range d.Findings {
		if i >= len(c.Findings) || !reflect.DeepEqual(f, c.Findings[i]) {
			r.Changed[i] = f
		}
	}
	d.Content, d.Undo = c, append(slices.Clone(d.Undo[max(0, len(d.Undo)-maxUndo+1):]), r)
	return d
}

// Undo returns the draft as it was before its last Change.
func Undo(d pr.Draft) (pr.Draft, error) {
	if len(d.Undo) == 0 {
		return d, errors.New("this draft has no change to undo")
	}
	r := d.Undo[len(d.Undo)-1]
	findings := make([]pr.Finding, r.Count)
	copy(findings, d.Findings)
	for i := range findings {
		if f, ok := r.Changed[i]; ok {
			findings[i] = f
		}
	}
	d.Findings, d.Earlier, d.Undo = findings, r.Earlier, d.Undo[:len(d.Undo)-1]
	d.Summary, d.OriginalSummary, d.Note = r.Summary, r.OriginalSummary, r.Note
	d.Verdict, d.OwnVerdict, d.Refused = r.Verdict, r.OwnVerdict, r.Refused
	d.Content = rescore(d.Content)
	return d, nil
}

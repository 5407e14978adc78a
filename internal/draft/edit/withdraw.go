package edit

import (
	"slices"

	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/pr"
)

// Withdraw takes a posted finding out of a later draft, once the user has conceded it.
// Undo does not bring it back, since the author has been told.
func Withdraw(d pr.Draft, withdrawn pr.Finding) pr.Draft {
	before := d.Content
	d.Content, d.Undo = clone(before), slices.Clone(d.Undo)
	dropEarlier(&d.Content, withdrawn.ID)
	for i, f := range d.Findings {
		if f.ID == withdrawn.ID {
			f.Placement, f.Why = pr.Withheld, "you withdrew it"
			f.Rejected, f.Repeat, f.Dropped = true, false, false
			d.Findings[i] = f
		}
	}
	for i, revision := range d.Undo {
		undone := clone(pr.Content{Earlier: revision.Earlier})
		dropEarlier(&undone, withdrawn.ID)
		d.Undo[i].Earlier = undone.Earlier
	}
	d.Content = verdict.AfterWithdrawal(before, rescore(d.Content), withdrawn.ID)
	return d
}

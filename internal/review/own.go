package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/agent/secrets"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const tooLargeToShow = "its file's diff is too large for the forge to show"

// Mask hides the known credentials in a text, and all that looks like one.
func Mask(text string, known ...secret.Value) string {
	var m masker
	m.add(known...)
	return m.text(text)
}

// A Diff gives the user's own comments their place in a pull request. Neither a model
// nor a rule runs. It must be closed.
type Diff struct{ rv *review }

// OpenDiff fetches a job's diff. Of the job it uses only PullRequest, MergeBase, Forge,
// Repository and Secrets.
func OpenDiff(ctx context.Context, cache snapshot.Cache, job Job) (*Diff, error) {
	job.MaxChangedLines = 0 // that limit is for what a model reads
	rv := &review{Runner: &Runner{Cache: cache}, Job: job, listings: map[listingKey]listing{}}
	rv.mask.add(job.Secrets...)
	if err := rv.fetch(ctx); err != nil {
		return nil, rv.mask.error(err)
	}
	return &Diff{rv}, nil
}

// Close removes the diff's temporary files.
func (d *Diff) Close() error { return d.rv.snap.Close() }

// Place makes a finding of the user's comment, with an ID that is not taken. It refuses
// a comment whose lines are not all in one hunk of the diff.
func (d *Diff) Place(ctx context.Context, c pr.Claim, taken map[pr.Digest]bool) (pr.Finding, error) {
	f, err := d.anchor(ctx, pr.Finding{Claim: c, Own: true})
	if err != nil {
		where := fmt.Sprintf("%s:%d", c.Path, c.Line)
		if c.EndLine > c.Line {
			where += fmt.Sprintf("-%d", c.EndLine)
		}
		return pr.Finding{}, fmt.Errorf("%s cannot take a comment: %w", where, err)
	}
	mark, _, err := d.rv.recognize(ctx, f)
	f.ID = mark.freeID(taken)
	return f, err
}

// anchor puts a finding on exactly the lines that it names. Unlike a model's, its words
// and its suggestion are not mended.
func (d *Diff) anchor(ctx context.Context, f pr.Finding) (pr.Finding, error) {
	c := f.Claim
	c.Quote = ""
	place, err := d.rv.snap.Place(c)
	if err != nil {
		return f, err
	}
	if c.Side != pr.BaseSide && len(place.Lines) < max(c.Line, c.EndLine)-c.Line+1 {
		side := place.Anchor.Side
		return f, fmt.Errorf("some of these lines are outside the diff; a comment can cover lines %d-%d", place.Anchor.Start.On(side), place.Anchor.End.On(side))
	}
	file := d.rv.snap.File(c.Path)
	for _, side := range []pr.Side{pr.HeadSide, pr.BaseSide} {
		leaks, err := secrets.Scan(ctx, file.Path, d.rv.snap.Text(ctx, file, side))
		if err != nil {
			return f, err
		}
		d.rv.mask.add(secrets.Values(leaks)...)
	}
	f.Claim = d.rv.mask.claim(f.Claim)
	f.Applies = place.Exact && (f.Own || f.Applies)
	f = d.rv.anchored(f, place)
	if f.Placement, f.Why = pr.Inline, ""; f.Unshown {
		f.Placement, f.Why = pr.InSummary, tooLargeToShow
	}
	return f, nil
}

// Follow moves a finding from an earlier diff to where its code is in this one. It
// fails if that code has changed, or if there is any doubt about where it is.
func (d *Diff) Follow(ctx context.Context, from *Diff, f pr.Finding) (pr.Finding, error) {
	if f.Path == "" {
		return f, nil
	}
	path := d.rv.currentPath(f.Path)
	before, errBefore := from.lines(ctx, f.Path, f.Side)
	after, errAfter := d.lines(ctx, path, f.Side)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return f, err
	}
	at, ok := follow(before, after, linesOf(f))
	if !ok {
		return f, errors.New("its code has changed")
	}
	f.Path, f.Line, f.EndLine = path, at.first, 0
	if at.last > at.first {
		f.EndLine = at.last
	}
	if f.Anchor == nil {
		return f, nil
	}
	moved, err := d.anchor(ctx, f)
	if err == nil && moved.Side != f.Side {
		err = errors.New("its code is on the other side of the diff")
	}
	return moved, err
}

func (d *Diff) lines(ctx context.Context, path string, side pr.Side) ([]string, error) {
	if f := d.rv.snap.File(path); f != nil && side == pr.BaseSide {
		path = f.PathOn(side)
	}
	text, err := d.rv.snap.Read(ctx, side, path)
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), err
}

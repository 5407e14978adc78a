package arch

import (
	"cmp"
	"context"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/arch/imports"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// A change is the changed files, with their imports at the merge base and the head.
type change struct {
	base, head *imports.Graph

	files     []*snapshot.File // those whose imports are known on both sides
	unchecked []string         // the other files at the head
	moved     map[imports.Unit]imports.Unit
}

func loadChange(ctx context.Context, snap *snapshot.Snapshot) (c *change, err error) {
	c = &change{moved: map[imports.Unit]imports.Unit{}}
	var files []*snapshot.File
	var before, after []imports.Unit
	for _, f := range snap.Files {
		if f.Skipped == "" {
			files = append(files, f)
			before, after = append(before, imports.UnitOf(oldPath(f))), append(after, imports.UnitOf(f.Path))
		}
		if f.Status == snapshot.Renamed {
			c.moved[imports.UnitOf(f.OldPath)] = imports.UnitOf(f.Path)
		}
	}
	if c.base, err = imports.Load(ctx, snap, pr.BaseSide, before); err != nil {
		return nil, err
	}
	if c.head, err = imports.Load(ctx, snap, pr.HeadSide, after); err != nil {
		return nil, err
	}
	for _, f := range files {
		_, knownBefore := c.base.Of(oldPath(f))
		_, knownAfter := c.head.Of(f.Path)
		switch {
		case f.Status == snapshot.Deleted, knownAfter && (knownBefore || f.Status == snapshot.Added):
			c.files = append(c.files, f)
		default:
			c.unchecked = append(c.unchecked, f.Path)
		}
	}
	return c, nil
}

func oldPath(f *snapshot.File) string { return cmp.Or(f.OldPath, f.Path) }

// now returns what has become of a unit of the merge base.
func (c *change) now(old imports.Unit) imports.Unit {
	if len(c.head.Files(old)) > 0 {
		return old
	}
	return cmp.Or(c.moved[old], old)
}

func finding(imp imports.Import, rule, category, title, comment string) pr.Finding {
	return pr.Finding{Rule: rule, Claim: pr.Claim{
		Path: imp.File, Line: imp.Line, Quote: imp.Quote,
		Severity: pr.Major, Category: category, Title: title, Comment: comment,
	}}
}

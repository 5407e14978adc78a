package tools

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

func diffTool() tool {
	return tool{
		Name: "diff", Call: reading((*session).diff),
		Description: "Gives the changes. With no path, it gives your share of them: a finder must read every page, and a verifier gets the lines " +
			"around its candidates. Each line is a number, a marker, a bar and the exact code: `12+|code` is added line 12 of the head, " +
			"`12 |code` is unchanged line 12 of the head, and `9-|code` is removed line 9 of the base. `...|` continues a long line, " +
			"<U+202E> stands for an invisible character, and ⟦…⟧ for machine-made text that is left out; do not quote that mark.",
		Params: agent.Params{"path": {Type: "string", Description: "All the changes of this file, whether or not it is in your share."}},
	}
}

func (s *session) diff(ctx context.Context, q query) (*agent.Document, error) {
	s.learnAround(ctx, s.Snapshot.File(q.Path))
	if q.Path == "" {
		return s.diffs.whole, nil
	}
	switch f := s.Snapshot.File(q.Path); {
	case f == nil:
		return nil, fmt.Errorf("this pull request does not change %q; pull_request lists the files that it does", q.Path)
	case f.Skipped != "":
		return nil, fmt.Errorf("%q is left out of the review: %s", f.Path, f.Skipped)
	default:
		return s.diffs.of(f), nil
	}
}

// diffs holds the pages of the diff, and counts the hunks that were served.
type diffs struct {
	session *session
	whole   *agent.Document
	byFile  map[*snapshot.File]*agent.Document
	short   map[*snapshot.File]*snapshot.File // what is served of the snapshot's files

	// Each hunk has a number of its own, since a file may be served both whole and cut down.
	firstHunk map[*snapshot.File]int
	hunks     int

	// A hunk is served once every page that one document has of it is.
	unserved map[*agent.Document]map[agent.Source]int
	counted  map[*agent.Page]bool
	served   map[agent.Source]bool
}

func newDiffs(s *session) *diffs {
	ds := &diffs{
		session:   s,
		byFile:    map[*snapshot.File]*agent.Document{},
		short:     map[*snapshot.File]*snapshot.File{},
		firstHunk: map[*snapshot.File]int{},
		unserved:  map[*agent.Document]map[agent.Source]int{},
		counted:   map[*agent.Page]bool{},
		served:    map[agent.Source]bool{},
	}
	ds.whole = ds.add(ds.writeDiff, s.Files...)
	return ds
}

func (ds *diffs) of(f *snapshot.File) *agent.Document {
	if ds.byFile[f] == nil {
		ds.byFile[f] = ds.add(ds.writeDiff, ds.abridged(f))
	}
	return ds.byFile[f]
}

// abridged returns the same copy of a file each time, since hunks are counted by it.
func (ds *diffs) abridged(f *snapshot.File) *snapshot.File {
	if ds.short[f] == nil {
		ds.short[f] = f.Abridged()
	}
	return ds.short[f]
}

// source names a hunk of a file, counted from 0.
func (ds *diffs) source(f *snapshot.File, hunk int) agent.Source {
	if _, numbered := ds.firstHunk[f]; !numbered {
		ds.firstHunk[f] = ds.hunks
		ds.hunks += max(1, len(f.Hunks))
	}
	return agent.Source{Path: f.Path, Part: ds.firstHunk[f] + hunk}
}

func (ds *diffs) add(write func(*agent.Document, *snapshot.File), files ...*snapshot.File) *agent.Document {
	d := ds.session.newDocument()
	for _, f := range files {
		write(d, f)
	}
	ds.unserved[d] = map[agent.Source]int{}
	for _, p := range d.Pages() {
		for _, hunk := range p.Sources() {
			ds.unserved[d][hunk]++
		}
	}
	return d
}

// count notes that a page was served, if it is of a diff.
func (ds *diffs) count(d *agent.Document, p *agent.Page) {
	unserved := ds.unserved[d]
	if unserved == nil || ds.counted[p] {
		return
	}
	ds.counted[p] = true
	for _, hunk := range p.Sources() {
		if unserved[hunk]--; unserved[hunk] == 0 {
			ds.served[hunk] = true
		}
	}
}

// progress counts the hunks of a file, and those of them that were served.
func (ds *diffs) progress(f *snapshot.File) (served, hunks int) {
	hunks = max(1, len(f.Hunks))
	for i := range hunks {
		if ds.served[ds.source(f, i)] {
			served++
		}
	}
	return served, hunks
}

// unread names the files that must be read and were not served in full.
func (ds *diffs) unread() []pr.Unread {
	var unread []pr.Unread
	for _, f := range ds.session.Files {
		if whole := ds.session.Snapshot.File(f.Path); whole != nil {
			if served, hunks := ds.progress(ds.abridged(whole)); served == hunks {
				continue // it was read by its path
			}
		}
		switch served, hunks := ds.progress(f); served {
		case hunks:
		case 0:
			unread = append(unread, pr.Unread{Path: f.Path, Why: "the reviewer did not read it through"})
		default:
			unread = append(unread, pr.Unread{Path: f.Path, Why: fmt.Sprintf("the reviewer read %d of its %d hunks", served, hunks)})
		}
	}
	return unread
}

// firstUnserved returns the cursor at which the whole diff has something new.
func (ds *diffs) firstUnserved() int {
	for cursor, p := range ds.whole.Pages() {
		for _, hunk := range p.Sources() {
			if !ds.counted[p] && !ds.served[hunk] {
				return cursor
			}
		}
	}
	return 0
}

// writeDiff gives each line one number, the one that a finding on it must cite.
func (ds *diffs) writeDiff(d *agent.Document, f *snapshot.File) {
	// The heading counts with the first hunk, or as the only one.
	d.Section(ds.source(f, 0), "file %s", describe(f))
	for i, hunk := range f.Hunks {
		d.Source = ds.source(f, i)
		d.Line("@@ ", hunk.Section)
		for _, line := range hunk.Lines {
			writeCode(d, cmp.Or(line.Head, line.Base), line.Sign(), line.Text)
		}
	}
}

// writeCode adds a numbered line of a file.
func writeCode(d *agent.Document, number int, sign string, text string) {
	d.Line(fmt.Sprintf("%d%s|", number, sign), text)
}

// describe says what became of a file, as in `"a.go" (modified, +3 -1)`.
func describe(f *snapshot.File) string {
	status := string(f.Status)
	if f.OldPath != "" {
		status += fmt.Sprintf(" from %q", f.OldPath)
	}
	status += fmt.Sprintf(", +%d -%d", f.Additions, f.Deletions)
	if f.Note != "" {
		status += "; " + f.Note
	}
	if f.LeftOut != "" {
		status += "; shown without its " + f.LeftOut
	}
	return fmt.Sprintf("%q (%s)", f.Path, status)
}

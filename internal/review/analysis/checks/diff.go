package checks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

type place struct {
	path string
	line int
}

// A changedLine is one that the pull request adds or removes.
type changedLine struct {
	text string // without indentation
	hunk int    // counted through all files, from 1
}

// A diff has the changed lines of the files that a review reads.
type diff struct {
	added   map[place]changedLine
	removed map[oldPlace]changedLine
	text    string // all added lines
}

// An oldPlace is a line of the base, as a mark names it.
type oldPlace struct {
	file pr.Digest
	line int
}

func newDiff(snap *snapshot.Snapshot) diff {
	d := diff{added: map[place]changedLine{}, removed: map[oldPlace]changedLine{}}
	var text strings.Builder
	hunks := 0
	for _, file := range snap.Files {
		if file.Skipped != "" {
			continue
		}
		old := pr.DigestOf(path.Base(cmp.Or(file.OldPath, file.Path)))
		for _, hunk := range file.Hunks {
			hunks++
			for _, l := range hunk.Lines {
				switch changed := (changedLine{strings.TrimSpace(l.Text), hunks}); {
				case l.Base == 0:
					d.added[place{file.Path, l.Head}] = changed
					text.WriteString(changed.text + "\n")
				case l.Head == 0:
					d.removed[oldPlace{old, l.Base}] = changed
				}
			}
		}
	}
	d.text = text.String()
	return d
}

func (d diff) onAddedLine(f failure) (_ diagnostic, ok bool) {
	i := slices.IndexFunc(f.diagnostics, func(said diagnostic) bool {
		code, added := d.added[said.place]
		return added && (!f.Test || !goLog.Get().MatchString(code.text))
	})
	if i < 0 {
		return diagnostic{}, false
	}
	return f.diagnostics[i], true
}

// names reports whether the change writes the name of a test.
func (d diff) names(f failure) bool { return strings.Contains(d.text, f.title) }

// brings reports whether the change adds what fails, so that it cannot have failed before.
func (d diff) brings(f failure) bool {
	_, added := d.onAddedLine(f)
	return added && d.names(f)
}

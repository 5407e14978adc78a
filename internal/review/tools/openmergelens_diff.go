package tools

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// writeUnified writes a file's changes as git would.
func (s *session) writeUnified(d *agent.Document, f *snapshot.File) {
	d.Source = s.diffs.source(f, 0)
	from, to := gitQuote("a/"+f.PathOn(pr.BaseSide)), gitQuote("b/"+f.Path)
	d.Bare(fmt.Sprintf("diff --git %s %s\n", from, to))
	switch {
	case f.Status == snapshot.Added:
		d.Bare("new file mode 100644\n") // the file's note tells of another mode
		from = "/dev/null"
	case f.Status == snapshot.Deleted:
		d.Bare("deleted file mode 100644\n")
		to = "/dev/null"
	case f.OldPath != "":
		d.Bare("rename from " + gitQuote(f.OldPath) + "\n")
		d.Bare("rename to " + gitQuote(f.Path) + "\n")
	}
	if len(f.Hunks) > 0 {
		d.Bare("--- " + from + "\n")
		d.Bare("+++ " + to + "\n")
	}
	for i, hunk := range f.Hunks {
		d.Source = s.diffs.source(f, i)
		header := fmt.Sprintf("@@ -%s +%s @@ %s", s.span(f, hunk, pr.BaseSide), s.span(f, hunk, pr.HeadSide), hunk.Section)
		d.Bare(strings.TrimSpace(header) + "\n")
		for _, line := range hunk.Lines {
			d.Bare(line.Sign() + line.Text + "\n")
		}
	}
}

// span returns one side's start and count, for the header of a hunk.
func (s *session) span(f *snapshot.File, hunk snapshot.Hunk, side pr.Side) string {
	start, count := 0, 0
	for _, line := range hunk.Lines {
		if number := line.On(side); number > 0 {
			start, count = cmp.Or(start, number), count+1
		}
	}
	if count == 0 && len(hunk.Lines) > 0 { // those of an outline have none
		start = lineBefore(cmp.Or(s.Snapshot.File(f.Path), f), hunk.Lines[0].Position, side)
	}
	return fmt.Sprintf("%d,%d", start, count)
}

// lineBefore returns the last line on a side before a position in a whole file's
// diff. A hunk that was cut down may have no line of its own there.
func lineBefore(f *snapshot.File, at pr.Position, side pr.Side) (last int) {
	for line := range f.Lines() {
		if line.Position == at {
			break
		}
		last = cmp.Or(line.On(side), last)
	}
	return last
}

// gitQuote quotes a path that could break a header.
func gitQuote(path string) string {
	if hidden.Spell(path) == path && !strings.ContainsAny(path, "\"\\\t") {
		return path
	}
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}

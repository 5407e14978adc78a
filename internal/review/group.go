package review

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// About so many bytes are served beside a file's path, and beside a line's text.
const fileCost, lineCost = 200, 8

// A size says how much of a diff there is to read.
type size struct {
	lines int // the changed ones
	bytes int
}

func (s size) plus(t size) size { return size{s.lines + t.lines, s.bytes + t.bytes} }

func (s size) fits(most size) bool { return s.lines <= most.lines && s.bytes <= most.bytes }

// portions are those of the first reviewer.
func (rv *review) portions() spec.Portions { return rv.Repository.Reviewer.Portions() }

// groupSize is the most that one pass of a reading is given.
func groupSize(r spec.Reading) size { return size{r.GroupLines, r.GroupBytes} }

func sizeOf(files ...*snapshot.File) size {
	var total size
	for _, f := range files {
		total.bytes += len(f.Path) + fileCost
		for line := range f.Lines() {
			total = total.plus(lineSize(line))
		}
	}
	return total
}

func lineSize(line pr.Line) size {
	s := size{bytes: len(line.Text) + lineCost}
	if line.Changed() {
		s.lines = 1
	}
	return s
}

// group shares out files so that one pass can read each group. It keeps together
// what fits: a folder, or else a file and its tests, or else a file.
func group(files []*snapshot.File, most size) [][]*snapshot.File {
	if sizeOf(files...).fits(most) {
		return [][]*snapshot.File{files}
	}
	p := packer{most: most}
	for _, folder := range families(files) {
		if p.add(slices.Concat(folder...)...) {
			continue
		}
		for _, family := range folder {
			if !p.add(family...) {
				p.addEach(family)
			}
		}
	}
	return p.groups
}

// A packer fills one group after another.
type packer struct {
	most   size
	groups [][]*snapshot.File
	used   size // of the last
}

// add puts files into one group, unless they are too large for any.
func (p *packer) add(files ...*snapshot.File) bool {
	s := sizeOf(files...)
	if !s.fits(p.most) {
		return false
	}
	if len(p.groups) == 0 || !p.used.plus(s).fits(p.most) {
		p.groups, p.used = append(p.groups, nil), size{}
	}
	last := len(p.groups) - 1
	p.groups[last], p.used = append(p.groups[last], files...), p.used.plus(s)
	return true
}

func (p *packer) addEach(files []*snapshot.File) {
	for _, f := range files {
		if p.add(f) {
			continue
		}
		for _, part := range split(f, p.most, size{}) {
			p.addAlone(part)
		}
	}
}

// addAlone starts a group with a file, whatever its size.
func (p *packer) addAlone(f *snapshot.File) {
	p.groups, p.used = append(p.groups, []*snapshot.File{f}), sizeOf(f)
}

// families sorts files by folder, and within one into those that share a subject.
// A test that lies elsewhere joins its subject, if only one folder has that.
func families(files []*snapshot.File) [][][]*snapshot.File {
	homes := map[string][]string{} // up to two folders of each subject
	for _, f := range files {
		if name, isTest := subject(f.Path); !isTest && len(homes[name]) < 2 && !slices.Contains(homes[name], path.Dir(f.Path)) {
			homes[name] = append(homes[name], path.Dir(f.Path))
		}
	}
	folders := map[string]map[string][]*snapshot.File{}
	for _, f := range files {
		folder := path.Dir(f.Path)
		name, isTest := subject(f.Path)
		if isTest && len(homes[name]) == 1 {
			folder = homes[name][0]
		}
		if folders[folder] == nil {
			folders[folder] = map[string][]*snapshot.File{}
		}
		folders[folder][name] = append(folders[folder][name], f)
	}
	var all [][][]*snapshot.File
	for _, folder := range inOrder(folders) {
		all = append(all, inOrder(folder))
	}
	return all
}

func inOrder[V any](m map[string]V) []V {
	var values []V
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

// subject returns a file's name without its extension, and without what marks it as a test.
func subject(file string) (name string, isTest bool) {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	name = strings.TrimPrefix(stem, "test_")
	for _, suffix := range []string{"_test", ".test", "_spec", ".spec", "Test", "Tests", "Spec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name, name != stem
}

// split cuts a file into parts that each fit a group. The first fits one of which so
// much is taken already.
func split(f *snapshot.File, most, taken size) []*snapshot.File {
	empty := size{bytes: len(f.Path) + fileCost}
	parts, used := [][]snapshot.Hunk{nil}, taken.plus(empty)
	keep := func(section string, lines []pr.Line) {
		if len(lines) > 0 {
			parts[len(parts)-1] = append(parts[len(parts)-1], snapshot.Hunk{Section: section, Lines: lines})
		}
	}
	for _, h := range f.Hunks {
		lines, start := cutLong(h.Lines, most.bytes/4), 0
		for i, line := range lines {
			if !used.plus(lineSize(line)).fits(most) {
				keep(h.Section, lines[start:i])
				parts, used, start = append(parts, nil), empty, i
			}
			used = used.plus(lineSize(line))
		}
		keep(h.Section, lines[start:])
	}
	files := make([]*snapshot.File, len(parts))
	for i, hunks := range parts {
		files[i] = partOf(f, hunks, fmt.Sprintf("part %d of %d", i+1, len(parts)))
	}
	return files
}

// cutLong turns each very long line into several with the same number, so that a
// part of a file can end within it.
func cutLong(lines []pr.Line, longestLine int) (cut []pr.Line) {
	for _, line := range lines {
		for rest, more := line.Text, true; more; more = rest != "" {
			line.Text, rest = textfile.Cut(rest, longestLine)
			cut = append(cut, line)
		}
	}
	return cut
}

// partOf returns a copy of f that has only some of its lines, and says so. It is fit
// for a model to read.
func partOf(f *snapshot.File, hunks []snapshot.Hunk, note string) *snapshot.File {
	part := *f
	part.Hunks, part.Note = hunks, strings.TrimPrefix(f.Note+"; "+note, "; ")
	return part.Abridged()
}

package review

import (
	"slices"

	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
)

// divide shares out files among the groups of a reading. Each group costs model runs, so it
// keeps folders together, or else files whole, only if that takes no more groups than a plan states.
func divide(files []*snapshot.File, r spec.Reading) [][]*snapshot.File {
	best, planned := group(files, groupSize(r)), r.Groups(sizeOf(files...).lines)
	for _, tighter := range []func([]*snapshot.File, spec.Reading) [][]*snapshot.File{wholeFiles, stretches} {
		if len(best) <= planned {
			break
		}
		if groups := tighter(files, r); len(groups) < len(best) {
			best = groups
		}
	}
	return best
}

// wholeFiles fills each group with files, and cuts only one that is too large for any.
func wholeFiles(files []*snapshot.File, r spec.Reading) [][]*snapshot.File {
	p := packer{most: groupSize(r)}
	p.addEach(byFamily(files))
	return p.groups
}

// stretches cuts the diff into groups of equal size, within a file if a group ends there.
func stretches(files []*snapshot.File, r spec.Reading) [][]*snapshot.File {
	lines := sizeOf(files...).lines
	n := r.Groups(lines)
	most := size{lines: (lines + n - 1) / n, bytes: r.GroupBytes}
	p := packer{most: most}
	for _, f := range byFamily(files) {
		if p.used.plus(sizeOf(f)).fits(most) {
			p.add(f)
			continue
		}
		taken := p.used
		if taken.lines == most.lines || taken.bytes > most.bytes/2 {
			if taken = (size{}); p.add(f) {
				continue
			}
		}
		for _, part := range split(f, most, taken) {
			if !p.add(part) {
				p.addAlone(part)
			}
		}
	}
	return p.groups
}

// byFamily returns the files in an order that has related ones side by side.
func byFamily(files []*snapshot.File) []*snapshot.File {
	return slices.Concat(slices.Concat(families(files)...)...)
}

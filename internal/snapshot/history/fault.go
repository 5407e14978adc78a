package history

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Times from a change to its fix.
const (
	followUpAge  = 2 * 24 * time.Hour  // until then, the work on a change is often not finished
	promptFixAge = 30 * 24 * time.Hour // a later fix may answer what has happened since
	maxDefectAge = 8 * promptFixAge    // a later fix more likely answers new needs
)

// Sizes of a change, in lines of production code that it adds and removes.
const (
	maxSmallChangeLines  = 30
	maxUndoneChangeLines = 300 // a larger one removes some line of most fixes by chance
)

// An accusation says that a change wrote the lines which a fix mends.
type accusation struct {
	fix      *fix
	mended   diff // by the fix
	culprit  *change
	changed  diff       // by the culprit
	suspects []*suspect // that the culprit wrote
	places   []place    // of those, at its head
}

// prove returns errNoCase unless there is a sign that the change made the mistake.
// Blame is no such sign: a change that rewrites a line keeps its fault about half of the time.
func (s *search) prove(ctx context.Context, a accusation) error {
	age, small := a.fix.since(a.culprit), a.changed.size() <= maxSmallChangeLines
	switch {
	case inherited(a.suspects, a.changed):
		return errNoCase
	case slices.ContainsFunc(a.changed, a.undoes) && a.changed.size() <= maxUndoneChangeLines && (age <= promptFixAge || a.onlyRestores()):
		return nil
	case a.keepsFaults():
		return errNoCase
	case !a.isPinpoint() && (small || age <= followUpAge):
		return errNoCase // more often it polishes the change, or takes its idea further
	case age <= promptFixAge && (small || a.inNewCode()):
		return nil
	case a.inNewCode():
		return s.checkUntouched(ctx, a)
	}
	return errNoCase
}

// isPinpoint reports whether the fix edits one line, or only adds what was missing.
func (a accusation) isPinpoint() bool {
	removed := len(a.mended.code(opRemove))
	return removed == 0 || removed == 1 && len(a.mended.code(opAdd)) <= 1
}

// keepsFaults reports whether the change is of a kind that passes an older fault on:
// a clean-up, a new name, or a fix, which may have mended only a part.
func (a accusation) keepsFaults() bool {
	title := a.culprit.title()
	return saysTidying.Get().MatchString(title) || readClaim(title, "").fixes || onlyRenamed(a.suspects, a.changed)
}

// inNewCode reports whether the suspects are in a block that replaces little or nothing.
// In a change that removes much, such a block is often old code in a new place.
func (a accusation) inNewCode() bool {
	return 2*a.changed.count(opRemove) <= a.changed.count(opAdd) && slices.ContainsFunc(a.places, func(p place) bool {
		added, removed := a.changed.blockAt(p)
		return added > 2 && added > 3*removed
	})
}

// checkUntouched returns errNoCase if the code around a fix is not as the change left it.
// The fault may then have come with a later edit.
func (s *search) checkUntouched(ctx context.Context, a accusation) error {
	left, read := map[string]bool{}, map[string]bool{}
	for _, p := range a.places {
		if read[p.path] {
			continue
		}
		read[p.path] = true
		text, err := s.repo.file(ctx, a.culprit.head, p.path)
		if err != nil {
			return err
		}
		for line := range strings.Lines(text) {
			left[parseCode(line).String()] = true
		}
	}
	for _, c := range slices.Concat(a.mended.code(opKeep), a.mended.code(opRemove)) {
		if !left[c.String()] {
			return errNoCase
		}
	}
	return nil
}

// restored returns the places at which the change removed code that the fix puts back.
func (a accusation) restored() []place {
	added := a.mended.code(opAdd)
	var places []place
	for _, f := range a.changed {
		all := f.lines
		for _, l := range all {
			if l.op == opRemove && f.newPath != "" && parseCode(l.text).isAmong(added) {
				last := all[len(all)-1]
				if last.op == opRemove {
					last.after-- // the file ends before it
				}
				places = append(places, place{f.newPath, max(1, min(l.after, last.after))})
			}
		}
	}
	return places
}

// undoes reports whether the fix puts a line back into the file from which the change removed it.
// In another file, a common line such as a return would match by chance.
func (a accusation) undoes(changed *file) bool {
	names := []string{changed.newPath}
	for _, sus := range a.suspects {
		if sus.origin.path == changed.newPath {
			names = append(names, sus.path) // it may have been renamed since
		}
	}
	added := slices.DeleteFunc(slices.Clone(a.mended), func(f *file) bool { return !slices.Contains(names, f.oldPath) }).code(opAdd)
	return slices.ContainsFunc(diff{changed}.code(opRemove), func(c code) bool { return c.isAmong(added) })
}

// onlyRestores reports whether the fix adds no code but what the change removed.
func (a accusation) onlyRestores() bool {
	removed := a.changed.code(opRemove)
	return !slices.ContainsFunc(a.mended.code(opAdd), func(c code) bool { return !c.isAmong(removed) })
}

// onlyRenamed reports whether a change did nothing to half of the suspects but replace
// a name, which it replaced on other lines too.
func onlyRenamed(suspects []*suspect, changed diff) bool {
	added, removed := changed.code(opAdd), changed.code(opRemove)
	renamed := 0
	for _, sus := range suspects {
		_, earlier := sus.code.difference(removed)
		name, ok := earlier.renaming(sus.code)
		if ok && linesWith(removed, name) > 1 && linesWith(added, name) == 0 {
			renamed++
		}
	}
	return 2*renamed >= len(suspects)
}

func linesWith(lines []code, name string) int {
	count := 0
	for _, c := range lines {
		if slices.Contains(c, name) {
			count++
		}
	}
	return count
}

// inherited reports whether what a fix mends was there before a change, which then
// only moved the lines or edited another part of them.
func inherited(suspects []*suspect, changed diff) bool {
	removed := changed.code(opRemove)
	old := 0
	for _, sus := range suspects {
		edited, earlier := sus.code.difference(removed)
		switch {
		case sus.code.isAmong(removed), slices.ContainsFunc(removed, sus.sharesFault):
			old++
		case earlier == nil: // the line is new
		case !sus.replaced || !edited.meets(sus.faulty):
			old++
		}
	}
	return 2*old >= len(suspects)
}

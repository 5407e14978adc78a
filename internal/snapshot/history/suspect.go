package history

import (
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// A suspect is a line, as it was just before a fix, that may hold the defect.
type suspect struct {
	place

	code     code
	replaced bool   // and not only beside lines that the fix adds
	faulty   span   // the part that the fix replaced
	origin   origin // empty until it is blamed
}

// sharesFault reports whether a similar line has the part that the fix replaced, between
// the same tokens. It ignores the else of an if, and the backslashes that PHP's formatters put before names.
func (sus *suspect) sharesFault(other code) bool {
	if !sus.replaced || !sus.code.resembles(other) {
		return false
	}
	alike := strings.NewReplacer(` \ `, " ", " elseif ", " if ", " elif ", " if ")
	words := func(c code) string { return alike.Replace(" " + c.String() + " ") }
	fault := sus.code[max(0, sus.faulty.from-1):min(len(sus.code), sus.faulty.to+1)]
	return strings.Contains(words(other), words(fault))
}

// suspects returns, file by file, the lines of code that a fix replaces or removes.
// If there are none, it returns the lines around those that it adds.
func (s *search) suspects(ctx context.Context, before pr.Commit, mended diff) ([][]*suspect, error) {
	if mended.onlyLaysOut() {
		return nil, nil
	}
	added, removed := mended.code(opAdd), mended.code(opRemove)
	var replaced, beside [][]*suspect
	for _, f := range mended {
		found, err := s.withoutRenames(ctx, before, replacedLines(f, added), added)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			replaced = append(replaced, found)
		}
		if found = neighbours(f); len(found) > 0 {
			beside = append(beside, found)
		}
	}
	switch {
	case replaced != nil:
		return replaced, nil
	case len(added) > len(removed) || reorders(added, removed):
		return beside, nil
	}
	return nil, nil
}

// reorders reports whether a fix only puts lines in another order.
func reorders(added, removed []code) bool {
	return !slices.ContainsFunc(added, func(c code) bool { return !c.isAmong(removed) })
}

func replacedLines(f *file, added []code) []*suspect {
	var found []*suspect
	for _, l := range f.lines {
		if c := parseCode(l.text); l.op == opRemove && c != nil && !c.isAmong(added) {
			faulty, _ := c.difference(added)
			found = append(found, &suspect{place: place{f.oldPath, l.before}, code: c, replaced: true, faulty: faulty})
		}
	}
	return found
}

// withoutRenames leaves out the lines of a file in which a fix only renames something.
// That is so if it changes the name on several lines, and on every line that has it.
func (s *search) withoutRenames(ctx context.Context, before pr.Commit, suspects []*suspect, added []code) ([]*suspect, error) {
	byName := map[string][]*suspect{}
	for _, sus := range suspects {
		_, closest := sus.code.difference(added)
		if name, ok := sus.code.renaming(closest); ok {
			byName[name] = append(byName[name], sus)
		}
	}
	for name, renamed := range byName {
		if len(renamed) < 2 {
			continue
		}
		text, err := s.repo.file(ctx, before, renamed[0].path)
		if err != nil {
			return nil, err
		}
		uses := 0
		for line := range strings.Lines(text) {
			if strings.Contains(line, name) && slices.Contains(parseCode(line), name) {
				uses++
			}
		}
		if uses == len(renamed) {
			suspects = slices.DeleteFunc(suspects, func(sus *suspect) bool { return slices.Contains(renamed, sus) })
		}
	}
	return suspects, nil
}

// neighbours returns the nearest old line of code on each side of the code that is added.
func neighbours(f *file) []*suspect {
	var found []*suspect
	var previous *suspect
	inserted := false
	for _, l := range f.lines {
		c := parseCode(l.text)
		switch {
		case c == nil:
		case l.op == opAdd:
			if previous != nil && l.before-previous.line <= blameContext {
				found = append(found, previous)
			}
			previous, inserted = nil, true
		case inserted && (len(found) == 0 || l.before-found[len(found)-1].line <= 2*blameContext):
			found, inserted = append(found, &suspect{place: place{f.oldPath, l.before}, code: c}), false
		default:
			previous, inserted = &suspect{place: place{f.oldPath, l.before}, code: c}, false
		}
	}
	return found
}

// explain reports whether the suspects are what a fix is about, and no edit in passing:
// each file whose code it edits has one, and half of its edits are close to one.
func explain(suspects []*suspect, mended diff) bool {
	edits, near := 0, 0
	for _, f := range mended {
		for _, l := range f.lines {
			if l.op == opKeep || parseCode(l.text) == nil {
				continue
			}
			if !slices.ContainsFunc(suspects, func(sus *suspect) bool { return sus.path == f.oldPath }) {
				return false
			}
			edits++
			if slices.ContainsFunc(suspects, func(sus *suspect) bool {
				return sus.path == f.oldPath && max(sus.line-l.before, l.before-sus.line) <= maxGap
			}) {
				near++
			}
		}
	}
	return 2*near >= edits
}

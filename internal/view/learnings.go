package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// Learnings writes the lines in force, under their scope and file.
func (t Text) Learnings(sources []spec.Learnings) {
	if len(sources) == 0 {
		t.Say("No learnings are in force. `mergelens learn ADDRESS \"CORRECTION\"` adds one, and `mergelens learn -suggest` proposes some.")
	}
	for i, source := range sources {
		if i > 0 {
			t.line()
		}
		scope, place := "Every repository", source.File
		if repo := source.Repository; repo != nil {
			scope = fmt.Sprintf("%s, as %s", repo.Address(), repo.Account)
		}
		if source.InSetting {
			place = "the learnings setting of the block in " + place
		}
		t.line(bold.of(scope))
		t.row(faint.of(place))
		for _, l := range source.Lines {
			t.verbatim(plain, "  "+l.Text+"\n")
		}
	}
}

// LessonTally counts lessons by kind, as in "2 dropped, 1 added".
func LessonTally(lessons []pr.Lesson) string {
	counts := map[pr.LessonKind]int{}
	for _, l := range lessons {
		counts[l.Kind]++
	}
	var parts []string
	for _, kind := range []pr.LessonKind{pr.WasDropped, pr.WasWithdrawn, pr.WasDismissed, pr.WasReworded, pr.WasMissed} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	return strings.Join(parts, ", ")
}

// Proposal writes a proposal's evidence, and then its change as a diff. The diff comes
// last, so that it is on screen when the user is asked.
func (t Text) Proposal(number, of int, own spec.Learnings, p pr.Proposal) {
	t.line()
	t.line(bold.f("Proposal %d of %d for %s", number, of, own.Repository.Address()))
	if p.Why != "" {
		t.wrapped(plain.of("  "), plain.of("The model's reason: "+p.Why))
	}
	for _, l := range p.Evidence {
		said := strings.Join(strings.Fields(cmp.Or(l.Title, l.Comment)), " ")
		t.line(plain.f("  %-9s  %s  %s  %s", l.Kind, l.Address.Short(), Location(l.Finding), clip(said, 100)))
	}
	if caution := cautionOf(p); caution != "" {
		t.wrapped(plain.of("  "), yellow.of(caution))
	}
	t.line()
	t.verbatim(bold, "--- "+own.File+"\n")
	t.verbatim(bold, "+++ "+own.File+"\n")
	for _, line := range p.Remove {
		t.verbatim(red, "-"+line+"\n")
	}
	if p.Add != "" {
		t.verbatim(green, "+"+p.Add+"\n")
	}
}

// cautionOf says where someone other than the user may be behind a proposal.
func cautionOf(p pr.Proposal) string {
	byUser := func(l pr.Lesson) bool { return l.Kind != pr.WasDismissed }
	hasReply := func(l pr.Lesson) bool {
		return slices.ContainsFunc(l.Thread.Replies, func(r pr.Remark) bool { return !r.Own })
	}
	switch {
	case len(p.Evidence) > 0 && !slices.ContainsFunc(p.Evidence, byUser):
		return "This rests only on dismissed findings, which may be the author's opinion and not yours."
	case slices.ContainsFunc(p.Evidence, hasReply):
		return "This rests on other people's replies too. Accept it only if you know it to be true."
	default:
		return ""
	}
}

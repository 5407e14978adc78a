package learning

import (
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	maxText    = 1500 // bytes of one comment, reply, excerpt or line
	maxLabel   = 200  // bytes of a path, a category or a name
	maxReplies = 6    // of one thread
)

// Material is all that the model of one run can read. It is masked, and fits the model's context.
type Material struct {
	// Lessons are those that fit, in the order of their labels.
	Lessons []pr.Lesson
	// Lines is how many lines of the learnings fit.
	Lines int

	mask                *mask.Masker
	learnings, evidence *agent.Document
	changeable          []string // the lines that have a label, in the order of those
	inForce             []string
	room                int // bytes
}

// NewMaterial takes a repository's own learnings, those for every repository, and lessons,
// the newest first. What does not fit is left out from the end.
func NewMaterial(own, common spec.Learnings, lessons []pr.Lesson, size spec.Portions, held []secret.Value) *Material {
	m := &Material{mask: &mask.Masker{}}
	m.mask.Hold(held...)
	m.learnings = &agent.Document{Mask: m.mask, PageBytes: size.PageBytes}
	m.evidence = &agent.Document{Mask: m.mask, PageBytes: size.PageBytes}
	for _, l := range lessons { // one text can show that a word in another is a credential
		m.mask.Learn(l.Path, excerpt(l))
		m.mask.Learn("", l.Words()+"\n"+l.Original)
		for _, r := range l.Thread.Replies {
			m.mask.Learn("", r.Body)
		}
	}

	m.room = size.GroupBytes / 3
	m.addLearnings("for this repository", own, !own.InSetting)
	m.addLearnings("for every repository; you cannot change these", common, false)
	m.room += size.GroupBytes / 3
	for _, l := range lessons {
		if m.room <= 0 && len(m.Lessons) > 0 {
			break
		}
		m.addLesson(l)
	}
	return m
}

func (m *Material) addLearnings(heading string, from spec.Learnings, changeable bool) {
	var whole strings.Builder // a private key is known only by all its lines
	for _, l := range from.Lines {
		whole.WriteString(l.Text + "\n")
		m.inForce = append(m.inForce, l.Text)
	}
	m.mask.Learn("", whole.String())

	d := m.learnings
	d.Section(agent.Source{}, "learnings %s", heading)
	if len(from.Lines) == 0 {
		d.Say("there are none")
	}
	for i, l := range from.Lines {
		if m.room <= 0 {
			d.Say("%d more lines are left out", len(from.Lines)-i)
			return
		}
		gutter := "> "
		if changeable && l.Alone && len(l.Text) <= maxText {
			m.changeable = append(m.changeable, l.Text)
			gutter = fmt.Sprintf("L%d> ", len(m.changeable))
		}
		d.Line(gutter, m.fit(l.Text, maxText))
		m.Lines++
	}
}

func (m *Material) addLesson(l pr.Lesson) {
	m.Lessons = append(m.Lessons, l)
	d := m.evidence
	d.Section(agent.Source{Path: l.Path}, "E%d: %s, in pull request %q", len(m.Lessons), l.Kind, m.fit(string(l.Address.Number), maxLabel))
	d.Say("path %q, severity %q, category %q", m.fit(l.Path, maxLabel), m.fit(string(l.Severity), maxLabel), m.fit(l.Category, maxLabel))
	if l.Kind == pr.WasDropped && !l.Dropped {
		d.Say("the user discarded its whole draft")
	}
	if l.Rule != "" {
		d.Say("a fixed rule found it, and learnings do not change what rules find")
	}
	m.quote("the code", excerpt(l))
	switch {
	case l.Own:
		m.quote("the user's comment", l.Words())
	case l.Reworded:
		m.quote("the reviewer's words", l.Original)
		m.quote("as the user reworded them", l.Words())
	default:
		m.quote("the reviewer's words", l.Words())
	}
	if t := l.Thread; t.Resolved || t.Reactions != (pr.Reactions{}) {
		d.Say("resolved: %t, thumbs up: %d, thumbs down: %d", t.Resolved, t.Reactions.Up, t.Reactions.Down)
	}
	m.addReplies(l.Thread.Replies)
}

// addReplies keeps the first reply, which has the objection, and the last ones, which settle it.
func (m *Material) addReplies(replies []pr.Remark) {
	skipped := max(0, len(replies)-maxReplies)
	for i, r := range replies {
		switch {
		case i == 1 && skipped > 0:
			m.evidence.Say("%d replies are left out", skipped)
		case i > 1 && i <= skipped:
		case r.Own:
			m.quote("a reply by the user", r.Body)
		default:
			m.quote("a reply by someone else", r.Body)
		}
	}
}

func (m *Material) quote(what, text string) {
	if text = strings.TrimSpace(text); text != "" {
		m.evidence.Say("%s:", what)
		m.evidence.Quote(m.fit(text, maxText))
	}
}

// fit masks a text before it shortens it, so that no cut leaves a part of a credential.
func (m *Material) fit(text string, size int) string {
	const gutter, heading = 2, 24 // about what the document adds to each line, and to each text
	text = textfile.Abridge(m.mask.Replace(text), size)
	m.room -= len(text) + gutter*strings.Count(text, "\n") + heading
	return text
}

func excerpt(l pr.Lesson) string {
	if len(l.Excerpt) == 0 {
		return l.Quote
	}
	var b strings.Builder
	for _, line := range l.Excerpt {
		b.WriteString(line.Text + "\n")
	}
	return b.String()
}

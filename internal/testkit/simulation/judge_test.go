package simulation_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// An invariant is judged by what the model knows: no marker or record is read for it.
type invariant string

const (
	postedOnce  invariant = "nothing is posted twice"
	freshHead   invariant = "nothing is posted on a stale head"
	consented   invariant = "nothing is drafted or posted without consent"
	wanted      invariant = "nothing is posted that is held or not wanted"
	sameWords   invariant = "the words posted are the draft's"
	summaryLast invariant = "the summary comes last"
	unsentSafe  invariant = "the user's unsent review is left alone"
	paidOnce    invariant = "no finished draft is paid for twice"
	converges   invariant = "once faults stop, all that is due gets done"
)

type violation struct {
	invariant invariant
	detail    string
}

func (h *history) violate(i invariant, format string, args ...any) {
	h.violations = append(h.violations, violation{i, fmt.Sprintf(format, args...)})
	h.note("VIOLATION", format, args...)
}

// judgeConsent goes by the name that the repository had when the process planned.
func (p *process) judgeConsent(repo *repository) {
	name := p.names[repo]
	if !slices.ContainsFunc(p.workspace.declared, func(d declaration) bool { return d.consent && d.name == name }) {
		p.h.violate(consented, "%s has no consent for %s", p.name, name)
	}
	if meant := p.meant[name]; meant != nil && meant != repo {
		p.h.violate(consented, "%s takes another repository for %s", p.name, name)
	}
}

// judgeSubmit judges a write as it is sent, by what its process had last read.
func (p *process) judgeSubmit(target *pull, shown pr.PullRequest, d *draft, text pr.Text) {
	h, seen := p.h, p.seen[target]
	if !d.byUser { // no model has a part in it
		p.judgeConsent(target.repo)
	}
	p.judgeUnsent(seen)
	p.judgeWanted(seen, d)
	p.judgeWords(seen, d, text)
	p.judgeWithdrawn(d, text)
	p.judgeRead(d)
	p.judgeOwnDraft(d)
	p.judgeVersion(d)
	p.judgeChoice(d, text)

	moved := seen.head != d.head || seen.mergeBases[seen.base] != d.mergeBase
	begun := slices.ContainsFunc(d.content.Findings, func(f pr.Finding) bool { return seen.shows(d.head, f.ID) })
	switch {
	case !seen.fresh || shown.Head != seen.head:
		h.violate(freshHead, "%s writes %s without reading it first", p.name, d)
	case d.pull != target || seen.state != pr.Open:
		h.violate(freshHead, "%s writes %s to %s, which is %s", p.name, d, target, seen.state)
	case moved && (!begun || len(text.Comments) > 0 || !strings.Contains(text.Summary, string(d.head))):
		h.violate(freshHead, "%s writes %s, though the diff has moved", p.name, d)
	case moved:
		h.note("summary of old head", "%s", d)
	}
	seen.fresh = false
}

func (p *process) judgeUnsent(seen *sight) {
	if unsent := seen.unsent(); unsent != nil && (unsent.byHand || unsent.draft != nil) {
		p.h.violate(unsentSafe, "%s writes to %s, where the user has one", p.name, &seen.pull)
	}
}

func (p *process) judgeWanted(seen *sight, d *draft) {
	answered := seen.has(func(it item) bool { return it.answers == seen.request })
	switch {
	case d.hold != free:
		p.h.violate(wanted, "%s writes %s, which waits for the user", p.name, d)
	case d.asked || p.workspace.trigger != spec.OnRequest:
	case seen.cleared != 0 && !slices.Contains(seen.ended, strconv.Itoa(seen.cleared)): // the forge does not show it, but it stands
	case seen.request == 0:
		p.h.violate(wanted, "%s writes %s with no request", p.name, d)
	case answered:
		p.h.violate(postedOnce, "%s answers a request again, with %s", p.name, d)
	}
}

// judgeWords checks that a piece has the draft's present words, and that with the
// summary, each finding is there once.
func (p *process) judgeWords(seen *sight, d *draft, text pr.Text) {
	p.judgeRemarks(seen, d, text)
	all := wordsOf(text)
	if text.Summary != "" && !strings.Contains(text.Summary, d.content.Summary+"\n") {
		p.h.violate(sameWords, "%s writes another summary than that of %s", p.name, d)
	}
	known := 0
	for _, f := range d.content.Findings {
		copies := strings.Count(all, f.Comment+"\n")
		if f.Placement == pr.Withheld || isRemark(f.Comment) {
			continue
		}
		known += copies
		if seen.showsModels(d.head, f.ID) {
			copies++
		}
		if copies > 1 {
			p.h.violate(postedOnce, "%s repeats %s of %s", p.name, f.ID, d)
		} else if copies == 0 && text.Summary != "" {
			p.h.violate(summaryLast, "%s writes the summary of %s without %s", p.name, d, f.ID)
		}
	}
	if strings.Count(all, "Finding ") != known {
		p.h.violate(sameWords, "%s writes a finding that %s does not have", p.name, d)
	}
	if strings.Contains(text.Summary, "Finding ") {
		p.h.happened["comments in summary"]++
	}
}

// repeatsComment tells the user's comments apart by their words, and a model's by their finding.
func (p *pull) repeatsComment(it item) bool {
	for _, words := range it.draft.remarks {
		if strings.Contains(it.words, words+"\n") {
			return p.hasWords(words)
		}
	}
	return p.showsModels(it.draft.head, it.finding)
}

// judgeLanding judges a write by what is on the forge as it arrives.
func (h *history) judgeLanding(p *pull, it item) {
	d := it.draft
	summarized := p.has(func(other item) bool { return other.isSummary() && other.draft == d })
	switch unsent := p.unsent(); {
	case it.isSummary() && (summarized || p.summariesOf(d) > d.replaces):
		h.violate(postedOnce, "the summary of %s is not the first", d)
	case !it.isSummary() && p.repeatsComment(it):
		h.violate(postedOnce, "%s of %s is there already", it.finding, d)
	case summarized:
		h.violate(summaryLast, "%s of %s follows its summary", it.finding, d)
	case unsent != nil && !unsent.byHand && unsent.Inline > 0:
		h.violate(postedOnce, "%s takes a leftover along", d)
	}
}

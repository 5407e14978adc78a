package simulation_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
)

const (
	ownWords  invariant = "the user's words are posted once and as typed, or are kept"
	ownDrafts invariant = "a draft that the user started waits for them, and costs nothing"
)

// An authorship is what the model knows of the user's part in a draft.
type authorship struct {
	byUser  bool     // they started it
	remarks []string // what they typed, here or in a draft that it replaced, and have not taken back
}

func (a *authorship) forget(words string) {
	a.remarks = slices.DeleteFunc(a.remarks, func(r string) bool { return r == words })
}

// finding returns the finding that has some words, unless it is dropped.
func (d *draft) finding(words string) (pr.Finding, bool) {
	i := slices.IndexFunc(d.content.Findings, func(f pr.Finding) bool { return f.Comment == words && !f.Dropped })
	if i < 0 {
		return pr.Finding{}, false
	}
	return d.content.Findings[i], true
}

// noteStored follows a draft into the state. A new one must take over the remarks of
// the one that waited.
func (p *process) noteStored(stored pr.Draft) {
	h, d := p.h, p.h.byID[stored.ID]
	if d == nil {
		d = h.draftOf(stored.Summary)
		h.byID[stored.ID] = d
	}
	if d.storedAs != "" {
		h.followWithdrawals(d, stored)
		return
	}
	old := p.state.newest[d.pull]
	d.storedAs, p.state.newest[d.pull] = stored.ID, d
	if slices.ContainsFunc(stored.Findings, pr.Finding.Touched) {
		d.content.Findings, d.hold = stored.Findings, untilReleased
	}
	if old != nil && old.hold != forGood && !d.pull.hasPosted(old) {
		p.judgeCarried(old, d)
	}
	if d.byUser {
		d.remarks = append(d.remarks, p.adding)
		h.note("own draft", "%s: %s", p.name, d)
	}
}

func (p *pull) hasPosted(d *draft) bool {
	return slices.ContainsFunc(p.summaries, func(it item) bool { return it.draft == d })
}

func (p *pull) hasWords(words string) bool {
	return p.has(func(it item) bool { return strings.Contains(it.words, words+"\n") })
}

// judgeCarried checks that a remark is withheld exactly if its code is not known to be the same.
func (p *process) judgeCarried(old, d *draft) {
	h := p.h
	d.remarks = slices.DeleteFunc(slices.Clone(old.remarks), func(words string) bool {
		_, carried := d.finding(words)
		return !carried && d.pull.hasWords(words)
	})
	h.judgeKept(d)
	for _, words := range d.remarks {
		before, _ := old.finding(words)
		after, _ := d.finding(words)
		kind, withheld := "carried on its diff", before.Placement == pr.Withheld
		switch {
		case old.head == d.head && old.mergeBase == d.mergeBase || before.Outdated:
		case !p.cannotFetch && sameCode(old.head, d.head, before.Line):
			kind = "comment followed"
			if !before.Own {
				kind = "rewording followed"
			}
		default:
			kind, withheld = "out of date", true
		}
		if h.note(kind, "%q, from %s to %s", words, old, d); withheld != (after.Placement == pr.Withheld) {
			h.violate(ownWords, "%q is %s in %s", words, after.Placement, d)
		}
	}
}

func (h *history) judgeKept(d *draft) {
	for _, words := range d.remarks {
		if _, ok := d.finding(words); !ok {
			h.violate(ownWords, "%s has lost %q", d, words)
		}
	}
}

// judgeRemarks checks that with the summary, each remark is on the forge once.
func (p *process) judgeRemarks(seen *sight, d *draft, text pr.Text) {
	for _, words := range d.remarks {
		sent := strings.Count(wordsOf(text), words+"\n")
		copies := sent
		for _, it := range seen.items {
			if !it.isSummary() || it.draft != d { // an amendment replaces that one
				copies += strings.Count(it.words, words+"\n")
			}
		}
		switch f, _ := d.finding(words); {
		case sent > 0 && (copies > 1 || f.Placement == pr.Withheld):
			p.h.violate(ownWords, "%s writes %q of %s, which is there already or out of date", p.name, words, d)
		case copies == 0 && text.Summary != "" && f.Placement != pr.Withheld:
			p.h.violate(ownWords, "%s writes the summary of %s without %q", p.name, d, words)
		case sent > 0:
			p.h.happened["own words sent"]++
		}
	}
	for line := range strings.Lines(wordsOf(text)) {
		if words := strings.TrimSpace(line); isRemark(words) && !slices.Contains(d.remarks, words) {
			p.h.violate(ownWords, "%s writes %q, which the user has not left in %s", p.name, words, d)
		}
	}
}

// judgeOwnDraft checks that only the user's word begins the post of a draft that they started.
func (p *process) judgeOwnDraft(d *draft) {
	if !d.byUser || p.action == plan.Resume {
		return
	}
	p.h.happened["own draft sent"]++
	if p.request.Intent != plan.PostDraft && p.approved != d {
		p.h.violate(ownDrafts, "%s writes %s by itself", p.name, d)
	}
}

func wordsOf(text pr.Text) string {
	bodies := []string{text.Summary}
	for _, c := range text.Comments {
		bodies = append(bodies, c.Body)
	}
	return strings.Join(bodies, "\n")
}

// sameCode says whether a line is the same in two commits. Each line has two versions.
func sameCode(a, b pr.Commit, line int) bool {
	version := func(c pr.Commit) bool { return crc32.ChecksumIEEE(fmt.Append(nil, c, line))%5 == 0 }
	return version(a) == version(b)
}

// A locator stands in for git.
type locator struct{ *process }

// Place makes an ID of the line alone, as the real one makes it of the code.
func (l locator) Place(ctx context.Context, _ review.Job, comments []pr.Claim, taken map[pr.Digest]bool) (findings []pr.Finding, _ error) {
	for _, c := range comments {
		at := pr.Position{Head: c.Line}
		f := pr.Finding{Claim: c, Own: true, Placement: pr.Inline, Anchor: &pr.Anchor{Path: c.Path, Side: pr.HeadSide, Start: at, End: at}}
		for tag := 0; f.ID == "" || taken[f.ID]; tag++ {
			f.ID = pr.Digest(fmt.Sprintf("line-%d-%d", c.Line, tag))
		}
		findings, taken[f.ID] = append(findings, f), true
	}
	return findings, l.step(ctx, 50)
}

func (l locator) Follow(ctx context.Context, job review.Job, old pr.Draft, findings []pr.Finding) map[int]pr.Finding {
	l.cannotFetch = l.step(ctx, 50) != nil || l.h.oneIn(10)
	followed := map[int]pr.Finding{}
	for i, f := range findings {
		if !l.cannotFetch && sameCode(old.Head, job.PullRequest.Head, f.Line) {
			followed[i] = f
		}
	}
	return followed
}

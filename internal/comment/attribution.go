package comment

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
)

const attributionStart = "_Written for "

// authors says who wrote the parts of a review that are posted.
type authors struct {
	model, rules bool
	own, edited  []string // the parts that the user wrote, and those that they changed
}

func (a authors) onlyUser() bool { return !a.model && !a.rules }

func authorsOf(d pr.Draft) authors {
	var a authors
	hasModel := d.Origin.Recipient != ""
	own, edited := 0, 0
	for _, f := range d.Findings {
		switch {
		case f.Placement == pr.Withheld:
			continue
		case f.Own:
			own++
			continue
		case f.Reworded:
			edited++
		}
		// A finding that the user changed may come from an earlier draft's model.
		byModel := f.Rule == "" && (hasModel || f.Touched())
		a.model, a.rules = a.model || byModel, a.rules || !byModel
	}
	if own > 0 {
		a.own = append(a.own, count(own, "comment"))
	}
	if edited > 0 {
		a.edited = append(a.edited, count(edited, "finding"))
	}
	if d.Note != "" {
		a.own = append(a.own, "the opening note")
	}
	summarized := d.Summary != ""
	if summarized && d.OriginalSummary != nil {
		if summarized = hasWordsOf(d.Summary, *d.OriginalSummary); summarized {
			a.edited = append(a.edited, "the summary")
		} else {
			a.own = append(a.own, "the summary")
		}
	}
	if !d.Unreviewed && (summarized || reviewerConcludes(d)) {
		a.model, a.rules = a.model || hasModel, a.rules || !hasModel
	}
	return a
}

// reviewerConcludes reports whether a review states a judgement of the reviewer's: a
// verdict, what became of earlier findings, or, if the user changed nothing, all of it.
func reviewerConcludes(d pr.Draft) bool {
	changed := d.HasOwnWork() || slices.ContainsFunc(d.Findings, func(f pr.Finding) bool { return f.Dropped })
	return !changed || d.Verdict != pr.NoVerdict && !d.OwnVerdict ||
		slices.ContainsFunc(d.Earlier, func(f pr.FollowUp) bool { return !f.Dropped })
}

func attribution(d pr.Draft, user string) string {
	a := authorsOf(d)
	if user == "" || a.onlyUser() {
		return ""
	}
	name := publicName(user)
	line := attributionStart + name + " by " + a.program(d)
	if len(a.own) > 0 {
		line += ", except for " + english.WordSeries(a.own, "and") + ", which " + name + " wrote"
	}
	if len(a.edited) > 0 {
		line += "; " + name + " edited " + english.WordSeries(a.edited, "and")
	}
	return line + "._"
}

func publicName(user string) string {
	if strings.Contains(user, " ") { // no login has a space
		return cleanLine("", user)
	}
	return literal(user)
}

// program names what wrote the parts that the user did not.
func (a authors) program(d pr.Draft) string {
	origin := d.Origin
	switch {
	case !a.model && isUnchanged(d) && !hasFindings(d):
		return "mergelens"
	case !a.model:
		return "mergelens, from rules alone"
	case origin.Recipient == "":
		return "AI with mergelens"
	}
	writers := writer(origin.Reviewer, origin.Model)
	if second := origin.Second; second.Reviewer != "" {
		writers += "; " + writer(second.Reviewer, second.Model)
	}
	return "AI (" + writers + ") with mergelens"
}

func writer(reviewer, model string) string {
	if model == "" {
		return literal(reviewer)
	}
	return literal(reviewer) + ", model " + literal(model)
}

// cutAttribution splits off the attribution line that ends a summary, if any.
func cutAttribution(summary string) (rest, line string) {
	i := strings.LastIndex(summary, "\n\n"+attributionStart)
	if i < 0 || strings.Contains(summary[i+2:], "\n") {
		return summary, ""
	}
	return summary[:i], summary[i+2:]
}

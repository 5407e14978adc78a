package web

import (
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// A LineURL returns the forge's page for the lines of a finding, or "" if there is none.
type LineURL func(pr.Subject, pr.Draft, pr.Finding) string

// A review is a draft with each finding matched to its words.
type review struct {
	pr.Draft

	Standing string
	Verdict  string
	Findings []finding
	Numbers  map[pr.Digest]int // of the earlier findings that are still open
}

type finding struct {
	pr.Finding

	Number int    // as `draft drop` takes it
	Body   string // the inline comment as it is posted, if there is one
	URL    string // of its lines on the forge
}

func newReview(r pr.Record, d pr.Draft, lines LineURL) review {
	bodies := map[pr.Digest]string{}
	for _, c := range d.Text.Comments {
		bodies[c.Finding] = c.Body
	}
	matched := review{Draft: d, Standing: view.Standing(r, d), Verdict: view.Verdict(d.Content), Numbers: map[pr.Digest]int{}}
	for i, f := range d.Findings {
		matched.Findings = append(matched.Findings, finding{Finding: f, Number: i + 1, Body: bodies[f.ID], URL: lines(r.Subject, d, f)})
	}
	for number, f := range d.StillOpen() {
		matched.Numbers[f.Finding] = number
	}
	return matched
}

// Draft draws one of a record's drafts, with its findings beside their code.
func Draft(r pr.Record, d pr.Draft, lines LineURL) ([]byte, error) {
	return render("draft", struct {
		pr.Subject
		Review review
	}{r.Subject, newReview(r, d, lines)})
}

type history struct {
	pr.Record

	Events   []view.Event
	Outcomes []view.OutcomeRow
	Reviews  []review // the newest first
}

// Records draws the whole history of at least one pull request.
func Records(records []pr.Record, lines LineURL) ([]byte, error) {
	var histories []history
	for _, r := range records {
		h := history{Record: r, Events: view.History(r), Outcomes: view.OutcomeRows(r)}
		for _, d := range slices.Backward(r.Drafts) {
			h.Reviews = append(h.Reviews, newReview(r, d, lines))
		}
		histories = append(histories, h)
	}
	return render("records", histories)
}

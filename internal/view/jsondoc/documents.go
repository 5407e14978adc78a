package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
)

// A Run is the document of plan, apply, show and draft post.
type Run struct {
	Versioned

	Changes   []Entry   `json:"changes"`
	Unchanged []Entry   `json:"unchanged"`
	Warnings  []string  `json:"warnings"`
	Paused    *Pause    `json:"paused,omitempty"`
	Results   []Outcome `json:"results,omitzero"`
}

// An Explanation is an entry with the conditions that led to it.
type Explanation struct {
	Entry

	Conditions []Condition `json:"conditions"`
}

// A Why is the document of why.
type Why struct {
	Versioned

	Entries []Explanation `json:"entries"`
}

// Add adds an entry with its conditions.
func (w *Why) Add(e plan.Entry, conditions []plan.Condition) {
	w.Entries = append(w.Entries, Explanation{Public[Entry](e), Public[[]Condition](conditions)})
}

// OfReview is the document of review. The outcome must have a draft.
func OfReview(o plan.Outcome, standing []pr.Finding) Document {
	content := Public[Content](o.Draft.Content)
	content.Findings = append([]Finding{}, content.Findings...)
	return struct {
		Versioned

		Address string      `json:"address"`
		Title   string      `json:"title,omitempty"`
		Head    pr.Commit   `json:"head,omitempty"`
		Result  plan.Result `json:"result"`
		Reason  string      `json:"reason,omitempty"`
		URL     string      `json:"url,omitempty"`
		Kept    string      `json:"kept,omitempty"`

		Content

		Standing []Finding `json:"standing"`
		Origin   Origin    `json:"origin,omitzero"`
		Text     Text      `json:"text,omitzero"`
	}{
		Address: o.Address, Title: o.Title, Head: o.Draft.Head, Result: o.Result, Reason: o.Reason, URL: o.URL, Kept: o.Kept,
		Content: content, Standing: append([]Finding{}, Public[[]Finding](standing)...),
		Origin: Public[Origin](o.Draft.Origin), Text: Public[Text](o.Draft.Text),
	}
}

// OfDraft is the document of draft show.
func OfDraft(address pr.Address, d pr.Draft) Document {
	return struct {
		Versioned
		Draft

		Address pr.Address `json:"address"`
	}{Draft: Public[Draft](d), Address: address}
}

// An Overview is the document of state show without an address.
type Overview struct {
	Versioned

	Path         string    `json:"path"`
	PullRequests int       `json:"pull_requests"`
	Today        Spend     `json:"today"`
	Waiting      []Record  `json:"waiting"`
	Recent       []Record  `json:"recent"`
	Unanswered   []Subject `json:"unanswered"`
	LastGoodRun  time.Time `json:"last_good_run,omitzero"`
}

// OfRecords is the document of state show with an address.
func OfRecords(records []pr.Record) Document {
	var public []Record
	for _, r := range records {
		public = append(public, withOutcomes(r))
	}
	return struct {
		Versioned

		Records []Record `json:"records"`
	}{Records: public}
}

// OfSubjects is the document of state list.
func OfSubjects(subjects []pr.Subject) Document {
	return struct {
		Versioned

		PullRequests []Subject `json:"pull_requests"`
	}{PullRequests: Public[[]Subject](subjects)}
}

// OfDisclosures is the document of state disclosures.
func OfDisclosures(disclosures []pr.Disclosure) Document {
	return struct {
		Versioned

		Disclosures []Disclosure `json:"disclosures"`
	}{Disclosures: Public[[]Disclosure](disclosures)}
}

// Totals is the document of state usage.
type Totals struct {
	Versioned

	Since        time.Time `json:"since,omitzero"`
	Total        Total     `json:"total"`
	Days         []Total   `json:"days"`
	Repositories []Total   `json:"repositories"`
	Models       []Total   `json:"models"`
}

// A Total is the usage of some model runs.
type Total struct {
	Name string `json:"name,omitempty"`
	Runs int    `json:"runs"`
	// CachedShare is the part of the input that was read from a cache, from 0 to 1.
	CachedShare float64 `json:"cached_share,omitempty"`

	Usage
}

// OfReport is the document of report. Newest is set if the run added no report of its own.
func OfReport(page string, run report.Run, newest *report.Run) Document {
	return struct {
		Versioned

		Page   string  `json:"page"`
		Run    Report  `json:"run"`
		Newest *Report `json:"newest_report,omitempty"`
	}{Page: page, Run: Public[Report](run), Newest: Public[*Report](newest)}
}

// OfReports is the document that lists reports.
func OfReports(runs []report.Run) Document {
	return struct {
		Versioned

		Reports []Report `json:"reports"`
	}{Reports: Public[[]Report](runs)}
}

// OfLog is the document of logs.
func OfLog(entries []report.LogEntry) Document {
	return struct {
		Versioned

		Entries []LogEntry `json:"entries"`
	}{Entries: Public[[]LogEntry](entries)}
}

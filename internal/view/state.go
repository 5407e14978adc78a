package view

import (
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// ListedUnanswered is how many of them the text has room for.
const ListedUnanswered = 15

// An Overview is the state at a glance.
type Overview struct {
	Versioned

	Path         string
	PullRequests int
	Today        pr.Spend
	Waiting      []pr.Record // with an unsent draft, or a post in flight
	Recent       []pr.Record
	// Unanswered pull requests have our review, and wait for the user's own verdict.
	Unanswered  []pr.Subject
	LastGoodRun time.Time
	// Unlisted counts those that are left out of Unanswered.
	Unlisted int
}

func (o Overview) public() Document { return jsondoc.Public[jsondoc.Overview](o) }

// Overview writes an overview.
func (t Text) Overview(o Overview) {
	today := count(o.Today.Reviews, "review") + " started today"
	if o.Today.USD > 0 {
		today += ", for " + dollars(o.Today.USD)
	}
	t.line(bold.f("%s on record, %s", count(o.PullRequests, "pull request"), today))
	if o.LastGoodRun.IsZero() {
		t.Say("Last good run: none yet")
	} else {
		t.Say("Last good run: %s", when(o.LastGoodRun))
	}
	t.row(faint.of(o.Path))
	if o.PullRequests == 0 {
		t.line()
		t.Say("Nothing has been reviewed yet. `mergelens plan` shows what is waiting.")
		return
	}
	t.records("Not posted yet:", o.Waiting)
	t.unanswered(o.Unanswered, o.Unlisted)
	t.records("Recent:", o.Recent)
	t.Say("\n`mergelens state show ADDRESS` prints the whole history of one.")
}

func (t Text) records(heading string, records []pr.Record) {
	if len(records) == 0 {
		return
	}
	t.Say("\n%s", heading)
	table(t, []string{"WHEN", "PULL REQUEST", "STATUS", "REVIEWER", "TITLE"}, records, func(r pr.Record) []string {
		reviewer := ""
		if n := len(r.Attempts); n > 0 {
			reviewer = ReviewerOf(r.Attempts[n-1].Origin)
		}
		return []string{when(r.UpdatedAt), r.Address.String(), Latest(r), reviewer, clip(r.Title, 40)}
	})
}

func (t Text) unanswered(subjects []pr.Subject, more int) {
	if len(subjects) == 0 {
		return
	}
	t.Say("\nWaiting for your own verdict:")
	table(t, []string{"PULL REQUEST", "TITLE", "LINK"}, subjects, func(s pr.Subject) []string {
		return []string{s.Address.String(), clip(s.Title, 40), s.URL}
	})
	if more > 0 {
		t.Say("and %d more, which -web and -json list", more)
	}
}

// Disclosures writes what was sent to whom.
func (t Text) Disclosures(disclosures []pr.Disclosure, withPaths bool) {
	if len(disclosures) == 0 {
		t.Say("No code was sent to a model.")
		return
	}
	header := []string{"WHEN", "MACHINE", "ACCOUNT", "PULL REQUEST", "COMMIT", "RECIPIENT", "MODEL", "CONSENT", "FILES"}
	table(t, header, disclosures, func(d pr.Disclosure) []string {
		return []string{
			when(d.At), d.Machine, d.Account, d.Address.String(), d.Commit.Short(),
			d.Recipient, d.Model, string(d.Consent), strconv.Itoa(len(d.Paths)),
		}
	})
	if !withPaths {
		return
	}
	for _, d := range disclosures {
		t.line()
		t.line(bold.f("%s  %s to %s", when(d.At), d.Address, d.Recipient))
		for _, path := range d.Paths {
			t.row(plain.of("  " + path))
		}
	}
}

// Reports lists reports, for `report ID`.
func (t Text) Reports(runs []report.Run) {
	if len(runs) == 0 {
		t.Say("There is no report. A run adds one when it does something, or something newly needs you.")
		return
	}
	table(t, []string{"ID", "WHEN", "OUTCOME"}, runs, func(run report.Run) []string {
		return []string{string(run.ID), when(run.EndedAt), run.Summary()}
	})
}

// ReportLabel names a report in one line, which holds none of its untrusted text.
func ReportLabel(run report.Run) string {
	return when(run.EndedAt) + "  " + run.Summary()
}

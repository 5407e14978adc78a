package jsondoc

import (
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// A TrackedFinding is one that was posted or dropped, with what became of it.
type TrackedFinding struct {
	Number   int               `json:"number,omitempty"`
	ID       pr.Digest         `json:"id"`
	Draft    pr.ID             `json:"draft,omitempty"`
	Path     string            `json:"path"`
	Line     int               `json:"line"`
	Severity pr.Severity       `json:"severity"`
	Title    string            `json:"title,omitempty"`
	Category string            `json:"category,omitempty"`
	Own      bool              `json:"own,omitempty"`
	Reworded bool              `json:"reworded"`
	Outcome  pr.FindingOutcome `json:"outcome"`
}

// withOutcomes returns a record's public form, with an outcome wherever a finding appears.
func withOutcomes(r pr.Record) Record {
	tracked := outcome.Of(r)
	outcomes := map[pr.Digest]pr.FindingOutcome{}
	for _, f := range tracked {
		outcomes[f.ID] = f.Outcome
	}
	public := Public[Record](r)
	public.Findings = append([]TrackedFinding{}, Public[[]TrackedFinding](tracked)...)
	for _, d := range public.Drafts {
		for i, f := range d.Findings {
			d.Findings[i].Outcome = outcomes[f.ID]
		}
	}
	return public
}

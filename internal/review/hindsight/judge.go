package hindsight

import (
	"context"
	_ "embed" // for the prompts
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
)

// maxCandidates is the most findings that one run judges.
const maxCandidates = 20

//go:embed judge.md
var judgePrompt string

// A Judgement says whether a finding names a defect. Its reason is masked.
type Judgement struct {
	Matches bool   `json:"matches"`
	Reason  string `json:"reason"`
}

// judgements are the arguments of submit_judgements.
type judgements struct {
	Judgements []struct {
		Candidate string `json:"candidate"`
		Reason    string `json:"reason"`
		Matches   *bool  `json:"matches"`
	} `json:"judgements"`
}

// Judge says of each finding, by its Key, whether it names the defect. It adds the prompts
// and the mask to the job, and runs no model if there is no finding. Beside an error, it
// returns the judgements that were already paid for.
func Judge(ctx context.Context, job agent.Job, bug Bug, findings []pr.Finding) (map[pr.Digest]Judgement, error) {
	candidates := map[pr.Digest]candidate{}
	for _, f := range findings {
		candidates[Key(bug.Snapshot.Head, bug.Defect, f)] = anonymous(f)
	}
	judged := map[pr.Digest]Judgement{}
	// The order of digests says nothing of whose a finding is, or of its rank in a review.
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(candidates)), maxCandidates) {
		h := newHearing(job, bug, judgePrompt, "Read `defect`, `fix` and `candidates` to their last pages. Then call `submit_judgements`.")
		d := h.newDocument()
		for i, key := range keys {
			d.Section(agent.Source{Path: "(findings of the review)"}, "candidate %s, %s", label(i), candidates[key].place())
			h.quote(d, candidates[key].words)
		}
		batch, err := h.judge(ctx, d, len(keys))
		if err != nil {
			return judged, err
		}
		for i, key := range keys {
			judged[key] = batch[label(i)]
		}
	}
	return judged, nil
}

func label(i int) string { return fmt.Sprintf("C%d", i+1) }

// judge returns a judgement for the label of each candidate in the document.
func (h hearing) judge(ctx context.Context, candidates *agent.Document, count int) (judged map[string]Judgement, err error) {
	_, _, err = ask(ctx, h, agent.Submit[judgements]{
		Name: "submit_judgements", Description: "Hands in one judgement for each candidate.", Required: []string{"judgements"},
		Params: agent.Params{"judgements": {Type: "array", Items: &agent.Param{
			Type: "object", Required: []string{"candidate", "reason", "matches"},
			Properties: agent.Params{
				"candidate": {Type: "string", Description: "Its label, such as C1."},
				"reason":    {Type: "string", Description: "One sentence: what it says, compared with the defect."},
				"matches":   {Type: "boolean", Description: "Whether it names the defect."},
			},
		}}},
		Check: func(_ context.Context, submitted *judgements) (err error) {
			judged, err = h.checkJudgements(*submitted, count)
			return err
		},
	}, agent.Text{Name: "candidates", Description: "Gives the findings to judge." + gutters, Document: candidates})
	return judged, err
}

func (h hearing) checkJudgements(submitted judgements, count int) (map[string]Judgement, error) {
	var open []string
	for i := range count {
		open = append(open, label(i))
	}
	judged := map[string]Judgement{}
	for _, j := range submitted.Judgements {
		name, reason := strings.ToUpper(strings.TrimSpace(j.Candidate)), h.sentence(j.Reason)
		i := slices.Index(open, name)
		if i < 0 {
			return nil, fmt.Errorf("%.20q is no candidate, or is judged twice; give each of C1 to C%d once", j.Candidate, count)
		}
		if j.Matches == nil || reason == "" {
			return nil, fmt.Errorf("%s needs both `reason` and `matches`", name)
		}
		judged[name], open = Judgement{Matches: *j.Matches, Reason: reason}, slices.Delete(open, i, i+1)
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("there is no judgement of %s; submit the whole list", strings.Join(open, ", "))
	}
	return judged, nil
}

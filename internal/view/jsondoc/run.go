package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
)

// An Entry is one line of a plan.
type Entry struct {
	Address   string      `json:"address"`
	Account   string      `json:"account,omitempty"`
	Action    plan.Action `json:"action,omitempty"`
	Status    plan.Status `json:"status,omitempty"`
	Reason    string      `json:"reason"`
	Title     string      `json:"title,omitempty"`
	URL       string      `json:"url,omitempty"`
	Posts     bool        `json:"posts,omitempty"`
	ModelRuns int         `json:"model_runs,omitempty"`
	Replies   int         `json:"replies,omitempty"`
	Failed    bool        `json:"failed,omitempty"`
	Head      pr.Commit   `json:"head,omitempty"`
	Settings  pr.Digest   `json:"settings,omitempty"`
	Draft     pr.ID       `json:"draft,omitempty"`
	Words     pr.Digest   `json:"words,omitempty"`
	Replaces  pr.Digest   `json:"replaces,omitempty"`
	Review    *Draft      `json:"review,omitempty"`
}

// A Condition is one thing that a review depends on.
type Condition struct {
	Name   string      `json:"condition"`
	Holds  bool        `json:"holds"`
	Detail string      `json:"detail,omitempty"`
	Status plan.Status `json:"status,omitempty"`
}

// An Outcome is what came of an entry.
type Outcome struct {
	Address string      `json:"address"`
	Account string      `json:"account,omitempty"`
	Title   string      `json:"title,omitempty"`
	Action  plan.Action `json:"action"`
	Result  plan.Result `json:"result"`
	Reason  string      `json:"reason,omitempty"`
	URL     string      `json:"url,omitempty"`
	Usage   Usage       `json:"usage,omitzero"`
	Draft   *Draft      `json:"review,omitempty"`
	Kept    string      `json:"kept,omitempty"`
	Warning string      `json:"warning,omitempty"`
	Passing bool        `json:"passing,omitempty"`
}

// A Report is the summary of one run.
type Report struct {
	ID          pr.ID        `json:"id"`
	Workspace   string       `json:"workspace"`
	Scheduled   bool         `json:"scheduled"`
	Partial     bool         `json:"partial,omitempty"`
	StartedAt   time.Time    `json:"started_at"`
	EndedAt     time.Time    `json:"ended_at"`
	Error       string       `json:"error,omitempty"`
	Items       []ReportItem `json:"items"`
	Usage       Usage        `json:"usage,omitzero"`
	Unanswered  []Subject    `json:"unanswered,omitempty"`
	LastGoodRun time.Time    `json:"last_good_run,omitzero"`
}

// A ReportItem is one line of a report.
type ReportItem struct {
	Kind    report.Kind `json:"kind"`
	Address string      `json:"address"`
	Account string      `json:"account,omitempty"`
	Title   string      `json:"title,omitempty"`
	URL     string      `json:"url,omitempty"`
	Result  string      `json:"result"`
	Reason  string      `json:"reason,omitempty"`
	Subject pr.Digest   `json:"subject"`
}

// A LogEntry is one line of the log.
type LogEntry struct {
	Time    time.Time      `json:"time"`
	Level   string         `json:"level"`
	Event   string         `json:"event"`
	Run     pr.ID          `json:"run"`
	Address string         `json:"address,omitempty"`
	Details map[string]any `json:"details,omitempty"`
}

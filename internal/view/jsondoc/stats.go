package jsondoc

import "time"

// Stats is the document of state stats.
type Stats struct {
	Versioned

	Since        time.Time `json:"since,omitzero"`
	Reviews      int       `json:"reviews"`
	OwnComments  int       `json:"own_comments"`
	Total        Group     `json:"total"`
	Wait         Wait      `json:"time_to_review"`
	Repositories []Group   `json:"repositories"`
	Severities   []Group   `json:"severities"`
	Categories   []Group   `json:"categories"`
	Reviewers    []Group   `json:"reviewers"`
	Months       []Group   `json:"months"`
}

// A Group counts some findings by outcome. What is not known is null.
type Group struct {
	Name         string   `json:"name,omitempty"`
	Fixed        int      `json:"fixed"`
	Changed      int      `json:"changed"`
	Open         int      `json:"open"`
	Ignored      int      `json:"ignored"`
	Dismissed    int      `json:"dismissed"`
	Withdrawn    int      `json:"withdrawn"`
	Dropped      int      `json:"dropped"`
	Findings     int      `json:"findings"`
	Posted       int      `json:"posted"`
	Reworded     int      `json:"reworded"`
	ActedOn      int      `json:"acted_on"`
	ActedOnShare *float64 `json:"acted_on_share"`
	Cost         *Cost    `json:"cost,omitempty"`
}

// A Cost is what the runs of models cost.
type Cost struct {
	Runs          int      `json:"runs"`
	Unpriced      int      `json:"unpriced_runs"`
	Estimated     int      `json:"estimated_runs"`
	USD           *float64 `json:"usd"`
	USDPerActedOn *float64 `json:"usd_per_acted_on"`
}

// A Wait is the time from request to review.
type Wait struct {
	Reviews       int      `json:"reviews"`
	MedianSeconds *float64 `json:"median_seconds"`
}

package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// Threads is the document of threads.
type Threads struct {
	Versioned

	Address string    `json:"address"`
	Account string    `json:"account"`
	Title   string    `json:"title"`
	URL     string    `json:"url,omitempty"`
	State   pr.State  `json:"state,omitempty"`
	Head    pr.Commit `json:"head,omitempty"`
	ReadAt  time.Time `json:"read_at,omitzero"`
	Stale   string    `json:"stale,omitempty"` // why the forge could not be read
	Threads []Thread  `json:"threads"`
}

// A Thread is one posted finding, and what became of it.
type Thread struct {
	Number   int         `json:"number"`
	ID       pr.Digest   `json:"id"`
	Path     string      `json:"path"`
	Line     int         `json:"line"`
	Severity pr.Severity `json:"severity,omitempty"`
	Category string      `json:"category,omitempty"`
	Title    string      `json:"title,omitempty"`
	Comment  string      `json:"comment"`
	Excerpt  []Line      `json:"excerpt,omitempty"`
	URL      string      `json:"url,omitempty"`

	Outcome    pr.FindingOutcome `json:"outcome"`
	Code       pr.CodeState      `json:"code,omitempty"`
	Own        bool              `json:"own"`
	Reworded   bool              `json:"reworded"`
	Resolved   bool              `json:"resolved"`
	Reactions  Reactions         `json:"reactions"`
	Replies    []Remark          `json:"replies"`
	Unanswered int               `json:"unanswered"`
	// Unconfirmed says that a reply of the user's may not have reached the forge.
	Unconfirmed bool        `json:"unconfirmed,omitempty"`
	Answer      *HeldAnswer `json:"answer,omitempty"`
}

// Reactions count what others have put on a finding's comment.
type Reactions struct {
	Up    int `json:"thumbs_up"`
	Down  int `json:"thumbs_down"`
	Other int `json:"other"`
}

// A Remark is one reply in a thread.
type Remark struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Own    bool      `json:"own"`
	Bot    bool      `json:"bot,omitempty"`
	At     time.Time `json:"at"`
	Body   string    `json:"body"`
	URL    string    `json:"url,omitempty"`
}

// A HeldAnswer is a reply that the reviewer has drafted, and that waits for the user.
type HeldAnswer struct {
	ID       pr.ID     `json:"id"`
	Stance   pr.Stance `json:"stance"`
	Text     string    `json:"text"`
	Edited   bool      `json:"edited"`
	Outdated string    `json:"outdated,omitempty"`
}

package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// An InboxRow is one thing that needs the user.
type InboxRow struct {
	Address   string     `json:"address"` // of a pull request or a repository, or an account
	Account   string     `json:"account"`
	Need      string     `json:"need"`
	Reason    string     `json:"reason,omitempty"`
	Title     string     `json:"title"`
	Author    string     `json:"author"`
	URL       string     `json:"url,omitempty"`
	Head      pr.Commit  `json:"head,omitempty"`
	Since     time.Time  `json:"since,omitzero"`
	Additions int        `json:"additions"`
	Deletions int        `json:"deletions"`
	CI        pr.CIState `json:"ci,omitempty"`
	Replies   int        `json:"replies,omitempty"` // that are unanswered
	Answers   int        `json:"answers,omitempty"` // that are drafted and held

	// These are of its draft. The findings are in the order that numbers them.
	Status   pr.DraftStatus `json:"status,omitempty"`
	Verdict  pr.Verdict     `json:"verdict,omitempty"`
	Findings []Finding      `json:"findings"`
}

// Drafts is the document of draft list.
type Drafts struct {
	Versioned

	Drafts []InboxRow `json:"drafts"`
}

// Inbox is the document of inbox.
type Inbox struct {
	Versioned

	Rows []InboxRow `json:"rows"`
}

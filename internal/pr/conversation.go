package pr

import "time"

// A Conversation is what was last seen of the findings that were posted on a pull
// request. Its text is untrusted, and has its credentials masked.
type Conversation struct {
	ReadAt time.Time `json:"read_at"`
	// UpdatedAt is when the forge had last changed the pull request. It is zero if a
	// next change could show the same time.
	UpdatedAt time.Time       `json:"updated_at,omitzero"`
	Head      Commit          `json:"head"`
	State     State           `json:"state"`
	Threads   []FindingThread `json:"threads,omitempty"`

	// CodeDue says that the code of some findings is yet to be followed to Head, and
	// CodeFailures counts how often that has failed.
	CodeDue      bool `json:"code_due,omitempty"`
	CodeFailures int  `json:"code_failures,omitempty"`
}

// Unanswered returns the replies that wait for the user while the pull request is open.
// It has each once, though a forge may show one in two threads.
func (c Conversation) Unanswered() (replies []Remark) {
	if c.State != Open {
		return nil
	}
	seen := map[string]bool{}
	for _, t := range c.Threads {
		for _, r := range t.Unanswered() {
			if r.ID == "" || !seen[r.ID] {
				replies, seen[r.ID] = append(replies, r), true
			}
		}
	}
	return replies
}

// Thread returns what was seen of one finding.
func (c Conversation) Thread(finding Digest) (FindingThread, bool) {
	return last(c.Threads, func(t FindingThread) bool { return t.Finding == finding })
}

// A FindingThread is what happened to one finding after it was posted.
type FindingThread struct {
	Finding Digest `json:"finding"`
	ID      string `json:"id,omitempty"` // of the Thread; empty if the finding is in a summary
	URL     string `json:"url,omitempty"`
	// Recalled is the finding as the forge shows it. It is kept only if no draft has it.
	Recalled *Claim `json:"recalled,omitempty"`
	// ShownAs is the number under which the user has last been shown the thread.
	ShownAs int `json:"shown_as,omitempty"`

	Replies   []Remark  `json:"replies,omitempty"` // oldest first, with our own
	Reactions Reactions `json:"reactions,omitzero"`
	Resolved  bool      `json:"resolved,omitempty"`
	// Withdrawn and Fixed are what our own markers on the forge say, so they outlive the state.
	Withdrawn bool `json:"withdrawn,omitempty"`
	Fixed     bool `json:"fixed,omitempty"`

	Code CodeState `json:"code,omitempty"` // at the Conversation's Head
	// Path and Line say where unchanged code is at that head.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Unanswered returns the replies that other people have written since our last one.
// A resolved thread has none.
func (t FindingThread) Unanswered() (replies []Remark) {
	if t.Resolved {
		return nil
	}
	for _, r := range t.Replies {
		if r.Own {
			replies = nil
		} else if !r.Bot {
			replies = append(replies, r)
		}
	}
	return replies
}

// Reactions count what others than the account have put on a comment.
type Reactions struct {
	Up    int `json:"thumbs_up,omitempty"`
	Down  int `json:"thumbs_down,omitempty"`
	Other int `json:"other,omitempty"`
}

// CodeState says whether a finding's code is still as it was when it was posted.
type CodeState string

// The states of a finding's code.
const (
	CodeUnknown   CodeState = ""
	CodeUnchanged CodeState = "unchanged"
	CodeChanged   CodeState = "changed"
)

// A FindingOutcome says what became of a finding.
type FindingOutcome string

// The outcomes of a finding.
const (
	FindingFixed     FindingOutcome = "fixed"     // a review has confirmed a fix
	FindingChanged   FindingOutcome = "changed"   // its code changed, and no review has confirmed a fix
	FindingOpen      FindingOutcome = "open"      // none of the others
	FindingIgnored   FindingOutcome = "ignored"   // merged with its code unchanged
	FindingDismissed FindingOutcome = "dismissed" // resolved or given a thumbs down, with its code unchanged
	FindingWithdrawn FindingOutcome = "withdrawn" // the user conceded it
	FindingDropped   FindingOutcome = "dropped"   // the user did not post it
)

// FindingOutcomes returns every outcome, the best first.
func FindingOutcomes() []FindingOutcome {
	return []FindingOutcome{FindingFixed, FindingChanged, FindingOpen, FindingIgnored, FindingDismissed, FindingWithdrawn, FindingDropped}
}

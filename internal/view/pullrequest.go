package view

import (
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Need says what a pull request wants of the user.
type Need string

// The needs.
const (
	NeedsPosting Need = "draft"     // a draft waits
	NeedsAnswer  Need = "replies"   // replies to the user's comments wait, or drafted answers
	NeedsReview  Need = "requested" // the present head has no review and no draft
	NeedsVerdict Need = "verdict"   // the review is posted, and the user has given no verdict
	NeedsRepair  Need = "blocked"   // the reason says what to do
)

// An InboxRow is one thing that needs the user. Its text is untrusted. A row about a whole
// repository or account has no Key, and cannot be opened.
type InboxRow struct {
	pr.Subject

	Need   Need
	Reason string // why it is blocked or put off, or why its draft is out of date

	// These are zero until a run or a refresh has seen the pull request.
	Author               string
	Additions, Deletions int
	CI                   pr.CIState

	// Replies counts the unanswered ones, and Answers the drafted ones that are held, whatever the Need.
	Replies, Answers int

	Since time.Time // when it began to wait for the user
	// Draft is the one that waits or, under NeedsVerdict, the one that was posted. It may be nil.
	Draft *pr.Draft
}

// ID tells a row from the others, and stays the same while its need changes.
func (r InboxRow) ID() string { return r.Account + " " + r.Name() }

// Name is the row's address, or the account if the row is about all of it.
func (r InboxRow) Name() string {
	if r.Address.Repo == "" {
		return r.Account
	}
	return r.Address.Short()
}

// Awaiting says what waits in the row's threads, or nothing.
func (r InboxRow) Awaiting() string { return Awaiting(r.Replies, r.Answers) }

// IsPullRequest reports whether the row can be opened.
func (r InboxRow) IsPullRequest() bool { return r.Key != pr.Key{} }

// Count returns how many findings of a severity the draft raises.
func (r InboxRow) Count(severity pr.Severity) (n int) {
	if r.Draft == nil {
		return 0
	}
	for _, f := range r.Draft.Findings {
		if f.Severity == severity && f.Placement != pr.Withheld {
			n++
		}
	}
	return n
}

// A PullRequest is what the user reads to finish a review. Its text is untrusted. Head is
// the commit that Files show, which is that of the draft if one waits.
type PullRequest struct {
	InboxRow

	Description string
	Files       []File
	// NoDiff says why Files is empty, as when the forge cannot be reached. Each finding
	// still has its Excerpt.
	NoDiff string
	// NoVerdict says why the user can neither approve nor request changes. It is empty if they can.
	NoVerdict string
	// Posted says that a review was posted, so there may be threads.
	Posted bool
	// LastReviewed is the head of the user's last review, if that is an earlier one.
	LastReviewed pr.Commit

	// These name the diffs, for reading more of them. LastMergeBase may be unknown.
	MergeBase, Base, LastMergeBase pr.Commit
}

// A File is one changed file of a pull request.
type File struct {
	Path    string
	OldPath string // set for a renamed file
	Status  string // added, modified, deleted, renamed, type changed or reverted

	Additions, Deletions int
	Hunks                []Hunk
	Note                 string // what the hunks do not show, such as a binary file or a change of mode

	Version pr.Digest // changes whenever the file's change does
	Seen    bool      // the user has marked this version

	BaseBlob, HeadBlob string // git's names for the two sides; empty for one without text
}

// Blob returns git's name for the text of a changed file on one side, or "".
func (p PullRequest) Blob(path string, side pr.Side) string {
	switch i := slices.IndexFunc(p.Files, func(f File) bool { return f.Path == path }); {
	case i < 0:
		return ""
	case side == pr.BaseSide:
		return p.Files[i].BaseBlob
	default:
		return p.Files[i].HeadBlob
	}
}

// A Hunk is a run of changed lines with their context.
type Hunk struct {
	Section string // git's guess at the enclosing function
	Lines   []pr.Line
}

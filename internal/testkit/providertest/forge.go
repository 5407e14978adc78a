// Package providertest lets a test act on a forge as its people do, and holds
// the suite that every provider passes.
package providertest

import (
	"cmp"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A Forge is one test's view of a forge, with an author and a reviewer whom no
// other test knows. An action has taken effect when it returns, or else it
// fails the test that the Forge was made for.
type Forge interface {
	// Account returns the reviewer's account. The caller may change the copy.
	Account() *spec.Account
	// Token returns the reviewer's token.
	Token() secret.Value
	// NewRepository makes a private repository that the reviewer can read, with
	// the files on its default branch, main. The name has no owner.
	NewRepository(name string, files gittest.Files) Repository
}

// A Repository belongs to the author.
type Repository interface {
	// Name returns the name to declare in a workspace, such as owner/name.
	Name() string
	// Open commits the files to a new branch from main, opens a pull request for
	// it, and requests a review from the reviewer.
	Open(title string, files gittest.Files) PullRequest
}

// RenamesMain is a Repository whose main has another name on the forge.
type RenamesMain interface {
	Main() string
}

// A PullRequest is one that the author has opened.
type PullRequest interface {
	People

	Number() pr.Number
	Head() pr.Commit

	// Push adds a commit, and returns the new head.
	Push(files gittest.Files) pr.Commit
	// MoveBase adds a commit to main, and returns it.
	MoveBase(files gittest.Files) pr.Commit
	// Rebase force-pushes the branch, rebased on main, and returns the new head.
	Rebase() pr.Commit
	// Close closes the pull request without merging it.
	Close()
	// Merge merges the pull request into main.
	Merge()

	// Published returns the reviewer's reviews, oldest first, as they really are
	// on the forge. No provider takes part in reading them. A Piecewise forge
	// has no reviews as such, and gives what Group makes of its comments. A review
	// that only holds a reply in a thread is left out.
	Published() []Review
}

// People are the actions that need a server with users. A local repository has
// none of them.
type People interface {
	// Retarget makes a branch at a commit, and points the pull request at it.
	Retarget(branch string, at pr.Commit)
	// Request makes a new review request, in place of any that is still open.
	Request()
	// Withdraw removes the review request.
	Withdraw()
	// Comment adds the author's remark on the whole pull request.
	Comment(body string)
	// Reply adds the author's answer to each published inline comment of the
	// reviewer's that contains the text. There must be one.
	Reply(text, body string)
	// Resolve has the author resolve the threads of those same comments.
	Resolve(text string)
	// ReviewByHand submits the reviewer's own review, without inline comments. On
	// a Piecewise forge that is a remark and then an approval, and the request stays.
	ReviewByHand(body string)
	// StartUnsentReview leaves the reviewer with an unsent review. It holds one
	// inline comment with this body, on line 1 of the head's version of path.
	StartUnsentReview(path, body string)
}

// Reacts is a PullRequest on a forge that declares Reactions.
type Reacts interface {
	// React adds the author's reaction to each published inline comment of the
	// reviewer's that contains the text. There must be one.
	React(text string, reaction Reaction)
	// ReactAsReviewer adds the reviewer's own reaction to those same comments.
	ReactAsReviewer(text string, reaction Reaction)
}

// A Reaction is an emoji on a comment, by the name that GitHub's and Gitea's APIs give it.
type Reaction string

// The reactions that tests use.
const (
	ThumbsUp   Reaction = "+1"
	ThumbsDown Reaction = "-1"
	Heart      Reaction = "heart"
)

// RepliesByHand is a PullRequest on which the reviewer can answer as in the browser.
type RepliesByHand interface {
	// ReplyByHand is [People.Reply] for the reviewer's own answer.
	ReplyByHand(text, body string)
}

// A Review is one of the reviewer's reviews.
type Review struct {
	Body     string
	Commit   pr.Commit
	Unsent   bool
	Verdict  pr.Verdict // left empty by a forge that does not declare Verdicts
	Comments []Comment  // in the order in which they were written, without replies
}

// A Comment is an inline comment.
type Comment struct {
	Path     string
	Side     pr.Side
	Line     int // on that side; the last of a range
	Body     string
	Resolved bool
}

// A Piece is one of the reviewer's comments on a Piecewise forge, and no reply.
// Without a Path it is a summary.
type Piece struct {
	Comment

	Commit pr.Commit // the head when it was written
	Unsent bool
}

// Group makes reviews of pieces, which come oldest first. Each summary takes the
// comments written before it, and those after the last summary make a review
// with no Body. Unsent pieces make one more, at the end.
func Group(pieces []Piece) []Review {
	var reviews []Review
	open, unsent := Review{}, Review{Unsent: true}
	for _, p := range pieces {
		switch {
		case p.Unsent:
			unsent.Commit, unsent.Comments = p.Commit, append(unsent.Comments, p.Comment)
		case p.Path != "":
			open.Commit, open.Comments = p.Commit, append(open.Comments, p.Comment)
		default:
			reviews = append(reviews, Review{Body: p.Body, Commit: cmp.Or(open.Commit, p.Commit), Comments: open.Comments})
			open = Review{}
		}
	}
	for _, r := range []Review{open, unsent} {
		if len(r.Comments) > 0 {
			reviews = append(reviews, r)
		}
	}
	return reviews
}

// Package providers says what a forge must offer. Its subpackages implement it,
// and providertest holds the suite that they all pass.
package providers

import (
	"context"
	"errors"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Provider is one account on one forge. It is safe for concurrent use, and
// every failure of the forge is an *Error.
type Provider interface {
	Reader
	Writer
}

// A Reader changes nothing on the forge, and may retry.
type Reader interface {
	Evidence

	Capabilities() pr.Capabilities

	// Whoami returns the login that the credential belongs to, whichever user the
	// account declares.
	Whoami(ctx context.Context) (string, error)

	// Repositories returns the names of those that the account owns or works in,
	// without archived ones. It may stop after MaxListed.
	Repositories(ctx context.Context) ([]string, error)

	// Teams returns the account's teams in order, as owner/name in lower case.
	Teams(ctx context.Context) ([]string, error)

	// CheckWrite fails with Unauthorized or Refused if the forge shows that the
	// credential cannot post a review in a repository, named as owner/name. It
	// returns nil if it can, and also if the forge does not let that be seen.
	CheckWrite(ctx context.Context, repo string) error

	// Observe checks that the credential is the declared user's, then finds
	// pull requests. It fails only when the whole account cannot be read.
	Observe(ctx context.Context, q Query) (Observation, error)

	// PullRequest reads one pull request afresh, never through an index or a
	// cache. It fails rather than return only some of the account's reviews.
	PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error)

	// MergeBase returns the commit from which the forge computes p's diff.
	MergeBase(ctx context.Context, p pr.PullRequest) (pr.Commit, error)

	// CommonAncestor returns the latest commit that a and b both contain. Both are
	// commits that p's base branch has, or has had.
	CommonAncestor(ctx context.Context, p pr.PullRequest, a, b pr.Commit) (pr.Commit, error)

	// Remote says where git can fetch p's commits. With no more than a repository's
	// address, it says where that repository is.
	Remote(ctx context.Context, p pr.PullRequest) (Remote, error)

	// Discussion returns what everyone has published on p, oldest first. It is read
	// afresh, and each remark has an ID that never changes. Where the forge does not show
	// which of several threads a reply is in, each of them has it, under the same ID.
	Discussion(ctx context.Context, p pr.PullRequest) ([]pr.Thread, error)

	// Reactions returns what others than the account have put on the first remark of each
	// of some threads from Discussion, by the thread's ID. It leaves out those with none.
	Reactions(ctx context.Context, p pr.PullRequest, threads []pr.Thread) (map[string]pr.Reactions, error)
}

// MaxListed is as many repositories as are worth offering to choose from.
const MaxListed = 1000

// A Writer sends each write once: it never retries, and follows no redirect.
// Any error leaves it open whether the write took effect. What a forge cannot do
// fails with errors.ErrUnsupported.
type Writer interface {
	// Submit publishes a review of p.Head with the text's verdict. On a Piecewise
	// forge the text is one inline comment, the summary, or the verdict.
	Submit(ctx context.Context, p pr.PullRequest, text pr.Text) (pr.Review, error)

	// Stage leaves a review unsent, for the user to finish on the forge. It has
	// no verdict.
	Stage(ctx context.Context, p pr.PullRequest, text pr.Text) (pr.Review, error)

	// Reply answers in one of the threads that Discussion gave, and returns the remark as
	// Discussion will show it. If the thread has no Path, the reply is a comment on the
	// whole pull request, and so a thread of its own. It works on a closed pull request too.
	// It is Refused if it would publish, or vanish into, an unsent review of the user's.
	Reply(ctx context.Context, p pr.PullRequest, thread pr.Thread, body string) (pr.Remark, error)

	// Resolve marks one of the threads that Discussion gave as resolved. Doing so
	// twice does no harm.
	Resolve(ctx context.Context, p pr.PullRequest, thread string) error

	// Amend replaces the summary of one of the account's reviews.
	Amend(ctx context.Context, p pr.PullRequest, review pr.Review, summary string) error

	// DeleteUnsent removes what a failed Submit left behind.
	DeleteUnsent(ctx context.Context, p pr.PullRequest, review pr.Review) error
}

// Minimal is embedded by a provider for the optional methods that it leaves out.
type Minimal struct {
	NoEvidence

	Can pr.Capabilities
}

// Capabilities returns m.Can.
func (m Minimal) Capabilities() pr.Capabilities { return m.Can }

// Teams returns none.
func (Minimal) Teams(context.Context) ([]string, error) { return nil, nil }

// CheckWrite finds nothing wrong.
func (Minimal) CheckWrite(context.Context, string) error { return nil }

// Reactions returns none.
func (Minimal) Reactions(context.Context, pr.PullRequest, []pr.Thread) (map[string]pr.Reactions, error) {
	return map[string]pr.Reactions{}, nil
}

// Reply is unsupported.
func (Minimal) Reply(context.Context, pr.PullRequest, pr.Thread, string) (pr.Remark, error) {
	return pr.Remark{}, errors.ErrUnsupported
}

// Stage is unsupported.
func (Minimal) Stage(context.Context, pr.PullRequest, pr.Text) (pr.Review, error) {
	return pr.Review{}, errors.ErrUnsupported
}

// Resolve is unsupported.
func (Minimal) Resolve(context.Context, pr.PullRequest, string) error { return errors.ErrUnsupported }

// Amend is unsupported.
func (Minimal) Amend(context.Context, pr.PullRequest, pr.Review, string) error {
	return errors.ErrUnsupported
}

// DeleteUnsent is unsupported.
func (Minimal) DeleteUnsent(context.Context, pr.PullRequest, pr.Review) error {
	return errors.ErrUnsupported
}

// WriteTimeout is the longest that a Writer waits for one write.
const WriteTimeout = 30 * time.Second

// A Remote is a git repository to fetch from. Its commits are asked for by their
// full names, and the other fields are for a forge where that may not be enough.
type Remote struct {
	URL           string       // or an absolute path; never holds a credential
	Authorization secret.Value // the HTTP header's value, if one is needed
	CAFile        string       // the account's ca_file

	// Supply is set for a folder, which may be a partial clone. It downloads what
	// the folder lacks of the commits' files.
	Supply func(context.Context, ...pr.Commit) error

	// BaseBranch and HeadBranch lead to the commits that are refused by name.
	BaseBranch, HeadBranch string
	// ForkURL is where the head is, if not at URL. It gets the same Authorization.
	ForkURL string
	// Patch is set if git cannot fetch the head at all.
	Patch func(context.Context) (Patch, error)
}

// A Patch turns a pull request's merge base into its head. Each changed file is
// in one of its fields.
type Patch struct {
	Diff    []byte   // in git's format, with the whole change of each file
	Deleted []string // paths
	Unknown []string // paths whose new content the forge does not give
}

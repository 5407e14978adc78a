// Package spec turns HCL files into a checked Workspace, and edits them without
// losing comments.
package spec

import (
	"net/url"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Workspace is everything that the user declared, checked, with every default
// filled in and every path absolute.
type Workspace struct {
	Path     string    // the file or folder that it was read from
	Dir      string    // the folder that relative paths start from
	Revision pr.Digest // of its files and variable values

	Accounts     []*Account
	Reviewers    []*Reviewer
	Repositories []*Repository // the blocks, some of which may be patterns
	Consents     []Consent     // only Allow adds to them
	Limits       Limits
	Schedule     *Schedule // nil without the block
	Notify       Notify
	State        State

	// Defaults is what a repository inherits. Its Account and Reviewer are nil
	// unless the defaults block names them.
	Defaults Repository

	Warnings Diagnostics

	variables []string    // the environment variables that set the declared ones, in lower case
	catalog   Catalog     // that it was loaded with
	covered   []coverage  // the consents, as ConsentFor searches them
	patterns  []*template // without their prompt and learnings files
}

// An Account is one user on one forge.
type Account struct {
	Type    string
	Name    string
	User    string   // may be an email address, so see PublicName
	ID      string   // the UUID that the user must have, in braces and lower case; empty if not pinned
	Host    string   // as in an address
	BaseURL *url.URL // of the web interface, with no final slash; nil without a server
	Token   secret.Source
	CAFile  string // of certificates to trust besides the system's and git's; may be empty
}

// A Repository is one that an account reviews.
type Repository struct {
	Name     string   // as declared
	Except   []string // the names and patterns that a pattern leaves out
	Pattern  string   // that covers it, if it has no block of its own
	Path     string   // on disk, for an account without a server
	File     string   // the workspace file that declares it
	Account  *Account
	Reviewer *Reviewer
	// SecondReviewer also looks for faults, which Reviewer then verifies. It may be nil.
	SecondReviewer *Reviewer

	Settings

	learnsFromFile bool // false where a setting gives the learnings
}

// ArchitectureMode says where architecture rules come from.
type ArchitectureMode string

// The architecture modes.
const (
	ArchitectureRules ArchitectureMode = "rules" // the repository's file, if it has one
	ArchitectureInfer ArchitectureMode = "infer" // that, or else what a model infers
	ArchitectureOff   ArchitectureMode = "off"
)

// A Trigger says what makes a review due.
type Trigger string

// The triggers.
const (
	OnRequest Trigger = "request"
	OnPush    Trigger = "push"
	OnOpen    Trigger = "open"
)

// PostMode says what happens to a finished draft.
type PostMode string

// The post modes.
const (
	PostAuto    PostMode = "auto"
	PostManual  PostMode = "manual"
	PostPending PostMode = "pending"
)

// ReplyMode says what a run does about the replies to the account's comments.
type ReplyMode string

// The reply modes.
const (
	RepliesShow  ReplyMode = "show"
	RepliesDraft ReplyMode = "draft" // a model prepares answers, which are held
)

// Limits bound the work and the cost.
type Limits struct {
	ReviewsPerDay int
	Concurrency   int
	Attempts      int
	USDPerReview  float64 // for one head, retries included; 0 for no limit
	USDPerDay     float64 // 0 for no limit
}

// A Consent lets a recipient process the code that some accounts can read in
// some repositories. All its text is in lower case.
type Consent struct {
	Recipient    string
	Accounts     []string // user@host
	Repositories []string // host/owner/name, or host/owner/* for all of an owner's
}

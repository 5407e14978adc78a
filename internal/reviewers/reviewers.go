// Package reviewers says how one pass runs on a model. Its subpackages implement
// it for each kind of reviewer.
package reviewers

import (
	"context"
	"errors"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Reviewer lets a model work through the tools of a pass, and nothing else.
// It is safe for concurrent use.
type Reviewer interface {
	// Recipient names who gets the code, as a consent block's label does.
	Recipient() string
	// Model is the model that will be asked for, or empty for the default.
	Model() string
	// Secrets are the credentials that the reviewer's process can see.
	Secrets() []secret.Value
	// Check asks whether a pass could start, in the environment that a pass gets.
	// It calls no model, so a credential that has expired may pass. The Status
	// holds what is known even beside an error, which is an *UnavailableError
	// unless ctx is done.
	Check(ctx context.Context) (Status, error)
	// Run returns when the model has finished or ctx is done, and leaves no
	// process behind. The Result holds what is known even beside an error. No
	// error does not mean success: only the tools know what was submitted.
	Run(ctx context.Context, request Request) (Result, error)
}

// Status is what a reviewer says of itself. A field is empty where it does not apply.
type Status struct {
	Path    string // of its program
	Version string // such as 2.1.358
	Tried   string // the version that mergelens is tested with
	Login   string // the kind of credential, such as "API key"; never the credential
}

// A Request starts one pass, which is one conversation with a model.
// It holds no text of the pull request.
type Request struct {
	System string // the same for every pass, so that prompt caches hit
	Prompt string
	Cache  Cache
	Tools  Endpoint
	MaxUSD float64 // 0 for no limit
	// Spent, if set, gets the usage so far whenever that grows, so that it is on record
	// if this process is killed. An error ends the pass.
	Spent func(pr.Usage) error
	// Progress, if set, gets a short phrase for what the model is doing. It may come
	// many times a second, and holds no text of the model's.
	Progress func(activity string)
}

// Cache says what the passes of one review have in common, so that a vendor bills it in
// full only once. The zero value says nothing.
type Cache struct {
	Key     string // the same in all of them, and meaningless to the vendor
	Opening string // the start of Prompt
}

// DefaultEffort is asked of a model that takes an effort, if the user has named none.
// The defaults of the vendors are as low as "low", at which a reviewer misses faults.
const DefaultEffort = "high"

// Report hands the usage so far to Spent.
func (r Request) Report(usage pr.Usage) error {
	if r.Spent == nil {
		return nil
	}
	return r.Spent(usage)
}

// CheckBudget returns ErrOverBudget if the usage so far leaves nothing for another request.
func (r Request) CheckBudget(usage pr.Usage) error {
	if r.MaxUSD > 0 && usage.USD >= r.MaxUSD {
		return ErrOverBudget
	}
	return nil
}

// BytesPerToken is usual for code and English. It serves where tokens are not counted yet.
const BytesPerToken = 4

// ServerName is the name under which a reviewer knows the tools' MCP server.
const ServerName = "mergelens"

// OpenMergeLensTool is the one tool of a reviewer that was written for
// OpenMergeLens. No model sees it listed: its arguments are posted to this name
// below the endpoint's URL, and the reply is an MCP result.
const OpenMergeLensTool = "inspect_github_pr"

// An Endpoint is an MCP server on loopback.
type Endpoint struct {
	URL   string
	Token secret.Value // sent as a bearer token
	Names []string     // of its tools
	// Done, if set, reports whether the pass would have a result if the model ended
	// now with these words.
	Done func(answer string) bool
}

// Result is what a reviewer says of a pass.
type Result struct {
	Model string // the one that answered, if it is reported
	Usage pr.Usage
	Reply string // the model's last words, where the reviewer can tell them from other output
	// Answer is printed output that may stand in for a submission. Reviewers
	// that can call tools reliably leave it empty.
	Answer string
}

// ErrOverBudget means that a reviewer stopped at its pass's MaxUSD.
var ErrOverBudget = errors.New("the reviewer reached the cost limit")

// An UnavailableError means that the reviewer can review nothing for now: it is
// missing, offline, logged out or out of quota. The pull request is not at fault.
type UnavailableError struct {
	Reason    string    // the cause and the next step
	Until     time.Time // when a quota resets, if known
	NeedsUser bool      // waiting will not help
}

func (e *UnavailableError) Error() string { return e.Reason }

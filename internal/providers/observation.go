package providers

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Query says which pull requests to observe.
type Query struct {
	// Repositories come with the longest unchecked first. A provider that cannot
	// afford to check them all checks some from the front.
	Repositories []Repository
	// Owners may have further repositories that matter. A forge that can search shows
	// their pull requests in Elsewhere and Beyond, and reads none of them.
	Owners []Owner
	// Tracked pull requests are read whether or not they are in scope or open.
	// Their Key may be zero and their NodeID empty.
	Tracked []pr.Ref
	// Urgent names those of Tracked that are read even if the allowance is used up.
	Urgent []pr.Address
	// Settled pull requests need not be read if a list shows that they are still at
	// this version. None of them is Tracked.
	Settled map[pr.Key]Version
	// Watched pull requests have threads of ours. One that a list shows to have changed or
	// closed is read as if it were Tracked, even if it is Settled. For one that has not
	// changed, being watched makes no difference.
	Watched map[pr.Key]Watch
	// Answered are for a forge with BlindRequests. A check of their repository reads
	// those that it no longer lists as requested.
	Answered []pr.Ref

	Spent     int  // the account's calls in the last hour, on a Rationed forge
	Scheduled bool // more runs will follow, so this one should take only its share
}

// A Version is what a list can show of whether a pull request has changed: its head
// and base branch, or else the time.
type Version struct {
	Head       pr.Commit
	BaseBranch string
	UpdatedAt  time.Time
}

// A Repository is one that the workspace declares.
type Repository struct {
	Name      string // owner/name, in any letter case
	Scope     Scope
	CheckedAt time.Time // when an apply last checked it; zero if none has
	// Overdue are the pull requests that its last check left Unread, in that order.
	Overdue []pr.Number
	// ListOnly is for a forge that cannot search. The pull requests go to Elsewhere or
	// Beyond, and none of them is read.
	ListOnly bool
}

// Scope says which of a repository's open pull requests matter.
type Scope int

// Each scope includes those before it.
const (
	Requested Scope = iota // a review is requested from the account or its team
	Followed               // also those that the account has reviewed
	All
)

// An Observation is what a forge showed an account.
type Observation struct {
	UserID       string
	PullRequests []pr.PullRequest // each once
	// Repositories has an entry for each one that was asked for by name.
	Repositories []RepositoryStatus
	// Elsewhere are requests in repositories outside the query, as far as
	// discovery shows them without reading them.
	Elsewhere []Sighting
	// Beyond are the other pull requests that a search has shown outside the query.
	Beyond []Hit
	// Settled are those of the query's that were found unchanged, and not read.
	Settled []Sighting
	// Unread were found or tracked, but wait for the allowance, in this order.
	Unread []Sighting
	// Unreadable pull requests were found or tracked, but could not be read.
	Unreadable []Unreadable
	// Gaps say, in sentences for the user, why discovery may be incomplete.
	Gaps []string
}

// RepositoryStatus is what a declared name means on the forge now.
type RepositoryStatus struct {
	Declared string // as in the query
	Name     string // as the forge has it; another name after a rename
	ID       string
	Err      error // why it could not be read
	// Searched says that a search has found its pull requests in spite of a passing Err.
	Searched bool
}

// A Sighting is a pull request that only a search has shown.
type Sighting struct {
	Ref   pr.Ref
	Title string
}

// Unreadable is a pull request that could not be read.
type Unreadable struct {
	Address pr.Address
	Err     error
}

// concurrentReads is how many pull requests ReadEach reads at once.
const concurrentReads = 4

// ReadEach adds to o the pull request that each item stands for, unless o has it, or
// else the reason why it cannot be read.
func ReadEach[T any](o *Observation, items []T, address func(T) pr.Address, read func(T) (pr.PullRequest, error)) {
	pulls, errs := make([]pr.PullRequest, len(items)), make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(concurrentReads)
	for i, item := range items {
		group.Go(func() error {
			pulls[i], errs[i] = read(item)
			return nil
		})
	}
	_ = group.Wait() // each failure is in errs

	for i, err := range errs {
		if err != nil {
			o.Unreadable = append(o.Unreadable, Unreadable{Address: address(items[i]), Err: err})
		} else {
			o.PullRequests = append(o.PullRequests, pulls[i])
		}
	}
	// Two items may have led to one pull request, as after a rename.
	o.PullRequests = distinct(o.PullRequests, func(p pr.PullRequest) pr.Key { return p.Key })
}

// Read is ReadEach for pull requests that the forge finds by their refs.
func (o *Observation) Read(ctx context.Context, forge Reader, refs []pr.Ref) {
	refs = distinct(refs, func(r pr.Ref) pr.Ref { return pr.Ref{Address: r.Address.Fold(), Key: r.Key} })
	read := func(r pr.Ref) (pr.PullRequest, error) { return forge.PullRequest(ctx, r) }
	ReadEach(o, refs, func(r pr.Ref) pr.Address { return r.Address }, read)
}

// NewRef returns the ref of a pull request, given its address and the forge's ids.
func NewRef(a pr.Address, userID, repoID string) pr.Ref {
	return pr.Ref{Address: a, Key: pr.Key{Host: a.Host, UserID: userID, RepoID: repoID, Number: a.Number}}
}

func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := make(map[K]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		again := seen[k]
		seen[k] = true
		return again
	})
}

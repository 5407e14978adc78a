package providers

import (
	"errors"
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// ErrReadOnly is in the chain of a write's error if the account or its token lacks
// the permission for it. Its Kind says no more than that it was refused.
var ErrReadOnly = errors.New("the account may not write")

// ErrNoComparison is in the chain of an error if the forge has failed to find a common
// ancestor which git could find.
var ErrNoComparison = errors.New("the forge could not compare the commits")

// An Error is a forge's failure, sorted by what the caller can do about it. Its
// text names the cause and the next step, and holds no credential.
type Error struct {
	Kind    Kind
	RetryAt time.Time // set for RateLimited
	// MaybeAnchor is set for an Unavailable that is also how the forge can answer a
	// comment's position that it cannot handle.
	MaybeAnchor bool
	// Suspects are the findings whose comments probably caused a BadAnchor, if that is known.
	Suspects []pr.Digest
	Err      error
}

// Errorf returns an *Error of some kind.
func Errorf(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Kind sorts failures.
type Kind int

// The kinds of failure. The zero Kind is that of an error that is no *Error.
const (
	Unavailable  Kind = iota + 1 // offline, timed out, or a fault of the server
	RateLimited                  // send nothing before RetryAt
	Unauthorized                 // no credential, a bad one, or another user's
	NotFound                     // absent, or hidden from this account
	BadAnchor                    // a comment's position was refused
	BadVerdict                   // the account may review, but not give this verdict
	Refused                      // any other definite no
)

// KindOf returns the kind of the *Error in err's chain.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return 0
}

// Passing reports whether err may well go away by itself.
func Passing(err error) bool {
	kind := KindOf(err)
	return kind == Unavailable || kind == RateLimited
}

// StopsAccount reports whether every other request of the account would fail like err.
func StopsAccount(err error) bool {
	kind := KindOf(err)
	return kind == Unauthorized || kind == RateLimited
}

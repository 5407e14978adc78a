package review

import (
	"context"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// A reader is one of the reviewers of a review, with all that differs between them.
type reader struct {
	reviewers.Reviewer

	declared   *spec.Reviewer
	disclosure pr.Disclosure

	// The review's mutex guards these.
	model    string // the one that answered
	finished bool   // at least one pass
	failure  error  // only a second reviewer can fail without ending the review
}

func (rv *review) readerOf(p pass) *reader {
	if p.kind.bySecond {
		return &rv.second
	}
	return &rv.first
}

// cacheKey is the same in all passes of a review, so that a vendor sends them to the
// server that has cached their start. It tells the vendor nothing about the pull request.
func (rv *review) cacheKey() string {
	return "mergelens-" + string(pr.DigestOf(string(rv.PullRequest.Head), string(rv.Repository.Digest())))
}

// maxStagger is the longest that passes wait for the first answer of their model.
const maxStagger = 15 * time.Second

// A stagger starts one pass of each reviewer ahead of the others. A vendor caches the
// start of a prompt only once it has begun to answer it, so passes that start together
// would each pay for it in full.
type stagger map[*reader]context.Context

// wait returns when a pass may start, or when the context of the first is done.
func (s stagger) wait(r *reader) {
	if firstAnswer, ok := s[r]; ok {
		<-firstAnswer.Done()
	}
}

// start notes that a pass starts. The pass must call answered when its model first
// answers, and when it ends. It may do so more than once.
func (s stagger) start(ctx context.Context, r *reader) (answered func()) {
	if _, ok := s[r]; ok {
		return func() {}
	}
	s[r], answered = context.WithTimeout(ctx, maxStagger)
	return answered
}

// startOrder moves the first pass of each reviewer to the front, so that one reviewer
// does not wait for the first answer of the other.
func startOrder(passes []pass, indexes []int) []int {
	var firsts, others []int
	seen := map[bool]bool{}
	for _, i := range indexes {
		if bySecond := passes[i].kind.bySecond; seen[bySecond] {
			others = append(others, i)
		} else {
			firsts, seen[bySecond] = append(firsts, i), true
		}
	}
	return append(firsts, others...)
}

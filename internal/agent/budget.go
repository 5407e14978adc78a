package agent

import (
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
)

// leastShare is an amount of dollars below which nothing counts as left.
const leastShare = 1e-6

// A Budget counts what some runs spend, and shares out a limit among them.
// It is safe for concurrent use.
type Budget struct {
	Limit float64 // in dollars; 0 for none

	mu       sync.Mutex
	spent    pr.Usage
	reserved float64 // for the runs that are going on
	waiting  int     // runs that are yet to take a share
}

// Expect announces more runs, or fewer if runs is negative. A run that is not
// announced may take all that is left.
func (b *Budget) Expect(runs int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting += runs
}

// Spent returns what the runs that have ended used.
func (b *Budget) Spent() pr.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// UsedUp reports whether the runs that have ended left nothing for another.
func (b *Budget) UsedUp() bool { return b.Limit != 0 && b.Limit-b.Spent().USD < leastShare }

// take returns the most that the next run may spend, or 0 for no limit. Nothing is
// kept back for runs that are not announced yet, as one that is cut short is money wasted.
func (b *Budget) take() (share float64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.Limit == 0 {
		return 0, nil
	}
	runs := max(1, b.waiting)
	if share = (b.Limit - b.spent.USD - b.reserved) / float64(runs); share < leastShare {
		return 0, reviewers.ErrOverBudget
	}
	b.reserved, b.waiting = b.reserved+share, runs-1
	return share, nil
}

// settle takes back a share, less what was spent.
func (b *Budget) settle(share float64, usage pr.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reserved -= share
	b.spent = b.spent.Plus(usage)
}

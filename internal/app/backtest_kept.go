package app

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/sys/clock"
)

// The bounds on the work of backtests that is kept, so that it is not paid for twice.
const (
	keptWorkLife    = 90 * 24 * time.Hour
	mostKeptWork    = 20_000
	maxKeptWorkSize = 4 << 20
)

// keptWork is a folder with a file for each thing that a backtest has paid for. A file is
// named after all that decides its content. What models wrote in it is masked.
type keptWork struct{ dir string }

func (k keptWork) path(key pr.Digest) string { return filepath.Join(k.dir, string(key)+".json") }

// load reports whether it has filled in value. A file that cannot be read only costs another run.
func (k keptWork) load(key pr.Digest, value any) bool {
	data, err := os.ReadFile(k.path(key))
	return err == nil && json.Unmarshal(data, value) == nil
}

func (k keptWork) save(key pr.Digest, value any) error {
	data, err := json.Marshal(value)
	if err == nil && len(data) > maxKeptWorkSize {
		err = fmt.Errorf("it is larger than %d MiB", maxKeptWorkSize>>20)
	}
	if err == nil {
		err = writePrivate(k.path(key), data)
	}
	if err != nil {
		return fmt.Errorf("keep the finished work: %w", err)
	}
	return nil
}

// A paidAnswer is what a model said, and what the run cost. Of several answers from one
// run, only the first has the cost.
type paidAnswer[T any] struct {
	Answer T           `json:"answer"`
	Spend  score.Spend `json:"spend"`
}

// A keptReview is what the score needs of a finished review.
type keptReview struct {
	Findings []pr.Finding `json:"findings"`
	Unread   int          `json:"unread"`
}

// A reviewTally is what one contender's review of one change has taken, over all attempts.
type reviewTally struct {
	// ID is part of the names of the review and its passes, so a new tally starts afresh.
	ID       pr.ID         `json:"id"`
	Spend    score.Spend   `json:"spend"`
	Duration time.Duration `json:"duration"`
}

// keptPasses are the finished passes of one review.
type keptPasses struct {
	kept   keptWork
	review pr.ID
}

func (p keptPasses) key(id pr.Digest) pr.Digest {
	return pr.DigestOf("pass", string(p.review), string(id))
}

func (p keptPasses) Load(_ context.Context, id pr.Digest) (pass json.RawMessage, _ error) {
	p.kept.load(p.key(id), &pass)
	return pass, nil
}

func (p keptPasses) Save(_ context.Context, id pr.Digest, pass json.RawMessage) error {
	return p.kept.save(p.key(id), pass)
}

// A reviewMeter stores a review's tally while it grows, which a killed run could not do at its end.
type reviewMeter struct {
	kept    keptWork
	key     pr.Digest
	clock   clock.Clock
	started time.Time
	before  reviewTally

	mu   sync.Mutex
	runs map[pr.ID]pr.Usage
}

func (m *reviewMeter) note(_ context.Context, run pr.Disclosure) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if usage, known := m.runs[run.ID]; known && usage == run.Usage {
		return nil
	}
	m.runs[run.ID] = run.Usage
	return m.kept.save(m.key, m.tally())
}

func (m *reviewMeter) tally() reviewTally {
	tally := m.before
	for _, usage := range m.runs {
		tally.Spend = tally.Spend.Plus(score.SpendOf(usage))
	}
	tally.Duration += m.clock.Now().Sub(m.started)
	return tally
}

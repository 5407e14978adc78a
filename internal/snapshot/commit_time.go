package snapshot

import (
	"context"
	"time"
)

// CommitTime returns when the head was committed.
func (s *Snapshot) CommitTime(ctx context.Context) (time.Time, error) {
	date, err := s.repo.line(ctx, "", "log", "--max-count=1", "--format=%cI", string(s.head), "--")
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, date)
}

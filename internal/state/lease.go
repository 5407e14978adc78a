package state

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
)

// ErrLeased means that another run is working on the pull request.
var ErrLeased = errors.New("another run is working on it")

var errTakenOver = errors.New("the lease was lost, and another run has taken over, or a `state push` has")

// A Lease is the sole right to review and post on one pull request. It ends
// with its process or its connection, so it never has to be broken.
//
// A run may not know that its lease has ended. So each holder signs the state, and
// a record takes no writes from any but the last to sign. Until another does, a run
// that has lost its lease can still store what it has paid for.
type Lease struct {
	locks []Lock
}

// WithRecord calls f with a pull request's lease, and its record as read under
// it. It fails at once with ErrLeased if the lease is taken.
func (s *Store) WithRecord(ctx context.Context, key pr.Key, f func(*Lease, pr.Record) error) error {
	holder := pr.NewID()
	if _, taken := s.holders.LoadOrStore(key, holder); taken {
		return ErrLeased
	}
	defer s.holders.Delete(key)

	lockers, lease := []Locker{s.locks}, &Lease{}
	if s.Shared() {
		lockers = append(lockers, s.local.locks) // for Busy
	}
	for _, locker := range lockers {
		lock, err := locker.TryLock(ctx, key.String())
		if err != nil {
			return err
		}
		defer lock.Unlock()
		lease.locks = append(lease.locks, lock)
	}
	if err := s.write(ctx, func(tx writeTx) error { return tx.sign(key, holder, lease) }); err != nil {
		return err
	}
	record, err := s.Record(ctx, key)
	if err != nil {
		return err
	}
	return f(lease, record)
}

// sign checks the lease first, lest a signature that was held up replace that of
// the run that has taken over since.
func (tx writeTx) sign(key pr.Key, holder pr.ID, lease *Lease) error {
	if err := lease.Check(tx.ctx); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO leases (pull_request, holder) VALUES ($1, $2)
		ON CONFLICT (pull_request) DO UPDATE SET holder = excluded.holder`, key.String(), holder)
}

// fence fails if this store took a pull request's lease, and another has since.
func (tx writeTx) fence(key pr.Key) error {
	holder, leased := tx.store.holders.Load(key)
	if !leased {
		return nil
	}
	var last bool
	err := tx.row(`SELECT EXISTS (SELECT 1 FROM leases WHERE pull_request = $1 AND holder = $2)`, key.String(), holder).Scan(&last)
	if err == nil && !last {
		return errTakenOver
	}
	return err
}

// Check fails if the lease no longer keeps others out.
func (l *Lease) Check(ctx context.Context) error {
	for _, lock := range l.locks {
		if err := lock.Check(ctx); err != nil {
			return fmt.Errorf("the lease was lost: %v", err) //nolint:errorlint // no new connection can mend it
		}
	}
	return nil
}

// ScheduledTurn keeps this machine's other scheduled runs of a workspace out until
// done is called. It fails at once with ErrLeased if one is going.
func (s *Store) ScheduledTurn(ctx context.Context, workspace string) (done func(), err error) {
	return turn(s.local.locks.TryLock(ctx, "scheduled "+workspace))
}

// BacktestTurn keeps this machine's other backtests of a repository out until done is
// called. It fails at once with ErrLeased if one is going.
func (s *Store) BacktestTurn(ctx context.Context, repository pr.Address) (done func(), err error) {
	return turn(s.local.locks.TryLock(ctx, "backtest "+repository.Fold().String()))
}

// HostTurn waits until nobody else is writing to a host, and keeps others out
// until done is called.
func (s *Store) HostTurn(ctx context.Context, host string) (done func(), err error) {
	return turn(s.locks.Lock(ctx, "host "+host))
}

func turn(lock Lock, err error) (done func(), _ error) {
	if err != nil {
		return nil, err
	}
	return lock.Unlock, nil
}

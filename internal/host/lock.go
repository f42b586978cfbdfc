package host

import (
	"context"
	"errors"
)

// lock is a mutex that serves its waiters in order, and that they can give up on.
type lock chan struct{}

var errDeleted = errors.New("deleted")

// acquire takes a free lock even if ctx has ended: ctx and deleted only bound the wait.
func (k lock) acquire(ctx context.Context, deleted <-chan struct{}) error {
	select {
	case k <- struct{}{}:
		return nil
	default:
	}
	select {
	case k <- struct{}{}:
		return nil
	case <-deleted:
		return errDeleted
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k lock) release() { <-k }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

package host

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

// concurrentSyncs is how many worlds of one request wait for the disk at once, and so share its syncs.
const concurrentSyncs = 128

// Member is one world of a batch, and the events for it.
type Member struct {
	*Live
	Events world.Events
}

// CheckAll runs check on every member that the request has not reached before, and returns the
// first failure with its world named.
func CheckAll(ctx context.Context, members []Member, check func(*world.World, world.Events) error) error {
	origin := CallerOf(ctx).Origin
	for _, m := range members {
		err := m.Read(ctx, func(w *world.World) error {
			if receipt, err := m.journal.Receipt(origin); receipt != nil {
				return err
			}
			if m.journal.Durable() {
				if err := m.host.Store().Writable(); err != nil {
					return err
				}
			}
			return check(w, m.Events)
		})
		if err != nil {
			return input.Prefix("world "+m.ID+": ", err)
		}
	}
	return nil
}

// EachMember calls work for the index of each member, in parallel.
func (h *Host) EachMember(ctx context.Context, members []Member, work func(i int)) {
	if slices.ContainsFunc(members, func(m Member) bool { return m.IsDurable(ctx) }) {
		EachAtOnce(len(members), concurrentSyncs, work)
	} else {
		h.EachInParallel(len(members), work)
	}
}

// EachAtOnce calls work for 0 to n − 1 on some goroutines. It is for work that waits.
func EachAtOnce(n, goroutines int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, goroutines) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}

// EachInParallel calls work for 0 to n − 1, shared among the pool's threads.
func (h *Host) EachInParallel(n int, work func(i int)) {
	const chunks = 64
	run := num.Runner{Pool: h.Pool}
	task := eachTask{n, num.Chunks(n, chunks), work}
	run.Run(num.Chunks(n, task.size), task)
}

type eachTask struct {
	n, size int
	work    func(i int)
}

func (t eachTask) RunChunk(chunk int) {
	for i, end := num.ChunkRange(chunk, t.n, t.size); i < end; i++ {
		t.work(i)
	}
}

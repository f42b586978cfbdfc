package host

import (
	"context"
	"fmt"
	"slices"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

// Stepped is what came of a step.
type Stepped struct {
	Created  []uint64 // per event, the id of what it created, or 0
	Warnings []string
	TickMS   float64 // mean wall time
}

// Step queues events, takes exactly that many ticks, and calls then before anything else can
// change the world. A step that is refused changes nothing.
func (l *Live) Step(ctx context.Context, events world.Events, ticks int, then func(*world.World, Stepped)) error {
	if err := l.acquire(ctx, l.changes); err != nil {
		return err
	}
	defer l.changes.release()
	var out Stepped
	var busy time.Duration
	for tick := range ticks {
		err := l.write(func(w *world.World) (err error) {
			if tick == 0 {
				if err = w.CheckTick(events); err == nil && w.Grows(events) {
					err = l.host.CheckMemory()
				}
				if err == nil {
					out.Created, err = w.Enqueue(events)
				}
			}
			if err == nil {
				start := time.Now()
				err = w.Tick()
				busy += time.Since(start)
			}
			if err == nil && tick == ticks-1 {
				out.finish(w, busy/time.Duration(ticks))
				then(w, out)
			} else if err != nil {
				keepAdjustments(w)
			}
			return err
		})
		if err != nil && tick > 0 {
			return input.Prefix(fmt.Sprintf("after %d of %d ticks: ", tick, ticks), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stepped) finish(w *world.World, perTick time.Duration) {
	notices := w.TakeNotices()
	s.Warnings, s.TickMS = notices.All.List(), perTick.Seconds()*1000
	slices.Sort(notices.Uncreated)
	for i, id := range s.Created {
		if _, failed := slices.BinarySearch(notices.Uncreated, id); failed {
			s.Created[i] = 0
		}
	}
}

// keepAdjustments puts warnings that no reply will carry among the event errors.
func keepAdjustments(w *world.World) {
	notices := w.TakeNotices()
	w.RecordErrors(notices.Adjustments.List()...)
}

// Member is one world of a batch, and the events for it.
type Member struct {
	*Live
	Events world.Events
}

// CheckAll runs check on every member, and returns the first failure with its world named.
func CheckAll(ctx context.Context, members []Member, check func(*world.World, world.Events) error) error {
	for _, m := range members {
		if err := m.Read(ctx, func(w *world.World) error { return check(w, m.Events) }); err != nil {
			return input.Prefix("world "+m.ID+": ", err)
		}
	}
	return nil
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

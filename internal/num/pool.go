package num

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

const (
	// poolSlots is how many callers can have help at once. Any more work alone.
	poolSlots = 8
	// An idle thread polls spinRounds times before it parks, about 0.1 ms. That bridges the
	// serial part of a substep; spinning for ever would stall a loaded machine.
	spinRounds = 400
	spinPolls  = 32
)

// Task is work in independent chunks. Chunks must be cut by the size of the work and never by
// the number of threads, so that no result depends on which thread ran what.
type Task interface{ RunChunk(chunk int) }

// Afar is the nodes of a cluster. Its methods are called from many goroutines at once.
type Afar interface {
	// Nodes returns how many can take strips now, this one included. It is cheap.
	Nodes() int
	// Dial returns a stream to grid.ServeStrip on a worker's node, or nil if that is this one, and the node's
	// name. The stream must fail if that node does. Close may come during a Read or a Write, and ends it.
	Dial(worker int) (conn io.ReadWriteCloser, node string)
}

// Pool is the processors that worlds run on: helper threads, and whether to use vector code.
// Neither changes a result. A nil Pool is one thread on the portable path.
type Pool struct {
	// Clock, if it is set before the pool is used, gives nanoseconds for timings that are only shown.
	Clock func() int64
	// Afar, if it is set before the pool is used, lends other machines to a grid's strips.
	Afar Afar

	threads int
	simd    bool
	slots   [poolSlots]atomic.Pointer[Runner]
	parked  atomic.Int32
	wake    chan struct{}
	quit    chan struct{}
}

// NewPool starts threads − 1 helpers, since callers work too. Vector code is used if simd is
// set and the processor has it.
func NewPool(threads int, simd bool) *Pool {
	p := &Pool{
		threads: threads,
		simd:    simd && runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT,
		wake:    make(chan struct{}, threads),
		quit:    make(chan struct{}),
	}
	for range threads - 1 {
		go p.help()
	}
	return p
}

// Close ends the helpers. Runners keep working, on their own thread.
func (p *Pool) Close() { close(p.quit) }

// Threads returns how many threads can share one task.
func (p *Pool) Threads() int {
	if p == nil {
		return 1
	}
	return p.threads
}

// Now reads the Clock, or returns 0.
func (p *Pool) Now() int64 {
	if p == nil || p.Clock == nil {
		return 0
	}
	return p.Clock()
}

// Nodes returns how many machines can share a grid.
func (p *Pool) Nodes() int {
	if p == nil || p.Afar == nil {
		return 1
	}
	return p.Afar.Nodes()
}

// SIMD reports whether kernels take their vector path.
func (p *Pool) SIMD() bool { return p != nil && p.simd }

func (p *Pool) help() {
	for {
		if spinUntil(p.runOneChunkEach) {
			continue
		}
		p.parked.Add(1)
		if !p.runOneChunkEach() { // work may have been offered before the count rose
			select {
			case <-p.wake:
			case <-p.quit:
				return
			}
		}
		p.parked.Add(-1)
	}
}

// runOneChunkEach takes turns among the callers, so a large world cannot hog the helpers.
func (p *Pool) runOneChunkEach() (worked bool) {
	for i := range p.slots {
		if r := p.slots[i].Load(); r != nil && r.runNext(false) {
			worked = true
		}
	}
	return worked
}

// offer shows r to the helpers and returns its slot, or nil if all are taken.
func (p *Pool) offer(r *Runner, chunks int) *atomic.Pointer[Runner] {
	for i := range p.slots {
		if slot := &p.slots[i]; slot.CompareAndSwap(nil, r) {
			for range min(int(p.parked.Load()), chunks-1) {
				select {
				case p.wake <- struct{}{}:
				default:
				}
			}
			return slot
		}
	}
	return nil
}

func spinUntil(done func() bool) bool {
	for range spinRounds {
		for range spinPolls {
			if done() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}

// Runner runs one caller's tasks on a Pool, one task at a time, without allocating. A chunk
// may use another Runner of the same Pool.
type Runner struct {
	Pool *Pool

	task      Task
	unclaimed atomic.Uint64 // the chunks [low 32 bits, high 32 bits)
	pending   atomic.Int64
	finished  sync.WaitGroup
	panicked  atomic.Pointer[any]
	abandoned atomic.Bool
}

// Abandon makes Run skip every chunk from now on. It may be called from any goroutine, to cut
// short work whose result will be thrown away.
func (r *Runner) Abandon() { r.abandoned.Store(true) }

// Abandoned reports whether Abandon was called.
func (r *Runner) Abandoned() bool { return r.abandoned.Load() }

// Run calls task.RunChunk for each chunk in [0, chunks) and waits for all of them. A panic in
// a chunk is raised here, whichever thread ran it.
func (r *Runner) Run(chunks int, task Task) {
	if chunks < 2 || r.Pool.Threads() < 2 {
		for chunk := 0; chunk < chunks && !r.Abandoned(); chunk++ {
			task.RunChunk(chunk)
		}
		return
	}
	r.task = task
	r.pending.Store(int64(chunks))
	r.finished.Add(1)
	r.unclaimed.Store(uint64(chunks) << 32)
	slot := r.Pool.offer(r, chunks)
	for more := true; more; {
		more = r.runNext(true)
	}
	if slot != nil {
		slot.Store(nil)
	}
	spinUntil(func() bool { return r.pending.Load() == 0 })
	r.finished.Wait()
	if cause := r.panicked.Swap(nil); cause != nil {
		panic(*cause)
	}
}

// runNext claims a chunk and runs it. The caller claims from the front and helpers from the
// back, so from one pass to the next each core meets the data already in its cache.
func (r *Runner) runNext(front bool) bool {
	for {
		span := r.unclaimed.Load()
		first, end := uint32(span), uint32(span>>32)
		if first >= end {
			return false
		}
		chunk, rest := end-1, span-1<<32
		if front {
			chunk, rest = first, span+1
		}
		if r.unclaimed.CompareAndSwap(span, rest) {
			r.runChunk(int(chunk))
			return true
		}
	}
}

func (r *Runner) runChunk(chunk int) {
	defer func() {
		if cause := recover(); cause != nil {
			kept := cause
			r.panicked.Store(&kept)
		}
		if r.pending.Add(-1) == 0 {
			r.finished.Done()
		}
	}()
	if !r.Abandoned() {
		r.task.RunChunk(chunk)
	}
}

// Chunks returns how many chunks of the given size cover n items.
func Chunks(n, size int) int { return (n + size - 1) / size }

// ChunkRange returns the items [first, end) of one such chunk.
func ChunkRange(chunk, n, size int) (first, end int) { return chunk * size, min(n, (chunk+1)*size) }

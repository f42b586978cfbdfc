// Package grid steps cellular automata: Life and its kin on bits, and continuous rules on float32s.
//
// A grid is cut into strips of rows. Each is stepped by a worker, from its own rows and a halo of its
// neighbours'. A row's result depends on those rows alone, so neither the number of strips nor the
// machines that step them change a bit.
package grid

import (
	"cmp"
	"fmt"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// System is the grid of one world.
type System struct {
	*Rule
	// Seed is that of the start, and of a rule's random numbers.
	Seed  uint64
	cells *cells // read them through present, and write them through own
	// The rest changes no result.
	crew    crew
	outlook outlook
}

// crew is the workers, and what they need for a step.
type crew struct {
	*System
	pool      *num.Pool
	tick      uint64
	spare     *cells
	here      string // the name of this node, if a session has learnt it
	isUntimed bool   // the step repeats one of a session, whose timings stand
	shifts    []shift
}

// shift is one worker's part of a step.
type shift struct {
	stepper
	Strip
	Timing
	err error
}

// Timing is how a strip's last step went.
type Timing struct {
	Step, Halo int64  // ns a generation, for the step and for the exchange of its halo
	Node       string // where it ran; empty outside a cluster
}

// Blank returns a grid of zeros.
func Blank(rule *Rule, seed uint64) *System {
	return &System{Rule: rule, Seed: seed, cells: &cells{words: make([]uint64, rule.Bytes()/8)}}
}

// Copy returns a grid that shares the cells, and takes the memory of another if one is given.
func (s *System) Copy(into *System) *System {
	if s == nil {
		return nil
	}
	into = cmp.Or(into, &System{})
	s.present().shared.Store(true)
	into.Rule, into.Seed, into.cells, into.outlook = s.Rule, s.Seed, s.cells, outlook{}
	return into
}

// own returns the cells, ready to be written.
func (s *System) own() []uint64 {
	if s.dropAhead(); s.cells.shared.Load() {
		s.cells = &cells{words: slices.Clone(s.cells.words)}
	}
	s.cells.digests.Store(nil)
	return s.cells.words
}

// SetRule takes a rule whose rows lie as the present one's do.
func (s *System) SetRule(rule *Rule) {
	if rule != s.Rule {
		s.dropAhead()
	}
	edgesChange := rule.IsTorus != s.IsTorus
	if s.Rule = rule; edgesChange {
		s.tidy(s.own())
	}
}

// AddTo hashes the rule and the cells.
func (s *System) AddTo(h *state.Hash) {
	h.AddWords("grid", s.digest, s.Seed)
	h.AddWords("grid.cells", s.present().bandDigests()...)
}

// Bands returns the cells in fixed pieces, which will never change, and a digest of each.
func (s *System) Bands() (bands [][]byte, digests []uint64) {
	s.present().shared.Store(true)
	return s.cells.bands(), s.cells.bandDigests()
}

// Load takes the bytes of Bands, in pieces of any size.
func (s *System) Load(pieces ...[]byte) error {
	into, size := as[byte](s.own()), 0
	for _, piece := range pieces {
		copy(into[min(size, len(into)):], piece)
		size += len(piece)
	}
	if size != len(into) {
		return fmt.Errorf("has %d bytes; this grid has %d", size, len(into))
	}
	return s.check(s.cells.words)
}

// Step takes one generation.
func (s *System) Step(run *num.Runner, tick uint64) error {
	switch {
	case s.step == nil:
		return nil
	case s.IsAhead():
		return s.count()
	}
	return s.stepHere(run, tick)
}

// muster readies the crew for a step, or a session.
func (s *System) muster(pool *num.Pool, tick uint64) *crew {
	c := &s.crew
	if c.spare == nil || len(c.spare.words) != len(s.cells.words) {
		c.spare = &cells{words: make([]uint64, len(s.cells.words))}
	}
	if len(c.shifts) != s.workers || c.pool != pool {
		c.shifts = make([]shift, s.workers)
		for i := range c.shifts {
			c.shifts[i].run.Pool = pool
		}
	}
	c.System, c.pool, c.tick = s, pool, tick
	return c
}

func (s *System) stepHere(run *num.Runner, tick uint64) (err error) {
	c := s.muster(run.Pool, tick)
	run.Run(len(c.shifts), c)
	for i := range c.shifts {
		err = cmp.Or(err, c.shifts[i].err)
	}
	if err == nil {
		s.swapIn(c.spare)
	}
	return err
}

// swapIn takes cells that have just been written, and keeps the old ones for their memory.
func (s *System) swapIn(next *cells) {
	next.digests.Store(nil)
	if s.cells, s.crew.spare = next, s.cells; s.crew.spare.shared.Load() {
		s.crew.spare = nil
	}
}

// RunChunk gives one worker its strip and its neighbours' edges.
func (c *crew) RunChunk(i int) {
	w, start := &c.shifts[i], c.pool.Now()
	w.First, w.Rows = c.StripAt(i)
	w.Tick, w.Seed, w.Own = c.tick, c.Seed, c.rows(c.cells.words, w.First, w.Rows)
	w.Above, w.Below = c.haloAt(w.Above, w.First-c.Halo), c.haloAt(w.Below, w.First+w.Rows)
	exchanged := c.pool.Now()
	w.err = w.step(c.Rule, &w.Strip, c.rows(c.spare.words, w.First, w.Rows), c.workers)
	if w.Own = nil; !c.isUntimed {
		w.Timing = Timing{c.pool.Now() - exchanged, exchanged - start, c.here}
	}
}

func (c *crew) haloAt(memory []uint64, first int) []uint64 {
	memory = num.Resize(memory, c.Halo*c.Stride())
	if c.IsTorus || first >= 0 && first < c.Height {
		copy(memory, c.rows(c.cells.words, (first+c.Height)%c.Height, c.Halo))
	} else {
		clear(memory)
	}
	return memory
}

// StripAt returns a worker's rows.
func (r *Rule) StripAt(worker int) (first, rows int) { return split(r.Height, r.workers, worker) }

// Workers returns the number of strips.
func (r *Rule) Workers() int { return r.workers }

// TimingOf is zero before a worker's first step, and where the pool has no clock.
func (s *System) TimingOf(worker int) Timing {
	if len(s.crew.shifts) != s.workers {
		return Timing{}
	}
	return s.crew.shifts[worker].Timing
}

// LoseRows sets some to zero.
func (s *System) LoseRows(first, rows int) { clear(s.rows(s.own(), first, rows)) }

// TakeRows copies some from a grid of the same layout.
func (s *System) TakeRows(first, rows int, from *System) {
	copy(s.rows(s.own(), first, rows), s.rows(from.present().words, first, rows))
}

package grid

import (
	"errors"

	"worldsim/internal/num"
)

// tour is one strip's part in a session: some generations, taken in rounds. Before each round the strip
// is given halos deep enough for all of that round's generations.
type tour struct {
	*Rule
	seed, tick          uint64
	worker, generations int
}

// perRound returns the generations k of a round. The halos' rows are stepped too, (k − 1)·Halo of them
// on average, and that is held to a quarter of the thinnest strip. So k·Halo is within that strip.
func (r *Rule) perRound() int { return 1 + r.Height/r.workers/(4*r.Halo) }

func (t *tour) rounds() int { return num.Chunks(t.generations, t.perRound()) }

// depth returns the rows of a round's halos.
func (t *tour) depth(round int) int {
	first, end := num.ChunkRange(round, t.generations, t.perRound())
	return (end - first) * t.Halo
}

// reach returns how many rows are above the strip and below it, of some on each side: none beyond a dead edge.
func (t *tour) reach(rows int) (above, below int) {
	if t.IsTorus || t.worker > 0 {
		above = rows
	}
	if t.IsTorus || t.worker < t.workers-1 {
		below = rows
	}
	return above, below
}

// haloWords is the size of a round's halos, the one above and then the one below. The edges that
// the strip gives to its neighbours for that round are of the same size.
func (t *tour) haloWords(round int) int {
	above, below := t.reach(t.depth(round))
	return (above + below) * t.Stride()
}

// edgesOf copies the top and bottom rows of the strip, which are its neighbours' halos in a round.
func (t *tour) edgesOf(own []uint64, round int, memory []uint64) []uint64 {
	top, bottom := t.reach(t.depth(round))
	return append(append(memory[:0], own[:top*t.Stride()]...), own[len(own)-bottom*t.Stride():]...)
}

// resident is a strip that stays in one place for a tour, with a margin for halos on either side.
// A margin beyond a dead edge is never written, so it stays zero.
type resident struct {
	*tour
	stepper               *stepper
	first, height, margin int
	now, next             []uint64
	taken                 int   // rounds
	busy                  int64 // ns
}

func newResident(t *tour, with *stepper) *resident {
	r := &resident{tour: t, stepper: with, margin: t.depth(0)}
	r.first, r.height = t.StripAt(t.worker)
	words := (r.height + 2*r.margin) * t.Stride()
	r.now, r.next = make([]uint64, words), make([]uint64, words)
	return r
}

// span returns some rows of now or next, counted from the strip's first.
func (r *resident) span(words []uint64, first, count int) []uint64 {
	return r.rows(words, r.margin+first, count)
}

func (r *resident) own() []uint64 { return r.span(r.now, 0, r.height) }

var errAbandoned = errors.New("the session was abandoned")

// takeRound uses up a Halo of rows on each side in each generation. It shares the threads with some strips.
func (r *resident) takeRound(halos []uint64, strips int, run *num.Runner) error {
	start, depth := run.Pool.Now(), r.depth(r.taken)
	above, below := r.reach(depth)
	halos = halos[copy(r.span(r.now, -above, above), halos):]
	copy(r.span(r.now, r.height, below), halos)
	for tick := r.tick + uint64(r.taken*r.perRound()); depth > 0; tick++ {
		if run.Abandoned() {
			return errAbandoned
		}
		depth -= r.Halo
		above, below = r.reach(depth)
		rows := above + r.height + below
		in := &Strip{
			First: r.first - above, Rows: rows, Tick: tick, Seed: r.seed,
			Above: r.span(r.now, -above-r.Halo, r.Halo), Own: r.span(r.now, -above, rows), Below: r.span(r.now, r.height+below, r.Halo),
		}
		if err := r.stepper.step(r.Rule, in, r.span(r.next, -above, rows), strips); err != nil {
			return err
		}
		r.now, r.next = r.next, r.now
	}
	r.taken, r.busy = r.taken+1, r.busy+run.Pool.Now()-start
	return nil
}

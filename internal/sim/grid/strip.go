package grid

import (
	"cmp"

	"worldsim/internal/num"
)

// Strip is some rows of a grid, and the halo of rows on either side that their step needs. The result follows
// from the rule and the strip alone, and no row's depends on where the strip starts or ends.
type Strip struct {
	First, Rows       int // on a torus, they may reach round either edge
	Above, Own, Below []uint64
	// Tick and Seed are for a rule that has random numbers.
	Tick, Seed uint64
}

// row takes a place from −Halo to Rows + Halo.
func (r *Rule) row(s *Strip, i int) []uint64 {
	switch {
	case i < 0:
		return r.rows(s.Above, r.Halo+i, 1)
	case i >= s.Rows:
		return r.rows(s.Below, i-s.Rows, 1)
	}
	return r.rows(s.Own, i, 1)
}

// split returns part i of some rows. The first few parts have one more than the rest.
func split(rows, parts, i int) (first, count int) {
	each, more := rows/parts, rows%parts
	if i < more {
		return i * (each + 1), each + 1
	}
	return i*each + more, each
}

// stepper is the memory to step a strip.
type stepper struct {
	run    num.Runner
	pieces []piece

	rule *Rule
	in   *Strip
	next []uint64
}

// piece is some rows of a strip, and the memory to step them.
type piece struct {
	*stepper
	first, end int
	simd       bool
	err        error
	words      []uint64
	window
	custom *customRows
}

// step shares a strip among threads, if there are more of those than strips that are stepped at once.
func (s *stepper) step(rule *Rule, in *Strip, next []uint64, strips int) (err error) {
	const leastWords = 2048 // that are worth a thread
	count := max(min(num.Chunks(s.run.Pool.Threads(), strips), len(next)/leastWords, in.Rows/(2*rule.Halo)), 1)
	s.rule, s.in, s.next, s.pieces = rule, in, next, num.Resize(s.pieces, count)
	s.run.Run(count, s)
	for i := range s.pieces {
		err = cmp.Or(err, s.pieces[i].err)
	}
	s.in, s.next = nil, nil
	return err
}

// RunChunk steps a piece.
func (s *stepper) RunChunk(i int) {
	p := &s.pieces[i]
	first, count := split(s.in.Rows, len(s.pieces), i)
	p.stepper, p.first, p.end, p.simd = s, first, first+count, s.run.Pool.SIMD()
	p.err = s.rule.step(p)
}

package grid

import (
	"cmp"

	"worldsim/internal/num"
)

// Strip is some rows of a grid, and the halo of rows on either side that their step needs.
type Strip struct {
	First, Rows       int
	Above, Own, Below []uint64
	// Tick and Seed are for a rule that has random numbers.
	Tick, Seed uint64
}

// Worker steps one strip of a grid. Its result must follow from the rule and the strip alone, and
// no row's may depend on where the strip starts or ends.
type Worker interface {
	Step(rule *Rule, in *Strip, next []uint64) error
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

// local is a Worker in this process. It shares its strip among threads, if there are more of those than workers.
type local struct {
	run    num.Runner
	pieces []piece

	rule *Rule
	in   *Strip
	next []uint64
}

// piece is some rows of a strip, and the memory to step them.
type piece struct {
	*local
	first, end int
	simd       bool
	err        error
	words      []uint64
	window
	custom *customRows
}

func (l *local) Step(rule *Rule, in *Strip, next []uint64) (err error) {
	const leastWords = 2048 // that are worth a thread
	count := max(min(num.Chunks(l.run.Pool.Threads(), rule.workers), len(next)/leastWords, in.Rows/(2*rule.Halo)), 1)
	l.rule, l.in, l.next, l.pieces = rule, in, next, num.Resize(l.pieces, count)
	l.run.Run(count, l)
	for i := range l.pieces {
		err = cmp.Or(err, l.pieces[i].err)
	}
	l.next = nil
	return err
}

// RunChunk steps a piece.
func (l *local) RunChunk(i int) {
	p := &l.pieces[i]
	first, count := split(l.in.Rows, len(l.pieces), i)
	p.local, p.first, p.end, p.simd = l, first, first+count, l.run.Pool.SIMD()
	p.err = l.rule.step(p)
}

package law

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
)

// Pass is one run of a law over some rows.
type Pass struct {
	Law      *Law
	Rows     Rows
	Uniforms []float64
	Seed     uint64
	// Edge makes the law act only on rows whose ids are not among Held, which rise.
	Edge bool
	Held []uint64
}

// Found is what a pass with an Edge saw, in the order of the rows.
type Found struct {
	Holding []uint64  // the ids of the rows where the condition holds
	Turned  int       // how many of them it acted on
	Values  []float64 // for each of those, the numbers for the templates
}

// Runner is the memory for passes. Nothing in it changes a result.
type Runner struct {
	Pass
	lanes, chunkRows int
	chunks           []chunk

	mu    sync.Mutex
	spare []*worker
}

type chunk struct {
	Found
	err error
}

type worker struct {
	expr.Machine
	chosen, lent []float64
	in, out      [][]float64
}

const (
	// A block of lanes keeps its registers in the cache, and a chunk is worth handing to a thread.
	mostLanes, blockNumbers = 256, 1 << 14
	chunkOperations         = 1 << 16
)

// Run takes a pass, and adds to found if that is given. The error is that of the first row that has one.
func (r *Runner) Run(run *num.Runner, pass Pass, found *Found) error {
	n := pass.Rows.Len()
	r.Pass, r.lanes = pass, max(min(n, mostLanes, blockNumbers/max(pass.Law.program.Len(), 1)), 1)
	r.chunkRows = r.lanes * max(chunkOperations/(r.lanes*(pass.Law.Cost()+1)), 1)
	r.chunks = num.Resize(r.chunks, num.Chunks(n, r.chunkRows))
	for i := range r.chunks {
		c := &r.chunks[i]
		*c = chunk{Found: Found{Holding: c.Holding[:0], Values: c.Values[:0]}}
	}
	run.Run(len(r.chunks), r)
	var err error
	for i := range r.chunks {
		c := &r.chunks[i]
		if err = cmp.Or(err, c.err); found != nil {
			found.Holding, found.Turned, found.Values = append(found.Holding, c.Holding...), found.Turned+c.Turned, append(found.Values, c.Values...)
		}
	}
	return err
}

func (r *Runner) take() (w *worker) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.spare) == 0 {
		return &worker{}
	}
	w, r.spare = r.spare[len(r.spare)-1], r.spare[:len(r.spare)-1]
	return w
}

func (r *Runner) giveBack(w *worker) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spare = append(r.spare, w)
}

// RunChunk takes some rows, a block at a time.
func (r *Runner) RunChunk(index int) {
	w, c := r.take(), &r.chunks[index]
	defer r.giveBack(w)
	w.Load(&r.Law.program, r.lanes)
	w.Outside, w.chosen = r.Rows, num.Resize(w.chosen, r.lanes)
	for i, register := range r.Law.uniforms {
		num.Fill(w.Column(register), r.Uniforms[i])
	}
	for first, end := num.ChunkRange(index, r.Rows.Len(), r.chunkRows); first < end && c.err == nil; first += r.lanes {
		c.err = r.runBlock(w, &c.Found, first, min(r.lanes, end-first))
	}
}

func (r *Runner) runBlock(w *worker, found *Found, first, n int) error {
	l := r.Law
	for _, b := range l.inputs {
		r.Rows.Read(b.column, first, w.Column(b.register)[:n])
	}
	for i := 0; l.isRandom && i < n; i++ {
		w.Seeds[i] = num.Mix(r.Seed, r.Rows.ID(first+i))
	}
	if w.Run(n); l.native != nil {
		if err := w.runNative(l, n); err != nil {
			return err
		}
	}
	chosen, err := r.choose(w, first, n)
	if err == nil && r.Edge {
		err = r.findEdges(w, found, first, chosen)
	}
	for i := 0; err == nil && i < len(l.outputs); i++ {
		column, values := l.outputs[i].column, w.Column(l.outputs[i].register)[:n]
		if err = r.check(column, first, values, chosen); err == nil {
			r.Rows.Write(column, first, values, chosen)
		}
	}
	return err
}

func (w *worker) runNative(l *Law, n int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its code panicked: %v", cause)
		}
	}()
	w.in, w.out = w.in[:0], w.out[:0]
	w.lent = num.Resize(w.lent, n*len(l.nativeIn))
	for i, register := range l.nativeIn { // copies, since the code may write to them
		w.in = append(w.in, append(w.lent[i*n:i*n:(i+1)*n], w.Column(register)[:n]...))
	}
	for _, register := range l.nativeOut {
		w.out = append(w.out, w.Column(register)[:n:n])
		clear(w.Column(register))
	}
	l.native.Run(w.in, w.out)
	return nil
}

// choose returns nil if the law acts on every row.
func (r *Runner) choose(w *worker, first, n int) ([]float64, error) {
	chosen := w.chosen[:n]
	isPartial := r.Rows.Choose(first, chosen)
	switch {
	case len(r.Law.where) == 0 && isPartial:
		return chosen, nil
	case len(r.Law.where) == 0:
		return nil, nil
	}
	for i, holds := range w.Column(r.Law.where[0])[:n] {
		if isPartial && chosen[i] == 0 {
			continue
		}
		if chosen[i] = holds; math.IsNaN(holds) {
			return nil, fmt.Errorf("where compared something that is NaN, for %s", r.Rows.Describe(first+i))
		}
	}
	return chosen, nil
}

func (r *Runner) findEdges(w *worker, found *Found, first int, chosen []float64) error {
	for i := range chosen {
		if chosen[i] == 0 {
			continue
		}
		id := r.Rows.ID(first + i)
		found.Holding = append(found.Holding, id)
		if _, held := slices.BinarySearch(r.Held, id); held {
			chosen[i] = 0
			continue
		}
		found.Turned++
		for _, register := range r.Law.holes {
			x := w.Column(register)[i]
			if found.Values = append(found.Values, x); !num.Finite(x) {
				return fmt.Errorf("an expression in events gave %v for %s; it must be finite", x, r.Rows.Describe(first+i))
			}
		}
	}
	return nil
}

// check lets a row keep an infinity that it had, as a least-so-far starts with one.
func (r *Runner) check(column, first int, values, chosen []float64) error {
	c := r.Law.columns[column]
	for i, x := range values {
		if c.holds(x) || chosen != nil && chosen[i] == 0 {
			continue
		}
		before := []float64{0}
		if !c.Sum {
			r.Rows.Read(column, first+i, before)
		}
		if !math.IsInf(x, 0) || before[0] != x {
			return fmt.Errorf("%s would be %v for %s; it must be %s", c.Name, x, r.Rows.Describe(first+i), c.allowed())
		}
	}
	return nil
}

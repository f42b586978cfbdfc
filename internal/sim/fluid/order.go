package fluid

import (
	"cmp"
	"math"
	"slices"

	"worldsim/internal/num"
)

// A key says where a particle is: its row in z and in y, each one support radius wide, then its
// bin along x, a quarter as wide. Sorted by key, the neighbours of a particle are in nine runs.
// There is no grid of cells, so memory does not grow with the space that the water spans.
const (
	binBits, rowBits = 23, 20 // 63 bits in all, so that the difference of two keys has a sign
	binsPerSupport   = 4
	nextRowY         = 1 << binBits
	nextRowZ         = 1 << (binBits + rowBits)
)

// entry is one particle's place in the order. Sorting by key and then by id makes the order a
// function of the positions alone, whatever order came before.
type entry struct {
	key  uint64
	id   uint32 // index in System.Particles
	slot uint32 // index in solver.source
}

func (e *entry) before(o *entry) bool { return e.key < o.key || e.key == o.key && e.id < o.id }

// keyMaker turns positions into keys.
type keyMaker struct {
	origin num.Vec3
	rows   float64 // per metre
}

func newKeyMaker(c *Settings) keyMaker {
	return keyMaker{c.Bounds.Centre(), 1 / (2.001 * c.H)} // a little wider than the cutoff
}

func (k *keyMaker) key(p Vec) uint64 {
	at := p.Wide().Sub(k.origin).Scale(k.rows)
	return keyField(at.Z, rowBits)*nextRowZ + keyField(at.Y, rowBits)*nextRowY + keyField(float64(at.X*binsPerSupport), binBits)
}

// keyField keeps clear of both ends of a field, so that adding a neighbour's offset never
// carries. Water beyond the ends shares the last row, which is slower and still right.
func keyField(x float64, bits int) uint64 {
	const spare = 2 * binsPerSupport
	switch x += float64(int(1) << (bits - 1)); {
	case x >= float64(int(1)<<bits-spare):
		return 1<<bits - spare
	case x > spare:
		return uint64(int32(x))
	}
	return spare
}

// ordering keeps the particles sorted as they move.
type ordering struct {
	sorted []entry
	moved  []entry // the entries of sorted, with their new keys
	strays []entry
}

func (o *ordering) reset(n int) {
	if len(o.sorted) == n {
		return
	}
	o.sorted, o.moved, o.strays = num.Resize(o.sorted, n+strideLength), num.Resize(o.moved, n), num.Resize(o.strays, n)
	for i := range o.sorted {
		o.sorted[i] = entry{key: math.MaxInt64, id: uint32(i)}
	}
	o.sorted = o.sorted[:n]
}

// update sorts moved into sorted. Few particles change key in a substep, so it takes those out,
// sorts them alone, and merges them back.
func (o *ordering) update() {
	stayed, strays := o.moved[:0], o.strays[:0]
	for i, e := range o.moved {
		if e.key == o.sorted[i].key {
			stayed = append(stayed, e)
		} else {
			strays = append(strays, e)
		}
	}
	slices.SortFunc(strays, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.id, b.id)
	})
	out := o.sorted[:0]
	for i := range strays {
		run := 0
		for run < len(stayed) && stayed[run].before(&strays[i]) {
			run++
		}
		out, stayed = append(append(out, stayed[:run]...), strays[i]), stayed[run:]
	}
	o.sorted = append(out, stayed...)
}

// seek returns the first place in the order whose key is at least key.
func (o *ordering) seek(key uint64) int32 {
	low, high := 0, len(o.sorted)
	for low < high {
		if middle := (low + high) / 2; o.sorted[middle].key < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return int32(low)
}

// window is the nine runs of the order, as pairs of first and end, that hold every neighbour of
// some particles of one row. The runs are in ascending order, and so is every sum over them.
type window [18]int32

// rowOffsets is what to add to a key to reach each of the nine rows around it.
var rowOffsets = [9]int64{
	-nextRowZ - nextRowY, -nextRowZ, -nextRowZ + nextRowY, -nextRowY, 0, nextRowY, nextRowZ - nextRowY, nextRowZ, nextRowZ + nextRowY,
}

// open sets a window for particles with keys from low to high.
func (o *ordering) open(w *window, low, high uint64) {
	for row, offset := range &rowOffsets {
		w[2*row], w[2*row+1] = o.seek(low+uint64(offset)-binsPerSupport), o.seek(high+uint64(offset)+binsPerSupport+1)
	}
}

// slide is open for a window that was last set for lower keys.
func (o *ordering) slide(w *window, low, high uint64) {
	padded := o.sorted[:len(o.sorted)+strideLength]
	low, high = low-binsPerSupport, high+binsPerSupport+1
	for row, offset := range &rowOffsets {
		w[2*row], w[2*row+1] = stride(padded, w[2*row], low+uint64(offset)), stride(padded, w[2*row+1], high+uint64(offset))
	}
}

// strideLength is more than a window usually moves. That many entries with the highest key
// follow the order.
const strideLength = 16

// stride is seek from a place that is not far before the answer. It bisects without branches,
// because how far a window moves is too irregular to predict.
func stride(padded []entry, from int32, key uint64) int32 {
	at := int(from)
	for padded[at+strideLength-1].key < key {
		at += strideLength
	}
	near := (*[strideLength]entry)(padded[at:])
	n := (near[7].key - key) >> 63 << 3
	n |= (near[n|3].key - key) >> 63 << 2
	n |= (near[n|1].key - key) >> 63 << 1
	n |= (near[n].key - key) >> 63
	return int32(at + int(n))
}

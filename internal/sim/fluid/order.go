package fluid

import (
	"cmp"
	"slices"

	"worldsim/internal/num"
)

// A key says where a particle is: its row in z and in y, each one support radius wide, then its
// bin along x, a quarter as wide. Sorted by key, the neighbours of a particle are in nine runs.
// There is no grid of cells, so memory does not grow with the space that the water spans.
const (
	binBits, rowBits = 24, 20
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
	o.sorted, o.moved, o.strays = num.Resize(o.sorted, n), num.Resize(o.moved, n), num.Resize(o.strays, n)
	for i := range o.sorted {
		o.sorted[i] = entry{id: uint32(i)}
	}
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

// bound returns the key at which one of a window's 18 ends lies, for particles from key low to key high.
func bound(end int, low, high uint64) uint64 {
	row := uint64(end/6)*nextRowZ + uint64(end/2%3)*nextRowY - nextRowZ - nextRowY
	if end%2 == 0 {
		return low + row - binsPerSupport
	}
	return high + row + binsPerSupport + 1
}

func (o *ordering) open(w *window, low, high uint64) {
	for end := range w {
		w[end] = o.seek(bound(end, low, high))
	}
}

// slide moves a window on to later keys.
func (o *ordering) slide(w *window, low, high uint64) {
	sorted := o.sorted
	for end := range w {
		at, key := int(w[end]), bound(end, low, high)
		for at < len(sorted) && sorted[at].key < key {
			at++
		}
		w[end] = int32(at)
	}
}

package collide

import (
	"slices"
	"sync/atomic"

	"worldsim/internal/num"
)

// Proxy stands for a body in the search for pairs.
type Proxy struct {
	Bounds num.Box
	Travel num.Vec3 // m in a step, as a hint of where it will be next
	Static bool     // two static bodies never make a pair
}

// Meets reports whether two proxies make a pair.
func (p *Proxy) Meets(o *Proxy) bool { return p.Bounds.Overlaps(&o.Bounds) && (!p.Static || !o.Static) }

// Pair is two bodies, or a body and something with a negative index, such as a wall. Pairs sort
// by their higher index and then by their lower one.
type Pair uint64

const pairBias = 1 << 31

// PairOf returns the pair of a and b, for a < b.
func PairOf(a, b int32) Pair { return Pair(uint64(b)<<32 | uint64(int64(a)+pairBias)) }

// Split returns the lower index and the higher.
func (p Pair) Split() (a, b int32) { return int32(int64(uint32(p)) - pairBias), int32(p >> 32) }

// Broadphase lists every pair of proxies that meet, and some that nearly do. It gives each a loose
// box, and searches again only for those that have left theirs. So which near misses it lists
// depends on its past, and a caller must test each pair with Meets.
type Broadphase struct {
	count  int32
	pairs  []Pair // sorted
	*crowd        // nil while there are few, which keeps a small world small
}

// crowd is what is remembered about many proxies.
type crowd struct {
	loose   []Proxy
	tree    proxyTree
	stale   int // moves since the tree was built
	isMoved []bool
	moved   []int32
	spare   []Pair
	finds   []finds
	room    atomic.Int64 // for more pairs
}

// finds is the pairs of one chunk of the moved proxies.
type finds struct {
	lower  []Pair // with earlier proxies; sorted
	higher []Pair // with later ones that have not moved
}

const (
	// FewProxies need no tree, and nothing is remembered about them.
	FewProxies      = 8
	proxiesPerChunk = 64
)

// Update follows the proxies to where they are now. It may give up, and report false, if more than limit pairs meet.
func (b *Broadphase) Update(run *num.Runner, proxies []Proxy, limit int) bool {
	if b.count = int32(len(proxies)); b.count <= FewProxies {
		b.pairs, b.crowd = b.pairs[:0], nil
		for j := range int32(len(proxies)) {
			for i := range j {
				b.pairs = append(b.pairs, PairOf(i, j))
			}
		}
		return true
	}
	if b.crowd == nil {
		b.crowd = &crowd{}
	}
	for _, looseness := range [2]float64{1, 0} {
		if b.loosen(proxies, looseness); b.search(run, limit) {
			return true
		}
		b.loose = b.loose[:0]
	}
	return false
}

// PairsOf returns the pairs whose higher index is from first up to end, in order.
func (b *Broadphase) PairsOf(first, end int) []Pair {
	from, _ := slices.BinarySearch(b.pairs, Pair(first)<<32)
	to, _ := slices.BinarySearch(b.pairs, Pair(end)<<32)
	return b.pairs[from:to]
}

// EachNear visits, in no set order, every proxy that a box touches, and some others.
func (b *Broadphase) EachNear(box *num.Box, visit func(proxy int32)) {
	if b.count > FewProxies {
		b.tree.eachNear(box, visit)
		return
	}
	for i := range b.count {
		visit(i)
	}
}

func (b *Broadphase) loosen(proxies []Proxy, looseness float64) {
	isNew := len(b.loose) != len(proxies)
	b.loose, b.isMoved, b.moved = num.Resize(b.loose, len(proxies)), num.Resize(b.isMoved, len(proxies)), b.moved[:0]
	for i := range proxies {
		p, loose := &proxies[i], &b.loose[i]
		size := p.Bounds.Size()
		slack := float64(0.08 * min(size.X, size.Y, size.Z))
		holds := loose.Bounds.Contains(p.Bounds.Min) && loose.Bounds.Contains(p.Bounds.Max)
		if b.isMoved[i] = isNew || !holds || loose.Static != p.Static || loose.Bounds.Size().Len2() > 4*size.Len2(); b.isMoved[i] {
			box, ahead := p.Bounds.Grow(slack*looseness), p.Travel.Min(num.Splat(4*slack)).Max(num.Splat(-4*slack)).Scale(looseness)
			*loose = Proxy{Bounds: box.Union(num.Box{Min: box.Min.Add(ahead), Max: box.Max.Add(ahead)}), Static: p.Static}
			b.moved = append(b.moved, int32(i))
		}
	}
	if b.stale += len(b.moved); isNew || b.stale > 4*len(proxies) {
		b.tree.build(b.loose)
		b.stale = 0
	} else if len(b.moved) > 0 {
		b.tree.refit(b.loose)
	}
	if isNew {
		b.pairs = b.pairs[:0]
	}
}

func (b *Broadphase) search(run *num.Runner, limit int) bool {
	if len(b.moved) == 0 {
		return true
	}
	kept := slices.DeleteFunc(b.pairs, func(p Pair) bool {
		i, j := p.Split()
		return b.isMoved[i] || b.isMoved[j]
	})
	chunks := num.Chunks(len(b.moved), proxiesPerChunk)
	for len(b.finds) < chunks {
		b.finds = append(b.finds, finds{})
	}
	b.room.Store(int64(limit - len(kept)))
	if run.Run(chunks, b); b.room.Load() < 0 || run.Abandoned() {
		return false
	}
	// Each list is sorted in turn after the last, and merged into those before it.
	b.pairs = kept
	for _, isHigher := range [2]bool{true, false} {
		b.spare = b.spare[:0]
		for i := range b.finds[:chunks] {
			if isHigher {
				b.spare = append(b.spare, b.finds[i].higher...)
			} else {
				b.spare = append(b.spare, b.finds[i].lower...)
			}
		}
		if isHigher {
			slices.Sort(b.spare)
		}
		b.pairs = merge(b.pairs, b.spare)
	}
	return true
}

// RunChunk finds the pairs of some of the proxies that have moved.
func (b *Broadphase) RunChunk(chunk int) {
	f := &b.finds[chunk]
	f.lower, f.higher = f.lower[:0], f.higher[:0]
	first, end := num.ChunkRange(chunk, len(b.moved), proxiesPerChunk)
	for _, i := range b.moved[first:end] {
		start, before := len(f.lower), len(f.lower)+len(f.higher)
		b.tree.eachNear(&b.loose[i].Bounds, func(j int32) {
			switch {
			case j >= i && b.isMoved[j] || !b.loose[i].Meets(&b.loose[j]):
			case j < i:
				f.lower = append(f.lower, PairOf(j, i))
			default:
				f.higher = append(f.higher, PairOf(i, j))
			}
		})
		if b.room.Add(int64(before-len(f.lower)-len(f.higher))) < 0 {
			return
		}
		slices.Sort(f.lower[start:])
	}
}

// merge adds sorted pairs to sorted pairs, working from the back.
func merge(into, more []Pair) []Pair {
	i, j := len(into)-1, len(more)-1
	into = append(into, more...)
	for k := len(into) - 1; j >= 0; k-- {
		if i >= 0 && into[i] > more[j] {
			into[k], i = into[i], i-1
		} else {
			into[k], j = more[j], j-1
		}
	}
	return into
}

package collide

import (
	"cmp"
	"slices"

	"worldsim/internal/num"
)

// Proxy stands for a body in the search for pairs.
type Proxy struct {
	Bounds num.Box
	Index  int32
	Static bool // two static bodies never make a pair
}

// Pair is two bodies, or a body and something with a negative index, such as a wall. Pairs sort
// by their higher index and then by their lower one.
type Pair uint64

const pairBias = 1 << 31

// PairOf returns the pair of a and b, for a < b.
func PairOf(a, b int32) Pair { return Pair(uint64(b)<<32 | uint64(int64(a)+pairBias)) }

// Split returns the lower index and the higher.
func (p Pair) Split() (a, b int32) { return int32(int64(uint32(p)) - pairBias), int32(p >> 32) }

// AppendOverlaps appends the pairs of proxies whose bounds overlap, in no set order, by sweeping
// along the axis on which they are most spread out. It reorders proxies. It stops and reports
// false once pairs is longer than limit.
func AppendOverlaps(pairs []Pair, proxies []Proxy, limit int) ([]Pair, bool) {
	axis := widestSpread(proxies)
	slices.SortFunc(proxies, func(a, b Proxy) int { return cmp.Compare(a.Bounds.Min.At(axis), b.Bounds.Min.At(axis)) })
	for i := range proxies {
		a := &proxies[i]
		end := a.Bounds.Max.At(axis)
		for j := i + 1; j < len(proxies) && proxies[j].Bounds.Min.At(axis) <= end; j++ {
			if b := &proxies[j]; a.Bounds.Overlaps(&b.Bounds) && (!a.Static || !b.Static) {
				pairs = append(pairs, PairOf(min(a.Index, b.Index), max(a.Index, b.Index)))
			}
		}
		if len(pairs) > limit {
			return pairs, false
		}
	}
	return pairs, true
}

func widestSpread(proxies []Proxy) int {
	var sum, squares num.Vec3
	for i := range proxies {
		centre := proxies[i].Bounds.Centre()
		sum, squares = sum.Add(centre), squares.Add(centre.Mul(centre))
	}
	return squares.Scale(float64(len(proxies))).Sub(sum.Mul(sum)).LargestAxis()
}

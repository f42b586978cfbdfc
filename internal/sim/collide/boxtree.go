package collide

import (
	"cmp"
	"math"
	"slices"

	"worldsim/internal/num"
)

// boxTree is a bounding-volume tree that never changes. Its nodes are in depth-first order.
type boxTree []boxTreeNode

type boxTreeNode struct {
	box  num.Box
	item int32 // or −1 for a branch, whose first child is the next node
	end  int32 // the node after this one's descendants
}

// newBoxTree halves the boxes along the axis on which their centres spread most.
func newBoxTree(boxes []num.Box) boxTree {
	items, centres := make([]int32, len(boxes)), make([]num.Vec3, len(boxes))
	for i := range boxes {
		items[i], centres[i] = int32(i), boxes[i].Centre()
	}
	tree := make(boxTree, 0, 2*len(boxes))
	var grow func(items []int32)
	grow = func(items []int32) {
		at := len(tree)
		if tree = append(tree, boxTreeNode{boxes[items[0]], items[0], int32(at + 1)}); len(items) == 1 {
			return
		}
		low, high := centres[items[0]], centres[items[0]]
		for _, i := range items {
			low, high = low.Min(centres[i]), high.Max(centres[i])
		}
		axis := high.Sub(low).LargestAxis()
		slices.SortFunc(items, func(a, b int32) int {
			return cmp.Or(cmp.Compare(centres[a].At(axis), centres[b].At(axis)), int(a-b))
		})
		grow(items[:len(items)/2])
		grow(items[len(items)/2:])
		tree[at] = boxTreeNode{tree[at+1].box.Union(tree[tree[at+1].end].box), -1, int32(len(tree))}
	}
	if len(items) > 0 {
		grow(items)
	}
	return tree
}

// overlapping visits the items whose boxes meet a box.
func (t boxTree) overlapping(box num.Box, visit func(item int32)) {
	for i := int32(0); int(i) < len(t); {
		node := &t[i]
		if !node.box.Overlaps(&box) {
			i = node.end
			continue
		}
		if i++; node.item >= 0 {
			visit(node.item)
		}
	}
}

// least returns the item of the lowest score below limit, or −1. No item scores under the bound of its box.
func (t boxTree) least(limit float64, bound func(box *num.Box) float64, score func(item int32) float64) (best int32, lowest float64) {
	type pending struct {
		node  int32
		bound float64
	}
	var stack [40]pending // the tree is balanced
	best, lowest = -1, limit
	for n := min(len(t), 1); n > 0; {
		n--
		switch at := stack[n].node; {
		case stack[n].bound >= lowest:
		case t[at].item >= 0:
			if s := score(t[at].item); s < lowest {
				best, lowest = t[at].item, s
			}
		default:
			near, far := pending{at + 1, bound(&t[at+1].box)}, pending{t[at+1].end, bound(&t[t[at+1].end].box)}
			if far.bound < near.bound {
				near, far = far, near
			}
			stack[n], stack[n+1] = far, near
			n += 2
		}
	}
	return best, lowest
}

// firstAlong returns the item that a ray meets first before limit, or −1.
func (t boxTree) firstAlong(origin, direction num.Vec3, limit float64, distance func(item int32) float64) (int32, float64) {
	return t.least(limit, func(box *num.Box) float64 {
		if box.Contains(origin) {
			return 0
		}
		if enter := rayToBox(origin.Sub(box.Centre()), direction, box.Size().Scale(0.5+1e-9)); !math.IsInf(enter, 1) {
			return enter
		}
		if near := box.Grow(1e-9 * box.Size().Len()); near.Contains(origin) {
			return 0
		}
		return math.Inf(1)
	}, distance)
}

// RayIndex finds what rays meet first among many shapes.
type RayIndex struct {
	shapes []Placed
	tree   boxTree
}

// NewRayIndex keeps the shapes, which must not change.
func NewRayIndex(shapes []Placed) RayIndex {
	boxes := make([]num.Box, len(shapes))
	for i := range shapes {
		boxes[i] = shapes[i].Bounds().Grow(1e-9 * shapes[i].Bound)
	}
	return RayIndex{shapes, newBoxTree(boxes)}
}

// First returns the index of the shape that a ray with a unit direction enters first before limit,
// or −1, with the distance and the normal there.
func (x RayIndex) First(origin, direction num.Vec3, limit float64) (index int, distance float64, normal num.Vec3) {
	item, distance := x.tree.firstAlong(origin, direction, limit, func(i int32) float64 { return x.shapes[i].Ray(origin, direction) })
	if item >= 0 {
		normal = x.shapes[item].NormalAtHit(origin, direction, distance)
	}
	return int(item), distance, normal
}

package collide

import "worldsim/internal/num"

// proxyTree is a bounding-volume tree over proxies, stored depth first. A node's first child follows it.
type proxyTree struct {
	nodes []proxyNode
	order []int32 // the proxies, leaf by leaf
}

type proxyNode struct {
	bounds       num.Box
	after        int32 // the first node that is not under this one
	first, count int32 // of a leaf, in order
}

const proxiesPerLeaf = 4

func (t *proxyTree) build(proxies []Proxy) {
	t.nodes, t.order = t.nodes[:0], num.Resize(t.order, len(proxies))
	for i := range t.order {
		t.order[i] = int32(i)
	}
	t.split(proxies, 0, len(proxies), 0)
	t.refit(proxies)
}

func (t *proxyTree) split(proxies []Proxy, first, end, depth int) {
	index := len(t.nodes)
	t.nodes = append(t.nodes, proxyNode{first: int32(first)})
	if end-first <= proxiesPerLeaf {
		t.nodes[index].count = int32(end - first)
	} else {
		middle := first + partition(proxies, t.order[first:end])
		if middle == first || middle == end || depth > 48 {
			middle = (first + end) / 2
		}
		t.split(proxies, first, middle, depth+1)
		t.split(proxies, middle, end, depth+1)
	}
	t.nodes[index].after = int32(len(t.nodes))
}

// partition cuts through the middle of the corners that are most spread out, low or high. A
// proxy that is far larger than the rest has an outlying corner, and is soon cut off from them.
func partition(proxies []Proxy, order []int32) (below int) {
	lows := num.Box{Min: proxies[order[0]].Bounds.Min, Max: proxies[order[0]].Bounds.Min}
	highs := num.Box{Min: proxies[order[0]].Bounds.Max, Max: proxies[order[0]].Bounds.Max}
	for _, i := range order {
		box := &proxies[i].Bounds
		grow(&lows, &box.Min, &box.Min)
		grow(&highs, &box.Max, &box.Max)
	}
	lowAxis, axis := lows.Size().LargestAxis(), highs.Size().LargestAxis()
	byLow, cut := lows.Size().At(lowAxis) > highs.Size().At(axis), highs.Centre().At(axis)
	if byLow {
		axis, cut = lowAxis, lows.Centre().At(lowAxis)
	}
	for k, i := range order {
		corner := &proxies[i].Bounds.Max
		if byLow {
			corner = &proxies[i].Bounds.Min
		}
		if corner.At(axis) < cut {
			order[k], order[below], below = order[below], i, below+1
		}
	}
	return below
}

// grow is Union in place, without the cost of min and max's rules for NaN.
func grow(box *num.Box, low, high *num.Vec3) {
	stretch := func(least, most *float64, low, high float64) {
		if low < *least {
			*least = low
		}
		if high > *most {
			*most = high
		}
	}
	stretch(&box.Min.X, &box.Max.X, low.X, high.X)
	stretch(&box.Min.Y, &box.Max.Y, low.Y, high.Y)
	stretch(&box.Min.Z, &box.Max.Z, low.Z, high.Z)
}

func (t *proxyTree) refit(proxies []Proxy) {
	for i := len(t.nodes) - 1; i >= 0; i-- {
		node := &t.nodes[i]
		if node.count == 0 {
			second := &t.nodes[t.nodes[i+1].after].bounds
			node.bounds = t.nodes[i+1].bounds
			grow(&node.bounds, &second.Min, &second.Max)
			continue
		}
		node.bounds = proxies[t.order[node.first]].Bounds
		for _, j := range t.order[node.first+1:][:node.count-1] {
			grow(&node.bounds, &proxies[j].Bounds.Min, &proxies[j].Bounds.Max)
		}
	}
}

// eachNear visits the proxies of every leaf that a box touches.
func (t *proxyTree) eachNear(box *num.Box, visit func(proxy int32)) {
	for i := int32(0); i < int32(len(t.nodes)); {
		node := &t.nodes[i]
		if !node.bounds.Overlaps(box) {
			i = node.after
			continue
		}
		for _, j := range t.order[node.first:][:node.count] {
			visit(j)
		}
		i++
	}
}

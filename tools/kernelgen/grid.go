package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
)

func writeGridKernels(c *build.Context, portable *source) (functions []string) {
	streams := []*stream{conwayKernel(), lifeKernel(), reactKernel(), bandsKernel(), raflerKernel()}
	streams = append(streams, growthKernels()...)
	for _, radix := range []int{2, 3, 4} {
		streams = append(streams, forwardKernel(radix), inverseKernel(radix))
	}
	for _, s := range streams {
		functions = append(functions, s.write(c, portable)...)
	}
	return append(functions, writeWeighAVX2(c), writeTransposeAVX2(c))
}

func fullAdder(a, b, c *value) (sum, carry *value) {
	half := a.xor(b)
	return half.xor(c), a.and(b).or(half.and(c))
}

// countNeighbours adds the eight around each bit as ones + 2·(twos + carried) + 4·fours. Each row starts a word early.
func countNeighbours(s *stream) (alive, ones, twos, carried, fours *value) {
	row := func(name string) (left, own, right *value) {
		words := s.slice(name)
		own = words.at(1)
		return own.shiftUp(1).or(words.at(0).shiftDown(63)), own, own.shiftDown(1).or(words.at(2).shiftUp(63))
	}
	upOnes, upTwos := fullAdder(row("up"))
	downOnes, downTwos := fullAdder(row("down"))
	left, alive, right := row("mid")
	ones, carried = fullAdder(upOnes, downOnes, left.xor(right))
	twos, fours = fullAdder(upTwos, downTwos, left.and(right))
	return alive, ones, twos, carried, fours
}

func conwayKernel() *stream {
	s := newStream("conway", "uint64", "takes a step of B3/S23")
	alive, ones, twos, carried, fours := countNeighbours(s)
	s.slice("next").put(0, twos.xor(carried).without(fours).and(ones.or(alive)))
	return s
}

// lifeKernel has two masks for each count: whether a dead cell is born, and whether a live one fares otherwise.
func lifeKernel() *stream {
	s := newStream("life", "uint64", "takes a step of any B/S rule")
	alive, ones, twos, carried, fours := countNeighbours(s)
	twos, carried = twos.xor(carried), twos.and(carried)
	bits := []*value{ones, twos, fours.xor(carried), fours.and(carried)}
	var fate func(count, bit int) *value
	fate = func(count, bit int) *value {
		if bit < 0 || count == 8 {
			return alive.and(s.param(fmt.Sprint("differs", count))).xor(s.param(fmt.Sprint("born", count)))
		}
		unset := fate(count, bit-1)
		return unset.xor(bits[bit].and(unset.xor(fate(count+1<<bit, bit-1))))
	}
	s.slice("next").put(0, fate(0, 3))
	return s
}

// clip holds a cell to [0, 1]. It also ends a slow decay before it reaches the denormals, which are slow.
func (s *stream) clip(x *value) *value {
	return s.constant(1e-12).ifLess(x, x.below(s.constant(1)), s.constant(0))
}

// reactKernel takes 20 times the Laplacian, which is exactly 0 on a field of ones. Each row starts a cell early.
func reactKernel() *stream {
	s := newStream("react", "float32", "takes a step of Gray and Scott's reaction")
	spread := func(name string) (own, change *value) {
		up, mid, down := s.slice(name+"Up"), s.slice(name+"Mid"), s.slice(name+"Down")
		corners := up.at(0).add(up.at(2)).add(down.at(0).add(down.at(2)))
		edges := up.at(1).add(down.at(1)).add(mid.at(0).add(mid.at(2)))
		own = mid.at(1)
		return own, edges.mul(s.constant(4)).add(corners).sub(own.mul(s.constant(20))).mul(s.param(name + "Spread"))
	}
	u, du := spread("u")
	v, dv := spread("v")
	turned, dt := u.mul(v).mul(v), s.param("dt")
	du = du.sub(turned).add(s.constant(1).sub(u).mul(s.param("feed")))
	s.slice("uNext").put(0, s.clip(u.add(du.mul(dt))))
	s.slice("vNext").put(0, s.clip(v.add(dv.add(turned).sub(v.mul(s.param("loss"))).mul(dt))))
	s.fetchAhead(2 * s.lanes())
	return s
}

// exp2 is 2ˣ for x held to ±40: the nearest whole power, times a Taylor series for the rest.
func (s *stream) exp2(x *value) *value {
	rounder := s.constant(3<<22 + 127) // adding it leaves the nearest whole number, with a float's bias, in the lowest bits
	x = x.above(s.constant(-40)).below(s.constant(40))
	rounded := x.add(rounder)
	rest, terms := x.sub(rounded.sub(rounder)), []float64{1}
	for n := 1; n <= 6; n++ {
		terms = append(terms, terms[n-1]*math.Ln2/float64(n))
	}
	// Estrin's scheme, whose chain of operations is half as long as Horner's.
	pair := func(n int) *value { return rest.mul(s.constant(terms[n+1])).add(s.constant(terms[n])) }
	square := rest.mul(rest)
	low, high := pair(2).mul(square).add(pair(0)), square.mul(s.constant(terms[6])).add(pair(4))
	return high.mul(square.mul(square)).add(low).mul(rounded.asExponent())
}

// blend ends every rule that has a convolution: next = keep·cell + gain·x + bias.
func (s *stream) blend(x *value) *stream {
	sum := x.mul(s.param("gain")).add(s.param("bias")).add(s.slice("cells").at(0).mul(s.param("keep")))
	s.slice("next").put(0, s.clip(sum))
	s.fetchAhead(s.lanes())
	return s
}

// growthKernels have the same arguments. With z = scale·(U − mu)², each gives a bump from 0 to 1.
func growthKernels() (streams []*stream) {
	for _, bump := range []struct {
		name, doc string
		of        func(s *stream, z *value) *value
	}{
		{"growPolynomial", "max(1 − z, 0)⁴", func(s *stream, z *value) *value {
			x := s.constant(1).sub(z).above(s.constant(0))
			x = x.mul(x)
			return x.mul(x)
		}},
		{"growGaussian", "2ᶻ", (*stream).exp2},
		{"growStep", "1 where z ≤ 1", func(s *stream, z *value) *value { return s.constant(1).ifLess(z, s.constant(0), s.constant(1)) }},
	} {
		s := newStream(bump.name, "float32", "grows the cells by "+bump.doc)
		off := s.slice("potential").at(0).sub(s.param("mu"))
		streams = append(streams, s.blend(bump.of(s, off.mul(off).mul(s.param("scale")))))
	}
	return streams
}

// smoothLife returns how alive each cell is, and a function that is near 1 where its ring's mean is between two others.
func (s *stream) smoothLife() (alive *value, between func(low, high *value) *value) {
	one := s.constant(1)
	overSigmoid := func(x, middle, steepness *value) *value { return s.exp2(middle.sub(x).mul(steepness)).add(one) }
	alive = one.div(overSigmoid(s.slice("inner").at(0), s.constant(0.5), s.param("innerSteepness")))
	ring, steepness := s.slice("ring").at(0), s.param("ringSteepness")
	return alive, func(low, high *value) *value {
		return one.div(overSigmoid(ring, low, steepness).mul(overSigmoid(high, ring, steepness)))
	}
}

func mix(from, to, share *value) *value { return from.add(to.sub(from).mul(share)) }

func bandsKernel() *stream {
	s := newStream("smoothBands", "float32", "takes a step of the SmoothLife that blends two bands")
	alive, between := s.smoothLife()
	b1, b2, d1, d2 := s.param("b1"), s.param("b2"), s.param("d1"), s.param("d2")
	return s.blend(mix(between(b1, b2), between(d1, d2), alive))
}

func raflerKernel() *stream {
	s := newStream("smoothThresholds", "float32", "takes a step of Rafler's SmoothLife, which blends the thresholds")
	alive, between := s.smoothLife()
	b1, b2, d1, d2 := s.param("b1"), s.param("b2"), s.param("d1"), s.param("d2")
	return s.blend(between(mix(b1, d1, alive), mix(b2, d2, alive)))
}

package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A sample is a vector of real parts, and then one of imaginary parts.
const sample = 16

type complexValue struct{ re, im *value }

func (c cursor) sampleAt(i int) complexValue {
	return complexValue{c.at(sample * i), c.at(sample*i + sample/2)}
}

func (c cursor) putSample(i int, z complexValue) {
	c.put(sample*i, z.re)
	c.put(sample*i+sample/2, z.im)
}

func (a complexValue) add(b complexValue) complexValue {
	return complexValue{a.re.add(b.re), a.im.add(b.im)}
}
func (a complexValue) sub(b complexValue) complexValue {
	return complexValue{a.re.sub(b.re), a.im.sub(b.im)}
}
func (a complexValue) scale(x *value) complexValue { return complexValue{a.re.mul(x), a.im.mul(x)} }

// swapped turns a forward transform into an inverse one, when it is done before and after.
func (a complexValue) swapped() complexValue { return complexValue{a.im, a.re} }

// eitherSide returns a − i·b and a + i·b.
func (a complexValue) eitherSide(b complexValue) (complexValue, complexValue) {
	return complexValue{a.re.add(b.im), a.im.sub(b.re)}, complexValue{a.re.sub(b.im), a.im.add(b.re)}
}

// turn multiplies by the twiddle factor of output k, which is 1 for the first.
func (a complexValue) turn(twiddles cursor, k int) complexValue {
	if k == 0 {
		return a
	}
	cos, sin := twiddles.splat(2*k-2), twiddles.splat(2*k-1)
	return complexValue{a.re.mul(cos).sub(a.im.mul(sin)), a.re.mul(sin).add(a.im.mul(cos))}
}

func (s *stream) transform(x []complexValue) []complexValue {
	switch len(x) {
	case 2:
		return []complexValue{x[0].add(x[1]), x[0].sub(x[1])}
	case 3:
		sum := x[1].add(x[2])
		first, second := x[0].sub(sum.scale(s.constant(0.5))).eitherSide(x[1].sub(x[2]).scale(s.constant(math.Sqrt(0.75))))
		return []complexValue{x[0].add(sum), first, second}
	}
	even, odd := s.transform([]complexValue{x[0], x[2]}), s.transform([]complexValue{x[1], x[3]})
	first, third := even[1].eitherSide(odd[1])
	return []complexValue{even[0].add(odd[0]), first, even[0].sub(odd[0]), third}
}

// stage is one of Pease's FFT, whose stages all have one shape: samples a part of the whole apart become neighbours.
func stage(name, doc string, radix int) (s *stream, apart []cursor, together, twiddles cursor) {
	s = newStream(fmt.Sprint(name, radix), "float32", fmt.Sprintf("%s a stage of radix %d", doc, radix))
	for part := range radix {
		apart = append(apart, s.sliceBy(fmt.Sprint("part", part), sample))
	}
	return s, apart, s.sliceBy("together", sample*radix), s.sliceBy("twiddles", 2*(radix-1))
}

func forwardKernel(radix int) *stream {
	s, apart, together, twiddles := stage("forward", "takes", radix)
	var x []complexValue
	for _, part := range apart {
		x = append(x, part.sampleAt(0))
	}
	for k, y := range s.transform(x) {
		together.putSample(k, y.turn(twiddles, k))
	}
	return s
}

func inverseKernel(radix int) *stream {
	s, apart, together, twiddles := stage("inverse", "undoes, but for its scale,", radix)
	var y []complexValue
	for k := range radix {
		y = append(y, together.sampleAt(k).swapped().turn(twiddles, k))
	}
	for part, x := range s.transform(y) {
		apart[part].putSample(0, x.swapped())
	}
	return s
}

// declareWithFields starts a function over some blocks, and returns what loads a word of its arguments.
func declareWithFields(c *build.Context, name string) func(at int) reg.GPVirtual {
	args := declare(c, name, "blocks int")
	return func(at int) reg.GPVirtual {
		r := c.GP64()
		c.MOVQ(operand.Mem{Base: args, Disp: at}, r)
		return r
	}
}

// writeWeighAVX2 emits the vector twin of grid.weighPortable. The offsets are those of grid.weighArgs.
func writeWeighAVX2(c *build.Context) string {
	field := declareWithFields(c, "weighAVX2")
	source, weights, out, pairs, pairsEnd := field(0), field(sliceHeader), field(2*sliceHeader), field(3*sliceHeader), field(3*sliceHeader+8)
	c.LEAQ(operand.Mem{Base: pairs, Index: pairsEnd, Scale: 8}, pairsEnd)
	weightStep, left := field(4*sliceHeader), c.Load(c.Param("blocks"), c.GP64())
	pair, weight, first, second := c.GP64(), c.GP64(), c.GP64(), c.GP64()
	sums := []reg.VecVirtual{c.YMM(), c.YMM(), c.YMM(), c.YMM()}
	c.Label("block")
	for _, sum := range sums {
		c.VXORPS(sum, sum, sum)
	}
	c.MOVQ(pairs, pair)
	c.MOVQ(weights, weight)
	c.Label("pair")
	c.MOVL(operand.Mem{Base: pair}, first.As32())
	c.MOVL(operand.Mem{Base: pair, Disp: 4}, second.As32())
	c.LEAQ(operand.Mem{Base: source, Index: second, Scale: 4}, second)
	factor := c.YMM()
	for i, sum := range sums {
		if i%2 == 0 {
			c.VBROADCASTSS(operand.Mem{Base: weight, Disp: 2 * i}, factor)
		}
		term := c.YMM()
		c.VMOVUPS(operand.Mem{Base: source, Index: first, Scale: 4, Disp: 32 * i}, term)
		c.VADDPS(operand.Mem{Base: second, Disp: 32 * i}, term, term)
		c.VMULPS(factor, term, term)
		c.VADDPS(term, sum, sum)
	}
	c.ADDQ(operand.U8(8), weight)
	c.ADDQ(operand.U8(8), pair)
	c.CMPQ(pair, pairsEnd)
	c.JLT(operand.LabelRef("pair"))
	for i, sum := range sums {
		c.VMOVUPS(sum, operand.Mem{Base: out, Disp: 32 * i})
	}
	c.ADDQ(operand.U32(128), source)
	c.ADDQ(operand.U32(128), out)
	c.LEAQ(operand.Mem{Base: weights, Index: weightStep, Scale: 4}, weights)
	c.DECQ(left)
	c.JNZ(operand.LabelRef("block"))
	c.VZEROUPPER()
	c.RET()
	return "func weighAVX2(k *weighArgs, blocks int)"
}

// writeTransposeAVX2 emits the vector twin of grid.transposePortable, which only moves numbers. The offsets are those of grid.transposeArgs.
func writeTransposeAVX2(c *build.Context) string {
	field := declareWithFields(c, "transposeAVX2")
	const numbers = 2 * sliceHeader
	from, to, left, row := field(0), field(sliceHeader), c.Load(c.Param("blocks"), c.GP64()), c.GP64()
	fromStride, fromStep, toStride, toStep := field(numbers), field(numbers+8), field(numbers+16), field(numbers+24)
	c.Label("block")
	var rows, mixed [8]reg.VecVirtual
	c.MOVQ(from, row)
	for i := range rows {
		rows[i] = c.YMM()
		c.VMOVUPS(operand.Mem{Base: row}, rows[i])
		c.LEAQ(operand.Mem{Base: row, Index: fromStride, Scale: 4}, row)
	}
	for range 2 { // each is a perfect shuffle of four rows, and two of them transpose a square of four
		for i := range 4 {
			a, b := i/2*4+i%2, i/2*4+i%2+2
			mixed[2*i], mixed[2*i+1] = c.YMM(), c.YMM()
			c.VUNPCKLPS(rows[b], rows[a], mixed[2*i])
			c.VUNPCKHPS(rows[b], rows[a], mixed[2*i+1])
		}
		rows = mixed
	}
	c.MOVQ(to, row)
	for i := range rows {
		out := c.YMM()
		c.VPERM2F128(operand.U8(0x20+0x11*(i/4)), rows[i%4+4], rows[i%4], out)
		c.VMOVUPS(out, operand.Mem{Base: row})
		c.LEAQ(operand.Mem{Base: row, Index: toStride, Scale: 4}, row)
	}
	c.LEAQ(operand.Mem{Base: from, Index: fromStep, Scale: 4}, from)
	c.LEAQ(operand.Mem{Base: to, Index: toStep, Scale: 4}, to)
	c.DECQ(left)
	c.JNZ(operand.LabelRef("block"))
	c.VZEROUPPER()
	c.RET()
	return "func transposeAVX2(k *transposeArgs, blocks int)"
}

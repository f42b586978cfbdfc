package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const filterParams = "spans []int32, kept []int32) (n int"

// writeFilterAVX2 emits the vector twin of the loop in fluid.filter: it lists the particles in the
// given spans that are within the cutoff of a box. It only chooses which pairs to look at, and
// no arithmetic of it reaches the state. The offsets are those of fluid.filterArgs.
func writeFilterAVX2(c *build.Context) {
	table := compressionTable(c)
	args := declare(c, "filterAVX2", filterParams)
	var columns [3]reg.GPVirtual
	var low, high [3]reg.VecVirtual
	splat := func(field int) reg.VecVirtual {
		r := c.YMM()
		c.VBROADCASTSS(operand.Mem{Base: args, Disp: 3*sliceHeader + 4*field}, r)
		return r
	}
	for axis := range 3 {
		columns[axis] = c.GP64()
		c.MOVQ(operand.Mem{Base: args, Disp: axis * sliceHeader}, columns[axis])
		low[axis], high[axis] = splat(axis), splat(3+axis)
	}
	cutoff2 := splat(6)
	span, spansEnd := c.Load(c.Param("spans").Base(), c.GP64()), c.Load(c.Param("spans").Len(), c.GP64())
	c.LEAQ(operand.Mem{Base: span, Index: spansEnd, Scale: 4}, spansEnd)
	kept := c.Load(c.Param("kept").Base(), c.GP64())
	orders, n, at, end := c.GP64(), c.GP64(), c.GP64(), c.GP64()
	c.LEAQ(table, orders)
	c.XORQ(n, n)
	counting, eights, indices, ends := c.YMM(), c.YMM(), c.YMM(), c.YMM()
	c.VPMOVZXBD(operand.Mem{Base: orders, Disp: 8 * 255}, counting)
	c.MOVL(operand.U32(8), at.As32())
	c.VMOVD(at.As32(), eights.AsX())
	c.VPBROADCASTD(eights.AsX(), eights)

	c.Label("span")
	c.CMPQ(span, spansEnd)
	c.JGE(operand.LabelRef("done"))
	c.MOVL(operand.Mem{Base: span}, at.As32())
	c.MOVL(operand.Mem{Base: span, Disp: 4}, end.As32())
	c.VPBROADCASTD(operand.Mem{Base: span}, indices)
	c.VPBROADCASTD(operand.Mem{Base: span, Disp: 4}, ends)
	c.ADDQ(operand.U8(8), span)

	c.Label("vector")
	distance2 := c.YMM()
	for axis := range 3 {
		x, gap := c.YMM(), c.YMM()
		c.VMOVUPS(operand.Mem{Base: columns[axis], Index: at, Scale: 4}, x)
		c.VMAXPS(low[axis], x, gap)
		c.VMINPS(high[axis], gap, gap)
		c.VSUBPS(gap, x, gap)
		if axis == 0 {
			c.VMULPS(gap, gap, distance2)
		} else {
			c.VMULPS(gap, gap, gap)
			c.VADDPS(gap, distance2, distance2)
		}
	}
	inSpan, mask := c.YMM(), c.GP64()
	c.VCMPPS(operand.U8(1), cutoff2, distance2, distance2)
	c.VPADDD(counting, indices, inSpan)
	c.VPCMPGTD(inSpan, ends, inSpan)
	c.VPAND(inSpan, distance2, distance2)
	c.VMOVMSKPS(distance2, mask.As32())
	chosen := c.YMM()
	c.VPMOVZXBD(operand.Mem{Base: orders, Index: mask, Scale: 8}, chosen)
	c.VPADDD(indices, chosen, chosen)
	c.VMOVDQU(chosen, operand.Mem{Base: kept, Index: n, Scale: 4})
	c.POPCNTL(mask.As32(), mask.As32())
	c.ADDQ(mask, n)
	c.VPADDD(eights, indices, indices)
	c.ADDQ(operand.U8(8), at)
	c.CMPQ(at, end)
	c.JLT(operand.LabelRef("vector"))
	c.JMP(operand.LabelRef("span"))

	c.Label("done")
	c.Store(n, c.Return("n"))
	c.VZEROUPPER()
	c.RET()
}

// compressionTable holds, for each 8-bit mask, the numbers of its set bits, one to a byte.
func compressionTable(c *build.Context) operand.Mem {
	table := c.StaticGlobal("setBits")
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	for mask := range 256 {
		var order uint64
		for bit := 7; bit >= 0; bit-- {
			if mask>>bit&1 == 1 {
				order = order<<8 | uint64(bit)
			}
		}
		c.AppendDatum(operand.U64(order))
	}
	return table
}

package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const sliceHeader = 24 // bytes

// assembler emits the AVX2 twin of one kernel. Values that do not change from item to item
// live in aligned stack slots, which leaves the 16 registers to the sums and the pair terms.
type assembler struct {
	*build.Context
	k            *kernel
	args, slots  reg.Register
	first, index reg.GPVirtual // first lane of the call; lanes done so far
	item         reg.GPVirtual
	itemBases    map[string]reg.Register
	places       map[*value]operand.Op
}

// pick returns the instruction for the kernel's element type.
func pick[F any](a *assembler, single, double F) F {
	if a.k.float == "float32" {
		return single
	}
	return double
}

// declare starts an assembly function. avo is given a plain pointer for the arguments, because
// it cannot load a type from a package that needs this output before it compiles.
func declare(c *build.Context, name, rest string) reg.Register {
	c.Function(name)
	c.Attributes(attr.Attribute(0))
	c.SignatureExpr("func(k *byte, " + rest + ")")
	return c.Load(c.Param("k"), c.GP64())
}

func (k *kernel) writeAVX2(c *build.Context) {
	a := &assembler{Context: c, k: k, itemBases: map[string]reg.Register{}, places: map[*value]operand.Op{}}
	a.args = declare(c, k.name+"AVX2", "first, count int"+map[loopKind]string{overAll: ", items int", overList: ", items []int32"}[k.loop])
	a.first, a.index, a.item = c.GP64(), c.GP64(), c.GP64()
	c.Load(c.Param("first"), a.first)
	a.slots = c.GP64()
	c.LEAQ(c.AllocLocal(32*(len(k.values)+1)).Offset(31), a.slots)
	c.ANDQ(operand.I32(-32), a.slots)

	isConstant := func(v *value) bool { return v.op == opLiteral || v.op == opParam }
	for _, v := range k.values {
		if isConstant(v) {
			a.spill(v, a.evaluate(v))
		}
	}
	c.XORQ(a.index, a.index)
	c.Label("vector")
	for _, v := range k.values {
		switch {
		case isConstant(v) || v.perItem():
		case k.loop == noLoop:
			a.places[v] = a.evaluate(v)
		default:
			a.spill(v, a.evaluate(v))
		}
	}
	if k.loop == noLoop {
		for _, out := range k.outputs {
			c.VMOVUPS(a.register(out.value), a.element(a.base(out.name), a.index))
		}
	} else {
		a.sumOverItems()
	}
	c.ADDQ(operand.U8(k.lanes()), a.index)
	c.ADDQ(operand.U8(k.lanes()), a.first)
	c.CMPQ(a.index, c.Load(c.Param("count"), c.GP64()))
	c.JLT(operand.LabelRef("vector"))
	c.VZEROUPPER()
	c.RET()
}

func (a *assembler) sumOverItems() {
	sums := map[*value]reg.VecVirtual{}
	for _, out := range a.k.outputs {
		sums[out.value] = a.YMM()
		a.VMOVUPS(a.element(a.base(out.name), a.index), sums[out.value])
	}
	for _, v := range a.k.values {
		if v.op == opItem {
			a.itemBases[v.name] = a.base(v.name)
		}
	}
	cursor, end := a.GP64(), a.GP64()
	if a.k.loop == overList {
		a.Load(a.Param("items").Base(), cursor)
		a.Load(a.Param("items").Len(), end)
		a.LEAQ(operand.Mem{Base: cursor, Index: end, Scale: 4}, end)
	} else {
		cursor = a.item
		a.XORQ(cursor, cursor)
		a.Load(a.Param("items"), end)
	}
	a.JMP(operand.LabelRef("test"))
	a.Label("item")
	if a.k.loop == overList {
		a.MOVL(operand.Mem{Base: cursor}, a.item.As32())
	}
	for _, v := range a.k.values {
		if !v.perItem() || v.op == opCutoff {
			continue
		}
		a.places[v] = a.evaluate(v)
		if sum, ok := sums[v]; ok {
			pick(a, a.VADDPS, a.VADDPD)(a.places[v], sum, sum)
		}
	}
	a.ADDQ(operand.U8(map[loopKind]int{overAll: 1, overList: 4}[a.k.loop]), cursor)
	a.Label("test")
	a.CMPQ(cursor, end)
	a.JLT(operand.LabelRef("item"))
	for _, out := range a.k.outputs {
		a.VMOVUPS(sums[out.value], a.element(a.base(out.name), a.index))
	}
}

// base loads the address of a slice's first element.
func (a *assembler) base(name string) reg.Register {
	address := a.GP64()
	a.MOVQ(operand.Mem{Base: a.args, Disp: sliceHeader * slices.Index(a.k.slices(), name)}, address)
	return address
}

func (a *assembler) element(base, index reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(a.k.size())}
}

func (a *assembler) spill(v *value, r reg.VecVirtual) {
	a.places[v] = operand.Mem{Base: a.slots, Disp: 32 * len(a.places)}
	a.VMOVAPS(r, a.places[v])
}

// register returns v in a register, loading it if it lives in a slot.
func (a *assembler) register(v *value) operand.Op {
	if !operand.IsMem(a.places[v]) {
		return a.places[v]
	}
	r := a.YMM()
	a.VMOVAPS(a.places[v], r)
	return r
}

func (a *assembler) evaluate(v *value) reg.VecVirtual {
	out := a.YMM()
	broadcast := pick(a, a.VBROADCASTSS, a.VBROADCASTSD)
	switch v.op {
	case opLiteral:
		bits := a.GP64()
		a.MOVQ(operand.U64(pick(a, uint64(math.Float32bits(float32(v.literal))), math.Float64bits(v.literal))), bits)
		a.VMOVQ(bits, out.AsX())
		broadcast(out.AsX(), out)
	case opParam:
		offset := sliceHeader*len(a.k.slices()) + a.k.size()*slices.Index(a.k.params(), v.name)
		broadcast(operand.Mem{Base: a.args, Disp: offset}, out)
	case opLane:
		a.VMOVUPS(a.element(a.base(v.name), a.first), out)
	case opItem:
		broadcast(a.element(a.itemBases[v.name], a.item), out)
	case opSqrt:
		pick(a, a.VSQRTPS, a.VSQRTPD)(a.places[v.args[0]], out)
	case opIfLess:
		const lessThan = 1
		pick(a, a.VCMPPS, a.VCMPPD)(operand.U8(lessThan), a.places[v.args[1]], a.register(v.args[0]), out)
		pick(a, a.VBLENDVPS, a.VBLENDVPD)(out, a.places[v.args[2]], a.register(v.args[3]), out)
	default:
		a.binary(v, out)
	}
	return out
}

func (a *assembler) binary(v *value, out reg.VecVirtual) {
	instruction, ok := map[op]func(...operand.Op){
		opAdd: pick(a, a.VADDPS, a.VADDPD), opSub: pick(a, a.VSUBPS, a.VSUBPD),
		opMul: pick(a, a.VMULPS, a.VMULPD), opDiv: pick(a, a.VDIVPS, a.VDIVPD),
		opMin: pick(a, a.VMINPS, a.VMINPD), opMax: pick(a, a.VMAXPS, a.VMAXPD),
	}[v.op]
	if !ok {
		panic(fmt.Sprintf("%s: no instruction for op %d", a.k.name, v.op))
	}
	left, right := v.args[0], v.args[1]
	// Only the right operand can come from memory.
	if (v.op == opAdd || v.op == opMul) && operand.IsMem(a.places[left]) {
		left, right = right, left
	}
	instruction(a.places[right], a.register(left), out)
}

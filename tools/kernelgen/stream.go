package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A stream is a kernel whose slices each move on by a step of their own from vector to vector, and are
// read and written at fixed offsets from there. That covers stencils and the butterflies of an FFT.
type stream struct {
	*kernel
	steps map[string]int // in elements
	ahead []string       // slices that are only fetched into the cache
}

func newStream(name, element, doc string) *stream {
	return &stream{&kernel{name: name, float: element, doc: doc}, map[string]int{}, nil}
}

// cursor is one of a stream's slices.
type cursor struct {
	*stream
	slice string
}

func (s *stream) sliceBy(name string, step int) cursor {
	s.inputs, s.steps[name] = append(s.inputs, name), step
	return cursor{s, name}
}

func (s *stream) slice(name string) cursor { return s.sliceBy(name, s.lanes()) }

// fetchAhead declares the rows that the next call will read and write. Waiting for them then would take longer than the arithmetic.
func (s *stream) fetchAhead(step int) {
	for _, name := range []string{"soonRead", "soonWritten"} {
		s.ahead = append(s.ahead, s.sliceBy(name, step).slice)
	}
}

func withLiteral(v *value, literal int) *value {
	v.literal = float64(literal)
	return v
}

func (c cursor) at(offset int) *value    { return withLiteral(c.emit(opLoad, c.slice), offset) }
func (c cursor) splat(offset int) *value { return withLiteral(c.emit(opSplat, c.slice), offset) }
func (c cursor) put(offset int, v *value) {
	withLiteral(c.emit(opPut, c.slice, v), offset)
}

func (a *value) and(b *value) *value     { return a.k.emit(opAnd, "", a, b) }
func (a *value) or(b *value) *value      { return a.k.emit(opOr, "", a, b) }
func (a *value) xor(b *value) *value     { return a.k.emit(opXor, "", a, b) }
func (a *value) without(b *value) *value { return a.k.emit(opWithout, "", a, b) }
func (a *value) shiftUp(n int) *value    { return withLiteral(a.k.emit(opShiftUp, "", a), n) }
func (a *value) shiftDown(n int) *value  { return withLiteral(a.k.emit(opShiftDown, "", a), n) }

// asExponent moves the lowest bits of a float32 to where its exponent is.
func (a *value) asExponent() *value { return a.k.emit(opAsExponent, "", a) }

func (s *stream) write(c *build.Context, portable *source) []string {
	s.writeAVX2(c)
	s.writePortable(portable)
	return []string{fmt.Sprintf("func %sAVX2(k *%[1]sArgs, vectors int)", s.name)}
}

func (s *stream) writeAVX2(c *build.Context) {
	a := &assembler{Context: c, k: s.kernel, places: map[*value]operand.Op{}}
	a.args, a.slots = declare(c, s.name+"AVX2", "vectors int"), c.GP64()
	var constants []*value
	for _, v := range s.values {
		if v.op == opLiteral || v.op == opParam {
			constants = append(constants, v)
		}
	}
	c.LEAQ(c.AllocLocal(32*(len(constants)+1)).Offset(31), a.slots)
	c.ANDQ(operand.I32(-32), a.slots)
	for _, v := range constants {
		a.spill(v, a.evaluate(v))
	}
	bases, left := map[string]reg.Register{}, c.Load(c.Param("vectors"), c.GP64())
	for _, name := range s.inputs {
		bases[name] = a.base(name)
	}
	c.Label("vector")
	for _, name := range s.ahead {
		c.PREFETCHT0(operand.Mem{Base: bases[name]})
	}
	for _, v := range s.values {
		if a.places[v] == nil {
			a.places[v] = a.evaluateInStream(v, operand.Mem{Base: bases[v.name], Disp: s.size() * int(v.literal)})
		}
	}
	for _, name := range s.inputs {
		c.ADDQ(operand.U32(s.size()*s.steps[name]), bases[name])
	}
	c.DECQ(left)
	c.JNZ(operand.LabelRef("vector"))
	c.VZEROUPPER()
	c.RET()
}

func (a *assembler) evaluateInStream(v *value, element operand.Mem) operand.Op {
	out := a.YMM()
	binary := map[op]func(...operand.Op){opAnd: a.VANDPS, opOr: a.VORPS, opXor: a.VXORPS, opAbove: a.VMAXPS, opBelow: a.VMINPS}
	switch v.op {
	case opLoad:
		a.VMOVUPS(element, out)
	case opSplat:
		a.VBROADCASTSS(element, out)
	case opPut:
		a.VMOVUPS(a.register(v.args[0]), element)
	case opAnd, opOr, opXor, opAbove, opBelow:
		binary[v.op](a.places[v.args[1]], a.register(v.args[0]), out)
	case opWithout:
		a.VANDNPS(a.places[v.args[0]], a.register(v.args[1]), out)
	case opShiftUp:
		a.VPSLLQ(operand.U8(v.literal), a.register(v.args[0]), out)
	case opShiftDown:
		a.VPSRLQ(operand.U8(v.literal), a.register(v.args[0]), out)
	case opAsExponent:
		a.VPSLLD(operand.U8(23), a.register(v.args[0]), out)
	default:
		return a.evaluate(v)
	}
	return out
}

func (s *stream) writePortable(out *source) {
	out.line("type %sArgs struct {\n%s []%s", s.name, strings.Join(s.inputs, ", "), s.float)
	if len(s.params()) > 0 {
		out.line("%s %s", strings.Join(s.params(), ", "), s.float)
	}
	out.line("}\n\n// %s %s, for some vectors of %d lanes.", s.name, s.doc, s.lanes())
	out.line("func %s(simd bool, k *%[1]sArgs, vectors int) {\nif !simd || vectors == 0 {\n%[1]sPortable(k, vectors)\nreturn\n}", s.name)
	reach := map[string]int{}
	for _, v := range s.values {
		switch v.op {
		case opLoad, opPut:
			reach[v.name] = max(reach[v.name], int(v.literal)+s.lanes()-1)
		case opSplat:
			reach[v.name] = max(reach[v.name], int(v.literal))
		}
	}
	used := slices.DeleteFunc(slices.Clone(s.inputs), func(name string) bool { return slices.Contains(s.ahead, name) })
	for _, name := range used {
		out.line("_ = k.%s[(vectors-1)*%d+%d]", name, s.steps[name], reach[name])
	}
	out.line("%sAVX2(k, vectors)\n}\n\nfunc %[1]sPortable(k *%[1]sArgs, vectors int) {\nfor i := range vectors {", s.name)
	for _, name := range used {
		out.line("%s := (*[%d]%s)(k.%[1]s[i*%[4]d:])", name, reach[name]+1, s.float, s.steps[name])
	}
	out.line("for lane := range %d {", s.lanes())
	for _, v := range s.values {
		s.writeValue(out, v)
	}
	out.line("}\n}\n}\n")
}

func (s *stream) writeValue(out *source, v *value) {
	switch offset := int(v.literal); v.op {
	case opLoad:
		out.line("v%d := %s[%d+lane]", v.id, v.name, offset)
	case opSplat:
		out.line("v%d := %s[%d]", v.id, v.name, offset)
	case opPut:
		out.line("%s[%d+lane] = v%d", v.name, offset, v.args[0].id)
	case opShiftUp:
		out.line("v%d := v%d << %d", v.id, v.args[0].id, offset)
	case opShiftDown:
		out.line("v%d := v%d >> %d", v.id, v.args[0].id, offset)
	default:
		s.kernel.writeValue(out, v)
	}
}

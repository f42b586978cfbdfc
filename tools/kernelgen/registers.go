package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var vectorRegisters = []reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7, reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

// allocator emits a routine that needs more registers than there are, which avo cannot. It
// evicts the value whose next use is furthest off (Belady, 1966).
type allocator struct {
	*build.Context
	held   [16]*value
	homes  map[*value]operand.Mem
	uses   map[*value][]int // those still to come
	spills operand.Mem      // the next free place
}

// writeRoutineAVX2 emits a routine in line, and returns how many bytes it spills.
func (k *kernel) writeRoutineAVX2(c *build.Context, bases map[*record]reg.Register, spills operand.Mem) int {
	a := &allocator{Context: c, homes: map[*value]operand.Mem{}, uses: k.uses(), spills: spills}
	for _, v := range k.values {
		switch v.op {
		case opField:
			a.homes[v] = operand.Mem{Base: bases[v.record], Disp: v.record.offset(v.name)}
		case opStore:
			c.VMOVUPD(a.register(v.args[0], v), operand.Mem{Base: bases[v.record], Disp: v.record.offset(v.name)})
			a.release(v)
		default:
			a.compute(v)
		}
	}
	return a.spills.Disp - spills.Disp
}

func (a *allocator) compute(v *value) {
	x := v.args
	switch v.op {
	case opSqrt:
		source := a.place(x[0])
		a.release(v)
		a.VSQRTPD(source, a.claim(v, v))
	case opIfLess:
		const lessThan = 1
		left, otherwise, out := a.register(x[0], v), a.register(x[3], v), a.claim(v, v)
		a.VCMPPD(operand.U8(lessThan), a.place(x[1]), left, out)
		a.VBLENDVPD(out, a.place(x[2]), otherwise, out)
		a.release(v)
	default:
		if (v.op == opAdd || v.op == opMul) && !slices.Contains(a.held[:], x[0]) { // only the right operand can come from memory
			x = []*value{x[1], x[0]}
		}
		left, right := a.register(x[0], v), a.place(x[1])
		a.release(v)
		map[op]func(...operand.Op){
			opAdd: a.VADDPD, opSub: a.VSUBPD, opMul: a.VMULPD, opDiv: a.VDIVPD, opAbove: a.VMAXPD, opBelow: a.VMINPD,
		}[v.op](right, left, a.claim(v, v))
	}
}

func (a *allocator) place(v *value) operand.Op {
	if i := slices.Index(a.held[:], v); i >= 0 {
		return vectorRegisters[i]
	}
	return a.homes[v]
}

func (a *allocator) register(v, user *value) operand.Op {
	if place := a.place(v); !operand.IsMem(place) {
		return place
	}
	r := a.claim(v, user)
	a.VMOVUPD(a.homes[v], r)
	return r
}

// claim gives a value a register that holds none of user's operands.
func (a *allocator) claim(v, user *value) reg.VecPhysical {
	best, furthest := -1, -1
	for i, held := range a.held {
		next := math.MaxInt
		if held != nil {
			if next = a.uses[held][0]; slices.Contains(user.args, held) {
				continue
			}
		}
		if next > furthest {
			best, furthest = i, next
		}
	}
	if evicted := a.held[best]; evicted != nil {
		if _, stored := a.homes[evicted]; !stored {
			a.homes[evicted], a.spills = a.spills, a.spills.Offset(vectorBytes)
			a.VMOVUPD(vectorRegisters[best], a.homes[evicted])
		}
	}
	a.held[best] = v
	return vectorRegisters[best]
}

// release counts off one use of each of a value's operands, and frees those that have had their last.
func (a *allocator) release(user *value) {
	for _, arg := range user.args {
		a.uses[arg] = a.uses[arg][1:]
		if i := slices.Index(a.held[:], arg); i >= 0 && len(a.uses[arg]) == 0 {
			a.held[i] = nil
		}
	}
}

package main

// A kernel is arithmetic on independent lanes, written once and emitted twice: as portable Go
// and as AVX2. Both perform the same IEEE operations in the same order, so they give the same
// bits. There is no fused multiply-add and no approximate reciprocal to ask for.
type kernel struct {
	name, doc string
	float     string // "float32" or "float64"; a stream may have "uint64"
	loop      loopKind
	inputs    []string // slices that lanes and items are read from
	values    []*value // in the order of evaluation
	outputs   []output
}

// loopKind is what each lane is summed over.
type loopKind int

const (
	noLoop   loopKind = iota // one result per lane, stored
	overAll                  // items 0 to n − 1, added to the outputs in that order
	overList                 // the items listed, added to the outputs in that order
)

type op int

const (
	opLiteral op = iota // a number fixed here
	opParam             // a number given per call
	opLane              // input[lane]
	opItem              // input[item], the same in every lane
	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opSqrt
	opIfLess // args[0] < args[1] ? args[2] : args[3]
	opCutoff // every sum gains exactly zero unless args[0] < args[1]
	opField  // of a record
	opStore
	opAbove
	opBelow
	opLoad // the rest are of a stream
	opSplat
	opPut
	opAnd
	opOr
	opXor
	opWithout
	opShiftUp
	opShiftDown
	opAsExponent
)

type value struct {
	k       *kernel
	id      int
	op      op
	name    string
	literal float64
	record  *record
	args    []*value
}

type output struct {
	name  string
	value *value
}

func (k *kernel) emit(o op, name string, args ...*value) *value {
	v := &value{k: k, id: len(k.values), op: o, name: name, args: args}
	k.values = append(k.values, v)
	return v
}

func (k *kernel) read(o op, input string) *value {
	for _, known := range k.inputs {
		if known == input {
			return k.emit(o, input)
		}
	}
	k.inputs = append(k.inputs, input)
	return k.emit(o, input)
}

func (k *kernel) constant(x float64) *value {
	v := k.emit(opLiteral, "")
	v.literal = x
	return v
}

func (k *kernel) param(name string) *value     { return k.emit(opParam, name) }
func (k *kernel) lane(input string) *value     { return k.read(opLane, input) }
func (k *kernel) item(input string) *value     { return k.read(opItem, input) }
func (k *kernel) output(name string, v *value) { k.outputs = append(k.outputs, output{name, v}) }

// cutoff lets the portable twin skip an item that the vector twin multiplies by zero. Adding a
// zero of either sign changes no bit of a sum that started at +0.
func (k *kernel) cutoff(a, limit *value) { k.emit(opCutoff, "", a, limit) }

func (a *value) add(b *value) *value { return a.k.emit(opAdd, "", a, b) }
func (a *value) sub(b *value) *value { return a.k.emit(opSub, "", a, b) }
func (a *value) mul(b *value) *value { return a.k.emit(opMul, "", a, b) }
func (a *value) div(b *value) *value { return a.k.emit(opDiv, "", a, b) }
func (a *value) sqrt() *value        { return a.k.emit(opSqrt, "", a) }

// min and max are for float32, and may differ between the twins in the sign of a zero. Use them
// only where that zero ends in a sum.
func (a *value) min(b *value) *value { return a.k.emit(opMin, "", a, b) }
func (a *value) max(b *value) *value { return a.k.emit(opMax, "", a, b) }

func (a *value) ifLess(b, then, otherwise *value) *value {
	return a.k.emit(opIfLess, "", a, b, then, otherwise)
}

// perItem reports whether a must be computed again for each item.
func (a *value) perItem() bool {
	for _, arg := range a.args {
		if arg.perItem() {
			return true
		}
	}
	return a.op == opItem
}

func (k *kernel) size() int {
	if k.float == "float32" {
		return 4
	}
	return 8
}

func (k *kernel) lanes() int { return 32 / k.size() }

func (k *kernel) params() []string {
	var names []string
	for _, v := range k.values {
		if v.op == opParam {
			names = append(names, v.name)
		}
	}
	return names
}

// slices returns the names of the inputs and then the outputs.
func (k *kernel) slices() []string {
	names := append([]string(nil), k.inputs...)
	for _, out := range k.outputs {
		names = append(names, out.name)
	}
	return names
}

// vector is three values.
type vector [3]*value

func readVector(read func(string) *value, prefix string) vector {
	return vector{read(prefix + "x"), read(prefix + "y"), read(prefix + "z")}
}

func (a vector) sub(b vector) vector {
	return vector{a[0].sub(b[0]), a[1].sub(b[1]), a[2].sub(b[2])}
}

func (a vector) dot(b vector) *value {
	return a[0].mul(b[0]).add(a[1].mul(b[1])).add(a[2].mul(b[2]))
}

func (k *kernel) outputScaled(prefix string, a vector, scale *value) {
	for axis, name := range []string{"x", "y", "z"} {
		k.output(prefix+name, a[axis].mul(scale))
	}
}

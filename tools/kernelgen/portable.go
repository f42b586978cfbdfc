package main

import (
	"fmt"
	"strings"
)

type source struct{ strings.Builder }

func (s *source) line(format string, args ...any) { fmt.Fprintf(&s.Builder, format+"\n", args...) }

// signature returns the parameters that both twins take, and the matching arguments.
func (k *kernel) signature() (params, args string) {
	params, args = fmt.Sprintf("k *%sArgs, first, count int", k.name), "k, first, count"
	switch k.loop {
	case overAll:
		return params + ", items int", args + ", items"
	case overList:
		return params + ", items []int32", args + ", items"
	default:
		return params, args
	}
}

// writePortable writes the argument type, the dispatcher and the portable twin. The assembly
// relies on the order of the fields: all slices, then all numbers.
func (k *kernel) writePortable(s *source) {
	params, args := k.signature()
	s.line("// %sLanes is the number of lanes in a vector.", k.name)
	s.line("const %sLanes = %d\n", k.name, k.lanes())
	s.line("type %sArgs struct {", k.name)
	s.line("%s []%s", strings.Join(k.slices(), ", "), k.float)
	if len(k.params()) > 0 {
		s.line("%s %s", strings.Join(k.params(), ", "), k.float)
	}
	s.line("}\n")

	s.line("// %s %s.", k.name, k.doc)
	s.line("// Lane i reads its inputs at first + i and writes its outputs at i. The vector path works on")
	s.line("// whole vectors, so the slices must reach that far; the extra outputs mean nothing.")
	s.line("func %s(simd bool, %s) {", k.name, params)
	s.line("if !simd || count == 0 {\n%sPortable(%s)\nreturn\n}", k.name, args)
	s.line("last := (count - 1) | %d", k.lanes()-1)
	for _, v := range k.values {
		if v.op == opLane {
			s.line("_ = k.%s[first+last]", v.name)
		}
	}
	for _, out := range k.outputs {
		s.line("_ = k.%s[last]", out.name)
	}
	s.line("%sAVX2(%s)\n}\n", k.name, args)

	s.line("func %sPortable(%s) {", k.name, params)
	s.line("for i := range count {")
	k.writeValues(s, false)
	if k.loop == noLoop {
		for _, out := range k.outputs {
			s.line("k.%s[i] = v%d", out.name, out.value.id)
		}
	} else {
		k.writeItemLoop(s)
	}
	s.line("}\n}\n")
}

func (k *kernel) writeItemLoop(s *source) {
	for _, out := range k.outputs {
		s.line("%s := k.%[1]s[i]", out.name)
	}
	if k.loop == overAll {
		s.line("for j := range items {")
	} else {
		s.line("for _, j := range items {")
	}
	k.writeValues(s, true)
	for _, out := range k.outputs {
		s.line("%s += v%d", out.name, out.value.id)
	}
	s.line("}")
	for _, out := range k.outputs {
		s.line("k.%s[i] = %[1]s", out.name)
	}
}

func (k *kernel) writeValues(s *source, perItem bool) {
	for _, v := range k.values {
		if v.perItem() == perItem {
			k.writeValue(s, v)
		}
	}
}

func (k *kernel) writeValue(s *source, v *value) {
	ids := []any{v.id}
	for _, arg := range v.args {
		ids = append(ids, arg.id)
	}
	switch v.op {
	case opLiteral:
		s.line("const v%d %s = %v", v.id, k.float, v.literal)
	case opParam:
		s.line("v%d := k.%s", v.id, v.name)
	case opLane:
		s.line("v%d := k.%s[first+i]", v.id, v.name)
	case opItem:
		s.line("v%d := k.%s[j]", v.id, v.name)
	case opCutoff:
		s.line("if v%d >= v%d {\ncontinue\n}", ids[1:]...)
	default:
		s.line(strings.ReplaceAll(goStatements[v.op], "FLOAT", k.float), ids...)
	}
}

// The conversion around a product forbids fusing it with a sum. A float32 root taken through
// float64 is still correctly rounded.
var goStatements = map[op]string{
	opAdd:        "v%d := v%d + v%d",
	opSub:        "v%d := v%d - v%d",
	opMul:        "v%d := FLOAT(v%d * v%d)",
	opDiv:        "v%d := v%d / v%d",
	opMin:        "v%d := num.Min32(v%d, v%d)",
	opMax:        "v%d := num.Max32(v%d, v%d)",
	opSqrt:       "v%d := FLOAT(math.Sqrt(float64(v%d)))",
	opAbove:      "v%[1]d := v%[3]d\nif v%[2]d > v%[3]d {\nv%[1]d = v%[2]d\n}",
	opBelow:      "v%[1]d := v%[3]d\nif v%[2]d < v%[3]d {\nv%[1]d = v%[2]d\n}",
	opAnd:        "v%d := v%d & v%d",
	opOr:         "v%d := v%d | v%d",
	opXor:        "v%d := v%d ^ v%d",
	opWithout:    "v%d := v%d &^ v%d",
	opAsExponent: "v%d := math.Float32frombits(math.Float32bits(v%d) << 23)",
	opIfLess:     "v%[1]d := v%[5]d\nif v%[2]d < v%[3]d {\nv%[1]d = v%[4]d\n}",
}

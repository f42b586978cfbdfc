package main

import (
	"fmt"
	"slices"
	"strings"
)

// A routine is a kernel with no loop, whose lanes are read from records and stored back in them.
// A record is a struct of fields that are each one vector of four float64, or three such vectors.
type record struct {
	name, variable, doc string
	fields              []recordField
	trailer             string // ordinary fields, after the vectors
}

type recordField struct {
	name  string
	width int
	doc   string
}

const vectorBytes = 32

// offset returns where a field such as "normal.y" lies, in bytes. An empty path gives the trailer's place.
func (r *record) offset(path string) (bytes int) {
	name, axis, _ := strings.Cut(path, ".")
	for _, f := range r.fields {
		if f.name == name {
			return bytes + vectorBytes*max(strings.Index("xyz", axis), 0)
		}
		bytes += vectorBytes * f.width
	}
	if path != "" {
		panic(fmt.Sprintf("%s has no field %s", r.name, path))
	}
	return bytes
}

func (r *record) writeType(s *source) {
	s.line("// %s %s", r.name, r.doc)
	s.line("type %s struct {", r.name)
	for _, f := range r.fields {
		comment := ""
		if f.doc != "" {
			comment = " // " + f.doc
		}
		s.line("%s %s%s", f.name, map[int]string{1: "lanes", 3: "vecLanes"}[f.width], comment)
	}
	s.line("%s}\n", r.trailer)
}

// field reads a record. It must not be used after that field has been stored to.
func (k *kernel) field(r *record, path string) *value {
	r.offset(path)
	v := k.emit(opField, path)
	v.record = r
	return v
}

func (k *kernel) fieldVector(r *record, name string) vector {
	return readVector(func(path string) *value { return k.field(r, path) }, name+".")
}

func (k *kernel) store(r *record, path string, v *value) { k.emit(opStore, path, v).record = r }

// update replaces each component of a vector field in turn.
func (k *kernel) update(r *record, name string, change func(old *value, axis int) *value) {
	for axis, letter := range "xyz" {
		path := name + "." + string(letter)
		k.store(r, path, change(k.field(r, path), axis))
	}
}

func (k *kernel) storeVector(r *record, name string, v vector) {
	for axis, letter := range "xyz" {
		k.store(r, name+"."+string(letter), v[axis])
	}
}

// above and below are max and min that give b in a tie, as the instructions do.
func (a *value) above(b *value) *value { return a.k.emit(opAbove, "", a, b) }
func (a *value) below(b *value) *value { return a.k.emit(opBelow, "", a, b) }

func (a vector) add(b vector) vector { return vector{a[0].add(b[0]), a[1].add(b[1]), a[2].add(b[2])} }

func (a vector) scale(s *value) vector { return vector{a[0].mul(s), a[1].mul(s), a[2].mul(s)} }

func (a vector) cross(b vector) (c vector) {
	for i := range c {
		j, k := (i+1)%3, (i+2)%3
		c[i] = a[j].mul(b[k]).sub(a[k].mul(b[j]))
	}
	return c
}

// writeRoutine writes the portable twin, which does one lane. Each statement is nested as deeply as
// its values allow.
func (k *kernel) writeRoutine(s *source, records []*record) {
	var params []string
	for _, r := range records {
		if slices.ContainsFunc(k.values, func(v *value) bool { return v.record == r }) {
			params = append(params, r.variable+" *"+r.name)
		}
	}
	s.line("// %s %s.\nfunc %[1]s(%[3]s, lane int) {\nlane &= 3", k.name, k.doc, strings.Join(params, ", "))
	uses, texts := k.uses(), map[*value]string{}
	for _, v := range k.values {
		var args []any
		for _, arg := range v.args {
			args = append(args, texts[arg])
		}
		switch v.op {
		case opField:
			texts[v] = fmt.Sprintf("%s.%s[lane]", v.record.variable, v.name)
		case opStore:
			s.line("%s.%s[lane] = %s", v.record.variable, v.name, args[0])
		default:
			texts[v] = fmt.Sprintf(goExpressions[v.op], args...)
			if len(uses[v]) > 1 || len(texts[v]) > 70 || len(uses[v]) == 1 && k.storesBetween(v.id, uses[v][0]) {
				s.line("v%d := %s", v.id, texts[v])
				texts[v] = fmt.Sprintf("v%d", v.id)
			}
		}
	}
	s.line("}\n")
}

var goExpressions = map[op]string{
	opAdd: "(%s + %s)", opSub: "(%s - %s)", opMul: "float64(%s * %s)", opDiv: "(%s / %s)", opSqrt: "math.Sqrt(%s)",
	opAbove: "ifLess(%[2]s, %[1]s, %[1]s, %[2]s)", opBelow: "ifLess(%[1]s, %[2]s, %[1]s, %[2]s)", opIfLess: "ifLess(%s, %s, %s, %s)",
}

func (k *kernel) storesBetween(from, to int) bool {
	return slices.ContainsFunc(k.values[from:to], func(v *value) bool { return v.op == opStore })
}

// uses returns where each value is used, in order. It panics on a read that a store has overtaken.
func (k *kernel) uses() map[*value][]int {
	uses := map[*value][]int{}
	for _, v := range k.values {
		for _, arg := range v.args {
			uses[arg] = append(uses[arg], v.id)
			overwrites := func(s *value) bool { return s.op == opStore && s.record == arg.record && s.name == arg.name }
			if arg.op == opField && slices.ContainsFunc(k.values[arg.id:v.id], overwrites) {
				panic(fmt.Sprintf("%s uses %s after storing to it", k.name, arg.name))
			}
		}
	}
	return uses
}

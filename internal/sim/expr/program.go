// Package expr compiles users' expressions to code that runs a column at a time.
//
// The syntax is that of expr-lang/expr, whose parser is used. Values are numbers, conditions and
// vectors. Vectors are taken apart at compile time, so a program is a list of scalar
// instructions, and each instruction is one loop over all the lanes. Lanes never affect each other.
package expr

import (
	"math"

	"worldsim/internal/num"
)

// Register names a column of a Machine. Each is written by one instruction.
type Register int32

type opcode uint8

const (
	opInput opcode = iota
	opConstant
	opRandom
	opAdd
	opSubtract
	opMultiply
	opDivide
	opMin
	opMax
	opLess
	opLessOrEqual
	opEqual
	opAnd
	opSelect
	opSqrt
	opAbs
	opUnary  // of unaryFunctions
	opBinary // of binaryFunctions
	opAsk    // of the Machine's Outside
)

type instruction struct {
	op      opcode
	a, b, c Register
	// detail is the bits of a constant, the index of a function, or a serial number that keeps
	// two inputs or two draws from being merged.
	detail uint64
}

// Program is instructions that any number of Machines can run. The zero value is empty and ready
// to be compiled into.
type Program struct {
	code  []instruction
	known map[instruction]Register // so that what is written twice is computed once
	draws uint64
}

func (p *Program) emit(in instruction) Register {
	if r, ok := p.known[in]; ok {
		return r
	}
	if p.known == nil {
		p.known = map[instruction]Register{}
	}
	p.known[in] = Register(len(p.code))
	p.code = append(p.code, in)
	return p.known[in]
}

// Len returns the number of registers.
func (p *Program) Len() int { return len(p.code) }

// Inputs returns n registers that the caller fills before each run.
func (p *Program) Inputs(n int) []Register {
	registers := make([]Register, n)
	for i := range registers {
		registers[i] = p.emit(instruction{op: opInput, detail: uint64(len(p.code))})
	}
	return registers
}

func (p *Program) constant(x float64) Register {
	return p.emit(instruction{op: opConstant, detail: math.Float64bits(x)})
}

// Numbers returns a number, or a vector, that is known before any run.
func (p *Program) Numbers(values ...float64) Value {
	parts := make([]Register, len(values))
	for i, x := range values {
		parts[i] = p.constant(x)
	}
	return Vector(parts...)
}

// Ask returns what a Machine's Outside answers to a question about up to three operands.
func (p *Program) Ask(question int, operands ...Register) Register {
	var r [3]Register
	copy(r[:], operands)
	return p.emit(instruction{opAsk, r[0], r[1], r[2], uint64(question)})
}

// IsRandom reports whether a run reads the Seeds.
func (p *Program) IsRandom() bool { return p.draws > 0 }

// random returns a new draw from [0, 1).
func (p *Program) random() Register {
	p.draws++
	return p.emit(instruction{op: opRandom, detail: p.draws})
}

// Constant returns a register's value, if that is known before any run.
func (p *Program) Constant(r Register) (float64, bool) {
	return math.Float64frombits(p.code[r].detail), p.code[r].op == opConstant
}

// apply emits an instruction, or its result if all its operands are constants.
func (p *Program) apply(op opcode, detail int, operands ...Register) Register {
	var registers [3]Register
	var values [3][1]float64
	foldable := true
	for i, r := range operands {
		x, isConstant := p.Constant(r)
		registers[i], values[i][0], foldable = r, x, foldable && isConstant
	}
	in := instruction{op, registers[0], registers[1], registers[2], uint64(detail)}
	if !foldable {
		return p.emit(in)
	}
	var out [1]float64
	in.run(out[:], values[0][:], values[1][:], values[2][:])
	return p.constant(out[0])
}

// Outside answers what a program cannot work out from its inputs, for each lane of out.
type Outside interface {
	Answer(question int, out, a, b, c []float64)
}

// Machine is the memory to run a Program on some lanes.
type Machine struct {
	// Seeds decides each lane's random numbers: equal seeds give equal draws.
	Seeds   []uint64
	Outside Outside

	code    []instruction
	columns []float64
}

// NewMachine returns a machine for a program that is complete.
func (p *Program) NewMachine(lanes int) *Machine {
	m := &Machine{}
	m.Load(p, lanes)
	return m
}

// Load readies the machine for a program, and reuses its memory.
func (m *Machine) Load(p *Program, lanes int) {
	m.Seeds, m.code, m.columns = num.Resize(m.Seeds, lanes), p.code, num.Resize(m.columns, lanes*len(p.code))
	for r := range Register(len(p.code)) {
		if x, isConstant := p.Constant(r); isConstant {
			num.Fill(m.Column(r), x)
		}
	}
}

// Column returns a register's value in each lane. A condition is 0, 1 or NaN.
func (m *Machine) Column(r Register) []float64 {
	return m.columns[int(r)*len(m.Seeds):][:len(m.Seeds)]
}

// Run computes every register of the first n lanes.
func (m *Machine) Run(n int) {
	for r := range m.code {
		switch in, out := &m.code[r], m.Column(Register(r))[:n]; in.op {
		case opInput, opConstant:
		case opRandom:
			for i := range out {
				out[i] = num.Unit(num.Mix(m.Seeds[i], in.detail))
			}
		case opAsk:
			m.Outside.Answer(int(in.detail), out, m.Column(in.a), m.Column(in.b), m.Column(in.c))
		default:
			in.run(out, m.Column(in.a), m.Column(in.b), m.Column(in.c))
		}
	}
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// compared is NaN if either side is, so that a fault cannot pass for false.
func compared(holds bool, a, b float64) float64 {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	return truth(holds)
}

func (in *instruction) run(out, a, b, c []float64) {
	a, b, c = a[:len(out)], b[:len(out)], c[:len(out)]
	switch in.op {
	case opAdd:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case opSubtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case opMultiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case opDivide:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	case opMin:
		for i := range out {
			out[i] = min(a[i], b[i])
		}
	case opMax:
		for i := range out {
			out[i] = max(a[i], b[i])
		}
	case opLess:
		for i := range out {
			out[i] = compared(a[i] < b[i], a[i], b[i])
		}
	case opLessOrEqual:
		for i := range out {
			out[i] = compared(a[i] <= b[i], a[i], b[i])
		}
	case opEqual:
		for i := range out {
			out[i] = compared(a[i] == b[i], a[i], b[i])
		}
	case opAnd: // false even if the other side is NaN, so that one condition can guard another
		for i := range out {
			if out[i] = a[i] * b[i]; a[i] == 0 || b[i] == 0 {
				out[i] = 0
			}
		}
	case opSelect:
		for i := range out {
			switch out[i] = a[i]; a[i] {
			case 1:
				out[i] = b[i]
			case 0:
				out[i] = c[i]
			}
		}
	case opSqrt:
		for i := range out {
			out[i] = math.Sqrt(a[i])
		}
	case opAbs:
		for i := range out {
			out[i] = math.Abs(a[i])
		}
	case opUnary:
		for i := range out {
			out[i] = unaryFunctions[in.detail].of(a[i])
		}
	case opBinary:
		for i := range out {
			out[i] = binaryFunctions[in.detail].of(a[i], b[i])
		}
	}
}

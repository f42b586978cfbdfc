package expr

import (
	"errors"
	"fmt"
	"math"

	"worldsim/internal/num"
)

const logIndex, cosIndex = 0, 1

var unaryFunctions = [...]struct {
	name string
	of   func(float64) float64
}{
	logIndex: {"log", num.Log}, cosIndex: {"cos", num.Cos},
	{"sin", num.Sin}, {"tan", num.Tan}, {"asin", num.Asin}, {"acos", num.Acos}, {"exp", num.Exp}, {"tanh", num.Tanh},
	{"atan", func(x float64) float64 { return num.Atan2(x, 1) }},
	{"floor", math.Floor}, {"ceil", math.Ceil}, {"round", math.Round},
	{"sign", func(x float64) float64 {
		if x > 0 || x < 0 {
			return math.Copysign(1, x)
		}
		return x
	}},
}

const powIndex, modIndex = 0, 1

var binaryFunctions = [...]struct {
	name string
	of   func(float64, float64) float64
}{powIndex: {"pow", num.Pow}, modIndex: {"mod", flooredMod}, {"atan2", num.Atan2}}

// flooredMod takes the sign of y, as in Python, so that it wraps a coordinate.
func flooredMod(x, y float64) float64 {
	if x >= 0 && x < y { // the usual case, and math.Mod is slow
		return x
	}
	rest := math.Mod(x, y)
	if rest != 0 && rest < 0 != (y < 0) {
		return rest + y
	}
	return rest
}

// function is a Scope's entry that takes numeric arguments of the given lengths; 0 is any length.
func function(f func(args []Value) (Value, error), lengths ...int) func() Value {
	return Callable(func(args []Value) (Value, error) {
		if len(args) != len(lengths) {
			return Value{}, fmt.Errorf("it takes %d arguments, and got %d", len(lengths), len(args))
		}
		for i, arg := range args {
			if !arg.IsNumeric() {
				return Value{}, fmt.Errorf("argument %d must be numbers, and is %s", i+1, arg)
			}
			if lengths[i] > 0 && len(arg.Parts) != lengths[i] {
				return Value{}, fmt.Errorf("argument %d must be a vector of %d, and is %s", i+1, lengths[i], arg)
			}
		}
		return f(args)
	})
}

func componentwise(arguments int, f func(x []Register) Register) func() Value {
	return function(func(args []Value) (Value, error) { return each(args, f) }, make([]int, arguments)...)
}

func (p *Program) builtins() Scope {
	direct := func(op opcode, detail, arguments int) func() Value {
		return componentwise(arguments, func(x []Register) Register { return p.apply(op, detail, x...) })
	}
	scope := Scope{
		"pi":   func() Value { return Vector(p.constant(math.Pi)) },
		"sqrt": direct(opSqrt, 0, 1), "abs": direct(opAbs, 0, 1), "min": p.extreme(opMin), "max": p.extreme(opMax),
		"clamp": componentwise(3, func(x []Register) Register { return p.apply(opMin, 0, p.apply(opMax, 0, x[0], x[1]), x[2]) }),
		"uniform": componentwise(2, func(x []Register) Register {
			return p.add(x[0], p.multiply(p.random(), p.subtract(x[1], x[0])))
		}),
		"normal": componentwise(2, func(x []Register) Register { return p.add(x[0], p.multiply(p.gaussian(), x[1])) }),
	}
	for i, f := range unaryFunctions {
		scope[f.name] = direct(opUnary, i, 1)
	}
	for i, f := range binaryFunctions {
		scope[f.name] = direct(opBinary, i, 2)
	}
	p.addVectorFunctions(scope)
	return scope
}

// gaussian is the transform of Box and Muller: √(−2·ln u)·cos 2πv.
func (p *Program) gaussian() Register {
	logarithm := p.apply(opUnary, logIndex, p.not(p.random()))
	radius := p.apply(opSqrt, 0, p.multiply(logarithm, p.constant(-2)))
	return p.multiply(radius, p.apply(opUnary, cosIndex, p.multiply(p.random(), p.constant(2*math.Pi))))
}

func (p *Program) fold(op opcode, parts []Register) Register {
	total := parts[0]
	for _, part := range parts[1:] {
		total = p.apply(op, 0, total, part)
	}
	return total
}

// extreme is min or max: of one vector's components, or of several arguments.
func (p *Program) extreme(op opcode) func() Value {
	return Callable(func(args []Value) (Value, error) {
		const mostArguments = 16
		switch {
		case len(args) == 0 || len(args) > mostArguments:
			return Value{}, fmt.Errorf("it takes from 1 to %d arguments, and got %d", mostArguments, len(args))
		case len(args) == 1 && args[0].IsNumeric():
			return Vector(p.fold(op, args[0].Parts)), nil
		}
		return each(args, func(x []Register) Register { return p.fold(op, x) })
	})
}

func (p *Program) addVectorFunctions(scope Scope) {
	pair := func(f func(a, b []Register) Register) func() Value {
		return function(func(args []Value) (Value, error) {
			if len(args[0].Parts) != len(args[1].Parts) {
				return Value{}, errors.New("it needs two vectors of one length, and got " + args[0].String() + " and " + args[1].String())
			}
			return Vector(f(args[0].Parts, args[1].Parts)), nil
		}, 0, 0)
	}
	scope["sum"] = function(func(v []Value) (Value, error) { return Vector(p.fold(opAdd, v[0].Parts)), nil }, 0)
	scope["length"] = function(func(v []Value) (Value, error) { return Vector(p.length(v[0].Parts)), nil }, 0)
	scope["dot"] = pair(p.dot)
	scope["distance"] = pair(func(a, b []Register) Register { return p.length(p.zip(opSubtract, a, b)) })
	scope["normalize"] = function(func(v []Value) (Value, error) { // a zero vector stays zero
		length := p.apply(opMax, 0, p.length(v[0].Parts), p.constant(1e-300))
		return each(v, func(x []Register) Register { return p.apply(opDivide, 0, x[0], length) })
	}, 0)
	scope["cross"] = function(func(v []Value) (Value, error) { return Vector(p.cross(v[0].Parts, v[1].Parts)...), nil }, 3, 3)
	scope["rotate"] = function(func(v []Value) (Value, error) { return Vector(p.rotate(v[0].Parts, v[1].Parts)...), nil }, 4, 3)
}

func (p *Program) zip(op opcode, a, b []Register) []Register {
	out := make([]Register, len(a))
	for i := range out {
		out[i] = p.apply(op, 0, a[i], b[i])
	}
	return out
}

func (p *Program) dot(a, b []Register) Register { return p.fold(opAdd, p.zip(opMultiply, a, b)) }

func (p *Program) length(a []Register) Register { return p.apply(opSqrt, 0, p.dot(a, a)) }

func (p *Program) cross(a, b []Register) []Register {
	ahead := p.zip(opMultiply, []Register{a[1], a[2], a[0]}, []Register{b[2], b[0], b[1]})
	behind := p.zip(opMultiply, []Register{a[2], a[0], a[1]}, []Register{b[1], b[2], b[0]})
	return p.zip(opSubtract, ahead, behind)
}

// rotate turns v by the unit quaternion (u, w): v + w·t + u × t, with t = 2u × v.
func (p *Program) rotate(q, v []Register) []Register {
	t := p.cross(q, v)
	t = p.zip(opAdd, t, t)
	return p.zip(opAdd, p.zip(opAdd, v, p.zip(opMultiply, t, []Register{q[3], q[3], q[3]})), p.cross(q, t))
}

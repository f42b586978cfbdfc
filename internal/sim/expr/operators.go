package expr

import (
	"errors"
	"fmt"
)

func condition(r Register) Value { return Value{Kind: Condition, Parts: []Register{r}} }

func (p *Program) add(a, b Register) Register      { return p.apply(opAdd, 0, a, b) }
func (p *Program) subtract(a, b Register) Register { return p.apply(opSubtract, 0, a, b) }
func (p *Program) multiply(a, b Register) Register { return p.apply(opMultiply, 0, a, b) }
func (p *Program) not(a Register) Register         { return p.subtract(p.constant(1), a) }

// power writes the commonest exponents as products, which are many times faster.
func (p *Program) power(base, exponent Register) Register {
	switch n, isConstant := p.Constant(exponent); {
	case isConstant && n == 2:
		return p.multiply(base, base)
	case isConstant && n == 3:
		return p.multiply(p.multiply(base, base), base)
	}
	return p.apply(opBinary, powIndex, base, exponent)
}

// operator returns the function of an operator, which has one operand or two.
func (p *Program) operator(symbol string) func([]Value) (Value, error) {
	return func(operands []Value) (Value, error) {
		switch symbol {
		case "+", "-", "*", "/", "%", "**", "^":
			return each(operands, func(x []Register) Register { return p.arithmetic(symbol, x) })
		case "<", "<=", ">", ">=", "==", "!=":
			if n, err := width(operands); err != nil || n > 1 {
				return Value{}, fmt.Errorf("it compares two numbers, and got %s and %s", operands[0], operands[1])
			}
			return condition(p.compare(symbol, operands[0].Parts[0], operands[1].Parts[0])), nil
		case "and", "&&", "or", "||", "not", "!":
			return p.logic(symbol, operands)
		}
		return Value{}, errors.New("it is not one of the operators + - * / % ** ^ < <= > >= == != and or not")
	}
}

func (p *Program) arithmetic(symbol string, x []Register) Register {
	switch {
	case len(x) == 1 && symbol == "-":
		return p.multiply(x[0], p.constant(-1))
	case len(x) == 1:
		return x[0]
	case symbol == "%":
		return p.apply(opBinary, modIndex, x...)
	case symbol == "**" || symbol == "^":
		return p.power(x[0], x[1])
	}
	return p.apply(map[string]opcode{"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide}[symbol], 0, x...)
}

func (p *Program) compare(symbol string, a, b Register) Register {
	switch symbol {
	case "<":
		return p.apply(opLess, 0, a, b)
	case ">":
		return p.apply(opLess, 0, b, a)
	case "<=":
		return p.apply(opLessOrEqual, 0, a, b)
	case ">=":
		return p.apply(opLessOrEqual, 0, b, a)
	case "==":
		return p.apply(opEqual, 0, a, b)
	}
	return p.not(p.apply(opEqual, 0, a, b))
}

func (p *Program) logic(symbol string, operands []Value) (Value, error) {
	for _, v := range operands {
		if v.Kind != Condition {
			return Value{}, fmt.Errorf("it needs conditions, such as (x > 0), and got %s", v)
		}
	}
	switch a := operands[0].Parts[0]; symbol {
	case "and", "&&":
		return condition(p.apply(opAnd, 0, a, operands[1].Parts[0])), nil
	case "or", "||":
		return condition(p.not(p.apply(opAnd, 0, p.not(a), p.not(operands[1].Parts[0])))), nil
	default:
		return condition(p.not(a)), nil
	}
}

// choose is a ? b : c. Both sides are computed, and the one that is not chosen may be NaN.
func (p *Program) choose(operands []Value) (Value, error) {
	if operands[0].Kind != Condition {
		return Value{}, fmt.Errorf("it starts with a condition, such as x > 0, and got %s", operands[0])
	}
	chosen, err := each(operands, func(x []Register) Register { return p.apply(opSelect, 0, x...) })
	if operands[1].Kind == Condition && operands[2].Kind == Condition {
		chosen.Kind = Condition
	}
	return chosen, err
}

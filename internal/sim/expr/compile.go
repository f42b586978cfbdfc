package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"worldsim/internal/format/input"
)

// Limits of what may be compiled.
const (
	MaxLength       = 8192    // bytes in an expression
	MaxDepth        = 256     // of its syntax tree
	MaxVector       = 4096    // components
	MaxInstructions = 1 << 15 // in a program
)

// Compile adds an expression to the program, and returns its value, which is numeric. A name
// in the scope hides a built-in one. An error says where the fault is.
func (p *Program) Compile(text string, scope Scope) (Value, error) {
	if len(text) > MaxLength {
		return Value{}, fmt.Errorf("it is %d bytes long; the limit is %d", len(text), MaxLength)
	}
	c := compiler{Program: p, scope: p.builtins(), done: map[ast.Node]Value{}}
	maps.Copy(c.scope, scope)
	var value Value
	tree, err := parser.Parse(text)
	if at := strings.Index(quoted.ReplaceAllStringFunc(text, blank), "//"); at >= 0 { // the parser takes it for a comment
		err = &file.Error{Location: file.Location{From: utf8.RuneCountInString(text[:at])}, Message: "// is not an operator; write floor(a / b)"}
	}
	if err == nil {
		value, err = c.compile(tree.Node)
	}
	if fault, ok := errors.AsType[*file.Error](err); ok {
		fault = fault.Bind(file.NewSource(text))
		where := fmt.Sprintf("column %d", fault.Column+1)
		if strings.Contains(text, "\n") {
			where = fmt.Sprintf("line %d, %s", fault.Line, where)
		}
		return Value{}, fmt.Errorf("at %s: %s", where, fault.Message)
	}
	if err == nil && !value.IsNumeric() {
		err = fmt.Errorf("it must give numbers or a condition, and gives %s", value)
	}
	return value, err
}

var quoted = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)

func blank(text string) string { return strings.Repeat(" ", len(text)) }

type compiler struct {
	*Program
	scope Scope
	done  map[ast.Node]Value // the parser shares the middle of a < b < c
	depth int
}

// compile gives an error the position of the innermost node that it came from.
func (c *compiler) compile(node ast.Node) (value Value, err error) {
	if value, ok := c.done[node]; ok {
		return value, nil
	}
	if c.depth++; c.depth > MaxDepth {
		err = fmt.Errorf("it is nested more than %d deep", MaxDepth)
	} else if value, err = c.translate(node); err == nil && len(c.code) > MaxInstructions {
		err = fmt.Errorf("the expressions need over %d operations, which is the limit", MaxInstructions)
	}
	c.depth--
	if _, placed := errors.AsType[*file.Error](err); err != nil && !placed {
		return Value{}, &file.Error{Location: node.Location(), Message: err.Error()}
	}
	c.done[node] = value
	return value, err
}

func (c *compiler) compileAll(nodes ...ast.Node) ([]Value, error) {
	values := make([]Value, len(nodes))
	for i, node := range nodes {
		var err error
		if values[i], err = c.compile(node); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (c *compiler) translate(node ast.Node) (Value, error) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Vector(c.constant(float64(n.Value))), nil
	case *ast.FloatNode:
		return Vector(c.constant(n.Value)), nil
	case *ast.BoolNode:
		return condition(c.constant(truth(n.Value))), nil
	case *ast.StringNode:
		return Value{Kind: Text, Text: n.Value}, nil
	case *ast.IdentifierNode:
		return c.lookUp(n.Value)
	case *ast.ArrayNode:
		return c.withOperands("a vector", concatenate, n.Nodes...)
	case *ast.UnaryNode:
		return c.withOperands(n.Operator, c.operator(n.Operator), n.Node)
	case *ast.BinaryNode:
		return c.withOperands(n.Operator, c.operator(n.Operator), n.Left, n.Right)
	case *ast.ConditionalNode:
		return c.withOperands("a choice", c.choose, n.Cond, n.Exp1, n.Exp2)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments)
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(name.Value, n.Arguments)
		}
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			callee, err := c.member(method)
			return c.invoke(strings.Trim(method.Property.String(), `"`), callee, err, n.Arguments)
		}
	case *ast.MemberNode:
		return c.member(n)
	case *ast.SliceNode:
		return c.slice(n)
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	}
	return Value{}, fmt.Errorf("%q is not allowed; an expression has numbers, vectors, operators, calls, choices and let", input.Shorten(node.String()))
}

func (c *compiler) lookUp(name string) (Value, error) {
	if value, ok := c.scope[name]; ok {
		return value(), nil
	}
	return Value{}, input.Unknown("name", name, c.scope.names())
}

func (c *compiler) withOperands(what string, f func([]Value) (Value, error), nodes ...ast.Node) (Value, error) {
	operands, err := c.compileAll(nodes...)
	if err != nil {
		return Value{}, err
	}
	value, err := f(operands)
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", what, err)
	}
	return value, nil
}

func (c *compiler) call(name string, arguments []ast.Node) (Value, error) {
	callee, err := c.lookUp(name)
	return c.invoke(name, callee, err, arguments)
}

func (c *compiler) invoke(name string, callee Value, err error, arguments []ast.Node) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	if callee.Kind != Function {
		return Value{}, fmt.Errorf("%s is %s, and cannot be called", name, callee)
	}
	return c.withOperands(name, callee.Call, arguments...)
}

func (c *compiler) let(n *ast.VariableDeclaratorNode) (Value, error) {
	value, err := c.compile(n.Value)
	if err != nil {
		return Value{}, err
	}
	hidden, wasKnown := c.scope[n.Name]
	c.scope[n.Name] = func() Value { return value }
	result, err := c.compile(n.Expr)
	if c.scope[n.Name] = hidden; !wasKnown {
		delete(c.scope, n.Name)
	}
	return result, err
}

// concatenate builds [a, b, …], whose items may be vectors themselves.
func concatenate(items []Value) (vector Value, err error) {
	for _, item := range items {
		if !item.IsNumeric() {
			return Value{}, fmt.Errorf("it holds numbers, and got %s", item)
		}
		if vector.Parts = append(vector.Parts, item.Parts...); len(vector.Parts) > MaxVector {
			break
		}
	}
	if len(vector.Parts) == 0 || len(vector.Parts) > MaxVector {
		return Value{}, fmt.Errorf("it must have from 1 to %d numbers", MaxVector)
	}
	return vector, nil
}

// member reads thing.name, vector[2], or components by their letters, as in vector.xz.
func (c *compiler) member(n *ast.MemberNode) (Value, error) {
	operands, err := c.compileAll(n.Node, n.Property)
	if err != nil {
		return Value{}, err
	}
	whole, key := operands[0], operands[1]
	switch {
	case whole.Kind == Thing && key.Kind == Text:
		if value, ok := whole.Members[key.Text]; ok {
			return value(), nil
		}
		return Value{}, input.Unknown("member", key.Text, whole.Members.names())
	case whole.Kind != Numbers:
		return Value{}, fmt.Errorf("only a vector has components, and this is %s", whole)
	case key.Kind != Text:
		i, err := c.index(key, len(whole.Parts)-1)
		return Vector(whole.Parts[i]), err
	}
	var picked Value
	letters := "xyzw"[:min(len(whole.Parts), 4)]
	for _, letter := range key.Text {
		if i := strings.IndexRune(letters, letter); i >= 0 {
			picked.Parts = append(picked.Parts, whole.Parts[i])
		}
	}
	if n := len(picked.Parts); n != len(key.Text) || n == 0 || n > 4 {
		return Value{}, fmt.Errorf("%s has no %q; its components are picked by up to four of the letters %s", whole, input.Shorten(key.Text), letters)
	}
	return picked, nil
}

func (c *compiler) index(v Value, highest int) (int, error) {
	if v.Kind == Numbers && len(v.Parts) == 1 {
		if x, isConstant := c.Constant(v.Parts[0]); isConstant && x == math.Floor(x) && x >= 0 && x <= float64(highest) {
			return int(x), nil
		}
	}
	return 0, fmt.Errorf("the index must be a fixed whole number from 0 to %d", highest)
}

func (c *compiler) slice(n *ast.SliceNode) (Value, error) {
	whole, err := c.compile(n.Node)
	if err != nil {
		return Value{}, err
	}
	ends := [2]int{0, len(whole.Parts)}
	for i, node := range []ast.Node{n.From, n.To} {
		if node == nil {
			continue
		}
		end, err := c.compile(node)
		if err == nil {
			ends[i], err = c.index(end, len(whole.Parts))
		}
		if err != nil {
			return Value{}, err
		}
	}
	if ends[0] >= ends[1] {
		return Value{}, fmt.Errorf("the slice [%d:%d] of %s is empty", ends[0], ends[1], whole)
	}
	return Vector(slices.Clip(whole.Parts[ends[0]:ends[1]])...), nil
}

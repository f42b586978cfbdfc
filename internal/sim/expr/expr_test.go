package expr

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// evaluate runs an expression on lanes whose x is 2, 3, 4, … and whose v is [3, 0, 4].
func evaluate(text string, lanes int) (columns [][]float64, err error) {
	var p Program
	x, v := Vector(p.Inputs(1)...), Vector(p.Inputs(3)...)
	value, err := p.Compile(text, Scope{
		"x": func() Value { return x }, "v": func() Value { return v },
		"ball": func() Value {
			return Value{Kind: Thing, Text: "a body", Members: Scope{"pos": func() Value { return v }}}
		},
	})
	if err != nil {
		return nil, err
	}
	m := p.NewMachine(lanes)
	for lane := range lanes {
		m.Column(x.Parts[0])[lane], m.Column(v.Parts[0])[lane], m.Column(v.Parts[2])[lane], m.Seeds[lane] = float64(lane+2), 3, 4, uint64(lane)
	}
	m.Run(lanes)
	for _, r := range value.Parts {
		columns = append(columns, m.Column(r))
	}
	return columns, nil
}

func TestValues(t *testing.T) {
	for text, want := range map[string][]float64{
		"1 + x * 3 - 8 / x": {3}, "-x ** 2": {-4}, "x ^ 3": {8}, "x ** 0.5": {math.Sqrt2}, "1 / 2": {0.5}, "-7 % x": {1}, "+x": {2},
		"[x < 2, x <= 2, x > 1, x >= 3, x == 2, x != 2]": {0, 1, 1, 0, 1, 0}, "1 < x < 3": {1}, "10 * (x > 1)": {10},
		"[x > 1 and x > 5, x > 1 or x > 5, not (x > 1), true && !false]": {0, 1, 0, 1},
		"[x < 0 and log(-x) > 1, x > 0 or log(-x) > 1]":                  {0, 1},
		"x > 5 ? log(-x) : v": {3, 0, 4}, "if x > 1 { 7 } else { 8 }": {7}, "let x = x + 1; x * x": {9}, "(let x = 5; x) + x": {7},
		"v * x + 1": {7, 1, 9}, "[v.zx, v[1 + 1], v[:2], v[2:]]": {4, 3, 4, 3, 0, 4}, "ball.pos.z": {4},
		"[length(v), sum(v), dot(v, v), distance(v, [0, 0, 0])]": {5, 7, 25, 5}, "normalize(v)": {0.6, 0, 0.8}, "normalize(0 * v)": {0, 0, 0},
		"cross(v, [0, 1, 0])": {-4, 0, 3}, "rotate([0, sin(pi / 4), 0, cos(pi / 4)], v)": {4, 0, -3},
		"[min(v), max(v), min(v, x), max(x, 1, 5)]": {0, 4, 2, 0, 2, 5}, "clamp(v, 1, 3.5)": {3, 1, 3.5},
		"[abs(-x), sign(-x), floor(x / 3), ceil(x / 3), round(x / 3), sqrt(x * 8)]":       {2, -1, 0, 1, 1, 4},
		"[log(exp(x)), atan(tan(1 / x)), asin(1 / x), acos(1 / x), atan2(x, 0), tanh(x)]": {2, 0.5, math.Pi / 6, math.Pi / 3, math.Pi / 2, math.Tanh(2)},
	} {
		columns, err := evaluate(text, 2)
		if err != nil || len(columns) != len(want) {
			t.Errorf("%s: %v, %v", text, columns, err)
			continue
		}
		for i := range want {
			if !(math.Abs(columns[i][0]-want[i]) < 1e-14) {
				t.Errorf("%s: component %d is %v, want %v", text, i, columns[i][0], want[i])
			}
		}
	}
}

func TestFaultsAreNamedWithTheirPlace(t *testing.T) {
	doubling := "let a = [x, x];" + strings.Repeat("let a = [a, a];", 10)
	for text, want := range map[string]string{
		"x + lengths(v)": `column 5: there is no name "lengths"; the nearest is "length"`, "x +\n ball.poss": `line 2, column 7: there is no member "poss"`,
		"x + * 2": "column 5", "": "column 1", "v + [1, 2]": "3 and 2", "v > 1": "a vector of 3", "x and true": "needs conditions",
		"v[3]": "from 0 to 2", "v[x]": "fixed", "v.w": "letters xyz", "v[2:1]": "empty", "sin(1, 2)": "takes 1", "cross(x, v)": "vector of 3",
		"dot(v, x)": "one length", "ball": "a body, which has pos", "sin": "not called", "x(1)": "cannot be called", "'a' + 1": "the text",
		"x // 2": "column 3: // is not", "'a//b'": "the text",
		"x ? 1 : 2": "condition", "1..3": "operators", "{a: 1}": "not allowed", "map(v, # + 1)": `no name "map"`, "[]": "from 1 to", "min()": "from 1 to",
		strings.Repeat("-", 300) + "x": "256 deep", strings.Repeat("x+", 5000) + "x": "8192",
		doubling + "[a, a, a]": "4096 numbers", doubling + "normal(a, 1) + normal(a, 1)": "operations",
	} {
		if _, err := evaluate(text, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func TestDrawsHaveTheirMomentsAndAreIndependent(t *testing.T) {
	const n = 40_000
	columns, err := evaluate("let u = uniform(1, 3); let g = normal(1, [2, 2]); [u, (u - 2)^2, g.x, (g.x - 1)^2, (g.x - 1) * (g.y - 1), u * uniform(1, 3)]", n)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{2, 1.0 / 3, 1, 4, 0, 4} {
		mean, variance := 0.0, 0.0
		for _, x := range columns[i] {
			mean, variance = mean+x/n, variance+(x-want)*(x-want)/n
		}
		if math.Abs(mean-want) > 4*math.Sqrt(variance/n) {
			t.Errorf("moment %d is %g, want %g", i, mean, want)
		}
	}
}

// formula returns a random expression in x and its value at x = 2.
func formula(t *rapid.T, depth int) (string, float64) {
	if depth == 0 {
		if rapid.Bool().Draw(t, "variable") {
			return "x", 2
		}
		n := rapid.IntRange(0, 9).Draw(t, "number")
		return fmt.Sprintf("%d.7", n), float64(10*n+7) / 10
	}
	left, a := formula(t, rapid.IntRange(0, depth-1).Draw(t, "left"))
	right, b := formula(t, depth-1)
	form := rapid.IntRange(0, 4).Draw(t, "form")
	return fmt.Sprintf([]string{"(%s + %s)", "(%s - %s)", "(%s * %s)", "max(%s, %s)", "(%[1]s < %[2]s ? %[1]s : %[2]s)"}[form], left, right),
		[]float64{a + b, a - b, a * b, max(a, b), min(a, b)}[form]
}

func TestFoldingAndSharingChangeNoBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, want := formula(t, 5)
		if columns, err := evaluate(text, 3); err != nil || columns[0][0] != want {
			t.Fatalf("%s = %v, %v; want %v", text, columns, err, want)
		}
	})
}

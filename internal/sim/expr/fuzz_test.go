package expr

import (
	"math"
	"strings"
	"testing"
)

// FuzzCompile wants a lane's value to depend on no other lane, and folding to change none.
func FuzzCompile(f *testing.F) {
	for _, text := range []string{
		"1 + x * 3 - 8 / x ** 2 % 5", "1 < x < 3 and not (x > 5) ? v.zx : [v[1], v[2:]]", "let a = normalize(v); cross(a, ball.pos)",
		"if x > 1 { clamp(v, 1, x) } else { rotate([0, sin(pi), 0, 1], v) }", "max(uniform(0, x), normal(1, 2), atan2(x, 0))", "'a' + x // 2",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		alone, err := evaluate(text, 1)
		if err != nil {
			return
		}
		same := func(how, text string, lanes int) {
			columns, err := evaluate(text, lanes)
			if err != nil && lanes == 1 { // the longer text is beyond a limit, or hides a name
				return
			}
			if err != nil || len(columns) != len(alone) {
				t.Fatalf("%s it has %d numbers and not %d: %v", how, len(columns), len(alone), err)
			}
			for i, column := range columns {
				if got, want := column[0], alone[i][0]; got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Fatalf("%s, number %d is %v and not %v", how, i, got, want)
				}
			}
		}
		same("among other lanes", text, 9)
		if !strings.Contains(text, "**") && !strings.Contains(text, "^") { // a fixed power is worked out in another way
			same("with constants", "let x = 2; let v = [3, 0, 4]; "+text, 1)
		}
	})
}

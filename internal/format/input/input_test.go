package input

import (
	"strings"
	"testing"

	"worldsim/internal/num"
)

type sample struct {
	Pos    num.Vec3 `json:"pos" required:"true" limit:"100"`
	Count  uint64   `json:"count" alias:"n" default:"7" lenient:"true"`
	Radius float64  `json:"radius" range:"(0, 10)"`
	Share  float64  `json:"share" range:"[0, 1]" clamp:"true"`
	Mode   string   `json:"mode" enum:"a b" default:"a"`
	Items  []struct {
		On bool `json:"on"`
	} `json:"items" range:"[0, 2]"`
}

func decode(text string) (s sample, warnings string, err error) {
	var r Reader
	v, err := Parse([]byte(text))
	if err == nil {
		err = r.Decode(v, &s)
	}
	return s, strings.Join(r.Warnings.List(), "\n"), err
}

func TestErrorsNameTheFieldTheValueAndWhatIsAllowed(t *testing.T) {
	const ok = `{"pos": [0, 0, 0], `
	for text, want := range map[string]string{
		``:                                   "pos is missing; it must be an array of 3 numbers",
		`{"pos": [1, 2]}`:                    "pos is [1, 2]; it must be an array of 3 numbers",
		`{"pos": [1, 1e308, 0]}`:             "pos[1] is 1e308; its magnitude must be at most 100",
		ok + `"share": 1e999}`:               "share is 1e999; its magnitude must be at most",
		ok + `"radius": 10}`:                 "radius is 10; it must be above 0 and below 10",
		ok + `"mode": "c"}`:                  `mode is "c"; it must be one of a, b`,
		ok + `"items": [{}, {"on": 1}]}`:     "items[1].on is 1; it must be true or false",
		ok + `"items": [{}, {}, {}]}`:        "items has 3 items; it must have from 0 to 2",
		ok + `"count": 1e30}`:                "count is 1e30; it must be below 2^64",
		"{\"a\": [{},\n {\"b\": NaN}]}":      "line 2, column 8, in a[1].b: NaN is not JSON",
		`{"pos": [0, 0, 0],}`:                "line 1, column 19",
		`{} {}`:                              "line 1, column 4",
		"{\"a\": \"\xff\"}":                  "not UTF-8",
		strings.Repeat("[", 1<<20):           "nested more than 512",
		`"` + strings.Repeat("[", 600) + `"`: "it must be an object",
	} {
		if _, _, err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", Shorten(text), err, want)
		}
	}
}

func TestWhatIsAdjustedIsWarnedOf(t *testing.T) {
	s, warnings, err := decode(`{"pos": [1, 2, 3], "pos": 5, "count": -5, "share": 3, "raduis": 1}`)
	if err != nil || s.Pos != num.V(1, 2, 3) || s.Count != 7 || s.Share != 1 || s.Mode != "a" {
		t.Fatalf("got %+v, %v", s, err)
	}
	for _, want := range []string{"pos is given twice", "count is -5", "so 1 was used", `raduis is not a known key and was ignored; the nearest is "radius"`} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning %q in:\n%s", want, warnings)
		}
	}
}

func TestWholeNumbersInAnySpelling(t *testing.T) {
	for text, want := range map[string]uint64{`"count": 3.0`: 3, `"n": 1e3`: 1000, `"count": 18446744073709551615`: 1<<64 - 1, `"count": null`: 7} {
		if s, warnings, err := decode(`{"pos": [0, 0, 0], ` + text + `}`); s.Count != want || warnings != "" || err != nil {
			t.Errorf("%s: got %d, %q, %v", text, s.Count, warnings, err)
		}
	}
}

func TestWarningsAreBounded(t *testing.T) {
	_, warnings, _ := decode(`{"pos": [0, 0, 0]` + strings.Repeat(`, "x": 1`, 5000) + `}`)
	if strings.Count(warnings, "\n") != mostWarnings || !strings.HasSuffix(warnings, "and 4900 more warnings") {
		t.Errorf("the warnings end %q", warnings[len(warnings)-60:])
	}
}

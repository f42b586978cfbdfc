package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/format/input"
	"worldsim/internal/format/pattern"
	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

var fast = num.NewPool(2, true)

type failer interface {
	Helper()
	Fatal(...any)
}

func read(text string) (*Config, error) {
	var c Config
	v, err := input.Parse([]byte(text))
	if err == nil {
		err = (&input.Reader{}).Decode(v, &c)
	}
	return &c, err
}

func started(t failer, format string, args ...any) *System {
	t.Helper()
	c, err := read(fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatal(err)
	}
	s, err := Start(c, 7)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *System) steps(t failer, pool *num.Pool, n int) *System {
	t.Helper()
	for tick := range n {
		if err := s.Step(&num.Runner{Pool: pool}, uint64(tick)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s *System) hash() (h state.Hash) {
	s.AddTo(&h)
	return h
}

// scatter fills every cell from 0 up to a value.
func (s *System) scatter(most float64) *System {
	rng := num.NewRNG(3)
	for i := range s.Depth * s.Height * s.Width {
		s.set(s.rows(s.own(), i/s.Width%s.Height, 1), i/(s.Width*s.Height), i%s.Width, rng.Uniform(0, most))
	}
	s.tidy(s.own())
	return s
}

// near reads the cells around one.
type near func(channel, dr, dc int) float64

func (at near) mean(radius int, weight func(distance float64) float64) float64 {
	sum, total := 0.0, 0.0
	for dr := -radius; dr <= radius; dr++ {
		for dc := -radius; dc <= radius; dc++ {
			w := weight(math.Hypot(float64(dr), float64(dc)))
			sum, total = sum+w*at(0, dr, dc), total+w
		}
	}
	return sum / total
}

// follows takes one step, and compares it with a rule that is written cell by cell, in float64.
func (s *System) follows(t failer, tolerance float64, rule func(at near, channel int) float64) {
	t.Helper()
	old := s.Copy(nil)
	s.steps(t, fast, 1)
	for i := range s.Depth * s.Height * s.Width {
		channel, row, col := i/(s.Width*s.Height), i/s.Width%s.Height, i%s.Width
		want := num.Clamp(rule(func(channel, dr, dc int) float64 {
			if r, c, isInside := s.wrap(row+dr, col+dc); isInside {
				return float64(old.At(channel, r, c))
			}
			return 0
		}, channel), 0, 1)
		if got := float64(s.At(channel, row, col)); !(math.Abs(got-want) <= tolerance) {
			t.Fatal(fmt.Sprintf("%s: channel %d, row %d, column %d is %g, want %g", s.Name, channel, row, col, got, want))
		}
	}
}

func TestAnyLifeRuleCountsNeighbours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule := pattern.Conway()
		if rapid.Bool().Draw(t, "other") {
			rule = pattern.Rule{Born: rapid.Uint16Max(511).Draw(t, "born"), Survives: rapid.Uint16Max(511).Draw(t, "survives")}
		}
		width, height := rapid.SampledFrom([]int{1, 2, 3, 61, 62, 63, 64, 65, 126, 127, 200, 300}).Draw(t, "width"), rapid.IntRange(1, 24).Draw(t, "height")
		s := started(t, `{"rule": %q, "width": %d, "height": %d, "workers": %d, "boundary": %q}`, rule, width, height,
			rapid.IntRange(1, min(height, 3)).Draw(t, "workers"), rapid.SampledFrom([]string{"torus", "dead"}).Draw(t, "boundary")).scatter(0.9)
		for range 2 {
			s.follows(t, 0, func(at near, _ int) float64 {
				count := int(math.Round(9*at.mean(1, func(float64) float64 { return 1 }) - at(0, 0, 0)))
				return float64(map[float64]uint16{0: rule.Born, 1: rule.Survives}[at(0, 0, 0)] >> count & 1)
			})
		}
	})
}

func grayScott(at near, channel int) float64 {
	spread := -at(channel, 0, 0) + 0.2*(at(channel, 0, 1)+at(channel, 1, 0)+at(channel, 0, -1)+at(channel, -1, 0)) +
		0.05*(at(channel, 1, 1)+at(channel, 1, -1)+at(channel, -1, 1)+at(channel, -1, -1))
	u, v := at(0, 0, 0), at(1, 0, 0)
	return [...]float64{u + 0.21*spread - u*v*v + 0.0367*(1-u), v + 0.105*spread + u*v*v - (0.0367+0.0649)*v}[channel]
}

func leniaMean(at near, radius float64, heights []float64, kn int) float64 {
	return at.mean(int(radius), func(distance float64) float64 {
		if distance >= radius {
			return 0
		}
		ring, q := math.Modf(float64(len(heights)) * (distance / radius))
		step := map[bool]float64{true: 1}[q >= 0.25 && q <= 0.75]
		return heights[int(ring)] * [...]float64{1: math.Pow(4*q*(1-q), 4), 2: math.Exp(4 - 1/(q*(1-q))), 3: step, 4: step + map[bool]float64{true: 0.5}[q < 0.25]}[kn]
	})
}

func bell(x, mu, sigma float64) float64 { return math.Exp(-(x - mu) * (x - mu) / (2 * sigma * sigma)) }

func smoothMeans(at near, inner, outer float64) (m, n float64) {
	disc := func(radius, d float64) float64 { return num.Clamp(radius+0.5-d, 0, 1) }
	return at.mean(int(outer), func(d float64) float64 { return disc(inner, d) }), at.mean(int(outer), func(d float64) float64 { return disc(outer, d) - disc(inner, d) })
}

func sigmoid(x, at, width float64) float64 { return 1 / (1 + math.Exp(-(x-at)/width)) }

func smoothLife(at near, _ int) float64 {
	m, n := smoothMeans(at, 4, 12)
	band, q := func(a, b float64) float64 { return sigmoid(n, a, 0.028) * (1 - sigmoid(n, b, 0.028)) }, sigmoid(m, 0.5, 0.147)
	return band(0.278, 0.365)*(1-q) + band(0.267, 0.445)*q
}

func rafler(at near, _ int) float64 {
	m, n := smoothMeans(at, 10.0/3, 10)
	q := sigmoid(m, 0.5, 0.147/4)
	return sigmoid(n, 0.278*(1-q)+0.267*q, 0.028/4) * (1 - sigmoid(n, 0.365*(1-q)+0.445*q, 0.028/4))
}

const ownGrayScott = `{"channels": ["u", "v"], "params": {"F": {"default": 0.0367}, "k": {"default": 0.0649}},
	"convolutions": {"lu": {"weights": [[0.05, 0.2, 0.05], [0.2, -1, 0.2], [0.05, 0.2, 0.05]]}, "lv": {"of": "v", "weights": [[0.05, 0.2, 0.05], [0.2, -1, 0.2], [0.05, 0.2, 0.05]]}},
	"set": {"u": "u + 0.21*lu - u*v*v + F*(1 - u)", "v": "v + 0.105*lv + u*v*v - (F + k)*v"}}`

func TestContinuousRulesFollowTheirFormulas(t *testing.T) {
	type example struct {
		rule string
		most float64
		next func(at near, channel int) float64
	}
	examples := []example{
		{`"gray_scott"`, 1, grayScott}, {ownGrayScott, 1, grayScott}, {`"smoothlife"`, 0.62, smoothLife}, {`"smoothlife_rafler", "params": {"ra": 10}`, 0.62, rafler},
		{`"smoothlife", "params": {"euler": 1}`, 0.62, func(at near, _ int) float64 { return at(0, 0, 0) + 0.1*(smoothLife(at, 0)-at(0, 0, 0)) }},
		{`"smoothlife_rafler", "params": {"ra": 10, "dt": 0.2}`, 0.62, func(at near, _ int) float64 { return at(0, 0, 0) + 0.2*(2*rafler(at, 0)-1) }},
		{`"asymptotic_lenia"`, 0.3, func(at near, _ int) float64 {
			return at(0, 0, 0) + 0.1*(bell(leniaMean(at, 13, []float64{1}, 2), 0.15, 0.015)-at(0, 0, 0))
		}},
		{`"lenia", "params": {"R": 9, "gn": 1, "kn": 1}`, 0.3, func(at near, _ int) float64 {
			away := leniaMean(at, 9, []float64{1}, 1) - 0.15
			return at(0, 0, 0) + (2*math.Pow(max(0, 1-away*away/(9*0.014*0.014)), 4)-1)/10
		}},
		{`"lenia", "params": {"R": 4, "gn": 3, "kn": 3}`, 0.3, func(at near, _ int) float64 {
			return at(0, 0, 0) + map[bool]float64{true: 0.1, false: -0.1}[math.Abs(leniaMean(at, 4, []float64{1}, 3)-0.15) <= 0.014]
		}},
		{`{"channels": ["a"], "convolutions": {"w": {"weights": [[0, 0, 1], [0, 0, 0], [0, 0, 0]]}}, "set": {"a": "w"}}`, 1, func(at near, _ int) float64 { return at(0, -1, 1) }},
	}
	for _, radius := range []float64{3, 13, 41} {
		examples = append(examples, example{fmt.Sprintf(`"lenia", "params": {"R": %g, "b": "1/2,1,2/3", "kn": 4}`, radius), 0.3, func(at near, _ int) float64 {
			return at(0, 0, 0) + (2*bell(leniaMean(at, radius, []float64{0.5, 1, 2.0 / 3}, 4), 0.15, 0.014)-1)/10
		}})
	}
	spectral := 0
	for _, e := range examples {
		for _, size := range []string{`"width": 7, "boundary": "torus"`, `"width": 139, "boundary": "dead"`} {
			halo := started(t, `{"rule": %s}`, e.rule).Halo
			if halo > 30 && strings.Contains(size, "139") {
				size = `"width": 19, "boundary": "dead"`
			}
			s := started(t, `{"rule": %s, "height": %d, %s}`, e.rule, halo+2, size).scatter(e.most)
			if s.follows(t, 3e-5, e.next); s.fourier != nil {
				spectral++
			}
		}
	}
	if spectral < 4 {
		t.Errorf("only %d cases took the FFT", spectral)
	}
}

func TestTransformsOfEveryLengthMatchDirectSums(t *testing.T) {
	lengths := map[int]bool{}
	for _, width := range []int{100, 250, 400, 700, 1000, 1500, 2100, 2800, 3800} {
		s := started(t, `{"width": %d, "height": 9, "rule": {"channels": ["a"], "set": {"a": "u"},
			"convolutions": {"u": {"radius": 8, "profile": "1 + r", "normalize": true}}}}`, width).scatter(1)
		if s.fourier != nil {
			lengths[s.fourier.length] = true
		}
		s.follows(t, 1e-6, func(at near, _ int) float64 {
			return at.mean(8, func(d float64) float64 { return map[bool]float64{true: 1 + d/8}[d < 8] })
		})
	}
	if len(lengths) < 6 {
		t.Errorf("the lengths were only %v", lengths)
	}
}

func TestWorkersThreadsAndVectorsChangeNoBit(t *testing.T) {
	const noisy = `{"channels": ["a"], "convolutions": {"u": {"radius": 6, "normalize": true}}, "init": {"a": "uniform(0, 1)"}, "set": {"a": "u + normal(0, 0.01)"}}`
	rules, crowd := []string{`"B36/S23"`, noisy}, num.NewPool(5, true)
	defer crowd.Close()
	for _, rule := range Catalogue() {
		rules = append(rules, fmt.Sprintf("%q", rule.Name))
	}
	for _, rule := range rules {
		run := func(workers int, pool *num.Pool) *System {
			return started(t, `{"rule": %s, "width": 131, "height": 347, "workers": %d}`, rule, workers).steps(t, pool, 4)
		}
		want := run(1, nil)
		if _, mass := want.Census(); mass < 10 || want.hash() == started(t, `{"rule": %s, "width": 131, "height": 347}`, rule).hash() {
			t.Errorf("%s has a mass of %g, or has not changed", rule, mass)
		}
		for i, workers := range []int{1, 1, 2, 3, 7, 16} {
			if got := run(workers, []*num.Pool{fast, crowd}[i%2]); got.hash() != want.hash() {
				t.Errorf("%s differs with %d workers", rule, workers)
			}
		}
	}
}

func TestACopyIsUntouchedByItsOriginal(t *testing.T) {
	s := started(t, `{"width": 70, "height": 30}`).steps(t, fast, 2)
	kept := s.Copy(nil)
	before := slices.Clone(kept.cells.words)
	s.Paint(0, 5, 5, 4, 1)
	if s.steps(t, fast, 3); !slices.Equal(before, kept.cells.words) || s.hash() == kept.hash() {
		t.Error("the copy changed, or the original did not")
	}
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	for _, rule := range []string{"game_of_life", "B36/S23", "gray_scott", "lenia"} {
		s, run := started(t, `{"rule": %q, "width": 128, "height": 64, "workers": 2}`, rule).steps(t, fast, 2), &num.Runner{Pool: fast}
		if allocations := testing.AllocsPerRun(5, func() { _ = s.Step(run, 0) }); allocations > 0 {
			t.Errorf("%s: %g allocations", rule, allocations)
		}
	}
}

func TestTheBrushWrapsOnATorusOnly(t *testing.T) {
	for boundary, want := range map[string]int{"torus": 29, "dead": 11} {
		s := started(t, `{"width": 20, "height": 20, "init": "empty", "boundary": %q}`, boundary)
		s.Paint(0, 0, 0, 3, 1)
		if got, _ := s.Census(); got != want {
			t.Errorf("%s: %d cells, want %d", boundary, got, want)
		}
	}
}

func TestOrbiumSwims(t *testing.T) {
	s := started(t, `{"rule": "lenia", "width": 96, "height": 96}`).steps(t, fast, 100)
	before := s.Copy(nil)
	overlap := 0.0
	s.steps(t, fast, 60).EachCell(func(row, col, _ int, value float32) { overlap += float64(value * before.At(0, row, col)) })
	if _, mass := s.Census(); math.Abs(mass-69) > 1.5 || overlap > 0 {
		t.Errorf("its mass is %g, and its overlap with where it was %g", mass, overlap)
	}
}

func TestTheThresholdsOfWicksLiveOnlyUnderRaflersRule(t *testing.T) {
	population := func(rule, preset string) int {
		alive, _ := started(t, `{"rule": %q, "preset": %q, "width": 192, "height": 192}`, rule, preset).steps(t, fast, 200).Census()
		return alive
	}
	if wicks, smooth := population("smoothlife", "wicks"), population("smoothlife_rafler", "smooth"); wicks != 0 || smooth < 1000 {
		t.Errorf("wicks has %d live cells, and smooth %d", wicks, smooth)
	}
}

func TestPalettesHaveGridlifesStops(t *testing.T) {
	rules := Catalogue()
	life, lenia, grey := rules[0].Colours(), rules[2].Colours(), (&Info{}).Colours()
	got := [][3]uint8{life[127], life[128], lenia[0], lenia[51], lenia[102], lenia[255], grey[77]}
	if want := [][3]uint8{{}, {0, 255, 0}, {}, {40, 20, 10}, {146, 73, 23}, {255, 255, 255}, {77, 77, 77}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWrongConfigsAreNamed(t *testing.T) {
	own := func(more string) string { return `{"rule": {"channels": ["a"], ` + more + `}}` }
	for text, want := range map[string]string{
		`{"rule": "grey_scott"}`:                                                         "gray_scott",
		`{"rule": "23/3/3"}`:                                                             "Generations",
		`{"rule": "lenia", "height": 100, "workers": 8}`:                                 "thinner than its halo of 13; with a height of 100 it must be at most 7",
		`{"rule": "lenia", "height": 12}`:                                                "at least 13",
		`{"rule": "lenia", "params": {"R": 42}}`:                                         "params.R is 42; it must be a whole number from 2 to 41",
		`{"rule": "lenia", "params": {"b": [0, 0]}}`:                                     "no kernel",
		`{"rule": "lenia", "params": {"b": []}}`:                                         "params.b",
		`{"rule": "lenia", "params": {"mu": [0.1, 0.2]}}`:                                "params.mu",
		`{"rule": "gray_scott", "params": {"feed": 1}}`:                                  "feed_rate",
		`{"rule": "gray_scott", "preset": "corals"}`:                                     "coral",
		`{"width": 65536, "height": 65536}`:                                              "the limit for game_of_life",
		own(`"set": {"a": "b"}`):                                                         "rule.set.a",
		own(`"set": {"row": "1"}`):                                                       "row",
		own(`"set": {"a": "a"}, "halo": 2`):                                              "it must have one",
		own(`"compiled": "mine"`):                                                        `"mine"`,
		own(`"halo": 1, "params": {"a": {"default": 0}}`):                                `"a"`,
		own(`"halo": 1, "params": {"k": {"default": 5}}`):                                "params.k is 5",
		own(`"set": {"a": "u"}, "convolutions": {"u": {"radius": 99}}`):                  "from 1 to 41",
		own(`"set": {"a": "u"}, "convolutions": {"u": {"radius": 3, "profile": "1/r"}}`): "at r = 0",
		own(`"set": {"a": "u"}, "convolutions": {"u": {"weights": [[1, 1], [1, 1]]}}`):   "odd",
		own(`"set": {"a": "u"}, "convolutions": {"u": {"weights": [[1]], "of": "b"}}`):   "convolutions.u.of",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

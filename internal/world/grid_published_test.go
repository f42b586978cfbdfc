package world

import (
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/format/pattern"
)

// publishedGrids holds pattern files as people saved them, with populations from Golly and Lenia's paths from NumPy.
const publishedGrids = "../../../shared/data/grids/"

type publishedCase struct {
	File, Rule, Code         string
	Width, Height, KN, GN    int
	TorusFromFile            bool   `json:"torus_from_file"`
	LiveBox                  [2]int `json:"live_box"`
	PatternSize              [2]int `json:"pattern_size"`
	LevelSum                 int    `json:"level_sum"`
	Generations, Populations []int
	Steps                    []int
	Mass                     []float64
	Displacement             [][2]float64
	Speed                    float64
}

func published(t *testing.T, kind string) []publishedCase {
	text, err := os.ReadFile(publishedGrids + "expected.json")
	if err != nil && os.Getenv("WORLDSIM_NO_SKIP") == "" {
		t.Skip("needs the published pattern files")
	}
	var cases map[string][]publishedCase
	if check(t, err); json.Unmarshal(text, &cases) != nil || len(cases[kind]) == 0 {
		t.Fatal("there are no cases of", kind)
	}
	return cases[kind]
}

func (c *publishedCase) load(t *testing.T) (*World, *pattern.Pattern) {
	file, err := os.ReadFile(publishedGrids + c.File)
	check(t, err)
	text, width, height := string(input.FileText(file)), c.Width, c.Height
	p, err := pattern.Parse(text, pattern.Options{Creature: c.Code})
	if check(t, err); c.TorusFromFile {
		width, height = 3, 3
	}
	return worldOf(t, `{}`, `{"type": "reset_grid", "width": %d, "height": %d, "workers": 2}, {"type": "load_pattern", "replace": true, "creature": %q, "text": %s}`,
		width, height, c.Code, encode(t, text)), p
}

func TestPublishedLifePatterns(t *testing.T) {
	for _, c := range published(t, "life") {
		w, p := c.load(t)
		var populations []int
		for _, generation := range c.Generations {
			w.ticks(t, generation-int(w.tick))
			population, _ := w.grid.Census()
			populations = append(populations, population)
		}
		if box := p.LiveBox(); !slices.Equal(populations, c.Populations) || w.grid.Life.String() != c.Rule || [2]int{box.Cols, box.Rows} != c.LiveBox {
			t.Errorf("%s: %s in %v gave %v, want %+v", c.File, w.grid.Life, box, populations, c)
		}
	}
}

// centre is the column and the row of the mass on a torus.
func (w *World) centre() (at [2]float64) {
	var sums [2]complex128
	sizes := [2]float64{float64(w.grid.Width), float64(w.grid.Height)}
	w.grid.EachCell(func(row, col, _ int, value float32) {
		for axis, x := range [2]int{col, row} {
			sums[axis] += cmplx.Rect(float64(value), 2*math.Pi*float64(x)/sizes[axis])
		}
	})
	return [2]float64{sizes[0] / (2 * math.Pi) * cmplx.Phase(sums[0]), sizes[1] / (2 * math.Pi) * cmplx.Phase(sums[1])}
}

func TestPublishedLeniaCreatures(t *testing.T) {
	var worstMass, worstPlace float64
	for _, c := range published(t, "lenia") {
		w, p := c.load(t)
		w.send(t, `{"type": "set_grid_params", "params": {"kn": %d, "gn": %d}}`, c.KN, c.GN)
		levels, name := 0, fmt.Sprintf("%s with kn = %d: ", c.Code, c.KN)
		for _, run := range p.Runs {
			levels += int(run.Level) * int(run.Length)
		}
		if [2]int{p.Width, p.Height} != c.PatternSize || levels != c.LevelSum {
			t.Errorf("%sit is %d × %d, and its levels sum to %d", name, p.Width, p.Height, levels)
		}
		var moved [2]float64
		for i, steps := range c.Steps {
			for int(w.tick) < steps {
				before := w.centre()
				w.ticks(t, 1)
				after := w.centre()
				moved[0], moved[1] = moved[0]+math.Remainder(after[0]-before[0], float64(c.Width)), moved[1]+math.Remainder(after[1]-before[1], float64(c.Height))
			}
			_, mass := w.grid.Census()
			worstMass, worstPlace = max(worstMass, math.Abs(mass/c.Mass[i]-1)), max(worstPlace, math.Hypot(moved[0]-c.Displacement[i][0], moved[1]-c.Displacement[i][1]))
		}
		near(t, name+"speed", math.Hypot(moved[0], moved[1])/float64(w.tick), c.Speed, 1e-4)
	}
	t.Logf("the mass is within %.1g, and the centre within %.1g cells", worstMass, worstPlace)
	near(t, "the worst share of the mass", worstMass, 0, 1e-4)
	near(t, "the worst distance", worstPlace, 0, 0.01)
}

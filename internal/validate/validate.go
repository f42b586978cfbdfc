// Package validate runs scenes whose answers are known, through the same configs and events that
// users send. Each tolerance is on the signal itself, so a solver that did nothing would fail.
package validate

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"worldsim/examples"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

const g = world.StandardGravity

// Check is one measured error against its tolerance.
type Check struct {
	Problem   string       `json:"problem"`
	Measure   string       `json:"measure"`
	Error     world.Number `json:"error"`
	Tolerance float64      `json:"tolerance"`
	Unit      string       `json:"unit"`
	Passed    bool         `json:"passed"`
}

// Problem is one scene and its checks.
type Problem struct {
	Name string
	slow bool
	run  func(t *trial)
}

// Problems returns the quick problems, and the slow ones too if full is set.
func Problems(full bool) (problems []Problem) {
	for _, p := range []Problem{
		{"projectile", false, projectile}, {"orbit", false, orbit}, {"heat mode", false, heatMode}, {"tank", false, tank},
		{"determinism", false, determinism}, {"snapshot", false, snapshot}, {"fork", false, fork},
		{"force", false, force}, {"rolling", false, rolling}, {"elastic ball", false, elasticBall}, {"heavy cube", false, heavyCube},
		{"stack", false, stack}, {"tonne", false, tonne}, {"ramp", false, ramp}, {"bounces", false, bounces}, {"bullets", false, bullets},
		{"free spin", false, freeSpin}, {"pendulum", false, pendulum}, {"mesh floor", false, meshFloor},
		{"buoyancy", false, buoyancy}, {"splash", false, splash}, {"heater", false, heater},
		{"walls", false, walls}, {"figure eight", false, figureEight}, {"outer planets", false, outerPlanets}, {"cup", false, liftedCup},
		{"drag law", false, dragLaw}, {"spring law", false, springLaw}, {"cooling law", false, coolingLaw},
		{"still tank", true, stillTank}, {"draught", true, draughts}, {"log", true, floatingLog}, {"blob", true, droppedBlob}, {"tiers", true, tiers},
		{"stirred tank", true, stirredTank}, {"quench", true, quench}, {"pumped tank", true, pumpedTank}, {"convection", true, convection},
		{"tree", true, treeForces}, {"Martin-Moyce", true, martinMoyce}, {"Kleefsman", true, kleefsman}, {"Kramer", true, kramer},
	} {
		if full || !p.slow {
			problems = append(problems, p)
		}
	}
	return problems
}

// Choose returns the problems with some names, or Problems(full) if none is named.
func Choose(full bool, names []string) (chosen []Problem, err error) {
	if len(names) == 0 {
		return Problems(full), nil
	}
	all, known := Problems(true), []string{}
	for _, p := range all {
		known = append(known, p.Name)
	}
	for _, name := range names {
		i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) })
		if i < 0 {
			return nil, fmt.Errorf("no problem is named %q; the names are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// Result is what a problem gave.
type Result struct {
	Checks  []Check  `json:"checks"`
	Plots   []Plot   `json:"plots,omitempty"`
	Skipped []string `json:"skipped,omitempty"`
}

// Run takes the folder of the experiments' records, or nil. A scene that cannot be run gives a check that failed.
func (p Problem) Run(pool *num.Pool, data fs.FS) (result Result) {
	t := &trial{name: p.Name, pool: pool, data: data}
	defer func() {
		if cause := recover(); cause != nil {
			t.check(fmt.Sprint("could not run: ", cause), math.NaN(), 0, "")
		}
		result = t.Result
	}()
	p.run(t)
	return result
}

// trial is one run of a problem. Its helpers panic on failure, and Run reports that.
type trial struct {
	Result
	name string
	pool *num.Pool
	data fs.FS
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t *trial) check(measure string, err, tolerance float64, unit string) {
	err = math.Abs(err)
	t.Checks = append(t.Checks, Check{t.name, measure, world.Number(err), tolerance, unit, err <= tolerance})
}

// percent checks a value against what it should be, in per cent of that.
func (t *trial) percent(measure string, got, want, tolerance float64) {
	t.check(measure, 100*(got-want)/want, tolerance, "%")
}

// holds checks claims that are true or false. The error is how many are false.
func (t *trial) holds(measure string, claims ...bool) {
	wrong := 0.0
	for _, claim := range claims {
		if !claim {
			wrong++
		}
	}
	t.check(measure, wrong, 0, "mismatches")
}

func parseConfig(text string) (config world.Config) {
	var r input.Reader
	must(0, r.Decode(must(input.Parse([]byte(text))), &config))
	if warnings := r.Warnings.List(); len(warnings) > 0 {
		panic(warnings[0])
	}
	return config
}

// world returns a world with its events applied.
func (t *trial) world(config, events string, args ...any) *world.World {
	w := world.New(parseConfig(config), t.pool)
	apply(w, events, args...)
	return w
}

func (t *trial) example(id string) *world.World {
	example, _ := examples.Find(id)
	scene := must(wdl.Parse(&input.Reader{}, []byte(example.WDL)))
	w := must(scene.Build(t.pool))
	apply(w, "")
	return w
}

func now(w *world.World) float64 {
	_, time := w.Clock()
	return time
}

func apply(w *world.World, events string, args ...any) {
	must(w.Enqueue(must(world.ParseEvents("[" + fmt.Sprintf(events, args...) + "]"))))
	must(0, w.Flush())
	if failures := w.EventErrors(); len(failures) > 0 {
		panic(failures[0])
	}
}

func run(w *world.World, ticks int) {
	for range ticks {
		must(0, w.Tick())
	}
}

func sameTickAndHash(a, b *world.World) bool {
	tickA, _ := a.Clock()
	tickB, _ := b.Clock()
	return tickA == tickB && a.Hash() == b.Hash()
}

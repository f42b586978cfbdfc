// Package validate runs scenes whose answers are known, through the same configs and events that
// users send. Each tolerance is on the signal itself, so a solver that did nothing would fail.
package validate

import (
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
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
		{"still tank", true, stillTank}, {"draught", true, draughts},
	} {
		if full || !p.slow {
			problems = append(problems, p)
		}
	}
	return problems
}

// Run returns the problem's checks. A scene that cannot be run gives one that failed.
func (p Problem) Run(pool *num.Pool) (checks []Check) {
	t := &trial{name: p.Name, pool: pool}
	defer func() {
		if cause := recover(); cause != nil {
			t.check(fmt.Sprint("could not run: ", cause), math.NaN(), 0, "")
		}
		checks = t.checks
	}()
	p.run(t)
	return nil
}

// trial is one run of a problem. Its helpers panic on failure, and Run reports that.
type trial struct {
	name   string
	pool   *num.Pool
	checks []Check
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t *trial) check(measure string, err, tolerance float64, unit string) {
	err = math.Abs(err)
	t.checks = append(t.checks, Check{t.name, measure, world.Number(err), tolerance, unit, err <= tolerance})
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

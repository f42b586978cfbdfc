package validate

import (
	"math"

	"worldsim/internal/world"
)

const emptySpace = `{"container": false, "gravity": [0, 0, 0], "systems": {"heat": {"enabled": false}}}`

// follow runs a world beside a closed form, and checks the worst error against a scale. It then checks that a
// fork, a snapshot and a replay of the log reach the same bits.
func (t *trial) follow(measure string, w *world.World, ticks int, scale float64, errorAt func(time float64) float64) {
	var fork, restored *world.World
	worst := 0.0
	for tick := range ticks {
		if tick == ticks/2 {
			fork, restored = w.Clone(), t.throughJSON(w)
		}
		run(w, 1)
		worst = max(worst, math.Abs(errorAt(now(w))))
	}
	t.check(measure, 100*worst/scale, 1, "%")
	run(fork, ticks-ticks/2)
	run(restored, ticks-ticks/2)
	log, _ := w.Log()
	replayed := must(world.Replay(w.Config(), log, uint64(ticks), nil))
	t.holds("a fork, a snapshot and a replay have its hash", sameTickAndHash(w, fork), sameTickAndHash(w, restored), sameTickAndHash(w, replayed))
}

// dragLaw: under F = −k·v and gravity, v = v∞ + (v₀ − v∞)·exp(−k·t/m), with v∞ = m·g/k.
func dragLaw(t *trial) {
	const mass, k, speed = 2.0, 3.0, 8.0
	w := t.world(`{"container": false}`, `{"type": "spawn_sphere", "pos": [0, 0, 0], "vel": [%v, 0, 0], "radius": 0.1, "mass": %v},
		{"type": "add_law", "name": "drag", "kind": "force", "on": "bodies", "params": {"k": %v}, "set": {"force": "-k*vel"}}`, speed, mass, k)
	t.follow("velocity over 4 s, against its own size", w, 240, 1, func(time float64) float64 {
		left, vel := math.Exp(-k*time/mass), w.Bodies()[0].Vel
		return max(math.Abs(vel.X/(speed*left)-1), math.Abs(vel.Y/(-mass*g/k*(1-left))-1))
	})
}

// springLaw: under F = −k·x, x = A·cos(√(k/m)·t).
func springLaw(t *trial) {
	const mass, k, amplitude = 0.5, 20.0, 0.3
	w := t.world(emptySpace, `{"type": "spawn_sphere", "pos": [%v, 0, 0], "radius": 0.1, "mass": %v},
		{"type": "add_law", "name": "spring", "kind": "force", "on": "bodies", "params": {"k": %v}, "set": {"fx": "-k*px"}}`, amplitude, mass, k)
	t.follow("position over 10 periods, against the amplitude", w, 600, amplitude, func(time float64) float64 {
		return w.Bodies()[0].Pos.X - amplitude*math.Cos(math.Sqrt(k/mass)*time)
	})
}

// coolingLaw: under P = −h·A·(T − Tₐ), T − Tₐ decays as exp(−h·A·t/C). The ball is steel.
func coolingLaw(t *trial) {
	const h, radius, excess = 5000.0, 0.01, 100.0
	w := t.world(emptySpace, `{"type": "spawn_sphere", "pos": [0, 0, 0], "radius": %v, "temperature": %v},
		{"type": "add_law", "name": "cooling", "kind": "flux", "on": "bodies", "params": {"h": %v, "ambient": 300},
		 "set": {"power": "-h*area*(temperature - ambient)"}}`, radius, 300+excess, h)
	t.follow("excess temperature over 10 s, against its own size", w, 600, 1, func(time float64) float64 {
		return (w.Bodies()[0].Temperature-300)/(excess*math.Exp(-3*h*time/(radius*7850*490))) - 1
	})
}

package world

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"worldsim/internal/num"
)

const space = `{"container": false, "gravity": [0, 0, 0], "systems": {"nbody": {"enabled": true, "G": 1e-60}}}`

func lawOf(kind, on, more string) string {
	return fmt.Sprintf(`{"type": "add_law", "name": "rule", "kind": %q, "on": %s, %s}`, kind, on, more)
}

func contains(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("want %q in: %v", part, err)
		}
	}
}

func TestCentralForceKeepsAPointMassOnItsCircle(t *testing.T) {
	w := worldOf(t, space, `{"type": "spawn_nbody", "pos": [2, 0, 0], "vel": [0, 2, 0], "mass": 3}, %s`,
		lawOf("force", `"nbody"`, `"params": {"mu": 8}, "set": {"force": "-mu*m*pos / length(pos)**3"}`))
	w.ticks(t, 1200)
	near(t, "distance from 2·(cos t, sin t)", w.nbody.Masses[0].Pos.Sub(num.V(2*math.Cos(20), 2*math.Sin(20), 0)).Len(), 0, 0.005)
}

func TestSpringBetweenNamedBodiesKeepsMomentumAndItsPeriod(t *testing.T) {
	w := worldOf(t, space, `%s, %s, %s`, ball(num.V(-1, 0, 0), `, "mass": 1, "name": "a"`), ball(num.V(1, 0, 0), `, "mass": 3, "name": "b"`),
		lawOf("force", `"bodies"`, `"set": {"fx": "let pull = 12*(body('b').pos.x - body('a').pos.x - 1.5); id == body('a').id ? pull : -pull"}`))
	w.ticks(t, 300)
	near(t, "momentum", float64(w.Totals().Momentum[0]), 0, 1e-12)
	near(t, "length", w.rigid.Bodies[1].Pos.X-w.rigid.Bodies[0].Pos.X, 1.5+0.5*math.Cos(4*5), 1e-3) // ω² = k over the reduced mass
}

func TestTorqueLawSlowsASpin(t *testing.T) {
	w := worldOf(t, space, `%s, %s`, ball(num.Vec3{}, `, "mass": 5, "angvel": [0, 0, 10]`), lawOf("force", `"bodies"`, `"set": {"torque": "-0.02*angvel"}`))
	w.ticks(t, 120)
	near(t, "spin", w.rigid.Bodies[0].Spin.Z, 10*math.Exp(-2), 1e-3) // I = 0.02
}

func TestForceLawOnWaterActsAsGravityDoes(t *testing.T) {
	const tank, water = `{"bounds": {"min": [0, 0, 0], "max": [1, 1, 0.4]}, "gravity": %s, "systems": {"fluid": {"h": 0.1}}}`, `{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [1, 0.3, 0.4]}`
	centre := func(w *World) (x float64) {
		w.ticks(t, 30)
		for _, p := range w.fluid.Particles {
			x += float64(p.Pos.X) / float64(len(w.fluid.Particles))
		}
		return x - 0.5
	}
	tilted := centre(worldOf(t, fmt.Sprintf(tank, "[3, -9.8, 0]"), water))
	pushed := centre(worldOf(t, fmt.Sprintf(tank, "[0, -9.8, 0]"), "%s, %s", water, lawOf("force", `"fluid"`, `"set": {"fx": "3*m"}`)))
	if near(t, "shift of the centre", pushed, tilted, 0.02*tilted); tilted < 0.05 {
		t.Errorf("the water moved only %g m", tilted)
	}
}

func TestForceLawUnderFrictionHoldsOrSlidesAsASteadyForce(t *testing.T) {
	for push, want := range map[float64]float64{4: 0, 6: (6 - 0.5*StandardGravity) / 2} {
		w := worldOf(t, `{"systems": {"rigid": {"friction": 0.5}}}`, `{"type": "spawn_box", "pos": [0, 0.05, 0], "half_extents": [0.2, 0.05, 0.2], "mass": 1}`)
		w.ticks(t, 60)
		w.send(t, "%s", lawOf("force", `"bodies"`, fmt.Sprintf(`"set": {"fx": %v}`, push)))
		w.ticks(t, 60)
		near(t, fmt.Sprint("travel under ", push, " N"), w.rigid.Bodies[0].Pos.X, want, 0.01)
	}
}

func TestFluxGivesItsEnergyToWaterOrToAllInTheCells(t *testing.T) {
	const scene = `{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [1, 0.3, 0.4]}, {"type": "spawn_sphere", "pos": [0.5, 0.12, 0.2], "radius": 0.1}, %s`
	for on, power := range map[string]string{`"fluid"`: "10*m", `"heat"`: "1000*volume/0.4"} {
		w := worldOf(t, `{"bounds": {"min": [0, 0, 0], "max": [1, 1, 0.4]}, "systems": {"fluid": {"h": 0.1}}}`, scene, lawOf("flux", on, `"set": {"power": "`+power+`"}`))
		w.ticks(t, 60)
		want := map[string]float64{`"fluid"`: 10 * float64(w.Totals().FluidMass), `"heat"`: 1000}[on]
		near(t, "joules from a law on "+on, float64(w.Totals().ThermalEnergy), want, 0.005*want)
	}
}

func TestConstraintHoldsCellsAtATemperatureAndALawReadsIt(t *testing.T) {
	w := worldOf(t, `{}`, `%s, %s, {"type": "add_law", "kind": "update", "on": "bodies", "set": {"m": "temperature_at([1.5, 2, 0]) - temperature_at([-1.5, 2, 0]) + 1"}}`,
		lawOf("constraint", `"heat"`, `"where": "px > 1", "set": {"temperature": 350}`), ball(num.V(0, 0.1, 0), ""))
	w.ticks(t, 2)
	near(t, "the difference that was read", w.rigid.Bodies[0].Mass, 350-293.15+1, 1e-6)
}

func TestConstraintKeepsABeadOnAWireAtItsSpeedAlongIt(t *testing.T) {
	w := worldOf(t, `{"container": false}`, `%s, %s`, ball(num.Vec3{}, ""), lawOf("constraint", `"bodies"`, `"set": {"pos": "let along = [0.6, -0.8, 0]; dot(pos, along)*along"}`))
	w.ticks(t, 60)
	near(t, "off g·sinθ·t²/2 down the wire", w.rigid.Bodies[0].Pos.Sub(num.V(0.6, -0.8, 0).Scale(0.8*StandardGravity/2)).Len(), 0, 1e-9)
	near(t, "off g·sinθ·t", w.rigid.Bodies[0].Vel.Sub(num.V(0.6, -0.8, 0).Scale(0.8*StandardGravity)).Len(), 0, 1e-9)
}

func TestEventFiresOnceEachTimeItsConditionTurnsTrue(t *testing.T) {
	w := worldOf(t, space, `%s, {"type": "add_law", "kind": "force", "on": "bodies", "set": {"fx": "-4*pi*pi*m*px"}}, %s`, ball(num.V(-1, 0, 0), ""),
		lawOf("event", `"bodies"`, `"where": "px > 0.5", "events": [{"type": "spawn_nbody", "pos": "$pos + [0, 1, 0]", "mass": "$time"}]`))
	w.ticks(t, 90) // it is inside the region
	twins := []*World{w, w.Clone(), throughJSON(t, w)}
	for _, twin := range twins {
		if twin.ticks(t, 90); len(twin.nbody.Masses) != 3 || twin.Hash() != w.Hash() {
			t.Fatalf("%d firings in 3 periods, and the hash %s against %s", len(twin.nbody.Masses), twin.Hash(), w.Hash())
		}
	}
	for i, m := range w.nbody.Masses {
		near(t, "when it fired", m.Mass, float64(i)+1.0/3, 1.01/60)
		near(t, "where", m.Pos.Y, 1, 0)
	}
}

func TestLawRestsWhileWhatItNamesIsGone(t *testing.T) {
	w := worldOf(t, `{}`, `%s, {"type": "add_law", "name": "trap", "kind": "event", "where": "body('a').pos.y < 1", "events": [{"type": "remove", "target": {"name": "a"}}]}`, ball(num.V(0, 2, 0), `, "name": "a"`))
	for range 2 {
		w.ticks(t, 60)
		notices := w.TakeNotices()
		if got := notices.All.List(); len(w.rigid.Bodies) != 0 || len(got) != 1 || !strings.Contains(got[0], `"trap" rests, because there is no body("a")`) || w.Laws()[0].Needs == "" {
			t.Fatalf("%d bodies, and the notices %q", len(w.rigid.Bodies), got)
		}
		w.send(t, "%s", ball(num.V(0, 2, 0), `, "name": "a"`))
	}
}

func TestWaterSetsAnEventOffOnce(t *testing.T) {
	w := worldOf(t, `{"systems": {"fluid": {"h": 0.1}}}`, `{"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.25}, %s`,
		lawOf("event", `"fluid"`, `"where": "py < 0.5", "events": [{"type": "heat_source", "pos": "$pos", "radius": 0.1, "power_watts": 1}]`))
	if w.ticks(t, 40); len(w.heat.Sources) != 1 || w.heat.Sources[0].Pos.Y < 0.4 {
		t.Errorf("the sources are %v", w.heat.Sources)
	}
}

func TestLawsRunByPriorityAndCanBeChangedAndRemoved(t *testing.T) {
	w := worldOf(t, space, `%s, %s, {"type": "add_law", "kind": "update", "on": "bodies", "priority": 1, "set": {"py": "py + 1"}}`,
		ball(num.Vec3{}, ""), lawOf("update", `"bodies"`, `"params": {"k": 10}, "set": {"py": "py*k", "pz": "py"}`))
	for _, step := range []struct {
		events string
		want   float64
	}{{"", 10}, {`{"type": "set_law", "target": {"name": "rule"}, "params": {"k": 2}}`, 22}, {`{"type": "remove", "target": {"name": "rule"}}`, 23}} {
		w.send(t, "%s", step.events)
		w.ticks(t, 1)
		near(t, "py", w.rigid.Bodies[0].Pos.Y, step.want, 0)
	}
	near(t, "pz, which saw the new py", w.rigid.Bodies[0].Pos.Z, 22, 0)
}

func TestRandomWalkSpreadsAsItShouldOnAnyThreads(t *testing.T) {
	const walkers, ticks = 20_000, 25
	w := worldOf(t, `{}`, `{"type": "define_component", "name": "P", "fields": {"x": "float"}}, {"type": "spawn_entities", "count": %d, "components": {"P": {}}}, %s`,
		walkers, lawOf("update", `["P"]`, `"set": {"p.x": "p.x + normal(0, 1)"}`))
	alone, reseeded := throughJSON(t, w), w.Clone()
	reseeded.send(t, `{"type": "set_law", "target": {"name": "rule"}, "seed": 1}`)
	for _, each := range []*World{w, alone, reseeded} {
		each.ticks(t, 1+ticks)
	}
	variance := 0.0
	for _, x := range column(t, w, "p__x") {
		variance += x * x / walkers
	}
	if near(t, "variance", variance, ticks, 0.04*ticks); alone.Hash() != w.Hash() || column(t, reseeded, "p__x")[0] == column(t, w, "p__x")[0] {
		t.Error("the draws must follow the seed and nothing else")
	}
}

func TestBadLawIsRefusedWithItsPlaceAndTheNames(t *testing.T) {
	w := worldOf(t, `{}`, `%s, {"type": "define_component", "name": "Car", "fields": {"speed": "float", "plate": "str"}}`, ball(num.V(0, 1, 0), `, "name": "ball"`))
	before := w.Hash()
	for text, parts := range map[string][]string{
		lawOf("force", `"bodies"`, `"set": {"fx": "-2 * vxx"}`):                                     {"events[0].set.fx", "column 6", `nearest is "vx"`, "px, py, pz", "vel"},
		lawOf("force", `"bodies"`, `"set": {"fx": "1 +\n* 2"}`):                                     {"line 2, column 1"},
		lawOf("force", `"bodies"`, `"set": {"vx": "1"}`):                                            {"force, fx, fy, fz, torque"},
		lawOf("force", `"bodies"`, `"set": {"fx": "vel"}`):                                          {"gives a vector of 3; it must give a number"},
		lawOf("force", `"bodies"`, `"where": "px", "set": {"fx": 1}`):                               {"must give a condition"},
		lawOf("force", `"bodies"`, `"set": {"fx": "`+strings.Repeat("-", 300)+`px"}`):               {"nested more than 256"},
		lawOf("force", `"bodies"`, `"set": {"fx": "`+strings.Repeat(" ", 9000)+`1"}`):               {"the limit is 8192"},
		lawOf("force", `"bodies"`, `"set": {"fx": "body('bal').mass"}`):                             {`nearest is "ball"`},
		lawOf("force", `"heat"`, `"set": {"fx": 1}`):                                                {"must be on one of"},
		lawOf("force", `"bodies"`, `"compiled": "magnus"`):                                          {`compiled law "magnus"`},
		lawOf("update", `"bodies"`, `"params": {"m": 1}, "set": {"m": 2}`):                          {"hides the column"},
		lawOf("update", `["Cart"]`, `"set": {"x": 1}`):                                              {`nearest is "Car"`},
		lawOf("update", `["Car"]`, `"set": {"car.speed": "car.plate"}`):                             {`no member "plate"`, "speed"},
		lawOf("event", `"bodies"`, `"set": {"m": 1}`):                                               {"where is missing"},
		lawOf("event", `"bodies"`, `"where": true, "events": [{"type": "spawn_nbody"}]`):            {"events[0].events[0].pos is missing"},
		lawOf("event", `"bodies"`, `"where": true, "events": [{"type": "set_gravity", "g": "$m"}]`): {"array of 3"},
	} {
		events, err := ParseEvents("[" + text + "]")
		if err == nil {
			_, err = w.Enqueue(events)
		}
		contains(t, err, parts...)
	}
	if check(t, w.Flush()); w.Hash() != before {
		t.Error("a refused law changed the world")
	}
}

func TestLawThatFailsHaltsItsWorldAndIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		lawOf("force", `"bodies"`, `"set": {"fy": "sqrt(-py)"}`):                      "fy would be NaN for the body with id 1",
		lawOf("update", `"bodies"`, `"where": "log(-1*m) > 0", "set": {"m": 1}`):      "where compared something that is NaN",
		lawOf("update", `"bodies"`, `"set": {"m": 0}`):                                "m would be 0",
		lawOf("flux", `"bodies"`, `"set": {"power": "-1e12"}`):                        "it must stay from 0",
		lawOf("constraint", `"bodies"`, `"set": {"quat": "[0, 0, 0, 0]"}`):            "quat would have length 0",
		lawOf("update", `["Car"]`, `"set": {"car.gear": "car.gear + 0.5"}`):           "car__gear would be 0.5 for entity 1; it must be a whole number",
		lawOf("update", `["Car"]`, `"set": {"car.gear": "entity(id + 1).car__gear"}`): "would be NaN",
	} {
		w := worldOf(t, `{}`, `%s, {"type": "define_component", "name": "Car", "fields": {"gear": "int"}}, {"type": "spawn_entities", "components": {"Car": {}}}`, ball(num.V(0, 1, 0), ""))
		w.ticks(t, 1)
		healthy := w.Clone()
		w.send(t, "%s", text)
		contains(t, w.Tick(), `the law "rule"`, want)
		if healthy.ticks(t, 1); !w.Halted() || w.Now() != 1 {
			t.Errorf("%s: halted is %v at tick %d", want, w.Halted(), w.Now())
		}
	}
}

func TestSteadyTickWithLawsAllocatesNothing(t *testing.T) {
	w := worldOf(t, space, `%s, %s, {"type": "define_component", "name": "P", "fields": {"x": "float"}}, {"type": "spawn_entities", "count": 50000, "components": {"P": {}}},
		{"type": "add_law", "kind": "update", "on": ["P"], "where": "id > 5", "set": {"p.x": "p.x + dt*uniform(0, 1)"}},
		{"type": "add_law", "kind": "constraint", "on": "bodies", "set": {"pz": 0}}, {"type": "add_law", "kind": "event", "on": "bodies", "where": "px > 9", "set": {"px": 0}}`,
		ball(num.V(1, 0, 0), ""), lawOf("force", `"bodies"`, `"set": {"force": "-pos"}`))
	w.run.Pool = nil
	w.ticks(t, 3)
	if allocations := testing.AllocsPerRun(1, func() { w.ticks(t, 10) }); allocations > 0 {
		t.Errorf("%v allocations in 10 ticks", allocations)
	}
}

func TestOwnMaterialSetsMassHeatAndBounce(t *testing.T) {
	w := worldOf(t, `{}`, `{"type": "define_material", "name": "Cork", "density": 240, "specific_heat": 2000, "restitution": 0}, %s`, ball(num.V(0, 1, 0), `, "material": "cork", "temperature": 294.15`))
	mass := 240 * 4.0 / 3 * math.Pi * 1e-3
	near(t, "joules", float64(w.Totals().ThermalEnergy), 2000*mass, 1e-6)
	w = throughJSON(t, w)
	w.ticks(t, 40)
	if near(t, "height", w.rigid.Bodies[0].Pos.Y, 0.1, 0.002); w.Shapes()[0].Material != "Cork" {
		t.Errorf("it is made of %s", w.Shapes()[0].Material)
	}
	_, _, err := w.Apply(eventsOf(t, `{"type": "define_material", "name": "cork", "density": 1}`))
	contains(t, err, "already defined")
}

func TestWrongParameterIsRefusedBeforeItIsQueued(t *testing.T) {
	w := worldOf(t, space, "%s", lawOf("force", `"bodies"`, `"params": {"k": 1}, "set": {"force": "-k*pos"}`))
	_, err := w.Enqueue(eventsOf(t, `{"type": "set_law", "target": {"name": "rule"}, "params": {"kk": 2}}`))
	contains(t, err, "events[0].params", "kk")
}

func TestForceLawThatBlowsUpIsNamed(t *testing.T) {
	w := worldOf(t, space, "%s, %s", ball(num.V(1, 0, 0), ""), lawOf("force", `"bodies"`, `"set": {"force": "-1e9*pos"}`))
	var err error
	for i := 0; i < 100 && err == nil; i++ {
		err = w.Tick()
	}
	contains(t, err, `the law "rule"`)
}

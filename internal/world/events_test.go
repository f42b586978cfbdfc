package world

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"worldsim/internal/num"
)

const weightless = `{"gravity": [0, 0, 0], "systems": {"nbody": {"enabled": true}}}`

func TestForceStaysWithItsBodyWhenAnotherIsRemoved(t *testing.T) {
	w := worldOf(t, weightless, `%s, %s, %s, {"type": "apply_force", "target": {"name": "c"}, "force": [2, 0, 0], "ticks": 30},
		{"type": "apply_force", "target": {"body": 0}, "force": [0, 9, 0], "ticks": 30}, {"type": "remove_body", "index": 0}`,
		ball(num.V(0, 1, 0), ""), ball(num.V(0, 2, 0), ""), ball(num.V(0, 3, 0), `, "name": "c", "mass": 1`))
	w.ticks(t, 40)
	if b := w.Bodies(); b[0].ID != 3 || b[0].Vel.Sub(num.V(1, 0, 0)).Len() > 1e-12 || b[1].Vel != (num.Vec3{}) {
		t.Errorf("the bodies are %+v", b)
	}
}

func TestRemovalRenumbersAsEachListShould(t *testing.T) {
	const mass, source = `{"type": "spawn_nbody", "pos": [0, 0, 0], "mass": 1}`, `{"type": "heat_source", "pos": [0, 1, 0], "radius": 1, "power_watts": 1}`
	w := worldOf(t, weightless, `%[1]s, %[1]s, %[1]s, %[2]s, %[2]s, %[2]s, %[2]s,
		{"type": "remove_nbody", "index": 0}, {"type": "remove_heat_source", "index": 0}, {"type": "remove", "target": {"id": 6}}`, mass, source)
	got := []uint64{w.nbody.Masses[0].ID, w.nbody.Masses[1].ID, w.heat.Sources[0].ID, w.heat.Sources[1].ID}
	if !slices.Equal(got, []uint64{3, 2, 5, 7}) || len(w.EventErrors()) > 0 {
		t.Errorf("the ids left are %v; errors %v", got, w.EventErrors())
	}
}

func TestFailuresAreRecordedAndLaterEventsStillRun(t *testing.T) {
	w := worldOf(t, `{"systems": {"fluid": {"enabled": false}, "rigid": {"max_bodies": 1}}}`,
		`{"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.3}, {"type": "spawn_nbody", "pos": [0, 0, 0], "mass": 1},
		 {"type": "apply_force", "target": {"body": 0}, "force": [1, 0, 0]}, {"type": "remove_body", "index": 0},
		 {"type": "set_body", "target": {"name": "x"}}, %[1]s, %[1]s`, ball(num.V(0, 1, 0), ""))
	errors := w.EventErrors()
	if log, _ := w.Log(); len(errors) != 6 || len(log) != 7 || len(w.Bodies()) != 1 || !strings.HasPrefix(errors[5], "tick 0: ") || !strings.Contains(errors[5], "max_bodies") {
		t.Errorf("the errors are %q", errors)
	}
	w.send(t, "%s", strings.Repeat(`{"type": "remove_body", "index": 9},`, 200)+`{"type": "remove_body", "index": 77}`)
	w.ticks(t, 1)
	if errors := w.EventErrors(); len(errors) != MaxEventErrors || !strings.Contains(errors[MaxEventErrors-1], "77") {
		t.Errorf("%d errors are kept", len(errors))
	}
}

func TestEventWaitsForItsTick(t *testing.T) {
	w := worldOf(t, weightless, "%s", ball(num.V(0, 1, 0), `, "tick": 3`))
	if w.ticks(t, 3); len(w.Bodies()) != 0 {
		t.Error("the ball came early")
	}
	if w.ticks(t, 1); len(w.Bodies()) != 1 {
		t.Error("the ball did not come")
	}
	if _, err := w.Enqueue(eventsOf(t, "%s, %s", ball(num.V(0, 2, 0), ""), ball(num.V(0, 3, 0), `, "tick": 3`))); err == nil || len(w.queue.waiting) > 0 {
		t.Errorf("a past tick gave %v and left %d events waiting", err, len(w.queue.waiting))
	}
}

func TestNamesAreUniqueAndFreedByRemovalOrExpiry(t *testing.T) {
	named := ball(num.V(0, 1, 0), `, "name": "a"`)
	w := worldOf(t, weightless, `%s, {"type": "heat_source", "name": "b", "pos": [0, 1, 0], "radius": 1, "power_watts": 1, "duration_ticks": 2}`, named)
	if _, err := w.Enqueue(eventsOf(t, "%s", named)); err == nil {
		t.Error("a name was given twice")
	}
	w.ticks(t, 2)
	ids := w.send(t, `{"type": "remove", "target": {"name": "a"}}, %s, %s`, named, ball(num.V(0, 2, 0), `, "name": "b"`))
	if w.ticks(t, 1); ids[0] != 0 || w.names.id("a") != ids[1] || w.names.id("b") != ids[2] {
		t.Errorf("ids %v, labels %v, errors %v", ids, w.names.labels, w.EventErrors())
	}
}

func TestRaisingTheTierRaisesCapacity(t *testing.T) {
	w := worldOf(t, `{"quality": "low"}`, `{"type": "spawn_fluid_box", "min": [-2, 0, -2], "max": [-1, 0.3, -1]}`)
	const more = `{"type": "spawn_fluid", "center": [1, %d, 1], "radius": 0.4}`
	w.send(t, more, 1)
	check(t, w.Flush())
	if notices := w.TakeNotices(); len(w.Particles()) != 4000 || !strings.Contains(fmt.Sprint(notices.All.List()), "left out") {
		t.Errorf("%d particles, warnings %v", len(w.Particles()), notices.All.List())
	}
	w.SetTier(Medium, true)
	w.send(t, more, 3)
	if check(t, w.Flush()); len(w.Particles()) < 6500 {
		t.Errorf("%d particles after raising the tier", len(w.Particles()))
	}
}

func TestGravityChangeWakesSleepers(t *testing.T) {
	w := worldOf(t, `{}`, "%s", ball(num.V(0, 0.1, 0), ""))
	if w.ticks(t, 120); w.Bodies()[0].Island == 0 {
		t.Fatal("the ball did not fall asleep")
	}
	w.send(t, `{"type": "set_gravity", "g": [0, 2, 0]}`)
	w.ticks(t, 60)
	near(t, "height", w.Bodies()[0].Pos.Y, 1.1, 0.02)
}

func TestPairCoefficients(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{{"", "", 0.6}, {`, "restitution": 0.1`, "", 0.1}, {`, "restitution": 0.1`, `, "restitution": 0.3`, 0.3}} {
		w := worldOf(t, weightless, "%s, %s", ball(num.V(0, 1, 0), `, "motion": "static"`+c.a), ball(num.V(0.5, 1, 0), `, "vel": [-2, 0, 0]`+c.b))
		w.ticks(t, 20)
		near(t, "restitution of"+c.a+" and"+c.b, w.Bodies()[1].Vel.X/2, c.want, 1e-9)
	}
	w := worldOf(t, `{}`, `{"type": "spawn_box", "half_extents": [2, 0.1, 2], "pos": [0, 0.1, 0], "motion": "static", "friction": 0.1},
		{"type": "spawn_box", "half_extents": [0.2, 0.05, 0.2], "pos": [-1.5, 0.25, 0], "vel": [2, 0, 0], "friction": 0.4}`)
	w.ticks(t, 30)
	near(t, "friction of 0.1 on 0.4", (2-w.Bodies()[1].Vel.X)/(0.5*StandardGravity), 0.2, 0.004)
}

func TestLongTicksAreRefusedOnlyByASystemInUse(t *testing.T) {
	for event, system := range map[string]string{
		ball(num.V(0, 1, 0), ""): "rigid", `{"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.1}`: "fluid",
		`{"type": "set_temperature", "min": [0, 0, 0], "max": [1, 1, 1], "kelvin": 300}`: "heat",
	} {
		w := worldOf(t, `{"dt": 86400, "systems": {"nbody": {"enabled": true}, "heat": {"alpha": 0.01}}}`, `{"type": "spawn_nbody", "pos": [0, 0, 0], "mass": 1, "vel": [1, 0, 0]}`)
		w.ticks(t, 2)
		near(t, "distance", w.PointMasses()[0].Pos.X, 2*86400, 1e-6)
		w.send(t, "%s", event)
		before := w.Hash()
		if err := w.Tick(); !strings.Contains(fmt.Sprint(err), "the "+system+" system") || w.Hash() != before || w.Halted() {
			t.Errorf("%s: got %v", system, err)
		}
	}
}

func TestLongTickBouncesLikeShortOnes(t *testing.T) {
	w := worldOf(t, `{"dt": 2}`, "%s", ball(num.V(0, 1.1, 0), `, "restitution": 1`))
	w.ticks(t, 1)
	since := 2 - 4*math.Sqrt(2/StandardGravity) // its second apex
	near(t, "height", w.Bodies()[0].Pos.Y, 1.1-StandardGravity*since*since/2, 1e-6)
}

func TestFailureHaltsTheWorldAndItsForks(t *testing.T) {
	for want, events := range map[string]string{
		"pairs of bodies": strings.Repeat(ball(num.V(0, 1, 0), "")+",", 800) + ball(num.V(0, 1, 0), ""),
		"fluid":           `{"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.2}, ` + ball(num.V(0, 1.3, 0), `, "vel": [1e6, 0, 0]`),
	} {
		w := worldOf(t, `{}`, "%s", events)
		if err := w.Tick(); !strings.Contains(fmt.Sprint(err), want) || !w.Halted() || w.Clone().Tick() == nil || len(w.EventErrors()) != 1 {
			t.Errorf("got %v, want a halt that names %s", err, want)
		}
	}
}

func TestCoolerStopsAtAbsoluteZeroAndSaysSo(t *testing.T) {
	w := worldOf(t, `{}`, `{"type": "heat_source", "pos": [0, 1, 0], "radius": 1, "power_watts": -1e15}`)
	w.ticks(t, 3)
	if notices := w.TakeNotices(); len(notices.All.List()) != 1 || slices.Min(w.heat.Kelvin) != 0 {
		t.Errorf("the coldest cell is %v; warnings %v", slices.Min(w.heat.Kelvin), notices.All.List())
	}
}

func TestAPointMassIsNotTakenForAMissingBody(t *testing.T) {
	w := worldOf(t, weightless, `{"type": "spawn_nbody", "name": "moon", "pos": [1, 1, 1], "mass": 1},
		{"type": "set_body", "target": {"name": "moon"}, "pos": [0, 0, 0]}`)
	if failures := w.EventErrors(); len(failures) != 1 || !strings.Contains(failures[0], "id 1 is a point mass") {
		t.Errorf("got %v", failures)
	}
}

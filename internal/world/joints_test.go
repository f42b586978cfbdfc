package world

import (
	"fmt"
	"strings"
	"testing"

	"worldsim/internal/num"
)

const inSpace = `{"gravity": [0, 0, 0], "container": false}`

func joint(kind, more string) string {
	return fmt.Sprintf(`{"type": "add_joint", "kind": %q, "a": {"body": 0}%s}`, kind, more)
}

func TestWrongJointIsRefusedByName(t *testing.T) {
	for event, want := range map[string]string{
		joint("revolute", `, "axis": [0, 0, 0]`): "events[0].axis is [0, 0, 0]", joint("prismatic", ""): "axis is missing",
		joint("weld", ""): "fixed, revolute", joint("fixed", `, "limits": [0, 1]`): "takes no limits", joint("distance", ""): "anchor is missing",
		joint("revolute", `, "axis": [1, 0, 0], "limits": [1, 0]`): "limits is [1 0]", joint("spherical", `, "motor": {"torque": 1}`): "takes none",
		joint("revolute", `, "axis": [1, 0, 0], "motor": {"torque": 1, "velocity": 1}`): "motor has 2 of",
		`{"type": "set_motor", "target": {"id": 1}}`:                                    "has 0 of", `{"type": "apply_impulse", "target": {"id": 1}}`: "impulse is missing",
		ball(num.Vec3{}, `, "ignore_groups": [32]`): "ignore_groups[0] is 32",
	} {
		if _, err := ParseEvents("[" + event + "]"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", event, err, want)
		}
	}
	for event, want := range map[string]string{
		joint("fixed", `, "b": {"name": "ghost"}`): `b: nothing is named "ghost"`, joint("fixed", `, "b": {"id": 1}`): "must differ",
		joint("distance", `, "anchor": [0, 0, 0]`): "no length", `{"type": "set_motor", "target": {"id": 1}, "torque": 1}`: "no joint has id 1",
		joint("fixed", "") + `, {"type": "set_motor", "target": {"id": 2}, "torque": 1}`: "no axis",
	} {
		if failures := worldOf(t, inSpace, "%s, %s", ball(num.Vec3{}, ""), event).EventErrors(); len(failures) != 1 || !strings.Contains(failures[0], want) {
			t.Errorf("%s: got %v, want %s", event, failures, want)
		}
	}
}

func TestMotorCanBeSetAndItsJointGoesWithItsBody(t *testing.T) {
	hinge := joint("revolute", `, "name": "hinge", "b": {"body": 1}, "axis": [0, 2, 0], "motor": {"velocity": 3, "max_torque": 500}`)
	w := worldOf(t, inSpace, "%s, %s, %s", ball(num.Vec3{}, ""), ball(num.V(0, 0.1, 0), ""), hinge)
	w.ticks(t, 180)
	near(t, "the angle, past a whole turn", float64(w.Joints()[0].Position), 9, 0.01)
	near(t, "the spin of one of two equal bodies", w.Bodies()[0].Spin.Y, 1.5, 1e-6)
	w.send(t, `{"type": "set_motor", "target": {"name": "hinge"}, "position": -1}`)
	w.ticks(t, 90)
	near(t, "the angle of a servo", float64(w.Joints()[0].Position), -1, 1e-4)
	if restored := throughJSON(t, w); restored.Hash() != w.Hash() || restored.Joints()[0].Name != "hinge" {
		t.Error("a snapshot lost the joint")
	}
	w.send(t, `{"type": "remove_body", "index": 1}, %s`, ball(num.V(1, 0, 0), `, "name": "hinge"`))
	if w.ticks(t, 1); len(w.Joints()) != 0 || len(w.EventErrors()) != 0 {
		t.Errorf("%v, %v", w.Joints(), w.EventErrors())
	}
}

func TestFiltersLetBodiesPass(t *testing.T) {
	for filter, speed := range map[string]float64{`"group": 3`: 0.2, `"ignore_groups": [1]`: 0.2, `"ignore_groups": [1, 2]`: 1} {
		w := worldOf(t, inSpace, "%s, %s", ball(num.V(-0.5, 0, 0), `, "vel": [1, 0, 0], `+filter), ball(num.Vec3{}, `, "group": 2`))
		w.ticks(t, 60)
		near(t, filter, w.Bodies()[0].Vel.X, speed, 1e-9)
	}
}

func TestForceAndImpulseAtAPoint(t *testing.T) {
	w := worldOf(t, inSpace, `{"type": "spawn_sphere", "radius": 0.5, "mass": 10, "pos": [5, 0, 0], "quat": [0, 1, 0, 1]},
		{"type": "apply_impulse", "target": {"body": 0}, "impulse": [0, 0.01, 0], "at": [5.5, 0, 0]},
		{"type": "apply_force", "target": {"body": 0}, "force": [0, 0.6, 0], "at": [5.5, 0, 0], "torque": [0, 0, 0.3], "ticks": 2}`)
	w = throughJSON(t, w)
	w.ticks(t, 3)
	near(t, "speed", w.Bodies()[0].Vel.Y, 0.003, 1e-12)
	near(t, "spin", w.Bodies()[0].Spin.Z, 0.025, 1e-6)
}

func TestTetheredFloatPullsWithItsBuoyancy(t *testing.T) {
	w := worldOf(t, `{"bounds": {"min": [-0.35, 0, -0.35], "max": [0.35, 1, 0.35]}, "systems": {"fluid": {"h": 0.065}}}`,
		`{"type": "spawn_sphere", "radius": 0.14, "density": 300, "pos": [0, 0.3, 0]}, %s, {"type": "spawn_fluid_box", "min": [-0.35, 0, -0.35], "max": [0.35, 0.6, 0.35]}`,
		joint("distance", `, "anchor": [0, 0, 0]`))
	w.ticks(t, 90)
	pull := 0.0
	for range 60 {
		w.ticks(t, 1)
		pull -= float64(w.Joints()[0].Force[1]) / 60
	}
	near(t, "the tether's pull against ρVg − mg", pull/(700*w.Bodies()[0].Shape.Volume()*StandardGravity), 1, 0.15)
}

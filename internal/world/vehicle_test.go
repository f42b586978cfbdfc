package world

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

const (
	carPark = `{"dt": 0.02, "gravity": [0, -9.81, 0], "bounds": {"min": [-300, 0, -300], "max": [300, 20, 300]}}`
	lap     = `, "checkpoints": [{"pos": [0, 0, 30]}, {"pos": [30, 0, 50]}, {"pos": [45, 0, 10]}], "finish": {"pos": [0, 0, 0]}`
)

func carOf(t failer, fields string) *World {
	t.Helper()
	return worldOf(t, carPark, `{"type": "spawn_vehicle", "name": "car", "pos": [0, 0.502, 0]%s}`, fields)
}

func (w *World) hold(t failer, keys ...string) {
	t.Helper()
	fields := ""
	for _, key := range keys {
		fields += fmt.Sprintf(`, %q: true`, key)
	}
	w.send(t, `{"type": "set_controls", "target": {"name": "car"}%s}`, fields)
}

// chase steers for the next gate, for one tick.
func (w *World) chase(t failer) {
	car := w.Vehicles()[0]
	to := car.Quaternion.Inverse().Apply(car.NextPosition.Sub(car.Position))
	turn := math.Atan2(to.X, to.Z)
	w.send(t, `{"type": "set_controls", "target": {"name": "car"}, "up": %t, "left": %t, "right": %t}`, car.SpeedKMH < 35, turn > 0.1, turn < -0.1)
	w.ticks(t, 1)
}

func TestACarSagsByItsWeightOverItsSprings(t *testing.T) {
	for _, c := range []struct{ mass, stiffness float64 }{{800, 20000}, {1500, 90000}, {300, 6000}} {
		w := carOf(t, fmt.Sprintf(`, "mass": %g, "stiffness": %g`, c.mass, c.stiffness))
		w.ticks(t, 250)
		car, want := w.Vehicles()[0], c.mass*9.81/(4*c.stiffness)
		t.Log("sag", 0.6-car.Position.Y, want)
		near(t, "the body's sag", 0.6-car.Position.Y, want, 0.01*want)
		for _, wheel := range car.Wheels {
			near(t, "a spring's sag", 0.3-wheel.SuspensionLength, want, 0.01*want)
		}
	}
}

func TestACarBrakesInTheDistanceThatFrictionAllows(t *testing.T) {
	for _, c := range []struct{ speed, friction float64 }{{30, 1.1}, {20, 0.4}, {10, 0.8}} {
		w := carOf(t, fmt.Sprintf(`, "drag": 0, "vel": [0, 0, %g], "tyre_friction": %g`, c.speed, c.friction))
		w.hold(t, "up", "down")
		if w.ticks(t, 10); w.Vehicles()[0].Wheels[2].Grip >= 1 {
			t.Error("a locked wheel reports no skid")
		}
		w.ticks(t, 400)
		car, want := w.Vehicles()[0], c.speed*c.speed/(2*c.friction*9.81)
		t.Log("braking", car.Position.Z, want)
		near(t, "the distance", car.Position.Z, want, 0.02*want)
		near(t, "the speed", car.SpeedKMH, 0, 0.01)
	}
}

func TestASlowCarTurnsOnAckermannsCircle(t *testing.T) {
	for key, steering := range map[string]float64{"left": 0.5, "right": -0.25} {
		w := carOf(t, fmt.Sprintf(`, "drag": 50, "engine_force": 200, "vel": [0, 0, 2], "max_steering": %g`, math.Abs(steering)))
		w.hold(t, "up", key)
		w.ticks(t, 50)
		low, high := math.Inf(1), math.Inf(-1)
		for range 2200 {
			w.ticks(t, 1)
			b := &w.Bodies()[0]
			x := b.Pos.Add(b.Rot.Apply(num.V(0, 0, -1.3))).X // of the rear axle
			low, high = min(low, x), max(high, x)
		}
		want := 2.6 / math.Tan(steering)
		t.Log("radius", (high-low)/2, math.Abs(want))
		near(t, "the radius, positive to the left", math.Copysign((high-low)/2, high+low), want, 0.02*math.Abs(want))
	}
}

func TestWheelsPushBackOnWhatTheyRollOn(t *testing.T) {
	w := worldOf(t, carPark, `{"type": "spawn_vehicle", "name": "car", "pos": [0, 0.902, 0], "drag": 0},
		{"type": "spawn_box", "pos": [0, 0.2, 0], "half_extents": [4, 0.2, 12], "mass": 2000, "friction": 0}`)
	w.ticks(t, 50)
	w.hold(t, "up")
	w.ticks(t, 50)
	near(t, "the car's speed after 5000 N for 1 s", w.Bodies()[0].Vel.Z, 5000.0/800, 0.15)
	near(t, "the raft's", w.Bodies()[1].Vel.Z, -5000.0/2000, 0.06)
}

func TestALapReplaysForksAndReopensToOneHash(t *testing.T) {
	w := carOf(t, lap)
	for range 300 {
		w.chase(t)
	}
	copies := map[string]*World{"fork": w.Clone(), "document": throughJSON(t, w), "checkpoint": throughCheckpoint(t, w), "replay": carOf(t, lap)}
	for w.Now() < 1200 {
		w.chase(t)
	}
	if car := w.Vehicles()[0]; !car.Finished || car.NextCheckpoint != 3 || !car.NextIsFinish || *car.FinishTime < 10 || *car.FinishTime >= car.Time {
		t.Fatalf("the lap ended as %s", encode(t, car))
	}
	log, _ := w.Log()
	for name, c := range copies {
		for _, command := range log[1+c.Now():] {
			c.send(t, "%s", encode(t, command.Event))
			c.ticks(t, 1)
		}
		if c.Hash() != w.Hash() {
			t.Errorf("the %s has the hash %s, want %s", name, c.Hash(), w.Hash())
		}
	}
}

func TestResetGoesToTheLastCheckpointOnceForEachPress(t *testing.T) {
	w := carOf(t, lap)
	w.hold(t, "up")
	w.ticks(t, 50)
	w.hold(t, "up", "reset")
	if w.ticks(t, 1); w.Vehicles()[0].SpeedKMH < 20 {
		t.Error("a reset before the first checkpoint stopped the car")
	}
	w.hold(t, "up")
	w.ticks(t, 200)
	w.hold(t, "reset")
	w.ticks(t, 1)
	near(t, "the way to the checkpoint", w.Bodies()[0].Pos.Sub(num.V(0, 0.6, 30)).Len(), 0, 0.01)
	near(t, "the speed", w.Vehicles()[0].SpeedKMH, 0, 0.01)
	w.hold(t, "up", "reset")
	w.ticks(t, 100)
	vel := w.Bodies()[0].Vel
	near(t, "the heading to the next", vel.X/vel.Z, 30.0/20, 0.02)
	near(t, "the speed with reset still held", vel.Len(), 2*5000.0/800, 0.6)
}

func TestTyresNeverAddEnergyWithoutTheEngine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		vx, vz := rapid.Float64Range(-20, 20).Draw(t, "vx"), rapid.Float64Range(-20, 20).Draw(t, "vz")
		w := carOf(t, fmt.Sprintf(`, "engine_force": 0, "drag": 0, "vel": [%g, 0, %g]`, vx, vz))
		for range 4 {
			w.hold(t, rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"up", "right", "down", "left"}), 0, 4, rapid.ID).Draw(t, "keys")...)
			if w.ticks(t, 15); w.Bodies()[0].Vel.Len() > math.Hypot(vx, vz)+0.02 {
				t.Fatalf("it sped up to %v", w.Bodies()[0].Vel)
			}
		}
	})
}

func TestRemovingACarLeavesTheOthersTheirCourses(t *testing.T) {
	w := carOf(t, lap)
	w.send(t, `{"type": "spawn_vehicle", "pos": [9, 1, 0], "finish": {"pos": [9, 0, 70]}}, {"type": "remove", "target": {"name": "car"}}`)
	w.ticks(t, 2)
	if cars := throughJSON(t, w).Vehicles(); len(cars) != 1 || *cars[0].NextPosition != num.V(9, 0, 70) {
		t.Errorf("it has %s", encode(t, cars))
	}
	document := w.Document()
	document["rigid"] = New(DefaultConfig(), nil).Document()["rigid"]
	if _, err := w.Load(&input.Reader{}, parse(t, encode(t, document))); err == nil || !strings.Contains(err.Error(), "vehicles: row 0") {
		t.Errorf("a car with no chassis gave %v", err)
	}
}

func TestABadVehicleIsRefusedByItsField(t *testing.T) {
	for fields, want := range map[string]string{
		`"wheelbase": 0`: "wheelbase", `"checkpoints": [{"pos": [0, 0, 9]}]`: "finish", `"mass": 0.01`: "stiffness 20000",
		`"finish": {"pos": [0, 0, 9], "radius": -1}`: "finish.radius", `"material": "cheese"`: "cheese",
	} {
		if _, err := ParseEvents(`[{"type": "spawn_vehicle", "pos": [0, 1, 0], ` + fields + `}]`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", fields, err)
		}
	}
}

func TestACarDiffersFromItsBareChassis(t *testing.T) {
	car := carOf(t, "")
	bare := car.Clone()
	bare.removeCar(car.Bodies()[0].ID)
	for _, d := range []*Difference{Differ(car, bare), Differ(bare, car)} {
		if d == nil || d.Column != "vehicles.n" {
			t.Errorf("the difference is %v", d)
		}
	}
}

func TestACarReportsItsWheelsItsBrakeLightAndWhatItHits(t *testing.T) {
	w := carOf(t, `, "drag": 0, "vel": [0, 0, 3]`)
	w.ticks(t, 10)
	car := w.Vehicles()[0]
	if near(t, "a wheel's turn", car.Wheels[0].Turn, 3*w.DT()/0.3, 1e-4); car.BrakeLight || len(car.Collisions) > 0 {
		t.Errorf("a car that coasts is %+v", car)
	}
	w.hold(t, "up", "down")
	w.ticks(t, 200)
	w.send(t, `{"type": "spawn_sphere", "radius": 0.2, "mass": 10, "pos": %v}`, w.Vehicles()[0].Position.Add(num.V(0, 0.45, 0)))
	w.ticks(t, 200)
	if car = w.Vehicles()[0]; !car.BrakeLight || len(car.Collisions) != 1 {
		t.Fatalf("a car that brakes under a ball is %+v", car)
	}
	near(t, "the ball's weight", car.Collisions[0], 98.1, 1)
}

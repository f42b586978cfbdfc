package world

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
)

// The tank is at one end, so that bodies at the other stay dry and fall asleep.
const historyConfig = `{"bounds": {"min": [0, 0, 0], "max": [3, 1.5, 0.8]}, "quality": "low",
	"systems": {"fluid": {"h": 0.15, "max_particles": 250}, "heat": {"res": [6, 5, 4], "alpha": 0.001, "walls": {"-y": {"h": 900}}}, "nbody": {"enabled": true, "gravity": "tree"}}}`

const historyScene = `{"type": "spawn_box", "half_extents": [0.1, 0.75, 0.4], "pos": [1.5, 0.75, 0.4], "motion": "static"},
	{"type": "spawn_box", "half_extents": [0.1, 0.1, 0.1], "pos": [2.7, 0.1, 0.4], "name": "sleeper"}`

func randomEvent(rng *num.RNG, tick uint64) string {
	pos, small := rng.InCube(0.3).Mul(num.V(4, 1, 1)).Add(num.V(1.5, 0.5, 0.4)), rng.InCube(1)
	wet, index := pos.With(0, rng.Uniform(0.3, 1)), rng.Uint64()%5
	choices := []string{
		fmt.Sprintf(`"spawn_sphere", "radius": %v, "pos": %v, "vel": %v, "material": "wood"`, rng.Uniform(0.05, 0.28), pos, small),
		fmt.Sprintf(`"spawn_capsule", "radius": 0.1, "pos": %v, "angvel": %v, "name": "n%d"`, pos, small, rng.Uint64()),
		fmt.Sprintf(`"spawn_box", "half_extents": [0.2, 0.1, 0.25], "pos": %v, "density": %v, "friction": 0.8`, pos, rng.Uniform(300, 9000)),
		fmt.Sprintf(`"spawn_box", "half_extents": [0.1, 0.1, 0.1], "pos": %v, "vel": %v, "motion": "kinematic"`, pos, small.Scale(0.2)),
		fmt.Sprintf(`"spawn_cylinder", "radius": 0.12, "half_height": 0.1, "pos": %v, "angvel": %v, "material": "wood"`, pos, small),
		fmt.Sprintf(`"spawn_hull", "points": [[0, 0, 0], [0.3, 0, 0], [0, 0.2, 0], [0, 0, 0.25], %v], "pos": %v`, small.Scale(0.2), pos),
		fmt.Sprintf(`"spawn_compound", "pos": %v, "parts": [{"kind": "sphere", "radius": 0.1, "pos": %v},
			{"kind": "hull", "points": [[0, 0, 0], [0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2]], "quat": [1, 2, 3, 4]}]`, pos, small.Scale(0.1)),
		fmt.Sprintf(`"spawn_mesh", "obj": "v -3 0 -3\nv 3 0 -3\nv 3 1 3\nv -3 0 3\nf 1 2 3 4", "scale": 0.1, "pos": %v`, pos.With(1, 0.1)),
		fmt.Sprintf(`"spawn_fluid", "center": %v, "radius": %v, "temperature": 330`, wet, rng.Uniform(0.2, 0.6)),
		fmt.Sprintf(`"spawn_fluid_box", "min": [0, 0, 0], "max": [1.4, %v, 0.8]`, rng.Uniform(0.1, 0.7)),
		fmt.Sprintf(`"spawn_nbody", "pos": %v, "mass": 1e9`, pos),
		fmt.Sprintf(`"heat_source", "pos": %v, "radius": 0.3, "power_watts": 1e5, "duration_ticks": %d, "name": "h%d"`, wet, index*7, rng.Uint64()),
		fmt.Sprintf(`"set_temperature", "min": [0, 0, 0], "max": %v, "kelvin": 310`, pos),
		fmt.Sprintf(`"apply_force", "target": {"body": %d}, "force": %v, "ticks": 25`, index, small.Scale(300)),
		fmt.Sprintf(`"set_body", "target": {"id": %d}, "vel": %v`, index+1, small),
		fmt.Sprintf(`"add_joint", "kind": "revolute", "a": {"body": %d}, "b": {"body": 1}, "axis": %v, "limits": [-0.3, 1], "motor": {"velocity": 1, "max_force": 9}`, index, small),
		fmt.Sprintf(`"add_joint", "kind": "distance", "a": {"body": %d}, "anchor": %v, "spring": {"stiffness": 900}`, index, pos),
		fmt.Sprintf(`"apply_impulse", "target": {"body": %d}, "impulse": %v, "at": %v`, index, small, pos),
		fmt.Sprintf(`"apply_force", "target": {"body": %d}, "torque": %v, "ticks": 9`, index, small),
		fmt.Sprintf(`"add_emitter", "pos": %v, "radius": 0.15, "flow": 0.05, "direction": %v, "temperature": 320`, wet, small),
		fmt.Sprintf(`"add_drain", "pos": %v, "radius": 0.3, "flow": 0.1`, wet.With(1, 0.1)),
		fmt.Sprintf(`"set_source", "target": {"id": %d}, "flow": 0.02`, index+3),
		fmt.Sprintf(`"freeze_flow", "frozen": %v`, index%2 == 0),
		fmt.Sprintf(`"set_body", "target": {"body": %d}, "temperature": 500`, index),
		fmt.Sprintf(`"spawn_galaxy", "pos": %v, "radius": 1, "stars": 9, "mass": 1e8, "core_mass": 1e9`, pos),
		fmt.Sprintf(`"set_gravity", "g": %v`, small.Add(num.V(0, -9, 0))),
		fmt.Sprintf(`"set_quality", "quality": "high", "lock": %v`, index%2 == 0),
		fmt.Sprintf(`"remove_body", "index": %d`, index+2),
		fmt.Sprintf(`"remove_nbody", "index": %d`, index%2),
		fmt.Sprintf(`"remove_heat_source", "index": %d`, index%2),
	}
	event := `{"type": ` + choices[rng.Uint64()%uint64(len(choices))]
	if rng.Uint64()%4 == 0 {
		event += fmt.Sprintf(`, "tick": %d`, tick+rng.Uint64()%30)
	}
	return event + "}"
}

// One world never stops. A second is replaced, at random ticks, by its own fork or by its own
// snapshot passed through JSON. A third is replayed from the log. All must keep the same hash.
func TestForksSnapshotsAndReplayContinueToTheSameHash(t *testing.T) {
	var met struct{ contact, water, sleeper, force, queue, geometry int }
	rapid.Check(t, func(t *rapid.T) {
		rng := num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		steady, interrupted := worldOf(t, historyConfig, historyScene), worldOf(t, historyConfig, historyScene)
		for steady.tick < 90 {
			for range rng.Uint64() % 3 {
				event := randomEvent(&rng, steady.tick)
				steady.send(t, "%s", event)
				interrupted.send(t, "%s", event)
			}
			switch rng.Uint64() % 4 {
			case 0:
				interrupted = interrupted.Clone()
			case 1:
				interrupted = throughJSON(t, interrupted)
				interrupted.run.Pool = fastPool
				count(&met.contact, interrupted.Document()["rigid"].(Document)["contacts"].(Document)["n"].(int) > 4)
				count(&met.geometry, steady.geometryBytes() > 0)
				count(&met.water, len(steady.Particles()) > 0)
				count(&met.sleeper, steady.Bodies()[1].Island != 0)
				count(&met.force, len(steady.rigid.Forces) > 0)
				count(&met.queue, len(steady.queue.waiting) > 0)
			case 2: // reading must change nothing
				interrupted.ProbeWater(num.V(0.5, 0.2, 0.4))
				interrupted.Temperatures()
			}
			ticks := int(rng.Uint64() % 12)
			steady.ticks(t, ticks)
			interrupted.ticks(t, ticks)
			if steady.Hash() != interrupted.Hash() {
				t.Fatalf("the hashes part at tick %d", steady.tick)
			}
		}
		log, _ := interrupted.Log()
		replayed, err := Replay(configOf(t, historyConfig), log, steady.tick, fastPool)
		if check(t, err); replayed.Hash() != steady.Hash() {
			t.Fatal("the replay ends at another hash")
		}
	})
	if min(met.contact, met.water, met.sleeper, met.force, met.queue, met.geometry) == 0 {
		t.Errorf("some kind of state was never in a snapshot: %+v", met)
	}
	t.Logf("snapshots that held each kind of state: %+v", met)
}

func count(counter *int, happened bool) {
	if happened {
		*counter++
	}
}

func TestHashIgnoresPacingAndTheQueue(t *testing.T) {
	w := worldOf(t, `{"auto_start": false}`, "%s", ball(num.V(0, 1, 0), ""))
	other := worldOf(t, `{}`, "%s", ball(num.V(0, 1, 0), ""))
	other.Pacing = Pacing{Rate: 3, BudgetMS: 100, Backlog: 0.01, Locked: true}
	other.send(t, "%s", ball(num.V(0, 2, 0), `, "tick": 50`))
	if w.Hash() != other.Hash() {
		t.Error("pacing or the queue changed the hash")
	}
}

func TestHashSeesEverySettingThatMatters(t *testing.T) {
	seen := map[string]string{}
	for _, config := range []string{
		``, `"seed": 1`, `"dt": 0.01`, `"container": false`, `"gravity": [0, 0, 1]`, `"quality": "low"`, `"bounds": {"min": [0, 0, 0], "max": [1, 1, 1]}`,
		`"systems": {"rigid": {"restitution": 0}}`, `"systems": {"rigid": {"friction": 0}}`, `"systems": {"rigid": {"substeps": 3}}`,
		`"systems": {"rigid": {"sleep": false}}`, `"systems": {"rigid": {"max_bodies": 3}}`, `"systems": {"fluid": {"enabled": false}}`,
		`"systems": {"fluid": {"h": 0.1}}`, `"systems": {"fluid": {"rho0": 9}}`, `"systems": {"fluid": {"c": 9}}`, `"systems": {"fluid": {"visc_alpha": 1}}`,
		`"systems": {"fluid": {"max_particles": 3}}`, `"systems": {"heat": {"enabled": false}}`, `"systems": {"heat": {"res": [4, 4, 4]}}`,
		`"systems": {"heat": {"alpha": 0.001}}`, `"systems": {"heat": {"volumetric_capacity": 2000}}`,
		`"systems": {"nbody": {"enabled": true}}`, `"systems": {"nbody": {"softening": 1}}`, `"systems": {"nbody": {"G": 1}}`,
		`"systems": {"nbody": {"gravity": "tree"}}`, `"systems": {"nbody": {"integrator": "fourth_order"}}`, `"systems": {"fluid": {"frozen": true}}`,
		`"systems": {"heat": {"walls": {"-x": {"kelvin": 300}}}}`, `"systems": {"heat": {"walls": {"+x": {"kelvin": 300}}}}`, `"systems": {"heat": {"walls": {"+x": {"h": 5}}}}`,
	} {
		w := worldOf(t, "{"+config+"}", "")
		if other, taken := seen[w.Hash()]; taken {
			t.Errorf("{%s} and {%s} have one hash", config, other)
		}
		seen[w.Hash()] = config
		if echoed := worldOf(t, encode(t, w.Config()), ""); echoed.Hash() != w.Hash() {
			t.Errorf("the echo of {%s} gives another world", config)
		}
	}
}

func TestLogIsBoundedAndSharedSafely(t *testing.T) {
	w := worldOf(t, `{}`, "")
	var early *World
	for i := range 2 * MaxLog {
		if w.SetTier(Tier(i%3), false); i == 4 {
			early = w.Clone()
			early.SetTier(Low, true)
		}
	}
	if log, forgotten := w.Log(); len(log) != MaxLog || forgotten != MaxLog {
		t.Errorf("the log has %d commands and forgot %d", len(log), forgotten)
	}
	if log, _ := early.Log(); len(log) != 6 || !log[5].Event.(*setQuality).Lock {
		t.Errorf("the fork's log is %s", encode(t, log))
	}
}

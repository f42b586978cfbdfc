package world

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

func packed(values ...float64) (column F64) {
	for _, x := range values {
		column = binary.LittleEndian.AppendUint64(column, math.Float64bits(x))
	}
	return column
}

// oldDocument has only the keys that WorldSim 0.1 writes.
func oldDocument() Document {
	motion := func(y float64, more Document) Document {
		more["n"], more["py"] = 1, packed(y)
		for _, name := range []string{"px", "pz", "vx", "vy", "vz"} {
			more[name] = packed(0)
		}
		return more
	}
	cells := make([]float64, 4*4*200)
	for i := range cells {
		cells[i] = 300
	}
	rng := []string{"0000000000000001", "0000000000000002", "0000000000000003", "0000000000000004"}
	return Document{
		"version": 1, "tick": 30, "time": 0.5, "seed": 1.8446744073709552e19, "seed_hex": "ffffffffffffffff", "rng_state_hex": rng, "rng_state": rng,
		"config": Document{"quality": "low", "systems": Document{"nbody": Document{"enabled": true}}},
		"rigid":  motion(2, Document{"r": packed(0.1), "m": packed(3), "mat_id": U8{3}}),
		"fluid":  motion(1, Document{}), "nbody": motion(3, Document{"m": packed(5)}),
		"heat":          Document{"nx": 4, "ny": 4, "nz": 200, "t": packed(cells...)},
		"heat_sources":  []Document{{"pos": []int{0, 1, 0}, "radius": 1, "power_w": 10, "ttl": 5}},
		"active_forces": []Document{{"body": 0, "force": []int{3, 0, 0}, "remaining": 6}},
		"replay_log":    []Document{{"tick": 0, "event": Document{"type": "set_gravity", "g": []int{0, -9, 0}}}},
		"paused":        true, "rate": 2, "pending_steps": 0, "scheduler_accum": 0, "qos_effective": "low", "qos_locked": false, "qos_budget_ms": 15,
	}
}

func TestDocumentOfWorldSim01Loads(t *testing.T) {
	var r input.Reader
	used := worldOf(t, `{}`, "%s", ball(num.V(1, 1, 1), `, "name": "stale"`))
	w, err := used.Load(&r, parse(t, encode(t, oldDocument())))
	check(t, err)
	if s := w.Status(); r.Warnings.List() != nil || s.Tick != 30 || !s.Paused || s.Rate != 2 || s.Config.Seed != math.MaxUint64 || w.names.id("stale") != 0 {
		t.Fatalf("%+v %v", s, r.Warnings.List())
	}
	w.ticks(t, 10)
	near(t, "the ball's speed from its force", w.Bodies()[0].Vel.X, 0.1, 1e-9)
	near(t, "the temperature", w.Temperature(num.V(0, 3.9, 0)), 300, 1e-6)
	if log, _ := w.Log(); len(log) != 1 || len(w.heat.Sources) != 0 || throughJSON(t, w).Hash() != w.Hash() {
		t.Error("the log, the source or a second snapshot is wrong")
	}
}

func TestSectionLeftOutKeepsItsContents(t *testing.T) {
	document := oldDocument()
	delete(document, "rigid")
	w, err := worldOf(t, `{}`, "%s", ball(num.V(1, 1, 1), `, "name": "kept"`)).Load(&input.Reader{}, parse(t, encode(t, document)))
	if check(t, err); w.Bodies()[0].Pos != num.V(1, 1, 1) || w.names.id("kept") != w.Bodies()[0].ID {
		t.Errorf("the bodies are %+v", w.Bodies())
	}
}

func TestBrokenDocumentIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		path  string
		value any
		want  string
	}{
		{"version", 2, "version is 2"}, {"tick", nil, "tick is missing"}, {"rng_state_hex", []string{"0", "0", "0", "0"}, "all zeros"},
		{"seed_hex", "xyz", "seed_hex"}, {"config.dt", -1, "config.dt is -1"}, {"rigid.px", packed(1, 2), "rigid.px has 16 bytes"},
		{"rigid.px", "!", "base64"}, {"rigid.m", nil, "rigid.m is missing"}, {"rigid.vy", packed(math.NaN()), "rigid.vy has NaN"},
		{"rigid.m", packed(0), "m is 0"}, {"rigid.r", packed(-1), "not a solid"}, {"rigid.mat_id", U8{99}, "mat_id 99"},
		{"rigid.shape", U8{9}, "not a solid"}, {"rigid.qw", packed(3), "quaternion"}, {"rigid.n", 1e9, "at most 8192"},
		{"rigid.contacts", Document{"n": 1, "body": packed(5)}, "rigid.contacts: row 0"}, {"fluid.px", packed(1e30), "particle 0"},
		{"fluid.coarsening", Document{"n": 1, "h": packed(0)}, "coarsening"}, {"heat.nx", 256, "heat"}, {"nbody.m", packed(-1), "mass 0"},
		{"queue", 7, "queue is 7"}, {"replay_log", "x", "replay_log is"}, {"qos_locked", "banana", "banana"}, {"rigid.m", packed(1e308), "m is 1e+308"},
		{"rigid.temperature", packed(1e200), "temperature is 1e+200"}, {"rigid.temperature", packed(-1), "temperature is -1"},
		{"tick", 9e15, "tick is 9000000000000000"}, {"last_id", 9e15, "next_id would be 9000"}, {"replay_log_forgotten", 9e15, "replay_log_forgotten makes"},
		{"queue", []Document{{"event": Document{"type": "nope"}}}, "queue[0]"},
		{"names", Document{"n": 2, "id": packed(1, 2), "name": []string{"a", "a"}}, "used twice"},
	} {
		document := oldDocument()
		if section, key, nested := strings.Cut(c.path, "."); nested {
			document[section].(Document)[key] = c.value
		} else {
			document[section] = c.value
		}
		w := worldOf(t, `{}`, "%s", ball(num.V(1, 1, 1), ""))
		before := encode(t, w.Document())
		if _, err := w.Load(&input.Reader{}, parse(t, encode(t, document))); !strings.Contains(fmt.Sprint(err), c.want) || encode(t, w.Document()) != before {
			t.Errorf("%s = %v: got %v, want %q and no change", c.path, c.value, err, c.want)
		}
	}
}

func TestWhatIsKeptYieldsItsID(t *testing.T) {
	document := worldOf(t, `{}`, "%s", ball(num.V(1, 1, 1), "")).Document()
	delete(document, "heat_sources")
	var r input.Reader
	w, err := worldOf(t, `{}`, `{"type": "heat_source", "pos": [0, 1, 0], "radius": 1, "power_watts": 1}`).Load(&r, parse(t, encode(t, document)))
	if check(t, err); w.Bodies()[0].ID != 1 || w.heat.Sources[0].ID != 2 || len(r.Warnings.List()) != 1 {
		t.Errorf("body %d, source %d, %v", w.Bodies()[0].ID, w.heat.Sources[0].ID, r.Warnings.List())
	}
}

func TestUsedIDsAreInTheHash(t *testing.T) {
	used := worldOf(t, `{}`, `%s, {"type": "remove_body", "index": 0}`, ball(num.V(1, 1, 1), ""))
	if used.Hash() == worldOf(t, `{}`, "").Hash() || throughJSON(t, used).Hash() != used.Hash() {
		t.Error("worlds whose next spawns get different ids must differ in hash, and a snapshot must keep that")
	}
}

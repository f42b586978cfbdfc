package validate

import (
	"encoding/json"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// determinism sets the machine's fastest path against one thread on the portable path, and
// against a replay of the log.
func determinism(t *trial) {
	const config = `{"seed": 2026, "quality": "low", "systems": {"fluid": {"h": 0.15}, "heat": {"enabled": false}}}`
	const events = `{"type": "spawn_sphere", "radius": 0.15, "pos": [0, 2, 0], "vel": [1, 0, 0]}, {"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.42}`
	fast, portable := t.world(config, events), (&trial{}).world(config, events)
	start := fast.Hash()
	run(fast, 70)
	run(portable, 70)
	log, _ := fast.Log()
	t.holds("two runs and a replay agree after 70 ticks",
		sameTickAndHash(fast, portable), sameTickAndHash(fast, must(world.Replay(parseConfig(config), log, 70, t.pool))), fast.Hash() != start)
}

func (t *trial) throughJSON(w *world.World) *world.World {
	document := must(input.Parse(must(json.Marshal(w.Document()))))
	return must(world.New(world.DefaultConfig(), t.pool).Load(&input.Reader{}, document))
}

func snapshot(t *trial) {
	const ball = `{"type": "spawn_sphere", "material": "rubber", "radius": 0.12, "pos": [0.5, 2, 0]}`
	const crowd = ball + `, {"type": "spawn_fluid", "center": [0.5, 1, 0], "radius": 0.4}, {"type": "spawn_box", "half_extents": [0.1, 0.1, 0.1], "pos": [-1.8, 0.1, -1.8]},
		{"type": "apply_force", "target": {"body": 0}, "force": [5, 0, 0], "ticks": 90}`
	for _, scene := range []struct{ name, events string }{{"a ball", ball}, {"splash and sleeper", crowd}} {
		w := t.world(`{"seed": 777, "quality": "low", "systems": {"fluid": {"h": 0.12}, "heat": {"enabled": false}}}`, "%s", scene.events)
		run(w, 60)
		restored := t.throughJSON(w)
		atOnce := sameTickAndHash(w, restored)
		run(w, 60)
		run(restored, 60)
		t.holds("restored and original agree, "+scene.name, atOnce, sameTickAndHash(w, restored))
	}
}

func fork(t *trial) {
	parent := t.world(`{"seed": 12345, "quality": "low"}`, "")
	run(parent, 30)
	child := parent.Clone()
	atOnce := sameTickAndHash(parent, child)
	apply(child, `{"type": "spawn_sphere", "material": "wood", "radius": 0.1, "pos": [0, 3, 0]}`)
	run(parent, 30)
	run(child, 30)
	t.holds("equal at the fork, and apart after the child's ball", atOnce, parent.Hash() != child.Hash(), len(parent.Bodies()) == 0, len(child.Bodies()) == 1)
}

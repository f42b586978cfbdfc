package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	worldsPerRound = 4 // one, its fork, and a batch of two
	mostVisitors   = 12
	mostStreams    = 4
	envSlots       = 16

	balls = `{"type": "spawn_sphere", "name": "ball", "pos": [0, 1, 0], "radius": 0.1, "restitution": 1},
		{"type": "spawn_box", "pos": [1, 1, 0], "half_extents": [0.1, 0.1, 0.1]}`
	water = `{"type": "spawn_fluid", "center": [-1, 0.2, 0], "radius": 0.08}`
	// heater makes each checkpoint large, so that a resident soon keeps all that --retain allows.
	heater = `{"type": "heat_source", "pos": [0, 2, 0], "radius": 1, "power_watts": 1}`
	kick   = `{"type": "set_body", "target": {"name": "ball"}, "vel": [%d, 3, 0]}`
	task   = `{"scene": "{}", "action_low": [0], "action_high": [1], "randomize": {"n": "0"}, "actions": {"n": "n + action + 1"},
		"observations": ["n"], "terminated": "n > 2"}`
)

// load is what comes and goes. Each list has a most, so all that the server should hold is bounded.
type load struct {
	*client
	rng *rand.Rand

	residents []string // last the whole run, and are of each kind
	visitors  []string
	envs      []string
	streams   []func()

	rounds, streamCount int
}

func newLoad(c *client) *load {
	l := &load{client: c, rng: rand.New(rand.NewPCG(1, 1))}
	for kind := range 4 {
		l.residents = append(l.residents, l.newWorld(kind&1 == 0, kind&2 == 0, "", balls+","+heater))
	}
	l.fillReplies()
	return l
}

// fillReplies fills the 64 MiB that the server keeps of replies, with some as large as those that will take their place.
func (l *load) fillReplies() {
	world := "/v1/worlds/" + l.create("POST /v1/worlds", `{"auto_start": false, "config": {"durable": false}}`)
	for kept := 0; kept < 64<<20 && l.err == nil; {
		kept += len(l.do("POST "+world+"/step", `{"include_fields": true}`))
	}
	l.do("DELETE "+world, "")
}

func (l *load) newWorld(isDurable, isRunning bool, systems, events string) string {
	world := "/v1/worlds/" + l.create("POST /v1/worlds", fmt.Sprintf(
		`{"auto_start": %t, "config": {"durable": %t, "history": {"keep_ticks": 600}, "systems": {%s}}}`, isRunning, isDurable, systems))
	l.do("POST "+world+"/step", `{"ticks": 3, "events": [`+events+`]}`)
	return world
}

func (l *load) round() {
	l.rounds++
	l.useResidents()
	l.turnVisitors()
	l.turnStreams()
	l.turnEnvs()
	l.useBatch()
}

func (l *load) isOneIn(n int) bool { return l.rng.IntN(n) == 0 }

func (l *load) anyOf(list ...string) string { return list[l.rng.IntN(len(list))] }

func (l *load) useResidents() {
	for _, world := range l.residents {
		l.do("POST "+world+"/step", `{"ticks": 5, "include_fields": true, "events": [`+fmt.Sprintf(kick, l.rng.IntN(5)-2)+`]}`)
	}
	world := l.anyOf(l.residents...)
	snapshot := l.create("POST "+world+"/snapshots", "")
	l.do("GET "+world+l.anyOf("/history/bodies", "/history/totals?format=arrow", "/export", "/log?limit=10", "/image.png?width=32&height=32", "/snapshots/"+snapshot), "")
	if l.isOneIn(8) {
		l.do("POST "+world+"/restore", `{"snapshot_id": "`+snapshot+`"}`)
	}
	l.do("DELETE "+world+"/snapshots/"+snapshot, "")
}

func (l *load) turnVisitors() {
	systems, events := "", balls
	if l.isOneIn(8) {
		events += "," + water
	} else if l.isOneIn(4) {
		systems = `"grid": {"width": 64, "height": 64}`
	}
	world := l.newWorld(l.isOneIn(2), l.isOneIn(4), systems, events)
	l.do("POST "+world+"/snapshots", "")
	l.do("GET "+world+"/state?at_tick=2", "")
	if l.isOneIn(4) {
		l.abandon("POST "+world+"/step", `{"ticks": 10000}`)
	}
	fork := "/v1/worlds/" + l.create("POST "+l.anyOf(world, l.anyOf(l.residents...))+"/fork", "")
	l.do("POST "+fork+"/control", `{"action": "`+l.anyOf("pause", "pause", "step", "resume")+`"}`)
	l.do("POST "+fork+"/rollouts", `{"rollouts": [{}, {}], "ticks": 2}`)
	l.visitors = l.deleteOldest(append(l.visitors, world, fork), mostVisitors)
}

// turnStreams lets some streams outlive their worlds.
func (l *load) turnStreams() {
	world := l.anyOf(l.anyOf(l.residents...), l.anyOf(l.visitors...))
	l.streams = append(l.streams, l.openStream(world, l.anyOf("", "format=sse", "format=binary"), l.isOneIn(2)))
	l.streamCount++
	l.endStreams(mostStreams)
}

func (l *load) endStreams(keep int) {
	for ; len(l.streams) > keep; l.streams = l.streams[1:] {
		l.streams[0]()
	}
}

func (l *load) turnEnvs() {
	env := "/v1/envs/" + l.create("POST /v1/envs", fmt.Sprintf(`{"count": %d, "task": %s}`, envSlots, task))
	l.do("POST "+env+"/reset", "")
	l.envs = l.deleteOldest(append(l.envs, env), 4)
	for _, env := range l.envs {
		l.do("POST "+env+"/step", strings.Repeat("\x00", 4*envSlots))
	}
}

func (l *load) useBatch() {
	prefix := fmt.Sprint("batch", l.rounds)
	l.do("POST /v1/batch/create", `{"count": 2, "name_prefix": "`+prefix+`"}`)
	l.do("POST /v1/batch/step", fmt.Sprintf(`{"ids": ["%s-0000", "%[1]s-0001"], "ticks_per_world": 1}`, prefix))
	l.deleteOldest([]string{"/v1/worlds/" + prefix + "-0000", "/v1/worlds/" + prefix + "-0001"}, 0)
}

func (l *load) deleteOldest(paths []string, keep int) []string {
	for ; len(paths) > keep; paths = paths[1:] {
		l.do("DELETE "+paths[0], "")
	}
	return paths
}

func (l *load) clear() {
	l.endStreams(0)
	for _, paths := range [][]string{l.residents, l.visitors, l.envs} {
		l.deleteOldest(paths, 0)
	}
}

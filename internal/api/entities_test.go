package api

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"worldsim/internal/access"
	"worldsim/internal/world"
)

const position = `{"type": "define_component", "name": "Position", "fields": {"x": "float", "y": {"type": "float", "default": 7}}}`

func (c *client) apply(w, format string, args ...any) reply {
	c.Helper()
	return c.ok("POST "+w+"/events", `{"now": true, "events": [`+fmt.Sprintf(format, args...)+`]}`)
}

func (c *client) stageHash(w string) string {
	c.Helper()
	line, _, _ := strings.Cut(c.ok("POST "+w+"/entities/stage", `{"priority": 5}`).text, "\n")
	_, hash, _ := strings.Cut(line, `"hash":"`)
	return hash[:16]
}

// outputOf sets every x to a value, ahead of the laws.
func outputOf(hash string, rows int, x float64) string {
	return fmt.Sprintf(`{"hash": %q, "outputs": [{"priority": 5, "archetype": ["Position"], "rows": %d, "columns": {"position__x": {"attached": %d}}}]}`+"\n%s",
		hash, rows, 8*rows, strings.Repeat(string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(x))), rows))
}

func TestOutputsAreLoggedSoThatThePastNeedsNoProcessor(t *testing.T) {
	for _, rows := range []int{3, world.Large / 8} {
		for _, config := range []string{`{"history": {}}`, `{"history": {}, "durable": false}`} {
			d := serveDurably(t)
			w := d.create(config)
			d.apply(w, `%s, {"type": "spawn_entities", "count": %d, "components": {"Position": {}}},
				{"type": "add_law", "kind": "update", "on": ["Position"], "set": {"position.y": "position.y + position.x"}}`, position, rows)
			l := timeline{path: w, hashes: []string{d.ok("GET "+w+"/state?at_tick=0", "").str("hash"), d.ok("POST "+w+"/step", "").str("state.hash")}}
			for x := range 4 {
				l.hashes = append(l.hashes, d.ok("POST "+w+"/entities/commit", outputOf(d.stageHash(w), rows, float64(x+1))).str("state.hash"))
			}
			if !strings.Contains(config, "durable") {
				d.restart(true)
			}
			l.check(d.client)
			l.replay(d.client)
			if got := csvColumn(d.ok("GET "+w+"/history/entities?format=csv&ids=2", ""), 4); !slices.Equal(got, []string{"7.0", "8.0", "10.0", "13.0", "17.0"}) {
				t.Errorf("y of %d rows went %v", rows, got)
			}
			d.ok("POST "+w+"/restore", `{"at_tick": 3}`)
			d.expect(d.ok("POST "+w+"/step", ""), "state.tick=4")
			d.expect(d.ok("GET "+w+"/entities?ids=2", ""), "tables.0.columns.position__y.0=12")
			if log := d.ok("GET "+w+"/log", ""); len(log.text) > 4000 || !strings.Contains(log.text, "output from processors") {
				t.Errorf("the log is %.2000s", log.text)
			}
		}
	}
}

func TestFailedStepOrEventsLeaveTheWorldAsItWas(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{"history": {}}`)
	d.apply(w, `%s, {"type": "spawn_entities", "components": {"Position": {}}}, {"type": "add_law", "name": "root", "kind": "update", "on": ["Position"], "set": {"position.y": "sqrt(position.y - 5)"}}`, position)
	d.ok("POST "+w+"/step", "")
	stale := d.stageHash(w)
	d.apply(w, `{"type": "update_entities", "ids": 1, "components": {"Position": {"x": 2}}}`)
	before := d.ok("GET "+w, "").text + d.ok("GET "+w+"/log", "").text
	failed := d.do("POST "+w+"/step", `{"ticks": 5, "atomic": true}`)
	if d.refused(failed, 409, world.TickFailed); !strings.Contains(failed.str("error.message"), `tick 2: the law "root": position__y would be NaN for entity 1`) {
		t.Error(failed.text)
	}
	d.refused(d.do("POST "+w+"/entities/commit", outputOf(stale, 1, 0)), 409, world.Moved)
	d.refused(d.do("POST "+w+"/entities/commit", outputOf(d.stageHash(w), 2, 0)), 409, world.TickFailed)
	d.refused(d.do("POST "+w+"/entities/commit", outputOf(d.stageHash(w), 1, 0)+"x"), 400, "bad_request")
	d.refused(d.do("POST "+w+"/events", `{"now": true, "events": [{"type": "spawn_entities"}, `+ball+`, {"type": "despawn_entities", "ids": 9}]}`), 400, "unknown_entity")
	if after := d.ok("GET "+w, "").text + d.ok("GET "+w+"/log", "").text; after != before {
		t.Errorf("it was\n%s\nand is\n%s", before, after)
	}
	d.expect(d.apply(w, `{"type": "spawn_entities"}`), "created.0=2")

	other := d.ok("POST "+w+"/fork", "").str("id")
	d.refused(d.do("POST "+w+"/step", `{"ticks": 5}`), 409, world.Halted)
	d.restart(true)
	d.refused(d.do("POST "+w+"/step", ""), 409, world.Halted)
	d.ok("POST /v1/worlds/"+other+"/step", "")
}

func TestHistoryOfEntitiesJoinsArchetypesAndKeepsTextAsText(t *testing.T) {
	c := serve(t)
	w := c.create(`{"history": {}}`)
	c.apply(w, `%s, {"type": "define_component", "name": "Tag", "fields": {"text": "str", "marks": "list[int]", "on": "bool"}}, {"type": "spawn_entities", "components": {"Position": {"x": "Infinity"}}},
		{"type": "spawn_entities", "components": {"Tag": {"text": "=1+1", "marks": [9007199254740993, -1], "on": true}}}`, position)
	c.ok("POST "+w+"/step", "")
	c.apply(w, `{"type": "despawn_entities", "ids": 2}`)
	c.ok("POST "+w+"/step", "")
	const header = "tick,time,entity_id,"
	for query, want := range map[string]string{
		"&to=1":           header + "position__x,position__y,tag__text,tag__marks,tag__on\n1,T,1,+Inf,7.0,,,\n1,T,2,,,'=1+1,\"[9007199254740993,-1]\",true\n",
		"&components=Tag": header + "tag__text,tag__marks,tag__on\n1,T,2,'=1+1,\"[9007199254740993,-1]\",true\n",
	} {
		if got := strings.ReplaceAll(c.ok("GET "+w+"/history/entities?format=csv"+query, "").text, "0.016666666666666666", "T"); got != want {
			t.Errorf("%s gives\n%s", query, got)
		}
	}
	c.expect(c.ok("GET "+w+"/entities?at_tick=1&components=tag", ""), "tables.0.n=1 tables.0.columns.tag__text.0==1+1")
	c.expect(c.ok("GET "+w+"/components", ""), "archetypes.0.components.0=Position recorded.1.0=Tag components.0.fields.y.default=7")
	c.refused(c.do("GET "+w+"/history/entities?components=Tog", ""), 400, "unknown_component")
	c.refused(c.do("GET "+w+"/history/bodies?ids=1", ""), 400, "bad_request")
}

func TestArchiveClaimAndLineageOutliveTheProcess(t *testing.T) {
	d := serveDurably(t)
	const w, child = "/v1/worlds/mine", "/v1/worlds/child"
	d.ok("POST /v1/worlds", `{"id": "mine", "auto_start": false, "config": {"history": {}}}`)
	d.refused(d.do("POST /v1/worlds", `{"id": "mine"}`), 409, "id_taken")
	d.refused(d.do("POST /v1/worlds", `{"id": "a/b"}`), 400, "bad_request")
	d.ok("POST "+w+"/step", `{"ticks": 4}`, writerHeader, "old", noteHeader, "caf%C3%A9")
	d.ok("POST "+w+"/fork", `{"id": "child", "at_tick": 3}`)
	d.ok("POST "+w+"/control", `{"action": "archive"}`)
	d.ok("POST "+child+"/control", `{"action": "claim"}`, writerHeader, "new")
	d.restart(true)
	d.refused(d.do("POST "+w+"/step", ""), 409, "world_archived")
	d.refused(d.do("POST "+child+"/step", "", writerHeader, "old"), 409, "locked_out")
	d.ok("POST "+child+"/step", "", writerHeader, "new")
	d.expect(d.ok("GET "+w+"/log?noted=true", ""), "entries.0.payload.note=café entries.0.action=step")
	d.expect(d.ok("GET "+w, ""), "archived=true tick=4")
	grandchild := d.ok("POST "+child+"/fork", "").str("id")
	d.expect(d.ok("GET /v1/worlds/"+grandchild+"/components", ""), "lineage.0.id=mine lineage.0.up_to_tick=3 lineage.1.id=child lineage.1.up_to_tick=4")
	d.ok("DELETE "+w, "")
}

func TestPlayerMaySpawnButNotLegislate(t *testing.T) {
	g := serveGuarded(t)
	admin, player := g.with(access.Admin), g.with(access.Player)
	const drag = `{"type": "add_law", "name": "drag", "kind": "force", "on": "bodies", "params": {"k": 0.5}, "set": {"fx": "-k*vx"}}`
	w := admin.create(`{}`)
	admin.apply(w, drag)
	player.apply(w, `%s, {"type": "spawn_entities", "components": {"Position": {}}}`, position)
	for _, event := range []string{drag, `{"type": "remove", "target": {"name": "drag"}}`, `{"type": "remove_components", "ids": 1, "components": ["Position"]}`} {
		g.refused(player.do("POST "+w+"/events", "["+event+"]"), 403, "forbidden")
	}
	g.expect(player.ok("GET "+w+"/laws", ""), "laws.0.name=drag laws.0.set.fx=-k*vx laws.0.params.k=0.5 laws.0.cost")
}

func TestOwnMaterialServesLaterRequestsAndTheScene(t *testing.T) {
	d := serveDurably(t)
	const box = `{"type": "spawn_box", "pos": [0, 1, 0], "half_extents": [0.5, 0.5, 0.5], "material": "foam"}`
	w := d.create(`{}`)
	d.refused(d.do("POST "+w+"/events", "["+box+"]"), 400, "bad_events")
	d.ok("POST "+w+"/events", `[{"type": "define_material", "name": "foam", "density": 30}]`)
	d.ok("POST "+w+"/step?strict=true", `{"events": [`+box+`, {"type": "add_law", "kind": "force", "on": "bodies", "set": {"fy": "100 - vy"}}]}`)
	d.restart(true)
	again := "/v1/worlds/" + d.ok("POST /v1/worlds/from-wdl?strict=true", fmt.Sprintf(`{"auto_start": false, "wdl": %q}`, d.ok("GET "+w+"/scene", "").str("wdl"))).str("id")
	if r := d.ok("POST "+again+"/step", ""); !slices.Equal(r.column("observation.bodies.m"), []float64{30}) || r.number("state.laws") != 1 {
		t.Errorf("the scene gives %.500s", r.text)
	}
	d.ok("GET "+w+"/image.png?width=32&height=32", "")
}

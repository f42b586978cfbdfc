package api

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image/png"
	"strconv"
	"strings"
	"testing"

	"worldsim/internal/sim/grid"
)

const glider = `{"type": "load_pattern", "text": "bo$2bo$3o!"}`

func gridOf(format string, args ...any) string {
	return `{"systems": {"grid": {` + fmt.Sprintf(format, args...) + `}}}`
}

func (c *client) now(w string, events ...string) reply {
	c.Helper()
	return c.do("POST "+w+"/events", `{"now": true, "events": [`+strings.Join(events, ",")+`]}`)
}

func (c *client) says(r reply, want string) {
	c.Helper()
	if said := r.str("warnings") + r.str("error.message"); !strings.Contains(said, want) {
		c.Errorf("want %q, got %d %.400s", want, r.status, r.text)
	}
}

func TestAGliderThroughEveryRoute(t *testing.T) {
	c := serve(t)
	w := c.create(`{"history": {"tables": ["grid", "census"]}, "systems": {"grid": {"width": 12, "height": 10, "init": "empty"}}}`)
	c.ok("POST "+w+"/step", `{"ticks": 4, "events": [`+glider+`]}`)
	window := c.ok("GET "+w+"/grid?row=5&col=6&rows=3&cols=3", "")
	c.expect(window, "width=12 height=10 channels=1 population=5 mass=5 tick=4 rule=game_of_life")
	cells := make([]float32, 9)
	if _, err := binary.Decode(window.bytes("cells"), binary.LittleEndian, cells); err != nil || fmt.Sprint(cells) != "[0 1 0 0 0 1 1 1 1]" {
		t.Errorf("one row down and one column right, the cells are %v: %v", cells, err)
	}
	if picture, err := png.Decode(strings.NewReader(c.ok("GET "+w+"/grid.png", "").text)); err != nil || picture.Bounds().Dx() != 12 || fmt.Sprint(picture.At(7, 5)) != "{0 255 0 255}" {
		t.Errorf("the picture is wrong: %v", err)
	}
	if rows := c.ok("GET "+w+"/history/grid?format=csv&from=4", "").text; !strings.Contains(rows, "row,col,channel,value") || strings.Count(rows, "\n") != 6 {
		t.Error(rows)
	}
	c.expect(c.ok("POST "+w+"/rollouts", `{"rollouts": [{}], "ticks": 9, "measure": {"n": "grid.population"}}`), "results.0.measures.n=5")

	file, copied := c.ok("GET "+w+"/grid.rle", "").text, c.create(`{}`)
	c.expect(c.now(copied, fmt.Sprintf(`{"type": "load_pattern", "replace": true, "text": %q}`, file)), "accepted=1")
	if again := c.ok("GET "+copied+"/grid.rle", "").text; again != file || !strings.Contains(file, "B3/S23:T12,10") {
		t.Errorf("%s came back as %s", file, again)
	}
	if frame := c.ok("GET "+w+"/frame?row=2&stride=2&cols=500", "").text; !strings.Contains(frame, `"window":{"row":2,"col":0,"rows":8,"cols":12,"stride":2}`) {
		t.Errorf("%q", frame)
	}
}

func TestKilledWorkersChangeNoBit(t *testing.T) {
	c := serve(t)
	for _, rule := range grid.Catalogue() {
		config := gridOf(`"rule": %q, "width": 67, "height": 151, "workers": 7`, rule.Name)
		w, calm := c.create(config), c.create(strings.Replace(config, `"workers": 7`, `"workers": 1`, 1))
		const turn = `{"ticks": 3, "events": [{"type": "paint_grid", "row": 70, "col": 3, "radius": 9}]}`
		for workers := 6; workers > 3; workers-- {
			c.ok("POST "+w+"/step", turn)
			hash := c.ok("POST "+calm+"/step", turn).str("state.hash")
			c.expect(c.ok("POST "+w+"/grid/workers", `{"action": "kill", "worker": 2}`), fmt.Sprintf("killed=2 workers=%d hash=%s", workers, hash))
		}
		c.expect(c.ok("POST "+w+"/grid/workers", `{"action": "heal"}`), "workers=5")
		c.expect(c.ok("POST "+w+"/step", turn), "state.hash="+c.ok("POST "+calm+"/step", turn).str("state.hash"))
		c.says(c.do("POST "+calm+"/grid/workers", `{"action": "kill"}`), "the last cannot be killed")
	}
}

func TestAScarIsZerosAndParametersOutlastChanges(t *testing.T) {
	c := serve(t)
	w := c.create(gridOf(`"rule": "gray_scott", "width": 8, "height": 10, "workers": 3, "preset": "coral", "params": {"dt": 0.5}`))
	c.ok("POST "+w+"/grid/workers", `{"action": "kill", "worker": 1, "scar": true}`)
	for rows, isScar := range map[string]bool{"row=4&rows=3": true, "row=3&rows=1": false, "row=7&rows=1": false} {
		if cells := c.ok("GET "+w+"/grid?"+rows, "").bytes("cells"); (strings.Trim(string(cells), "\x00") == "") != isScar {
			t.Errorf("%s: %v", rows, cells)
		}
	}
	c.now(w, `{"type": "set_grid_workers", "workers": 5}`, `{"type": "set_grid_params", "params": {"kill_rate": 0.06}}`, `{"type": "reset_grid"}`)
	c.expect(c.ok("GET "+w, ""), "config.systems.grid.workers=5 config.systems.grid.params.dt=0.5 config.systems.grid.params.feed_rate=0.0545 config.systems.grid.params.kill_rate=0.06")
	c.says(c.now(w, `{"type": "reset_grid", "rule": "lenia", "height": 30}`), "was 5, and is now 2")
}

func TestAGridOutlivesACrashAndHasAPast(t *testing.T) {
	d := serveDurably(t)
	own := `{"channels": ["a", "b"], "init": {"a": "uniform(0, 1)"}, "convolutions": {"u": {"radius": 2, "normalize": true}}, "set": {"a": "u", "b": "a*uniform(0, 1)"}}`
	for _, rule := range []string{`"B36/S23"`, `"lenia"`, own} {
		w := d.create(gridOf(`"rule": %s, "width": 523, "height": 511, "workers": 2`, rule))
		early := d.ok("POST "+w+"/step", `{"ticks": 2}`).str("state.hash")
		d.ok("POST "+w+"/step", `{"events": [`+glider+`, {"type": "paint_grid", "row": 0, "col": 0, "tick": 4}]}`)
		d.ok("POST "+w+"/grid/workers", `{"action": "kill", "scar": true}`)
		future := d.ok("POST "+w+"/rollouts", `{"rollouts": [{}], "ticks": 3}`).str("results.0.hash")
		document := d.ok("GET "+w+"/snapshots/"+d.ok("POST "+w+"/snapshots", "").str("snapshot_id"), "").text
		imported := "/v1/worlds/" + d.ok("POST /v1/worlds/import", d.ok("GET "+w+"/export", "").text).str("id")
		restored := d.create(`{}`)
		d.ok("POST "+restored+"/restore", "{"+document[strings.Index(document, `"snapshot":`):])
		d.restart(true)
		for _, each := range []string{w, imported, restored} {
			d.expect(d.ok("POST "+each+"/step", `{"ticks": 3}`), "state.hash="+future)
		}
		d.expect(d.ok("GET "+w+"/grid?at_tick=2&rows=1", ""), "hash="+early)
	}
}

func TestPatternsBringTheirRulesAndSaySo(t *testing.T) {
	c := serve(t)
	w := c.create(gridOf(`"width": 40, "height": 30, "init": "empty"`))
	load := func(text, more string) reply {
		return c.now(w, fmt.Sprintf(`{"type": "load_pattern", "text": %q%s}`, text, more))
	}
	const highLife, creature = "x = 3, y = 1, rule = 23/36:T9,9\n3o!", `{"code": "a", "params": {"R": 5, "T": 4, "b": "1,1/2", "m": 0.2, "s": 0.03, "kn": 1, "gn": 1}, "cells": "pA2o!"}`
	c.says(load(highLife, `, "keep_rule": true`), "is for the rule B36/S23, and the grid keeps game_of_life")
	c.says(load(highLife, `, "at": [0, 0]`), "is now B36/S23")
	c.expect(c.ok("GET "+w+"/grid", ""), "rule=B36/S23 width=40 population=6")
	c.says(load(creature, ""), "needs a grid of lenia")
	c.says(load("50o!", ""), "the pattern is 50 × 1 cells, and the grid only 40 × 30")
	c.expect(load(creature, `, "replace": true`), "accepted=1")
	c.expect(c.ok("GET "+w+"/grid", ""), "rule=lenia width=40 population=2 params.R=5 params.mu=0.2 params.b.1=0.5")
	c.expect(load(highLife, `, "replace": true`), "accepted=1")
	c.expect(c.ok("GET "+w+"/grid", ""), "rule=B36/S23 width=9 population=3")
}

func TestWrongGridRequestsChangeNothing(t *testing.T) {
	c := serveWith(t, func(s *Server) { s.host.MaxMemory = 250e6 })
	w, bare := c.create(gridOf(`"width": 8, "height": 8`)), c.create(`{}`)
	hash := c.ok("GET "+w, "").str("hash")
	for event, want := range map[string]string{
		`"load_pattern", "text": "x = 210515, y = 183739\no!"`: "claims 210515", `"load_pattern", "text": "o!", "at": [8, 0]`: "events[1].at",
		`"paint_grid", "row": 8, "col": 0`: "from 0 to 7", `"paint_grid", "row": 0, "col": 0, "value": 0.5`: "0 or 1", `"paint_grid", "row": 0, "col": 0, "channel": 1`: "channel",
		`"set_grid_workers", "workers": 9`: "thinner than its halo", `"set_grid_workers", "workers": 1, "scar": [5, 4]`: "scar", `"set_grid_cells", "cells": "AAAA"`: "3 bytes",
		`"set_grid_params", "params": {"mu": 1}`: "mu", `"reset_grid", "rule": "lenia"`: "at least 13",
	} {
		r := c.do("POST "+w+"/step", `{"events": [`+glider+`, {"type": `+event+`}]}`)
		c.refused(r, 400, "bad_events")
		c.says(r, want)
	}
	c.expect(c.ok("GET "+w, ""), "hash="+hash)
	c.refused(c.do("GET "+w+"/grid?row=4&rows=5", ""), 400, "bad_request")
	c.refused(c.do("GET "+bare+"/grid", ""), 400, "no_grid")
	c.refused(c.now(bare, glider), 400, "no_grid")
	c.expect(c.ok("POST "+bare+"/step", `{"events": [{"type": "reset_grid", "width": 5, "height": 5, "init": "empty"}, `+glider+`]}`), "applied=2")
	c.refused(c.do("POST /v1/worlds", `{"config": `+gridOf(`"width": 32768, "height": 32768`)+`}`), 503, "out_of_memory")
	c.refused(c.do("POST /v1/batch/create", `{"count": 4096, "config": `+gridOf(`"rule": "lenia"`)+`}`), 503, "out_of_memory")
	c.refused(c.do("POST /v1/worlds", `{"config": {"history": {"tables": ["grid"]}, "systems": {"grid": {"width": 9000}}}}`), 400, "limit_exceeded")
	c.says(c.do("POST /v1/worlds", `{"config": `+gridOf(`"rule": {"channels": ["a"], "halo": 1, "init": {"a": "sqrt(col - 1)"}}`)+`}`), "row 0, column 0")

	spoilt := c.create(gridOf(`"width": 4, "height": 4, "rule": {"name": "mine", "channels": ["a"], "set": {"a": "a/a"}}`))
	c.says(c.do("POST "+spoilt+"/step", ""), `the grid's rule "mine"`)
}

func TestAClientStepsItsOwnRule(t *testing.T) {
	c := serve(t)
	w := c.create(gridOf(`"width": 2, "height": 1, "rule": {"channels": ["a"], "halo": 1}`))
	c.ok("POST "+w+"/control", `{"action": "resume", "ticks": 1}`)
	packed, _ := binary.Append(nil, binary.LittleEndian, []float32{0.25, 0.5})
	step, _ := json.Marshal(map[string]any{"if_hash": c.ok("GET "+w, "").str("hash"), "events": []any{map[string]string{"type": "set_grid_cells", "cells": base64.StdEncoding.EncodeToString(packed)}}})
	c.expect(c.ok("POST "+w+"/step", string(step)), "state.tick=1 state.paused=true")
	c.refused(c.do("POST "+w+"/step", string(step)), 409, "world_moved")
	c.expect(c.ok("GET "+w+"/grid", ""), "tick=1 mass=0.75")
}

func TestPlayStopsAtItsLimit(t *testing.T) {
	c := serve(t)
	w := c.create(`{"dt": 0.001, "systems": {"grid": {"width": 16, "height": 16}}}`)
	for run := 1; run <= 2; run++ {
		c.ok("POST "+w+"/control", `{"action": "resume", "ticks": 37}`)
		c.eventually("it pauses", func() bool { return c.ok("GET "+w, "").str("paused") == "true" })
		c.expect(c.ok("GET "+w, ""), "tick="+strconv.Itoa(37*run))
	}
}

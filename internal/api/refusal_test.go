package api

import (
	"net/http"
	"strings"
	"testing"
)

func TestBadInputIsNamedAndChangesNothing(t *testing.T) {
	c := serve(t)
	w := c.create(`{}`)
	c.ok("POST "+w+"/step", `{"events": [{"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1, "name": "a"}]}`)
	state := func() string {
		id := c.ok("POST "+w+"/snapshots", "").str("snapshot_id")
		return c.ok("GET "+w+"/snapshots/"+id, "").str("snapshot") + c.ok("GET /v1/worlds", "").text
	}
	before := state()
	config := func(text string) string { return `{"config": {` + text + `}}` }
	events := func(text string) string { return `{"events": [` + ball + `, {"type": ` + text + `}]}` }
	const create, step, box = "POST /v1/worlds", "POST W/step", `"spawn_box", "pos": [0, 1, 0], "half_extents": `

	for _, bad := range []struct {
		call, body    string
		status        int
		code, mention string
	}{
		{step, `{"ticks": `, 400, "bad_json", "ticks"},
		{"POST /v1/worlds/nope/step", `{`, 400, "bad_json", "line 1"},
		{step, events(`"set_gravity", "g": [0, NaN, 0]`), 400, "bad_json", "events[1].g[1]"},
		{step, strings.Repeat("[", 100_000), 400, "bad_json", "512"},
		{step, strings.Repeat(" ", maxBodyBytes+1), 413, "limit_exceeded", "33554432"},
		{"POST W/restore", `{}`, 400, "bad_request", "snapshot_id"},
		{"POST /v1/wdl/parse", `{"wdl": 3}`, 400, "bad_request", "wdl is 3"},
		{"POST /v1/worlds/from-wdl", `{"wdl": "{\"dt\": 0}"}`, 400, "wdl_parse_error", "dt is 0"},
		{"POST /v1/wdl/parse", `{"wdl": "dt: [1"}`, 400, "wdl_parse_error", "line 1"},
		{create, config(`"dt": 1e308`), 400, "bad_config", "config.dt is 1e308"},
		{create, config(`"seed": -1`), 400, "bad_config", "config.seed"},
		{create, config(`"seed_hex": "11112222333344445"`), 400, "bad_config", "16 hex digits"},
		{create, config(`"quality": "auto"`), 400, "bad_config", "low, medium or high"},
		{create, config(`"container": 1`), 400, "bad_config", "true or false"},
		{create, config(`"bounds": {"min": [0, 0, 0]}`), 400, "bad_config", "bounds.max"},
		{create, config(`"bounds": {"min": [0, 0, 0], "max": [1, 0, 1]}`), 400, "bad_config", "exceed min"},
		{create, config(`"systems": {"heat": {"res": [4096, 4096, 4096]}}`), 400, "bad_config", "from 4 to 128"},
		{create, config(`"systems": {"fluid": {"max_particles": 1e10}}`), 400, "limit_exceeded", "max_particles"},
		{create, config(`"systems": {"rigid": {"max_bodies": 0}}`), 400, "bad_config", "max_bodies"},
		{create + "?strict=true", config(`"gravty": [0, 0, 0]`), 400, "bad_request", `"gravity"`},
		{step + "?strict=1", `{"ticks": -5, "events": [` + ball + `]}`, 400, "bad_request", "ticks is -5"},
		{step, events(`"spawn_fluid", "center": [0, 1, 0], "radius": 1e6`), 400, "bad_events", "below 20"},
		{step, events(`"spawn_sphere", "pos": [1e308, 1, 0], "radius": 1`), 400, "bad_events", "events[1].pos[0]"},
		{step, events(`"spawn_cow"`), 400, "bad_events", "spawn_sphere"},
		{step, events(box + `[1, 0, 1]`), 400, "bad_events", "half_extents[1] is 0"},
		{step, events(box + `[1, 1, 1], "quat": [0, 0, 0, 0]`), 400, "bad_events", "quat"},
		{step, events(box + `[1, 1, 1], "mass": 1, "density": 1`), 400, "bad_events", "both"},
		{step, events(box + `[1, 1, 1], "vel": "fast"`), 400, "bad_events", "vel"},
		{step, events(box + `[1, 1, 1], "material": "cheese"`), 400, "bad_events", "steel"},
		{step, events(box + `[1, 1, 1], "name": "a"`), 400, "bad_events", "taken"},
		{step, events(box + `[1, 1, 1], "tick": 0`), 400, "bad_events", "at least 1"},
		{step, events(`"spawn_fluid_box", "min": [0, 0, 0], "max": [1, 0, 1]`), 400, "bad_events", "exceed min"},
		{step, events(`"set_body", "target": {}`), 400, "bad_events", "exactly one"},
		{"POST W/events", `{}`, 400, "bad_events", "events is missing"},
		{"POST W/events", `[` + repeat(ball, 4097) + `]`, 400, "bad_events", "4096"},
		{step, `{"events": [` + repeat(ball, 4097) + `]}`, 400, "too_many_events", "4096"},
		{"POST /v1/worlds/nope/step", `{"ticks": 10001}`, 400, "bad_ticks", "from 1 to 10000"},
		{"POST W/control", ``, 400, "bad_action", "pause"},
		{"POST /v1/worlds/nope/control", `{"action": "x"}`, 404, "world_not_found", "nope"},
		{"PUT W/precision", `{"quality": "ultra", "budget_ms": 3}`, 400, "bad_quality", "ultra"},
		{"GET W/probe?q=smell", ``, 400, "bad_quantity", "smell"},
		{"GET W/probe?x=NaN", ``, 400, "bad_probe", "x is NaN"},
		{"POST W/observe", `{"probes": [{"pos": [0, 0, 0], "quantity": "T"}]}`, 400, "bad_quantity", "probes[0].quantity"},
		{"POST W/observe", `{"probes": [7]}`, 400, "bad_probe", "probes[0]"},
		{"POST W/observe", `{"probes": [` + repeat(`{"pos": [0, 0, 0]}`, 1025) + `]}`, 400, "too_many_probes", "1024"},
		{"POST /v1/batch/create", `{"count": 4097}`, 400, "bad_count", "4096"},
		{"POST /v1/batch/create", `{"count": 4096, "config": {"systems": {"heat": {"res": [128, 128, 128]}}}}`, 400, "limit_exceeded", "res"},
		{"POST /v1/batch/step", `{"ids": ["ID"]}`, 400, "bad_ticks", "ticks_per_world"},
		{"POST /v1/batch/step", `{"ids": ["ID", "ID"], "ticks_per_world": 1}`, 400, "bad_ids", "repeats"},
		{"POST /v1/batch/step", `{"ids": ["ID", "nope"], "ticks_per_world": 1}`, 404, "world_not_found", "nope"},
		{"POST /v1/batch/transition", `{"transitions": [{}], "ticks_per_world": 1}`, 400, "bad_transitions", "transitions[0].id"},
		{"POST /v1/batch/transition", `{"transitions": [{"id": "ID", "events": [1]}], "ticks_per_world": 1}`, 400, "bad_events", "events[0]"},
		{"POST /v1/batch/inject", `{"ids": ["ID"], "events": []}`, 400, "bad_events", "empty"},
		{"POST /v1/batch/inject", `{"ids": ["ID", "ID"], "events": [{"type": ` + box + `[1, 1, 1], "name": "b"}]}`, 400, "bad_events", "taken"},
		{"POST /v1/batch/create", `{"count": -1}`, 400, "bad_count", "from 1 to 4096"},
		{"POST /v1/wdl/parse", `{"wdl": "{\"entities\": [{\"a\": {}, \"b\": {\"name\": \"a\"}}]}"}`, 400, "wdl_parse_error", "taken"},
		{"POST W/restore", `{"snapshot": {"version": 2}}`, 400, "restore_failed", "snapshot.version"},
		{"POST /v1/worlds/nope/restore", `{"snapshot_id": "x"}`, 404, "snapshot_not_found", "x"},
		{"GET /v1/worlds/nope/stream", ``, 400, "upgrade_required", "sse"},
		{"GET /v1/worlds/nope/stream?format=sse", ``, 404, "world_not_found", "nope"},
		{"GET W/step", ``, 404, "not_found", "step"},
		{"PUT W", ``, 405, "method_not_allowed", "PUT"},
	} {
		r := c.do(strings.Replace(bad.call, " W", " "+w, 1), strings.ReplaceAll(bad.body, `"ID"`, `"`+idOf(w)+`"`))
		if r.status != bad.status || r.str("error.code") != bad.code || !strings.Contains(r.str("error.message"), bad.mention) {
			t.Errorf("%s %.120s\n got %d %s want %d %s about %s", bad.call, bad.body, r.status, r.text, bad.status, bad.code, bad.mention)
		}
	}
	if state() != before {
		t.Error("a request that was refused changed something")
	}
}

func TestTickThatNeedsTooManySubstepsIsRefused(t *testing.T) {
	c := serve(t)
	w := c.create(`{"dt": 10}`)
	r := c.do("POST "+w+"/step", `{"events": [`+puddle+`]}`)
	if r.str("error.code") != "limit_exceeded" || !strings.Contains(r.text, "fluid") {
		t.Errorf("got %s", r.text)
	}
	c.expect(c.ok("POST "+w+"/step", ""), "state.fluid=0 state.time=10")
}

func TestLeniencyIsReported(t *testing.T) {
	c := serve(t)
	r := c.ok("POST /v1/worlds?verbose=1", `{"name": 5, "auto_start": false, "config": {"systems": {"fluid": {"h": 9, "visc": 1}}}}`)
	c.expect(r, "world.name=<nil> world.config.systems.fluid.h=0.5")
	for _, want := range []string{"?verbose", "name is 5", "config.systems.fluid.h is 9", `\"visc_alpha\"`} {
		if !strings.Contains(r.text, want) {
			t.Errorf("no warning of %s in %s", want, r.str("warnings"))
		}
	}
	w := "/v1/worlds/" + r.str("id")
	c.expect(c.ok("POST "+w+"/step", `{"ticks": -5}`), "stepped=1 warnings.0")
	c.expect(c.ok("GET "+w+"/probe?x=left", ""), "pos.0=0 warnings.0")
	if _, warned := c.ok("POST "+w+"/step?strict=true", "").at("warnings"); warned {
		t.Error("a clean request has warnings")
	}
}

func TestOtherOriginsAndForeignHostsAreRefused(t *testing.T) {
	c := serve(t, "https://friend.example")
	w := c.create(`{}`)
	for _, request := range []struct {
		call, header, value string
		status              int
	}{
		{"POST /v1/worlds", "Origin", "https://stranger.example", 403},
		{"GET " + w + "/stream?format=sse", "Origin", "null", 403},
		{"GET /healthz", "Host", "stranger.example", 403},
		{"GET /healthz", "Host", "localhost:1", 200},
		{"GET /healthz", "Origin", c.url, 200},
		{"OPTIONS /anything", "Origin", "https://friend.example", 204},
		{"GET /healthz", "X-Long", strings.Repeat("x", maxHeaderBytes), 400},
	} {
		r := c.do(request.call, "", request.header, request.value)
		allowed := r.header.Get("Access-Control-Allow-Origin")
		if r.status != request.status || (allowed == request.value) != (request.header == "Origin" && r.status != http.StatusForbidden) {
			t.Errorf("%s with %s %.40s: %d, allowing %q", request.call, request.header, request.value, r.status, allowed)
		}
	}
}

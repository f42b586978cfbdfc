package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/store"
)

const dropBall = `{"ticks": 5, "events": [` + ball + `]}`

func TestWorldsOutliveTheProcess(t *testing.T) {
	for _, crash := range []bool{false, true} {
		d := serveDurably(t)
		w, passing, gone := d.create(`{"history": {}}`), d.create(`{"durable": false}`), d.create(`{}`)
		d.ok("POST /v1/batch/create", `{"count": 2}`)
		d.ok("POST /v1/batch/create", `{"count": 2, "name_prefix": "kept", "config": {"durable": true}}`)
		d.ok("POST "+w+"/step", `{"ticks": 3, "events": [`+ball+`,`+puddle+`]}`)
		snapshot := d.ok("POST "+w+"/snapshots", "").str("snapshot_id")
		early := d.ok("GET "+w, "").str("hash")
		d.ok("POST "+w+"/step", dropBall)
		d.ok("POST "+w+"/events", `[{"type": "spawn_sphere", "pos": [1, 1, 1], "radius": 0.1, "tick": 9}]`)
		d.ok("POST "+w+"/control", `{"action": "set_rate", "rate": 3}`)
		running := "/v1/worlds/" + d.ok("POST /v1/worlds", `{"name": "clock"}`).str("id")
		d.ok("DELETE "+gone, "")
		before, rows := d.ok("GET "+w, "").text, d.ok("GET "+w+"/history/bodies?format=csv", "").text
		future := d.ok("POST "+w+"/rollouts", `{"rollouts": [{}], "ticks": 4}`).str("results.0.hash")

		d.restart(crash)
		if after := d.ok("GET "+w, "").text; after != before || d.ok("GET "+w+"/history/bodies?format=csv", "").text != rows {
			t.Errorf("crash %v: it was\n%s and is\n%s", crash, before, after)
		}
		d.expect(d.ok("POST "+w+"/step", `{"ticks": 4}`), "state.bodies=3 state.durable=true state.hash="+future)
		d.ok("POST "+w+"/restore", `{"snapshot_id": "`+snapshot+`"}`)
		d.expect(d.ok("GET "+w, ""), "hash="+early)
		if next := d.ok("POST "+w+"/snapshots", "").str("snapshot_id"); next == snapshot {
			t.Errorf("the id %s was used again", next)
		}
		for path, status := range map[string]int{passing: 404, gone: 404, "/v1/worlds/env-0001": 404, "/v1/worlds/kept-0001": 200} {
			if r := d.do("GET "+path, ""); r.status != status {
				t.Errorf("%s answers %d", path, r.status)
			}
		}
		resumed := d.ok("GET "+running, "").number("tick")
		d.eventually("the clock goes on", func() bool { return d.ok("GET "+running, "").number("tick") > resumed })
	}
}

func TestRequestDuringRecoveryWaitsForItsWorld(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{}`)
	hash := d.ok("POST "+w+"/step", dropBall).str("state.hash")
	d.stop()
	slow := &disk{reading: make(chan struct{})}
	c := slow.serve(t, d.path)
	answered := make(chan reply, 1)
	go func() { answered <- c.do("GET "+w, "") }()
	c.refused(c.do("GET /readyz", ""), 503, "not_ready")
	c.ok("GET /healthz", "")
	if c.create(`{}`); len(answered) > 0 {
		t.Error("it answered before the world was loaded")
	}
	close(slow.reading)
	c.expect(<-answered, "hash="+hash)
	c.eventually("ready", func() bool { return c.do("GET /readyz", "").status == 200 })
}

func TestChangeThatCannotBeStoredIsUndone(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{"history": {}}`)
	for _, fault := range []string{"full", "failing", "losing replies"} {
		d.ok("POST "+w+"/step", dropBall)
		look := func() string {
			return d.ok("GET "+w, "").text + d.ok("GET "+w+"/history/totals?format=csv", "").text + d.ok("GET "+w+"/log", "").text + d.ok("GET "+w+"/snapshots", "").text
		}
		before, status, code := look(), 503, store.Unavailable
		if fault == "full" {
			status, code = 507, store.Full
		}
		d.full.Store(fault == "full")
		d.failing.Store(fault == "failing")
		d.losingReplies.Store(fault == "losing replies")
		for path, body := range map[string]string{
			w + "/step": dropBall, w + "/events": "[" + ball + "]", w + "/snapshots": "", w + "/restore": `{"at_tick": 2}`,
			w + "/control": `{"action": "set_rate", "rate": 2}`, w + "/fork": "", "/v1/worlds": "",
		} {
			r := d.do("POST "+path, body)
			if d.refused(r, status, code); r.header.Get("Retry-After") == "" || look() != before {
				t.Errorf("%s: %s left a trace, or gave no Retry-After", fault, path)
			}
		}
		d.ok("GET "+w+"/state/full?at_tick=3", "")
		d.full.Store(false)
		d.failing.Store(false)
		d.losingReplies.Store(false)
		d.ok("POST "+w+"/step", "")
		before = look()
		if d.restart(true); look() != before {
			t.Errorf("%s: a restart changed the world", fault)
		}
	}
}

func TestRunningWorldWaitsForRoom(t *testing.T) {
	d := serveDurably(t)
	w, other := "/v1/worlds/"+d.ok("POST /v1/worlds", "").str("id"), d.create(`{}`)
	d.full.Store(true)
	d.eventually("it stalls", func() bool { return strings.Contains(d.ok("GET "+w, "").str("stalled"), "full") })
	stalled := d.ok("GET "+w, "").number("tick")
	d.refused(d.do("GET /readyz", ""), 503, "not_ready")
	d.ok("DELETE "+other, "")
	d.full.Store(false)
	d.eventually("it goes on", func() bool { return d.ok("GET "+w, "").number("tick") > stalled })
}

func TestForksShareChunksAndDeletingFreesThem(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{"history": {"tables": ["fluid"]}}`)
	d.ok("POST "+w+"/step", `{"ticks": 8, "events": [{"type": "spawn_fluid_box", "min": [-1, 0, -1], "max": [1, 0.4, 1]}]}`)
	d.ok("POST "+w+"/snapshots", "")
	alone, rows := d.chunks(), d.ok("GET "+w+"/history/fluid?format=arrow", "").text
	child := "/v1/worlds/" + d.ok("POST "+w+"/fork", "").str("id")
	if shared := d.chunks(); alone < 10 || shared > alone+3 {
		t.Errorf("a fork took the chunks from %d to %d", alone, shared)
	}
	d.ok("DELETE "+w, "")
	d.chunks()
	if d.restart(false); d.ok("GET "+child+"/history/fluid?format=arrow", "").text != rows {
		t.Error("the fork lost its parent's rows")
	}
	d.ok("DELETE "+child, "")
	d.eventually("no chunk is left", func() bool { return d.chunks() == 0 })
}

func TestRepeatedKeyIsAnsweredAndNotApplied(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{}`)
	requests := [][2]string{
		{w + "/step", dropBall}, {w + "/events", "[" + ball + "]"}, {w + "/snapshots", ""}, {w + "/control", `{"action": "step"}`}, {w + "/fork", ""},
		{"/v1/batch/create", `{"count": 3, "config": {"durable": true}}`}, {"/v1/batch/step", `{"ids": ["env-0002"], "ticks_per_world": 2}`},
		{"/v1/batch/inject", `{"ids": ["env-0001", "env-0001"], "events": [` + ball + `]}`}, {"/v1/worlds", `{"auto_start": false}`},
	}
	sendAll := func() (replies []string) {
		for i, r := range requests {
			replies = append(replies, d.ok("POST "+r[0], r[1], "Idempotency-Key", fmt.Sprint("key-", i)).text)
		}
		return append(replies, d.ok("GET /v1/worlds", "").text, d.ok("GET "+w+"/log", "").text, d.ok("GET /v1/worlds/env-0001/log", "").text)
	}
	first := sendAll()
	for _, pause := range []func(){func() {}, func() { d.restart(true) }, func() { d.restart(false) }} {
		pause()
		d.refused(d.do("POST "+w+"/step", `{"ticks": 6}`, "Idempotency-Key", "key-0"), 422, store.KeyReused)
		for i, again := range sendAll() {
			if again != first[i] {
				t.Errorf("reply %d was\n%s and is\n%s", i, first[i], again)
			}
		}
	}
	for range 2 {
		d.ok("DELETE "+w, "", "Idempotency-Key", "last")
	}
}

func TestLongStepEndsAndIsUndoneWhenItsClientLeaves(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{"history": {}}`)
	before := d.ok("POST "+w+"/step", dropBall).str("state.hash")
	ctx, leave := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, d.url+w+"/step",
		strings.NewReader(`{"ticks": 10000, "events": [{"type": "spawn_fluid_box", "min": [-2, 0, -2], "max": [2, 1, 2]}]}`))
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	d.eventually("the step is under way", func() bool { time.Sleep(50 * time.Millisecond); return d.ok("GET "+w, "").number("tick") > 20 })
	leave()
	d.expect(d.ok("POST "+w+"/control", `{"action": "pause"}`), "tick=5")
	d.restart(true)
	if d.expect(d.ok("GET "+w, ""), "hash="+before); strings.Count(d.ok("GET "+w+"/history/totals?format=csv", "").text, "\n") != 6 {
		t.Error("its rows were kept")
	}
}

func TestLimitsSayWhenToComeBack(t *testing.T) {
	for code, limit := range map[string]func(*host.Host){
		host.TooManyWorlds: func(h *host.Host) { h.MaxWorlds = 2 }, host.OutOfMemory: func(h *host.Host) { h.MaxMemory = 1 },
	} {
		c := serveWith(t, func(s *Server) { limit(s.host) })
		r := c.do("POST /v1/batch/create", `{"count": 3}`)
		if c.refused(r, statusOf(code), code); r.status != 429 && r.status != 503 || r.header.Get("Retry-After") != "1" || c.ok("GET /v1/worlds", "").str("worlds") != "[]" {
			t.Errorf("%s: %d %v", code, r.status, r.header)
		}
	}
}

func TestBatchWithNoObjectLacksItsCount(t *testing.T) {
	c := serve(t)
	c.refused(c.do("POST /v1/batch/create", "[3]"), 400, "bad_count")
}

func TestMetricsCount(t *testing.T) {
	c := serve(t)
	c.ok("POST "+c.create(`{}`)+"/step", dropBall)
	text := c.ok("GET /metrics", "").text
	for _, want := range []string{"worldsim_worlds 1\n", "worldsim_ticks_total 5\n", `worldsim_request_seconds_count{method="POST",route="/v1/worlds/{id}/step",status="200"} 1`} {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q", want)
		}
	}
}

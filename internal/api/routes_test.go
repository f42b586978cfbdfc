package api

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestRepliesHaveTheFieldsOfWorldSim01(t *testing.T) {
	c := serve(t)
	c.expect(c.ok("GET /healthz", ""), "ok=true version name=WorldSim")
	c.expect(c.ok("GET /version", ""), "version numerics=1")
	c.expect(c.ok("GET /v1/worlds", ""), "worlds=[]")
	created := c.do("POST /v1/worlds", `{"name": "a", "config": {"auto_start": false, "seed_hex": "0xFF", "quality": "MED"}}`, "Content-Type", "text/plain")
	c.expect(created, `world.name=a world.tick=0 world.time=0 world.paused=true world.rate=1 world.bodies=0 world.fluid=0 world.nbody=0
		world.quality=medium world.auto_quality=true world.event_errors=0 world.config.seed=255 world.config.seed_hex=00000000000000ff
		world.config.systems.fluid.h=0.06 world.config.systems.heat.res.2=16 world.config.systems.nbody.softening=0.01`)
	if created.status != 201 || created.header.Get("Content-Type") != "application/json; charset=utf-8" ||
		!regexp.MustCompile(`^[0-9a-f]{18} [0-9a-f]{16}$`).MatchString(created.str("id")+" "+created.str("world.hash")) {
		t.Errorf("%d %v %s", created.status, created.header, created.text)
	}
	w := "/v1/worlds/" + created.str("id")
	c.expect(c.ok("GET "+w+"/", ""), "id="+created.str("id"))
	c.expect(c.ok("POST "+w+"/step", `{"ticks": 2.0, "events": [`+ball+`,`+puddle+`]}`), `stepped=2 state.tick=2 created.0=1 created.1=<nil>
		observation.type=observation observation.fluid=<nil> observation.fields=<nil> observation.temperature_mean=293.15 observation.nbody.m=
		observation.bodies.n=1 observation.bodies.mat_id=AA== observation.bodies.r observation.bodies.qw observation.bodies.wx observation.bodies.id`)
	c.expect(c.ok("GET "+w+"/state", ""), "id tick=2 time hash bodies=1 fluid=147 config paused rate replay_log_len=2 event_errors=[]")
	full := c.ok("GET "+w+"/state/full?include_fluid=yes&include_fields=1&fluid_stride=10", "")
	c.expect(full, "fluid.n=15 fluid.stride=10 fluid.vz fields.nx=16 fields.bounds.max.1=4")
	if len(full.column("fluid.rho")) != 15 || len(full.column("fields.temperature")) != 4096 || math.Abs(full.column("bodies.m")[0]-32.882) > 0.001 {
		t.Errorf("wrong columns in %.300s", full.text)
	}
	c.expect(c.ok("POST "+w+"/observe", `{"probes": [{"pos": [0, 1, 0]}, {"pos": [0, 3, 0], "quantity": "p"}, {"pos": [0, 0.5, 0], "quantity": "vel"}]}`),
		"observation.tick=2 probes.0.quantity=temperature probes.0.reading.unit=K probes.1.quantity=p probes.1.reading.value=0 probes.2.reading.value.2")
	c.expect(c.ok("GET "+w+"/probe?x=1e+3&q=T&r=1", ""), "quantity=T value=293.15 unit=K tick=2 time pos.0=1000")
	c.expect(c.ok("GET "+w+"/probe?y=0.5&quantity=rho&q=T", ""), "quantity=rho unit=kg/m³")
	if speed := c.ok("GET "+w+"/probe?y=0.5&q=speed", ""); speed.str("quantity") != "velocity" || math.Abs(speed.number("speed")-9.80665/30) > 0.02 {
		t.Errorf("falling water reads %s", speed.text)
	}
	c.expect(c.ok("POST "+w+"/control", `{"action": "set_rate", "rate": 99}`), "id paused=true rate=16 tick=2 warnings.0")
	c.expect(c.ok("POST "+w+"/control", `{"action": "step"}`), "paused=true tick=3")
	c.expect(c.ok("DELETE "+w, ""), "deleted="+idOf(w))
	c.expect(c.do("GET "+w, ""), "error.code=world_not_found")
}

func TestEventsWaitForAFlushOrAStep(t *testing.T) {
	c := serve(t)
	w := c.create(`{}`)
	before := c.ok("GET "+w, "").str("hash")
	c.expect(c.ok("POST "+w+"/events", `[`+ball+`]`), "accepted=1 created.0=1")
	c.expect(c.ok("POST "+w+"/events", `{"events": []}`), "accepted=0 created=[]")
	c.expect(c.ok("GET "+w, ""), "bodies=0 hash="+before)
	child := "/v1/worlds/" + c.ok("POST "+w+"/fork", "").str("id")
	for _, each := range []string{w, child} {
		c.expect(c.ok("POST "+each+"/control", `{"action": "flush"}`), "tick=0")
		c.expect(c.ok("GET "+each, ""), "bodies=1")
	}
	failed := c.ok("POST "+w+"/step", `{"events": [{"type": "spawn_sphere", "pos": [0, 1, 0], "radius": 0.1, "material": "cheese"}, `+ball+`]}`)
	c.expect(failed, "created.0=<nil> created.1=3 state.event_errors=1 state.bodies=2 warnings.1")
}

func TestTotalsAddUp(t *testing.T) {
	c := serve(t)
	w := c.create(`{"gravity": [0, -10, 0]}`)
	c.ok("POST "+w+"/events", `[{"type": "spawn_box", "half_extents": [0.5, 0.5, 0.5], "mass": 6, "pos": [0, 2, 0], "vel": [3, 0, 0], "angvel": [0, 2, 0]},
		{"type": "set_temperature", "min": [-2, 0, -2], "max": [2, 2, 2], "kelvin": 294.15}]`)
	c.ok("POST "+w+"/control", `{"action": "flush"}`)
	totals := c.ok("GET "+w+"/totals", "")
	c.expect(totals, "kinetic_energy=29 potential_energy=120 momentum.0=18 angular_momentum.1=2 angular_momentum.2=-36 fluid_mass=0")
	if math.Abs(totals.number("thermal_energy")/(31.5*4.186e6+3*490)-1) > 1e-9 { // half of the steel box is in the warm half
		t.Errorf("thermal_energy is %s", totals.str("thermal_energy"))
	}
}

func TestSnapshotsRestoreAndFork(t *testing.T) {
	c := serve(t)
	w, other := c.create(`{"quality": "low"}`), c.create(`{"dt": 0.01}`)
	then := c.ok("POST "+w+"/step", `{"ticks": 25, "events": [`+ball+`,`+puddle+`]}`).str("state.hash")
	c.expect(c.ok("POST "+w+"/snapshots", "ignored"), "snapshot_id=snap_000001 world_id="+idOf(w))
	later := c.ok("POST "+w+"/step", `{"ticks": 10}`).str("state.hash")
	document := c.ok("GET "+w+"/snapshots/snap_000001", "")
	c.expect(document, `snapshot.version=1 snapshot.tick=25 snapshot.rng_state.3 snapshot.rigid.mat_id snapshot.fluid.p snapshot.heat.t snapshot.nbody.n=0
		snapshot.heat_sources=[] snapshot.active_forces=[] snapshot.replay_log.0.event.material=steel snapshot.pending_steps=0 snapshot.qos_effective=low`)

	c.expect(c.ok("POST "+w+"/restore", `{"snapshot_id": "snap_000001"}`), "restored=true tick=25")
	c.ok("POST "+other+"/restore", strings.Replace(document.text, `"snapshot_id":"snap_000001",`, "", 1))
	child := c.ok("POST "+w+"/fork", `{"name": "child"}`)
	c.expect(child, "world.name=child world.paused=true world.hash="+then)
	for _, each := range []string{w, other, "/v1/worlds/" + child.str("id")} {
		c.expect(c.ok("POST "+each+"/step", `{"ticks": 10}`), "state.hash="+later)
	}
	c.expect(c.ok("GET "+w+"/snapshots", ""), "snapshots.0.snapshot_id=snap_000001")
	c.expect(c.do("POST "+other+"/restore", `{"snapshot_id": "snap_000001"}`), "error.code=snapshot_not_found")
	c.ok("DELETE "+w+"/snapshots/snap_000001", "")
	c.expect(c.ok("GET "+w+"/snapshots", ""), "snapshots=[]")
}

func TestRestoreRevivesAHaltedWorld(t *testing.T) {
	c := serve(t)
	w := c.create(`{}`)
	id := c.ok("POST "+w+"/snapshots", "").str("snapshot_id")
	if r := c.do("POST "+w+"/step", `{"events": [`+repeat(ball, 900)+`]}`); r.status != http.StatusConflict || r.str("error.code") != "world_halted" {
		t.Fatalf("%d %s", r.status, r.text)
	}
	c.expect(c.ok("GET "+w, ""), "halted event_errors=1")
	c.ok("POST "+w+"/restore", `{"snapshot_id": "`+id+`"}`)
	c.expect(c.ok("POST "+w+"/step", ""), "state.tick=1 state.event_errors=0")
}

func TestPrecisionLocksUnlocksAndIsLogged(t *testing.T) {
	c := serve(t)
	w := c.create(`{}`)
	c.expect(c.ok("PUT "+w+"/precision", ""), "quality=medium auto=true budget_ms=15")
	c.expect(c.ok("PUT "+w+"/precision", `{"quality": "HIGH"}`), "quality=high auto=false")
	c.expect(c.ok("PUT "+w+"/precision", `{"budget_ms": 9999}`), "auto=false budget_ms=500 warnings.0")
	c.expect(c.ok("PUT "+w+"/precision", `{"quality": "auto"}`), "quality=high auto=true")
	c.expect(c.ok("GET "+w+"/state", ""), "config.quality=high replay_log_len=2")
}

func TestBatchEqualsSteppingOneByOne(t *testing.T) {
	c := serve(t)
	c.expect(c.ok("POST /v1/batch/create", `{"count": 1, "name_prefix": "train"}`), "ids.0=train-0000")
	c.expect(c.ok("POST /v1/batch/create", `{"count": 2, "name_prefix": "train", "config": {"seed": 5}}`), "count=2 ids.0=train-0001 ids.1=train-0002")
	if id := c.ok("POST /v1/batch/create", `{"count": 1, "name_prefix": "a/b"}`).str("ids.0"); len(id) != 18 {
		t.Errorf("an unsafe prefix gave the id %s", id)
	}
	c.expect(c.ok("GET /v1/worlds/train-0002", ""), "name=train-1 paused=true config.seed_hex=9e3779b97f4a7c1a")
	c.expect(c.do("POST /v1/batch/inject", `{"ids": ["train-0001", "nope"], "events": [`+ball+`]}`), "error.code=world_not_found")
	c.expect(c.ok("POST /v1/batch/inject", `{"ids": ["train-0001", "train-0002"], "events": [`+ball+`,`+puddle+`]}`), "accepted_worlds=2 total_events=4")

	const push = `{"type": "apply_force", "target": {"body": 0}, "force": [50, 0, 0]}`
	alone := c.ok("POST "+c.create(`{"seed": 5}`)+"/step", `{"ticks": 5, "events": [`+ball+`,`+puddle+`,`+push+`]}`)
	batch := c.ok("POST /v1/batch/transition", `{"ticks_per_world": 5, "include_fluid": true,
		"environments": [{"id": "train-0002"}, {"id": "train-0001", "events": [`+push+`]}, {"id": "train-0000", "events": [`+push+`]}]}`)
	c.expect(batch, `count=3 results.0.id=train-0002 results.0.tick=5 results.0.tick_ms results.0.observation.fluid.n=147 results.1.bodies=1
		results.2.event_errors=1 results.2.warnings.0 warnings.0 results.1.hash=`+alone.str("state.hash"))
	if r := c.ok("POST /v1/batch/step", `{"ids": ["train-0000"], "ticks_per_world": 1, "include_observation": false}`); strings.Contains(r.text, "observation") {
		t.Errorf("got %s", r.text)
	}
}

func TestSceneRoutes(t *testing.T) {
	c := serve(t)
	scene := `{"wdl": ` + strconv.Quote(`{"world": {"name": "s", "seed": 3, "auto_start": false, "quality": "low"}, // a pool
		"entities": [{"ball": {}, "pool": {"material": "water", "shape": "fluid", "radius": 0.15, "at": [0, 1, 0]}}]}`) + `}`
	c.expect(c.ok("POST /v1/wdl/parse", scene), "name=s config.seed=3 config.quality=low events.0.radius=0.14 events.1.type=spawn_fluid")
	created := c.ok("POST /v1/worlds/from-wdl", scene)
	c.expect(created, "world.name=s world.bodies=0 world.fluid=0")
	c.expect(c.ok("POST /v1/worlds/"+created.str("id")+"/step", `{"events": [{"type": "set_body", "target": {"name": "ball"}, "pos": [1, 1, 1]}]}`),
		"state.bodies=1 state.fluid=147 state.event_errors=0")
}

func TestViewerIsServed(t *testing.T) {
	c := serve(t)
	if r := c.do("GET /", ""); r.status != http.StatusFound || r.header.Get("Location") != "/viewer/" {
		t.Errorf("GET / gave %d to %s", r.status, r.header.Get("Location"))
	}
	for path, kind := range map[string]string{
		"/viewer": "text/html", "/viewer/": "text/html", "/viewer/index.html": "text/html",
		"/viewer/app.js": "javascript", "/viewer/style.css": "text/css", "/favicon.svg": "image/svg",
	} {
		if r := c.ok("GET "+path, ""); !strings.Contains(r.header.Get("Content-Type"), kind) {
			t.Errorf("%s is %s", path, r.header.Get("Content-Type"))
		}
	}
}

func TestOpenAPIDescribesEveryRouteAndEvent(t *testing.T) {
	c := serve(t)
	description := c.ok("GET /openapi.json", "")
	for _, r := range routes() {
		paths, _ := description.at("paths")
		if paths.(map[string]any)[r.path].(map[string]any)[strings.ToLower(r.method)] == nil {
			t.Errorf("%s %s is not described", r.method, r.path)
		}
	}
	for _, match := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllStringSubmatch(description.text, -1) {
		c.expect(description, "components.schemas."+match[1])
	}
	events, _ := c.ok("GET /v1/capabilities", "").at("events")
	for _, name := range events.([]any) {
		c.expect(description, fmt.Sprintf("components.schemas.%s.properties.type.const=%[1]s", name))
	}
	c.expect(description, "components.schemas.spawn_sphere.properties.radius.exclusiveMaximum=10 components.schemas.spawn_capsule.properties.half_height.default=0.2")
}

func TestTheServerAndTheManualAgreeOnWhatIsNotBuilt(t *testing.T) {
	manual, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| Of | Not built |")
	var listed []string
	for _, row := range regexp.MustCompile(`\| ([^|]+) \|\n`).FindAllStringSubmatch(table, -1) {
		listed = append(listed, row[1])
	}
	if written, served := strings.Join(listed, ", "), strings.Join(notBuilt, ", "); !strings.EqualFold(written, served) {
		t.Errorf("the manual has\n%s\nand the server\n%s", written, served)
	}
}

package api

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"worldsim/internal/store"
)

// timeline is what a test knows of one world: its hash as each tick was reached.
type timeline struct {
	path      string
	hashes    []string
	snapshots map[string][]string
}

func randomEvent(rng *rand.Rand, tick int) string {
	pos := fmt.Sprintf("[%.2f, %.2f, %.2f]", rng.Float64()*2-1, rng.Float64()+0.3, rng.Float64()*2-1)
	return []string{
		`{"type": "spawn_sphere", "radius": 0.15, "pos": ` + pos + `}`,
		`{"type": "spawn_box", "half_extents": [0.1, 0.2, 0.1], "angvel": [1, 2, 3], "pos": ` + pos + `}`,
		`{"type": "spawn_hull", "points": [[0,0,0], [0.2,0,0], [0,0.2,0], [0,0,0.2]], "pos": ` + pos + `}`,
		`{"type": "spawn_fluid", "radius": 0.1, "center": ` + pos + `}`,
		`{"type": "spawn_nbody", "mass": 1e9, "pos": ` + pos + `}`,
		`{"type": "heat_source", "radius": 0.3, "power_watts": 500, "duration_ticks": 4, "pos": ` + pos + `}`,
		`{"type": "apply_impulse", "target": {"body": 1}, "impulse": ` + pos + `}`,
		fmt.Sprintf(`{"type": "spawn_sphere", "radius": 0.1, "pos": %s, "tick": %d}`, pos, tick+rng.IntN(6)),
		`{"type": "add_law", "kind": "force", "on": "bodies", "set": {"force": "normal(-vel, 5)"}}`,
		`{"type": "add_law", "kind": "event", "on": "bodies", "where": "vy < -0.5", "events": [{"type": "spawn_entities", "body": {"id": "$id"}}]}`,
		`{"type": "add_law", "kind": "update", "on": ["BodyLink"], "set": {"bodylink.fx": "uniform(-9, 9)"}}`,
	}[rng.IntN(11)]
}

// act does one random thing to a world, and returns any world that came of it.
func (l *timeline) act(c *client, rng *rand.Rand) *timeline {
	now := len(l.hashes) - 1
	earlier := rng.IntN(now + 1)
	switch rng.IntN(12) {
	case 0:
		c.ok("POST "+l.path+"/events", "["+randomEvent(rng, now)+"]")
	case 1:
		c.ok("POST "+l.path+"/control", `{"action": "flush"}`)
	case 2:
		c.ok("PUT "+l.path+"/precision", `{"quality": "`+[]string{"low", "high"}[rng.IntN(2)]+`"}`)
	case 3:
		l.snapshots[c.ok("POST "+l.path+"/snapshots", "").str("snapshot_id")] = slices.Clone(l.hashes)
	case 4:
		if ids := slices.Sorted(maps.Keys(l.snapshots)); len(ids) > 0 {
			id := ids[rng.IntN(len(ids))]
			c.ok("POST "+l.path+"/restore", `{"snapshot_id": "`+id+`"}`)
			l.hashes = slices.Clone(l.snapshots[id])
		}
	case 5:
		c.expect(c.ok("POST "+l.path+"/restore", fmt.Sprintf(`{"at_tick": %d}`, earlier)), fmt.Sprint("tick=", earlier))
		l.hashes = l.hashes[:earlier+1]
		c.expect(c.ok("GET "+l.path, ""), "hash="+l.hashes[earlier])
	case 6:
		child := c.ok("POST "+l.path+"/fork", fmt.Sprintf(`{"at_tick": %d}`, earlier))
		c.expect(child, "world.hash="+l.hashes[earlier])
		return &timeline{"/v1/worlds/" + child.str("id"), slices.Clone(l.hashes[:earlier+1]), map[string][]string{}}
	case 7:
		copied := c.ok("POST /v1/worlds/import", c.ok("GET "+l.path+"/export", "").text)
		return &timeline{"/v1/worlds/" + copied.str("id"), slices.Clone(l.hashes), maps.Clone(l.snapshots)}
	default:
		events := randomEvent(rng, now)
		for range 1 + rng.IntN(5) {
			l.hashes, events = append(l.hashes, c.ok("POST "+l.path+"/step", `{"events": [`+events+`]}`).str("state.hash")), ""
		}
	}
	return nil
}

func (l *timeline) check(c *client) {
	c.Helper()
	var want []string
	for tick, hash := range l.hashes {
		c.expect(c.ok(fmt.Sprint("GET ", l.path, "/state?at_tick=", tick), ""), fmt.Sprint("tick=", tick, " hash=", hash))
		want = append(want, fmt.Sprint(tick))
	}
	c.refused(c.do(fmt.Sprint("GET ", l.path, "/state?at_tick=", len(l.hashes)), ""), 400, store.BadTick)
	if ticks := csvColumn(c.ok("GET "+l.path+"/history/totals?format=csv", ""), 0); !slices.Equal(ticks, want[1:]) {
		c.Errorf("the history has the ticks %v of %d", ticks, len(want)-1)
	}
}

func (l *timeline) replay(c *client) {
	keeper := store.Keeper{Budget: func(bool) int { return 1 << 30 }}
	in, err := keeper.NewImporter(strings.NewReader(c.ok("GET "+l.path+"/export", "").text))
	if err != nil {
		c.Fatal(err)
	}
	journal, w, err := in.Next(c.Context())
	if err != nil {
		c.Fatal(err)
	}
	out, err := journal.View(w).Replay(c.Context(), w, nil)
	if err != nil || out.Mismatch != nil || out.From != 0 || out.Hash != c.ok("GET "+l.path, "").str("hash") {
		c.Errorf("the replay gives %+v, %v, %v", out, out.Mismatch, err)
	}
}

func csvColumn(r reply, index int) (cells []string) {
	for _, line := range strings.Split(strings.TrimSpace(r.text), "\n")[1:] {
		cells = append(cells, strings.Split(strings.TrimSpace(line), ",")[index])
	}
	return cells
}

func TestEveryTickHasTheHashThatItHad(t *testing.T) {
	for seed := range uint64(9) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d, rng, isDurable := serveDurably(t), rand.New(rand.NewPCG(seed, 7)), seed%3 != 0
			path := d.create(fmt.Sprintf(`{"durable": %v, "history": {}, "systems": {"heat": {"res": [6, 6, 6]}}}`, isDurable))
			all := []*timeline{{path, []string{d.ok("GET "+path, "").str("hash")}, map[string][]string{}}}
			for i := 1; i <= 60; i++ {
				if born := all[max(rng.IntN(len(all)+2)-2, 0)].act(d.client, rng); born != nil {
					all = append(all, born)
				}
				if i%20 == 0 && isDurable {
					d.chunks()
					d.restart(rng.IntN(2) == 0)
				}
			}
			for _, l := range all {
				l.check(d.client)
				l.replay(d.client)
			}
		})
	}
}

func TestRestoredDocumentStartsABranch(t *testing.T) {
	d := serveDurably(t)
	w, other := d.create(`{"history": {"tables": ["totals"]}}`), d.create(`{"durable": false}`)
	own := d.ok("POST "+w+"/step", dropBall).str("state.hash")
	foreign := d.ok("POST "+other+"/step", `{"ticks": 20}`).str("state.hash")
	document := d.ok("GET "+other+"/snapshots/"+d.ok("POST "+other+"/snapshots", "").str("snapshot_id"), "").text
	d.ok("POST "+w+"/restore", `{`+document[strings.Index(document, `"snapshot":`):])
	d.restart(true)
	d.expect(d.ok("GET "+w+"/state?at_tick=5", ""), "hash="+own)
	d.expect(d.ok("GET "+w+"/state?at_tick=20", ""), "hash="+foreign+" config.durable=true config.history.every=1")
	d.refused(d.do("POST "+w+"/fork", `{"at_tick": 10}`), 400, store.BadTick)
}

func TestRetentionForgetsTheOldestAndSaysSo(t *testing.T) {
	c := serveWith(t, func(s *Server) { s.host.Retain = 20_000 })
	w := c.create(`{}`)
	for range 800 {
		c.ok("POST "+w+"/step", `{"events": [{"type": "set_gravity", "g": [0, -9, 0]}]}`)
	}
	earliest := int(c.ok("GET "+w, "").number("earliest_tick"))
	c.ok(fmt.Sprint("GET ", w, "/state?at_tick=", earliest), "")
	if r := c.do("GET "+w+"/state?at_tick=1", ""); earliest < 256 || !strings.Contains(r.text, fmt.Sprint("from ", earliest)) || c.ok("GET "+w+"/log", "").number("forgotten") < 256 {
		t.Errorf("the earliest is %d: %s", earliest, r.text)
	}
}

func TestHistoryIsPrunedAndKeepsTextAsText(t *testing.T) {
	c := serve(t)
	w := c.create(`{"history": {"every": 2, "keep_ticks": 10, "probes": [{"name": "=1+1", "pos": [0, 1, 0]}]}}`)
	c.ok("POST "+w+"/step", `{"ticks": 20}`)
	for query, want := range map[string]string{"": "[12 14 16 18 20]", "&from=14&to=16": "[14 16]", "&from=30": "[]"} {
		if got := fmt.Sprint(csvColumn(c.ok("GET "+w+"/history/probes?format=csv"+query, ""), 0)); got != want {
			t.Errorf("%q gives the ticks %s", query, got)
		}
	}
	if names := csvColumn(c.ok("GET "+w+"/history/probes?format=csv", ""), 2); names[0] != "'=1+1" {
		t.Errorf("the name is %s", names[0])
	}
	for path, code := range map[string]string{
		"fluid": "history_off", "cars": "not_found", "totals?format=xls": "bad_request", "totals?from=-1": "bad_request", "totals?from=3&to=2": "bad_request",
	} {
		c.refused(c.do("GET "+w+"/history/"+path, ""), statusOf(code), code)
	}
}

func TestDamagedArchiveIsRefused(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{"history": {}}`)
	d.ok("POST "+w+"/step", dropBall)
	whole, chunks := d.ok("GET "+w+"/export", "").text, d.chunks()
	flipped := []byte(whole)
	flipped[strings.LastIndex(whole, "chunks/")+520] ^= 1
	d.create(`{}`)
	for _, archive := range []string{"", "{}", whole[:len(whole)/2], whole[:len(whole)-1600], string(flipped), strings.Replace(whole, `"format":1`, `"format":2`, 1), d.ok("GET /v1/backup", "").text} {
		d.refused(d.do("POST /v1/worlds/import", archive), 400, store.BadArchive)
	}
	if worlds, _ := d.ok("GET /v1/worlds", "").at("worlds"); len(worlds.([]any)) != 2 || d.chunks() > chunks+3 {
		t.Errorf("it left %v, and %d chunks for %d", worlds, d.chunks(), chunks)
	}
}

func TestRolloutsEndAsForksWouldAndLeaveNothing(t *testing.T) {
	c := serve(t)
	w := c.create(`{"container": false, "gravity": [0, -10, 0], "dt": 0.01}`)
	c.ok("POST "+w+"/step", `{"events": [{"type": "spawn_sphere", "name": "ball", "pos": [0, 0, 0], "radius": 0.1}]}`)
	before := c.ok("GET /v1/worlds", "").text
	throw := func(speed int) string {
		return fmt.Sprintf(`"events": [{"type": "set_body", "target": {"name": "ball"}, "pos": [0, 0, 0], "vel": [2, %d, 0]}]`, speed)
	}
	r := c.ok("POST "+w+"/rollouts", `{"rollouts": [{`+throw(5)+`}, {`+throw(50)+`}], "ticks": 200, "until": "body('ball').pos.y < -0.001",
		"measure": {"range": "body('ball').pos.x", "vel": "body('ball').vel"}}`)
	c.expect(r, "from=1 results.0.met=true results.0.ticks=101 results.1.met=false results.1.tick=201 results.1.measures.vel.0=2")
	if miss := r.number("results.0.measures.range") - 2.02; miss*miss > 1e-18 || c.ok("GET /v1/worlds", "").text != before {
		t.Errorf("the range is off by %g, or the world changed", miss)
	}
	c.expect(c.ok("POST "+w+"/step", `{"ticks": 101, `+throw(5)+`}`), "state.hash="+r.str("results.0.hash"))
	c.refused(c.do("POST "+w+"/rollouts", `{"rollouts": [{}], "ticks": 1, "until": "body('nobody').pos.y < 0"}`), 400, "bad_rollouts")
}

func TestPastOfARunningWorldIsWhatItsReadersSaw(t *testing.T) {
	d := serveDurably(t)
	w := d.create(`{"history": {"tables": ["totals"]}, "systems": {"heat": {"res": [6, 6, 6]}}}`)
	d.ok("POST "+w+"/control", `{"action": "set_rate", "rate": 4}`)
	d.ok("PUT "+w+"/precision", `{"quality": "medium"}`)
	d.ok("POST "+w+"/step", "")
	d.ok("POST "+w+"/control", `{"action": "resume"}`)
	var seen sync.Map
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			rng := rand.New(rand.NewPCG(seed, 9))
			for range 12 {
				d.ok("POST "+w+"/events", "["+randomEvent(rng, 1e6)+"]")
				time.Sleep(time.Duration(rng.IntN(30)) * time.Millisecond)
				now := d.ok("GET "+w, "")
				seen.Store(now.str("tick"), now.str("hash"))
				child := "/v1/worlds/" + d.ok("POST "+w+"/fork", `{"at_tick": `+now.str("tick")+`}`).str("id")
				d.ok("POST "+child+"/restore", `{"at_tick": 0}`)
				d.ok("POST "+w+[]string{"/snapshots", "/step"}[rng.IntN(2)], "")
				d.ok("DELETE "+child, "")
				d.chunks()
			}
		})
	}
	group.Wait()
	d.ok("POST "+w+"/control", `{"action": "pause"}`)
	d.restart(true)
	for tick, hash := range seen.Range {
		d.expect(d.ok(fmt.Sprint("GET ", w, "/state?at_tick=", tick), ""), fmt.Sprint("hash=", hash))
	}
	(&timeline{path: w}).replay(d.client)
}

package main

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func TestCluster(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"as one server": testAnswersAsOneServer, "work outlives a node": testWorkOutlivesANode, "numerics": testOtherNumerics,
		"guarded": testGuardedCluster, "disk": testDiskIsFreed, "in transit": testWorldsInTransit,
	})
}

// incidental is what may differ between two servers that were asked the same.
var incidental = regexp.MustCompile(`,"node":"\w+"|"tick_ms":[\d.e-]+|"at":"[^"]+"|"env-[0-9a-f]{18}"`)

// twins asks a single server, and each node of a cluster in turn.
type twins struct {
	*fleet
	single *process
	turn   int
	envs   [2]string
}

func (w *twins) same(call, body string, headers ...string) string {
	w.Helper()
	var replies [2]string
	w.turn++
	for i, p := range []*process{w.single, w.node(nodeNames[w.turn%len(nodeNames)])} {
		text, err := p.send(strings.Replace(call, "ENV", w.envs[i], 1), body, headers...)
		if replies[i] = fmt.Sprint(err != nil, " ", incidental.ReplaceAllString(text, "")); call == "POST /v1/envs" {
			w.envs[i] = "/v1/envs/" + briefOf(text).ID
		}
	}
	if replies[0] != replies[1] {
		same := 0
		for same < min(len(replies[0]), len(replies[1])) && replies[0][same] == replies[1][same] {
			same++
		}
		w.Errorf("%s:\n   alone %.300q\n cluster %.300q", call, replies[0][max(same-100, 0):], replies[1][max(same-100, 0):])
	}
	return replies[0]
}

func (w *twins) succeed(call, body string, headers ...string) {
	w.Helper()
	if reply := w.same(call, body, headers...); !strings.HasPrefix(reply, "false") {
		w.Errorf("%s: %s", call, reply)
	}
}

const (
	namedBall = `{"type": "spawn_sphere", "name": "ball", "pos": [0, 2, 0], "radius": 0.1, "material": "jelly"}`
	jelly     = `{"type": "define_material", "name": "jelly", "density": 900}`
	slots     = 1000
	pushTask  = `{"count": 1000, "autoreset": "same_step", "task": {"scene": "{\"events\": [{\"type\": \"spawn_sphere\", \"name\": \"ball\", \"pos\": [0, 1, 0], \"radius\": 0.1}]}",
		"action_low": [-9], "action_high": [9], "randomize": {"body('ball').pos.x": "uniform(-1, 1)"}, "actions": {"body('ball').vel.x": "action"},
		"observations": ["body('ball').pos"], "reward": "1 / (action - 5)", "terminated": "body('ball').pos.x > 0.9"}}`
)

func actions(last float32) string {
	all := make([]float32, slots)
	for i := range all {
		all[i] = float32(i % 5)
	}
	all[slots-1] = last
	packed, _ := binary.Append(nil, binary.LittleEndian, all)
	return string(packed)
}

func throws(count int) string {
	var list []string
	for i := range count {
		list = append(list, fmt.Sprintf(`{"events": [{"type": "set_body", "target": {"name": "ball"}, "vel": [%d, 1, 0]}]}`, i%7))
	}
	return `"rollouts": [` + strings.Join(list, ",") + `], "measure": {"x": "body('ball').pos.x"}`
}

func testAnswersAsOneServer(t *testing.T) {
	w := &twins{fleet: startWorkers(t), single: startServer(t, "--data", t.TempDir())}
	const one = "/v1/worlds/one"
	for range nodeNames { // so that each node is asked each
		w.succeed("POST /v1/worlds", `{"id": "one", "auto_start": false, "config": {"history": {}}, "colour": 1}`, "Idempotency-Key", "make")
	}
	w.succeed("POST "+one+"/step", `{"events": [`+jelly+`,`+namedBall+`]}`)
	for _, ask := range [][2]string{
		{"POST /v1/worlds", `{"id": "one"}`}, {"POST W/step", `{"ticks": 3}`}, {"POST W/step?strict=1", `{"tics": 3}`}, {"GET W/state/full?at_tick=2"},
		{"GET W/probe?x=1e+0"}, {"GET W/history/bodies?format=csv"}, {"GET W/image.png?width=40&height=30"}, {"POST W/snapshots"}, {"GET W/log"},
		{"POST /v1/worlds/none/step", `{"ticks": 0}`}, {"GET /v1/worlds/none"}, {"POST /v1/envs/none/reset"}, {"GET /v1/polytrack/races/none"},
	} {
		for range nodeNames {
			w.same(strings.Replace(ask[0], " W", " "+one, 1), ask[1])
		}
	}
	w.succeed("POST "+one+"/rollouts", `{"ticks": 40, "include_observation": true, `+throws(50)+`}`)
	w.same("POST "+one+"/rollouts", `{"ticks": 1, "until": "nothing", "rollouts": [{}]}`)
	w.succeed("POST "+one+"/fork", `{"id": "two", "at_tick": 3}`, "Idempotency-Key", "fork")
	w.node("a").migrate("/v1/worlds/two", "c")
	w.succeed("POST "+one+"/fork", `{"id": "two", "at_tick": 3}`, "Idempotency-Key", "fork")

	for _, key := range []string{"first", "first", "second"} {
		w.succeed("POST /v1/batch/create", `{"count": 6}`, "Idempotency-Key", key)
	}
	const ids = `"ids": ["env-0005", "two", "env-0000", "env-0001", "env-0002", "one"]`
	w.succeed("POST /v1/batch/inject", `{"ids": ["env-0000", "env-0001", "env-0000", "two"], "events": [`+strings.Replace(namedBall, `"name": "ball",`, "", 1)+`]}`)
	w.succeed("POST /v1/batch/step", `{`+ids+`, "ticks_per_world": 5}`)
	w.same("POST /v1/batch/step", `{"ids": ["one", "none"], "ticks_per_world": 5}`)
	w.succeed("POST /v1/batch/transition", `{"transitions": [{"id": "env-0004", "events": [`+jelly+`]}, {"id": "env-0003"}, {"id": "env-0002", "events": [`+namedBall+`]}], "ticks_per_world": 2}`)

	for i := range 80 { // the first comes again, to another node, after more keys than a head lists
		w.succeed("POST /v1/batch/step", `{"ids": ["one", "env-0003", "env-0005"], "ticks_per_world": 1}`, "Idempotency-Key", fmt.Sprint("batch ", i%79))
	}

	for range nodeNames {
		w.succeed("POST /v1/envs", pushTask, "Idempotency-Key", "env")
	}
	w.same("POST ENV/step", actions(0))
	w.succeed("POST ENV/reset", "")
	w.succeed("POST ENV/step", actions(0))
	for _, last := range []float32{10, 5, 0} { // refused, failed, and so not begun
		w.same("POST ENV/step", actions(last))
	}
	w.succeed("POST ENV/reset", `{"seeds": [`+strings.Repeat("0, null, ", slots/2-1)+`7, 8]}`)
	w.succeed("GET ENV/image.png?slot=999&width=40&height=30", "")
	for _, node := range w.node("a").overview().Nodes {
		if node.Worlds < 2 || node.Envs != 1 {
			t.Errorf("the work is not spread: %+v", node)
		}
	}

	for _, name := range nodeNames { // nothing in memory is lost by a rolling restart
		w.succeed("POST ENV/step", actions(1), "Idempotency-Key", "step "+name)
		w.node(name).interrupt()
		w.start(name)
		w.awaitReady(nodeNames...)
		w.succeed("POST ENV/step", actions(1), "Idempotency-Key", "step "+name)
		w.succeed("POST ENV/step", actions(1))
		w.succeed("POST /v1/batch/step", `{`+ids+`, "ticks_per_world": 5}`)
	}
	w.succeed("GET /v1/envs", "")
	w.succeed("DELETE ENV", "")
	for range nodeNames {
		w.succeed("DELETE /v1/worlds/env-0001", "", "Idempotency-Key", "delete")
	}
	w.succeed("GET /v1/worlds", "")
	eventually(t, failover, "the parts are deleted", func() bool { return !strings.Contains(w.node("a").text("GET /v1/cluster", ""), `"envs":1`) })

	backup := filepath.Join(t.TempDir(), "all.wsim")
	w.node("a").migrate(one, "a")
	w.node("a").migrate("/v1/worlds/two", "b")
	expectCall(t, 0, "saved", "backup", backup, "--url", w.node("b").url)
	w.succeed("GET "+one+"/history/bodies?format=csv", "")
	expectCall(t, 1, "taken", "restore", backup, "--url", w.node("c").url)
	w.node("a").ok("DELETE "+one, "")
	w.node("a").ok("DELETE /v1/worlds/two", "")
	expectCall(t, 0, "restored 2 worlds", "restore", backup, "--url", w.node("c").url)
	w.succeed("GET "+one+"/history/bodies?format=csv", "")
	w.succeed("POST /v1/worlds/two/step", "")
}

func stripNodes(p *process, w string) (nodes []string) {
	frame := p.text("GET "+w+"/frame", "")
	var header struct {
		Grid struct{ Strips []struct{ Node string } }
	}
	_ = json.Unmarshal([]byte(frame[4:][:binary.LittleEndian.Uint32([]byte(frame))]), &header)
	for _, strip := range header.Grid.Strips {
		nodes = append(nodes, strip.Node)
	}
	return slices.Sorted(slices.Values(nodes))
}

func testWorkOutlivesANode(t *testing.T) {
	f, single := startWorkers(t, "--threads", "1"), startServer(t, "--memory")
	a := f.node("a")
	const grid = `{"systems": {"grid": {"rule": "gray_scott", "width": 192, "height": 192, "workers": %d}}}`
	spread, whole := a.create(fmt.Sprintf(grid, 3)), single.create(fmt.Sprintf(grid, 1))
	a.migrate(spread, "a")
	if got, want := a.ok("POST "+spread+"/step", `{"ticks": 200}`).State.Hash, single.ok("POST "+whole+"/step", `{"ticks": 200}`).State.Hash; got != want || !slices.Equal(stripNodes(a, spread), nodeNames) {
		t.Errorf("the hash is %s on %q; one worker gives %s", got, stripNodes(a, spread), want)
	}
	run := []string{"grid", "run", "--width", "128", "--height", "128", "--steps", "100", "--json"}
	expectCall(t, 0, briefOf(expectCall(t, 0, "hash", append(run, "--workers", "1")...)).Hash, append(run, "--workers", "4", "--nats", f.nats)...)

	ball, alone := a.create(`{}`), single.create(`{}`)
	a.migrate(ball, "a")
	a.ok("POST "+ball+"/step", `{"events": [`+jelly+`,`+namedBall+`]}`)
	single.ok("POST "+alone+"/step", `{"events": [`+jelly+`,`+namedBall+`]}`)
	env := "/v1/envs/" + a.ok("POST /v1/envs", pushTask).ID
	const steps = `{"ticks": 10000}`
	rollouts := `{"ticks": 20000, ` + throws(96) + `}`
	var group sync.WaitGroup
	var stepped, rolled string
	group.Go(func() { stepped, _ = a.send("POST "+spread+"/step", steps) })
	group.Go(func() { rolled, _ = a.send("POST "+ball+"/rollouts", rollouts) })
	eventually(t, failover, "the grid is under way", func() bool { return a.ok("GET "+spread, "").Tick > 200 })
	f.node("c").kill()
	if tick := a.ok("GET "+spread, "").Tick; tick == 10200 {
		t.Errorf("the run was over before the node was killed")
	}
	group.Wait()
	if want := single.ok("POST "+whole+"/step", steps).State.Hash; !strings.Contains(stepped, want) {
		t.Errorf("the step gave %.200s; one worker gives %s", stepped, want)
	}
	if want := single.text("POST "+alone+"/rollouts", rollouts); rolled != want {
		t.Errorf("the rollouts gave %.200s; one node gives %.200s", rolled, want)
	}
	eventually(t, failover, "an environment that lost slots is gone", func() bool {
		_, err := a.send("POST "+env+"/reset", "")
		return strings.Contains(fmt.Sprint(err), "env_not_found")
	})
}

func TestRunningWaterMigratesWithUnbrokenHashes(t *testing.T) {
	f, single := startWorkers(t), startServer(t, "--memory")
	const config, pour = `{"quality": "high", "durable": %v}`, `{"events": [{"type": "spawn_fluid_box", "min": [-2, 0, -2], "max": [0, 0.5, -0.95]}]}`
	seen := map[int]string{}
	for _, durable := range []bool{true, false} {
		a := f.node("a")
		w := a.create(fmt.Sprintf(config, durable))
		a.ok("PUT "+w+"/precision", `{"quality": "high"}`)
		if fluid := a.ok("POST "+w+"/step", pour).State.Fluid; fluid < 10_000 {
			t.Fatalf("it has %d particles", fluid)
		}
		stream, err := a.client.Get(a.url + w + "/stream?format=sse")
		if err != nil {
			t.Fatal(err)
		}
		frames, streamed := bufio.NewReader(stream.Body), 0
		a.ok("POST "+w+"/control", `{"action": "resume"}`)
		last := 0
		for _, node := range []string{"b", "c", "a", "a"} {
			a.migrate(w, node)
			for until := last + 4; last < until; {
				now := a.ok("GET "+w, "")
				if now.Tick < last || seen[now.Tick] != "" && seen[now.Tick] != now.Hash {
					t.Fatalf("%+v follows tick %d", now, last)
				}
				last, seen[now.Tick] = now.Tick, now.Hash
			}
			for streamed < last { // one stream follows it all the way
				line, err := frames.ReadString('\n')
				if err != nil {
					t.Fatal(err)
				}
				var frame struct{ Stats brief }
				_ = json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &frame)
				streamed = max(streamed, frame.Stats.Tick)
			}
		}
		_ = stream.Body.Close()
		a.ok("DELETE "+w, "")
	}
	w := single.create(fmt.Sprintf(config, false))
	single.ok("PUT "+w+"/precision", `{"quality": "high"}`)
	for now := single.ok("POST "+w+"/step", pour).State; len(seen) > 0; now = single.ok("POST "+w+"/step", "").State {
		if hash, wasSeen := seen[now.Tick]; wasSeen && hash != now.Hash {
			t.Fatalf("tick %d had %s; a single server gives %s", now.Tick, hash, now.Hash)
		}
		delete(seen, now.Tick)
	}
}

func testWorldsInTransit(t *testing.T) {
	f := startWorkers(t)
	a := f.node("a")
	for _, durable := range []bool{true, false} {
		w := a.create(fmt.Sprintf(`{"durable": %v}`, durable))
		hash := a.ok("POST "+w+"/step", dropBall).State.Hash
		restore := a.text("POST "+w+"/snapshots", "")
		moving, stop := context.WithCancel(t.Context())
		var group sync.WaitGroup
		for _, name := range nodeNames {
			group.Go(func() {
				for moving.Err() == nil {
					f.node(name).refuses("POST /v1/worlds", `{"id": "`+filepath.Base(w)+`"}`, "id_taken")
					if _, err := f.node(name).send("POST "+w+"/restore", restore); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for i := range 30 {
			a.migrate(w, nodeNames[i%len(nodeNames)])
		}
		stop()
		if group.Wait(); a.ok("GET "+w, "").Hash != hash {
			t.Errorf("durable %v: the world has changed", durable)
		}
	}

	w := a.create(`{"durable": false, "systems": {"grid": {"width": 384, "height": 384, "workers": 1}}}`)
	a.migrate(w, "b")
	stepped := make(chan error, 1)
	go func() {
		_, err := a.send("POST /v1/batch/step", `{"ids": ["`+filepath.Base(w)+`"], "ticks_per_world": 10000, "include_observation": false}`)
		stepped <- err
	}()
	eventually(t, failover, "the batch is under way", func() bool { return a.ok("GET "+w, "").Tick > 0 })
	f.node("b").interrupt()
	if err := <-stepped; err != nil || a.ok("GET "+w, "").Tick != 10000 {
		t.Errorf("a batch whose node drained gave %v, and left %+v", err, a.ok("GET "+w, ""))
	}
}

func testOtherNumerics(t *testing.T) {
	f := startWorkers(t)
	a, next := f.node("a"), f.add("next", []string{"WORLDSIM_TEST_AS_NEXT_RELEASE=1"}, "--nats", f.nats)
	f.awaitReady("next", "a")
	var worlds []string
	for range 8 {
		worlds = append(worlds, a.create(`{}`))
	}
	hash := next.ok("POST "+worlds[0]+"/step", dropBall).State.Hash
	next.refuses("POST "+worlds[0]+"/migrate", `{"node": "next"}`, `409 {"error":{"code":"node_unfit","message":"node is \"next\", which has numerics`)
	a.refuses("POST "+worlds[0]+"/migrate", `{"node": "z"}`, "a, b, c, next")
	if twin := tryToRun(t, "cluster", nil, f.flags["a"]); twin.wait() == nil || !strings.Contains(twin.errors.String(), "name of its own") {
		t.Errorf("a second node of one name said %s", &twin.errors)
	}
	for _, name := range nodeNames {
		f.node(name).kill()
	}
	eventually(t, failover, "the others are down", func() bool { return strings.Count(next.text("GET /v1/cluster", ""), `"down"`) == 3 })
	next.refuses("GET "+worlds[0], "", "no node that is up has the same")
	if listed := next.ok("GET /v1/worlds", "").Worlds; len(listed) != len(worlds) || slices.ContainsFunc(listed, func(b brief) bool { return b.Node == "next" }) {
		t.Errorf("the worlds are %+v", listed)
	}
	// An upgrade: what was checkpointed and let go has nothing to replay.
	f.start("a").ok("GET "+worlds[0], "")
	f.node("a").interrupt()
	if now := next.ok("GET "+worlds[0], ""); now.Node != "next" || now.Hash != hash {
		t.Errorf("it is %+v, and was %s", now, hash)
	}
}

func selfSigned(t *testing.T) (flags []string) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, unwritten := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(err, unwritten); err != nil {
		t.Fatal(err)
	}
	public := save(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	return []string{"--link-cert", public, "--link-ca", public, "--link-key", save(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))}
}

func testGuardedCluster(t *testing.T) {
	tokens := filepath.Join(t.TempDir(), "tokens.json")
	var class struct{ Tokens []minted }
	_ = json.Unmarshal([]byte(expectCall(t, 0, "student", "tokens", "student", "--count", "2", "--role", "admin", "--confined", "--worlds", "3", "--tokens", tokens, "--json")), &class)
	as := func(i int) []string { return []string{"Authorization", "Bearer " + class.Tokens[i].Token} }
	secure := selfSigned(t)
	f, addresses := newFleet(t), []string{freeAddress(), freeAddress(), freeAddress(), freeAddress(), freeAddress()}
	start := func(name string, i int, secret string) *process {
		return f.add(name, nil, append([]string{"--tokens", tokens, "--credentials", save(t, "secret", secret), "--listen", addresses[i], "--peers", strings.Join(addresses[:3], ",")}, secure...)...)
	}
	isReady := func(p *process) func() bool {
		return func() bool { _, err := p.send("GET /readyz", ""); return err == nil }
	}
	a, b, c, stranger := start("a", 0, "s3cret\n"), start("b", 1, "s3cret"), start("c", 2, "s3cret"), start("stranger", 3, "guess")
	for _, p := range []*process{a, b, c} {
		eventually(t, time.Minute, "it is ready", isReady(p))
	}
	late := start("late", 4, "s3cret")
	eventually(t, time.Minute, "a fourth is ready", isReady(late))
	if nodes := a.text("GET /v1/cluster", "", as(0)...); isReady(stranger)() || strings.Contains(nodes, "stranger") || !strings.Contains(nodes, "late") {
		t.Errorf("the nodes are %s", nodes)
	}
	var w string
	for _, p := range []*process{a, b, c} {
		w = "/v1/worlds/" + briefOf(p.text("POST /v1/worlds", `{"auto_start": false}`, as(0)...)).ID
	}
	a.text("POST "+w+"/migrate", `{"node": "late"}`, as(0)...)
	hash := briefOf(b.text("POST "+w+"/step", dropBall, as(0)...)).State.Hash
	for _, p := range []*process{a, b, late} {
		p.refuses("POST /v1/worlds", "", "quota_exceeded", as(0)...)
		p.refuses("GET "+w, "", ": 401 ")
		p.refuses("GET "+w, "", "world_not_found", as(1)...)
		p.refuses("GET "+w+"/stream?format=sse", "", "world_not_found", as(1)...)
		p.refuses("POST /v1/batch/step", `{"ticks_per_world": 1, "ids": ["`+filepath.Base(w)+`"]}`, "world_not_found", as(1)...)
		if seen := briefOf(p.text("GET /v1/worlds", "", as(1)...)).Worlds; len(seen) != 0 {
			t.Errorf("another student sees %+v", seen)
		}
	}

	stranger.kill()
	var group sync.WaitGroup
	for _, p := range []*process{a, b, c, late} { // as Ctrl-C does
		group.Go(p.interrupt)
	}
	group.Wait()
	a, _, _ = f.start("a"), f.start("b"), f.start("c")
	eventually(t, time.Minute, "the world is back", func() bool { text, _ := a.send("GET "+w, "", as(0)...); return briefOf(text).Hash == hash })
}

func testDiskIsFreed(t *testing.T) {
	f := startWorkers(t)
	a := f.node("a")
	parent := a.create(`{}`)
	a.migrate(parent, "a")
	past := a.ok("POST "+parent+"/step", dropBall).State.Hash
	a.ok("POST "+parent+"/snapshots", "")
	a.ok("POST "+parent+"/step", dropBall)
	child := "/v1/worlds/" + a.ok("POST "+parent+"/fork", "").ID
	a.migrate(child, "b")
	a.ok("POST "+parent+"/step", `{"events": [{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.5, 0.5, 0.5]}]}`)
	a.ok("POST "+parent+"/snapshots", "")

	conn, err := nats.Connect(f.nats)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	js, _ := jetstream.New(conn)
	stored := func(name string) uint64 {
		stream, err := js.Stream(t.Context(), "WORLDSIM_"+name)
		if err != nil {
			t.Fatal(err)
		}
		return stream.CachedInfo().State.Bytes
	}
	before := stored("CHUNK")
	a.ok("DELETE "+parent, "")
	eventually(t, time.Minute, "the parent's own chunks are deleted", func() bool { return stored("CHUNK") < before/2 })
	a.migrate(child, "c")
	if got := a.ok("GET "+child+"/state?at_tick=5", "").Hash; got != past {
		t.Errorf("the child's past is %s, and was %s", got, past)
	}
	a.ok("DELETE "+child, "")
	eventually(t, time.Minute, "all is deleted", func() bool { return stored("CHUNK")+stored("LOG") == 0 })
}

func fingerprint(t *testing.T, folder string) (all string) {
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		info, unread := entry.Info()
		data, _ := os.ReadFile(path) // a folder has none
		all += fmt.Sprintln(path, info.ModTime(), string(data))
		return errors.Join(err, unread)
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestClusterRefusesWhatCouldDoHarm(t *testing.T) {
	standalone := t.TempDir()
	p := startServer(t, "--data", standalone)
	w := p.create(`{}`)
	hash := p.ok("POST "+w+"/step", dropBall).State.Hash
	if p.text("POST "+w+"/migrate", `{"node": "local"}`); p.overview().Clustered || p.overview().Nodes[0].Worlds != 1 {
		t.Errorf("a server on its own says %+v", p.overview())
	}
	p.interrupt()
	before, own := fingerprint(t, standalone), freeAddress()
	peers := []string{"--listen", own, "--peers", own + "," + freeAddress() + "," + freeAddress()}
	for _, flags := range [][]string{peers, {"--nats", own}} {
		expectCall(t, 1, "export and import", append([]string{"cluster", "--port", "0", "--name", "a", "--data", standalone}, flags...)...)
	}
	if fingerprint(t, standalone) != before || startServer(t, "--data", standalone).ok("GET "+w, "").Hash != hash {
		t.Error("the standalone directory has changed")
	}

	f := newFleet(t)
	f.add("a", nil, peers...).interrupt()
	data := f.flags["a"][3]
	expectCall(t, 1, "worldsim cluster --name a", "serve", "--port", "0", "--data", data)
	expectCall(t, 1, "worldsim cluster --name a", append([]string{"cluster", "--port", "0", "--name", "b", "--data", data}, peers...)...)
	for args, want := range map[string]string{
		"": "--listen HOST:PORT", "--name a.b": "letters", "--memory": "durable", "--nats http://127.0.0.1": "nats://", "--nats 127.0.0.1 --peers x": "either",
		"--listen 127.0.0.1 --peers x": "HOST:PORT", "--listen 127.0.0.1:1 --peers 127.0.0.1:1,127.0.0.1:2": "at least 3",
		"--listen 0.0.0.0:1 --peers 127.0.0.1:2,127.0.0.1:3": "--credentials",
	} {
		expectCall(t, 2, want, append([]string{"cluster", "--name", "a"}, strings.Fields(args)...)...)
	}
}

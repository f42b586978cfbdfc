//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

// act is a step of one tick with its own event, or with no body a read.
type act struct {
	body, node string // that answered
	brief
	call, answer time.Time
}

// crowd steps and reads one world through every node, and records what it is told.
type crowd struct {
	*fleet
	world string
	group sync.WaitGroup
	stop  chan struct{}

	mu   sync.Mutex
	acts []act
}

const oneBall = `{"ticks": 1, "events": [{"type": "spawn_sphere", "pos": [0, 1, 0], "radius": 0.2}]}`

func gather(f *fleet) *crowd {
	c := &crowd{fleet: f, world: f.node("a").create(`{}`), stop: make(chan struct{})}
	f.node("a").ok("POST "+c.world+"/step", oneBall)
	for client := range 3 * len(nodeNames) {
		c.group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(client)))
			for n := 0; ; n++ {
				select {
				case <-c.stop:
					return
				case <-time.After(time.Duration(random.IntN(40)) * time.Millisecond):
					c.act(fmt.Sprint(client, "-", n), client, random.IntN(2) == 0, random.Float64())
				}
			}
		})
	}
	f.Cleanup(c.disperse)
	return c
}

// act tries until it is answered. The first client of each node keeps to it, and the rest go round.
func (c *crowd) act(key string, client int, writes bool, push float64) {
	a, call := act{call: time.Now()}, "GET "+c.world
	if writes {
		call, a.body = "POST "+c.world+"/step", fmt.Sprintf(`{"ticks": 1, "events": [{"type": "apply_impulse", "target": {"body": 0}, "impulse": [%v, 3, 0]}]}`, push-0.5)
	}
	for try := client; c.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		a.node = nodeNames[try%len(nodeNames)]
		text, err := c.node(a.node).send(call, a.body, "Idempotency-Key", key)
		if refused, isRefusal := err.(refusal); isRefusal && !strings.Contains(string(refused), ": 503 ") { //nolint:errorlint // send does not wrap it
			c.Errorf("node %s: %v", a.node, err)
			return
		}
		if err == nil {
			if a.brief, a.answer = briefOf(text), time.Now(); writes {
				a.brief = *a.State
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.acts = append(c.acts, a)
			return
		}
		if client >= len(nodeNames) {
			try++
		}
	}
}

func (c *crowd) any(holds func(act) bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.acts, holds)
}

// awaitService waits for a step that is sent from now on to be acknowledged.
func (c *crowd) awaitService(after string) {
	c.Helper()
	since := time.Now()
	eventually(c.T, failover, "service after "+after, func() bool { return c.any(func(a act) bool { return a.body != "" && a.call.After(since) }) })
	c.Logf("service was back %.1f s after %s", time.Since(since).Seconds(), after)
	time.Sleep(300 * time.Millisecond)
}

func (c *crowd) disperse() {
	select {
	case <-c.stop:
	default:
		close(c.stop)
	}
	c.group.Wait()
}

// check has porcupine find an order in which each step took the next tick, and each read saw the last. A single server then takes the same steps.
func (c *crowd) check() {
	c.disperse()
	var history []porcupine.Operation
	for _, a := range c.acts {
		history = append(history, porcupine.Operation{Input: a.body != "", Output: a.Tick, Call: int64(a.call.Sub(c.acts[0].call)), Return: int64(a.answer.Sub(c.acts[0].call))})
	}
	counter := porcupine.Model{Init: func() any { return 1 }, Step: func(tick, writes, seen any) (bool, any) {
		if writes.(bool) {
			tick = tick.(int) + 1
		}
		return seen == tick, tick
	}}
	if verdict := porcupine.CheckOperationsTimeout(counter, history, time.Minute); verdict != porcupine.Ok {
		c.Fatalf("the history of %d operations is %s", len(history), verdict)
	}
	single := startServer(c.T, "--memory")
	w := single.create(`{}`)
	hashes := []string{"", single.ok("POST "+w+"/step", oneBall).State.Hash}
	slices.SortFunc(c.acts, func(a, b act) int { return a.Tick - b.Tick })
	for _, a := range c.acts {
		if a.body != "" {
			hashes = append(hashes, single.ok("POST "+w+"/step", a.body).State.Hash)
		}
	}
	for _, a := range append(c.acts, act{brief: c.node("a").ok("GET "+c.world, "")}) {
		if a.Hash != hashes[a.Tick] || a.node == "" && a.Tick != len(hashes)-1 {
			c.Fatalf("node %q gave %s at tick %d; a single server gives %s, and ends at %d", a.node, a.Hash, a.Tick, hashes[a.Tick], len(hashes)-1)
		}
	}
	c.Logf("%d steps among %d operations", len(hashes)-2, len(history))
}

func (f *fleet) leader() (name string) {
	eventually(f.T, failover, "a leader", func() bool {
		if store := f.node("a").overview().Store; len(store) > 0 && store[0].Leader {
			name = store[0].Name
		}
		return name != ""
	})
	return name
}

func TestFailover(t *testing.T) {
	together(t, map[string]func(*testing.T){"killed": testKilledOwnerAndLeader, "frozen": testFrozenOwner, "cut off": testCutOffOwner})
}

func testKilledOwnerAndLeader(t *testing.T) {
	c := gather(startPeers(t))
	for _, isLeader := range []bool{false, true} {
		victim := c.leader()
		if !isLeader {
			victim = nodeNames[(slices.Index(nodeNames, victim)+1)%len(nodeNames)]
		}
		c.node("a").migrate(c.world, victim)
		fleeting := c.node("a").create(`{"durable": false}`)
		c.node("a").migrate(fleeting, victim)
		bystander := c.node("a").create(`{"durable": false}`)
		c.node("a").migrate(bystander, nodeNames[(slices.Index(nodeNames, victim)+1)%len(nodeNames)])
		c.awaitService("a migration")
		c.node(victim).kill()
		c.awaitService(fmt.Sprintf("kill -9 of the owner, leader %v", isLeader))
		eventually(t, failover, "a world that was not durable is gone", func() bool {
			_, err := c.besides(victim).send("GET "+fleeting, "")
			return strings.Contains(fmt.Sprint(err), "world_not_found")
		})
		c.besides(victim).ok("GET "+bystander, "") // its node has not been taken for dead too
		c.start(victim)
		c.awaitReady(victim)
	}
	c.check()
}

func testFrozenOwner(t *testing.T) {
	c := gather(startPeers(t))
	owner := c.node("a").ok("GET "+c.world, "").Node
	c.awaitService("the start")
	_ = c.node(owner).cmd.Process.Signal(syscall.SIGSTOP)
	other := (slices.Index(nodeNames, owner) + 1) % len(nodeNames)
	start := time.Now()
	c.act("after the freeze", other, true, 0)
	if time.Since(start) > failover {
		t.Errorf("service was back after %v", time.Since(start))
	}
	// These wait in its sockets, for it to answer from what it knew if it were to trust that.
	var late sync.WaitGroup
	for i := range 16 {
		late.Go(func() { c.act(fmt.Sprint("late ", i), slices.Index(nodeNames, owner), i%2 == 0, 0) })
	}
	time.Sleep(200 * time.Millisecond)
	_ = c.node(owner).cmd.Process.Signal(syscall.SIGCONT)
	late.Wait()
	if now := c.node(owner).ok("GET "+c.world, "").Node; now == owner {
		t.Errorf("the world is still on %s", now)
	}
	c.check()
}

func testCutOffOwner(t *testing.T) {
	c := gather(startPeers(t))
	owner := c.leader() // which has the most to be wrong about
	c.node("a").migrate(c.world, owner)
	c.awaitService("a migration")
	c.cutOff.Store(owner)
	cut := time.Now()
	c.awaitService("the cut")
	together(t, map[string]func(*testing.T){
		"read":    func(*testing.T) { c.node(owner).refuses("GET "+c.world, "", ": 503 ") },
		"step":    func(*testing.T) { c.node(owner).refuses("POST "+c.world+"/step", "", ": 503 ") },
		"create":  func(*testing.T) { c.node(owner).refuses("POST /v1/worlds", "", ": 503 ") },
		"list":    func(*testing.T) { c.node(owner).refuses("GET /v1/worlds", "", ": 503 ") },
		"unknown": func(*testing.T) { c.node(owner).refuses("GET /v1/worlds/none", "", ": 503 ") },
		"ready":   func(*testing.T) { c.node(owner).refuses("GET /readyz", "", ": 503 ") },
	})
	if c.any(func(a act) bool { return a.node == owner && a.body != "" && a.call.After(cut) }) {
		t.Errorf("%s acknowledged a step while it was cut off", owner)
	}
	c.cutOff.Store("")
	c.awaitReady(owner)
	c.node(owner).migrate(c.world, owner)
	c.awaitService("its return")
	c.check()
}

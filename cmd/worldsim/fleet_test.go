package main

import (
	"encoding/json"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"

	"worldsim/internal/cluster"
)

// fleet is the nodes of a cluster, each a process.
type fleet struct {
	*testing.T
	nats  string // if they share one
	flags map[string][]string
	mu    sync.Mutex
	nodes map[string]*process
	// cutOff names the node whose links carry nothing.
	cutOff atomic.Value
}

// failover is the promise: service is back within it.
const failover = 20 * time.Second

var nodeNames = []string{"a", "b", "c"}

var lastPort atomic.Int32

// freeAddress keeps below the ports that the system hands out, one of which could be taken before it is used.
func freeAddress() string {
	for {
		lastPort.CompareAndSwap(0, 10_000+int32(time.Now().UnixMicro()%15_000))
		address := fmt.Sprint("127.0.0.1:", lastPort.Add(1))
		syscall.ForkLock.RLock() // or a child that is being started would hold the port for a moment
		l, err := net.Listen("tcp", address)
		isFree := err == nil && l.Close() == nil
		if syscall.ForkLock.RUnlock(); isFree {
			return address
		}
	}
}

func newFleet(t *testing.T) *fleet {
	f := &fleet{T: t, flags: map[string][]string{}, nodes: map[string]*process{}}
	f.cutOff.Store("")
	return f
}

// startPeers starts three nodes with NATS servers of their own. They reach each other only through relays.
func startPeers(t *testing.T, flags ...string) *fleet {
	f := newFleet(t)
	var relays []string
	for _, name := range nodeNames {
		listen := freeAddress()
		relays = append(relays, f.relay(name, listen))
		f.flags[name] = append([]string{"--listen", listen, "--advertise", relays[len(relays)-1]}, flags...)
	}
	for _, name := range nodeNames {
		f.add(name, nil, append(f.flags[name], "--peers", strings.Join(relays, ","))...)
	}
	f.awaitReady(nodeNames...)
	return f
}

func startNATS(t *testing.T, data string) (url string) {
	server, err := nats.NewServer(&nats.Options{Host: "127.0.0.1", Port: nats.RANDOM_PORT, JetStream: true, StoreDir: data, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	server.Start()
	t.Cleanup(func() { server.Shutdown(); server.WaitForShutdown() })
	return server.ClientURL()
}

// startWorkers starts three nodes on one NATS, which needs no election.
func startWorkers(t *testing.T, flags ...string) *fleet {
	f := newFleet(t)
	f.nats = startNATS(t, t.TempDir())
	for _, name := range nodeNames {
		f.add(name, nil, append([]string{"--nats", f.nats}, flags...)...)
	}
	f.awaitReady(nodeNames...)
	return f
}

func (f *fleet) add(name string, environment []string, flags ...string) *process {
	f.flags[name] = append([]string{"--name", name, "--data", f.TempDir()}, flags...)
	return f.start(name, environment...)
}

func (f *fleet) start(name string, environment ...string) *process {
	p := tryToRun(f.T, "cluster", environment, f.flags[name])
	if p.url == "" {
		f.Fatalf("node %s did not start: %s", name, &p.errors)
	}
	if slices.Contains(f.flags[name], "--peers") {
		p.patience = failover
	}
	f.Cleanup(func() {
		if p.kill(); f.Failed() {
			f.Logf("node %s said:\n%s", name, &p.errors)
		}
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes[name] = p
	return p
}

func (f *fleet) node(name string) *process {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.nodes[name]
}

// besides returns a node other than one.
func (f *fleet) besides(name string) *process {
	return f.node(nodeNames[(slices.Index(nodeNames, name)+1)%len(nodeNames)])
}

func eventually(t *testing.T, within time.Duration, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > within {
			t.Fatalf("not within %v: %s", within, what)
		}
	}
}

func (f *fleet) awaitReady(names ...string) {
	f.Helper()
	for _, name := range names {
		eventually(f.T, time.Minute, name+" is ready", func() bool { _, err := f.node(name).send("GET /readyz", ""); return err == nil })
	}
	for _, name := range names { // so that each has heard of all
		eventually(f.T, time.Minute, name+" has an overview", func() bool { return f.node(name).overview().Clustered })
	}
}

func (p *process) overview() (o cluster.Overview) {
	text, _ := p.send("GET /v1/cluster", "")
	_ = json.Unmarshal([]byte(text), &o)
	return o
}

func (p *process) migrate(w, node string) {
	p.Helper()
	if p.text("POST "+w+"/migrate", `{"node": "`+node+`"}`); p.ok("GET "+w, "").Node != node {
		p.Fatalf("%s is not on %s", w, node)
	}
}

func (p *process) refuses(call, body, want string, headers ...string) {
	p.Helper()
	if _, err := p.send(call, body, headers...); err == nil || !strings.Contains(err.Error(), want) {
		p.Errorf("%s gave %v; want %s", call, err, want)
	}
}

var serverName = regexp.MustCompile(`"server_name":"(\w+)"`)

// relay holds back the bytes of a node that is cut off, as TCP does, and delivers them late.
func (f *fleet) relay(name, to string) string {
	listener, err := net.Listen("tcp", freeAddress())
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { f.cutOff.Store(""); _ = listener.Close() })
	pump := func(from, to net.Conn, caller *atomic.Value, isCallers bool) {
		defer func() { _, _ = from.Close(), to.Close() }()
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if isCallers && caller.Load() == nil {
				if found := serverName.FindSubmatch(buffer[:n]); found != nil {
					caller.Store(string(found[1]))
				}
			}
			for f.cutOff.Load() == name || f.cutOff.Load() == caller.Load() {
				time.Sleep(10 * time.Millisecond)
			}
			if _, unsent := to.Write(buffer[:n]); err != nil || unsent != nil {
				return
			}
		}
	}
	go func() {
		for in, err := listener.Accept(); err == nil; in, err = listener.Accept() {
			out, err := net.Dial("tcp", to)
			if err != nil {
				_ = in.Close()
				continue
			}
			caller := &atomic.Value{}
			go pump(in, out, caller, true)
			go pump(out, in, caller, false)
		}
	}()
	return listener.Addr().String()
}

// together runs subtests at once, however few cores there are, since they mostly wait for leases.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var group sync.WaitGroup
	for name, test := range tests {
		group.Go(func() { t.Run(name, test) })
	}
	group.Wait()
}

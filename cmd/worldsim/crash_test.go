package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

var rounds = flag.Int("rounds", 4, "times to kill the server")

// writer sends commands to one world, and remembers those that were acknowledged.
type writer struct {
	path, name string
	rng        *rand.Rand
	sent       int
	keys       []string
	last       brief
	inFlight   [3]string // the call, its body and its key
	forks      []string
}

func (w *writer) next() {
	w.sent++
	call, body := "/step", fmt.Sprintf(`{"ticks": %d, "events": [{"type": "set_gravity", "g": [%.3f, -9, 0]}]}`, 1+w.rng.IntN(4), w.rng.NormFloat64())
	switch dice := w.rng.IntN(300); {
	case w.sent <= 5:
		body = dropBall
	case dice == 0:
		call, body = "/fork", ""
	case dice < 3:
		call, body = "/snapshots", ""
	}
	w.inFlight = [3]string{"POST " + w.path + call, body, fmt.Sprint(w.name, "-", w.sent)}
}

// write first repeats the request that the last crash left unanswered.
func (w *writer) write(p *process) {
	for ; ; w.next() {
		text, err := p.send(w.inFlight[0], w.inFlight[1], "Idempotency-Key", w.inFlight[2])
		if _, isRefusal := errors.AsType[refusal](err); isRefusal {
			p.Error(err)
		}
		if err != nil {
			return
		}
		reply := briefOf(text)
		if strings.HasSuffix(w.inFlight[0], "/fork") {
			w.forks = append(w.forks, "/v1/worlds/"+reply.ID)
			continue
		}
		if w.keys = append(w.keys, w.inFlight[2]); reply.State != nil {
			w.last = *reply.State
		}
	}
}

func checkHistory(p *process, path string, until int) {
	rows := strings.Split(strings.TrimSpace(p.text(fmt.Sprint("GET ", path, "/history/totals?format=csv&to=", until), "")), "\n")[1:]
	for i := range max(until, len(rows)) {
		if i >= len(rows) || i >= until || !strings.HasPrefix(rows[i], fmt.Sprint(i+1, ",")) {
			p.Fatalf("%s: the history of %d ticks has %d rows, and is wrong at tick %d", path, until, len(rows), i+1)
		}
	}
}

var keyInLog, nextPage = regexp.MustCompile(`"idempotency_key":"([^"]+)"`), regexp.MustCompile(`"next":(\d+)`)

func (w *writer) check(p *process) {
	if w.last.Hash != "" {
		if then := p.ok(fmt.Sprint("GET ", w.path, "/state?at_tick=", w.last.Tick), ""); then.Hash != w.last.Hash {
			p.Fatalf("%s: tick %d had the hash %s, and has %s", w.name, w.last.Tick, w.last.Hash, then.Hash)
		}
	}
	checkHistory(p, w.path, p.ok("GET "+w.path, "").Tick)
	logged := map[string]int{}
	for after := []string{"", "0"}; after != nil; {
		page := p.text("GET "+w.path+"/log?limit=10000&after="+after[1], "")
		for _, match := range keyInLog.FindAllStringSubmatch(page, -1) {
			logged[match[1]]++
		}
		after = nextPage.FindStringSubmatch(page)
	}
	for _, key := range w.keys {
		if logged[key] != 1 {
			p.Fatalf("%s was acknowledged, and is in the log %d times", key, logged[key])
		}
	}
	for _, fork := range w.forks {
		p.ok("GET "+fork, "")
	}
}

func TestKillLosesNothingThatWasAcknowledged(t *testing.T) {
	const config = `{"history": {"tables": ["totals"]}}`
	data, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	p := startServer(t, "--data", data)
	running := p.create(config)
	p.ok("POST "+running+"/control", `{"action": "resume"}`)
	var writers []*writer
	for i := range 8 {
		w := &writer{name: fmt.Sprint("writer", i), rng: rand.New(rand.NewPCG(uint64(i), 3))}
		if i < 6 {
			w.path = p.create(config)
		} else {
			w.path = writers[0].path
		}
		w.next()
		writers = append(writers, w)
	}
	for range *rounds {
		var group sync.WaitGroup
		for _, w := range writers {
			group.Go(func() { w.write(p) })
		}
		time.Sleep(time.Duration(20+rng.IntN(400)) * time.Millisecond)
		seen := p.ok("GET "+running, "").Tick
		p.kill()
		group.Wait()
		p = startServer(t, "--data", data)
		resumed := p.ok("GET "+running, "").Tick
		if checkHistory(p, running, resumed); resumed < seen-60 {
			t.Errorf("the running world went from tick %d back to %d", seen, resumed)
		}
		for _, w := range writers {
			w.check(p)
		}
	}
	acknowledged := 0
	for _, w := range writers {
		acknowledged += len(w.keys)
	}
	if t.Logf("%d commands were acknowledged", acknowledged); acknowledged == 0 {
		t.Fail()
	}
}

func TestSecondServerOnADirectoryIsRefused(t *testing.T) {
	data := t.TempDir()
	first := startServer(t, "--data", data)
	if second := tryToServe(t, "--data", data); second.url != "" || !strings.Contains(second.errors.String(), data+" is in use") {
		t.Errorf("the second said %s", &second.errors)
	}
	first.create(`{}`)
}

// Each file is spoilt in turn. The server must give the right world, or else say where the damage is.
func TestDamagedFileIsNamedAndNeverServed(t *testing.T) {
	whole := t.TempDir()
	p := startServer(t, "--data", whole)
	w := p.create(`{"history": {}}`)
	for i := range 9 {
		if p.ok("POST "+w+"/step", dropBall); i == 4 {
			p.ok("POST "+w+"/snapshots", "")
		}
	}
	reads := []string{w, w + "/state?at_tick=3", w + "/history/bodies?format=csv", w + "/log"}
	var right []string
	for _, path := range reads {
		right = append(right, p.text("GET "+path, ""))
	}
	p.kill()
	detected := 0
	err := fs.WalkDir(os.DirFS(whole), ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(filepath.Join(whole, name))
		for fault, spoilt := range spoil(content) {
			data := filepath.Join(t.TempDir(), "data")
			if err := errors.Join(os.CopyFS(data, os.DirFS(whole)), os.WriteFile(filepath.Join(data, name), spoilt, 0o600)); err != nil {
				return err
			}
			p, complaints := tryToServe(t, "--data", data), []string{}
			for i := 0; p.url != "" && i < len(reads); i++ {
				if text, err := p.send("GET "+reads[i], ""); err != nil {
					complaints = append(complaints, p.text("GET /v1/worlds", "")+err.Error())
				} else if text != right[i] {
					t.Errorf("%s %s: %s gives\n%s", name, fault, reads[i], text)
				}
			}
			if p.kill(); p.url == "" {
				complaints = append(complaints, p.errors.String())
			}
			for _, complaint := range complaints {
				if detected++; !strings.Contains(complaint, filepath.Join(data, filepath.Dir(name))) {
					t.Errorf("%s %s is not named: %s", name, fault, complaint)
				}
			}
		}
		return nil
	})
	if err != nil || detected == 0 {
		t.Errorf("%d faults were detected; %v", detected, err)
	}
}

func spoil(content []byte) map[string][]byte {
	if len(content) == 0 {
		return nil
	}
	flipped := append([]byte{}, content...)
	flipped[len(content)*2/3] ^= 0x10
	return map[string][]byte{"cut short": content[:len(content)/2], "with a bit flipped": flipped}
}

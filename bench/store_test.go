//go:build unix

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/store/jet"
)

func serveDurably(b *testing.B) server {
	return serveWith(b, func(worlds *host.Host) {
		backend, err := jet.Open(b.TempDir(), 0)
		check(b, err)
		s, err := store.Open(backend)
		check(b, err)
		check(b, worlds.Open(s))
	})
}

// balls returns the path of a paused world of elastic balls, which never come to rest.
func (s server) balls(count int, config string) string {
	var created struct{ ID string }
	check(s.B, json.Unmarshal(s.post("/v1/worlds", `{"auto_start": false, "config": {`+config+`"systems": {"rigid": {"restitution": 1, "friction": 0, "sleep": false}}}}`), &created))
	rng, events := rand.New(rand.NewPCG(1, 1)), make([]string, count)
	for i := range events {
		events[i] = fmt.Sprintf(`{"type": "spawn_sphere", "radius": 0.1, "pos": [%g, %g, %g], "vel": [%g, 0, %g]}`,
			0.35*float64(i%10)-1.6, 0.35*float64(i/100)+0.3, 0.35*float64(i/10%10)-1.6, rng.NormFloat64(), rng.NormFloat64())
	}
	s.post("/v1/worlds/"+created.ID+"/step", `{"ticks": 60, "events": [`+strings.Join(events, ",")+`]}`)
	return "/v1/worlds/" + created.ID
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func rawSyncsPerSecond(b *testing.B) float64 {
	const syncs = 1000
	file, err := os.Create(filepath.Join(b.TempDir(), "raw"))
	check(b, err)
	defer func() { check(b, file.Close()) }()
	return syncs / timed(func() {
		for range syncs {
			_, err := file.Write(make([]byte, 256))
			check(b, err)
			check(b, file.Sync())
		}
	})
}

// stepUntil writes its requests by hand, since the client shares the server's cores.
func (s server) stepUntil(path string, left *atomic.Int64) error {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	request, replies := []byte("POST "+path+"/step HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}"), bufio.NewReader(conn)
	for left.Add(-1) >= 0 {
		if _, err := conn.Write(request); err != nil {
			return err
		}
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, response.Body); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %w", response.Status, err)
		}
	}
	return nil
}

// BenchmarkDurableSteps has each connection step a one-ball world of its own, a tick a request.
func BenchmarkDurableSteps(b *testing.B) {
	const steps = 10_000
	for _, c := range []struct {
		connections int
		durable     bool
	}{{1, true}, {64, true}, {64, false}} {
		b.Run(fmt.Sprintf("%d-connections-durable-%v", c.connections, c.durable), func(b *testing.B) {
			s, paths, raw := serveDurably(b), make([]string, c.connections), rawSyncsPerSecond(b)
			for i := range paths {
				paths[i] = s.balls(1, fmt.Sprintf(`"durable": %v,`, c.durable))
			}
			for b.Loop() {
				var left atomic.Int64
				var group sync.WaitGroup
				left.Store(steps)
				for _, path := range paths {
					group.Go(func() {
						if err := s.stepUntil(path, &left); err != nil {
							b.Error(err)
						}
					})
				}
				group.Wait()
			}
			b.ReportMetric(steps*float64(b.N)/b.Elapsed().Seconds(), "steps/s")
			b.ReportMetric(raw, "raw-fsyncs/s")
		})
	}
}

// BenchmarkHistory steps two durable worlds of 1,000 moving bodies in turns. One keeps every tick's rows.
func BenchmarkHistory(b *testing.B) {
	const ticks = 100
	s := serveDurably(b)
	paths, seconds := [2]string{s.balls(1000, ""), s.balls(1000, `"history": {},`)}, [2]float64{}
	for b.Loop() {
		for i, path := range paths {
			seconds[i] += timed(func() { s.post(path+"/step", fmt.Sprintf(`{"ticks": %d}`, ticks)) })
		}
	}
	b.ReportMetric(1000*seconds[0]/float64(ticks*b.N), "ms/tick")
	b.ReportMetric(100*(seconds[1]/seconds[0]-1), "%more")
}

func reportSpread(b *testing.B, seconds []float64) {
	slices.Sort(seconds)
	b.ReportMetric(1000*seconds[len(seconds)/2], "median-ms")
	b.ReportMetric(1000*seconds[len(seconds)*99/100], "p99-ms")
	b.ReportMetric(1000*seconds[len(seconds)-1], "worst-ms")
}

// BenchmarkReopen forks a world of 200 bodies and 100,000 ticks at random ticks.
func BenchmarkReopen(b *testing.B) {
	s, rng := serveDurably(b), rand.New(rand.NewPCG(2, 2))
	path := s.balls(200, "")
	for range 10 {
		s.post(path+"/step", `{"ticks": 10000}`)
	}
	var seconds []float64
	for b.Loop() {
		for range 50 {
			seconds = append(seconds, timed(func() { s.post(path+"/fork", fmt.Sprintf(`{"at_tick": %d}`, rng.IntN(100_000))) }))
		}
	}
	reportSpread(b, seconds)
}

// BenchmarkRollback is a game's: every tick it goes back 8, takes a late input, and catches up, over HTTP.
func BenchmarkRollback(b *testing.B) {
	s := serve(b)
	path, now := s.balls(200, `"durable": false,`), 60
	var seconds []float64
	for b.Loop() {
		s.post(path+"/step", "")
		now++
		seconds = append(seconds, timed(func() {
			s.post(path+"/restore", fmt.Sprintf(`{"at_tick": %d}`, now-8))
			s.post(path+"/step", `{"ticks": 8, "events": [{"type": "apply_impulse", "target": {"body": 7}, "impulse": [0.1, 0, 0]}]}`)
		}))
	}
	reportSpread(b, seconds)
}

// BenchmarkMillionTicks weighs the heap as a durable world of 20 bodies, with history, takes a command every 10 ticks.
func BenchmarkMillionTicks(b *testing.B) {
	for b.Loop() {
		s := serveDurably(b)
		path := s.balls(20, `"history": {"every": 10},`)
		for tick := 10; tick <= 1e6; tick += 10 {
			s.post(path+"/step", `{"ticks": 10, "events": [{"type": "set_gravity", "g": [0, -9.8, 0]}]}`)
			if tick%125_000 == 0 {
				time.Sleep(11 * time.Second) // for JetStream's caches to expire
				b.ReportMetric(liveBytes()/1e6, fmt.Sprintf("MB@%04dk", tick/1000))
			}
		}
	}
}

//go:build unix

package bench

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"worldsim/internal/api"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

type server struct {
	*testing.B
	url string
}

func serve(b *testing.B) server { return serveWith(b, func(*host.Host) {}) }

func serveWith(b *testing.B, prepare func(*host.Host)) server {
	pool := num.NewPool(runtime.GOMAXPROCS(0), true)
	worlds := host.New(pool)
	prepare(worlds)
	listening := httptest.NewServer(api.New(worlds, nil))
	b.Cleanup(func() {
		check(b, worlds.Close())
		listening.Close()
		pool.Close()
	})
	return server{b, listening.URL}
}

func (s server) post(path, body string) []byte {
	response, err := http.Post(s.url+path, "", strings.NewReader(body))
	check(s.B, err)
	text, err := io.ReadAll(response.Body)
	if check(s.B, response.Body.Close()); err != nil || response.StatusCode/100 != 2 {
		s.Fatalf("%s: %s %v", path, text, err)
	}
	return text
}

// oneBallWorlds returns the "ids" member of a batch whose balls are on the floor.
func (s server) oneBallWorlds(count string) string {
	var created struct{ IDs json.RawMessage }
	check(s.B, json.Unmarshal(s.post("/v1/batch/create", `{"count": `+count+`}`), &created))
	ids := `"ids": ` + string(created.IDs)
	s.post("/v1/batch/inject", `{`+ids+`, "events": [{"type": "spawn_sphere", "pos": [0, 0.1, 0], "radius": 0.1, "vel": [1, 0, 0.3]}]}`)
	s.post("/v1/batch/step", `{`+ids+`, "ticks_per_world": 1, "include_observation": false}`)
	return ids
}

// BenchmarkOneBallWorlds steps 4,096 worlds by 20 ticks in one request, and weighs them.
func BenchmarkOneBallWorlds(b *testing.B) {
	s := serve(b)
	before := liveBytes()
	ids := s.oneBallWorlds("4096")
	bytes := liveBytes() - before
	for b.Loop() {
		s.post("/v1/batch/step", `{`+ids+`, "ticks_per_world": 20, "include_observation": false}`)
	}
	millionsPerSecond(b, 4096*20, "ticks")
	b.ReportMetric(bytes/1e6, "MB")
}

// BenchmarkIdleServer reports the processor time that the process takes while nobody calls it.
func BenchmarkIdleServer(b *testing.B) {
	cpuTime := func() time.Duration {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for name, running := range map[string]bool{"4096-paused": false, "and-1-running": true} {
		b.Run(name, func(b *testing.B) {
			s := serve(b)
			if s.oneBallWorlds("4096"); running {
				s.post("/v1/worlds", "")
			}
			runtime.GC()
			time.Sleep(time.Second)
			before := cpuTime()
			for b.Loop() {
				time.Sleep(3 * time.Second)
			}
			b.ReportMetric(100*(cpuTime()-before).Seconds()/b.Elapsed().Seconds(), "%core")
		})
	}
}

// BenchmarkFrame times how long a binary frame of a full high-tier world holds that world up.
func BenchmarkFrame(b *testing.B) {
	w := build(b, `{"quality": "high", "events": [{"type": "spawn_fluid_box", "min": [-2, 0, -2], "max": [2, 1, 2]}]}`, nil)
	check(b, w.Flush())
	var sheet *world.Sheet
	for b.Loop() {
		sheet = w.Sheet(world.SheetOptions{Scalar: "speed"})
	}
	b.ReportMetric(float64(len(w.Particles())), "particles")
	b.ReportMetric(float64(len(sheet.Data))/1e3, "kB")
}

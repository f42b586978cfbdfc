//go:build unix

package bench

import (
	"fmt"
	"testing"
)

// BenchmarkEntities is the server's share of entities.py: one durable step to a request.
func BenchmarkEntities(b *testing.B) {
	for _, count := range []int{10_000, 1_000_000} {
		for _, history := range []string{"null", "{}"} {
			b.Run(fmt.Sprintf("%d/history=%s", count, history), func(b *testing.B) {
				s := serveDurably(b)
				s.post("/v1/worlds", `{"id": "cars", "auto_start": false, "config": {"history": `+history+`}}`)
				s.post("/v1/worlds/cars/step", fmt.Sprintf(`{"ticks": 2, "events": [
					{"type": "define_component", "name": "Car", "fields": {"x": "float", "y": "float", "dx": "float", "dy": "float"}},
					{"type": "spawn_entities", "count": %d, "components": {"Car": {}}},
					{"type": "add_law", "name": "start", "kind": "update", "on": ["Car"], "set": {"car.dx": "uniform(0, 1)", "car.dy": "uniform(0, 1)"}},
					{"type": "remove", "tick": 2, "target": {"name": "start"}},
					{"type": "add_law", "kind": "update", "on": ["Car"], "set": {"car.x": "car.x + car.dx*dt", "car.y": "car.y + car.dy*dt"}}]}`, count))
				for b.Loop() {
					s.post("/v1/worlds/cars/step", "")
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "ticks/s")
			})
		}
	}
}

package bench

import (
	"fmt"
	"strings"
	"testing"

	"worldsim/internal/num"
)

// These are the scenes of rigid.py, on each path and ready to profile.

func runBodies(b *testing.B, halfWidth float64, bodies []string, on []path) {
	scene := fmt.Sprintf(`{"bounds": {"min": [-%[1]v, 0, -%[1]v], "max": [%[1]v, 40, %[1]v]}, "events": [%[2]s],
		"systems": {"rigid": {"sleep": false, "friction": 0.5, "restitution": 0, "max_bodies": 50000}}}`, halfWidth, strings.Join(bodies, ","))
	eachPath(b, on, func(b *testing.B, run *num.Runner) { runScene(b, scene, 300, run) })
}

func BenchmarkPile(b *testing.B)     { runPile(b, 16, paths) }
func BenchmarkWidePile(b *testing.B) { runPile(b, 51, paths[2:]) }

func runPile(b *testing.B, across int, on []path) {
	rng, balls, middle := num.NewRNG(1), make([]string, 16*across*across), float64(across-1)/2
	for i := range balls {
		pos := num.V(float64(i/16/across)-middle, float64(i/across%16+1), float64(i%across)-middle).Scale(0.23).Add(rng.InCube(0.01))
		balls[i] = fmt.Sprintf(`{"type": "spawn_sphere", "radius": 0.1, "pos": %v}`, pos)
	}
	runBodies(b, float64(across)/8, balls, on)
}

func BenchmarkPyramid(b *testing.B) {
	var cubes []string
	for row := range 40 {
		for i := range 40 - row {
			pos := num.V(float64(i)-float64(39-row)/2, float64(row)+0.5, 0).Scale(0.5)
			cubes = append(cubes, fmt.Sprintf(`{"type": "spawn_box", "half_extents": [0.25, 0.25, 0.25], "pos": %v}`, pos))
		}
	}
	runBodies(b, 20, cubes, paths)
}

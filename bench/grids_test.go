package bench

import (
	"fmt"
	"testing"

	"worldsim/internal/num"
)

// BenchmarkGrid is each rule at 1024², on each path and ready to profile.
func BenchmarkGrid(b *testing.B) {
	const side = 1024
	for _, rule := range []string{"game_of_life", "B36/S23", "gray_scott", "lenia", "smoothlife"} {
		b.Run(rule, func(b *testing.B) {
			eachPath(b, paths, func(b *testing.B, run *num.Runner) {
				w := build(b, fmt.Sprintf(`{"systems": {"grid": {"rule": %q, "width": %d, "height": %[2]d}}}`, rule, side), run.Pool)
				for b.Loop() {
					check(b, w.Tick())
				}
				millionsPerSecond(b, side*side, "cells")
			})
		})
	}
}

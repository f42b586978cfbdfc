package bench

import (
	"fmt"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
)

// BenchmarkGrid is each rule at 1024², on each path and ready to profile.
func BenchmarkGrid(b *testing.B) {
	const side = 1024
	for _, rule := range []string{"game_of_life", "B36/S23", "gray_scott", "lenia", "smoothlife"} {
		b.Run(rule, func(b *testing.B) {
			eachPath(b, paths, func(b *testing.B, run *num.Runner) {
				scene, err := wdl.Parse(&input.Reader{}, fmt.Appendf(nil, `{"systems": {"grid": {"rule": %q, "width": %d, "height": %[2]d}}}`, rule, side))
				check(b, err)
				w, err := scene.Build(run.Pool)
				for check(b, err); b.Loop(); {
					check(b, w.Tick())
				}
				millionsPerSecond(b, side*side, "cells")
			})
		})
	}
}

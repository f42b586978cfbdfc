package determinism

import (
	_ "embed"
	"testing"

	"worldsim"
)

//go:embed laws.wdl
var lawsScene string

func TestGoldenLaws(t *testing.T) {
	const golden = "dea545e7f38ce6d1"
	for _, threads := range []int{1, 3} {
		engine := worldsim.NewEngine(threads)
		w, err := engine.NewWorld(lawsScene)
		if err == nil {
			err = w.Step(90)
		}
		if engine.Close(); err != nil {
			t.Fatal(err)
		}
		if warnings := w.Warnings(); w.Hash() != golden || warnings != nil {
			t.Errorf("%d threads: hash %s and warnings %q; want %s", threads, w.Hash(), warnings, golden)
		}
	}
}

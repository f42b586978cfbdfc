package bench

import (
	"errors"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"worldsim/polytrack"
)

// BenchmarkPolyTrack needs four files, named by POLYTRACK_WASM, POLYTRACK_ASSETS, POLYTRACK_TRACK and POLYTRACK_RECORDING.
// Each round takes its ways in turn, and the medians are reported.
func BenchmarkPolyTrack(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Error(err)
		}
	}
	read := func(name string) []byte {
		file, err := os.ReadFile(os.Getenv("POLYTRACK_" + name))
		if err != nil {
			b.Skipf("POLYTRACK_%s does not name a file", name)
		}
		return file
	}
	engine, engineErr := polytrack.NewEngine(read("WASM"), read("ASSETS"))
	track, trackErr := polytrack.ParseTrack(string(read("TRACK")))
	recording, recordingErr := polytrack.ParseRecording(string(read("RECORDING")))
	if err := errors.Join(engineErr, trackErr, recordingErr); err != nil {
		b.Fatal(err)
	}
	course, err := track.Prepare()
	first, firstErr := engine.NewWorker()
	second, secondErr := engine.NewWorker()
	if err := errors.Join(err, firstErr, secondErr); err != nil {
		b.Fatal(err)
	}
	play := func(w *polytrack.Worker) int {
		last, err := w.Play(b.Context(), course, recording, len(recording)+60_000, nil)
		must(err)
		return last.Frame
	}
	frames, state := play(first), polytrack.State{}
	car, err := first.AddCar(course)
	drive := func(from, to int) {
		for step := from; step < to; step++ {
			must(first.Step(car, recording.At(step), &state))
		}
	}
	drive(0, frames-1000)
	nearTheEnd, snapshotErr := first.Snapshot()
	must(errors.Join(err, snapshotErr))
	timed := func(work ...func()) float64 {
		start := time.Now()
		var group sync.WaitGroup
		for _, each := range work {
			group.Go(each)
		}
		group.Wait()
		return time.Since(start).Seconds()
	}
	figures := map[string][]float64{}
	for b.Loop() {
		one, two := timed(func() { play(second) }), timed(func() { play(first) }, func() { play(second) })
		lastSecond := timed(func() { must(first.Restore(nearTheEnd)); drive(frames-1000, frames) })
		for unit, x := range map[string]float64{"frames/s": float64(frames) / one, "x-on-two-cores": 2 * one / two, "x-from-a-snapshot": one / lastSecond} {
			figures[unit] = append(figures[unit], x)
		}
	}
	for unit, all := range figures {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2], unit)
	}
}

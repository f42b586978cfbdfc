package polytrack

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/polytrack/toy"
)

func toyRace(t *testing.T) (*Engine, *Course) {
	engine := must(NewEngineOfAnyBuild(toy.Module(), must(ConvertAssets([]byte(toy.Message)))))
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine, must((&Track{Parts: []Part{{ID: 5}, {ID: 6, Cell: [3]int{0, 0, -8}}, {ID: 6, Cell: [3]int{1, 0, 4}}}}).Prepare())
}

func TestCarsAreApartAndGoBackTogether(t *testing.T) {
	engine, course := toyRace(t)
	w, other, s := must(engine.NewWorker()), must(engine.NewWorker()), State{}
	first, second := must(w.AddCar(course)), must(w.AddCar(course))
	wantAfter := func(w *Worker, car Car, inputs Inputs, frame int, speed float32) {
		t.Helper()
		if check(t, w.Step(car, inputs, &s)); s.Frame != frame || s.SpeedKMH != speed || s.Target != [3]float32{5, 0, 20} || !s.TargetIsFinish {
			t.Errorf("the state is %+v; want frame %d at %g", s, frame, speed)
		}
	}
	wantAfter(w, first, Up, 1, 1)
	wantAfter(w, second, Left, 1, 0)
	snapshot := must(w.Snapshot())
	wantAfter(w, first, Up, 2, 2)
	check(t, w.RemoveCar(second))
	wantRefusal(t, w.Step(second, Up, &s), "no car 2")
	wantRefusal(t, w.Step(first, 32, &s), "under 32")
	wantRefusal(t, w.Step(first, Reset, &s), "it aborted")
	wantRefusal(t, w.Step(first, Up, &s), "must be restored")
	for _, each := range []*Worker{w, other} {
		check(t, each.Restore(snapshot))
		wantAfter(each, first, 0, 2, 1)
		wantAfter(each, second, Up, 2, 1)
	}
}

// searched returns the finish frame before some rounds, and the search after them, once it has been played from the start.
func searched(t *testing.T, e *Engine, c *Course, r Recording, workers, rounds int) (int, *Search) {
	s := &Search{Best: r, Seed: 7}
	check(t, s.Start(t.Context(), e, c, workers))
	before := len(s.Best)
	for range rounds {
		must(s.Advance(t.Context()))
	}
	if last := must(must(e.NewWorker()).Play(t.Context(), c, must(ParseRecording(s.Best.String())), MaxFrames, nil)); last.FinishFrame != len(s.Best) {
		t.Errorf("the search claims %d, and its recording finishes on %d", len(s.Best), last.FinishFrame)
	}
	return before, s
}

func TestSearchFindsTheBestWhateverItsWorkersAndPauses(t *testing.T) {
	engine, course := toyRace(t)
	slow := append(slices.Repeat(append(make(Recording, 40), slices.Repeat(Recording{Up}, 100)...), 5), Up)
	before, whole := searched(t, engine, course, slow, 1, 40)
	if before != 1200 || len(whole.Best) > 1010 {
		t.Errorf("it went from %d to %d; want 1200 to nearly 1000", before, len(whole.Best))
	}
	_, half := searched(t, engine, course, slow, 3, 2)
	resumed := &Search{Best: must(ParseRecording(half.Best.String())), Seed: half.Seed, Attempts: half.Attempts}
	for check(t, resumed.Start(t.Context(), engine, course, 2)); resumed.Attempts < whole.Attempts; {
		must(resumed.Advance(t.Context()))
	}
	if !slices.Equal(resumed.Best, whole.Best) {
		t.Error("a search that was resumed found another recording")
	}
	wantRefusal(t, (&Search{}).Start(t.Context(), engine, course, 1), "needs one that finishes")
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("want %q in: %v", words, err)
	}
}

func TestAssetsKeepWhatTheMessageHas(t *testing.T) {
	a := must(parseAssets(must(ConvertAssets([]byte(toy.Message)))))
	start, finish := a.kinds[0], a.kinds[1]
	if fmt.Sprintf("%x", a.hull) != "0000803f0000008000004040" || a.massOffset != 0.6 || start.detector != -1 || start.start != [3]float32{0, 1, 2} ||
		len(start.vertices) != 36 || finish.detector != 1 || finish.box != [6]float32{1, 2, 3, 4, 5, 6} || finish.hasStart != 0 {
		t.Errorf("the assets are %+v", a)
	}
}

func TestStringsAreReadAsTheyWereWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		track := &Track{Name: rapid.StringN(0, 60, 255).Draw(t, "name"), Modified: rapid.Ptr(rapid.Uint32(), true).Draw(t, "time"), Sun: rapid.IntRange(0, 179).Draw(t, "sun")}
		for range rapid.IntRange(0, 20).Draw(t, "parts") {
			n := rapid.SliceOfN(rapid.IntRange(0, 70_000), 6, 6).Draw(t, "part")
			p := Part{ID: []int{0, 5, 52, 99, 189}[n[0]%5], Cell: [3]int{n[1] - 300, n[2] % 256, -n[3]}, Rotation: n[4] % 4, Axis: n[4] % 6, Color: 32 + n[5]%9}
			p.Order = n[5] % (1 << (8 * p.orderBytes()))
			track.Parts = append(track.Parts, p)
		}
		if track.Parts = track.sorted(); !reflect.DeepEqual(must(ParseTrack("\ufeff "+must(track.Export())+"\r\n")), track) {
			t.Fatal("the track came back otherwise")
		}
		r := Recording(rapid.SliceOf(rapid.Map(rapid.Uint8Max(31), func(n uint8) Inputs { return Inputs(n) })).Draw(t, "inputs"))
		if !slices.Equal(must(ParseRecording(r.String())).through(len(r)+2), r.through(len(r)+2)) {
			t.Fatal("the recording came back otherwise")
		}
	})
}

func wrapped(payload []byte) string {
	return "PolyTrack2" + string(encodeBase62(deflate(encodeBase62(deflate(payload)))))
}

func refusal[T any](_ T, err error) error { return err }

func TestBadInputIsRefusedByName(t *testing.T) {
	track := &Track{Parts: []Part{{ID: 6}}}
	text, recording, bomb := must(track.Export()), Recording{Up, Left}.String(), make([]byte, 20<<20)
	for n := len("PolyTrack2"); n < len(text)-1; n++ {
		wantRefusal(t, refusal(ParseTrack(text[:n])), "cut off")
	}
	for n := 1; n < len(recording); n++ {
		wantRefusal(t, refusal(ParseRecording(recording[:n])), "cut off")
	}
	payload := append([]byte{0, 0, 0}, track.body()...)
	wantRefusal(t, refusal(ParseTrack(wrapped(payload[:len(payload)-1]))), "its data is cut off")
	wantRefusal(t, refusal(ParseTrack(wrapped(append(payload, 7, 255, 255, 255, 255)))), "over 1048576 parts")
	wantRefusal(t, refusal(ParseTrack(wrapped(append(payload, 60, 1, 0, 0, 0, 0, 0, 0, 0, 0)))), "the id 60")
	wantRefusal(t, refusal(ParseTrack(wrapped(append(payload, 7, 1, 0, 0, 0, 0, 0, 0, 7<<2, 0)))), "axis 7")
	wantRefusal(t, refusal(ParseTrack(wrapped(bomb))), "over 16 MiB")
	wantRefusal(t, refusal(ParseRecording(base64.RawURLEncoding.EncodeToString(deflate(bomb)))), "over 16 MiB")
	wantRefusal(t, refusal(ParseTrack("v3abc")), "must begin with PolyTrack2")
	wantRefusal(t, refusal(ParseRecording(text)), "it is a track")
	wantRefusal(t, refusal(track.Prepare()), "no start")
	wantRefusal(t, refusal(NewEngine(toy.Module(), nil)), "a different build")
	wantRefusal(t, refusal(NewEngineOfAnyBuild(toy.Module(), []byte(toy.Message))), "another kind of file")
	wantRefusal(t, refusal(ConvertAssets([]byte(`{"messageType": 1}`))), "carMassOffset")
}

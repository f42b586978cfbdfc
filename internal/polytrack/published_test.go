package polytrack

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func published(t testing.TB, name string) string {
	text, err := os.ReadFile("../../../shared/data/polytrack/" + name)
	if err != nil && os.Getenv("WORLDSIM_NO_SKIP") == "" {
		t.Skip("the published tracks and recordings are missing")
	}
	check(t, err)
	return string(text)
}

// expected has what the game's own code gives.
func expected(t testing.TB) (e struct {
	Tracks     map[string]map[string]any
	Recordings map[string]map[string]any
	Base62     []struct{ Hex, Text string }
	Runs       []struct {
		Name, Track, Recording string
		RecordingSteps         int `json:"recording_steps"`
		Then                   [][2]int
		FinishFrame            int    `json:"finish_frame"`
		Stream                 string `json:"stream_sha256"`
		States                 []struct {
			Frame    int
			Speed    float32 `json:"speed_kmh"`
			Next     int     `json:"next_checkpoint"`
			Position [3]float32
			Lengths  [4]float32 `json:"suspension_lengths"`
			Steering float32
		}
	}
},
) {
	check(t, json.Unmarshal([]byte(published(t, "expected.json")), &e))
	return e
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func publishedCourse(t testing.TB, name string) *Course {
	return must(must(ParseTrack(published(t, "tracks/"+name+".track"))).Prepare())
}

func publishedRecording(t testing.TB, name string) Recording {
	return must(ParseRecording(published(t, "recordings/"+name+".rec")))
}

func TestPublishedTracksAreReadAndPreparedAsTheGameDoes(t *testing.T) {
	for name, want := range expected(t).Tracks {
		track, c := must(ParseTrack(published(t, "tracks/"+name+".track"))), publishedCourse(t, name)
		for key, got := range map[string]any{
			"name": track.Name, "part_count": len(track.Parts), "sun": track.Sun, "track_id": must(ParseTrack(must(track.Export()))).ID(),
			"part_buffer_sha256": digest(c.parts), "mountain_sha256": digest(c.mountain), "mountain_offset": c.mountainOffset,
			"start_hex": hex.EncodeToString(appendFloats(nil, c.start[:]...)), "finish_parts": len(c.gates[c.Checkpoints()]),
		} {
			if fmt.Sprint(got) != fmt.Sprint(want[key]) {
				t.Errorf("%s: %s is %v; want %v", name, key, got, want[key])
			}
		}
	}
}

func TestPublishedRecordingsAndBase62(t *testing.T) {
	for name, want := range expected(t).Recordings {
		r := must(ParseRecording(publishedRecording(t, name).String())).through(int(want["published_finish_frame"].(float64)))
		var masks []byte
		for _, inputs := range r {
			masks = append(masks, byte(inputs))
		}
		if digest(masks) != want["input_masks_sha256"] {
			t.Errorf("%s has other inputs", name)
		}
	}
	for _, pair := range expected(t).Base62 {
		if text := string(encodeBase62(must(hex.DecodeString(pair.Hex)))); text != pair.Text || hex.EncodeToString(must(decodeBase62(text))) != pair.Hex {
			t.Errorf("%s is written as %s; want %s", pair.Hex, text, pair.Text)
		}
	}
}

// TestGame needs files that nobody may share, so it is skipped without them even where no other test is.
func TestGame(t *testing.T) {
	module, assets := os.Getenv("POLYTRACK_WASM"), os.Getenv("POLYTRACK_ASSETS")
	if module == "" || assets == "" {
		t.Skip("POLYTRACK_WASM and POLYTRACK_ASSETS do not name the game's files")
	}
	engine := must(NewEngine(must(os.ReadFile(module)), must(os.ReadFile(assets))))
	defer func() { check(t, engine.Close()) }()
	workers := []*Worker{must(engine.NewWorker()), must(engine.NewWorker())}
	for _, run := range expected(t).Runs {
		t.Run(run.Name, func(t *testing.T) {
			var inputs Recording
			if run.Recording != "" {
				inputs = publishedRecording(t, run.Recording).through(run.RecordingSteps)
			}
			for _, held := range run.Then {
				inputs = append(inputs, slices.Repeat(Recording{Inputs(held[1])}, held[0])...)
			}
			car, stream, s := must(workers[0].AddCar(publishedCourse(t, run.Track))), sha256.New(), State{}
			for step, in := range inputs {
				if step%3001 == 3000 { // the race goes on in the other worker
					check(t, workers[1].Restore(must(workers[0].Snapshot())))
					slices.Reverse(workers)
				}
				check(t, workers[0].Step(car, in, &s))
				stream.Write(workers[0].record)
				for _, want := range run.States {
					if want.Frame == s.Frame && (want.Speed != s.SpeedKMH || want.Next != s.NextCheckpoint || want.Position != s.Position ||
						want.Lengths[2] != s.Wheels[2].SuspensionLength || want.Steering != s.Steering) {
						t.Errorf("the state is %+v; want %+v", s, want)
					}
				}
			}
			if t.Logf("finished on frame %d", s.FinishFrame); fmt.Sprintf("%x", stream.Sum(nil)) != run.Stream || s.FinishFrame != run.FinishFrame {
				t.Errorf("the stream differs, or the finish is not on frame %d", run.FinishFrame)
			}
		})
	}
	t.Run("search", func(t *testing.T) {
		slow := slices.Concat(make(Recording, 300), slices.Repeat(Recording{Up}, 500), make(Recording, 400), Recording{Up})
		before, after := searched(t, engine, publishedCourse(t, "straight"), slow, 2, 3)
		if t.Logf("from %d to %d", before, len(after.Best)); len(after.Best) > before-100 {
			t.Error("it is hardly faster")
		}
	})
}

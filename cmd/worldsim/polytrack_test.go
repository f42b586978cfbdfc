package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"worldsim/internal/polytrack"
	"worldsim/internal/polytrack/toy"
)

func TestPolyTrackSearchIsResumedAndVerified(t *testing.T) {
	track, err := (&polytrack.Track{Name: "Toy", Parts: []polytrack.Part{{ID: 5}, {ID: 52, Order: 7}}}).Export()
	if err != nil {
		t.Fatal(err)
	}
	at := func(name string) string { return filepath.Join(filepath.Dir(t.TempDir()), name) }
	read := func(name string) string { text, _ := os.ReadFile(at(name)); return string(text) }
	slow := save(t, "slow.rec", append(make(polytrack.Recording, 200), polytrack.Up).String())
	race := []string{"--wasm", save(t, "m.wasm", string(toy.Module())), "--assets", at("assets"), "--track", save(t, "t.track", track), "--recording", slow, "--any-build"}
	for _, step := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"info", "--json"}, 0, `"checkpoints":1,"environment":"summer","last_change":200,"name":"Toy"`},
		{[]string{"assets", save(t, "message.json", toy.Message), at("assets")}, 0, ""},
		{[]string{"verify", "--json", "--trace", at("trace.csv")}, 0, `"finish_frame":1200`},
		{[]string{"verify", "--frame", "1199"}, 1, "--frame is 1199, and the car finished on frame 1200"},
		{[]string{"verify", "--any-build=false"}, 1, "a different build"},
		{[]string{"verify", "--trace", at("trace.xls")}, 2, "must end in .csv"},
		{[]string{"verify", "--recording", save(t, "idle.rec", polytrack.Recording{}.String())}, 1, "has not finished"},
		{[]string{"verify", "--track", save(t, "cut.track", track[:40])}, 1, "cut.track: the track cannot be read: it is cut off"},
		{[]string{"search", "--output", at("whole"), "--attempts", "1600", "--threads", "1"}, 0, "from frame 1200 to 1004 after 1600"},
		{[]string{"search", "--output", at("parts"), "--attempts", "16"}, 0, "after 16 attempts"},
		{[]string{"search", "--output", at("parts"), "--seed", "2"}, 1, "cannot resume"},
		{[]string{"search", "--output", at("parts"), "--attempts", "1600"}, 0, "to 1004 after 1600"},
		{[]string{"search", "--output", slow}, 2, "other than --recording"},
		{[]string{"verify", "--recording", at("parts"), "--frame", "1004"}, 0, "finished on frame 1004"},
	} {
		args := slices.Concat([]string{"polytrack"}, step.args)
		if step.args[0] != "assets" {
			args = slices.Insert(args, 2, race...)
		}
		if code, out, errs := call(t, args...); code != step.code || !strings.Contains(out+errs, step.says) {
			t.Errorf("%v gave %d, %q and %q; want %d and %q", step.args, code, out, errs, step.code, step.says)
		}
	}
	if lines := strings.Split(read("trace.csv"), "\n"); len(lines) != 1202 || !strings.HasPrefix(lines[1200], "1200,1.2,0,0,1,0,1000") || read("whole") != read("parts") {
		t.Errorf("the trace ends with %q, and the searches found %q and %q", lines[len(lines)-2], read("whole"), read("parts"))
	}
}

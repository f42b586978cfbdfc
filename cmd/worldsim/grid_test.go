package main

import (
	"encoding/json"
	"fmt"
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func runGrid(t *testing.T, args ...string) (result struct {
	Steps, Population, Width, Workers int
	Mass                              float64
	Hash, Rule                        string
	Warnings                          []string
},
) {
	t.Helper()
	code, stdout, stderr := call(t, append([]string{"grid", "run", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &result); code != 0 || err != nil {
		t.Fatal(args, code, stderr, err)
	}
	return result
}

func fileOf(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGridRefusalsComeBeforeAnyWork(t *testing.T) {
	const forEver = "grid run --steps 4000000000 "
	for args, want := range map[string]string{
		"--output a.jpg": "2 .png, .gif", "--output a.rle": "2 two states", "--output a.gif --width 4096 --height 4096": "2 frames", "--width 0": "2 from 1 to", "--fps 0": "2 --fps",
		"--creature a": "2 --pattern", "--sim lenia --height 64 --workers 5": "1 thinner than its halo", "--sim nope": "1 gray_scott", "--preset nope": "1 coral",
		"--params {": "1 not JSON", `--params {"dt":9}`: "1 from 0.1 to 2", "--sim a.py": "1 python -m", "--sim nowhere.json": "1 nowhere.json",
		"--pattern " + fileOf(t, "vast.rle", "x = 210515, y = 183739\no!"): "1 claims 210515", "--sim " + fileOf(t, "bad.json", `{"channels": ["a"], "set": {"a": "b"}}`): "1 set.a",
	} {
		wantCode, text, _ := strings.Cut(want, " ")
		if code, _, stderr := call(t, strings.Fields(forEver+args)...); fmt.Sprint(code) != wantCode || !strings.Contains(stderr, text) {
			t.Errorf("%s: exit %d, %s; want %s", args, code, stderr, want)
		}
	}
}

func TestGridRunWritesFilesThatReadBack(t *testing.T) {
	soup, folder := strings.Fields("--sim B36/S23 --width 51 --height 40 --steps 65 --fps 1 --output"), t.TempDir()
	run := runGrid(t, append(soup, folder+"/a.gif")...)
	file, _ := os.Open(folder + "/a.gif")
	defer func() { _ = file.Close() }()
	if film, err := gif.DecodeAll(file); err != nil || len(film.Image) != 34 || film.Delay[0] != 100 || film.Config.Width != 51 {
		t.Fatal(err, len(film.Image))
	}
	runGrid(t, append(soup, folder+"/a.rle")...)
	if again := runGrid(t, "--pattern", folder+"/a.rle", "--steps", "0"); again.Population != run.Population || again.Width != 51 || again.Rule != "B36/S23" || run.Population == 0 {
		t.Errorf("%+v came back as %+v", run, again)
	}
	runGrid(t, append(soup, folder+"/a.wsim")...)
	if code, stdout, stderr := call(t, "replay", folder+"/a.wsim"); code != 0 || !strings.Contains(stdout, run.Hash) {
		t.Error(stdout, stderr)
	}
	if other := runGrid(t, append(soup, "", "--seed", "1")...); other.Population == run.Population {
		t.Error("the seed changed nothing")
	}
}

func TestGridFlagsAndFilesAgree(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("x = 3, y = 1, rule = B2/S\r\n2o!")
	seeds := fileOf(t, "seeds.rle", wide)
	if r := runGrid(t, "--pattern", seeds, "--steps", "1"); r.Rule != "B2/S" || r.Population != 4 || r.Warnings != nil {
		t.Errorf("%+v", r)
	}
	if r := runGrid(t, "--pattern", seeds, "--steps", "1", "--sim", "B3/S23"); r.Population != 0 || len(r.Warnings) != 1 {
		t.Errorf("%+v", r)
	}
	if r := runGrid(t, "--sim", "lenia", "--height", "30", "--steps", "0"); r.Workers != 2 {
		t.Errorf("%+v", r)
	}
	size := strings.Fields("--width 64 --height 48 --steps 60")
	if r := runGrid(t, append(size, "--sim", "../../examples/grids/forest_fire.json")...); r.Rule != "forest_fire" || r.Mass < 100 {
		t.Errorf("%+v", r)
	}
}

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/gif"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

func call(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = execute(t.Context(), args, &out, &errs)
	return code, out.String(), errs.String()
}

func TestExitCodes(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	broken := filepath.Join(t.TempDir(), "broken.wdl")
	if err := os.WriteFile(broken, []byte("{\n\"dt\": }"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"--version", 0, "worldsim 0."}, {"-V", 0, "worldsim 0."}, {"version", 0, "worldsim 0."}, {"help", 0, "validate"}, {"-h", 0, "--port"},
		{"srve", 2, "serve"}, {"serve --port eighty", 2, "eighty"}, {"--port 70000", 2, "70000"}, {"run", 2, "arg"},
		{"run x --output a.jpg", 2, ".png, .gif"}, {"run x --size 80", 2, "1280x720"}, {"run x --output a.gif --size 4096x4096", 2, "at most"},
		{"serve --host 0.0.0.0", 2, "--tokens"}, {"serve --memory --data x", 2, "only one"}, {"serve --tls-cert x", 2, "tls-key"}, {"serve --log-format xml", 2, "text or json"},
		{"serve --memory --tokens nowhere.json", 1, "worldsim tokens"}, {"tokens a --role king", 2, "operator"}, {"tokens a --share x", 2, "--confined"},
		{"replay " + broken, 1, ".wsim"}, {"backup x --url nowhere", 2, "http://"}, {"run x --output a.csv --table cars", 2, "bodies"},
		{"run x --output nowhere/a.png", 1, "nowhere/a.png"},
		{"serve --threads 0", 2, "from 1 to"}, {"serve --allow-origin example.org", 2, "scheme"}, {"run x --ticks -1", 2, "ticks"},
		{"serve --memory --port " + strconv.Itoa(taken.Addr().(*net.TCPAddr).Port), 1, "--port"}, {"run nowhere.wdl", 1, "nowhere.wdl"}, {"run " + broken, 1, "line 2"},
	} {
		if code, stdout, stderr := call(t, strings.Fields(c.args)...); code != c.code || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("worldsim %s: exit %d, %s%s; want %d and %q", c.args, code, stdout, stderr, c.code, c.want)
		}
	}
}

func TestRunPrintsOneSummaryWhateverTheProcessorPath(t *testing.T) {
	var hashes []any
	for _, simd := range []string{"on", "off"} {
		t.Setenv("WORLDSIM_SIMD", simd)
		code, stdout, stderr := call(t, "run", "../../examples/demo.wdl", "--ticks", "2", "--json")
		var summary map[string]any
		if err := json.Unmarshal([]byte(stdout), &summary); code != 0 || err != nil || summary["tick"] != 2.0 || summary["name"] != "demo" {
			t.Fatalf("exit %d: %s%s", code, stdout, stderr)
		}
		hashes = append(hashes, summary["hash"])
	}
	if hashes[0] != hashes[1] {
		t.Errorf("the hashes are %v", hashes)
	}
}

func TestRunWritesPicturesAndAFailedRunSparesThem(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a.png", "b.GIF"} {
		path := filepath.Join(folder, name)
		for _, scene := range []string{"../../examples/orbit.wdl", "nowhere.wdl"} {
			call(t, "run", scene, "--ticks", "4", "--size", "64x48", "--output", path)
		}
		content, _ := os.ReadFile(path)
		if size, _, err := image.DecodeConfig(bytes.NewReader(content)); err != nil || size.Width != 64 || size.Height != 48 {
			t.Errorf("%s: %v, %v", name, size, err)
		}
		if film, err := gif.DecodeAll(bytes.NewReader(content)); err == nil && len(film.Image) != 5 {
			t.Errorf("the film has %d frames", len(film.Image))
		}
	}
	if files, _ := os.ReadDir(folder); len(files) != 2 {
		t.Errorf("it left %v", files)
	}
}

func TestNoCommandServesTheDemo(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	banner, stdout := io.Pipe()
	exit := make(chan int)
	go func() { exit <- execute(ctx, []string{"--port", "0"}, stdout, io.Discard) }()
	address := ""
	for lines := bufio.NewScanner(banner); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "API ")
	}
	response, err := http.Get(strings.TrimSpace(address))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if text, _ := io.ReadAll(response.Body); !strings.Contains(string(text), `"id":"demo-`) || !strings.Contains(string(text), `"paused":false`) {
		t.Errorf("the worlds are %s", text)
	}
	if stop(); <-exit != 0 {
		t.Error("an interrupt is not a failure")
	}
}

func TestInTheDemoWoodFloatsSteelSinksAndTheHeaterWarms(t *testing.T) {
	pool := num.NewPool(2, true)
	defer pool.Close()
	worlds := host.New(pool)
	defer func() { _ = worlds.Close() }()
	if err := addDemo(t.Context(), worlds); err != nil {
		t.Fatal(err)
	}
	demo := worlds.Worlds()[0]
	err := demo.Step(t.Context(), host.Order{Ticks: 360}, func(w *world.World, _ host.Stepped) {
		wood, steel, warmth := w.Bodies()[0].Pos.Y, w.Bodies()[1].Pos.Y, w.Temperature(num.V(-0.85, 0.2, 0))-293.15
		if wood < 0.38 || wood > 0.5 || steel > 0.145 || warmth < 0.5 || len(w.EventErrors()) > 0 {
			t.Errorf("wood at %g m, steel at %g m, the water %g K warmer, errors %v", wood, steel, warmth, w.EventErrors())
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

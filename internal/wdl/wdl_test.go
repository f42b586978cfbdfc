package wdl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"worldsim/internal/format/input"
)

func expand(t *testing.T, text string) (scene *Scene, events, warnings string) {
	t.Helper()
	var r input.Reader
	scene, err := Parse(&r, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(scene.Events)
	if err != nil {
		t.Fatal(err)
	}
	return scene, string(encoded), strings.Join(r.Warnings.List(), "\n")
}

func TestEntitiesBecomeEvents(t *testing.T) {
	for spec, want := range map[string]string{
		`{}`: `"type":"spawn_sphere","name":"it","pos":[0,2,0],"material":"steel","vel":[0,0,0],"radius":0.14`,
		`{"shape": "sphere[r=0.3]", "material": "wood", "at": [1, 1, 1]}`: `"pos":[1,1,1],"material":"wood","vel":[0,0,0],"radius":0.3`,
		`{"material": "water", "shape": "fluid", "radius": 0.45}`:         `"type":"spawn_fluid","name":"it","center":[0,2,0],"radius":0.45`,
		`{"material": "water"}`:                                           `"type":"spawn_fluid","name":"it","center":[0,2,0],"radius":0.5`,
		`{"material": "water", "shape": "sphere[r=0.2]"}`:                 `"type":"spawn_fluid","name":"it","center":[0,2,0],"radius":0.2`,
		`{"material": "water", "shape": "box[r=1, hy=0.5]"}`:              `"min":[-1,1.5,-1],"max":[1,2.5,1]`,
		`{"shape": "Capsule[r=0.1, h=0.4]"}`:                              `"radius":0.1,"half_height":0.4`,
		`{"shape": "box", "half_extents": [1, 2, 3], "motion": "static"}`: `"motion":"static","half_extents":[1,2,3]`,
	} {
		if _, events, warnings := expand(t, `{"entities": [{"it": `+spec+`}]}`); !strings.Contains(events, want) || warnings != "" {
			t.Errorf("%s gave %s %s\nwant %s", spec, events, warnings, want)
		}
	}
}

func TestConfigMayStandInThreePlaces(t *testing.T) {
	for _, text := range []string{
		`{"name": "a//b", "seed": 9} // a comment`,
		`{"name": "other", "world": {"name": "a//b", "seed": 9}}`,
		"\uFEFF{\"name\": \"a//b\", // why\r\n \"world\": {\"config\": {\"seed\": 9}}, \"laws\": [\"gravity\", \"navier-stokes\", \"heat-transfer\"]}",
	} {
		if scene, _, warnings := expand(t, text); scene.Config.Seed != 9 || *scene.Name != "a//b" || !scene.Config.AutoStart || warnings != "" {
			t.Errorf("%s gave %+v %s", text, scene, warnings)
		}
	}
}

func TestWhatIsSkippedIsReported(t *testing.T) {
	scene, events, warnings := expand(t, `{"laws": ["magnetism"], "events": [{"type": "set_gravity", "g": [0, 0, 0]}, {"type": "nope"}],
		"entities": [{"ball": {"colour": "red"}, "ball": {"shape": "torus"}}, 7, {"vast": {"radius": 50}, "odd": {"shape": "box[r=nan]"}}]}`)
	if len(scene.Events) != 3 || !strings.Contains(events, `"ball-2"`) || !strings.HasSuffix(events, `"g":[0,0,0]}]`) {
		t.Errorf("the events are %s", events)
	}
	for _, want := range []string{"laws[0]", "events[1].type", "entities[0].ball.colour", "torus", "entities[1] is 7", "entities[2].vast.radius is 50", "entities[2].odd", "repeats a label"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning of %s in:\n%s", want, warnings)
		}
	}
}

func TestErrorsKeepTheirLineAfterComments(t *testing.T) {
	if _, err := Parse(&input.Reader{}, []byte("// one\n{ // two\n  \"dt\": }")); err == nil || !strings.Contains(err.Error(), "line 3, column 9, in dt") {
		t.Errorf("got %v", err)
	}
}

func TestExamplesLoadWithoutAWarning(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/*.wdl")
	if len(paths) == 0 {
		t.Fatal("no examples were found")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		scene, _, warnings := expand(t, string(text))
		w, err := scene.Build(nil)
		if err != nil || w.Flush() != nil || w.CheckTick(nil) != nil {
			t.Fatalf("%s cannot start: %v", path, err)
		}
		if notices := w.TakeNotices(); warnings != "" || notices.All.List() != nil {
			t.Errorf("%s: %s %v", path, warnings, notices.All.List())
		}
	}
}

func TestConstantsReachEntitiesMaterialsAndTheLawsThatMentionThem(t *testing.T) {
	var r input.Reader
	scene, err := Parse(&r, []byte(`{
		"constants": {"r": 0.1, "top": "20*r", "k": 3, "unused": 1},
		"world": {"dt": "$r/10"},
		"materials": {"cork": {"density": "$80*k"}},
		"entities": [{"ball": {"material": "cork", "radius": "$r", "at": "$[0, top, 0]", "name": "$$5"}}],
		"laws": ["gravity", {"kind": "force", "on": "bodies", "params": {"c": "$2*k"}, "set": {"fy": "-k*vy", "fx": "c"}}]}`))
	if err != nil || r.Warnings.List() != nil {
		t.Fatal(err, r.Warnings.List())
	}
	text, _ := json.Marshal(scene)
	for _, want := range []string{`"dt":0.01`, `"density":240`, `"radius":0.1`, `"pos":[0,2,0]`, `"name":"$5"`, `"set":{"fy":"-k*vy","fx":"c"},"params":{"c":6,"k":3}`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("want %s in %s", want, text)
		}
	}
}

func TestALawFindsAConstantBehindAnEscape(t *testing.T) {
	_, events, _ := expand(t, `{"constants": {"a": 1, "μ": 2}, "laws": [{"kind": "force", "on": "bodies", "where": "px<a", "set": {"fx": "\u03bc"}}]}`)
	if !strings.Contains(events, `"params":{"a":1,"μ":2}`) {
		t.Error(events)
	}
}

func TestWrongDefinitionRefusesTheScene(t *testing.T) {
	for scene, want := range map[string]string{
		`{"constants": {"a": "b + 1", "b": 1}}`:                                       `constants.a is "b + 1": at column 1`,
		`{"constants": {"a": 1}, "entities": [{"ball": {"mass": "$uniform(a, 2)"}}]}`: "entities[0].ball.mass",
		`{"materials": {"steel": {"density": 1}}}`:                                    "built in",
		`{"materials": {"cork": {}}}`:                                                 "materials.cork.density is missing",
		`{"components": {"Car": {"speed": "double"}}}`:                                `has the type "double"`,
		`{"laws": [{"kind": "force", "on": "bodies", "set": {"fx": "2 * nope"}}]}`:    `laws[0].set.fx is "2 * nope": at column 5`,
	} {
		if _, err := Parse(&input.Reader{}, []byte(scene)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %s, got %v", scene, want, err)
		}
	}
}

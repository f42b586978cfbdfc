package wdl

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/format/saved"
)

// The users' own names in these have capitals, and all else is in lower case, but for G.
const (
	cleanJSON = `{
  "name": "Pond",
  "constants": {"K": 0.5, "Kk": 2},
  "world": {"dt": 0.01, "container": false, "systems": {"nbody": {"G": 1e3, "gravity": "tree"}, "heat": {"walls": {"-y": "insulating"}}}},
  "materials": {"Cork": {"density": 240}},
  "components": {"Car": {"Type": "float", "Laps": {"type": "list[int]"}}},
  "entities": [
    {"Shape": {"material": "Cork", "shape": "capsule[r=0.1]", "pos": [0, 1.5, 0], "motion": "kinematic"}}
  ],
  "events": [
    {"type": "set_gravity", "g": [0, -1.62, 0]},
    {"type": "spawn_entities", "count": 2, "components": {"Car": {"Type": {"each": [1, 2]}}}}
  ],
  "laws": [
    "gravity",
    {"kind": "event", "on": "world", "where": "K<Kk", "events": [{"type": "set_gravity", "g": ["$K", 0, 0]}]}
  ]
}`
	cleanYAML = `name: Pond
constants: {K: .5, Kk: 2}
world:
  dt: 1e-2
  container: no
  systems:
    nbody: {G: 1e3, gravity: tree}
    heat: {walls: {-y: insulating}}
materials:
  Cork: {density: 240}
components:
  Car: {Type: float, Laps: {type: "list[int]"}}
entities:
  - Shape:
      material: Cork
      shape: capsule[r=0.1]
      pos: [0, 1.5, 0]
      motion: kinematic
events:
  - {type: set_gravity, g: [0, -1.62, 0]}
  - {type: spawn_entities, count: 2, components: {Car: {Type: {each: [1, 2]}}}}
laws:
  - gravity
  - kind: event
    on: world
    where: K<Kk
    events: [{type: set_gravity, g: [$K, 0, 0]}]`
)

// outcome returns all that a scene gives, with its warnings.
func outcome(text string) (string, error) {
	var r input.Reader
	scene, err := Parse(&r, []byte(text))
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(scene)
	return string(encoded) + strings.Join(r.Warnings.List(), "\n"), err
}

func TestScenesAsPeopleSaveThem(t *testing.T) {
	want, err := outcome(cleanJSON)
	if err != nil || !strings.HasSuffix(want, "]}") || !strings.Contains(want, `"G":1000`) || !strings.Contains(want, `"name":"Shape"`) {
		t.Fatal(want, err)
	}
	ourWords := regexp.MustCompile(`\b[a-z_]+\b`)
	for _, clean := range []string{cleanJSON, cleanYAML} {
		forms := saved.Forms(clean)
		forms["capitals"] = ourWords.ReplaceAllStringFunc(clean, func(word string) string {
			return map[bool]string{true: word, false: strings.ToUpper(word)}[word == "false"]
		})
		forms["g"] = strings.Replace(clean, "G", "g", 1)
		forms["comments and blank lines"] = "# a: b\n\n" + strings.ReplaceAll(clean, "\n", " \t# c\n \t\n")
		forms["trailing commas"] = strings.ReplaceAll(clean, "}", ", }")
		forms["spaces"] = strings.NewReplacer(`"type"`, `"type "`, `"kinematic"`, `" kinematic"`, ", ", "  ,  ").Replace(clean)
		for name, form := range forms {
			if got, err := outcome(form); got != want {
				t.Errorf("%.8q with %s: %v\n got %s\nwant %s", clean, name, err, got, want)
			}
		}
	}
}

func FuzzScene(f *testing.F) {
	for _, seed := range []string{cleanJSON, cleanYAML, `{"dt": "$a", "constants": {"a": "1/8"}, "entities": [{"a": {"material": "water", "shape": "box[hx=1]"}, "a": {}}]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var r input.Reader
		scene, err := Parse(&r, []byte(text))
		if err != nil {
			if !input.HasCode(err, "wdl_parse_error") || len(err.Error()) > 2000 {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		// What a scene expands to is itself a scene, which expands to the same.
		expanded, err := json.Marshal(scene)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := outcome(string(expanded)); !strings.HasPrefix(again, string(expanded)) && !strings.Contains(string(expanded), "\uFFFD") {
			t.Fatalf("%s\nis read as\n%s, %v", expanded, again, err)
		}
	})
}

package input

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// compact returns a file as JSON with no spaces.
func compact(file string, spelling *Spelling) (string, error) {
	v, err := ParseFile([]byte(file), spelling)
	if err != nil || v.Absent() {
		return "null", err
	}
	var text bytes.Buffer
	err = json.Compact(&text, []byte(v.Raw()))
	return text.String(), err
}

var readable = map[string]string{
	"// a\n{\"a\": [1, 2, /* b */ ], # c \"\n\"b\": \"// /* # ,]\",\u00a0} /**/": `{"a":[1,2],"b":"// /* # ,]"}`,
	"# a: b\n[\"\\\"\", // caf\xe9\n]\x1a":                                       `["\""]`,

	"a: 1e3\nb: -.5\nc: +2.\nd: 1_000\ne: 0x1F\nf: 0o17\ng: 1.5E-3\nh: 0\ni: 1:30": `{"a":1e3,"b":-0.5,"c":2,"d":1000,"e":31,"f":15,"g":1.5E-3,"h":0,"i":"1:30"}`,
	"on: no\ny: n\ntrue: TRUE\n1: ~\nnull:\nday: 2024-01-02":                       `{"on":"no","y":"n","true":true,"1":null,"null":null,"day":"2024-01-02"}`,
	"a: '010'\nb: !!str 1e3\nc: \"\\u00e9\"\nd: x < 1 # why\ne: 0.1.2":             `{"a":"010","b":"1e3","c":"é","d":"x < 1","e":"0.1.2"}`,
	"seed: 18446744073709551615\nx: 0.1000000000000000055511":                      `{"seed":18446744073709551615,"x":0.1000000000000000055511}`,
	"%YAML 1.2\n---\na: |\n  one\n  two\nb: >-\n  one\n  two\n...\n# end":          `{"a":"one\ntwo\n","b":"one two"}`,
	"a: &a {x: 1, y: 2}\nb: *a\nc:\n  <<: [*a, {x: 0, z: 3}]\n  y: 5":              `{"a":{"x":1,"y":2},"b":{"x":1,"y":2},"c":{"x":1,"z":3,"y":5}}`,
	"a:\t[1,\t2,]\t# tabs within a line\n\n\nb:\n- c: 1\n  c: 2\n---\n":            `{"a":[1,2],"b":[{"c":1,"c":2}]}`,
	"a: | # c\n  v\t1\n\t\nb: {c:2}":                                               `{"a":"v\t1\n","b":{"c":2}}`,
	"---\n{a: 1, b: [x, y]}":                                                       `{"a":1,"b":["x","y"]}`,
}

func TestFilesGiveWhatTheyLookLike(t *testing.T) {
	for file, want := range readable {
		if got, err := compact(file, nil); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", file, got, err, want)
		}
	}
}

func laughs() string {
	text := "a0: &a0 [1, 1]\n"
	for i := range 40 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestFaultsOfFilesHaveALineAndACause(t *testing.T) {
	for _, c := range [][3]string{
		{"{\r\"a\": [,]}", "line 2", "invalid character ','"},
		{"{\n/* a\n}", "line 2", "invalid character '/'"},
		{"{\n“a”: 1}", "line 2", `a straight "`},
		{"{\n a: 1}", "line 2", "invalid character 'a'"},
		{"{\n\"caf\xe9\": 1}", "line 2", "save the file as UTF-8"},
		{"{\x00}\x00", "line 1", "UTF-16"},
		{"a\x00:\x00 \x001\x00", "line 1", "UTF-16"},
		{"a: 1\nb: caf\xe9", "line 2", "save the file as UTF-8"},
		{"a: 1\nb: 010", "line 2", "octal"},
		{"a: 1\nb: -.inf", "line 2", "finite"},
		{"a:\n\tb: 1", "line 2", "tab"},
		{"a:\n  b: 1\n \tc: 1", "line 3", "tab"},
		{"a: 1\n---\nb: 2", "line 3", "second document"},
		{"---\n---\na: 1", "line 3", "second document"},
		{"a: 1\nb: [1\t2]", "line 2", "tab"},
		{"a:\n\u00a0\u00a0b: 1", "line 2", "no-break space"},
		{"a: 1\nb: !c", "line 2", "needs quotes"},
		{"a: 1\nb: &b [*b]", "line 2", "no anchor"},
		{"a: 1\n<<: 2", "line 2", "a mapping"},
		{"a: 1\nb: [1, 2", "line 2", "]"},
		{laughs(), "line 2", "aliases expand"},
		{"a: " + strings.Repeat("[", 1000), "line 1", "too deeply"},
		{strings.Repeat("- ", 1000), "line 1", "too deeply"},
		{strings.Repeat("k", 2000) + ": [1]", "line 1", "too deeply"},
		{strings.Repeat("a: 1\n", 5000), "line 4097", "4096 keys"},
		{strings.Repeat("-\n", mostYAMLTokens+1), "line 100001", "write it as JSON"},
		{"a: " + strings.Repeat("b", mostYAMLBytes), "", "write it as JSON"},
	} {
		if _, err := compact(c[0], nil); err == nil || !strings.HasPrefix(err.Error(), c[1]) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v; want %s and %s", Shorten(c[0]), err, c[1], c[2])
		}
	}
}

type spelt struct {
	sample
	Name  string         `json:"name"`
	G     float64        `json:"G"`
	Named Object[sample] `json:"named"`
}

func TestOnlyTheSchemasOwnWordsAreRespelt(t *testing.T) {
	for file, want := range map[string]string{
		`{"POS": 1, " Mode ": "B ", "N": 2, "g": 3, "Name": "B", "Odd": "B"}`: `{"pos":1,"mode":"b","n":2,"G":3,"name":"B","Odd":"B"}`,
		`{"NAMED": {"MODE": {"MODE": "A"}}}`:                                  `{"named":{"MODE":{"mode":"a"}}}`,
		`{"g": 1, "G": 2}`:                                                    `{"g":1,"G":2}`,
		`{"items": [{"ON": "no"}]}`:                                           `{"items":[{"on":"no"}]}`,
		"name: no\nitems:\n- on: no\n- On: Yes\n- on: off\n- on: maybe":       `{"name":"no","items":[{"on":false},{"on":true},{"on":false},{"on":"maybe"}]}`,
	} {
		if got, err := compact(file, SpellingOf[spelt]()); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", file, got, err, want)
		}
	}
}

func TestAppendedItemsLeaveCommentsWhereTheyWere(t *testing.T) {
	for file, want := range map[string]string{
		`{"a": []}`:                         "{\"a\": [\n    8,\n    9\n  ]}",
		"// x\n{\"A\": [1 // one, ]\n]}":    "// x\n{\"A\": [1, // one, ]\n    8,\n    9\n  ]}",
		"{\"a\": [1 /* one */ ,\r\n], } #z": "{\"a\": [1 /* one */ ,\n    8,\n    9\n  ], } #z",
	} {
		if got := AppendItems([]byte(file), "a", []string{"8", "9"}); got != want {
			t.Errorf("%q: got %q", file, got)
		}
	}
}

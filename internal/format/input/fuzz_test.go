package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"worldsim/internal/format/saved"
)

// FuzzJSON has encoding/json as its peer.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"pos": [1, 2, 3], "n": 1e3, "mode": "b", "share": 2, "items": [{"on": true}]}`, `["a\"//", {"b": NaN}]`, "[1,\n]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse([]byte(text))
		if strings.TrimSpace(text) == "" || err != nil && strings.Contains(err.Error(), "levels deep") {
			return
		}
		if isValid := json.Valid([]byte(text)) && utf8.ValidString(text); isValid != (err == nil) {
			t.Fatalf("encoding/json says %v, and Parse %v", isValid, err)
		}
		if err != nil {
			return
		}
		if plain := plainJSON(text); !bytes.Equal(bytes.Join(bytes.Fields(plain), nil), bytes.Join(bytes.Fields([]byte(text)), nil)) {
			t.Fatalf("strict JSON was changed to %s", plain)
		}
		var s sample
		if err := new(Reader).Decode(v, &s); err != nil && len(err.Error()) > 400 || err == nil && (!s.Pos.Within(100) || s.Share < 0 || s.Share > 1 || len(s.Items) > 2) {
			t.Fatalf("got %+v, %v", s, err)
		}
	})
}

func FuzzFile(f *testing.F) {
	for seed := range readable {
		f.Add(seed)
	}
	f.Add("Name: no\nITEMS:\n- On: Yes\nnamed: {A: {Mode: ' B'}}")
	spelling := SpellingOf[spelt]()
	f.Fuzz(func(t *testing.T, file string) {
		want, err := compact(file, spelling)
		if err != nil && (!HasCode(err, "bad_json") || !strings.HasPrefix(err.Error(), "line ") || len(err.Error()) > 400) {
			t.Fatalf("the error is %v", err)
		}
		for name, form := range saved.Forms(file) {
			if got, formErr := compact(form, spelling); got != want || (formErr == nil) != (err == nil) {
				t.Fatalf("with %s: got %s, %v; want %s, %v", name, got, formErr, want, err)
			}
		}
		if again, err := compact(want, spelling); want[0] == '{' && !strings.Contains(want, "\uFFFD") && again != want {
			t.Fatalf("%s is read again as %s, %v", want, again, err)
		}
	})
}

// FuzzYAMLAgainstJSON writes a document as block YAML, and reads it back.
func FuzzYAMLAgainstJSON(f *testing.F) {
	f.Add(`{"a": [1, {"b": "c d", "on": null}, [], [[true]]], "e": {"f": -1.5e-7, "g": {}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse([]byte(text))
		if err != nil || !v.IsObject() || len(text) > 200 {
			return
		}
		yaml := "---" + asYAML(v, "")
		got, err := ParseFile([]byte(yaml), nil)
		if err != nil || "---"+asYAML(got, "") != yaml {
			t.Fatalf("%s\nis read as %s, %v", yaml, got.Raw(), err)
		}
	})
}

func asYAML(v Value, indent string) (text string) {
	for key, member := range v.Members {
		text += "\n" + indent + strconv.QuoteToASCII(strings.ToValidUTF8(key, "")) + ":" + asYAML(member, indent+"  ")
	}
	for _, item := range v.Items {
		text += "\n" + indent + "-" + asYAML(item, indent+"  ")
	}
	if word, isText := v.Text(); isText {
		return " " + strconv.QuoteToASCII(strings.ToValidUTF8(word, ""))
	}
	return cmp.Or(text, " "+strings.Join(strings.Fields(v.Raw()), ""))
}

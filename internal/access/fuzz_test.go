package access

import (
	"reflect"
	"strings"
	"testing"

	"worldsim/internal/format/saved"
)

const untidy = `// The lab
{"Tokens": [
  {"Actor": "A", "ROLE": "Player", "token": "0123456789abcdef", "confined": true, "shared": ["W",]}, # leaves in May
  /* a hash, as PowerShell prints it */
  {"actor": "b", "role": "admin", "sha256": "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD"},
],}
`

func TestFileAsPeopleSaveItKeepsItsCommentsThroughAMint(t *testing.T) {
	for name, form := range saved.Forms(untidy) {
		text, secrets, err := withTokens([]byte(form), []Grant{{Actor: "c", Role: Viewer}})
		if err != nil || !strings.HasPrefix(string(text), strings.TrimSuffix(untidy, "],}\n")) {
			t.Fatalf("with %s: %s %v", name, text, err)
		}
		got, _ := parse(text)
		want := map[string]*Grant{
			hashOf("0123456789abcdef"): {Actor: "A", Role: Player, Confined: true, Shared: []string{"W"}},
			hashOf("abc"):              {Actor: "b", Role: Admin},
			hashOf(secrets[0]):         {Actor: "c", Role: Viewer},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("with %s: got %v", name, got)
		}
	}
}

func FuzzTokens(f *testing.F) {
	f.Add(untidy)
	f.Add(`{"tokens": []}`)
	f.Fuzz(func(t *testing.T, text string) {
		before, err := parse([]byte(text))
		if err != nil {
			return
		}
		if cut, err := parse([]byte(text[:len(text)/2])); err == nil && !reflect.DeepEqual(cut, before) {
			t.Fatalf("half of the file grants %v", cut)
		}
		longer, secrets, err := withTokens([]byte(text), []Grant{{Actor: "new", Role: Viewer}})
		if err != nil {
			t.Fatal(err)
		}
		before[hashOf(secrets[0])] = &Grant{Actor: "new", Role: Viewer}
		if after, _ := parse(longer); !reflect.DeepEqual(after, before) {
			t.Fatalf("a mint gave %s", longer)
		}
	})
}

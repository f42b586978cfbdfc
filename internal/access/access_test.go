package access

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFileThatCouldBeMisreadIsRefused(t *testing.T) {
	const secret = `"token": "0123456789abcdef"`
	for entries, want := range map[string]string{
		`{"actor": "a", "role": "admin", "confind": true, ` + secret + `}`:                                  "confined",
		`{"actor": "a", "role": "king", ` + secret + `}`:                                                    "operator",
		`{"actor": "a", "role": "admin", "token": "short"}`:                                                 "from 16",
		`{"actor": "a", "role": "admin"}`:                                                                   "one of token and sha256",
		`{"actor": "a", "role": "admin", "shared": ["w"], ` + secret + `}`:                                  "confined must be true",
		`{"actor": "a", "role": "admin", ` + secret + `}, {"actor": "b", "role": "viewer", ` + secret + `}`: "repeats",
	} {
		if _, err := parse([]byte(`{"tokens": [` + entries + `]}`)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "0123") {
			t.Errorf("%s: %v", entries, err)
		}
	}
}

func TestMintedSecretIsNotStoredAndOutlastsABrokenEdit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens.json")
	secrets, err := Mint(path, []Grant{{Actor: "a", Role: Player}})
	if text, _ := os.ReadFile(path); err != nil || strings.Contains(string(text), secrets[0]) {
		t.Fatalf("%s %v", text, err)
	}
	tokens, err := Load(path)
	if err != nil || os.WriteFile(path, []byte(`{"tokens": [`), 0o600) != nil {
		t.Fatal(err)
	}
	if tokens.Find("") != nil || tokens.Find(secrets[0]).Role != Player {
		t.Error("the tokens changed")
	}
}

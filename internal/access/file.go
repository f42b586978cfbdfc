package access

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"worldsim/internal/format/input"
)

type file struct {
	Tokens []entry `json:"tokens" required:"true" range:"[0, 100000]"`
}

// entry is a token in a file, which has either the secret or its hash.
type entry struct {
	Grant
	Secret string `json:"token,omitempty"`
	Hash   string `json:"sha256,omitempty"`
}

var (
	secretForm = regexp.MustCompile(`^[A-Za-z0-9._~-]{16,256}$`)
	hashForm   = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
)

// Validate never repeats a secret.
func (e *entry) Validate(r *input.Reader) error {
	switch {
	case (e.Secret == "") == (e.Hash == ""):
		return r.Failf("", "must have one of token and sha256")
	case e.Secret != "" && !secretForm.MatchString(e.Secret):
		return r.Failf("token", "has %d characters; it must have from 16 to 256, each a letter, a digit or one of . _ ~ -", len(e.Secret))
	case e.Hash != "" && !hashForm.MatchString(e.Hash):
		return r.Failf("sha256", "is %q; it must be 64 hex digits", input.Shorten(e.Hash))
	case len(e.Shared) > 0 && !e.Confined:
		return r.Failf("shared", "lists worlds, so confined must be true")
	}
	return nil
}

func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func newSecret() string { return "ws_" + rand.Text() }

// parse returns the grants by their hashes. It refuses what would be a warning elsewhere: a misspelt "confined" must
// not open a server. For the same reason the file is not YAML, of which any first half is a whole document.
func parse(text []byte) (map[string]*Grant, error) {
	var r input.Reader
	var f file
	value, err := input.ParseJSONFile(text, input.SpellingOf[file]())
	if err == nil {
		err = r.Decode(value, &f)
	}
	if err != nil {
		return nil, err
	}
	if warnings := r.Warnings.List(); len(warnings) > 0 {
		return nil, errors.New(strings.Replace(warnings[0], " and was ignored", "", 1))
	}
	byHash := map[string]*Grant{}
	for i, token := range f.Tokens {
		hash := cmp.Or(strings.ToLower(token.Hash), hashOf(token.Secret))
		if byHash[hash] != nil {
			return nil, fmt.Errorf("tokens[%d] repeats the token of %q; each must differ", i, byHash[hash].Actor)
		}
		byHash[hash] = &token.Grant
	}
	return byHash, nil
}

func read(path string) (map[string]*Grant, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	byHash, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return byHash, nil
}

// Mint adds a token for each grant to a file, which it makes if there is none. It returns the
// secrets, of which the file has only the hashes.
func Mint(path string, grants []Grant) (secrets []string, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte("{\n  \"tokens\": []\n}\n")
	} else if err != nil {
		return nil, err
	}
	if text, secrets, err = withTokens(text, grants); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return nil, err
	}
	return secrets, os.Rename(path+".new", path)
}

// withTokens adds a line for each grant, and keeps the file's comments.
func withTokens(text []byte, grants []Grant) (longer []byte, secrets []string, err error) {
	if _, err := parse(text); err != nil {
		return nil, nil, err
	}
	secrets, lines := make([]string, len(grants)), make([]string, len(grants))
	for i, grant := range grants {
		secrets[i] = newSecret()
		line, _ := json.Marshal(entry{Grant: grant, Hash: hashOf(secrets[i])}) // it has only text and whole numbers
		lines[i] = string(line)
	}
	longer = []byte(input.AppendItems(text, "tokens", lines))
	_, err = parse(longer)
	return longer, secrets, err
}

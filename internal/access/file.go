package access

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"worldsim/internal/format/input"
)

type file struct {
	Tokens []entry `json:"tokens" required:"true" range:"[0, 100000]"`
}

// parse refuses what would be a warning elsewhere: a misspelt "confined" must not open a server.
func parse(text []byte) (f file, byHash map[string]*Grant, err error) {
	var r input.Reader
	value, err := input.Parse(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err == nil {
		err = r.Decode(value, &f)
	}
	if warnings := r.Warnings.List(); err == nil && len(warnings) > 0 {
		err = errors.New(strings.Replace(warnings[0], " and was ignored", "", 1))
	}
	byHash = map[string]*Grant{}
	for i := 0; err == nil && i < len(f.Tokens); i++ {
		hash := cmp.Or(f.Tokens[i].Hash, hashOf(f.Tokens[i].Secret))
		if byHash[hash] != nil {
			err = fmt.Errorf("tokens[%d] repeats the token of %q; each must differ", i, byHash[hash].Actor)
		}
		byHash[hash] = &f.Tokens[i].Grant
	}
	return f, byHash, err
}

func read(path string) (file, map[string]*Grant, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return file{}, nil, err
	}
	f, byHash, err := parse(text)
	if err != nil {
		return f, nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, byHash, nil
}

// Mint adds a token for each grant to a file, which it makes if there is none. It returns the
// secrets, of which the file has only the hashes.
func Mint(path string, grants []Grant) (secrets []string, err error) {
	f, _, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, grant := range grants {
		secrets = append(secrets, newSecret())
		f.Tokens = append(f.Tokens, entry{Grant: grant, Hash: hashOf(secrets[len(secrets)-1])})
	}
	text, err := json.MarshalIndent(f, "", "  ")
	if err == nil {
		_, _, err = parse(text)
	}
	if err == nil {
		err = os.WriteFile(path+".new", append(text, '\n'), 0o600)
	}
	if err != nil {
		return nil, err
	}
	return secrets, os.Rename(path+".new", path)
}

// Tokens is a tokens file, which is read again when it changes.
type Tokens struct {
	path string

	mu      sync.Mutex
	byHash  map[string]*Grant
	version fs.FileInfo
	checked time.Time
	day     int64
	spent   map[string]int // by actor, on that day
}

// Load reads a tokens file.
func Load(path string) (t *Tokens, err error) {
	t = &Tokens{path: path, checked: time.Now()}
	if t.version, err = os.Stat(path); err != nil {
		return nil, fmt.Errorf("%w; `worldsim tokens` makes one", err)
	}
	_, t.byHash, err = read(path)
	return t, err
}

// Find returns what a secret allows, or nil.
func (t *Tokens) Find(secret string) *Grant {
	hash := hashOf(secret) // so that the time of the lookup tells nothing of a secret
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byHash[hash] == nil || time.Since(t.checked) > time.Second {
		t.refresh()
	}
	return t.byHash[hash]
}

// refresh keeps the old tokens while the file cannot be read, as when it is half saved.
func (t *Tokens) refresh() {
	t.checked = time.Now()
	now, err := os.Stat(t.path)
	if err != nil || now.ModTime().Equal(t.version.ModTime()) && now.Size() == t.version.Size() {
		return
	}
	t.version = now
	if _, byHash, err := read(t.path); err != nil {
		slog.Error("the tokens stay as they were", "error", err)
	} else {
		t.byHash = byHash
		slog.Info("the tokens were read again", "tokens", len(byHash))
	}
}

// Spend takes a cost from an actor's quota for the day. If that would pass it, it takes nothing
// and returns the time until the next day.
func (t *Tokens) Spend(g *Grant, cost int) (spent int, wait time.Duration) {
	const day = 24 * time.Hour
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if today := now.Truncate(day).Unix(); today != t.day {
		t.day, t.spent = today, map[string]int{}
	}
	if spent = t.spent[g.Actor]; spent+cost > g.Quotas.CostPerDay {
		return spent, now.Truncate(day).Add(day).Sub(now)
	}
	t.spent[g.Actor] += cost
	return spent + cost, 0
}

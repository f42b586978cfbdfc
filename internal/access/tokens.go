package access

import (
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"time"
)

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
	t.byHash, err = read(path)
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
	if byHash, err := read(t.path); err != nil {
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

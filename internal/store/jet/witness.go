package jet

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"strconv"
	"sync"
)

const witnessName = "acknowledged"

// witness is the last acknowledged sequence of each log, kept apart from it. JetStream takes a
// damaged file for one that a crash tore, and cuts it short; only a witness can tell that more
// was lost than an unacknowledged write. It may lag behind the log, so it needs no sync.
type witness struct {
	mu    sync.Mutex
	path  string
	file  *os.File
	last  map[string]uint64
	lines int
}

var witnessLine = regexp.MustCompile(`(?m)^([A-Z2-7]{26}) (\d{1,19})\n`)

func openWitness(path string) (w *witness, err error) {
	w = &witness{path: path, last: map[string]uint64{}}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, line := range witnessLine.FindAllSubmatch(text, -1) {
		key := string(line[1])
		if w.last[key], _ = strconv.ParseUint(string(line[2]), 10, 64); w.last[key] == 0 {
			delete(w.last, key)
		}
		w.lines++
	}
	w.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return w, err
}

func (w *witness) close() error { return w.file.Close() }

func (w *witness) all() map[string]uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.last)
}

func (w *witness) of(key string) uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last[key]
}

func (w *witness) note(group []*write) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := []byte{'\n'} // in case the last write was torn
	for _, one := range group {
		w.last[one.name], lines = one.sequence, fmt.Appendf(lines, "%s %d\n", one.name, one.sequence)
	}
	_, err := w.file.Write(lines)
	if w.lines += len(group); err == nil && w.lines > 4*len(w.last)+1<<15 {
		err = w.rewrite()
	}
	if err != nil {
		slog.Warn("a file could not be written", "path", w.path, "error", err)
	}
}

func (w *witness) rewrite() (err error) {
	var lines []byte
	for key, sequence := range w.last {
		lines = fmt.Appendf(lines, "%s %d\n", key, sequence)
	}
	w.lines = len(w.last)
	if err := os.WriteFile(w.path+".new", lines, 0o600); err != nil {
		return err
	}
	renamed := errors.Join(w.file.Close(), os.Rename(w.path+".new", w.path)) // Windows cannot replace an open file
	w.file, err = os.OpenFile(w.path, os.O_WRONLY|os.O_APPEND, 0o600)
	return errors.Join(renamed, err)
}

// forget is synced: a witness of a log that was then purged would cry damage.
func (w *witness) forget(key string) error {
	w.mu.Lock()
	_, err := fmt.Fprintf(w.file, "\n%s 0\n", key)
	delete(w.last, key)
	file := w.file
	w.mu.Unlock()
	return errors.Join(err, file.Sync())
}

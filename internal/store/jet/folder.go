package jet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
)

const labelName, lockName = "worldsim.json", "lock"

type label struct {
	Format int    `json:"format"`
	Mode   string `json:"mode"`
	Node   string `json:"node,omitempty"`
}

const standalone, clustered = "standalone", "cluster"

// labelFor takes the name of a cluster's node, or "" for a server on its own.
func labelFor(node string) label {
	if node == "" {
		return label{store.Format, standalone, ""}
	}
	return label{store.Format, clustered, node}
}

// folder is a data directory that this process has locked.
type folder struct {
	path    string
	label   label
	lock    *flock.Flock
	isNew   bool
	reserve uint64

	mu      sync.Mutex
	checked time.Time
	full    error
}

func openFolder(path, node string, reserve uint64) (*folder, error) {
	f := &folder{path: path, label: labelFor(node), reserve: reserve}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("the data directory cannot be made: %w", err)
	}
	if err := f.readLabel(); err != nil { // before the lock, which would leave a file in a stranger's folder
		return nil, err
	}
	f.lock = flock.New(f.join(lockName))
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("the data directory cannot be locked: %w", err)
	case !locked:
		return nil, fmt.Errorf("%s is in use by another server; stop that, or choose another directory with --data", path)
	}
	if err := f.readLabel(); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) close() error { return f.lock.Close() }

func (f *folder) join(names ...string) string {
	return filepath.Join(append([]string{f.path}, names...)...)
}

func (f *folder) streamPath(stream, file string) string {
	return f.join("jetstream", "$G", "streams", stream, file)
}

func (f *folder) locate(stream string) string { return f.streamPath(stream, "msgs") }

func (f *folder) readLabel() error {
	text, err := os.ReadFile(f.join(labelName))
	if f.isNew = errors.Is(err, fs.ErrNotExist); f.isNew {
		return f.checkEmpty()
	}
	var l label
	if err == nil {
		err = json.Unmarshal(text, &l)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", f.join(labelName), err)
	case l.Format != store.Format || l.Mode != standalone && l.Mode != clustered:
		return fmt.Errorf("%s is of format %d and mode %q; this release opens format %d, standalone or cluster", f.join(labelName), l.Format, l.Mode, store.Format)
	case l == f.label:
		return nil
	case l.Mode == standalone: // JetStream would delete its streams
		return fmt.Errorf("%s is a standalone server's data directory, which a cluster cannot take, and it was not touched. Give --data a new directory, "+
			"and bring the worlds over by export and import, or by `worldsim backup` and `worldsim restore --url`", f.path)
	}
	return fmt.Errorf("%s is the data directory of a cluster's node %q; start it with `worldsim cluster --name %[2]s`, or choose another with --data", f.path, l.Node)
}

// CheckUnused fails if a directory has worlds, which a node that keeps no data would not serve. It changes nothing.
func CheckUnused(path, node string) error {
	f := &folder{path: path, label: labelFor(node)}
	if _, err := os.Stat(f.join(labelName)); err != nil {
		return nil
	}
	return cmp.Or(f.readLabel(), fmt.Errorf("%s is the data directory of a node that has a NATS of its own; start that with --peers", path))
}

// checkEmpty allows what a first start that was cut short leaves, and what a new file system has.
func (f *folder) checkEmpty() error {
	entries, err := os.ReadDir(f.path)
	wasStarted := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == lockName })
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == witnessName:
			return fmt.Errorf("%s is missing, though the directory has been used", f.join(labelName))
		case name == "jetstream" && !wasStarted:
			return fmt.Errorf("%s holds a JetStream store that is not WorldSim's; choose another directory with --data", f.path)
		}
	}
	return err
}

func (f *folder) markAsMade() error {
	if !f.isNew {
		return nil
	}
	file, err := os.Create(f.join(labelName + ".new"))
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(f.label), file.Sync(), file.Close()); err != nil {
		return err
	}
	f.isNew = false
	return os.Rename(file.Name(), f.join(labelName))
}

// checkRoom refuses writes before the disk is full, because JetStream stops when it is, for reads too.
func (f *folder) checkRoom() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.checked) > 10*time.Millisecond {
		f.checked, f.full = time.Now(), nil
		if free, err := freeBytes(f.path); err == nil && free < f.reserve {
			f.full = input.Errorf(store.Full, "the disk of %s has %d MB free, and writes need %d MB (--min-free); delete worlds, or free some space", f.path, free/1e6, f.reserve/1e6)
		}
	}
	return f.full
}

// checkRoomToRecover is for a stream that did not load: after a crash JetStream may have to copy a file.
func (f *folder) checkRoomToRecover() error {
	const needed = 16e6
	if free, err := freeBytes(f.path); err == nil && free < needed {
		return fmt.Errorf("its disk has %d MB free, and recovery needs %d MB; free some space", free/1e6, int(needed/1e6))
	}
	return nil
}

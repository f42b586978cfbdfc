package cluster

import (
	"encoding/hex"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/store"
)

// The states of a node.
const (
	Up       = "up"
	Draining = "draining"
	Down     = "down"
)

// Status is what a node says of itself.
type Status struct {
	Name     string  `json:"name"`
	State    string  `json:"state" enum:"up draining down"`
	URL      string  `json:"url" doc:"Where it listens for clients"`
	Version  string  `json:"version"`
	Numerics int     `json:"numerics" doc:"It is given only worlds of the same"`
	Threads  int     `json:"threads"`
	Worlds   int     `json:"worlds"`
	Envs     int     `json:"envs" doc:"Vector environments, and parts of them"`
	Busy     float64 `json:"busy" doc:"The share of its threads' time that ticks took of late"`
	MemoryMB int     `json:"memory_mb"`
}

// stamp is a record's place in the stream, and when this process first saw it.
type stamp struct {
	revision uint64
	seen     time.Time
}

// member is a node's record. Each time that the node writes it again renews its lease.
type member struct {
	Status
	// Term rises each time that the node joins. What it owned in an earlier term is no longer its own.
	Term    uint64 `json:"term"`
	Address string `json:"address"` // of its tunnels
	IsFull  bool   `json:"full,omitempty"`
	stamp
}

func (m *member) lastRevision() uint64 {
	if m == nil {
		return 0
	}
	return m.revision
}

// Key names a world, or a part of a vector environment.
type Key struct {
	IsEnv bool
	ID    string
}

// World returns a world's key.
func World(id string) Key { return Key{ID: id} }

// Env returns the key of a part of a vector environment.
func Env(name string) Key { return Key{true, name} }

// subject is in hex, as NATS gives dots a meaning.
func (k Key) subject() string {
	if k.IsEnv {
		return "env." + hex.EncodeToString([]byte(k.ID))
	}
	return "world." + hex.EncodeToString([]byte(k.ID))
}

func (k Key) missing() error {
	if k.IsEnv {
		return host.NoSuchEnv(k.ID)
	}
	return host.NoSuchWorld(k.ID)
}

// Entry says which node has a world or a part of a vector environment.
type Entry struct {
	store.Identity
	Log  string     `json:"log,omitempty"` // empty unless it is durable
	Part *host.Part `json:"part,omitempty"`

	Node     string `json:"node"`
	Term     uint64 `json:"term"` // 0 once its node has checkpointed it and let it go
	Numerics int    `json:"numerics"`
	Moves    int    `json:"moves,omitempty"`
	// DeletedBy makes it a tombstone, which answers a repeat of that request.
	DeletedBy *store.Origin `json:"deleted_by,omitempty"`
	stamp
}

// Key returns its key.
func (e *Entry) Key() Key { return Key{e.Part != nil, e.ID} }

func (e *Entry) exists() bool { return e != nil && e.DeletedBy == nil }

func (e *Entry) lastRevision() uint64 {
	if e == nil {
		return 0
	}
	return e.revision
}

func (e *Entry) movedTo(m *member) Entry {
	moved := *e
	moved.Node, moved.Term, moved.Numerics, moved.Moves = m.Name, m.Term, m.Numerics, e.Moves+1
	return moved
}

func (e *Entry) deleted(by store.Origin) Entry {
	dead := *e
	dead.DeletedBy = &by
	return dead
}

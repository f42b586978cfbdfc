package store

import (
	"context"
	"fmt"
)

// Stream is messages under names, replicated among the nodes of a cluster. jet.Stream is one, and describes the methods.
type Stream interface {
	Create(ctx context.Context) error
	Put(ctx context.Context, name string, after *uint64, data []byte) (sequence uint64, err error)
	Last(ctx context.Context, name string) (Message, error)
	After(ctx context.Context, sequence uint64) ([]Named, error)
	Purge(ctx context.Context, name string, before uint64) error
	Names(ctx context.Context) (names []string, reached uint64, err error)
	Replicas(ctx context.Context) ([]Replica, error)
}

// ErrOtherFormat is the one failure of Create that trying again cannot mend.
var ErrOtherFormat = fmt.Errorf("this release opens format %d", Format)

// Named is a message with its name.
type Named struct {
	Name string
	Message
}

// Replica is a NATS server that has a copy of a stream.
type Replica struct {
	Name    string `json:"name"`
	Leader  bool   `json:"leader"`
	Current bool   `json:"current" doc:"Whether it is up, and has all that the leader has"`
}

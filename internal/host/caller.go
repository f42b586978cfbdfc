package host

import (
	"context"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// Error codes of what may succeed later.
const (
	OverQuota     = "quota_exceeded"
	TooManyWorlds = "too_many_worlds"
	OutOfMemory   = "out_of_memory"
)

// Error codes of a conflict with how a world stands.
const (
	Archived  = "world_archived"
	LockedOut = "locked_out"
	IDTaken   = "id_taken"
)

// Caller is who asks for a change, and what they are allowed.
type Caller struct {
	store.Origin
	Since                   time.Time // when the request came
	CommandsPerTick, Worlds int       // 0 is no quota
	// IsPlayer is true of one who may not change a world's laws, or the shape of its entities.
	IsPlayer bool
	Writer   string // how it names itself to a world that has been claimed
	Note     string // for the audit trail
}

type callerKey struct{}

// WithCaller returns a context whose changes are recorded as the caller's.
func WithCaller(ctx context.Context, caller *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns what WithCaller was given.
func CallerOf(ctx context.Context) *Caller {
	if caller, ok := ctx.Value(callerKey{}).(*Caller); ok {
		return caller
	}
	return &Caller{Origin: store.Origin{Action: "local"}}
}

// hasLeft lets short work finish: a client that closes its side after sending looks like one that has gone.
func (c *Caller) hasLeft(ctx context.Context) bool {
	return ctx.Err() != nil && time.Since(c.Since) > 100*time.Millisecond
}

// commandCounts is how many events each actor with a quota has sent at one tick.
type commandCounts struct {
	tick    uint64
	byActor map[string]int
}

// admit lets through the events that a caller's role and quota allow, and counts those that send takes.
func (l *Live) admit(caller *Caller, w *world.World, events world.Events, send func(world.Events) ([]uint64, error)) ([]uint64, error) {
	if caller.IsPlayer {
		if deed := w.FirstGoverning(events); deed != "" {
			return nil, input.Errorf("forbidden", "%s needs the role operator, and the token of %q has player", deed, caller.Actor)
		}
	}
	if caller.CommandsPerTick == 0 {
		return send(events)
	}
	if l.commands.byActor == nil || l.commands.tick != w.Now() {
		l.commands = commandCounts{w.Now(), map[string]int{}}
	}
	if sent := l.commands.byActor[caller.Actor]; sent+len(events) > caller.CommandsPerTick {
		return nil, input.Errorf(OverQuota, "%d events after %d at tick %d would pass the quota commands_per_tick, %d", len(events), sent, w.Now(), caller.CommandsPerTick)
	}
	ids, err := send(events)
	l.commands.byActor[caller.Actor] += len(ids)
	return ids, err
}

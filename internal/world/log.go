package world

import (
	"fmt"
	"slices"

	"worldsim/internal/num"
)

// commandLog is the newest commands that were applied. An entry never changes once it is
// written, so snapshots and forks share the log instead of copying it.
type commandLog struct {
	entries []Command
	total   uint64 // including those forgotten
	bulk    int    // that the entries carry
}

func (l *commandLog) share() commandLog { return commandLog{slices.Clip(l.entries), l.total, l.bulk} }

func (l *commandLog) append(c Command) {
	if len(l.entries) >= MaxLog+MaxLog/4 {
		l.keep(l.newest())
	}
	l.entries, l.total, l.bulk = append(l.entries, c), l.total+1, l.bulk+bulkOf(c.Event)
	if l.bulk > 2*MaxLogBulk {
		kept := l.entries
		for ; l.bulk > MaxLogBulk; kept = kept[1:] {
			l.bulk -= bulkOf(kept[0].Event)
		}
		l.keep(kept)
	}
}

func (l *commandLog) keep(entries []Command) {
	l.entries, l.bulk = slices.Clone(entries), 0
	for _, c := range entries {
		l.bulk += bulkOf(c.Event)
	}
}

func (l *commandLog) newest() []Command {
	return slices.Clip(l.entries[max(len(l.entries)-MaxLog, 0):])
}

// Log returns the newest commands that were applied, failed or not, and how many came before them.
func (w *World) Log() (commands []Command, forgotten uint64) {
	commands = w.log.newest()
	return commands, w.log.total - uint64(len(commands))
}

// Logged returns how many commands have been applied.
func (w *World) Logged() uint64 { return w.log.total }

// Replay rebuilds a world from the config it was created with and its whole log, up to a tick.
func Replay(config Config, log []Command, until uint64, pool *num.Pool) (*World, error) {
	w, err := Create(config, pool)
	if err != nil {
		return nil, err
	}
	for {
		left := len(log)
		for ; len(log) > 0 && log[0].Tick <= w.tick; log = log[1:] {
			w.nextID = max(w.nextID, lastIDOf(log[0])+1)
			w.execute(log[0])
			w.entityIDs = max(w.entityIDs, w.lastEntity)
		}
		if len(log) < left {
			w.refreshLinks()
		}
		if w.tick >= until {
			return w, nil
		}
		if err := w.Tick(); err != nil {
			return nil, fmt.Errorf("replaying tick %d: %w", w.tick, err)
		}
	}
}

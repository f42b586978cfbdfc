package host

import (
	"cmp"
	"context"

	"worldsim/internal/store"
	"worldsim/internal/world"
)

func (l *Live) view(ctx context.Context, look func(*world.World) error) (v *store.View, err error) {
	err = l.Read(ctx, func(w *world.World) error {
		if v = l.journal.View(w); look != nil {
			return look(w)
		}
		return nil
	})
	if err != nil && v != nil {
		v.Close()
		return nil, err
	}
	return v, err
}

// WithView runs use on the world's past, with no lock held. look, if it is given, first sees the
// world at the same moment.
func (l *Live) WithView(ctx context.Context, look func(*world.World) error, use func(*store.View) error) error {
	v, err := l.view(ctx, look)
	if err != nil {
		return err
	}
	defer v.Close()
	return use(v)
}

// withCopy runs use on a copy of the world as it was at a tick, or as it is if that is nil.
func (l *Live) withCopy(ctx context.Context, tick *uint64, use func(*store.View, *store.Past) error) error {
	past := &store.Past{}
	return l.WithView(ctx, func(w *world.World) error {
		if tick == nil {
			past.World = w.Clone()
		}
		return nil
	}, func(v *store.View) (err error) {
		if tick != nil {
			if past, err = v.At(ctx, *tick); err != nil {
				return err
			}
		}
		return use(v, past)
	})
}

// Copy returns the world as it was when a tick had just been reached, or as it is if that is nil.
func (l *Live) Copy(ctx context.Context, tick *uint64) (past *store.Past, err error) {
	err = l.withCopy(ctx, tick, func(_ *store.View, found *store.Past) error {
		past = found
		return nil
	})
	return past, err
}

// ReadAt is Read of the world as it was at a tick, or as it is if that is nil.
func (l *Live) ReadAt(ctx context.Context, tick *uint64, read func(w *world.World) error) (warnings []string, err error) {
	if tick == nil {
		return nil, l.Read(ctx, read)
	}
	past, err := l.Copy(ctx, tick)
	if err != nil {
		return nil, err
	}
	return past.Warnings, l.Read(ctx, func(*world.World) error { return read(past.World) })
}

// Fork makes a live Copy, whose past is its parent's. Without a name it takes its parent's.
func (l *Live) Fork(ctx context.Context, as Naming, tick *uint64) (summary Summary, warnings []string, err error) {
	err = l.withCopy(ctx, tick, func(v *store.View, past *store.Past) error {
		if warnings = past.Warnings; tick != nil {
			v.Rewind(past.World)
		}
		detail := map[string]any{"parent": l.ID, "at_tick": past.Now()}
		summary, err = l.host.addOne(ctx, &newcomer{world: past.World, Naming: Naming{cmp.Or(as.Name, l.Name), as.ID}, ancestry: v, detail: detail}, "")
		return err
	})
	return summary, warnings, err
}

// Source is what to restore: the first of these that is set.
type Source struct {
	SnapshotID *string
	Tick       *uint64
	Build      func(present *world.World) (*world.World, error)
}

// Restore replaces the world, or changes nothing if it fails. The world keeps its own durable and history.
func (l *Live) Restore(ctx context.Context, source Source) (tick uint64, warnings []string, err error) {
	var v *store.View
	defer func() {
		if v != nil {
			v.Close()
		}
	}()
	past := &store.Past{}
	find := func() (err error) {
		if source.SnapshotID == nil && source.Tick == nil {
			return l.Read(ctx, func(present *world.World) (err error) {
				past.World, err = source.Build(present)
				return err
			})
		}
		if v, err = l.view(ctx, nil); err == nil && source.SnapshotID != nil {
			past, err = l.findSnapshot(ctx, v, *source.SnapshotID)
		} else if err == nil {
			past, err = v.At(ctx, *source.Tick)
		}
		return err
	}
	_, err = l.prepareAndChange(ctx, &tick, find, func(present *world.World) error {
		if source.SnapshotID != nil {
			l.journal.Describe("snapshot_id", *source.SnapshotID)
		}
		past.SetDurable(present.Config().Durable)
		past.SetHistory(present.History())
		l.journal.Restore(present, past, source.Tick != nil)
		l.current.Store(past.World)
		l.clock.quality, tick, warnings = controller{}, past.Now(), past.Warnings
		return nil
	})
	return tick, warnings, err
}

package store

import (
	"context"
	"time"

	"worldsim/internal/num"
	"worldsim/internal/world"
)

// View is a journal at one moment. It needs no lock, and keeps its chunks until it is closed.
type View struct {
	Identity
	contents
	store     *Store
	pool      *num.Pool
	hold      *hold
	known     memo
	sinceSeal time.Duration

	Now      uint64
	pacing   world.Pacing
	firstRow uint64
}

// View returns the journal of w as it is, in the middle of a change too.
func (j *Journal) View(w *world.World) *View {
	v := &View{
		Identity: j.Identity, contents: j.fork(), store: j.store(), pool: j.keeper.Pool, known: j.packer.known, sinceSeal: j.sinceSeal,
		Now: w.Now(), pacing: w.Pacing, firstRow: firstKeptRow(w),
	}
	if j.pending != nil && len(j.pending.record.Inputs) > 0 {
		v.add(j.finished(w))
	}
	v.hold = v.store.hold(new(v.contents))
	return v
}

// Close lets go of the chunks.
func (v *View) Close() { v.hold.release() }

// Past is a world as it once was.
type Past struct {
	*world.World
	Warnings []string
	branch   *branch // a snapshot's own ancestry
}

// At returns the world as it was when a tick had just been reached. It has the present pacing.
func (v *View) At(ctx context.Context, tick uint64) (*Past, error) {
	s, err := v.find(tick, v.Now)
	if err != nil {
		return nil, err
	}
	from, past := &v.open, &Past{}
	if s != nil {
		from = s
	}
	p := v.recent.play(from.From, tick)
	if p == nil {
		if p, err = v.play(v.store, s, v.pool); err != nil {
			return nil, err
		}
		if from.Numerics != world.Numerics && tick > from.From {
			past.Warnings = append(past.Warnings, otherNumerics(from.Numerics))
		}
	}
	if err := p.reach(ctx, tick); err != nil {
		return nil, replayFailure(ctx, err)
	}
	past.World = p.w
	past.ForgetErrors()
	past.Pace(v.pacing)
	return past, nil
}

// Rebuild returns the present world, from nothing but the last checkpoint and the records since.
func (v *View) Rebuild(ctx context.Context) (*world.World, error) {
	p, _ := v.play(nil, nil, v.pool) // the open segment is in memory
	if err := p.finish(ctx, v.Now); err != nil {
		return nil, replayFailure(ctx, err)
	}
	return p.w, nil
}

func replayFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return asDamage("the past", err)
}

// Rewind cuts the view back to a world that At returned, so that it can be a fork's ancestry.
func (v *View) Rewind(w *world.World) {
	v.rewind(&packer{hold: v.hold}, w)
	v.Now = w.Now()
}

func (c *contents) rewind(p *packer, w *world.World) {
	if c.recent.cut(w.Now()); !c.cut(p, w.Now()) {
		c.begin(w, true, false)
	}
}

// Restore makes another world the present one, within a change. It is a snapshot, or an earlier
// tick if isEarlier is set, or else one that came from elsewhere.
func (j *Journal) Restore(present *world.World, to *Past, isEarlier bool) {
	j.Describe("to_tick", to.Now())
	j.split(present)
	switch p := &j.packer; {
	case to.branch != nil:
		j.branch, j.recent, j.sinceSeal = to.branch.fork(), recent{}, sealAfter/2
	case isEarlier:
		j.rewind(p, to.World)
	default: // the ticks before it are still what this world had
		before := min(to.Now()-1, present.Now())
		if to.Now() == 0 {
			j.branch = branch{}
		} else if before == present.Now() || j.cut(p, before) {
			j.spillRows(p, 0)
			j.segments = append(j.segments, j.closed(p, before))
		}
		j.recent, j.sinceSeal = recent{}, 0
		if j.begin(to.World, true, true); to.Now() > 0 {
			j.sample(p, to.World)
		}
		j.forget(j.keeper.Budget(j.Durable()))
	}
	to.TakeInputs()
	j.Lineage = lineageUpTo(j.Lineage, to.Now())
	j.pending.record.Tick, j.pending.now = to.Now(), to.Now()
	j.Checkpoint()
}

// Log calls visit for the audit trail after a record's number, until it returns false. It returns
// the number of the last record that is no longer kept.
func (v *View) Log(after uint64, visit func(Entry) bool) (forgotten uint64, err error) {
	each := func(next func() (*record, error)) (goOn bool, err error) {
		for {
			r, err := next()
			if r == nil || err != nil {
				return err == nil, err
			}
			if r.Number > after && r.isAudited() && !visit(r.entry()) {
				return false, nil
			}
		}
	}
	for _, volume := range v.volumes {
		if volume.Last <= after {
			continue
		}
		next, err := v.store.readRecords(volume.Records)
		if err != nil {
			return 0, err
		}
		if goOn, err := each(next); !goOn {
			return v.Forgotten, err
		}
	}
	_, err = each(listed(v.unfiled))
	return v.Forgotten, err
}

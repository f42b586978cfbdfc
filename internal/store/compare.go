package store

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"worldsim/internal/world"
)

// Replayed is what came of running a world again from its earliest checkpoint.
type Replayed struct {
	From     uint64    `json:"from"`
	To       uint64    `json:"to"`
	Hash     string    `json:"hash"`
	Checked  int       `json:"hashes_checked"`
	Mismatch *Mismatch `json:"mismatch"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Replay takes every tick again, and compares each hash that was stored. It starts afresh from a
// checkpoint only where a restore brought one from elsewhere. w is the present world.
func (v *View) Replay(ctx context.Context, w *world.World, ticked func(*world.World)) (out Replayed, err error) {
	p := &packer{hold: (*Store)(nil).hold(nil)}
	v.seal(p, w)
	all := append(slices.Clip(v.segments), v.closed(p, v.Now))
	out.From = all[0].From
	var present *world.World
	for i, s := range all {
		play, err := v.play(v.store, s, v.pool)
		if err != nil {
			return out, err
		}
		if note := otherNumerics(s.Numerics); s.Numerics != world.Numerics && !slices.Contains(out.Warnings, note) {
			out.Warnings = append(out.Warnings, note)
		}
		if present != nil && !s.Jump {
			if out.Checked++; present.Hash() != s.Hash {
				out.Mismatch = &Mismatch{s.From, s.Hash, present.Hash()}
				return out, nil
			}
			play.w = present
		}
		play.checks, play.ticked, present = true, ticked, play.w
		if i+1 < len(all) && all[i+1].Reached { // a rewind may have cut it short of its records
			err = play.reach(ctx, s.To)
		} else {
			err = play.finish(ctx, s.To)
		}
		out.Checked, out.To, out.Hash = out.Checked+play.checked, present.Now(), present.Hash()
		if mismatch, differs := errors.AsType[*Mismatch](err); differs {
			out.Mismatch = mismatch
			return out, nil
		}
		if err != nil {
			return out, replayFailure(ctx, err)
		}
	}
	return out, nil
}

// cursor gives a view's ticks in rising order.
type cursor struct {
	*View
	segment *segment
	player  *player
}

// at returns nil for a tick that a restore skipped, and else a world that is valid until the next call.
func (c *cursor) at(ctx context.Context, tick uint64) (*world.World, error) {
	s, err := c.find(tick, c.Now)
	if err != nil {
		return nil, nil
	}
	if c.player == nil || s != c.segment {
		if c.player, err = c.play(c.store, s, c.pool); err != nil {
			return nil, err
		}
	}
	c.segment = s
	return c.player.w, replayFailure(ctx, c.player.reach(ctx, tick))
}

// following returns the first tick after one that the view has.
func (v *View) following(tick uint64) uint64 {
	for _, s := range v.segments {
		if next := max(tick+1, s.earliest()); next <= s.To {
			return next
		}
	}
	return max(tick+1, v.open.earliest())
}

// Parting is where two runs first differ, among the ticks that both have.
type Parting struct {
	From uint64  `json:"from"`
	To   uint64  `json:"to"`
	Same bool    `json:"same"`
	Tick *uint64 `json:"tick,omitempty"`
	*world.Difference
}

// Compare looks at each tick as it had just been reached, and then at the two present worlds if they are at one tick.
func Compare(ctx context.Context, views [2]*View, present [2]*world.World) (Parting, error) {
	a, b := cursor{View: views[0]}, cursor{View: views[1]}
	out := Parting{From: max(a.Earliest(), b.Earliest()), To: min(a.Now, b.Now)}
	if out.From > out.To && a.Now != b.Now {
		return out, errors.New("the two have no tick in common")
	}
	first := out.From
	for i := 0; i < min(len(a.segments), len(b.segments)) && reflect.DeepEqual(a.segments[i], b.segments[i]); i++ {
		first = max(first, a.segments[i].To)
	}
	for tick := first; tick <= out.To; tick = max(a.following(tick), b.following(tick)) {
		ours, err := a.at(ctx, tick)
		theirs, otherErr := b.at(ctx, tick)
		if err := errors.Join(err, otherErr); err != nil {
			return out, err
		}
		if ours != nil && theirs != nil {
			if out.Difference = world.Differ(ours, theirs); out.Difference != nil {
				out.Tick = &tick
				return out, nil
			}
		}
	}
	if a.Now == b.Now {
		if out.Difference = world.Differ(present[0], present[1]); out.Difference != nil {
			out.Tick = &out.To
		}
	}
	out.Same = out.Difference == nil
	return out, nil
}

package store

import (
	"context"
	"fmt"

	"worldsim/internal/world"
)

// player takes a world forward through records.
type player struct {
	w      *world.World
	next   func() (*record, error) // nil at their end
	record *record
	done   int // of its inputs
	// checks is whether to compare the hashes of the records, and checked how many were.
	checks  bool
	checked int
	ticked  func(*world.World) // optional
}

// Mismatch is a replay that did not give what was stored.
type Mismatch struct {
	Tick   uint64 `json:"tick"`
	Stored string `json:"stored"`
	Got    string `json:"replayed"`
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("at tick %d the replay has the hash %s, and the record has %s", m.Tick, m.Got, m.Stored)
}

// apply repeats the inputs of the present tick.
func (p *player) apply() (err error) {
	for {
		if p.record == nil {
			if p.record, err = p.next(); p.record == nil || err != nil {
				return err
			}
			p.done = 0
		}
		r := p.record
		for ; p.done < len(r.Inputs) && r.Inputs[p.done].Tick <= p.w.Now(); p.done++ {
			if err := p.w.Repeat(r.Inputs[p.done]); err != nil {
				return fmt.Errorf("%s: %w", r.String(), err)
			}
		}
		if p.done < len(r.Inputs) || r.Until > p.w.Now() {
			return nil
		}
		if p.checks && r.Hash != "" {
			if p.checked++; r.Hash != p.w.Hash() {
				return &Mismatch{r.Until, r.Hash, p.w.Hash()}
			}
		}
		if p.record = nil; r.Pacing != nil {
			p.w.Pace(*r.Pacing)
		}
	}
}

// reach stops as a tick has just been reached, before its inputs.
func (p *player) reach(ctx context.Context, tick uint64) error {
	defer p.w.TakeNotices()
	for p.w.Now() < tick {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.apply(); err != nil {
			return err
		}
		if err := p.w.Tick(); err != nil {
			return fmt.Errorf("tick %d: %w", p.w.Now(), err)
		}
		if p.ticked != nil {
			p.ticked(p.w)
		}
	}
	return nil
}

// finish goes on through the inputs of the last tick.
func (p *player) finish(ctx context.Context, tick uint64) error {
	defer p.w.TakeNotices()
	if err := p.reach(ctx, tick); err != nil {
		return err
	}
	return p.apply()
}

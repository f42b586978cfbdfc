package store

import "slices"

// Standing is what is known of a world beside its state and its past.
type Standing struct {
	// Archived worlds can be read and forked, and never change again.
	Archived bool `json:"archived,omitempty"`
	// Writer is the last that claimed the world. Any other that names itself is refused.
	Writer  string     `json:"writer,omitempty"`
	Lineage []Ancestor `json:"lineage,omitempty"`
}

// Ancestor is a world that first had some of this one's ticks: those after the ancestor before it, up to a tick.
type Ancestor struct {
	ID   string `json:"id"`
	Tick uint64 `json:"up_to_tick"`
}

// lineageUpTo leaves out the ancestors that gave none of the ticks up to one.
func lineageUpTo(lineage []Ancestor, tick uint64) (kept []Ancestor) {
	reached := uint64(0)
	for _, a := range lineage {
		if a.Tick = min(a.Tick, tick); a.Tick > reached {
			kept, reached = append(kept, a), a.Tick
		}
	}
	return kept
}

// lineageOfFork is that of a fork at the view's tick.
func (v *View) lineageOfFork() []Ancestor {
	return lineageUpTo(append(slices.Clip(v.Lineage), Ancestor{v.ID, v.Now}), v.Now)
}

// Stand changes the standing, within a change.
func (j *Journal) Stand(s Standing) {
	j.Standing = s
	j.Checkpoint()
}

package store

import (
	"slices"

	"worldsim/internal/world"
)

// recent is copies of a world at some of its last ticks, so that a short rewind is quick.
type recent struct {
	moments []*world.World // each as its tick was reached, and never ticked
	inputs  []world.Input  // since the first
}

func (r recent) fork() recent { return recent{slices.Clip(r.moments), slices.Clip(r.inputs)} }

func (r *recent) note(inputs []world.Input) {
	if len(r.moments) > 0 {
		r.inputs = append(r.inputs, inputs...)
	}
}

// add keeps at most some moments, and no more than reach back a few seconds.
func (r *recent) add(w *world.World, most int) {
	const ticks = 256
	moments := append(slices.Clip(r.moments), w.Clone())
	for len(moments) > most || len(moments) > 1 && moments[1].Now()+ticks < w.Now() {
		moments = moments[1:]
	}
	r.moments, r.inputs = slices.Clone(moments), r.inputsBetween(moments[0].Now(), w.Now())
}

func (r *recent) inputsBetween(from, before uint64) []world.Input {
	return slices.DeleteFunc(slices.Clone(r.inputs), func(in world.Input) bool { return in.Tick < from || in.Tick >= before })
}

func (r *recent) until(tick uint64) []*world.World {
	return slices.DeleteFunc(slices.Clone(r.moments), func(w *world.World) bool { return w.Now() > tick })
}

func (r *recent) cut(tick uint64) { r.moments, r.inputs = r.until(tick), r.inputsBetween(0, tick) }

// play returns a player at the last moment up to a tick, if that is no earlier than another.
func (r *recent) play(from, tick uint64) *player {
	moments := r.until(tick)
	if len(moments) == 0 || moments[len(moments)-1].Now() < from {
		return nil
	}
	w := moments[len(moments)-1].Clone()
	return &player{w: w, next: listed([]*record{{Record: Record{Inputs: r.inputsBetween(w.Now(), tick)}}})}
}

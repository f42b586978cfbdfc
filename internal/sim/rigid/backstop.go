package rigid

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// stopShort catches what contacts found at the start of a step cannot foresee: a body that is set
// spinning by a blow, or sent a new way. If its centre has gone through a wall or a static body, it
// is put back in front with its velocity, and meets that in the next step.
func (s *System) stopShort(i int) {
	v, b := s.solver, &s.Bodies[i]
	start, thickness := v.placed[i].Pos, b.Shape.Thickness()
	if v.movers[i].shift.Len2() < 0.04*thickness*thickness {
		return
	}
	if v.Walls != nil && !v.Walls.Contains(b.Pos) && v.Walls.Contains(start) {
		inside := v.Walls.Grow(-thickness).Union(num.Box{Min: start, Max: start})
		b.Pos = b.Pos.Max(inside.Min).Min(inside.Max)
	}
	if !v.obstacles || b.Shape.Kind == collide.KindCompound { // whose centre may be in a hollow
		return
	}
	direction, length := b.Pos.Sub(start).Direction(num.V(1, 0, 0))
	path, free := num.Box{Min: start.Min(b.Pos), Max: start.Max(b.Pos)}, length
	v.broadphase.EachNear(&path, func(other int32) {
		if s.Bodies[other].Motion == Static && v.proxies[other].Bounds.Overlaps(&path) && s.collides(min(other, int32(i)), max(other, int32(i))) {
			free = min(free, v.placed[other].Ray(start, direction))
		}
	})
	if free < length {
		b.Pos = start.AddScaled(direction, max(free-thickness, 0))
	}
}

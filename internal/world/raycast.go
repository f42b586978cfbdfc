package world

import (
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// MaxRays is the most rays in one call.
const MaxRays = 65_536

// Ray is a half line to cast.
type Ray struct {
	Origin      num.Vec3 `json:"origin" required:"true" limit:"1e9" doc:"m"`
	Direction   num.Vec3 `json:"direction" required:"true" limit:"1e15" doc:"Of any length but zero"`
	MaxDistance *float64 `json:"max_distance,omitempty" range:"[0, 1e30]" doc:"m; no limit if absent"`
}

// Validate refuses a ray with no direction.
func (ray *Ray) Validate(r *input.Reader) error {
	if ray.Direction.Len() < 1e-12 {
		return r.Failf("direction", "is %v; its length must be at least 1e-12", ray.Direction)
	}
	return nil
}

// Rays is a list of rays.
type Rays []Ray

// Read enforces the limit.
func (l *Rays) Read(r *input.Reader, v input.Value) error {
	return readBounded(r, v, (*[]Ray)(l), MaxRays)
}

// Hit is where a ray first meets a surface.
type Hit struct {
	ID       *uint64  `json:"id" doc:"Of the body, or null for a wall of the container"`
	Distance float64  `json:"distance" doc:"m"`
	Point    num.Vec3 `json:"point" doc:"m"`
	Normal   num.Vec3 `json:"normal" doc:"A unit vector, facing the ray"`
}

// RayTargets is a copy of what rays can meet, so that casting them holds the world up no longer.
type RayTargets struct {
	shapes []collide.Placed
	ids    []uint64
	walls  *num.Box
}

// RayTargets copies the bodies' shapes and the container.
func (w *World) RayTargets() RayTargets {
	t := RayTargets{shapes: make([]collide.Placed, len(w.rigid.Bodies)), ids: make([]uint64, len(w.rigid.Bodies))}
	for i := range w.rigid.Bodies {
		t.shapes[i], t.ids[i] = w.rigid.Bodies[i].Solid(), w.rigid.Bodies[i].ID
	}
	if walls := w.config.walls(); walls != nil {
		t.walls = new(*walls)
	}
	return t
}

// Cast returns each ray's hit, or nil. A ray passes out of a body that it starts in, and meets
// the container's walls only from inside.
func (t RayTargets) Cast(rays Rays) []*Hit {
	index, hits := collide.NewRayIndex(t.shapes), make([]*Hit, len(rays))
	for i, ray := range rays {
		direction, _ := ray.Direction.Direction(num.Vec3{})
		hit := wallHit(t.walls, ray.Origin, direction)
		limit := or(ray.MaxDistance, math.MaxFloat64)
		if body, distance, normal := index.First(ray.Origin, direction, min(limit, hit.Distance)+1e-9); body >= 0 && distance <= limit {
			hit = Hit{ID: &t.ids[body], Distance: distance, Normal: normal}
		}
		if hit.Distance <= limit {
			hit.Point = ray.Origin.AddScaled(direction, hit.Distance)
			hits[i] = &hit
		}
	}
	return hits
}

// wallHit is where a ray leaves the container, which may be nil, at +Inf if it never does.
func wallHit(walls *num.Box, origin, direction num.Vec3) Hit {
	miss := Hit{Distance: math.Inf(1)}
	if walls == nil {
		return miss
	}
	hit, enter := miss, 0.0
	for axis := range 3 {
		near, far, d := walls.Min.At(axis)-origin.At(axis), walls.Max.At(axis)-origin.At(axis), direction.At(axis)
		if d == 0 {
			if near > 0 || far < 0 {
				return miss
			}
			continue
		}
		if enter = max(enter, min(near/d, far/d)); max(near/d, far/d) < hit.Distance {
			hit.Distance, hit.Normal = max(near/d, far/d), num.Along(axis, -math.Copysign(1, d))
		}
	}
	if enter > hit.Distance {
		return miss
	}
	return hit
}

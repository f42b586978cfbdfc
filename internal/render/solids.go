package render

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// sun points towards the light.
var sun, _ = num.V(-0.35, 0.85, 0.4).Direction(num.Vec3{})

// tracer casts rays at the solids and the floor.
type tracer struct {
	*canvas
	seen, lit     *bins
	across, along num.Vec3 // at right angles to the sun
}

func (c *canvas) drawSolids() {
	t := tracer{canvas: c}
	t.across, t.along = sun.Tangents()
	screen := rect{0, 0, float64(c.width), float64(c.height)}
	rects, _ := outlines(c.solids, func(p num.Vec3) rect {
		if x, y, scale := c.project(p); scale > 0 {
			return rect{x, y, x, y}
		}
		return screen
	})
	t.seen = newBins(screen, rects)
	rects, all := outlines(c.solids, func(p num.Vec3) rect { return rect{p.Dot(t.across), p.Dot(t.along), p.Dot(t.across), p.Dot(t.along)} })
	t.lit = newBins(all, rects)

	first := make([]num.Vec3, len(c.colours))
	c.eachPixel(func(x, y, i int) { first[i], c.distances[i] = t.trace(float64(x)+0.5, float64(y)+0.5) })
	c.eachPixel(func(x, y, i int) {
		if c.colours[i] = first[i]; c.isEdge(first, x, y) {
			c.colours[i] = t.average(float64(x), float64(y))
		}
	})
}

func (c *canvas) isEdge(colours []num.Vec3, x, y int) bool {
	const visible = 0.015
	i := x + c.width*y
	differs := func(j int) bool { return !colours[i].Sub(colours[j]).Within(visible) }
	return x > 0 && differs(i-1) || x < c.width-1 && differs(i+1) || y > 0 && differs(i-c.width) || y < c.height-1 && differs(i+c.width)
}

// average takes samples that share no row or column of the pixel.
func (t *tracer) average(x, y float64) (sum num.Vec3) {
	const samples = 8
	for k := range samples {
		colour, _ := t.trace(x+(float64(k)+0.5)/samples, y+(float64(3*k%samples)+0.5)/samples)
		sum = sum.AddScaled(colour, 1.0/samples)
	}
	return sum
}

func (t *tracer) trace(x, y float64) (colour num.Vec3, distance float64) {
	direction := t.ray(x, y)
	colour, distance = num.V(0.011, 0.015, 0.025), math.Inf(1)
	toFloor := (t.bounds.Min.Y - t.eye.Y) / direction.Y
	if p := t.eye.AddScaled(direction, toFloor).With(1, t.bounds.Min.Y); t.hasFloor() && direction.Y < 0 && toFloor > 0 && t.bounds.Contains(p) {
		distance = toFloor
	}
	hit, distance := t.seen.nearest(t.solids, x, y, t.eye, direction, distance)
	if p := t.eye.AddScaled(direction, distance); hit != nil {
		normal := hit.NormalAtHit(t.eye, direction, distance)
		colour = t.shade(p, normal, direction, hit.paint(hit.Local(p), hit.Rot.Unapply(normal)), 0.35)
	} else if num.Finite(distance) {
		colour = t.shade(p, num.V(0, 1, 0), direction, t.floorPaint(p), 0)
	}
	return colour, distance
}

// paint darkens a box's edges and every other octant of a round body, so that spin shows.
func (s *solid) paint(local, normal num.Vec3) num.Vec3 {
	dark := s.Geometry == nil && local.Product() < 0
	if s.Kind == collide.KindBox {
		inset := s.Size.Sub(local.Abs()).With(normal.Abs().LargestAxis(), math.Inf(1))
		dark = min(inset.X, inset.Y, inset.Z) < 0.08*s.Thickness()
	}
	if dark {
		return s.colour.Mul(s.colour).Scale(0.6)
	}
	return s.colour.Mul(s.colour)
}

// floorPaint is a chequer whose squares are a round number of metres.
func (t *tracer) floorPaint(p num.Vec3) num.Vec3 {
	size := t.bounds.Size()
	square := math.Pow(10, math.Floor(math.Log10(max(size.X, size.Z)/4)))
	if max(size.X, size.Z) > 25*square {
		square *= 5
	}
	if math.Mod(math.Floor(p.X/square)+math.Floor(p.Z/square), 2) == 0 {
		return num.V(0.15, 0.17, 0.21)
	}
	return num.V(0.115, 0.13, 0.165)
}

func (t *tracer) shade(p, normal, direction, paint num.Vec3, gloss float64) num.Vec3 {
	light := max(normal.Dot(sun), 0)
	if light > 0 {
		start := p.AddScaled(normal, 1e-7*p.Sub(t.eye).Len())
		if blocker, _ := t.lit.nearest(t.solids, p.Dot(t.across), p.Dot(t.along), start, sun, math.Inf(1)); blocker != nil {
			light = 0
		}
	}
	fill := 0.30 + 0.12*normal.Y + 0.18*max(-normal.Dot(direction), 0)
	colour := paint.Scale(fill + 0.95*light)
	if light > 0 && gloss > 0 {
		colour = colour.Add(num.Splat(gloss * highlight(normal, direction, 50)))
	}
	return colour
}

// highlight is Blinn's specular term.
func highlight(normal, direction num.Vec3, sharpness float64) float64 {
	halfway, _ := sun.Sub(direction).Direction(sun)
	return math.Pow(max(normal.Dot(halfway), 0), sharpness)
}

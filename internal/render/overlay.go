package render

import (
	"math"

	"worldsim/internal/num"
)

// pen returns a size in pixels that grows with the picture.
func (c *canvas) pen(size float64) float64 { return size * max(min(c.centreX, c.centreY)/360, 0.7) }

// dot paints a soft disc, unless something is in front of it.
func (c *canvas) dot(p num.Vec3, radius float64, colour num.Vec3, opacity float64) {
	x, y, scale := c.project(p)
	if distance := 0.99 * p.Sub(c.eye).Len(); scale > 0 {
		c.eachInDisc(x, y, radius+0.5, 0, c.height, func(i int, away2 float64) {
			if distance < c.distances[i] {
				c.colours[i] = mix(c.colours[i], colour, opacity*min(radius+0.5-math.Sqrt(away2), 1))
			}
		})
	}
}

func (c *canvas) line(from, to, colour num.Vec3, opacity float64) {
	x0, y0, _ := c.project(from)
	x1, y1, _ := c.project(to)
	dots := num.FloorIn(1.5*math.Hypot(x1-x0, y1-y0), 1, 4*MaxSide)
	for i := range dots {
		c.dot(mix(from, to, float64(i)/float64(dots)), c.pen(0.8), colour, opacity)
	}
}

func (c *canvas) drawContainer() {
	all := corners(c.bounds)
	for i := 0; i < len(all) && c.hasFloor(); i++ {
		for _, axis := range []int{1, 2, 4} {
			if i&axis == 0 {
				c.line(all[i], all[i|axis], num.V(0.2, 0.26, 0.36), 0.3)
			}
		}
	}
}

func (c *canvas) drawJoints() {
	for _, path := range c.joints {
		for i := range 3 {
			c.line(path[i], path[i+1], num.V(0.9, 0.7, 0.27), 0.8)
		}
	}
}

func massColour(i int) num.Vec3 {
	return [...]num.Vec3{num.V(1, 0.72, 0.25), num.V(0.25, 0.6, 1), num.V(1, 0.3, 0.25), num.V(0.4, 0.9, 0.5), num.V(0.8, 0.5, 1)}[i%5]
}

// drawMasses sizes a point mass against the heaviest, since it has no size of its own.
func (c *canvas) drawMasses() {
	for i, trail := range c.trails {
		for k := 1; k < len(trail); k++ {
			c.line(trail[k-1], trail[k], massColour(i), 0.5*float64(k)/float64(len(trail)))
		}
	}
	heaviest := 0.0
	for _, m := range c.masses {
		heaviest = max(heaviest, m.Mass)
	}
	largest := c.pen(max(14/math.Pow(float64(len(c.masses)), 0.25), 1))
	for i, m := range c.masses {
		c.dot(m.Pos, largest*max(math.Cbrt(m.Mass/heaviest), 0.4), massColour(i), 1)
	}
}

func (c *canvas) ring(centre, axis num.Vec3, radius float64, colour num.Vec3) {
	const sides = 32
	u, w := axis.Tangents()
	around := func(k int) num.Vec3 {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / sides)
		return centre.AddScaled(u, radius*cos).AddScaled(w, radius*sin)
	}
	for k := range sides {
		c.line(around(k), around(k+1), colour, 1)
	}
}

func (c *canvas) drawMarkers() {
	for _, marker := range c.Markers {
		c.ring(marker, num.V(0, 1, 0), 0.02*marker.Sub(c.eye).Len(), num.V(0.2, 1, 0.35))
		c.dot(marker, c.pen(2.5), num.V(0.2, 1, 0.35), 1)
	}
	for _, port := range c.ports {
		axis, _ := port.Direction.Direction(num.V(0, 1, 0))
		c.ring(port.Pos, axis, port.Radius, num.V(0.9, 0.95, 1))
	}
}

package render

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// The water is drawn in screen space, after van der Laan, Green and Sainz (2009): particles leave
// a distance and a thickness in each pixel, the distances are smoothed, and their slope is the
// surface's normal.

// dropRadius is in pitches. It is the least that closes the gaps of a lattice.
const dropRadius = 0.85

type drop struct{ x, y, radius, distance float64 }

func (c *canvas) drawWater() {
	if len(c.water) == 0 {
		return
	}
	surface, thickness := c.splat()
	spare := make([]float64, len(surface))
	for _, pitches := range []float64{2, 1.3, 0.4} { // each pass hides the spacing of the last one's samples
		c.smooth(spare, surface, surface, pitches, 1, 0)
		c.smooth(surface, spare, spare, pitches, 0, 1)
	}
	c.smooth(spare, thickness, surface, 1.3, 1, 0)
	c.smooth(thickness, spare, surface, 1.3, 0, 1)
	depth := max(c.bounds.Size().Len()/6, 4*c.pitch) // m of water that looks deep
	c.eachPixel(func(x, y, i int) {
		if !num.Finite(surface[i]) {
			return
		}
		direction := c.ray(float64(x)+0.5, float64(y)+0.5)
		if normal, inside := c.againstWalls(c.normal(surface, x, y), direction, surface[i]); inside {
			wet := waterColour(c.colours[i], normal, direction, 0.35+min(thickness[i]/depth, 1.1))
			c.colours[i] = mix(c.colours[i], wet, min(thickness[i]/(0.15*c.pitch), 1)) // a soft outline
		}
	})
}

// againstWalls cuts off the drops that bulge through the container, and flattens the water against it.
func (c *canvas) againstWalls(normal, direction num.Vec3, distance float64) (flattened num.Vec3, inside bool) {
	if !c.container || c.bounds.Contains(c.eye) {
		return normal, true
	}
	tank := collide.Placed{Shape: collide.Box(c.bounds.Size().Scale(0.5)), Pos: c.bounds.Centre(), Rot: num.NoRotation().Mat()}
	enter := tank.Ray(c.eye, direction)
	if !num.Finite(enter) {
		return normal, false
	}
	_, wall := tank.Distance(tank.Local(c.eye.AddScaled(direction, 0.999999*enter)))
	behind := (enter - distance) * direction.Dot(wall) / c.pitch
	flattened, _ = mix(normal, wall, num.Clamp(2-behind/0.15, 0, 1)).Direction(wall)
	return flattened, true
}

// splat returns the distance to the nearest particle and the metres of water, in front of the solids.
func (c *canvas) splat() (surface, thickness []float64) {
	surface, thickness = make([]float64, len(c.colours)), make([]float64, len(c.colours))
	radius, bands := dropRadius*c.pitch, make([][]drop, num.Chunks(c.height, bandHeight))
	for _, p := range c.water {
		x, y, scale := c.project(p)
		if d := (drop{x, y, max(radius*scale, 0.75), p.Sub(c.eye).Len()}); scale > 0 {
			last := len(bands) - 1
			for band := num.FloorIn((y-d.radius)/bandHeight, 0, last); band <= num.FloorIn((y+d.radius)/bandHeight, 0, last); band++ {
				bands[band] = append(bands[band], d)
			}
		}
	}
	perBall := 3 / (4 * math.Pi * dropRadius * dropRadius * dropRadius) // the balls overlap
	c.eachBand(func(top, end int) {
		for i := top * c.width; i < end*c.width; i++ {
			surface[i] = math.Inf(1)
		}
		for _, d := range bands[top/bandHeight] {
			c.eachInDisc(d.x, d.y, d.radius, top, end, func(i int, away2 float64) {
				half := radius * math.Sqrt(1-away2/(d.radius*d.radius))
				if front := d.distance - half; front < c.distances[i] {
					surface[i] = min(surface[i], front)
					thickness[i] += perBall * (min(d.distance+half, c.distances[i]) - front)
				}
			})
		}
	})
	return surface, thickness
}

// smooth averages values along one axis, over some pitches of the same stretch of surface.
func (c *canvas) smooth(out, values, surface []float64, pitches float64, dx, dy int) {
	const taps = 8
	c.eachPixel(func(x, y, i int) {
		if out[i] = values[i]; !num.Finite(surface[i]) {
			return
		}
		reach := num.FloorIn(pitches*c.pitch*c.focal/surface[i], 1, MaxSide)
		step := 1 + reach/taps
		sum, weights := values[i], 1.0
		for k := step; k <= reach; k += step {
			if x < k*dx || y < k*dy || x+k*dx >= c.width || y+k*dy >= c.height {
				break
			}
			// Taking both sides or neither keeps a sloping surface flat up to its edge.
			before, after := i-k*(dx+dy*c.width), i+k*(dx+dy*c.width)
			bend := math.Abs(surface[before]+surface[after]-2*surface[i]) / (5 * c.pitch)
			if weight := (1 - float64(k)/float64(reach+step)) * (1 - bend); bend < 1 {
				sum, weights = sum+weight*(values[before]+values[after]), weights+2*weight
			}
		}
		out[i] = sum / weights
	})
}

// normal takes the gentler side on each axis, so that it does not reach over an edge.
func (c *canvas) normal(surface []float64, x, y int) num.Vec3 {
	at := func(x, y int) float64 {
		if x < 0 || y < 0 || x >= c.width || y >= c.height {
			return math.Inf(1)
		}
		return surface[x+c.width*y]
	}
	point := func(x, y int) num.Vec3 { return c.ray(float64(x)+0.5, float64(y)+0.5).Scale(at(x, y)) }
	tangent := func(dx, dy int) num.Vec3 {
		if math.Abs(at(x+dx, y+dy)-at(x, y)) < math.Abs(at(x-dx, y-dy)-at(x, y)) {
			return point(x+dx, y+dy).Sub(point(x, y))
		}
		return point(x, y).Sub(point(x-dx, y-dy))
	}
	normal := tangent(0, 2).Cross(tangent(2, 0))
	if length := normal.Len(); length > 0 && num.Finite(length) {
		return normal.Scale(1 / length)
	}
	return c.forward.Neg()
}

// waterColour absorbs by Beer's law, and reflects the sky by Schlick's form of Fresnel's.
func waterColour(behind, normal, direction num.Vec3, depth float64) num.Vec3 {
	passed := num.V(math.Exp(-1.3*depth), math.Exp(-0.8*depth), math.Exp(-0.6*depth))
	own := num.V(0.02, 0.20, 0.52).Scale(0.45 + 0.75*max(normal.Dot(sun), 0))
	colour := behind.Mul(passed).Add(own.Mul(num.Splat(1).Sub(passed)))
	grazing := 1 - math.Abs(normal.Dot(direction))
	colour = mix(colour, num.V(0.45, 0.65, 0.9), 0.02+0.55*grazing*grazing*grazing*grazing)
	return colour.Add(num.Splat(0.35 * highlight(normal, direction, 90)))
}

package render

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/world"
)

// heatSlice is the plane of constant z through the cell that is furthest from ambient.
type heatSlice struct {
	z      float64
	excess []float64 // sliceSamples², from −1 to 1
}

const sliceSamples = 96

func captureHeat(w *world.World) *heatSlice {
	const faintest = 0.01 // K
	field := w.Temperatures()
	centre, excess := field.Extreme()
	if math.Abs(excess) < faintest {
		return nil
	}
	bounds := w.Config().Bounds
	slice := &heatSlice{centre.Z, make([]float64, sliceSamples*sliceSamples)}
	for i := range slice.excess {
		share := num.V(float64(i%sliceSamples), float64(i/sliceSamples), 0).Scale(1.0 / (sliceSamples - 1))
		point := bounds.Min.Add(share.Mul(bounds.Size())).With(2, centre.Z)
		slice.excess[i] = (field.At(point) - heat.Ambient) / math.Abs(excess)
	}
	return slice
}

// at interpolates at a point given as shares of the bounds.
func (h *heatSlice) at(u, v float64) float64 {
	u, v = u*(sliceSamples-1), v*(sliceSamples-1)
	i, j := num.FloorIn(u, 0, sliceSamples-2), num.FloorIn(v, 0, sliceSamples-2)
	row := func(j int) float64 {
		left := h.excess[i+sliceSamples*j]
		return left + (u-float64(i))*(h.excess[i+1+sliceSamples*j]-left)
	}
	return row(j) + (v-float64(j))*(row(j+1)-row(j))
}

// drawHeat shows the slice through water but not through solids: orange where it is warmer than
// ambient, and cyan where colder.
func (c *canvas) drawHeat() {
	if c.heat == nil {
		return
	}
	c.eachPixel(func(x, y, i int) {
		direction := c.ray(float64(x)+0.5, float64(y)+0.5)
		distance := (c.heat.z - c.eye.Z) / direction.Z
		p := c.eye.AddScaled(direction, distance)
		if !(distance > 0 && distance < c.distances[i]) || !c.bounds.Contains(p) {
			return
		}
		share := p.Sub(c.bounds.Min).Div(c.bounds.Size())
		excess := c.heat.at(share.X, share.Y)
		glow := mix(num.V(0.9, 0.03, 0.01), num.V(1, 0.3, 0.02), excess)
		if excess < 0 {
			glow = num.V(0.2, 0.8, 1.2)
		}
		c.colours[i] = mix(c.colours[i], glow, 0.8*math.Abs(excess))
	})
}

package fluid

import (
	"math"

	"worldsim/internal/num"
)

// No particle fits between a solid and a wall that it nearly touches, so nothing would press on
// that side, and wood on the floor of a tank would stay there like a suction cup. Real water
// gets in. The area vectors of a closed surface add up to zero, as do their moments, so the hidden area is what the
// wet part and the part in the air leave over; it gets the pressure of the water at its rim.

// The gap, in pitches, below which a side counts as hidden, and above which it does not.
const closedGap, openGap = 0.75, 1.5

// wetting is where the water touches a solid.
type wetting struct {
	area   num.Vec3 // Σ n·dA over the wet surface, m²
	moment num.Vec3 // Σ r × n·dA about the centre, m³
	rims   [3]rim   // the water that also touches a wall across x, y or z
}

// rim holds weighted sums over particles.
type rim struct {
	weight, pressure float64
	pos              num.Vec3
}

func (w *wetting) add(p *parcel, arm, normal num.Vec3, area float64) {
	w.area, w.moment = w.area.AddScaled(normal, area), w.moment.AddScaled(arm.Cross(normal), area)
	for axis := 0; axis < 3 && p.walls != (num.Vec3{}); axis++ {
		weight := float64(area * p.walls.At(axis))
		w.rims[axis].include(rim{weight, float64(weight * p.push * p.rho / 2), p.pos.Scale(weight)})
	}
}

func (r *rim) include(o rim) {
	*r = rim{r.weight + o.weight, r.pressure + o.pressure, r.pos.Add(o.pos)}
}

func (w *wetting) include(o *wetting) {
	w.area, w.moment = w.area.Add(o.area), w.moment.Add(o.moment)
	for axis := range w.rims {
		w.rims[axis].include(o.rims[axis])
	}
}

// floodGaps pushes a solid away from each wall by the pressure that belongs between them.
func (v *solver) floodGaps(s *Solid) {
	for axis, r := range s.wetting.rims {
		if r.pressure <= 0 || s.Mass == 0 {
			continue
		}
		bounds := s.Bounds()
		wall, inward, gap := v.Bounds.Min.At(axis), 1.0, bounds.Min.At(axis)-v.Bounds.Min.At(axis)
		if above := v.Bounds.Max.At(axis) - bounds.Max.At(axis); above < gap {
			wall, inward, gap = v.Bounds.Max.At(axis), -1, above
		}
		hidden := num.Clamp((openGap-gap/v.Pitch())/(openGap-closedGap), 0, 1)
		if hidden == 0 {
			continue
		}
		at, pressure, area, moment := r.pos.Scale(1/r.weight), r.pressure/r.weight, s.wetting.area, s.wetting.moment
		if up, g := v.Gravity.Neg().Direction(num.Vec3{}); up.At(axis) != 0 {
			waterline, lever := s.section(up, up.Dot(at)+pressure/(v.Density*g))
			area, moment = area.AddScaled(up, waterline), moment.Add(lever.Cross(up))
			depth := at.At(axis) - wall - float64(inward*(gap+float64(closedGap*v.Pitch())))
			pressure = max(pressure+float64(v.Density*g*up.At(axis)*depth), 0)
		}
		if impulse := hidden * pressure * v.dt; inward*area.At(axis) > 0 {
			s.receive(num.Along(axis, area.At(axis)).Scale(impulse), moment.With(axis, 0).Scale(impulse))
		}
	}
}

// section returns the area, m², that the plane normal·x = offset cuts from the solid, and its
// first moment about the solid's centre, by sampling.
func (s *Solid) section(normal num.Vec3, offset float64) (area float64, lever num.Vec3) {
	const samples = 12
	height := offset - normal.Dot(s.Pos)
	if math.Abs(height) >= s.Bound {
		return 0, lever
	}
	u, w := normal.Tangents()
	centre, u, w := s.Rot.Unapply(normal).Scale(height), s.Rot.Unapply(u), s.Rot.Unapply(w)
	step := 2 * s.Bound / (samples - 1)
	for i := range samples * samples {
		along, across := float64(i/samples)-(samples-1)/2.0, float64(i%samples)-(samples-1)/2.0
		point := centre.AddScaled(u, along*step).AddScaled(w, across*step)
		// The distance within the plane says how much of the sample's square is inside.
		distance, outward := s.Distance(point)
		slope := math.Sqrt(float64(outward.Dot(u)*outward.Dot(u)) + float64(outward.Dot(w)*outward.Dot(w)))
		inside := float64(num.Clamp(0.5-distance/(step*max(slope, 1e-3)), 0, 1) * step * step)
		area, lever = area+inside, lever.AddScaled(point, inside)
	}
	return area, s.Rot.Apply(lever)
}

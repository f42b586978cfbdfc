package robot

import (
	"math"
	"slices"

	"worldsim/internal/num"
)

// Holding returns the forces that keep some positions still against gravity. They are valid until the next call.
func (m *Motion) Holding(q []float64, gravity num.Vec3) []float64 {
	m.Place(num.Unmoved(), q)
	clear(m.scales) // as velocities
	m.Weigh(m.scales, gravity)
	return m.Bias
}

// climb returns the pose, within the joints' ranges, at which a score is highest: the best of some seeded
// poses, improved a joint at a time. A large robot gets fewer tries, so that all its searches take about a second.
func (m *Motion) climb(start []float64, score func(q []float64) float64) (best []float64, most float64) {
	var axes []int32
	for i := range m.Dofs {
		if m.Dofs[i].IsAxis() {
			axes = append(axes, int32(i))
		}
	}
	tries := min(400_000_000/((len(m.Dofs)+1)*(50*len(m.Links)+5*m.entries)), 4000)
	rng, q := num.NewRNG(1), slices.Clone(start)
	m.Settle(q)
	best, most = slices.Clone(q), score(q)
	try := func() bool {
		s := score(q)
		isBetter := s > most+float64(1e-12*math.Abs(most))
		if tries--; isBetter {
			most = s
			copy(best, q)
		}
		return isBetter
	}
	for range tries / 4 {
		m.scatter(q, axes, &rng)
		try()
	}
	for share := 0.125; share > 1e-5 && tries > 0; {
		hasRisen := false
		for k := 0; k < 2*len(axes) && tries > 0; k++ {
			d := &m.Dofs[axes[k/2]]
			low, high := d.span()
			copy(q, best)
			q[d.Q] = num.Clamp(q[d.Q]+float64(float64(k%2*2-1)*share*(high-low)), low, high)
			m.Settle(q)
			hasRisen = try() || hasRisen
		}
		if !hasRisen {
			share /= 2
		}
	}
	return best, most
}

// Heaviest returns the pose in which gravity loads a dof most, and that load.
func (m *Motion) Heaviest(start []float64, dof int, gravity num.Vec3) (q []float64, force float64) {
	return m.climb(start, func(q []float64) float64 { return math.Abs(m.Holding(q, gravity)[dof]) })
}

// Capacity returns the most, kg, that a point of a link can carry in every pose within the joints' Strength.
// It is Unlimited if no joint that bears it has a limit.
func (m *Motion) Capacity(start []float64, link int, point, gravity num.Vec3) float64 {
	_, mass := m.climb(start, func(q []float64) float64 {
		own, least := m.Holding(q, gravity), float64(Unlimited)
		arm := m.Frames[link].Apply(point).Sub(m.Origin)
		for _, dof := range m.ChainOf(link) {
			d, perKg := &m.Dofs[dof], -m.Axes[dof].At(arm).Dot(gravity)
			switch {
			case d.Strength >= Unlimited:
			case math.Abs(own[dof]) > d.Strength:
				least = 0
			case math.Abs(perKg) > 1e-12:
				least = min(least, (math.Copysign(d.Strength, perKg)-own[dof])/perKg)
			}
		}
		return -least
	})
	return 0 - mass
}

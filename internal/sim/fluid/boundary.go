package fluid

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// There are no boundary particles. A surface stands for the water that would fill the part of a
// particle's kernel beyond it, as a mirror image of that particle.

// beyondPlane returns λ, the share of the kernel beyond a plane at distance q·h, and −dλ/dq.
// These are the cubic spline's integrals in closed form.
func beyondPlane(q float64) (share, slope float64) {
	if q >= 2 {
		return 0, 0
	}
	t := max(2-math.Abs(q), 0)
	u := max(t-1, 0)
	t4, u4 := t*t*t*t, u*u*u*u
	share = float64(t4*t*(1.0/20-float64(t*(1.0/60)))) - float64(u4*u*(1.0/10-float64(u*(1.0/15))))
	slope = float64(t4*(0.25-float64(t*0.1))) - float64(u4*(0.5-float64(u*0.4)))
	if q < 0 {
		return 1 - share, slope
	}
	return share, slope
}

// feelWalls adds the container. Where walls meet, each counts only the part of the kernel that
// the others leave open. The walls also damp motion across them, which soaks up sound.
func (m *mover) feelWalls(p *parcel) {
	below, above := p.pos.Sub(m.Bounds.Min), m.Bounds.Max.Sub(p.pos)
	var open, inward, both, moment [3]float64 // per axis: 1 − λ, Σ A·n, Σ A, Σ d·A
	for axis, distances := range [3][2]float64{{below.X, above.X}, {below.Y, above.Y}, {below.Z, above.Z}} {
		open[axis] = 1
		for side, d := range distances {
			if q := float64(d * m.perH); q < 2 {
				share, slope := beyondPlane(max(q, 0))
				slope = float64(slope * m.perH)
				open[axis] -= share
				inward[axis] += float64(float64(1-2*side) * slope)
				both[axis] += slope
				moment[axis] += float64(max(d, 0) * slope)
			}
		}
	}
	others := num.V(open[1]*open[2], open[0]*open[2], open[0]*open[1])
	weigh := func(v [3]float64) num.Vec3 { return others.Mul(num.V(v[0], v[1], v[2])) }
	normal, area, share := weigh(inward), weigh(both), 1-float64(open[0]*others.X)

	across := p.vel.Mul(area)
	along := p.vel.Scale(area.X + area.Y + area.Z).Sub(across)
	accel := normal.Scale(p.push).AddScaled(m.Gravity, -share).Sub(m.Gravity.Mul(weigh(moment))).
		AddScaled(along, -m.slip).AddScaled(across, -0.3*m.SoundSpeed)
	p.next = p.next.AddScaled(accel, m.dt)
	p.rate -= float64(2 * p.rho * normal.Dot(p.vel))
	p.sum += float64(m.Density * share)
}

// openShare returns the share of the kernel at a point that is inside the container.
func (c *Settings) openShare(point num.Vec3) float64 {
	open := 1.0
	for axis := 0; c.Container && axis < 3; axis++ {
		below, _ := beyondPlane(max(point.At(axis)-c.Bounds.Min.At(axis), 0) / c.H)
		above, _ := beyondPlane(max(c.Bounds.Max.At(axis)-point.At(axis), 0) / c.H)
		open *= 1 - below - above
	}
	return open
}

// insideShape returns the share of the kernel that a shape covers, and −∇ of that share, for a
// point at distance d along normal. Vectors are in the shape's frame.
func (m *mover) insideShape(shape *collide.Shape, point num.Vec3, d float64, normal num.Vec3) (float64, num.Vec3) {
	if shape.Kind == collide.KindBox { // the product of three slabs
		var share, slope [3]float64
		for axis := range 3 {
			x, half := point.At(axis), shape.Size.At(axis)
			near, nearSlope := beyondPlane((math.Abs(x) - half) * m.perH)
			far, farSlope := beyondPlane((math.Abs(x) + half) * m.perH)
			share[axis], slope[axis] = near-far, math.Copysign((nearSlope-farSlope)*m.perH, x)
		}
		others := num.V(share[1]*share[2], share[0]*share[2], share[0]*share[1])
		return float64(share[0] * others.X), others.Mul(num.V(slope[0], slope[1], slope[2]))
	}
	// A curved surface covers less than a plane: R/(R + d) of it for a ball, and the root of
	// that for a cylinder. A capsule blends the two along its length.
	radius, half := shape.Core()
	factor := radius / (radius + d)
	if half > 0 {
		side := num.Clamp(0.5+float64((half-math.Abs(point.Y))*m.perH/2), 0, 1) * min(half*m.perH, 1)
		factor += float64(side * (math.Sqrt(factor) - factor))
	}
	share, slope := beyondPlane(d * m.perH)
	return float64(share * factor), normal.Scale(slope * factor * m.perH)
}

// meetSolid exchanges one substep's impulse between a particle and a solid.
func (m *mover) meetSolid(p *parcel, solid *Solid, out *push) {
	arm := p.pos.Sub(solid.Pos)
	local := solid.Rot.Unapply(arm)
	distance, normal := solid.Distance(local)
	if distance >= 2*m.H {
		return
	}
	d := max(distance, 0)
	share, gradient := m.insideShape(&solid.Shape, local, d, normal)
	normal = solid.Rot.Apply(normal)
	n, slope := solid.Rot.Apply(gradient).Direction(normal)

	surface := solid.Vel.Add(solid.Spin.Cross(arm))
	relative := p.vel.Sub(surface)
	across := relative.Dot(n)
	accel := n.Scale(slope*(p.push-float64(d*m.Gravity.Dot(n)))).AddScaled(m.Gravity, -share).
		AddScaled(relative.AddScaled(n, -across), -m.slip*slope)
	change := accel.Scale(m.dt)
	p.rate -= float64(2 * p.rho * slope * across)
	p.sum += float64(m.Density * share)

	parting := p.next.Add(change).Sub(surface).Dot(normal)
	if depth := m.gap - distance - float64(parting*m.dt); depth > 0 {
		closing := max(-parting, 0)
		stop := float64(closing * solid.firmness)
		change = change.AddScaled(normal, stop)
		// Water that a solid was placed in leaves it at a tenth of the speed of sound.
		lift := min(depth, float64((closing+float64(0.1*m.SoundSpeed))*m.dt))
		p.nudge = p.nudge.AddScaled(normal, lift-float64(stop*m.dt))
	}
	p.next = p.next.Add(change)
	out.impulse = out.impulse.AddScaled(change, -m.mass)
	out.angularImpulse = out.angularImpulse.AddScaled(arm.Cross(change), -m.mass)
}

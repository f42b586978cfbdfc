package fluid

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// There are no boundary particles. A surface stands for the water that would fill the part of a
// particle's kernel beyond it, as a mirror image of that particle.

// beyondPlane returns λ, the share of the kernel beyond a plane at distance q·h, and −dλ/dq.
func beyondPlane(q float64) (share, slope float64) {
	if math.Abs(q) < 2 {
		share, slope = splineTail(math.Abs(q))
	}
	if q < 0 {
		return 1 - share, slope
	}
	return share, slope
}

// splineTail is beyondPlane for 0 ≤ q < 2: the cubic spline's integrals in closed form.
func splineTail(q float64) (share, slope float64) {
	t, u := 2-q, float64((1-q+math.Abs(1-q))/2) // u is max(1 − q, 0)
	t4, u4 := (t*t)*(t*t), (u*u)*(u*u)
	share = float64(t4*t*(1.0/20-float64(t*(1.0/60)))) - float64(u4*u*(1.0/10-float64(u*(1.0/15))))
	slope = float64(t4*(0.25-float64(t*0.1))) - float64(u4*(0.5-float64(u*0.4)))
	return share, slope
}

// wallPair is what the two walls across one axis cover of a kernel, with A = −dλ/dd.
type wallPair struct {
	open   float64 // 1 − Σ λ
	inward float64 // Σ A·n
	area   float64 // Σ A
	moment float64 // Σ A·d
}

func (m *mover) wallsAt(below, above float64) wallPair {
	pair := wallPair{open: 1}
	if q := float64(below * m.perH); q < 2 {
		pair = pair.with(q, m.perH)
	}
	if q := float64(above * m.perH); q < 2 {
		pair = pair.with(q, -m.perH)
	}
	return pair
}

// with adds a wall at q·h. perH is 1/h, with the sign of the wall's normal.
func (w wallPair) with(q, perH float64) wallPair {
	if q < 0 {
		q = 0
	}
	share, slope := splineTail(q)
	inward := float64(slope * perH)
	return wallPair{w.open - share, w.inward + inward, w.area + math.Abs(inward), w.moment + float64(q*slope)}
}

// feelWalls adds the container. Where walls meet, each counts only the part of the kernel that
// the others leave open. The walls also damp motion across them, which soaks up sound.
func (m *mover) feelWalls(p *parcel) {
	if m.open.Contains(p.pos) {
		return
	}
	below, above := p.pos.Sub(m.Bounds.Min), m.Bounds.Max.Sub(p.pos)
	x, y, z := m.wallsAt(below.X, above.X), m.wallsAt(below.Y, above.Y), m.wallsAt(below.Z, above.Z)
	others := num.V(y.open*z.open, x.open*z.open, x.open*y.open)
	normal, area := others.Mul(num.V(x.inward, y.inward, z.inward)), others.Mul(num.V(x.area, y.area, z.area))
	moment, share := others.Mul(num.V(x.moment, y.moment, z.moment)), 1-float64(x.open*others.X)

	across := p.vel.Mul(area)
	along := p.vel.Scale(area.X + area.Y + area.Z).Sub(across)
	accel := normal.Scale(p.push).AddScaled(m.Gravity, -share).Sub(m.Gravity.Mul(moment)).
		AddScaled(along, -m.slip).AddScaled(across, -0.3*m.SoundSpeed)
	p.next, p.walls = p.next.AddScaled(accel, m.dt), area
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
	switch shape.Kind {
	case collide.KindCompound:
		return m.insideParts(shape.Geometry.Pieces(), point)
	case collide.KindCylinder:
		return m.insideCylinder(shape, point)
	case collide.KindHull, collide.KindMesh:
		factor := 1.0
		if shape.Kind == collide.KindHull { // as curved as the ball with its ratio of volume to area
			radius := 3 * shape.Volume() / shape.Area()
			factor = radius / (radius + d)
		}
		share, slope := beyondPlane(d * m.perH)
		return float64(share * factor), normal.Scale(slope * factor * m.perH)
	case collide.KindBox: // the product of three slabs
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

// insideCylinder is the product of a slab and an endless rod.
func (m *mover) insideCylinder(shape *collide.Shape, point num.Vec3) (float64, num.Vec3) {
	radius, half := shape.Core()
	across := func(x, half float64) (share, slope float64) {
		near, nearSlope := beyondPlane(float64((x - half) * m.perH))
		far, farSlope := beyondPlane(float64((x + half) * m.perH))
		return near - far, float64((nearSlope - farSlope) * m.perH)
	}
	radial, out := point.With(1, 0).Direction(num.Vec3{})
	slab, slabSlope := across(math.Abs(point.Y), half)
	rod, rodSlope := across(out, radius)
	factor := math.Sqrt(radius / max(out, radius))
	return float64(slab * rod * factor), radial.Scale(slab*rodSlope*factor).With(1, math.Copysign(slabSlope*rod*factor, point.Y))
}

// insideParts adds up the parts of a compound, and holds the sum to the whole kernel.
func (m *mover) insideParts(parts []collide.Placed, point num.Vec3) (share float64, gradient num.Vec3) {
	for i := range parts {
		part := &parts[i]
		if point.Sub(part.Pos).Len() >= part.Bound+m.H+m.H {
			continue
		}
		local := part.Local(point)
		distance, normal := part.Distance(local)
		covered, slope := m.insideShape(&part.Shape, local, max(distance, 0), normal)
		share, gradient = share+covered, gradient.Add(part.Rot.Apply(slope))
	}
	return min(share, 1), gradient.Scale(1 / max(share, 1))
}

// meetSolid exchanges one substep's impulse between a particle and a solid.
func (m *mover) meetSolid(p *parcel, solid *Solid, out *push) {
	arm := p.pos.Sub(solid.Pos)
	if far := solid.Bound + m.H + m.H; arm.Len2() >= far*far {
		return
	}
	local := solid.Rot.Unapply(arm)
	distance, normal := solid.DistanceWithin(local, 2*m.H)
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
	out.wetting.add(p, arm, n, 2*slope*m.mass/p.rho)
	out.impulse = out.impulse.AddScaled(change, -m.mass)
	out.angularImpulse = out.angularImpulse.AddScaled(arm.Cross(change), -m.mass)
}

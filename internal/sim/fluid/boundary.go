package fluid

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// There are no boundary particles. A surface stands for the water that would fill the part of a
// particle's kernel beyond it, as a mirror image of that particle.

const (
	wallDamping = 0.3 // in units of c·A
	loneDensity = 0.4 // the share of the rest density under which a particle is spray
)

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
	accel := normal.Scale(p.push).AddScaled(p.field, -share).Sub(p.field.Mul(moment)).
		AddScaled(along, -m.slip).AddScaled(across, -wallDamping*m.SoundSpeed)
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

// meeting is a particle near a solid.
type meeting struct {
	arm, local num.Vec3 // from the solid's centre, in the world's frame and in its own
	surface    num.Vec3 // the solid's velocity there
	damping    float64  // m/s, of motion across the surface
	free       num.Vec3 // the particle's new velocity without the solid
}

// lean adds a surface that covers a share of the kernel. slope is −dλ/dd.
func (m *mover) lean(p *parcel, at *meeting, out *push, share, slope float64, face collide.Face) {
	n, relative := face.Normal, p.vel.Sub(at.surface)
	across := relative.Dot(n)
	accel := n.Scale(slope*(p.push-float64(face.Distance*p.field.Dot(n)))).AddScaled(p.field, -share).
		AddScaled(relative.AddScaled(n, -across), -m.slip*slope).AddScaled(n, -at.damping*slope*across)
	p.next = p.next.AddScaled(accel, m.dt)
	p.rate -= float64(2 * p.rho * slope * across)
	p.sum += float64(m.Density * share)
	out.wetting.add(p, at.arm, n, 2*slope*m.mass/p.rho)
}

// meetSolid exchanges one substep's impulse between a particle and a solid.
func (m *mover) meetSolid(p *parcel, solid *Solid, around *surroundings, out *push) {
	arm := p.pos.Sub(solid.Pos)
	if far := solid.Bound + m.H + m.H; arm.Len2() >= far*far {
		return
	}
	local := solid.Rot.Unapply(arm)
	distance, normal := solid.DistanceWithin(local, 2*m.H)
	if distance >= 2*m.H {
		return
	}
	d, surface := max(distance, 0), solid.Vel.Add(solid.Spin.Cross(arm))
	// A lone drop would bounce off its own image. A vessel that nothing moves damps all water, as the container does.
	lone := solid.firmness * max(1-p.sum/(loneDensity*m.Density), 0)
	if solid.sheet && solid.Mass == 0 {
		lone = 1
	}
	at := meeting{arm, local, surface, wallDamping * m.SoundSpeed * min(2*lone, 1), p.next}
	if !solid.sheet || solid.Kind == collide.KindCompound {
		share, gradient := m.insideShape(&solid.Shape, local, d, normal)
		n, slope := gradient.Direction(normal)
		m.lean(p, &at, out, share, slope, collide.Face{Distance: d, Normal: solid.Rot.Apply(n)})
	}
	if normal = solid.Rot.Apply(normal); solid.sheet {
		m.leanOnSheets(p, solid, &at, around, out)
	}
	m.stop(p, solid, surface, normal, distance-m.gap)
	// In a corner, the nearest face may turn the particle towards another.
	if reach := m.gap + float64(p.next.Sub(surface).Len()*m.dt); distance < reach && (solid.Kind == collide.KindCompound || solid.Kind == collide.KindMesh) {
		for range 2 {
			solid.EachFaceWithin(local, reach, func(distance float64, normal num.Vec3) {
				m.stop(p, solid, surface, solid.Rot.Apply(normal), distance-float64(m.gap/2))
			})
		}
	}
	change := p.next.Sub(at.free)
	out.impulse = out.impulse.AddScaled(change, -m.mass)
	out.angularImpulse = out.angularImpulse.AddScaled(arm.Cross(change), -m.mass)
}

// stop keeps a particle from going further towards a face than the room that it has.
func (m *mover) stop(p *parcel, solid *Solid, surface, normal num.Vec3, room float64) {
	parting := p.next.Sub(surface).Dot(normal)
	depth := -room - float64(parting*m.dt) - p.nudge.Dot(normal)
	if depth <= 0 {
		return
	}
	closing := max(-parting, 0)
	stop := float64(closing * solid.firmness)
	// Water that a solid was placed in leaves it at a tenth of the speed of sound.
	lift := depth - max(-room-float64(0.1*m.SoundSpeed*m.dt), 0)
	p.next, p.nudge = p.next.AddScaled(normal, stop), p.nudge.AddScaled(normal, lift-float64(stop*m.dt))
}

package robot

import (
	"math"

	"worldsim/internal/num"
)

// tensor is a symmetric matrix by its diagonal, and its yz, zx and xy.
type tensor struct{ diagonal, mixed num.Vec3 }

func tensorOf(i [6]float64, scale float64) tensor {
	return tensor{num.V(i[0], i[1], i[2]).Scale(scale), num.V(i[5], i[4], i[3]).Scale(scale)}
}

func (t *tensor) apply(v num.Vec3) num.Vec3 {
	return t.diagonal.Mul(v).Add(num.V(t.mixed.Z, t.mixed.X, t.mixed.Y).Mul(num.V(v.Y, v.Z, v.X))).Add(num.V(t.mixed.Y, t.mixed.Z, t.mixed.X).Mul(num.V(v.Z, v.X, v.Y)))
}

// Push is a force through a link's centre of mass, N, and a torque, N·m.
type Push struct {
	Link          int32
	Force, Torque num.Vec3
}

// lump is some links that are welded together, and later all that they carry. Moments are about the Origin.
type lump struct {
	mass          float64
	moment        num.Vec3 // mass times its centre
	inertia       tensor
	force, torque num.Vec3
	velocity      Twist
	accel         Twist // with every joint's at zero
}

// momentum returns the linear and the angular one at a twist.
func (l *lump) momentum(spin, drift num.Vec3) (linear, angular num.Vec3) {
	return spin.Cross(l.moment).AddScaled(drift, l.mass), l.inertia.apply(spin).Add(l.moment.Cross(drift))
}

// Weigh finds the Bias by Newton and Euler's recursion, and the mass matrix by composite bodies.
func (m *Motion) Weigh(v []float64, gravity num.Vec3) {
	m.gatherLumps(gravity)
	for i := 1; i < len(m.Links); i++ {
		if l := &m.Links[i]; l.end > l.first {
			m.accelerate(l, &m.lumps[i], v)
		}
	}
	dof := int32(len(m.Dofs) - 1)
	for i := len(m.Links) - 1; dof >= 0; i-- {
		l, own := &m.Links[i], &m.lumps[i]
		if l.end == l.first {
			continue
		}
		for ; dof >= 0 && m.Dofs[dof].Link == int32(i); dof-- {
			d, axis := &m.Dofs[dof], &m.Axes[dof]
			m.Bias[dof] = axis.Spin.Dot(own.torque) + axis.Drift.Dot(own.force)
			linear, angular := own.momentum(axis.Spin, axis.Drift)
			row := m.matrix[d.row:][:len(d.Chain)]
			for k, above := range d.Chain {
				other := &m.Axes[above]
				row[k] = other.Spin.Dot(angular) + other.Drift.Dot(linear)
			}
			row[len(row)-1] += d.Armature
		}
		up := &m.lumps[m.Links[l.Parent].Lump]
		up.mass, up.moment, up.force, up.torque = up.mass+own.mass, up.moment.Add(own.moment), up.force.Add(own.force), up.torque.Add(own.torque)
		up.inertia.diagonal, up.inertia.mixed = up.inertia.diagonal.Add(own.inertia.diagonal), up.inertia.mixed.Add(own.inertia.mixed)
	}
}

// gatherLumps starts each one's force at what would hold it against its weight and the Pushes.
func (m *Motion) gatherLumps(gravity num.Vec3) {
	clear(m.lumps)
	for i := 1; i < len(m.Links); i++ {
		l, f := &m.Links[i], &m.Frames[i]
		if l.Dof < 0 {
			continue
		}
		own, mass, c := &m.lumps[l.Lump], m.Masses[i], f.Middle.Sub(m.Origin)
		x, y, z := num.V(f.Mat[0].X, f.Mat[1].X, f.Mat[2].X), num.V(f.Mat[0].Y, f.Mat[1].Y, f.Mat[2].Y), num.V(f.Mat[0].Z, f.Mat[1].Z, f.Mat[2].Z)
		alongX, alongY, c2 := l.perKg.apply(x), l.perKg.apply(y), c.Mul(c)
		xx, yy := x.Dot(alongX), y.Dot(alongY)
		zz := l.perKg.diagonal.X + l.perKg.diagonal.Y + l.perKg.diagonal.Z - xx - yy // a turn keeps the trace
		own.inertia.diagonal = own.inertia.diagonal.AddScaled(num.V(xx+c2.Y+c2.Z, yy+c2.X+c2.Z, zz+c2.X+c2.Y), mass)
		own.inertia.mixed = own.inertia.mixed.AddScaled(num.V(z.Dot(alongY), z.Dot(alongX), y.Dot(alongX)).Sub(num.V(c.Y, c.Z, c.X).Mul(num.V(c.Z, c.X, c.Y))), mass)
		holding := gravity.Scale(mass * (l.Lift - 1))
		own.mass, own.moment, own.force, own.torque = own.mass+mass, own.moment.AddScaled(c, mass), own.force.Add(holding), own.torque.Add(c.Cross(holding))
	}
	for i := range m.Pushes {
		p := &m.Pushes[i]
		own := &m.lumps[m.Links[p.Link].Lump]
		own.force, own.torque = own.force.Sub(p.Force), own.torque.Sub(p.Torque).Sub(m.Frames[p.Link].Middle.Sub(m.Origin).Cross(p.Force))
	}
}

// accelerate adds f = I·a + v ×* I·v to a lump, where each joint adds v × its own twist to a.
func (m *Motion) accelerate(l *Link, own *lump, v []float64) {
	up := &m.lumps[m.Links[l.Parent].Lump]
	spin, drift, spinAccel, driftAccel := up.velocity.Spin, up.velocity.Drift, up.accel.Spin, up.accel.Drift
	for k := l.first; k < l.end; k++ {
		j := &m.moves[k]
		turning, sliding := m.Axes[j.dof].Spin.Scale(v[j.dof]), m.Axes[j.dof].Drift.Scale(v[j.dof])
		for dof := j.dof + 1; j.kind >= shift && dof < j.dof+3; dof++ {
			turning, sliding = turning.AddScaled(m.Axes[dof].Spin, v[dof]), sliding.AddScaled(m.Axes[dof].Drift, v[dof])
		}
		spinAccel, driftAccel = spinAccel.Add(spin.Cross(turning)), driftAccel.Add(spin.Cross(sliding)).Add(drift.Cross(turning))
		spin, drift = spin.Add(turning), drift.Add(sliding)
	}
	own.velocity.Spin, own.velocity.Drift, own.accel.Spin, own.accel.Drift = spin, drift, spinAccel, driftAccel
	linear, angular := own.momentum(spin, drift)
	force, torque := own.momentum(spinAccel, driftAccel)
	own.force, own.torque = own.force.Add(force).Add(spin.Cross(linear)), own.torque.Add(torque).Add(spin.Cross(angular)).Add(drift.Cross(linear))
}

// Acceleration returns that of a point which moves with a link. It needs Weigh, and then Move with the joints' accelerations.
func (m *Motion) Acceleration(link int, point num.Vec3) num.Vec3 {
	own, arm := &m.lumps[m.Links[link].Lump], point.Sub(m.Origin)
	return m.Frames[link].At(arm).Add(own.accel.At(arm)).Add(own.velocity.Spin.Cross(own.velocity.At(arm)))
}

// Entry returns one of the mass matrix, between Weigh and Factor.
func (m *Motion) Entry(i, j int) float64 {
	d, depth := &m.Dofs[max(i, j)], len(m.Dofs[min(i, j)].Chain)-1
	if depth >= len(d.Chain) || int(d.Chain[depth]) != min(i, j) {
		return 0
	}
	return m.matrix[int(d.row)+depth]
}

// Factor adds to the diagonal, if extra is not nil, and writes M as Lᵀ·D·L, where L is as sparse as M.
// It returns a dof that has no inertia of its own, or −1. That one is given a trace, and the factors can still be used.
func (m *Motion) Factor(extra []float64) (idle int) {
	idle = -1
	for i := len(m.Dofs) - 1; i >= 0; i-- {
		d := &m.Dofs[i]
		last := len(d.Chain) - 1
		row := m.matrix[d.row:][:last+1]
		pivot := row[last]
		if extra != nil {
			pivot += extra[i]
		}
		if least := float64(1e-9*d.Inertia) + 1e-15; !(pivot > least) {
			pivot, idle = least, i
		}
		inverse := 1 / pivot
		for k := last - 1; k >= 0; k-- {
			share, above := float64(row[k]*inverse), m.matrix[m.Dofs[d.Chain[k]].row:][:k+1]
			for c, x := range row[:k+1] {
				above[c] -= float64(share * x)
			}
			row[k] = share
		}
		m.scales[i] = math.Sqrt(inverse)
	}
	return idle
}

// In white coordinates, z = √D·L·v, a robot moves as one particle of unit mass. A force τ is there
// L⁻ᵀ·τ/√D, which touches only the chain that τ does. So a constraint is one short vector.

// Whiten turns velocities into white ones.
func (m *Motion) Whiten(z, v []float64) {
	for i := range m.Dofs {
		d, sum := &m.Dofs[i], v[i]
		for k, share := range m.matrix[d.row:][:len(d.Chain)-1] {
			sum += float64(share * v[d.Chain[k]])
		}
		z[i] = sum / m.scales[i]
	}
}

// Unwhiten undoes Whiten. The two may be one slice.
func (m *Motion) Unwhiten(v, z []float64) {
	for i := range m.Dofs {
		d, sum := &m.Dofs[i], float64(z[i]*m.scales[i])
		for k, share := range m.matrix[d.row:][:len(d.Chain)-1] {
			sum -= float64(share * v[d.Chain[k]])
		}
		v[i] = sum
	}
}

// WhitenForces turns forces into white accelerations, in place.
func (m *Motion) WhitenForces(forces []float64) {
	for i := len(m.Dofs) - 1; i >= 0; i-- {
		d, force := &m.Dofs[i], forces[i]
		for k, share := range m.matrix[d.row:][:len(d.Chain)-1] {
			forces[d.Chain[k]] -= float64(share * force)
		}
		forces[i] = force * m.scales[i]
	}
}

// WhitenChain is WhitenForces for those on one chain.
func (m *Motion) WhitenChain(chain []int32, forces []float64) {
	for depth := len(chain) - 1; depth >= 0; depth-- {
		force := forces[depth]
		for k, share := range m.matrix[m.Dofs[chain[depth]].row:][:depth] {
			forces[k] -= float64(share * force)
		}
		forces[depth] = force * m.scales[chain[depth]]
	}
}

// Lever is what a unit of one white velocity gives a point.
type Lever struct {
	Dof      int32
	Velocity num.Vec3
}

// AppendLevers appends those of a point that moves with a link, times a sign.
func (m *Motion) AppendLevers(levers []Lever, link int, point num.Vec3, sign float64) []Lever {
	chain, arm, first := m.ChainOf(link), point.Sub(m.Origin), len(levers)
	for _, dof := range chain {
		levers = append(levers, Lever{dof, m.Axes[dof].At(arm)})
	}
	own := levers[first:]
	for depth := len(chain) - 1; depth >= 0; depth-- {
		velocity := own[depth].Velocity
		for k, share := range m.matrix[m.Dofs[chain[depth]].row:][:depth] {
			own[k].Velocity = own[k].Velocity.AddScaled(velocity, -share)
		}
		own[depth].Velocity = velocity.Scale(sign * m.scales[chain[depth]])
	}
	return levers
}

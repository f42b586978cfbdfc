package fluid

import "worldsim/internal/num"

// standOff is how near a particle may come to a surface, in pitches.
const standOff = 0.25

// mover advances the particles of one chunk once their sums are known.
type mover struct {
	*solver
	report *report

	weightScale, slopeScale float64 // turn the sums into Σ m·W and Σ m·(−W′/r)·…
	mass, relax, perH       float64
	gap                     float64 // standOff in m
	slip                    float64 // 0.15·α·c: the drag along a surface
	open                    num.Box // where a particle does not feel the walls
	allowed                 num.Box // where a particle may be
	parcels                 [pairsLanes]parcel
}

// parcel is one particle in the middle of its substep.
type parcel struct {
	place       int32    // in the columns
	pos, vel    num.Vec3 // at the start
	field       num.Vec3 // m/s²: gravity and any pull, which its mirror images feel too
	rho, push   float64  // max(ρ, ρ₀), and 2p over that
	next, nudge num.Vec3 // its new velocity, and a correction to its new position
	walls       num.Vec3 // Σ A over the container's walls, by axis
	rate, sum   float64  // dρ/dt, and the density by summation
}

func (v *solver) newMover(r *report, first, end int) mover {
	mass, gap := v.ParticleMass(), float64(standOff*v.Pitch())
	r.pushes = r.pushes[:0]
	if len(v.nearby) > 0 {
		low, high := v.boxOf(first, end)
		box := num.Box{Min: low.Wide(), Max: high.Wide()}
		for _, i := range v.nearby {
			if solid := &v.solids[i]; !solid.small && solid.reach.Overlaps(&box) {
				r.pushes = append(r.pushes, push{solid: i})
			}
		}
	}
	pull := float64(relaxRate * v.dt)
	return mover{
		solver: v, report: r, mass: mass, gap: gap, relax: pull / (1 + pull), perH: 1 / v.H,
		weightScale: mass * splineScale(v.H), slopeScale: 6 * mass * splineScale(v.H),
		slip: 0.15 * v.Viscosity * v.SoundSpeed, open: v.Bounds.Grow(-v.H - v.H), allowed: v.Bounds.Grow(-gap),
	}
}

// advance kicks and then drifts the cluster [first, end), which lies in box.
func (m *mover) advance(first, end int, total *sums, around *surroundings, box num.Box) {
	cluster := m.parcels[:end-first]
	fall := m.Gravity.Scale(m.dt)
	for lane := range cluster {
		p, j := &cluster[lane], int32(first+lane)
		p.place, p.pos, p.vel, p.nudge, p.walls = j, m.position(j), m.velocity(j), num.Vec3{}, num.Vec3{}
		p.rho, p.push = max(float64(m.rho[j]), m.Density), 2*float64(m.columns.p[j])*float64(m.columns.invRho[j])
		if p.field = m.Gravity; len(m.Pulls) > 0 {
			p.field = p.field.Add(m.Pulls[m.order.sorted[j].id])
		}
		p.sum, p.rate, p.next = 0, 0, p.vel.AddScaled(p.field, m.dt)
		m.feelNeighbours(p, total, lane, 1)
	}
	for lane := 0; len(m.lift) > 0 && lane < len(cluster); lane++ {
		cluster[lane].next = cluster[lane].next.AddScaled(fall, -float64(m.lift[m.order.sorted[first+lane].id]))
	}
	nearWall := m.Container && (!m.open.Contains(box.Min) || !m.open.Contains(box.Max))
	for lane := 0; nearWall && lane < len(cluster); lane++ {
		m.feelWalls(&cluster[lane])
	}
	for i := range m.report.pushes {
		out := &m.report.pushes[i]
		if solid := &m.solids[out.solid]; solid.reach.Overlaps(&box) {
			for lane := range cluster {
				m.meetSolid(&cluster[lane], solid, around, out)
			}
		}
	}
	for lane := range cluster {
		p, j := &cluster[lane], first+lane
		pos := p.pos.AddScaled(p.next, m.dt).Add(p.nudge)
		if m.Container && !m.allowed.Contains(pos) {
			pos = m.stopAtWalls(p, pos)
		}
		rho := float64(m.rho[j]) + float64(m.dt*p.rate)
		rho += float64(m.relax * (p.sum - rho))
		out := &m.work[j]
		out.Pos, out.Vel, out.Rho, out.Rate = Narrow(pos), Narrow(p.next), float32(rho), flush(p.rate)
		m.order.moved[j] = entry{m.keys.key(out.Pos), m.order.sorted[j].id, uint32(j)}
	}
}

func (m *mover) feelNeighbours(p *parcel, total *sums, lane int, sign float64) {
	p.sum, p.rate = p.sum+float64(sign*m.weightScale*float64(total.weight[lane])), p.rate+float64(sign*m.slopeScale*float64(total.rate[lane]))
	pressed := Vec{total.pushX[lane], total.pushY[lane], total.pushZ[lane]}.Wide()
	p.next = p.next.AddScaled(pressed, -sign*m.slopeScale*float64(m.columns.invRho[p.place])*m.dt)
}

// stopAtWalls returns the nearest allowed position, and takes away the speed into any wall met.
func (m *mover) stopAtWalls(p *parcel, pos num.Vec3) num.Vec3 {
	held := pos.Max(m.allowed.Min).Min(m.allowed.Max)
	for axis := range 3 {
		if (held.At(axis)-pos.At(axis))*p.next.At(axis) < 0 {
			p.next = p.next.With(axis, 0)
		}
	}
	return held
}

package fluid

import (
	"errors"
	"math"

	"worldsim/internal/num"
)

const (
	chunkSize = 256  // particles in a chunk of the neighbour pass
	copySize  = 2048 // particles in a chunk of a pass that only copies
	// courant is the share of h that sound may cross in a substep. At 0.6 the water rings.
	courant = 0.4
	// lookAhead is how many substeps ahead the pressure is predicted. It damps sound waves.
	lookAhead = 1.5
	// relaxRate, 1/s, pulls the integrated density towards the summed one. Without it a splash
	// gains volume.
	relaxRate = 20
)

// solver is the working memory of a tick.
type solver struct {
	Settings
	keys  keyMaker
	order ordering
	simd  bool

	home   []Particle // System.Particles
	source []Particle // where the particles are now: home, or work after a substep
	work   []Particle // the result of the last substep, in that substep's order
	// columns and rho are the particles in sorted order, as the neighbour pass reads them.
	columns pairsArgs
	rho     []float32
	slab    []float32 // the memory of both
	lift    []float32 // by id: the share of its weight that warmth takes from a particle

	dt      float64 // of the current substep, s
	solids  []Solid
	nearby  []int32 // the solids that the neighbour pass must consider
	reports []report
	extent  extent
}

// extent bounds some particles.
type extent struct {
	box         num.Box
	speed2, rho float64 // the largest
}

func emptyExtent() extent {
	return extent{box: num.Box{Min: num.Splat(math.Inf(1)), Max: num.Splat(math.Inf(-1))}}
}

func (e *extent) include(o *extent) {
	e.box, e.speed2, e.rho = e.box.Union(o.box), max(e.speed2, o.speed2), max(e.rho, o.rho)
}

func extentOf(particles []Particle) extent {
	low, high := particles[0].Pos, particles[0].Pos
	var speed2, rho float32
	for i := range particles {
		p := &particles[i]
		low = Vec{min(low.X, p.Pos.X), min(low.Y, p.Pos.Y), min(low.Z, p.Pos.Z)}
		high = Vec{max(high.X, p.Pos.X), max(high.Y, p.Pos.Y), max(high.Z, p.Pos.Z)}
		speed2 = max(speed2, float32(p.Vel.X*p.Vel.X)+float32(p.Vel.Y*p.Vel.Y)+float32(p.Vel.Z*p.Vel.Z))
		rho = max(rho, p.Rho)
	}
	return extent{num.Box{Min: low.Wide(), Max: high.Wide()}, float64(speed2), float64(rho)}
}

// report is what one chunk found. Reports are combined in the order of the chunks.
type report struct {
	extent
	pushes []push
}

// Begin readies the particles for substeps or probes. There must be some.
func (s *System) Begin(run *num.Runner, settings *Settings) {
	if s.solver == nil {
		s.solver = &solver{}
	}
	v, n := s.solver, len(s.Particles)
	v.Settings, v.keys, v.simd = *settings, newKeyMaker(settings), run.Pool.SIMD()
	v.home, v.source, v.work = s.Particles, s.Particles, num.Resize(v.work, n)
	v.layOutColumns(n)
	for len(v.reports) < num.Chunks(n, chunkSize) {
		v.reports = append(v.reports, report{pushes: make([]push, 0, 4)})
	}
	v.setPairConstants()
	v.findLift(s.Warmth)
	v.order.reset(n)
	run.Run(num.Chunks(n, copySize), (*keyPass)(v))
	v.collect(num.Chunks(n, copySize))
}

// layOutColumns staggers the columns within a page. Allocated one by one they would all start on
// a page boundary, and a particle's nine values would fight over one set of the cache.
func (v *solver) layOutColumns(n int) {
	const page, stagger = 1024, 112 // float32s
	c := &v.columns
	columns := [...]*[]float32{&c.x, &c.y, &c.z, &c.vx, &c.vy, &c.vz, &c.invRho, &c.p, &v.rho}
	length := num.Chunks(n, page)*page + stagger
	v.slab = num.Resize(v.slab, length*len(columns))
	for i, column := range columns {
		*column = v.slab[i*length:][:n+pairsLanes]
	}
}

type keyPass solver

// RunChunk finds the keys of particles that are at home.
func (v *keyPass) RunChunk(chunk int) {
	first, end := num.ChunkRange(chunk, len(v.home), copySize)
	for i := first; i < end; i++ {
		id := v.order.sorted[i].id
		v.order.moved[i] = entry{v.keys.key(v.home[id].Pos), id, id}
	}
	v.reports[chunk].extent = extentOf(v.home[first:end])
}

func (v *solver) collect(chunks int) {
	v.extent = emptyExtent()
	for i := range chunks {
		v.extent.include(&v.reports[i].extent)
	}
}

// RestingSubstep returns the longest stable substep, s, for water at rest.
func (c *Settings) RestingSubstep() float64 { return c.longestSubstep(0, 0) }

func (c *Settings) longestSubstep(speed, rho float64) float64 {
	compression := max(rho/c.Density, 1)
	// Sound is faster in compressed water, and strong viscosity spreads faster than sound.
	sound := float64(c.SoundSpeed * max(compression*compression*compression, 0.6+float64(0.6*c.Viscosity)))
	return min(courant*c.H/(sound+speed), 0.25*math.Sqrt(c.H/c.Gravity.Len()))
}

// LongestSubstep returns the longest stable substep, s, for the water as it is now among solids.
func (s *System) LongestSubstep(solids []Solid) float64 {
	v := s.solver
	v.solids, v.nearby = solids, v.nearby[:0]
	speed, longest := math.Sqrt(v.extent.speed2), math.Inf(1)
	for i := range solids {
		if solid := &solids[i]; solid.prepare(&v.Settings, &v.extent.box) {
			v.nearby = append(v.nearby, int32(i))
			speed = max(speed, solid.Vel.Len()+float64(solid.Spin.Len()*(solid.Bound-solid.Thickness())))
			longest = min(longest, solid.longestSubstep(&v.Settings))
		}
	}
	return min(longest, v.longestSubstep(speed, v.extent.rho))
}

// Substep advances the water by dt among the solids last given to LongestSubstep, and sets what
// it did to each of them.
func (s *System) Substep(run *num.Runner, dt float64) error {
	v := s.solver
	v.dt = dt
	v.sort(run)
	v.dragSmallSolids()
	chunks := num.Chunks(len(v.home), chunkSize)
	run.Run(chunks, (*neighbourPass)(v))
	v.source = v.work
	v.collect(chunks)
	for i := range chunks {
		for j := range v.reports[i].pushes {
			p := &v.reports[i].pushes[j]
			v.solids[p.solid].receive(p.impulse, p.angularImpulse)
			v.solids[p.solid].wetting.include(&p.wetting)
		}
	}
	for _, i := range v.nearby {
		v.floodGaps(&v.solids[i])
	}
	if e := &v.extent; !e.box.Min.Within(farthest) || !e.box.Max.Within(farthest) || !(e.speed2 <= farthest && e.rho <= farthest) {
		return errors.New("fluid: a particle's position, speed or density is not finite")
	}
	return nil
}

func (v *solver) sort(run *num.Runner) {
	v.order.update()
	run.Run(num.Chunks(len(v.home), copySize), (*gatherPass)(v))
}

type gatherPass solver

// RunChunk copies particles into columns in sorted order, and finds their pressure.
func (v *gatherPass) RunChunk(chunk int) {
	first, end := num.ChunkRange(chunk, len(v.home), copySize)
	entries, c := v.order.sorted[first:end], &v.columns
	n := len(entries)
	x, y, z, vx, vy, vz := c.x[first:][:n], c.y[first:][:n], c.z[first:][:n], c.vx[first:][:n], c.vy[first:][:n], c.vz[first:][:n]
	rho, invRho, pressure := v.rho[first:][:n], c.invRho[first:][:n], c.p[first:][:n]
	rest, invRest, stiffness, ahead := float32(v.Density), 1/v.Density, v.stiffness(), lookAhead*v.dt
	for i := range entries {
		p := &v.source[entries[i].slot]
		x[i], y[i], z[i], vx[i], vy[i], vz[i] = p.Pos.X, p.Pos.Y, p.Pos.Z, p.Vel.X, p.Vel.Y, p.Vel.Z
		rho[i], invRho[i] = p.Rho, 1/max(p.Rho, rest)
		pressure[i] = float32(tait((float64(p.Rho)+float64(ahead*float64(p.Rate)))*invRest, stiffness))
	}
}

// End puts the particles back in the order of their spawning, after at least one substep.
func (s *System) End(run *num.Runner) {
	run.Run(num.Chunks(len(s.Particles), copySize), (*homePass)(s.solver))
}

type homePass solver

// RunChunk sends some particles home.
func (v *homePass) RunChunk(chunk int) {
	first, end := num.ChunkRange(chunk, len(v.home), copySize)
	for i := first; i < end; i++ {
		v.home[v.order.sorted[i].id] = v.work[i]
	}
}

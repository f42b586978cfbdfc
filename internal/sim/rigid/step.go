package rigid

import (
	"fmt"
	"slices"
	"sync/atomic"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// LongestStep is the most time, in s, that one search for contacts may cover.
const LongestStep = 0.02

// solver is the working memory of one step. Nothing that it keeps from the last changes a result.
type solver struct {
	Settings
	run                                   *num.Runner
	job                                   job
	duration                              float64 // s, of the step
	substep, lastSubstep                  float64 // s
	frequency                             float64 // rad/s, of the contact springs
	moving, sleepers, obstacles, gripping bool
	lost                                  atomic.Bool // some body may be out of range

	placed     []collide.Placed // at the start of the step
	movers     []mover          // one per body, then one for the walls and the world
	proxies    []collide.Proxy
	broadphase collide.Broadphase
	joined     []collide.Pair // sorted; these do not collide
	links      []link
	patches    []patch
	bouncy     []*contact

	taken   []uint64 // each mover's colours
	groups  []int32
	colours []span
	slots   []*contact // of each lane of each batch, or nil
	batches []batch
	points  []pointLanes
	pass    pass
	demands []demandFor
	islands []island

	forest *forest // nil until there is a robot
	posed  *Posed  // likewise
	loose  bool    // some body that no robot moves is moving
}

// ShareMemory makes a small system work in another's memory, which the cache then still holds.
// The two must never step at the same time.
func (s *System) ShareMemory(with *System) {
	free := len(s.Bodies)
	for i := range s.Robots {
		free -= len(s.Robots[i].Model.Links) - 1
	}
	if free <= collide.FewProxies { // a larger one gains more from its own list of pairs
		s.solver = with.solver
	}
}

// job is a range of work that threads share.
type job struct {
	system           *System
	first, end, size int
	work             func(s *System, chunk, first, end int)
}

func (j *job) RunChunk(chunk int) {
	first := j.first + chunk*j.size
	j.work(j.system, chunk, first, min(first+j.size, j.end))
}

func (s *System) inChunks(first, end, size int, work func(s *System, chunk, first, end int)) {
	switch v := s.solver; {
	case end-first > size:
		v.job = job{s, first, end, size, work}
		v.run.Run(num.Chunks(end-first, size), &v.job)
	case end > first:
		work(s, 0, first, end)
	}
}

func (s *System) eachBody(work func(s *System, chunk, first, end int)) {
	s.inChunks(0, len(s.Bodies), bodiesPerChunk, work)
}

// touching returns the contacts of robots' links.
func (v *solver) touching() []touch {
	if v.forest == nil {
		return nil
	}
	return v.forest.touches.list
}

func (s *System) workspace() *solver {
	if s.solver == nil {
		s.solver = &solver{}
		k := &s.solver.pass
		k.deepestBias, k.agreed, k.one, k.tiny = everyLane(-fastestPush), everyLane(agreedSpeed), everyLane(1), everyLane(1e-100)
	}
	return s.solver
}

// Begin starts a step of the given duration: it finds the contacts and returns how many
// substeps they need. The caller then takes at least that many, in any lengths that add up to
// the duration, and calls End. Zero means that nothing moves.
func (s *System) Begin(run *num.Runner, settings *Settings, duration float64) (substeps int, err error) {
	v, n := s.workspace(), len(s.Bodies)
	v.Settings, v.run, v.duration, v.substep = *settings, run, duration, duration
	s.wakeDriven()
	v.moving, v.sleepers, v.obstacles = false, false, false
	for i := range s.Bodies {
		b := &s.Bodies[i]
		v.moving, v.sleepers, v.obstacles = v.moving || b.moving(), v.sleepers || b.Island != 0, v.obstacles || b.Motion == Static
	}
	if !v.moving && !v.Tracked {
		v.movers = v.movers[:0]
		return 0, nil
	}
	v.placed, v.proxies, v.movers = num.Resize(v.placed, n), num.Resize(v.proxies, n), num.Resize(v.movers, n+1)
	v.movers[n] = mover{}
	if s.eachBody((*System).loadMovers); !v.moving {
		return 0, nil
	}
	s.loadForces()
	s.listJoined()
	if v.forest == nil && len(s.dofs) > 0 {
		v.forest = &forest{}
	}
	if v.forest != nil {
		v.forest.touches.list = v.forest.touches.list[:0]
	}
	if v.loose = true; len(s.dofs) > 0 {
		s.plant()
		s.findTouches()
		v.loose = slices.ContainsFunc(v.forest.touches.obstacles, func(body int32) bool { return v.movers[body].moving })
	}
	if !v.loose {
		v.batches, v.points, v.links = v.batches[:0], v.points[:0], v.links[:0]
		v.demands = v.demands[:0]
		return s.chooseStiffness(), nil
	}
	if err := s.findContacts(); err != nil || run.Abandoned() {
		v.moving = false
		return 0, err
	}
	s.prepare()
	return s.chooseStiffness(), nil
}

const batchesPerChunk = 32

// prepare lays the contacts out, and starts them and the joints from the last step's forces.
func (s *System) prepare() {
	v := s.solver
	v.colourContacts()
	v.demands = num.Resize(v.demands, num.Chunks(len(v.batches), batchesPerChunk))
	s.inChunks(0, len(v.batches), batchesPerChunk, (*System).fillBatches)
	v.listBouncy()
	v.pass.h = everyLane(v.substep)
	s.sweep((*System).warmBatches)
	s.loadLinks()
	for i := range v.touching() {
		t := &v.forest.touches.list[i]
		t.pushFree(t.grip.AddScaled(t.normal, t.push).Scale(v.substep))
	}
	s.eachBody((*System).guessFromWarmth)
}

// Velocity returns a body's velocity and spin in the middle of a step that is Tracked.
func (s *System) Velocity(body int) (vel, spin num.Vec3) {
	return s.solver.movers[body].vel, s.solver.movers[body].spin
}

// Push gives a body an impulse from the water, ahead of a substep. A sleeper wakes for the next step.
func (s *System) Push(body int, impulse, angularImpulse num.Vec3) {
	if t := s.treeOf(int32(body)); t != nil {
		s.pushLink(t, s.Bodies[body].Link, impulse, angularImpulse)
		return
	}
	m := &s.solver.movers[body]
	m.jolt(impulse.Scale(m.invMass), m.invInertia.apply(angularImpulse))
	m.pushed, m.wet = true, true
}

// Substep advances the bodies by h seconds.
func (s *System) Substep(h float64) {
	v := s.solver
	v.substep, v.lastSubstep = h, v.substep
	soft, hasTrees := springOf(v.frequency, h), len(s.dofs) > 0
	if v.loose {
		v.resolveImpacts(h)
		s.eachBody((*System).kick)
		s.solveJoints(soft)
	}
	if hasTrees {
		s.kickTrees(h)
		s.solveTrees(false)
	}
	s.solveContacts(soft, false)
	if hasTrees {
		s.driftTrees(h)
	}
	if v.loose {
		s.eachBody((*System).drift)
		s.relaxJoints()
	}
	if hasTrees {
		s.solveTrees(true)
		s.countTouches(h / v.duration)
		s.endSubstep(h)
	}
	s.solveContacts(rigidSpring, true)
}

func (s *System) solveContacts(overlap spring, relaxing bool) {
	v := s.solver
	if len(v.batches) == 0 {
		return
	}
	k := &v.pass
	k.h, k.perH, k.eager, k.share = everyLane(v.substep), everyLane(1/v.substep), everyLane(1), lanes{}
	k.biasRate, k.massScale, k.keep = everyLane(overlap.biasRate), everyLane(overlap.massScale), everyLane(1-overlap.leak)
	if v.gripping = relaxing || laneCount*len(v.points) < pilePoints; !relaxing {
		s.sweep((*System).solveBatches)
		return
	}
	k.eager, k.share = lanes{}, everyLane(v.substep/v.duration)
	s.sweep((*System).relaxBatches)
}

// End finishes the step. It fails if a body has left the range of numbers.
func (s *System) End() error {
	v := s.solver
	if v.moving && v.loose {
		s.eachBody((*System).storeMovers)
		for i := 0; v.lost.Load() && i < len(s.Bodies); i++ {
			if !s.Bodies[i].inRange() {
				return outOfRange(i)
			}
		}
		s.rememberLoads()
	}
	if v.moving && len(s.dofs) > 0 {
		if err := s.endTrees(); err != nil {
			return err
		}
	}
	if v.Sleep && len(v.movers) > 0 && (v.loose || v.Tracked) {
		s.updateSleep()
	}
	return nil
}

func outOfRange(body int) error {
	return fmt.Errorf("rigid: the position or speed of body %d is not finite or is beyond %g", body, farthest)
}

func (s *System) storeMovers(_, first, end int) {
	v := s.solver
	for i := first; i < end; i++ {
		if b, m := &s.Bodies[i], &v.movers[i]; m.moving && !m.jointed {
			if s.place(i); m.invMass != 0 {
				s.stopShort(i)
			}
			if b.Vel, b.Spin = m.vel, m.spin; !b.inRange() {
				v.lost.Store(true)
			}
		}
	}
}

package rigid

import (
	"cmp"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/robot"
)

// touches is the contacts that have a robot's moving link on either side. They are found and remembered as
// the others are, and have the same springs, but are solved one by one.
type touches struct {
	patch
	list      []touch
	levers    []robot.Lever // whose Dof counts among those of all the trees
	obstacles []int32       // the bodies that no robot moves
}

// touch is one point. Its forces act on b, and their opposites on a.
type touch struct {
	*contact
	*point
	first, end int32 // its levers
	// free is the side that moves by itself, if any, with its arm and the sign of its force.
	free *mover
	arm  num.Vec3
	sign float64

	mass, tangentMass float64
	coupling          num.Vec3 // the slip that a unit impulse along the normal causes
	u, w              num.Vec3 // the tangents
	uu, uw, ww        float64  // the impulse along them that changes the slip by a unit
	rebound           float64  // m/s that it must part at in this substep
	meanPush          float64
	frequency         float64 // rad/s, of its spring, if that is stiffer than the step's
	spring            spring
}

// widen gives each link a margin for how far the robot's forces and motors may move it in the step, and bounds that hold all of that.
func (s *System) widen(t *tree) {
	v := s.solver
	for i := range t.scratch {
		d, now := &t.Motion.Dofs[i], &t.Dofs[i]
		if t.scratch[i] = float64(t.accel[i] * v.duration * v.duration); d.IsAxis() && d.Range != nil {
			t.scratch[i] = num.Clamp(t.scratch[i], min(d.Range[0]-t.Q[d.Q], 0), max(d.Range[1]-t.Q[d.Q], 0))
		}
		if now.Motor > TorqueMotor {
			t.scratch[i] = 0
		}
	}
	for i := 0; i < len(t.rows) && t.rows[i].kind < couplingRow; i++ {
		r := &t.rows[i]
		if t.aimDrive(r, v.duration); r.kind == motorRow {
			t.scratch[r.index] = float64((r.slowest - t.v[r.index]) * v.duration)
		} else if r.kind == servoRow {
			way := float64(num.Clamp(r.slowest/(float64(r.softness*v.duration)+r.give), r.lower, r.upper) * r.softness * v.duration * v.duration)
			for _, g := range t.Actuators[r.index].Gears {
				t.scratch[g.Dof] += way / g.Ratio
			}
		}
	}
	t.Move(t.scratch)
	farthest := 0.0
	for i := 1; i < len(t.Bodies); i++ {
		body := t.Bodies[i]
		if b, f, m := &s.Bodies[body], &t.Frames[i], &v.movers[body]; m.jointed && !b.Ghost {
			bound, turn := b.Shape.Bound, f.Spin.Len()+float64(b.Spin.Len()*v.duration)
			m.margin = float64(0.05*min(bound, 0.1)) + min(t.Velocity(i, f.Middle).Len()+float64(turn*bound), 4*bound)
			reach := bound + m.margin + float64(b.Vel.Len()*v.duration)
			bounds := &v.proxies[body].Bounds
			bounds.Min, bounds.Max, farthest = b.Pos.Sub(num.Splat(reach)), b.Pos.Add(num.Splat(reach)), max(farthest, b.Pos.Sub(t.Origin).Len()+reach)
		}
	}
	t.bounds = num.BoxAround(t.Origin, num.Splat(farthest))
}

// findTouches wakes the sleepers that a robot may touch.
func (s *System) findTouches() {
	v, f := s.solver, s.solver.forest
	p := &f.touches
	p.obstacles = p.obstacles[:0]
	for i := range s.Bodies {
		if b := &s.Bodies[i]; !b.Jointed() && !b.Ghost {
			p.obstacles = append(p.obstacles, int32(i))
		}
	}
	for i := range f.trees {
		s.widen(&f.trees[i])
	}
	for woke := true; woke; {
		p.contacts, p.points, p.disturbed = p.contacts[:0], p.points[:0], p.disturbed[:0]
		for i := range f.trees {
			s.meetSurroundings(i)
		}
		for _, sleeper := range p.disturbed {
			s.wake(int(sleeper))
		}
		woke = len(p.disturbed) > 0 && !v.run.Abandoned()
		for i := 0; woke && i < len(s.Bodies); i++ {
			s.loadMass(i)
		}
	}
	p.list = p.list[:0]
	for i := range p.contacts {
		c := &p.contacts[i]
		for j := c.first; j < c.first+c.count; j++ {
			p.list = append(p.list, touch{})
			s.openTouch(&p.list[len(p.list)-1], c, &p.points[j])
		}
	}
	s.aimTouches()
}

func (s *System) meetSurroundings(index int) {
	v, f := s.solver, s.solver.forest
	t, p := &f.trees[index], &f.touches
	for _, body := range t.Bodies[1:] {
		if b := &s.Bodies[body]; v.Walls != nil && b.Jointed() && !b.Ghost && !v.Walls.Holds(&v.proxies[body].Bounds) {
			s.meetWalls(&p.patch, body, new(s.loadsOf(int(body), int(body)+1)))
		}
	}
	for _, pair := range t.Pairs {
		first := len(p.contacts)
		s.meetLink(t.Bodies[pair[0]], t.Bodies[pair[1]])
		for i := first; i < len(p.contacts); i++ {
			s.gripWithin(t, pair, &p.contacts[i])
		}
	}
	for _, other := range p.obstacles {
		if int(s.Bodies[other].Robot) != index+1 {
			s.meetTree(t, other)
		}
	}
	for i := range index {
		for k := 1; k < len(f.trees[i].Bodies) && f.trees[i].bounds.Overlaps(&t.bounds); k++ {
			if other := f.trees[i].Bodies[k]; s.Bodies[other].Jointed() {
				s.meetTree(t, other)
			}
		}
	}
}

// gripWithin gives two links of one robot the friction that its file does, unless either's has been changed.
func (s *System) gripWithin(t *tree, pair [2]int32, c *contact) {
	for _, link := range pair {
		if given := t.Links[link].Friction; given != nil && *given != s.Bodies[t.Bodies[link]].Friction {
			return
		}
	}
	if friction, isOwn := t.Grip(pair[0], pair[1]); isOwn {
		c.friction = friction
	}
}

func (s *System) meetTree(t *tree, other int32) {
	for i := 1; i < len(t.Bodies) && t.bounds.Overlaps(&s.solver.proxies[other].Bounds); i++ {
		if s.Bodies[t.Bodies[i]].Jointed() {
			s.meetLink(t.Bodies[i], other)
		}
	}
}

func (s *System) meetLink(link, other int32) {
	v, p := s.solver, &s.solver.forest.touches
	if !v.proxies[link].Bounds.Overlaps(&v.proxies[other].Bounds) {
		return
	}
	if !v.movers[link].jointed {
		link, other = other, link
	}
	a, b, own := min(link, other), max(link, other), &v.placed[link]
	reach := v.movers[link].margin + float64(v.movers[link].vel.Len()*v.duration)
	normal, offset, isOver := v.placed[other].FaceUnder(own, reach)
	if !isOver || s.Bodies[other].Motion != Static {
		s.meetBody(&p.patch, a, b, new(s.loadsOf(int(b), int(b)+1)))
		return
	}
	if normal.Dot(own.Pos)-offset > own.Bound+reach || !s.collides(a, b) {
		return
	}
	if p.manifolds = collide.WallContacts(p.manifolds[:0], normal, offset, own, reach); len(p.manifolds) > 0 {
		for i := 0; link == a && i < len(p.manifolds); i++ {
			p.manifolds[i].Flip()
		}
		s.addContacts(&p.patch, a, b, new(s.loadsOf(int(b), int(b)+1)))
	}
}

func (s *System) openTouch(t *touch, c *contact, p *point) {
	t.contact, t.point = c, p
	t.u, t.w = c.normal.Tangents()
	if first := &s.solver.movers[c.a]; first.moving && s.treeOf(c.a) == nil {
		t.free, t.arm, t.sign = first, p.armA, -1
		s.Bodies[c.a].Still = 0
	} else if second := &s.solver.movers[c.b]; second.moving && s.treeOf(c.b) == nil {
		t.free, t.arm, t.sign = second, p.armB, 1
		s.Bodies[c.b].Still = 0
	}
}

// aimTouches finds how each point answers an impulse in this stride.
func (s *System) aimTouches() {
	p := &s.solver.forest.touches
	p.levers = p.levers[:0]
	for i := range p.list {
		t := &p.list[i]
		t.first = int32(len(p.levers))
		s.addLevers(t, t.a, t.armA, -1)
		s.addLevers(t, t.b, t.armB, 1)
		t.end = int32(len(p.levers))
		var response num.Mat3
		for k := range p.levers[t.first:t.end] {
			y := p.levers[int(t.first)+k].Velocity
			response[0], response[1], response[2] = response[0].AddScaled(y, y.X), response[1].AddScaled(y, y.Y), response[2].AddScaled(y, y.Z)
		}
		for axis := 0; t.free != nil && axis < 3; axis++ {
			impulse := num.Along(axis, 1)
			response[axis] = response[axis].AddScaled(impulse, t.free.invMass).Add(t.free.invInertia.apply(t.arm.Cross(impulse)).Cross(t.arm))
		}
		t.weigh(&response)
	}
}

func (s *System) addLevers(t *touch, body int32, arm num.Vec3, sign float64) {
	owner, p := s.treeOf(body), &s.solver.forest.touches
	if owner == nil {
		return
	}
	link, earlier := int(s.Bodies[body].Link), len(p.levers)
	p.levers = owner.AppendLevers(p.levers, link, owner.Frames[link].Middle.Add(arm), sign)
	kept := earlier
	for k, lever := range p.levers[earlier:] { // two chains of one robot start alike
		lever.Dof += int32(owner.first)
		if twin := int(t.first) + k; twin < earlier && p.levers[twin].Dof == lever.Dof {
			p.levers[twin].Velocity = p.levers[twin].Velocity.Add(lever.Velocity)
			continue
		}
		p.levers[kept] = lever
		kept++
	}
	p.levers = p.levers[:kept]
}

// weigh lends a little softness to each direction, as a robot may not be able to move the point along it at all.
func (t *touch) weigh(response *num.Mat3) {
	lent := float64(1e-4*(response[0].X+response[1].Y+response[2].Z)) + 1e-12
	pressed, alongU := response.Apply(t.normal), response.Apply(t.u)
	along := pressed.Dot(t.normal)
	uu, uw, ww := alongU.Dot(t.u)+lent, alongU.Dot(t.w), response.Apply(t.w).Dot(t.w)+lent
	inverse := 1 / (float64(uu*ww) - float64(uw*uw))
	t.mass, t.coupling, t.tangentMass = 1/(along+lent), pressed.AddScaled(t.normal, -along), 1/(max(uu, ww)+math.Abs(uw))
	t.uu, t.uw, t.ww = ww*inverse, -uw*inverse, uu*inverse
}

func (p *touches) velocity(t *touch, z []float64) (sum num.Vec3) {
	for k := t.first; k < t.end; k++ {
		sum = sum.AddScaled(p.levers[k].Velocity, z[p.levers[k].Dof])
	}
	return sum
}

func (t *touch) freeVelocity() num.Vec3 {
	return t.free.vel.Add(t.free.spin.Cross(t.arm)).Scale(t.sign)
}

func (p *touches) pushTrees(t *touch, z []float64, impulse num.Vec3) {
	for k := t.first; k < t.end; k++ {
		z[p.levers[k].Dof] += p.levers[k].Velocity.Dot(impulse)
	}
}

func (t *touch) pushFree(impulse num.Vec3) {
	if m := t.free; m != nil && m.invMass != 0 {
		m.vel, m.spin = m.vel.AddScaled(impulse, t.sign*m.invMass), m.spin.AddScaled(m.invInertia.apply(t.arm.Cross(impulse)), t.sign)
	}
}

// warm is for the trees alone: a free body repeats by itself what was done to it.
func (p *touches) warm(z []float64, frequency, h float64) {
	for i := range p.list {
		t := &p.list[i]
		if t.gap <= 0 {
			t.spring = springOf(max(frequency, t.frequency), h)
		}
		if t.push > 0 {
			p.pushTrees(t, z, t.grip.AddScaled(t.normal, t.push).Scale(h))
		}
	}
}

// solveTouches is solvePoint for robots. It first tries the friction that would stop the slip outright.
func (s *System) solveTouches(relaxing bool) (change float64) {
	v, f := s.solver, s.solver.forest
	h, perH := v.substep, 1/v.substep
	for i := range f.touches.list {
		t := &f.touches.list[inTurn(i, len(f.touches.list), relaxing)]
		if relaxing && t.push == 0 && t.gap > 0 {
			continue
		}
		velocity := f.touches.velocity(t, f.z)
		if t.free != nil {
			velocity = velocity.Add(t.freeVelocity())
		}
		apart, gain := velocity.Dot(t.normal), float64(t.mass*perH)
		if t.restitution > 0 && t.push == 0 && !relaxing {
			t.foreseeBounce(apart, v)
		}
		var push float64
		switch {
		case t.rebound > 0:
			push = t.push - float64(gain*(apart-t.rebound))
		case t.gap > 0:
			push = t.push - float64(gain*(apart+float64(t.gap*perH)))
		case relaxing:
			push = t.push - float64(gain*apart)
		default:
			soft := &t.spring
			push = float64(t.push*(1-soft.leak)) - float64(gain*soft.massScale*(apart+max(float64(t.gap*soft.biasRate), -fastestPush)))
		}
		if push <= 0 && t.push == 0 {
			continue
		}
		pressed := float64((max(push, 0) - t.push) * h)
		t.push = max(push, 0)
		slip := velocity.AddScaled(t.normal, -apart).AddScaled(t.coupling, pressed)
		slipU, slipW, most := slip.Dot(t.u), slip.Dot(t.w), float64(t.friction*t.push)
		grip := t.grip.AddScaled(t.u, -perH*(float64(t.uu*slipU)+float64(t.uw*slipW))).AddScaled(t.w, -perH*(float64(t.uw*slipU)+float64(t.ww*slipW)))
		if grip.Len2() > most*most {
			grip = t.grip.AddScaled(slip, -t.tangentMass*perH)
			grip = grip.Scale(min(most/(grip.Len()+1e-100), 1))
		}
		rubbed := grip.Sub(t.grip).Scale(h)
		impulse := rubbed.AddScaled(t.normal, pressed)
		f.touches.pushTrees(t, f.z, impulse)
		t.pushFree(impulse)
		t.grip, change = grip, max(change, math.Abs(pressed)/t.mass)
	}
	return change
}

// foreseeBounce drops a rebound that gravity would end within two steps, as strike does.
func (t *touch) foreseeBounce(apart float64, v *solver) {
	if rebound := float64(-apart * t.restitution); t.gap+float64(apart*v.substep) < 0 && rebound > slowestBounce+float64(v.Gravity.Len()*v.duration) {
		t.rebound = rebound
	}
}

func (s *System) markHeld() {
	for i := range s.solver.touching() {
		if t := &s.solver.forest.touches.list[i]; t.push > 0 {
			for _, body := range [2]int32{t.a, t.b} {
				if owner := s.treeOf(body); owner != nil {
					owner.isHeld = true
				}
			}
		}
	}
}

func (s *System) followTouches(h float64) {
	f := s.solver.forest
	for i := range f.touches.list {
		t := &f.touches.list[i]
		if t.gap += f.touches.velocity(t, f.step).Dot(t.normal); t.free != nil {
			t.gap += float64(t.freeVelocity().Dot(t.normal) * h)
		}
	}
}

// countTouches follows the relaxing.
func (s *System) countTouches(share float64) {
	for i := range s.solver.touching() {
		t := &s.solver.forest.touches.list[i]
		t.meanPush, t.rebound = t.meanPush+float64(t.push*share), 0
	}
}

// touchDemand returns the ω² that the robots' contacts need of the step, and what they press on free bodies with.
// A contact with what cannot move is swept until it settles, so it may be much stiffer than the others, and is always made
// stiff enough for the robot's whole weight.
func (s *System) touchDemand() (demand, pressing float64) {
	const stiffer = 4 // in frequency
	v := s.solver
	for list := v.touching(); len(list) > 0; list = list[list[0].count:] {
		var force, mass float64
		for i := range list[:list[0].count] {
			force, mass = force+list[i].push, mass+list[i].mass
		}
		first, second, give := s.treeOf(list[0].a), s.treeOf(list[0].b), 1/(mass*max(list[0].sag, mostSag/2))
		if list[0].free != nil {
			pressing += force
		}
		if list[0].free != nil || first != nil && second != nil {
			demand = max(demand, force*give)
			continue
		}
		own := cmp.Or(first, second).mass * v.Gravity.Len() * give
		for i := range list[:list[0].count] {
			list[i].frequency = math.Sqrt(own)
		}
		if force > 0 {
			demand = max(demand, own/(stiffer*stiffer))
		}
	}
	return demand, pressing
}

// rememberTouches replaces the loads that have a moving link on either side.
func (s *System) rememberTouches() {
	s.loads = slices.DeleteFunc(s.loads, func(l load) bool { return s.treeOf(l.Body) != nil || s.treeOf(l.Other) != nil })
	for i := range s.solver.touching() {
		if t := &s.solver.forest.touches.list[i]; t.meanPush > 0 {
			a, b := t.pair.Split()
			s.loads = append(s.loads, load{a, b, t.armB, t.normal, t.push, t.grip, t.meanPush})
		}
	}
	slices.SortStableFunc(s.loads, func(a, b load) int { return cmp.Compare(a.pair(), b.pair()) })
}

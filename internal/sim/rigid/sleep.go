package rigid

import (
	"worldsim/internal/num"
)

// An island sleeps once no point of it has moved faster than stillSpeed, m/s, for sleepAfter seconds.
const (
	stillSpeed = 0.001
	sleepAfter = 0.5
)

// island is a node of the union-find forest over bodies in contact.
type island struct {
	parent   int32
	restless bool // some body of it has not been still for long
	grounded bool // something that does not move holds it up
	label    int32
}

// WakeAll wakes every body.
func (s *System) WakeAll() {
	for i := range s.Bodies {
		s.Bodies[i].Island, s.Bodies[i].Still = 0, 0
	}
}

// wake wakes a body and all that fell asleep with it.
func (s *System) wake(body int) {
	s.Bodies[body].Still = 0
	label := s.Bodies[body].Island
	if label == 0 {
		return
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Island == label {
			b.Island, b.Still = 0, 0
		}
	}
}

// wakeDriven wakes the bodies that are under a force, or joined to one that moves.
func (s *System) wakeDriven() {
	for i := range s.Forces {
		s.wake(int(s.Forces[i].Body))
	}
	for i := range s.Joints {
		if j := &s.Joints[i]; j.Parent >= 0 && s.Bodies[j.Parent].moving() != s.Bodies[j.Child].moving() {
			for _, end := range [2]int32{j.Parent, j.Child} {
				if s.Bodies[end].Island != 0 {
					s.wake(int(end))
				}
			}
		}
	}
}

// wakeDisturbed wakes the sleepers that a moving body may touch in this step, and reports whether there were any.
func (s *System) wakeDisturbed() (woke bool) {
	for i := range s.solver.patches {
		for _, sleeper := range s.solver.patches[i].disturbed {
			s.wake(int(sleeper))
			woke = true
		}
	}
	for i := 0; woke && i < len(s.Bodies); i++ {
		s.loadMass(i)
	}
	return woke && !s.solver.run.Abandoned()
}

func (v *solver) root(body int32) *island {
	for v.islands[body].parent != body {
		v.islands[body].parent = v.islands[v.islands[body].parent].parent
		body = v.islands[body].parent
	}
	return &v.islands[body]
}

// updateSleep puts still, grounded islands to sleep. A body adrift never sleeps, however slow,
// and neither does one in water or under a force.
func (s *System) updateSleep() {
	v := s.solver
	drowsy, label := false, int32(0)
	for i := range s.Bodies {
		b := &s.Bodies[i]
		switch {
		case b.Motion != Dynamic:
		case v.movers[i].wet:
			s.wake(i)
		case b.Island != 0:
			label = max(label, b.Island)
		case v.movers[i].invMass != 0 && b.Vel.Len()+float64(b.Spin.Len()*b.Shape.Bound) < stillSpeed:
			b.Still = min(b.Still+v.duration, sleepAfter)
			drowsy = drowsy || b.Still == sleepAfter
		default:
			b.Still = 0
		}
	}
	if !drowsy || !v.moving || !v.loose {
		return
	}
	s.findIslands()
	for i := range s.Bodies {
		if b, root := &s.Bodies[i], v.root(int32(i)); b.awake() && root.grounded && !root.restless {
			if root.label == 0 {
				label = label%(1<<30) + 1 // two islands that share a label merely wake together
				root.label = label
			}
			b.Island, b.Vel, b.Spin = root.label, num.Vec3{}, num.Vec3{}
		}
	}
}

func (s *System) findIslands() {
	v := s.solver
	v.islands = num.Resize(v.islands, len(s.Bodies))
	for i := range v.islands {
		v.islands[i] = island{parent: int32(i)}
	}
	join := func(a, b int32, holds bool) {
		switch movesA, movesB := v.movers[a].invMass != 0, v.movers[b].invMass != 0; {
		case movesA && movesB:
			first, second := v.root(a), v.root(b)
			first.grounded, second.parent = first.grounded || second.grounded, first.parent
		case holds && movesA:
			v.root(a).grounded = true
		case holds && movesB:
			v.root(b).grounded = true
		}
	}
	for _, c := range v.slots {
		if c != nil {
			join(c.a, c.b, v.isLoaded(c))
		}
	}
	for i := range v.links { // with no gravity, a joint holds nothing up
		join(v.links[i].parent, v.links[i].child, v.Gravity != num.Vec3{})
	}
	for i := range s.Bodies {
		if s.Bodies[i].Still < sleepAfter {
			v.root(int32(i)).restless = true
		}
	}
}

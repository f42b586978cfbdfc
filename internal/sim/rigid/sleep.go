package rigid

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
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

// wakeTouched wakes the sleepers that a moving body may touch in this step.
func (s *System) wakeTouched() {
	v := s.solver
	var manifold collide.Manifold
	woke := false
	for _, pair := range v.pairs {
		other, sleeper := pair.Split()
		if other < 0 {
			continue
		}
		if s.Bodies[sleeper].Island == 0 {
			other, sleeper = sleeper, other
		}
		if s.Bodies[sleeper].Island == 0 || !s.Bodies[other].moving() {
			continue
		}
		if v.manifold(&manifold, pair); manifold.Count > 0 {
			s.wake(int(sleeper))
			woke = true
		}
	}
	for i := 0; woke && i < len(s.Bodies); i++ {
		s.loadMass(i)
	}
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
	if !drowsy {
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
	for i := range v.contacts {
		if c := &v.contacts[i]; c.a.invMass != 0 && c.b.invMass != 0 {
			a, b := c.pair.Split()
			v.root(b).parent = v.root(a).parent
		}
	}
	for i := range v.contacts {
		switch c := &v.contacts[i]; {
		case !c.loaded:
		case c.a.invMass == 0:
			_, b := c.pair.Split()
			v.root(b).grounded = true
		case c.b.invMass == 0:
			a, _ := c.pair.Split()
			v.root(a).grounded = true
		}
	}
	for i := range s.Bodies {
		if s.Bodies[i].Still < sleepAfter {
			v.root(int32(i)).restless = true
		}
	}
}

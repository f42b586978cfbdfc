package robot

import (
	"math"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/num"
)

// Goal is where a point of a link should be, and perhaps how the link should be turned.
type Goal struct {
	Link     int
	Point    num.Vec3 // in the link's frame
	Position num.Vec3
	Rot      *num.Quat
}

// Reach is the nearest that a robot came to a goal.
type Reach struct {
	Q               []float64
	Distance, Angle float64 // m and rad short
}

// leverArm, m, weighs a miss of angle against one of distance.
const leverArm = 0.3

func (r *Reach) miss() float64 { return r.Distance + float64(leverArm*r.Angle) }

// span returns the positions that a search should try for a hinge or a slide.
func (d *Dof) span() (low, high float64) {
	reach := map[bool]float64{true: math.Pi, false: 1}[d.Kind == blueprint.Hinge]
	if d.Range == nil || d.Range[1]-d.Range[0] > 1e3 {
		bounds := Bounds(d.Range)
		return num.Clamp(d.Ref-reach, bounds[0], bounds[1]), num.Clamp(d.Ref+reach, bounds[0], bounds[1])
	}
	return d.Range[0], d.Range[1]
}

// Settle brings positions within the joints' ranges and couplings.
func (m *Model) Settle(q []float64) {
	for i := range m.Dofs {
		if d := &m.Dofs[i]; d.IsAxis() && d.Range != nil {
			q[d.Q] = num.Clamp(q[d.Q], d.Range[0], d.Range[1])
		}
	}
	for i := range m.Couplings {
		q[m.Dofs[m.Couplings[i].Follower].Q], _ = m.Follow(&m.Couplings[i], q)
	}
}

// scatter gives some dofs positions at random.
func (m *Model) scatter(q []float64, dofs []int32, rng *num.RNG) {
	for _, dof := range dofs {
		if d := &m.Dofs[dof]; d.IsAxis() {
			q[d.Q] = rng.Uniform(d.span())
		}
	}
	m.Settle(q)
}

// Reach solves inverse kinematics by Levenberg and Marquardt's method, from a start and then from seeded
// ones, until it is within some metres and radians. It moves no free joint, and takes no notice of collisions.
func (m *Motion) Reach(goal Goal, start []float64, tolerance float64, seed uint64) Reach {
	const restarts = 40
	rng, q := num.NewRNG(seed), slices.Clone(start)
	m.Settle(q)
	best := m.descend(goal, q, tolerance)
	for i := 0; i < restarts && max(best.Distance, best.Angle) > tolerance; i++ {
		q = slices.Clone(start)
		m.scatter(q, m.ChainOf(goal.Link), &rng)
		if other := m.descend(goal, q, tolerance); other.miss() < best.miss()-1e-9 {
			best = other
		}
	}
	return best
}

// shortfall places the robot, and returns the shift and the weighted turn that would reach the goal.
func (m *Motion) shortfall(goal Goal, q []float64) (r Reach, rest Twist) {
	m.Place(num.Unmoved(), q)
	f := &m.Frames[goal.Link]
	rest.Drift = goal.Position.Sub(f.Apply(goal.Point))
	if goal.Rot != nil {
		rest.Spin, r.Angle = goal.Rot.Times(f.Rot.Inverse()).Angle()
		rest.Spin = rest.Spin.Scale(leverArm * r.Angle)
	}
	r.Q, r.Distance = q, rest.Drift.Len()
	return r, rest
}

func (t *Twist) dot(o *Twist) float64 { return t.Spin.Dot(o.Spin) + t.Drift.Dot(o.Drift) }

func (t *Twist) add(o *Twist, scale float64) {
	t.Spin, t.Drift = t.Spin.AddScaled(o.Spin, scale), t.Drift.AddScaled(o.Drift, scale)
}

func (m *Motion) descend(goal Goal, q []float64, tolerance float64) Reach {
	const iterations = 100
	best, rest := m.shortfall(goal, q)
	columns, damping := m.columns(goal, q, &rest), 1e-2
	for i := 0; i < iterations && damping < 1e4 && max(best.Distance, best.Angle) > tolerance/10; i++ {
		next := slices.Clone(best.Q)
		m.Advance(next, dampedStep(columns, rest, damping), 1)
		m.Settle(next)
		if tried, left := m.shortfall(goal, next); left.dot(&left) < rest.dot(&rest) {
			best, rest, damping = tried, left, max(damping/4, 1e-10)
			columns = m.columns(goal, next, &rest)
		} else {
			damping *= 8
		}
	}
	return best
}

// columns returns the Jacobian. A follower's goes to its leader, and a joint that would push into its limit has none.
func (m *Motion) columns(goal Goal, q []float64, rest *Twist) []Twist {
	columns, arm := make([]Twist, len(m.Dofs)), m.Frames[goal.Link].Apply(goal.Point).Sub(m.Origin)
	for _, dof := range m.ChainOf(goal.Link) {
		if m.Dofs[dof].Kind == blueprint.Free {
			continue
		}
		if columns[dof].Drift = m.Axes[dof].At(arm); goal.Rot != nil {
			columns[dof].Spin = m.Axes[dof].Spin.Scale(leverArm)
		}
	}
	for i := range m.Couplings {
		c := &m.Couplings[i]
		if _, slope := m.Follow(c, q); c.Leader >= 0 {
			columns[c.Leader].add(&columns[c.Follower], slope)
		}
		columns[c.Follower] = Twist{}
	}
	for i := range m.Dofs {
		if d, pull := &m.Dofs[i], columns[i].dot(rest); d.IsAxis() && d.Range != nil && (pull < 0 && q[d.Q] <= d.Range[0] || pull > 0 && q[d.Q] >= d.Range[1]) {
			columns[i] = Twist{}
		}
	}
	return columns
}

// dampedStep returns Jᵀ·y for (J·Jᵀ + damping)·y = rest, by conjugate gradients, which need six rounds.
func dampedStep(columns []Twist, rest Twist, damping float64) []float64 {
	var y Twist
	direction, size := rest, rest.dot(&rest)
	for round := 0; round < 8 && size > 1e-30; round++ {
		var product Twist
		for i := range columns {
			product.add(&columns[i], columns[i].dot(&direction))
		}
		product.add(&direction, damping)
		share := size / direction.dot(&product)
		y.add(&direction, share)
		rest.add(&product, -share)
		next := rest
		next.add(&direction, rest.dot(&rest)/size)
		direction, size = next, rest.dot(&rest)
	}
	step := make([]float64, len(columns))
	for i := range columns {
		step[i] = columns[i].dot(&y)
	}
	return step
}

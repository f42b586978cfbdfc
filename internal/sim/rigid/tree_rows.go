package rigid

import (
	"math"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/num"
	"worldsim/internal/sim/robot"
)

const (
	// A joint that is past its limit is brought back at returnRate, 1/s, and at most fastestReturn, rad/s or m/s.
	returnRate, fastestReturn = 50.0, 10.0
)

type rowKind uint8

const (
	servoRow rowKind = iota
	motorRow
	frictionRow
	couplingRow
	limitRow
)

// row is one force along a sum of a robot's velocities. It is the least, within its bounds, that brings
// that speed to between slowest and fastest, or as near as its give lets it:
//
//	speed + give·force = the nearest of those speeds
type row struct {
	kind             rowKind
	index            int32 // of its dof, or of its actuator
	first, end       int32 // its terms
	force            *float64
	softness         float64 // the speed that a unit impulse gives
	position         float64
	lower, upper     float64 // of a limit's position, and otherwise of its force
	slowest, fastest float64
	give             float64
	isIdle           bool
}

// term is a row's share of one white velocity.
type term struct {
	dof   int32
	share float64
}

// addRow whitens some gears. Each dof has one term, however many of their chains it is in.
func (t *tree) addRow(r row, gears ...robot.Gear) {
	r.first = int32(len(t.terms))
	for _, g := range gears {
		chain := t.Motion.Dofs[g.Dof].Chain
		forces := t.scratch[:len(chain)]
		clear(forces)
		forces[len(chain)-1] = g.Ratio
		t.WhitenChain(chain, forces)
		earlier := t.terms[r.first:]
		for k, dof := range chain {
			if at := slices.IndexFunc(earlier, func(each term) bool { return each.dof == dof }); at >= 0 {
				t.terms[int(r.first)+at].share += forces[k]
			} else {
				t.terms = append(t.terms, term{dof, forces[k]})
			}
		}
	}
	for _, each := range t.terms[r.first:] {
		r.softness += float64(each.share * each.share)
	}
	if r.end = int32(len(t.terms)); r.softness > 0 {
		t.rows = append(t.rows, r)
	}
}

func (t *tree) listRows(stride float64) {
	t.rows, t.terms = t.rows[:0], t.terms[:0]
	for i := range t.Actuators {
		if a := &t.Actuators[i]; a.IsServo() && t.isOn(a) {
			t.addRow(row{kind: servoRow, index: int32(i), force: &t.Controls[i].Force, position: t.Length(a.Gears, t.Q), lower: a.Force[0], upper: a.Force[1]}, a.Gears...)
		}
	}
	for i := range t.v {
		d, now, alone := &t.Motion.Dofs[i], &t.Dofs[i], robot.Gear{Dof: int32(i), Ratio: 1}
		if now.Motor > TorqueMotor && d.IsAxis() {
			t.addRow(row{kind: motorRow, index: int32(i), force: &now.MotorForce, position: t.Q[d.Q], lower: -d.Strength, upper: d.Strength}, alone)
		}
		if d.Friction > 0 {
			t.addRow(row{kind: frictionRow, force: &now.FrictionForce, lower: -d.Friction, upper: d.Friction}, alone)
		}
	}
	for i := range t.Couplings {
		c := &t.Couplings[i]
		wanted, slope := t.Follow(c, t.Q)
		r := row{kind: couplingRow, force: &t.Dofs[c.Follower].CouplingForce, position: t.Q[t.Motion.Dofs[c.Follower].Q] - wanted, lower: -Unlimited, upper: Unlimited}
		gears := [2]robot.Gear{{Dof: c.Follower, Ratio: 1}, {Dof: c.Leader, Ratio: -slope}}
		t.addRow(r, gears[:min(c.Leader+2, 2)]...)
	}
	isDriven := len(t.rows) > 0
	for i := range t.Joints {
		if j := &t.Joints[i]; j.Range != nil {
			t.addLimit(j, stride, isDriven)
		}
	}
}

// addLimit passes over one that is far off, unless a row may move the joint in a way that cannot be foreseen.
func (t *tree) addLimit(j *robot.Joint, stride float64, isDriven bool) {
	r := row{kind: limitRow, force: &t.Dofs[j.Dof].LimitForce, position: t.Q[j.Q], lower: j.Range[0], upper: j.Range[1]}
	dof := int32(j.Dof)
	switch j.Kind {
	case blueprint.Free:
	case blueprint.Ball:
		axis, angle := robot.QuatAt(t.Q, int32(j.Q)).Angle()
		r.position, r.lower = angle, -Unlimited
		t.addRow(r, robot.Gear{Dof: dof, Ratio: axis.X}, robot.Gear{Dof: dof + 1, Ratio: axis.Y}, robot.Gear{Dof: dof + 2, Ratio: axis.Z})
	default:
		const blow = 5 // rad/s or m/s that a contact may add
		way, spare := float64((t.v[dof]+float64(t.accel[dof]*stride))*stride), float64(blow*stride)
		if isDriven || r.position+min(way, 0)-spare < r.lower || r.position+max(way, 0)+spare > r.upper {
			t.addRow(r, robot.Gear{Dof: dof, Ratio: 1})
		} else {
			*r.force = 0
		}
	}
}

func (t *tree) warmRows(z []float64, h float64) {
	for i := range t.rows {
		if r := &t.rows[i]; *r.force != 0 {
			t.pushRow(r, z, *r.force*h)
		}
	}
}

func (t *tree) pushRow(r *row, z []float64, impulse float64) {
	for _, each := range t.terms[r.first:r.end] {
		z[each.dof] += float64(each.share * impulse)
	}
}

func (t *tree) along(r *row, z []float64) (sum float64) {
	for _, each := range t.terms[r.first:r.end] {
		sum += float64(each.share * z[each.dof])
	}
	return sum
}

func (t *tree) followRows(step []float64) {
	for i := range t.rows {
		t.rows[i].position += t.along(&t.rows[i], step)
	}
}

// closing returns the speed that ends some way past a limit, which relaxing takes away again.
func closing(way, h float64, relaxing bool) float64 {
	if relaxing {
		return 0
	}
	return num.Clamp(way*min(returnRate, 0.5/h), -fastestReturn, fastestReturn)
}

// aimRows sets each one's speeds. Relaxing keeps those of the drives.
func (t *tree) aimRows(h float64, relaxing bool) {
	perH := 1 / h
	for i := range t.rows {
		switch r := &t.rows[i]; {
		case r.kind == limitRow:
			r.slowest, r.fastest, r.isIdle = (r.lower-r.position)*perH, (r.upper-r.position)*perH, relaxing && *r.force == 0
			if r.slowest > 0 {
				r.slowest = closing(r.lower-r.position, h, relaxing)
			} else if r.fastest < 0 {
				r.fastest = closing(r.upper-r.position, h, relaxing)
			}
		case r.kind == couplingRow:
			r.slowest = closing(-r.position, h, relaxing)
			r.fastest = r.slowest
		case !relaxing:
			t.aimDrive(r, h)
		}
	}
}

func (t *tree) aimDrive(r *row, h float64) {
	switch r.kind {
	case servoRow: // implicitly: its force is that of the length and the rate at the end of the substep
		a := &t.Actuators[r.index]
		r.give = 1 / max(-float64(a.Bias[1]*h)-a.Bias[2], 1e-12)
		r.slowest = float64(r.give * (a.Drive(t.Controls[r.index].Value) + float64(a.Bias[1]*r.position)))
	case motorRow:
		r.slowest = t.motorSpeed(r, h)
	}
	r.fastest = r.slowest
}

// motorSpeed is no faster than the motor can brake, and does not drive into a limit.
func (t *tree) motorSpeed(r *row, h float64) float64 {
	d, now := &t.Motion.Dofs[r.index], &t.Dofs[r.index]
	wanted, bounds := now.Target, robot.Bounds(d.Range)
	if miss := now.Target - r.position; now.Motor == PositionMotor {
		wanted = math.Copysign(min(servoRate*math.Abs(miss), math.Sqrt(d.Strength/d.Inertia*math.Abs(miss)/2)), miss)
	}
	if d.Speed > 0 {
		wanted = num.Clamp(wanted, -d.Speed, d.Speed)
	}
	return num.Clamp(wanted, min((bounds[0]-r.position)/h, 0), max((bounds[1]-r.position)/h, 0))
}

// solveRows returns the largest change of speed, as solveTouches does.
func (t *tree) solveRows(z []float64, h float64, isBack bool) (most float64) {
	for i := range t.rows {
		r := &t.rows[inTurn(i, len(t.rows), isBack)]
		if r.isIdle {
			continue
		}
		perForce := float64(r.softness * h)
		unforced := t.along(r, z) - float64(perForce**r.force)
		force := 0.0
		if unforced < r.slowest {
			force = (r.slowest - unforced) / (perForce + r.give)
		} else if unforced > r.fastest {
			force = (r.fastest - unforced) / (perForce + r.give)
		}
		if r.kind != limitRow {
			force = num.Clamp(force, r.lower, r.upper)
		}
		if change := force - *r.force; change != 0 {
			t.pushRow(r, z, change*h)
			if *r.force = force; math.Abs(change)*perForce > most {
				most = math.Abs(change) * perForce
			}
		}
	}
	return most
}

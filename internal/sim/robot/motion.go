package robot

import (
	"math"
	"slices"

	"worldsim/internal/num"
)

// Twist is a spatial velocity: a spin, and the velocity that it gives the point at the Origin of a Motion.
type Twist struct{ Spin, Drift num.Vec3 }

// At returns the velocity of a point, which is given from the Origin.
func (t *Twist) At(point num.Vec3) num.Vec3 { return t.Drift.Add(t.Spin.Cross(point)) }

// Frame is where a link is.
type Frame struct {
	num.Pose
	Mat    num.Mat3
	Middle num.Vec3 // its centre of mass
	Twist           // after Move
}

// Motion is the memory in which a model's mechanics are worked out. Each method needs those before it:
// Reset, Place, and then Move, or Weigh and Factor.
type Motion struct {
	*Model
	Masses []float64 // of the links. Each one's inertia is in proportion
	Origin num.Vec3  // near the robot, so that sums about it lose no precision
	Frames []Frame
	Axes   []Twist // what each dof gives at a unit of speed

	Pushes []Push    // for Weigh
	Bias   []float64 // from Weigh: the forces that would keep every velocity as it is
	lumps  []lump
	placed []float64  // the mount and the positions that the Frames are of
	turns  []num.Quat // of the hinges
	matrix []float64  // for each dof, its entries with those of its Chain
	scales []float64  // 1/√D of the factors
}

// Reset readies the memory for a model, with the masses of its file.
func (m *Motion) Reset(model *Model) {
	if links, dofs := len(model.Links), len(model.Dofs); m.Model != model {
		m.Model, m.Masses, m.Frames, m.lumps = model, num.Resize(m.Masses, links), num.Resize(m.Frames, links), num.Resize(m.lumps, links)
		m.Axes, m.Bias, m.scales, m.matrix = num.Resize(m.Axes, dofs), num.Resize(m.Bias, dofs), num.Resize(m.scales, dofs), num.Resize(m.matrix, model.entries)
		m.turns, m.placed = num.Resize(m.turns, dofs), m.placed[:0]
	}
	for i := range model.Links {
		m.Masses[i] = model.Links[i].Weight
	}
	m.Pushes = m.Pushes[:0]
}

func vectorAt(list []float64, at int32) num.Vec3 { return num.V(list[at], list[at+1], list[at+2]) }

// QuatAt reads w, x, y and z.
func QuatAt(q []float64, at int32) num.Quat {
	return num.Quat{W: q[at], X: q[at+1], Y: q[at+2], Z: q[at+3]}
}

// PutQuat undoes QuatAt.
func PutQuat(q []float64, at int32, rot num.Quat) {
	q[at], q[at+1], q[at+2], q[at+3] = rot.W, rot.X, rot.Y, rot.Z
}

// Place finds the frames and the axes for some positions.
func (m *Motion) Place(mount num.Pose, q []float64) {
	if m.isPlacedAt(mount, q) { // a step often starts where the last one ended
		return
	}
	if m.Origin = mount.Pos; m.shift >= 0 {
		m.Origin = mount.Apply(vectorAt(q, int32(m.shift)))
	}
	for i := range m.moves { // first, so that the processor can overlap them
		if j := &m.moves[i]; j.kind == hinge {
			m.turns[j.dof] = num.About(j.axis, q[j.q]-j.Ref)
		}
	}
	root := &m.Frames[0]
	root.Pos, root.Rot, root.Middle = mount.Pos, mount.Rot, mount.Pos
	root.Mat.SetRotation(mount.Rot)
	for i := 1; i < len(m.Links); i++ {
		l, f := &m.Links[i], &m.Frames[i]
		parent := &m.Frames[l.Parent]
		at := l.offset.Pos // Mat3.Apply is too long to be inlined
		f.Pos = parent.Pos.AddScaled(parent.Mat[0], at.X).AddScaled(parent.Mat[1], at.Y).AddScaled(parent.Mat[2], at.Z)
		if f.Rot = parent.Rot; l.isTurned {
			f.Rot = f.Rot.Times(l.offset.Rot)
		}
		for k := l.first; k < l.end; k++ {
			m.take(&m.moves[k], f, q)
		}
		f.Mat.SetRotation(f.Rot)
		f.Middle = f.Pos.AddScaled(f.Mat[0], l.Middle.X).AddScaled(f.Mat[1], l.Middle.Y).AddScaled(f.Mat[2], l.Middle.Z)
	}
}

// isPlacedAt also notes the place for the next time. It compares bits, so that no result depends on its answer.
func (m *Motion) isPlacedAt(mount num.Pose, q []float64) bool {
	pose := [...]float64{mount.Pos.X, mount.Pos.Y, mount.Pos.Z, mount.Rot.X, mount.Rot.Y, mount.Rot.Z, mount.Rot.W}
	same := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	if len(m.placed) > 0 && slices.EqualFunc(m.placed[len(pose):], q, same) && slices.EqualFunc(m.placed[:len(pose)], pose[:], same) {
		return true
	}
	m.placed = append(append(m.placed[:0], pose[:]...), q...)
	return false
}

func (m *Motion) take(j *move, f *Frame, q []float64) {
	anchor := f.Pos
	if j.isOffset {
		anchor = f.Apply(j.Pos)
	}
	switch arm := anchor.Sub(m.Origin); j.kind {
	case hinge:
		axis := f.Rot.Apply(j.axis)
		m.Axes[j.dof].Spin, m.Axes[j.dof].Drift = axis, arm.Cross(axis)
		f.Rot = f.Rot.Times(m.turns[j.dof])
	case swivel:
		f.Rot = f.Rot.Times(QuatAt(q, j.q))
		f.Mat.SetRotation(f.Rot)
		for k := range 3 {
			m.Axes[int(j.dof)+k].Spin, m.Axes[int(j.dof)+k].Drift = f.Mat[k], arm.Cross(f.Mat[k])
		}
	case slide:
		axis := f.Rot.Apply(j.axis)
		m.Axes[j.dof].Spin, m.Axes[j.dof].Drift, f.Pos = num.Vec3{}, axis, f.Pos.AddScaled(axis, q[j.q]-j.Ref)
		return
	case shift:
		f.Mat.SetRotation(f.Rot)
		for k := range 3 {
			m.Axes[int(j.dof)+k].Spin, m.Axes[int(j.dof)+k].Drift, f.Pos = num.Vec3{}, f.Mat[k], f.Pos.AddScaled(f.Mat[k], q[int(j.q)+k])
		}
		return
	}
	if j.isOffset {
		f.Pos = anchor.Sub(f.Rot.Apply(j.Pos))
	}
}

// Move finds each frame's twist for some velocities.
func (m *Motion) Move(v []float64) {
	next := int32(0) // dofs come in the order of their links
	for i := 1; i < len(m.Links); i++ {
		l := &m.Links[i]
		spin, drift := m.Frames[l.Parent].Spin, m.Frames[l.Parent].Drift
		for ; next <= l.Dof; next++ {
			spin, drift = spin.AddScaled(m.Axes[next].Spin, v[next]), drift.AddScaled(m.Axes[next].Drift, v[next])
		}
		m.Frames[i].Spin, m.Frames[i].Drift = spin, drift
	}
}

// Velocity returns that of a point which moves with a link.
func (m *Motion) Velocity(link int, point num.Vec3) num.Vec3 {
	return m.Frames[link].At(point.Sub(m.Origin))
}

// ChainOf returns the dofs that move a link.
func (m *Model) ChainOf(link int) []int32 {
	if dof := m.Links[link].Dof; dof >= 0 {
		return m.Dofs[dof].Chain
	}
	return nil
}

// Advance moves positions by some multiple of velocities.
func (m *Model) Advance(q, v []float64, time float64) {
	for i := range m.moves {
		switch j := &m.moves[i]; j.kind {
		case swivel:
			rot, turn := QuatAt(q, j.q), vectorAt(v, j.dof).Scale(time)
			if axis, angle := turn.Direction(num.Vec3{}); angle > 0.1 {
				PutQuat(q, j.q, rot.Times(num.About(axis, angle)).Unit())
			} else if angle > 0 {
				PutQuat(q, j.q, rot.Turn(rot.Apply(turn)))
			}
		case shift:
			q[j.q+1], q[j.q+2] = q[j.q+1]+float64(v[j.dof+1]*time), q[j.q+2]+float64(v[j.dof+2]*time)
			fallthrough
		default:
			q[j.q] += float64(v[j.dof] * time)
		}
	}
}

// Normalize makes each quaternion among some positions of length 1. It returns the joint of one that has none, or nil.
func (m *Model) Normalize(q []float64) *Joint {
	for i := range m.Joints {
		j := &m.Joints[i]
		if positions, _ := j.Sizes(); positions > 1 {
			at := int32(j.Q + positions - 4)
			if QuatAt(q, at).Len() < 1e-6 {
				return j
			}
			PutQuat(q, at, QuatAt(q, at).Unit())
		}
	}
	return nil
}

// AddSprings adds the forces of the joints' springs.
func (m *Model) AddSprings(forces, q []float64) {
	for i := 0; m.Frequency > 0 && i < len(m.moves); i++ {
		j := &m.moves[i]
		var stretch num.Vec3
		switch j.kind {
		case swivel:
			axis, angle := QuatAt(m.Rest, j.q).Inverse().Times(QuatAt(q, j.q)).Angle()
			stretch = axis.Scale(angle)
		case shift:
			stretch = vectorAt(q, j.q).Sub(vectorAt(m.Rest, j.q))
		default:
			forces[j.dof] -= float64(j.Stiffness * (q[j.q] - j.Rest))
			continue
		}
		for k := range 3 {
			forces[int(j.dof)+k] -= float64(j.Stiffness * stretch.At(k))
		}
	}
}

package num

import (
	"encoding/json"
	"math"
)

// Quat is a rotation. In JSON it is [x, y, z, w].
type Quat struct{ X, Y, Z, W float64 }

// NoRotation returns the identity.
func NoRotation() Quat { return Quat{W: 1} }

func (q Quat) vector() Vec3 { return Vec3{q.X, q.Y, q.Z} }

// Len returns |q|, which is 1 for a rotation.
func (q Quat) Len() float64 { return math.Sqrt(q.vector().Len2() + float64(q.W*q.W)) }

// Unit returns q scaled to length 1.
func (q Quat) Unit() Quat {
	length := q.Len()
	return Quat{q.X / length, q.Y / length, q.Z / length, q.W / length}
}

// Turn returns q followed by a turn of |angle| radians about angle, in the world frame.
// The series for tan(x)/x makes the error of seventh order in the angle.
func (q Quat) Turn(angle Vec3) Quat {
	x2 := float64(angle.Len2() / 4)
	t := angle.Scale(0.5 + float64(x2*(1.0/6+float64(x2*(1.0/15)))))
	v := q.vector().AddScaled(t, q.W).Add(t.Cross(q.vector()))
	return Quat{v.X, v.Y, v.Z, q.W - t.Dot(q.vector())}.Unit()
}

// Mat returns the matrix of a unit quaternion.
func (q Quat) Mat() (m Mat3) {
	m.SetRotation(q)
	return m
}

// SetRotation is Mat in place. Copying a matrix that has just been written stalls the processor.
func (m *Mat3) SetRotation(q Quat) {
	x2, y2, z2 := q.X+q.X, q.Y+q.Y, q.Z+q.Z
	xx, yy, zz := float64(q.X*x2), float64(q.Y*y2), float64(q.Z*z2)
	xy, xz, yz := float64(q.X*y2), float64(q.X*z2), float64(q.Y*z2)
	wx, wy, wz := float64(q.W*x2), float64(q.W*y2), float64(q.W*z2)
	m[0], m[1], m[2] = Vec3{1 - yy - zz, xy + wz, xz - wy}, Vec3{xy - wz, 1 - xx - zz, yz + wx}, Vec3{xz + wy, yz - wx, 1 - xx - yy}
}

// Apply turns v by a unit quaternion.
func (q Quat) Apply(v Vec3) Vec3 {
	t := q.vector().Cross(v)
	t = t.Add(t)
	return v.AddScaled(t, q.W).Add(q.vector().Cross(t))
}

// Inverse returns the opposite rotation.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Times returns the rotation r followed by q.
func (q Quat) Times(r Quat) Quat {
	v := r.vector().Scale(q.W).AddScaled(q.vector(), r.W).Add(q.vector().Cross(r.vector()))
	return Quat{v.X, v.Y, v.Z, float64(q.W*r.W) - q.vector().Dot(r.vector())}
}

// MarshalJSON writes [x, y, z, w].
func (q Quat) MarshalJSON() ([]byte, error) { return json.Marshal([4]float64{q.X, q.Y, q.Z, q.W}) }

// Mat3 is a 3×3 matrix held by columns. A rotation's columns are the body's axes.
type Mat3 [3]Vec3

// Apply returns m·v.
func (m *Mat3) Apply(v Vec3) Vec3 { return m[0].Scale(v.X).AddScaled(m[1], v.Y).AddScaled(m[2], v.Z) }

// Unapply returns mᵀ·v, which undoes a rotation.
func (m *Mat3) Unapply(v Vec3) Vec3 { return Vec3{m[0].Dot(v), m[1].Dot(v), m[2].Dot(v)} }

// Tensor returns m·diag(d)·mᵀ: the tensor with principal values d along the axes of m.
func (m *Mat3) Tensor(d Vec3) Mat3 {
	scaled := Mat3{m[0].Scale(d.X), m[1].Scale(d.Y), m[2].Scale(d.Z)}
	return Mat3{
		scaled.Apply(Vec3{m[0].X, m[1].X, m[2].X}),
		scaled.Apply(Vec3{m[0].Y, m[1].Y, m[2].Y}),
		scaled.Apply(Vec3{m[0].Z, m[1].Z, m[2].Z}),
	}
}

// Solve returns x with m·x = b by Cramer's rule, or zero if m is singular.
func (m *Mat3) Solve(b Vec3) Vec3 {
	minor := m[1].Cross(m[2])
	det := m[0].Dot(minor)
	if det == 0 {
		return Vec3{}
	}
	return Vec3{b.Dot(minor), m[0].Dot(b.Cross(m[2])), m[0].Dot(m[1].Cross(b))}.Scale(1 / det)
}

// Times returns m·o.
func (m *Mat3) Times(o *Mat3) Mat3 { return Mat3{m.Apply(o[0]), m.Apply(o[1]), m.Apply(o[2])} }

// Transposed returns mᵀ.
func (m *Mat3) Transposed() Mat3 {
	return Mat3{{m[0].X, m[1].X, m[2].X}, {m[0].Y, m[1].Y, m[2].Y}, {m[0].Z, m[1].Z, m[2].Z}}
}

// AddOuter adds weight·v·vᵀ.
func (m *Mat3) AddOuter(v Vec3, weight float64) {
	for i := range m {
		m[i] = m[i].AddScaled(v, v.At(i)*weight)
	}
}

// Principal returns the eigenvalues and the axes of a symmetric matrix, by Jacobi's rotations.
func (m *Mat3) Principal() (values Vec3, axes Mat3) {
	axes = NoRotation().Mat()
	entry := func(i, j int) float64 { return axes[i].Dot(m.Apply(axes[j])) }
	for step := range 60 {
		i, j := step%3, (step+1)%3
		off := entry(i, j)
		if math.Abs(off) <= 1e-12*math.Abs(entry(i, i)+entry(j, j)) {
			continue
		}
		theta := (entry(j, j) - entry(i, i)) / (off + off)
		t := 1 / (math.Abs(theta) + math.Sqrt(float64(theta*theta)+1))
		if theta < 0 {
			t = -t
		}
		c := 1 / math.Sqrt(float64(t*t)+1)
		axes[i], axes[j] = axes[i].AddScaled(axes[j], -t).Scale(c), axes[j].AddScaled(axes[i], t).Scale(c)
	}
	return Vec3{entry(0, 0), entry(1, 1), entry(2, 2)}, axes
}

// About returns a turn of some radians about a unit axis.
func About(axis Vec3, angle float64) Quat {
	sin, cos := SinCos(float64(angle / 2))
	return Quat{float64(axis.X * sin), float64(axis.Y * sin), float64(axis.Z * sin), cos}
}

// Angle undoes About, by the shorter way round.
func (q Quat) Angle() (axis Vec3, angle float64) {
	axis, sin := q.vector().Direction(Vec3{X: 1})
	if q.W < 0 {
		axis = axis.Neg()
	}
	return axis, float64(2 * Atan2(sin, math.Abs(q.W)))
}

// Quat returns the rotation whose matrix is m.
func (m *Mat3) Quat() Quat {
	x, y, z := m[0], m[1], m[2]
	switch trace := x.X + y.Y + z.Z; { // the largest component gives the others
	case trace > 0:
		return Quat{y.Z - z.Y, z.X - x.Z, x.Y - y.X, 1 + trace}.Unit()
	case x.X >= y.Y && x.X >= z.Z:
		return Quat{1 + x.X - y.Y - z.Z, x.Y + y.X, z.X + x.Z, y.Z - z.Y}.Unit()
	case y.Y >= z.Z:
		return Quat{x.Y + y.X, 1 - x.X + y.Y - z.Z, y.Z + z.Y, z.X - x.Z}.Unit()
	}
	return Quat{z.X + x.Z, y.Z + z.Y, 1 - x.X - y.Y + z.Z, x.Y - y.X}.Unit()
}

// Pose is a frame within another.
type Pose struct {
	Pos Vec3 `json:"pos" default:"[0,0,0]" limit:"1e9" doc:"m"`
	Rot Quat `json:"quat" default:"[0,0,0,1]" limit:"1e6" doc:"[x, y, z, w]"`
}

// Unmoved returns the pose of a frame within itself.
func Unmoved() Pose { return Pose{Rot: NoRotation()} }

// Apply returns a point of the frame in the outer one.
func (p *Pose) Apply(point Vec3) Vec3 { return p.Pos.Add(p.Rot.Apply(point)) }

// Then returns, in the outer frame, a pose that is within p.
func (p Pose) Then(inner Pose) Pose { return Pose{p.Apply(inner.Pos), p.Rot.Times(inner.Rot)} }

// Inverse returns the outer frame within p.
func (p Pose) Inverse() Pose { return Pose{p.Rot.Inverse().Apply(p.Pos.Neg()), p.Rot.Inverse()} }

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
func (q Quat) Mat() Mat3 {
	x2, y2, z2 := q.X+q.X, q.Y+q.Y, q.Z+q.Z
	xx, yy, zz := float64(q.X*x2), float64(q.Y*y2), float64(q.Z*z2)
	xy, xz, yz := float64(q.X*y2), float64(q.X*z2), float64(q.Y*z2)
	wx, wy, wz := float64(q.W*x2), float64(q.W*y2), float64(q.W*z2)
	return Mat3{
		{1 - yy - zz, xy + wz, xz - wy},
		{xy - wz, 1 - xx - zz, yz + wx},
		{xz + wy, yz - wx, 1 - xx - yy},
	}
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

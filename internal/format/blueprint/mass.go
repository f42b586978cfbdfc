package blueprint

import (
	"math"

	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

// Matter is how some mass is laid out.
type Matter struct {
	Mass   float64
	Centre num.Vec3
	Spread num.Mat3 // ∫ r·rᵀ dm about the centre
}

func diagonal(d num.Vec3) num.Mat3 { return num.Mat3{{X: d.X}, {Y: d.Y}, {Z: d.Z}} }

// MatterOf takes an inertia tensor as xx, yy, zz, xy, xz and yz.
func MatterOf(mass float64, centre num.Vec3, i [6]float64) Matter {
	half := float64((i[0] + i[1] + i[2]) / 2)
	return Matter{mass, centre, num.Mat3{num.V(half-i[0], -i[3], -i[4]), num.V(-i[3], half-i[1], -i[5]), num.V(-i[4], -i[5], half-i[2])}}
}

// Matter returns the link's.
func (l *Link) Matter() Matter { return MatterOf(l.Mass, l.Centre, l.Inertia) }

// SetMatter replaces it.
func (l *Link) SetMatter(m Matter) {
	s := &m.Spread
	l.Mass, l.Centre, l.Inertia = m.Mass, m.Centre, [6]float64{s[1].Y + s[2].Z, s[0].X + s[2].Z, s[0].X + s[1].Y, 0 - s[0].Y, 0 - s[0].Z, 0 - s[1].Z}
}

// Times returns the matter at some multiple of its density.
func (m Matter) Times(factor float64) Matter {
	return Matter{float64(m.Mass * factor), m.Centre, num.Mat3{m.Spread[0].Scale(factor), m.Spread[1].Scale(factor), m.Spread[2].Scale(factor)}}
}

func (m Matter) mapped(by num.Mat3, shift num.Vec3) Matter {
	back, half := by.Transposed(), by.Times(&m.Spread)
	return Matter{m.Mass, by.Apply(m.Centre).Add(shift), half.Times(&back)}
}

// At returns the matter of a frame in the outer one.
func (m Matter) At(pose num.Pose) Matter { return m.mapped(pose.Rot.Mat(), pose.Pos) }

// Stretched keeps the density.
func (m Matter) Stretched(scale num.Vec3) Matter {
	return m.mapped(diagonal(scale), num.Vec3{}).Times(math.Abs(scale.Product()))
}

// Plus returns both together.
func (m Matter) Plus(o Matter) Matter {
	sum := Matter{Mass: m.Mass + o.Mass}
	if sum.Mass == 0 {
		return sum
	}
	apart := o.Centre.Sub(m.Centre)
	for i := range sum.Spread {
		sum.Spread[i] = m.Spread[i].Add(o.Spread[i])
	}
	sum.Spread.AddOuter(apart, m.Mass*o.Mass/sum.Mass)
	sum.Centre = m.Centre.AddScaled(apart, o.Mass/sum.Mass)
	return sum
}

// Primitive returns the matter of a solid that is not a hull, in its own frame, at 1 kg/m³.
func Primitive(kind string, size num.Vec3) Matter {
	r, half := size.X, size.Y
	switch kind {
	case Box:
		return Matter{8, num.Vec3{}, diagonal(num.Splat(8.0 / 3))}.Stretched(size)
	case Cylinder:
		return Matter{2 * math.Pi, num.Vec3{}, diagonal(num.V(math.Pi/2, math.Pi/2, 2*math.Pi/3))}.Stretched(num.V(r, r, half))
	case Sphere:
		return Matter{4 * math.Pi / 3, num.Vec3{}, diagonal(num.Splat(4 * math.Pi / 15))}.Stretched(num.Splat(r))
	case Capsule: // each half ball's centroid is 3r/8 beyond an end
		caps := Primitive(Sphere, size)
		caps.Spread[2].Z += float64(caps.Mass * half * (half + float64(0.75*r)))
		return caps.Plus(Primitive(Cylinder, size))
	}
	return Matter{}
}

// CheckInertia refuses one that no matter could have, or with balance makes its moments equal, as MuJoCo does.
func (l *Link) CheckInertia(source *markup.Element, balance bool) {
	const rounding = 0.01 // of a plate's moments, as a file writes them
	const noise = 1e-15   // m²: what an exporter's arithmetic leaves of a point mass's moments, per kg
	m := l.Matter()
	s, _ := m.Spread.Principal()
	total, moments := s.X+s.Y+s.Z, num.V(s.Y+s.Z, s.X+s.Z, s.X+s.Y)
	switch {
	case moments.Within(noise * l.Mass):
		l.Inertia = [6]float64{}
	case min(moments.X, moments.Y, moments.Z) < -1e-9*math.Abs(total):
		source.Failf("has an impossible inertia: its principal moments are %.4g, %.4g and %.4g, and none may be negative", moments.X, moments.Y, moments.Z)
	case min(s.X, s.Y, s.Z) >= -rounding*total:
	case balance:
		mean := 2 * total / 3
		l.Inertia = [6]float64{mean, mean, mean}
	default:
		source.Failf("has an impossible inertia: its principal moments are %.4g, %.4g and %.4g, and none may exceed the sum of the others. "+
			`Mend it, or have them averaged by <compiler balanceinertia="true"/>, which in URDF goes inside <mujoco>`, moments.X, moments.Y, moments.Z)
	}
}

// Weightless returns the links that have a joint, and no mass in themselves or beyond. A parent comes before its children.
func (r *Robot) Weightless() (links []int) {
	carries := make([]bool, len(r.Links))
	for i := len(r.Links) - 1; i > 0; i-- {
		l := &r.Links[i]
		carries[i] = carries[i] || l.Mass > 0
		if carries[l.Parent] = carries[l.Parent] || carries[i]; !carries[i] && len(l.Joints) > 0 {
			links = append([]int{i}, links...)
		}
	}
	return links
}

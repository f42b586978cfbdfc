package blueprint

import (
	"math"
	"slices"

	"worldsim/internal/format/mesh"
	"worldsim/internal/num"
)

// Mesh is what a robot needs of one.
type Mesh struct {
	Corners []num.Vec3 // nearly all of its convex hull
	// Exact is that of a closed surface at 1 kg/m³. Rough, which is MuJoCo's default, also suits one with holes.
	Exact, Rough Matter
}

// MeshOf weighs a surface as tetrahedra from the centroid of its area.
func MeshOf(surface mesh.Mesh) *Mesh {
	var apex num.Vec3
	area := 0.0
	for _, t := range surface.Triangles {
		a, b, c := surface.Vertices[t[0]], surface.Vertices[t[1]], surface.Vertices[t[2]]
		weight := b.Sub(a).Cross(c.Sub(a)).Len()
		apex, area = apex.AddScaled(a.Add(b).Add(c), weight/3), area+weight
	}
	apex = apex.Scale(1 / max(area, 1e-300))
	centre := weigh(surface, apex, false).Centre
	m := &Mesh{outermost(surface.Vertices), weigh(surface, apex, true), weigh(surface, centre, false)}
	m.Rough.Spread.AddOuter(m.Rough.Centre.Sub(centre), m.Rough.Mass) // MuJoCo keeps the centre of the first weighing
	m.Rough.Centre = centre
	return m
}

func weigh(surface mesh.Mesh, apex num.Vec3, isSigned bool) (m Matter) {
	for _, t := range surface.Triangles {
		a, b, c := surface.Vertices[t[0]].Sub(apex), surface.Vertices[t[1]].Sub(apex), surface.Vertices[t[2]].Sub(apex)
		volume, sum := a.Dot(b.Cross(c))/6, a.Add(b).Add(c)
		if !isSigned {
			volume = math.Abs(volume)
		}
		m.Mass, m.Centre = m.Mass+volume, m.Centre.AddScaled(sum, volume/4)
		for _, corner := range [4]num.Vec3{a, b, c, sum} {
			m.Spread.AddOuter(corner, volume/20)
		}
	}
	if m.Mass == 0 {
		return Matter{Centre: apex}
	}
	m.Centre = m.Centre.Scale(1 / m.Mass)
	m.Spread.AddOuter(m.Centre, -m.Mass)
	m.Centre = m.Centre.Add(apex)
	return m.Times(math.Copysign(1, m.Mass)) // the triangles may face inwards
}

// Directions returns some that cover a sphere evenly: a cube's 26, and a Fibonacci spiral.
func Directions() (directions []num.Vec3) {
	const spiral, goldenAngle = 100, 2.399963229728653
	for i := range 27 {
		if d := num.V(float64(i%3-1), float64(i/3%3-1), float64(i/9-1)); d != (num.Vec3{}) {
			directions = append(directions, d.Scale(1/d.Len()))
		}
	}
	for i := range spiral {
		z := float64(2*i+1)/spiral - 1
		sin, cos := num.SinCos(float64(goldenAngle * float64(i)))
		directions = append(directions, num.V(cos, sin, 0).Scale(math.Sqrt(1-float64(z*z))).With(2, z))
	}
	return directions
}

// outermost keeps the farthest vertex in each of the Directions, as if the mesh were as long every way.
func outermost(vertices []num.Vec3) (corners []num.Vec3) {
	const few = 128
	if len(vertices) <= few {
		return vertices
	}
	box := num.Box{Min: vertices[0], Max: vertices[0]}
	for _, v := range vertices {
		box = box.Union(num.Box{Min: v, Max: v})
	}
	for _, d := range Directions() {
		d = d.Div(box.Size().Max(num.Splat(1e-12)))
		best, most := vertices[0], math.Inf(-1)
		for _, v := range vertices {
			if along := v.Dot(d); along > most {
				best, most = v, along
			}
		}
		if !slices.Contains(corners, best) {
			corners = append(corners, best)
		}
	}
	return corners
}

// HullOf returns the solid of some corners, scaled.
func HullOf(corners []num.Vec3, scale num.Vec3, pose num.Pose) Solid {
	solid := Solid{Kind: Hull, Pose: pose, Points: make([]num.Vec3, len(corners))}
	for i, corner := range corners {
		solid.Points[i] = corner.Mul(scale)
	}
	return solid
}

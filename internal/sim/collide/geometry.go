package collide

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"worldsim/internal/num"
)

// Geometry is what a hull, a mesh or a compound needs beyond a Shape's few numbers. It never
// changes once built, so bodies, forks and threads share it.
type Geometry struct {
	// Points, Triangles and Parts are what the constructor was given. The same again gives the same bits.
	Points    []num.Vec3
	Triangles [][3]int32
	Parts     []Part
	// Centre is the body's origin in the frame of those: the centre of mass, or zero for a mesh.
	Centre num.Vec3

	shape     Shape
	digest    uint64
	bytes     int
	volume    float64
	area      float64
	thickness float64
	moments   num.Vec3  // m², per kg
	axes      *num.Mat3 // of the moments, or nil for the body's own

	// The rest is in the body's frame.
	vertices []num.Vec3
	faces    []hullFace
	facets   []facet
	ringEnds []int32 // a mesh's vertex v is joined to rings[ringEnds[v]:ringEnds[v+1]]
	rings    []int32
	pieces   []Placed
	tree     boxTree // over the facets
}

// Digest identifies what the geometry was built from.
func (g *Geometry) Digest() uint64 { return g.digest }

// Bytes returns roughly the memory that the geometry takes.
func (g *Geometry) Bytes() int { return g.bytes }

// Surface returns a hull or a mesh as triangles in the body's frame. A hull's are anticlockwise from outside.
func (g *Geometry) Surface() (vertices []num.Vec3, triangles [][3]int32) {
	for _, f := range g.faces {
		for i := 2; i < len(f.corners); i++ {
			triangles = append(triangles, [3]int32{f.corners[0], f.corners[i-1], f.corners[i]})
		}
	}
	if triangles == nil {
		return g.Points, g.Triangles
	}
	return g.vertices, triangles
}

// seal finishes a geometry and returns its shape.
func (g *Geometry) seal(kind Kind, bound float64) Shape {
	packed := []byte{byte(kind)}
	put := func(numbers ...float64) {
		for _, x := range numbers {
			packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(x))
		}
	}
	put(float64(len(g.Points)))
	for _, p := range g.Points {
		put(p.X, p.Y, p.Z)
	}
	for _, t := range g.Triangles {
		put(float64(t[0]), float64(t[1]), float64(t[2]))
	}
	g.bytes = 400 + 24*(len(g.Points)+len(g.vertices)) + 12*len(g.Triangles) + 80*len(g.faces) + 150*len(g.facets) + 250*len(g.Parts)
	for _, p := range g.Parts {
		s := &p.Shape
		put(float64(s.Kind), s.Bound, s.Size.X, s.Size.Y, s.Size.Z, p.Pos.X, p.Pos.Y, p.Pos.Z, p.Rot.X, p.Rot.Y, p.Rot.Z, p.Rot.W)
		if s.Geometry != nil {
			packed = binary.LittleEndian.AppendUint64(packed, s.Geometry.digest)
			g.bytes += s.Geometry.bytes
		}
	}
	g.digest, g.shape = xxh3.Hash(packed), Shape{Kind: kind, Bound: bound, Geometry: g}
	return g.shape
}

// Shape returns the shape that the geometry was built for.
func (g *Geometry) Shape() Shape { return g.shape }

func farthestFromOrigin(points []num.Vec3) (bound float64) {
	for _, p := range points {
		bound = max(bound, p.Len())
	}
	return bound
}

func boxOf(points ...num.Vec3) num.Box {
	box := num.Box{Min: points[0], Max: points[0]}
	for _, p := range points[1:] {
		box = num.Box{Min: box.Min.Min(p), Max: box.Max.Max(p)}
	}
	return box
}

// setInertia finds the principal moments from the mean of r·rᵀ about the centre of mass.
func (g *Geometry) setInertia(spread num.Mat3) {
	s, axes := spread.Principal()
	if g.moments, g.axes = num.V(s.Y+s.Z, s.X+s.Z, s.X+s.Y), nil; axes != num.NoRotation().Mat() {
		g.axes = &axes
	}
}

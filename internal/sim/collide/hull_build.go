package collide

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
)

// The most points that a hull may be built from, and the most that may turn out to be its corners.
const (
	MaxHullPoints  = 16_384
	MaxHullCorners = 256
)

// Points within coplanar of a face, as a share of the hull's size, lie in it. That covers float32 input.
const coplanar = 3e-6

// A hull is wrapped on a grid of this many steps across, where an int64 tells exactly which side of a face a point is on.
const gridSteps = 1 << 20

// thinnestHull is in m.
const thinnestHull = 1e-4

// Hull returns the convex hull of at least one point, about its centre of mass. An error reads on from the points' name.
func Hull(points []num.Vec3) (Shape, error) {
	box := boxOf(points...)
	centred := make([]num.Vec3, len(points))
	for i, p := range points {
		centred[i] = p.Sub(box.Centre())
	}
	tolerance := float64(coplanar * box.Size().Len())
	grid, step := make([]num.Vec3, len(points)), max(box.Size().At(box.Size().LargestAxis()), thinnestHull)/gridSteps
	for i, p := range centred {
		grid[i] = num.V(math.Floor(p.X/step+0.5), math.Floor(p.Y/step+0.5), math.Floor(p.Z/step+0.5))
	}
	skin, err := firstTetrahedron(grid, step, tolerance)
	if err == nil {
		skin, err = wrapPoints(grid, skin, tolerance/step)
	}
	if err != nil {
		return Shape{}, err
	}
	for i, t := range skin {
		skin[i] = t.offGrid(centred, skin, tolerance)
	}
	g := &Geometry{Points: points}
	g.mergeFaces(centred, grid, skin, tolerance)
	if len(g.vertices) > MaxHullCorners {
		return Shape{}, ErrTooManyCorners
	}
	g.Centre = box.Centre().Add(g.weighHull(skin, centred))
	return g.seal(KindHull, farthestFromOrigin(g.vertices)), nil
}

// ErrTooManyCorners refuses a hull that is too round.
var ErrTooManyCorners = fmt.Errorf("have a hull of more than %d corners, which is the limit; give fewer points", MaxHullCorners)

// skinTriangle is a face of a hull under construction, anticlockwise from outside.
type skinTriangle struct {
	corners      [3]int
	normal       num.Vec3
	offset, area float64
	buried       bool
}

func newSkinTriangle(points []num.Vec3, a, b, c int) *skinTriangle {
	cross := points[b].Sub(points[a]).Cross(points[c].Sub(points[a]))
	normal := cross.Scale(1 / max(cross.Len(), 1e-300))
	return &skinTriangle{corners: [3]int{a, b, c}, normal: normal, offset: normal.Dot(points[a]), area: float64(cross.Len() / 2)}
}

func (t *skinTriangle) height(p num.Vec3) float64 { return t.normal.Dot(p) - t.offset }

// sees reports whether a point of the grid is strictly outside the triangle's plane.
func (t *skinTriangle) sees(grid []num.Vec3, point int) bool {
	a := grid[t.corners[0]]
	n, p := grid[t.corners[1]].Sub(a).Cross(grid[t.corners[2]].Sub(a)), grid[point].Sub(a)
	return int64(n.X)*int64(p.X)+int64(n.Y)*int64(p.Y)+int64(n.Z)*int64(p.Z) > 0
}

// offGrid returns the triangle through the true points. A sliver that they would tilt into the hull keeps the grid's normal.
func (t *skinTriangle) offGrid(points []num.Vec3, skin []*skinTriangle, tolerance float64) *skinTriangle {
	exact := newSkinTriangle(points, t.corners[0], t.corners[1], t.corners[2])
	outside := func(corner int) bool { return exact.height(points[corner]) > tolerance }
	if exact.normal.Dot(t.normal) < 0.99 || slices.ContainsFunc(skin, func(o *skinTriangle) bool { return slices.ContainsFunc(o.corners[:], outside) }) {
		exact.normal, exact.offset = t.normal, t.normal.Dot(points[t.corners[0]])
	}
	return exact
}

func firstTetrahedron(points []num.Vec3, step, tolerance float64) ([]*skinTriangle, error) {
	farthest := func(score func(p num.Vec3) float64) (best int) {
		for i, p := range points {
			if score(p) > score(points[best]) {
				best = i
			}
		}
		return best
	}
	a := farthest(num.Vec3.Len2)
	b := farthest(func(p num.Vec3) float64 { return p.Sub(points[a]).Len2() })
	c := farthest(func(p num.Vec3) float64 { return p.Sub(points[a]).Cross(points[b].Sub(points[a])).Len2() })
	base := newSkinTriangle(points, a, b, c)
	d := farthest(func(p num.Vec3) float64 { return math.Abs(base.height(p)) })
	height := base.height(points[d]) * step
	if least := max(thinnestHull, 10*tolerance); math.Abs(height) < least {
		return nil, fmt.Errorf("are flat: all %d lie within %.3g m of one plane; a hull of this size must be at least %.3g m thick", len(points), math.Abs(height), least)
	}
	if height > 0 {
		b, c = c, b
	}
	return []*skinTriangle{
		newSkinTriangle(points, a, b, c), newSkinTriangle(points, b, a, d), newSkinTriangle(points, c, b, d), newSkinTriangle(points, a, c, d),
	}, nil
}

// wrapPoints is Quickhull: it adds the point that stands farthest out, until none does.
func wrapPoints(points []num.Vec3, skin []*skinTriangle, tolerance float64) ([]*skinTriangle, error) {
	over, inside := make([]*skinTriangle, len(points)), make([]bool, len(points))
	for range 2 * MaxHullCorners { // a point that is added may end up within a face
		apex, highest := -1, 0.0
		for i, p := range points {
			if !inside[i] && (over[i] == nil || over[i].buried) {
				over[i] = slices.MaxFunc(skin, func(a, b *skinTriangle) int { return cmp.Compare(a.height(p), b.height(p)) })
				inside[i] = over[i].height(p) <= tolerance
			}
			if !inside[i] && over[i].height(p) > highest {
				apex, highest = i, over[i].height(p)
			}
		}
		if apex < 0 {
			return skin, nil
		}
		var horizon [][2]int
		for _, t := range skin {
			t.buried = t.sees(points, apex)
			for k := 0; t.buried && k < 3; k++ {
				from, to := t.corners[k], t.corners[(k+1)%3]
				if twin := slices.Index(horizon, [2]int{to, from}); twin >= 0 {
					horizon = slices.Delete(horizon, twin, twin+1)
				} else {
					horizon = append(horizon, [2]int{from, to})
				}
			}
		}
		skin = slices.DeleteFunc(skin, func(t *skinTriangle) bool { return t.buried })
		for _, edge := range horizon {
			skin = append(skin, newSkinTriangle(points, edge[0], edge[1], apex))
		}
	}
	return nil, ErrTooManyCorners
}

// mergeFaces makes one polygon of the triangles in each plane. The largest triangle gives the plane.
func (g *Geometry) mergeFaces(points, grid []num.Vec3, skin []*skinTriangle, tolerance float64) {
	slices.SortStableFunc(skin, func(a, b *skinTriangle) int { return cmp.Compare(b.area, a.area) })
	merged, numbers := make([]bool, len(skin)), map[int]int32{}
	for i, seed := range skin {
		var members []int
		for j := i; j < len(skin); j++ {
			off := func(corner int) bool { return math.Abs(seed.height(points[corner])) > tolerance }
			if !merged[j] && !slices.ContainsFunc(skin[j].corners[:], off) {
				merged[j], members = true, append(members, skin[j].corners[:]...)
			} else if j == i {
				break
			}
		}
		if members == nil {
			continue
		}
		outline := dropStraightCorners(points, outlineOnGrid(grid, members, seed.normal), tolerance)
		if len(outline) < 3 {
			continue
		}
		face := hullFace{normal: seed.normal, offset: seed.offset}
		for _, corner := range outline {
			if _, known := numbers[corner]; !known {
				numbers[corner], g.vertices = int32(len(g.vertices)), append(g.vertices, points[corner])
			}
			face.corners = append(face.corners, numbers[corner])
		}
		g.faces = append(g.faces, face)
	}
}

// outlineOnGrid returns the corners of the members' convex outline, anticlockwise about the
// normal, by gift wrapping. Seen along an axis, every turn is exact.
func outlineOnGrid(grid []num.Vec3, members []int, normal num.Vec3) (outline []int) {
	axis := normal.Abs().LargestAxis()
	view := num.Along(axis, sign(normal.At(axis)))
	between := func(from, to int) num.Vec3 { return grid[to].Sub(grid[from]).With(axis, 0) }
	corner := slices.MaxFunc(members, func(a, b int) int { // the farthest from any point is a corner
		return cmp.Compare(between(members[0], a).Len2(), between(members[0], b).Len2())
	})
	for !slices.Contains(outline, corner) {
		outline = append(outline, corner)
		from := corner
		for _, other := range members {
			best, edge := between(from, corner), between(from, other)
			if left := best.Cross(edge).Dot(view); left < 0 || left == 0 && edge.Len2() > best.Len2() {
				corner = other
			}
		}
	}
	return outline
}

// dropStraightCorners removes those that lie on the line between their neighbours.
func dropStraightCorners(points []num.Vec3, outline []int, tolerance float64) []int {
	for i := len(outline) - 1; i >= 0 && len(outline) > 3; i-- {
		before, after := points[outline[(i+len(outline)-1)%len(outline)]], points[outline[(i+1)%len(outline)]]
		chord, offset := after.Sub(before), points[outline[i]].Sub(before)
		if along := offset.Dot(chord); along > 0 && along < chord.Len2() && offset.Cross(chord).Len() <= tolerance*chord.Len() {
			outline = slices.Delete(outline, i, i+1)
		}
	}
	return outline
}

// weighHull sums the tetrahedra from the origin to the skin, moves the hull to its centre of mass, and returns that.
func (g *Geometry) weighHull(skin []*skinTriangle, points []num.Vec3) (centre num.Vec3) {
	var spread num.Mat3
	for _, t := range skin {
		a, b, c := points[t.corners[0]], points[t.corners[1]], points[t.corners[2]]
		volume, sum := a.Dot(b.Cross(c))/6, a.Add(b).Add(c)
		g.volume, g.area, centre = g.volume+volume, g.area+t.area, centre.AddScaled(sum, volume/4)
		for _, v := range [4]num.Vec3{a, b, c, sum} {
			spread.AddOuter(v, volume/20)
		}
	}
	centre = centre.Scale(1 / g.volume)
	for i := range spread {
		spread[i] = spread[i].Scale(1 / g.volume)
	}
	spread.AddOuter(centre, -1)
	g.setInertia(spread)
	for i, v := range g.vertices {
		g.vertices[i] = v.Sub(centre)
	}
	g.thickness = math.Inf(1)
	for i := range g.faces {
		f := &g.faces[i]
		f.offset -= f.normal.Dot(centre)
		g.thickness = min(g.thickness, f.offset)
	}
	return centre
}

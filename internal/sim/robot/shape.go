package robot

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// thinnest, m, is the least size of a solid, and the radius of the speck that stands for a link with none.
const thinnest = 1e-4

// A plane is the top of a box of this size, m.
var planeSize = num.V(1000, 1000, 1)

// yToZ turns collide's long shapes to lie as a blueprint's do.
var yToZ = num.Quat{X: math.Sqrt(0.5), W: math.Sqrt(0.5)}

func partOf(s *blueprint.Solid, pose num.Pose) (part collide.Part, err error) {
	size := s.Size.Max(num.Splat(thinnest))
	switch part = (collide.Part{Pos: pose.Pos, Rot: pose.Rot}); s.Kind {
	case blueprint.Sphere:
		part.Shape = collide.Sphere(size.X)
	case blueprint.Capsule:
		part.Shape, part.Rot = collide.Capsule(size.X, size.Y), pose.Rot.Times(yToZ)
	case blueprint.Cylinder:
		part.Shape, part.Rot = collide.Cylinder(size.X, size.Y), pose.Rot.Times(yToZ)
	case blueprint.Box:
		part.Shape = collide.Box(size)
	case blueprint.Plane:
		part.Shape, part.Pos = collide.Box(planeSize), pose.Apply(num.V(0, 0, -planeSize.Z))
	default:
		if len(s.Points) < 4 || slices.ContainsFunc(s.Points, func(p num.Vec3) bool { return !p.Within(1e5) }) {
			return part, fmt.Errorf("are fewer than 4, or beyond 1e5 m")
		}
		part.Shape, err = collide.Hull(s.Points)
	}
	return part, err
}

func (l *Link) buildShape(warn func(string)) error {
	var parts []collide.Part
	for i := range l.Solids {
		pose, err := unit(l.Solids[i].Pose)
		if err != nil {
			return err
		}
		if part, err := partOf(&l.Solids[i], pose); err != nil {
			warn(fmt.Sprintf("has a mesh that was left out, as its points %v", err))
		} else {
			parts = append(parts, part)
		}
	}
	if l.IsGhost = l.Ghost || len(parts) == 0; len(parts) == 0 {
		parts = []collide.Part{{Shape: collide.Sphere(thinnest), Pos: l.Centre, Rot: num.NoRotation()}}
	}
	l.Middle = l.Centre
	switch only := parts[0]; {
	case l.Scenery && l.Dof < 0 && len(parts) == 1 && only.Shape.Kind == collide.KindBox && only.Rot == num.NoRotation():
		l.Shape, l.Middle = only.Shape, only.Pos // a floor, which is quicker to meet as it is
	case l.Mass == 0:
		l.Shape = collide.Compound(parts)
		l.Middle = l.Shape.Centre()
	default:
		l.Shape = collide.Weighted(parts, l.Centre, l.Matter().Times(1/l.Weight).Spread)
	}
	return nil
}

// IsFloor reports whether a link is a plane alone that cannot move.
func (l *Link) IsFloor() bool {
	return l.Dof < 0 && len(l.Solids) == 1 && l.Solids[0].Kind == blueprint.Plane && l.Solids[0].Pose == num.Unmoved()
}

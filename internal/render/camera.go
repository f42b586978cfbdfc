package render

import (
	"math"

	"worldsim/internal/num"
)

// MaxSide is the most pixels that a picture may be wide or high.
const MaxSide = 4096

// View is the size of a picture and where it is seen from. The camera frames the scene by itself.
type View struct {
	Width, Height int
	Yaw, Pitch    float64 // degrees: about +y from the +z side, and above the horizon
	Zoom          float64
	// From, if it is not nil, is a camera that looks along its -z with y up, and sees FovY degrees from top to bottom.
	From *num.Pose
	FovY float64
}

// DefaultView returns a three-quarter view.
func DefaultView() View { return View{Width: 1280, Height: 720, Yaw: 25, Pitch: 22, Zoom: 1} }

// camera is a pinhole. Pixel coordinates run right and down.
type camera struct {
	eye                num.Vec3
	right, up, forward num.Vec3
	focal              float64 // px
	centreX, centreY   float64
}

// frame returns the nearest camera that sees all of a box.
func (v View) frame(box num.Box) camera {
	const tanHalfAngle, margin = 0.3, 0.92
	if v.From != nil {
		x, y, rot := float64(v.Width)/2, float64(v.Height)/2, v.From.Rot
		return camera{v.From.Pos, rot.Apply(num.V(1, 0, 0)), rot.Apply(num.V(0, 1, 0)), rot.Apply(num.V(0, 0, -1)), y / math.Tan(v.FovY*math.Pi/360), x, y}
	}
	yaw, pitch := v.Yaw*math.Pi/180, v.Pitch*math.Pi/180
	back := num.V(math.Sin(yaw)*math.Cos(pitch), math.Sin(pitch), math.Cos(yaw)*math.Cos(pitch))
	c := camera{right: num.V(math.Cos(yaw), 0, -math.Sin(yaw)), forward: back.Neg(), centreX: float64(v.Width) / 2, centreY: float64(v.Height) / 2}
	c.up, c.focal = back.Cross(c.right), min(c.centreX, c.centreY)/tanHalfAngle
	distance := 0.0
	for _, corner := range corners(box) {
		p := corner.Sub(box.Centre())
		distance = max(distance, p.Dot(back)+c.focal/margin*max(math.Abs(p.Dot(c.right))/c.centreX, math.Abs(p.Dot(c.up))/c.centreY))
	}
	c.eye = box.Centre().AddScaled(back, distance)
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, corner := range corners(box) {
		_, y, _ := c.project(corner)
		top, bottom = min(top, y), max(bottom, y)
	}
	// The near corner hangs lowest, so centre what is seen.
	c.eye, c.focal = c.eye.AddScaled(c.up, (c.centreY-(top+bottom)/2)*distance/c.focal), c.focal*v.Zoom
	return c
}

// corners returns a box's corners. Bit k of the index picks the high side of axis k.
func corners(box num.Box) (all [8]num.Vec3) {
	for i := range all {
		all[i] = box.Min.Add(box.Size().Mul(num.V(float64(i&1), float64(i>>1&1), float64(i>>2))))
	}
	return all
}

// ray returns the unit direction through a place in the picture.
func (c *camera) ray(x, y float64) num.Vec3 {
	d := c.forward.Scale(c.focal).AddScaled(c.right, x-c.centreX).AddScaled(c.up, c.centreY-y)
	return d.Scale(1 / d.Len())
}

// project returns where a point is in the picture, and the pixels per metre there. That is not
// positive for a point behind the camera.
func (c *camera) project(p num.Vec3) (x, y, scale float64) {
	p = p.Sub(c.eye)
	scale = c.focal / p.Dot(c.forward)
	return c.centreX + scale*p.Dot(c.right), c.centreY - scale*p.Dot(c.up), scale
}

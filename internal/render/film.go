package render

import (
	"image"
	"image/gif"
	"image/png"
	"io"

	"worldsim/internal/num"
)

// WritePNG encodes a picture.
func WritePNG(w io.Writer, picture image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
}

// Film follows one world through time. Its camera only ever widens, and point masses leave trails.
type Film struct {
	View View
	Pool *num.Pool

	last   *Scene
	extent num.Box
	trails map[uint64][]num.Vec3
	frames gif.GIF
}

// Only the first trailedMasses point masses leave trails, of up to trailLength points.
const trailedMasses, trailLength = 64, 300

// Follow takes in the next moment, without drawing it.
func (f *Film) Follow(s *Scene) {
	if f.last == nil {
		f.extent, f.trails = s.extent(), map[uint64][]num.Vec3{}
	}
	f.last, f.extent = s, f.extent.Union(s.extent())
	for _, m := range s.masses[:min(len(s.masses), trailedMasses)] {
		trail := f.trails[m.ID]
		f.trails[m.ID] = append(trail[max(len(trail)-trailLength, 0):], m.Pos)
		s.trails = append(s.trails, f.trails[m.ID])
	}
}

// Still draws the latest moment.
func (f *Film) Still() *image.RGBA { return f.last.draw(f.View, f.extent, f.Pool) }

// AddFrame adds the latest moment to the animation, to be shown for some hundredths of a second.
func (f *Film) AddFrame(delay int) {
	f.frames.Image, f.frames.Delay = append(f.frames.Image, reduce(f.Still())), append(f.frames.Delay, delay)
}

// WriteGIF encodes the frames as a loop.
func (f *Film) WriteGIF(w io.Writer) error { return gif.EncodeAll(w, &f.frames) }

package render

import (
	"image"
	"math"
	"sync"

	"worldsim/internal/num"
)

// canvas is one picture on its way: linear colours, and the distance to what each pixel shows.
type canvas struct {
	*Scene
	camera
	width, height int
	colours       []num.Vec3
	distances     []float64
	run           *num.Runner
}

// Draw returns a picture of the scene. The pool may be nil.
func (s *Scene) Draw(view View, pool *num.Pool) *image.RGBA { return s.draw(view, s.extent(), pool) }

func (s *Scene) draw(view View, extent num.Box, pool *num.Pool) *image.RGBA {
	if s.grid != nil {
		return drawGrid(s.grid, view)
	}
	n := view.Width * view.Height
	c := &canvas{s, view.frame(extent), view.Width, view.Height, make([]num.Vec3, n), make([]float64, n), &num.Runner{Pool: pool}}
	c.drawSolids()
	c.drawContainer()
	c.drawJoints()
	c.drawWater()
	c.drawHeat()
	c.drawMasses()
	c.drawMarkers()
	return c.develop()
}

const bandHeight = 16

type bandTask struct {
	height int
	work   func(top, end int)
}

func (t bandTask) RunChunk(band int) { t.work(num.ChunkRange(band, t.height, bandHeight)) }

func (c *canvas) eachBand(work func(top, end int)) {
	c.run.Run(num.Chunks(c.height, bandHeight), bandTask{c.height, work})
}

// eachPixel may write only to the pixel that it is given.
func (c *canvas) eachPixel(work func(x, y, i int)) {
	c.eachBand(func(top, end int) {
		for y := top; y < end; y++ {
			for x := range c.width {
				work(x, y, x+c.width*y)
			}
		}
	})
}

// eachInDisc visits the pixels of some rows whose centres are within a radius of a place.
func (c *canvas) eachInDisc(x, y, radius float64, top, end int, visit func(i int, away2 float64)) {
	left, right := num.FloorIn(x-radius, 0, c.width), num.FloorIn(x+radius+1, 0, c.width)
	for row := num.FloorIn(y-radius, top, end); row < num.FloorIn(y+radius+1, top, end); row++ {
		for column := left; column < right; column++ {
			dx, dy := float64(column)+0.5-x, float64(row)+0.5-y
			if away2 := dx*dx + dy*dy; away2 < radius*radius {
				visit(column+c.width*row, away2)
			}
		}
	}
}

func mix(a, b num.Vec3, share float64) num.Vec3 { return a.AddScaled(b.Sub(a), share) }

const levels = 4096

// encoding is the sRGB curve, by the square root of the linear value so that dark tones have steps to spare.
var encoding = sync.OnceValue(func() (table *[levels]uint8) {
	table = new([levels]uint8)
	for i := range table {
		linear := math.Pow(float64(i)/(levels-1), 2)
		encoded := 1.055*math.Pow(linear, 1/2.4) - 0.055
		if linear < 0.0031308 {
			encoded = 12.92 * linear
		}
		table[i] = uint8(math.Round(255 * encoded))
	}
	return table
})

func (c *canvas) develop() *image.RGBA {
	picture, table := image.NewRGBA(image.Rect(0, 0, c.width, c.height)), encoding()
	c.eachPixel(func(_, _, i int) {
		for channel := range 3 {
			picture.Pix[4*i+channel] = table[num.FloorIn(levels*math.Sqrt(c.colours[i].At(channel)), 0, levels-1)]
		}
		picture.Pix[4*i+3] = 255
	})
	return picture
}

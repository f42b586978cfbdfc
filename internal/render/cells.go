package render

import (
	"image"
	"image/color"

	"worldsim/internal/sim/grid"
)

// Cells is a grid as a picture, a pixel to a cell. It works out one row at a time, so a vast grid needs no
// vast picture. It is not safe for concurrent use.
type Cells struct {
	grid    *grid.System
	window  grid.Window
	palette color.Palette
	row     int
	levels  []byte // of that row
}

// CellsOf returns a picture that is valid until the grid changes.
func CellsOf(g *grid.System, window grid.Window) *Cells {
	c := &Cells{grid: g, window: window, row: -1}
	for _, rgb := range g.Colours() {
		c.palette = append(c.palette, color.RGBA{rgb[0], rgb[1], rgb[2], 255})
	}
	return c
}

// Bounds is part of image.Image.
func (c *Cells) Bounds() image.Rectangle {
	width, height := c.window.Size()
	return image.Rect(0, 0, width, height)
}

// ColorModel is the rule's palette.
func (c *Cells) ColorModel() color.Model { return c.palette }

// ColorIndexAt returns a cell's level.
func (c *Cells) ColorIndexAt(x, y int) uint8 {
	if y != c.row {
		line := c.window
		line.Row, line.Rows = line.Row+y*line.Stride, 1
		c.row, c.levels = y, c.grid.AppendLevels(c.levels[:0], line)
	}
	return c.levels[x]
}

// At returns a cell's colour.
func (c *Cells) At(x, y int) color.Color { return c.palette[c.ColorIndexAt(x, y)] }

// Paletted returns a copy that outlasts the grid.
func (c *Cells) Paletted() *image.Paletted {
	size := c.Bounds()
	return &image.Paletted{Pix: c.grid.AppendLevels(make([]byte, 0, size.Dx()*size.Dy()), c.window), Stride: size.Dx(), Rect: size, Palette: c.palette}
}

// drawGrid fits a whole grid into a view.
func drawGrid(g *grid.System, view View) *image.RGBA {
	picture, colours := image.NewRGBA(image.Rect(0, 0, view.Width, view.Height)), g.Colours()
	cellsPerPixel := max(float64(g.Width)/float64(view.Width), float64(g.Height)/float64(view.Height)) / view.Zoom
	for y := range view.Height {
		for x := range view.Width {
			row := float64(g.Height)/2 + (float64(y)+0.5-float64(view.Height)/2)*cellsPerPixel
			col := float64(g.Width)/2 + (float64(x)+0.5-float64(view.Width)/2)*cellsPerPixel
			rgb := [3]uint8{27, 32, 43}
			if row >= 0 && col >= 0 && int(row) < g.Height && int(col) < g.Width {
				rgb = colours[uint8(255*g.At(g.ShownChannel(), int(row), int(col)))]
			}
			picture.SetRGBA(x, y, color.RGBA{rgb[0], rgb[1], rgb[2], 255})
		}
	}
	return picture
}

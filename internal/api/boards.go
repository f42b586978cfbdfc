package api

import (
	"bytes"
	"cmp"
	"image"

	"worldsim/internal/host"
	"worldsim/internal/render"
	"worldsim/internal/world"
)

var cameraParameters = []parameter{
	{"width", "integer", "Pixels, from 1 to 4096; the camera's own if absent"},
	{"height", "integer", "Likewise"},
}

func getBoard(c *call) (report *world.BoardReport, failure error) {
	err := c.read(func(_ *host.Live, w *world.World) { report, failure = w.DescribeBoard() })
	return report, cmp.Or(err, failure)
}

// shot is what a camera sees, copied so that drawing it holds the world up no longer.
type shot struct {
	scene *render.Scene
	view  render.View
}

func takeShot(w *world.World, name string) (shot, error) {
	camera, pose, err := w.CameraPose(name)
	if err != nil {
		return shot{}, err
	}
	return shot{render.Capture(w), render.View{Width: camera.Width, Height: camera.Height, From: &pose, FovY: camera.FovY}}, nil
}

func (c *call) develop(s shot) (*image.RGBA, error) {
	select {
	case c.drawing <- struct{}{}:
		defer func() { <-c.drawing }()
		return s.scene.Draw(s.view, c.host.Pool), nil
	case <-c.context().Done():
		return nil, c.context().Err()
	}
}

func getCameraImage(c *call) (raw, error) {
	var s shot
	var failure error
	err := c.read(func(_ *host.Live, w *world.World) { s, failure = takeShot(w, c.request.PathValue("name")) })
	if err := cmp.Or(err, failure, queryWithin(c, "width", &s.view.Width, 1, render.MaxSide), queryWithin(c, "height", &s.view.Height, 1, render.MaxSide)); err != nil {
		return nil, err
	}
	return c.encodeShot(s)
}

// encodeShot returns a PNG. A picture takes some 100 bytes a pixel on its way, so the server draws one at a time.
func (c *call) encodeShot(s shot) (raw, error) {
	picture, err := c.develop(s)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	err = render.WritePNG(&encoded, picture)
	return encoded.Bytes(), err
}

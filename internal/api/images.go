package api

import (
	"math"
	"slices"
	"strconv"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/render"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

var imageParameters = []parameter{
	{"width", "integer", "Pixels, from 1 to 4096; 1280 if absent"},
	{"height", "integer", "Pixels, from 1 to 4096; 720 if absent"},
	{"yaw", "number", "Degrees about +y from the +z side, from -360 to 360; 25 if absent"},
	{"pitch", "number", "Degrees above the horizon, from -90 to 90; 22 if absent"},
	{"zoom", "number", "From 0.01 to 100; 1, which frames the scene, if absent"},
}

var slotImageParameters = append(slices.Clone(imageParameters), parameter{"slot", "integer", "0 if absent"})

// queryWithin reads a parameter into a number, if it is given, and refuses one that is out of range.
func queryWithin[T int | float64](c *call, name string, into *T, low, high T) error {
	text, given := c.query[name]
	if !given {
		return nil
	}
	_, whole := any(low).(int)
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= float64(low) && x <= float64(high)) || whole && x != math.Floor(x) {
		kind := map[bool]string{false: "a number", true: "a whole number"}[whole]
		return c.Failf("?"+name, "is %q; it must be %s from %v to %v", input.Shorten(text), kind, low, high)
	}
	*into = T(x)
	return nil
}

// drawImage holds the world only while it is captured.
func (c *call) drawImage(capture func() (*render.Scene, error)) (raw, error) {
	view := render.DefaultView()
	for _, err := range []error{
		queryWithin(c, "width", &view.Width, 1, render.MaxSide), queryWithin(c, "height", &view.Height, 1, render.MaxSide),
		queryWithin(c, "yaw", &view.Yaw, -360, 360), queryWithin(c, "pitch", &view.Pitch, -90, 90), queryWithin(c, "zoom", &view.Zoom, 0.01, 100),
	} {
		if err != nil {
			return nil, err
		}
	}
	scene, err := capture()
	if err != nil {
		return nil, err
	}
	return c.encodeShot(shot{scene, view})
}

func getImage(c *call) (raw, error) {
	return c.drawImage(func() (scene *render.Scene, err error) {
		err = c.read(func(_ *host.Live, w *world.World) { scene = render.Capture(w) })
		return scene, err
	})
}

func getEnvImage(c *call) (raw, error) {
	return c.drawImage(func() (scene *render.Scene, err error) {
		err = c.useEnv(func(env *host.Env, first *task.Batch) error {
			slot := 0
			if err := queryWithin(c, "slot", &slot, 0, env.Count-1); err != nil {
				return err
			}
			w, markers, err := c.cluster.Look(c.context(), env, first, slot)
			if err == nil {
				scene = render.Capture(w)
				scene.Markers = markers
			}
			return err
		})
		return scene, err
	})
}

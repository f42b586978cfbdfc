package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"worldsim/internal/num"
	"worldsim/internal/render"
	"worldsim/internal/world"
)

// A run is sampled at most mostMoments times, and an animation is held in memory, a byte to a pixel.
const mostMoments, mostAnimationPixels = 300, 1 << 30

// output is the picture or the animation of a run. A nil output does nothing.
type output struct {
	path     string
	animated bool
	ticks    int
	film     render.Film
	file     *os.File // beside path, so that a run that fails leaves an older picture whole
}

// newOutput checks the flags before any work is done.
func newOutput(path, size string, ticks int, pool *num.Pool) (*output, error) {
	view := render.DefaultView()
	width, height, _ := strings.Cut(strings.ToLower(size), "x")
	view.Width, _ = strconv.Atoi(width)
	view.Height, _ = strconv.Atoi(height)
	if min(view.Width, view.Height) < 1 || max(view.Width, view.Height) > render.MaxSide {
		return nil, fmt.Errorf("--size is %q; it must be a width and a height from 1 to %d, such as 1280x720", size, render.MaxSide)
	}
	if path == "" {
		return nil, nil
	}
	kind := strings.ToLower(filepath.Ext(path))
	if kind != ".png" && kind != ".gif" {
		return nil, fmt.Errorf("--output is %q; it must end in .png or .gif", path)
	}
	o := &output{path: path, animated: kind == ".gif", ticks: ticks, film: render.Film{View: view, Pool: pool}}
	if frames := min(ticks+1, mostMoments); o.animated && frames*view.Width*view.Height > mostAnimationPixels {
		return nil, fmt.Errorf("--size is %q; an animation of %d frames may have at most %d pixels in each", size, frames, mostAnimationPixels/frames)
	}
	var err error
	if o.file, err = os.Create(path + ".part"); err != nil {
		return nil, failed(fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err)))
	}
	return o, nil
}

// see is called at the start and after every tick. An animation plays in real time where 20
// frames a second allow that, and otherwise faster.
func (o *output) see(w *world.World) {
	if o == nil {
		return
	}
	const frameTime = 0.05 // s
	stride := max(num.FloorIn(math.Round(frameTime/w.DT()), 1, math.MaxInt32), num.Chunks(o.ticks, mostMoments))
	if tick, _ := w.Clock(); int(tick)%stride != 0 && int(tick) != o.ticks {
		return
	}
	if o.film.Follow(render.Capture(w)); o.animated {
		o.film.AddFrame(num.FloorIn(math.Round(100*float64(stride)*w.DT()), 2, 5))
	}
}

func (o *output) save() (err error) {
	switch {
	case o == nil:
		return nil
	case o.animated:
		err = o.film.WriteGIF(o.file)
	default:
		err = render.WritePNG(o.file, o.film.Still())
	}
	if err = errors.Join(err, o.file.Close()); err != nil {
		return err
	}
	return os.Rename(o.file.Name(), o.path)
}

// discard removes what save has not kept. After a save both calls fail, harmlessly.
func (o *output) discard() {
	if o != nil {
		_, _ = o.file.Close(), os.Remove(o.file.Name())
	}
}

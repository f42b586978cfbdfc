package render

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"math"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

var view = View{Width: 200, Height: 200, Zoom: 1}

func build(t *testing.T, text string) *world.World {
	var r input.Reader
	scene, err := wdl.Parse(&r, []byte(text))
	if err != nil || r.Warnings.List() != nil {
		t.Fatal(err, r.Warnings.List())
	}
	w, err := scene.Build(nil)
	if err != nil || w.Flush() != nil {
		t.Fatal(err)
	}
	return w
}

func count(picture *image.RGBA, passes func(color.RGBA) bool) (n float64) {
	for i := 0; i < len(picture.Pix); i += 4 {
		if passes(color.RGBA{picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], 255}) {
			n++
		}
	}
	return n
}

func isWarm(c color.RGBA) bool { return int(c.R) > int(c.B)+45 }

func TestShapesCoverTheirTrueArea(t *testing.T) {
	for shape, area := range map[string]float64{
		`"sphere[r=0.3]"`: math.Pi * 0.09, `"box[hx=0.4, hy=0.2, hz=0.01]"`: 0.32, `"capsule[r=0.2, h=0.3]"`: math.Pi*0.04 + 0.24,
		`"box[hx=0.01, hy=0.2, hz=0.4]", "quat": [0, 1, 0, 1]`: 0.32,
	} {
		s := Capture(build(t, `{"entities": [{"a": {"material": "copper", "shape": `+shape+`}}]}`))
		zoomed := View{Width: 400, Height: 400, Zoom: 3}
		c := zoomed.frame(s.extent())
		_, _, scale := c.project(num.V(0, 2, 0))
		if got := count(s.Draw(zoomed, nil), isWarm) / (scale * scale); math.Abs(got/area-1) > 0.04 {
			t.Errorf("%s covers %.4f m², want %.4f", shape, got, area)
		}
	}
}

func TestSpinShowsAndThreadsDoNot(t *testing.T) {
	pool := num.NewPool(2, true)
	defer pool.Close()
	draw := func(quat string, pool *num.Pool) []byte {
		return Capture(build(t, `{"entities": [{"a": {"radius": 1, "quat": `+quat+`}, "b": {"material": "water", "radius": 0.3, "at": [1, 1, 1]}}]}`)).Draw(view, pool).Pix
	}
	if still := draw("[0, 0, 0, 1]", nil); !bytes.Equal(still, draw("[0, 0, 0, 1]", pool)) || bytes.Equal(still, draw("[0, 0, 0.3, 1]", nil)) {
		t.Error("a turned ball must look different, and a second thread must not")
	}
}

func TestShadowFallsAwayFromTheSun(t *testing.T) {
	s, above := Capture(build(t, `{"entities": [{"a": {"radius": 0.3}}]}`)), View{Width: 200, Height: 200, Pitch: 90, Zoom: 1}
	c, picture := above.frame(s.extent()), s.Draw(above, nil)
	brightness := func(side float64) float64 {
		x, y, _ := c.project(sun.Scale(side*2/sun.Y).With(1, 0))
		return float64(picture.RGBAAt(int(x), int(y)).G)
	}
	if shaded, lit := brightness(-1), brightness(1); shaded > 0.75*lit {
		t.Errorf("the shadow is %g, and the open floor %g", shaded, lit)
	}
}

func TestWaterHasNoHolesAndHeatShowsThroughIt(t *testing.T) {
	const tank = `{"bounds": {"min": [0, 0, 0], "max": [1, 1, 0.3]}, "events": [{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [1, 0.5, 0.3]}`
	s := Capture(build(t, tank+`]}`))
	c, picture := view.frame(s.extent()), s.Draw(view, nil)
	for i := range 400 {
		x, y, _ := c.project(num.V(0.1+0.04*float64(i%20), 0.1+0.015*float64(i/20), 0.3))
		if pixel := picture.RGBAAt(int(x), int(y)); int(pixel.B) < int(pixel.R)+40 {
			t.Fatalf("the pixel at %.0f, %.0f is %v, which is not water", x, y, pixel)
		}
	}
	heated := Capture(build(t, tank+`, {"type": "set_temperature", "min": [0, 0, 0], "max": [0.5, 0.5, 1], "kelvin": 300}]}`))
	if cold, warm := count(picture, isWarm), count(heated.Draw(view, nil), isWarm); cold > 0 || warm < 2000 {
		t.Errorf("%g warm pixels without heat, and %g with it", cold, warm)
	}
}

func TestCameraFitsAnyScale(t *testing.T) {
	for _, far := range []string{"1e-9", "1", "1e20"} {
		s := Capture(build(t, `{"systems": {"nbody": {"enabled": true}}, "events": [
			{"type": "spawn_nbody", "pos": [`+far+`, 0, 0], "mass": 1}, {"type": "spawn_nbody", "pos": [0, 0, 0], "mass": 1}]}`))
		if n := count(s.Draw(view, nil), isWarm); math.Abs(n/(math.Pi*8.24*8.24)-1) > 0.15 {
			t.Errorf("at %s m the first mass covers %g pixels", far, n)
		}
	}
}

func TestAnimationKeepsItsColours(t *testing.T) {
	w := build(t, `{"entities": [{"a": {"material": "copper", "radius": 0.6}, "b": {"material": "water", "at": [1, 1, 1]}}]}`)
	film := Film{View: DefaultView()}
	film.View.Width, film.View.Height = 160, 120
	for range 2 {
		film.Follow(Capture(w))
		film.AddFrame(5)
	}
	var encoded bytes.Buffer
	if err := film.WriteGIF(&encoded); err != nil {
		t.Fatal(err)
	}
	decoded, err := gif.DecodeAll(&encoded)
	if err != nil || len(decoded.Image) != 2 {
		t.Fatal(err)
	}
	worst, still := 0.0, film.Still()
	for i, index := range decoded.Image[1].Pix {
		r, g, b, _ := decoded.Image[1].Palette[index].RGBA()
		for channel, level := range []uint32{r, g, b} {
			worst = max(worst, math.Abs(float64(level>>8)-float64(still.Pix[4*i+channel])))
		}
	}
	if worst > 24 {
		t.Errorf("a channel is off by %g of 255", worst)
	}
}

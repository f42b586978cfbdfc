package api

import (
	"worldsim/examples"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/render"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

type examplesReply struct {
	Examples []examples.Example `json:"examples"`
}

func listExamples(*call) (examplesReply, error) { return examplesReply{examples.All()}, nil }

func getExampleImage(c *call) (raw, error) {
	return c.drawImage(func() (*render.Scene, error) {
		id := c.request.PathValue("id")
		example, found := examples.Find(id)
		if !found {
			return nil, input.Errorf("not_found", "there is no example %q; /v1/examples lists them", input.Shorten(id))
		}
		scene, err := wdl.Parse(&c.Reader, []byte(example.WDL))
		if err != nil {
			return nil, err
		}
		w, err := scene.Build(c.host.Pool)
		if err == nil {
			err = w.Flush()
		}
		if err != nil {
			return nil, err
		}
		return preview(w)
	})
}

// preview shows how a scene starts, or if it has only a few point masses, which look alike at rest, their trails. A grid is left to grow.
func preview(w *world.World) (*render.Scene, error) {
	const moments, ticksApart, few = 250, 30, 64
	const gridSeconds = 4
	for w.Grid() != nil && float64(w.Now())*w.DT() < gridSeconds {
		if err := w.Tick(); err != nil {
			return nil, err
		}
	}
	var film render.Film
	scene := render.Capture(w)
	isOrbit := len(w.PointMasses()) > 0 && len(w.PointMasses()) <= few && len(w.Bodies())+len(w.Particles()) == 0
	for tick := 1; tick <= moments*ticksApart && isOrbit; tick++ {
		if err := w.Tick(); err != nil {
			return nil, err
		}
		if tick%ticksApart == 0 {
			scene = render.Capture(w)
			film.Follow(scene)
		}
	}
	return scene, nil
}

type sceneReply struct {
	WDL string `json:"wdl"`
}

func getScene(c *call) (reply sceneReply, err error) {
	var name *string
	var outline world.Outline
	err = c.read(func(live *host.Live, w *world.World) { name, outline = live.Name, w.Outline() })
	if err != nil {
		return reply, err
	}
	c.Warnings.Add(outline.Losses...)
	reply.WDL, err = wdl.Write(name, outline)
	return reply, err
}

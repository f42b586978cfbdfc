package grid

import (
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/law"
)

// Param is a number that a rule takes.
type Param struct {
	Default float64 `json:"default" required:"true" limit:"1e9"`
	Min     float64 `json:"min" default:"0" limit:"1e9"`
	Max     float64 `json:"max" default:"1" limit:"1e9"`
	Step    float64 `json:"step,omitempty" range:"[0, 1e9]" doc:"Of a slider. If it is 1, the value must be whole"`
	// Usual is where a slider ends, if that is short of Max.
	Usual       float64 `json:"usual_max,omitempty" limit:"1e9" doc:"Where a slider ends, if not at max"`
	Description string  `json:"description,omitempty" range:"[0, 1024]"`
}

// Stop is a colour of a palette, which runs in straight lines from black at 0.
type Stop struct {
	At     float64 `json:"at" required:"true" range:"[0, 1]"`
	Colour [3]int  `json:"color" required:"true" range:"[0, 255]"`
}

// Info is what a rule offers.
type Info struct {
	Name        string               `json:"name" default:"custom" range:"[1, 128]"`
	Description string               `json:"description,omitempty" range:"[0, 1024]"`
	Channels    []string             `json:"channels" required:"true" range:"[1, 16]"`
	Shown       string               `json:"shown,omitempty" doc:"The channel that is drawn and counted; the first if absent"`
	Params      input.Object[Param]  `json:"params,omitempty"`
	Presets     input.Object[Values] `json:"presets,omitempty"`
	Palette     []Stop               `json:"palette,omitempty" range:"[0, 256]" doc:"Grey if absent"`
}

// ShownChannel returns its place.
func (i *Info) ShownChannel() int { return max(slices.Index(i.Channels, i.Shown), 0) }

// Colours returns that of each level from 0 to 255.
func (i *Info) Colours() (colours [256][3]uint8) {
	stops := append([]Stop{{}}, i.Palette...)
	if len(i.Palette) == 0 {
		stops = append(stops, Stop{1, [3]int{255, 255, 255}})
	}
	for level := range colours {
		t := float64(level) / 255
		for len(stops) > 2 && t >= stops[1].At {
			stops = stops[1:]
		}
		from, to, share := stops[0], stops[1], 1.0
		if t < to.At {
			share = (t - from.At) / (to.At - from.At)
		}
		for k := range 3 {
			colours[level][k] = uint8(float64(from.Colour[k]) + float64(share*float64(to.Colour[k]-from.Colour[k])) + 1e-9)
		}
	}
	return colours
}

// kind is a rule before its size and its parameters are known.
type kind struct {
	Info
	isBits bool
	// build sets the halo, the convolutions and the step.
	build func(r *Rule, params values) error
	// rest fills a grid that is to be empty, and start one that is not. Either may be nil.
	rest, start func(s *sower) error
}

func paramsOf(params ...input.Member[Param]) input.Object[Param] { return params }

func param(name string, p Param, description string) input.Member[Param] {
	p.Description = description
	return input.Member[Param]{Key: name, Value: p}
}

// preset takes names and numbers in turn.
func preset(name string, pairs ...any) input.Member[Values] {
	p := input.Member[Values]{Key: name, Value: Values{}}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		p.Value = append(p.Value, input.Member[Value]{Key: pairs[0].(string), Value: Value{law.Numbers{pairs[1].(float64)}}})
	}
	return p
}

// The rules that pattern files imply.
const (
	LifeName  = "game_of_life" // B3/S23
	LeniaName = "lenia"
)

var white = Stop{1, [3]int{255, 255, 255}}

// The rules, ranges, presets and palettes are those of gridlife (rkv0id/gridlife). Lenia's ranges are wider, to hold all of Bert Chan's creatures.
var builtIn = []*kind{
	lifeKind(LifeName, "Conway's Life. Any other B/S rule can be named, as B36/S23"),
	{
		Info: Info{
			Name: "gray_scott", Description: "Gray and Scott's reaction of two chemicals that diffuse", Channels: []string{"u", "v"}, Shown: "v",
			Params: paramsOf(
				param("feed_rate", Param{Default: 0.0367, Min: 0.01, Max: 0.1, Step: 0.001}, "F"), param("kill_rate", Param{Default: 0.0649, Min: 0.01, Max: 0.1, Step: 0.001}, "k"),
				param("diffusion_u", Param{Default: 0.21, Max: 0.3, Step: 0.01}, ""), param("diffusion_v", Param{Default: 0.105, Max: 0.3, Step: 0.01}, ""),
				param("dt", Param{Default: 1, Min: 0.1, Max: 2, Step: 0.1}, ""),
			),
			Presets: input.Object[Values]{
				preset("mitosis", "feed_rate", 0.0367, "kill_rate", 0.0649), preset("coral", "feed_rate", 0.0545, "kill_rate", 0.062),
				preset("spirals", "feed_rate", 0.014, "kill_rate", 0.045), preset("worms", "feed_rate", 0.078, "kill_rate", 0.061),
				preset("holes", "feed_rate", 0.039, "kill_rate", 0.058),
			},
			Palette: []Stop{{0.25, [3]int{60, 0, 100}}, {0.5, [3]int{200, 0, 120}}, {0.75, [3]int{255, 130, 0}}, {1, [3]int{255, 255, 200}}},
		},
		build: buildGrayScott, rest: fillU, start: sowGrayScott,
	},
	{
		Info: Info{
			Name: LeniaName, Description: "Bert Chan's Lenia: Life made continuous, with creatures that swim", Channels: []string{"a"},
			Params:  leniaParams(param("T", Param{Default: 10, Min: 1, Max: 10000, Usual: 20, Step: 0.5}, "Steps in a unit of time"), 0.014),
			Presets: input.Object[Values]{preset("orbium"), preset("orbium_swarm")},
			Palette: []Stop{{0.2, [3]int{40, 20, 10}}, {0.5, [3]int{200, 100, 30}}, {0.8, [3]int{255, 220, 80}}, white},
		},
		build: buildLenia, start: sowOrbia,
	},
	{
		Info: Info{
			Name: "asymptotic_lenia", Description: "Lenia whose cells relax towards a target", Channels: []string{"a"},
			Params:  leniaParams(param("dt", Param{Default: 0.1, Min: 0.01, Max: 0.3, Step: 0.01}, ""), 0.015),
			Presets: input.Object[Values]{preset("turing"), preset("stripes", "mu", 0.16, "sigma", 0.017)},
			Palette: []Stop{{0.25, [3]int{30, 0, 60}}, {0.55, [3]int{130, 20, 180}}, {0.8, [3]int{220, 80, 220}}, white},
		},
		build: buildAsymptoticLenia, start: sowSquares,
	},
	{
		Info: Info{
			Name: "smoothlife", Description: "SmoothLife as gridlife has it, blending two bands", Channels: []string{"a"},
			Params:  smoothParams(12, param("euler", Param{Max: 1, Step: 1}, "1 moves a tenth of the way in each step")),
			Presets: input.Object[Values]{preset("stable"), preset("wicks", "b1", 0.257, "b2", 0.336, "d1", 0.365, "d2", 0.549, "euler", 1.0)},
			Palette: smoothPalette,
		},
		build: buildSmoothLife, start: sowDiscs,
	},
	{
		Info: Info{
			Name: "smoothlife_rafler", Description: "SmoothLife as Stephan Rafler published it (arXiv:1111.1567)", Channels: []string{"a"},
			Params:  smoothParams(21, param("dt", Param{Max: 1, Step: 0.01}, "0 takes whole steps; otherwise a cell gains dt·(2s − 1)")),
			Presets: input.Object[Values]{preset("glider"), preset("smooth", "b1", 0.257, "b2", 0.336, "d1", 0.365, "d2", 0.549, "dt", 0.1)},
			Palette: smoothPalette,
		},
		build: buildRafler, start: sowBlocks,
	},
}

var smoothPalette = []Stop{{0.3, [3]int{0, 30, 60}}, {0.6, [3]int{20, 130, 160}}, {0.85, [3]int{100, 210, 220}}, white}

// rings is the one parameter that is a list.
const rings = "b"

func leniaParams(pace input.Member[Param], sigma float64) input.Object[Param] {
	return paramsOf(
		param("R", Param{Default: 13, Min: 2, Max: MaxHalo, Step: 1}, "The kernel's radius"), pace,
		param("mu", Param{Default: 0.15, Max: 1, Usual: 0.5, Step: 0.001}, "Where growth peaks; also m"),
		param("sigma", Param{Default: sigma, Min: 0.0001, Max: 1, Usual: 0.1, Step: 0.0001}, "Its width; also s"),
		param(rings, Param{Default: 1, Max: 1}, `The height of each ring, as a list or as "1/2,1"`),
		param("kn", Param{Default: 2, Min: 1, Max: 4, Step: 1}, "A ring's shape: 1 polynomial, 2 exponential, 3 step, 4 staircase"),
		param("gn", Param{Default: 2, Min: 1, Max: 3, Step: 1}, "Growth: 1 polynomial, 2 Gaussian, 3 step"),
	)
}

func smoothParams(radius float64, pace input.Member[Param]) input.Object[Param] {
	share := func(name string, value float64, description string) input.Member[Param] {
		return param(name, Param{Default: value, Max: 1, Step: 0.001}, description)
	}
	return paramsOf(
		param("ra", Param{Default: radius, Min: 4, Max: MaxHalo, Step: 1}, "The ring's outer radius"),
		share("b1", 0.278, "Birth, from"), share("b2", 0.365, "Birth, to"), share("d1", 0.267, "Survival, from"), share("d2", 0.445, "Survival, to"),
		param("alpha_n", Param{Default: 0.028, Min: 0.001, Max: 0.1, Step: 0.001}, "The width of those edges"),
		param("alpha_m", Param{Default: 0.147, Min: 0.001, Max: 0.5, Step: 0.001}, "That of the edge between dead and alive"), pace,
	)
}

// Listed is a built-in rule.
type Listed struct {
	Info
	Halo int `json:"halo" doc:"With the default parameters"`
}

// Catalogue returns the built-in rules.
func Catalogue() (all []Listed) {
	for _, k := range builtIn {
		r := &Rule{}
		_ = k.build(r, values(k.defaults())) // the defaults are sound
		all = append(all, Listed{k.Info, r.Halo})
	}
	return all
}

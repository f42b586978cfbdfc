package world

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
)

// View says how much of a world to observe.
type View struct {
	IncludeFluid  bool `json:"include_fluid" default:"false" lenient:"true"`
	IncludeFields bool `json:"include_fields" default:"false" lenient:"true" doc:"The temperature of every cell"`
	FluidStride   int  `json:"fluid_stride" default:"1" lenient:"true" range:"[1, 256]" clamp:"true" doc:"Every stride-th particle"`
}

// Observation is a world's state as columns.
type Observation struct {
	Type            string        `json:"type" enum:"observation"`
	Tick            uint64        `json:"tick"`
	Time            float64       `json:"time"`
	Hash            string        `json:"hash"`
	Bodies          BodyColumns   `json:"bodies"`
	Fluid           *FluidColumns `json:"fluid"`
	NBody           MassColumns   `json:"nbody"`
	Fields          *Fields       `json:"fields"`
	TemperatureMean Number        `json:"temperature_mean" doc:"Over all cells, K"`
}

// BodyColumns is the bodies.
type BodyColumns struct {
	positions[F64]
	velocities[F64]
	rotations[F64]
	R           F64 `json:"r" doc:"Bounding radius, m"`
	MatID       U8  `json:"mat_id"`
	ID          F64 `json:"id"`
	M           F64 `json:"m" doc:"kg"`
	Temperature F64 `json:"temperature" doc:"K"`
}

// FluidColumns is the water, in the order it was spawned.
type FluidColumns struct {
	positions[F64]
	velocities[F64]
	Rho          F64     `json:"rho" doc:"kg/m³"`
	Temperature  F64     `json:"temperature" from:"-" doc:"K"`
	Stride       int     `json:"stride"`
	H            float64 `json:"h" doc:"The smoothing length in force, m"`
	ParticleMass float64 `json:"particle_mass" doc:"kg"`
}

// MassColumns is the point masses.
type MassColumns struct {
	positions[F64]
	velocities[F64]
	M  F64 `json:"m" doc:"kg"`
	ID F64 `json:"id"`
}

// Fields is the heat grid.
type Fields struct {
	Temperature F64 `json:"temperature" doc:"K; cell (i, j, k) is element i + nx·(j + ny·k)"`
	gridSize
	Bounds num.Box `json:"bounds"`
}

type gridSize struct {
	NX int `json:"nx" required:"true" range:"[4, 256]"`
	NY int `json:"ny" required:"true" range:"[4, 256]"`
	NZ int `json:"nz" required:"true" range:"[4, 256]"`
}

func (w *World) gridSize() gridSize { return gridSize{w.heat.Res[0], w.heat.Res[1], w.heat.Res[2]} }

func packField(field *heat.Field) F64 {
	cells := field.FullCellTable()
	return cells.Pack(cells.Column("t"), 8, 1)
}

var (
	bodyColumns  = newColumnSet[BodyColumns]()
	fluidColumns = newColumnSet[FluidColumns]()
	massColumns  = newColumnSet[MassColumns]()
)

// Observe copies out the state. The caller gives the hash, which it usually has at hand.
func (w *World) Observe(view View, hash string) *Observation {
	field := w.Temperatures()
	o := &Observation{Type: "observation", Tick: w.tick, Time: w.time, Hash: hash, TemperatureMean: Number(heat.Ambient + field.MeanExcess())}
	bodyColumns.fill(&o.Bodies, w.rigid.BodyTable(), 1)
	massColumns.fill(&o.NBody, w.nbody.Table(), 1)
	o.Bodies.N, o.NBody.N = len(w.rigid.Bodies), len(w.nbody.Masses)
	if view.IncludeFluid {
		water, stride := w.FluidSettings(), max(view.FluidStride, 1)
		o.Fluid = &FluidColumns{Stride: stride, H: water.H, ParticleMass: water.ParticleMass()}
		fluidColumns.fill(o.Fluid, w.fluid.Table(), stride)
		o.Fluid.Temperature = computeF64(len(w.fluid.Particles), stride, w.particleKelvin)
		o.Fluid.N = num.Chunks(len(w.fluid.Particles), stride)
	}
	if view.IncludeFields {
		o.Fields = &Fields{packField(&field), w.gridSize(), w.config.Bounds}
	}
	return o
}

func (w *World) particleKelvin(particle int) float64 {
	return heat.Ambient + w.fluid.WarmthOf(particle)
}

// Picture is what a viewer draws: the state at single precision, with the water thinned by the tier.
type Picture struct {
	Tick   uint64       `json:"tick"`
	Time   float64      `json:"time"`
	Hash   string       `json:"hash"`
	Bounds num.Box      `json:"bounds"`
	Bodies bodyPicture  `json:"bodies"`
	Fluid  fluidPicture `json:"fluid"`
	NBody  massPicture  `json:"nbody"`
	Grid   *gridPicture `json:"grid,omitempty"`
}

type bodyPicture struct {
	positions[F32]
	velocities[F32]
	rotations[F32]
	R   F32 `json:"r"`
	Mat U8  `json:"mat" from:"mat_id"`
	ID  F64 `json:"id"`
}

type fluidPicture struct {
	positions[F32]
	Speed  F32 `json:"speed" from:"-"`
	Stride int `json:"stride"`
}

type massPicture struct {
	positions[F32]
	R F32 `json:"r" from:"-" doc:"A size to draw it at"`
}

var (
	bodyPictures  = newColumnSet[bodyPicture]()
	fluidPictures = newColumnSet[fluidPicture]()
	massPictures  = newColumnSet[massPicture]()
)

// Picture copies out what a viewer draws.
func (w *World) Picture() Picture {
	p := Picture{Tick: w.tick, Time: w.time, Hash: w.Hash(), Bounds: w.config.Bounds, Grid: w.gridPicture()}
	particles, masses, stride := w.fluid.Particles, w.nbody.Masses, w.tier.Limits().Stride
	bodyPictures.fill(&p.Bodies, w.rigid.BodyTable(), 1)
	fluidPictures.fill(&p.Fluid, w.fluid.Table(), stride)
	massPictures.fill(&p.NBody, w.nbody.Table(), 1)
	p.Bodies.N, p.Fluid.N, p.NBody.N, p.Fluid.Stride = len(w.rigid.Bodies), num.Chunks(len(particles), stride), len(masses), stride
	p.Fluid.Speed = computeF32(len(particles), stride, func(i int) float64 { return particles[i].Vel.Wide().Len() })
	p.NBody.R = computeF32(len(masses), 1, func(i int) float64 { return num.Clamp(0.02*num.Cbrt(masses[i].Mass), 0.025, 0.5) })
	return p
}

package world

import (
	"encoding/binary"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/grid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
)

// SheetOptions is what a Sheet holds beside the state.
type SheetOptions struct {
	Scalar string  // of each particle: speed, pressure or temperature
	Slice  string  // x, y or z for a plane of temperatures across that axis, or empty
	At     float64 // where the plane is, as a share of the bounds
	Window grid.Window
}

// Sheet is all that a viewer needs of a world, as columns in one buffer.
type Sheet struct {
	Tick      uint64        `json:"tick"`
	Time      float64       `json:"time"`
	Hash      string        `json:"hash"`
	DT        float64       `json:"dt"`
	Bounds    num.Box       `json:"bounds"`
	Container bool          `json:"container"`
	Board     bool          `json:"board,omitempty"`
	Vehicles  int           `json:"vehicles,omitempty"`
	Halted    string        `json:"halted,omitempty"`
	Errors    []string      `json:"event_errors"`
	Pitch     float64       `json:"pitch"`
	Scalar    string        `json:"scalar"`
	Kelvin    [2]float64    `json:"kelvin"`
	Materials []Material    `json:"materials,omitempty"` // the world's own
	Slice     *SheetSlice   `json:"slice"`
	Grid      *SheetGrid    `json:"grid,omitempty"`
	Columns   []SheetColumn `json:"columns"`
	Data      []byte        `json:"-"`
}

// SheetSlice is a plane of temperatures. Its column runs along the lower of the other two axes first.
type SheetSlice struct {
	Axis   int     `json:"axis"`
	At     float64 `json:"at"`
	Width  int     `json:"width"`
	Height int     `json:"height"`
}

// SheetColumn is where one column lies in the Data. Each starts at a multiple of 8 bytes.
type SheetColumn struct {
	Group  string `json:"group"`
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

func (s *Sheet) add(group, name string, width int, packed []byte) {
	kind := map[int]string{1: "u8", 4: "f32", 8: "f64"}[width]
	s.Columns = append(s.Columns, SheetColumn{group, name, kind, len(s.Data), len(packed) / width})
	s.Data = append(append(s.Data, packed...), make([]byte, -len(packed)&7)...)
}

// addTable narrows every number to float32, but for ids, places and masses.
func (s *Sheet) addTable(group string, table state.Table, names ...string) {
	for _, name := range names {
		c := table.Column(name)
		width := min(c.Width(), 4)
		if slices.Contains([]string{"id", "px", "py", "pz", "m"}, name) {
			width = 8
		}
		s.add(group, name, width, table.Pack(c, width, 1))
	}
}

// Sheet copies out the world, with every particle.
func (w *World) Sheet(options SheetOptions) *Sheet {
	const newestErrors = 3
	water := w.FluidSettings()
	s := &Sheet{
		Tick: w.tick, Time: w.time, Hash: w.Hash(), DT: w.config.DT, Bounds: w.config.Bounds, Container: w.config.Container, Board: w.board != nil, Vehicles: len(w.cars()), Halted: w.halted,
		Errors: keepNewest(w.EventErrors(), newestErrors), Materials: w.OwnMaterials(), Pitch: water.Pitch(), Scalar: options.Scalar, Kelvin: [2]float64{heat.Ambient, heat.Ambient},
	}
	field := w.Temperatures()
	if len(field.Kelvin) > 0 {
		s.Kelvin = [2]float64{slices.Min(field.Kelvin), slices.Max(field.Kelvin)}
	}
	s.addTable("bodies", w.rigid.BodyTable(), "id", "px", "py", "pz", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz",
		"m", "temperature", "r", "sx", "sy", "sz", "shape", "mat_id", "motion")
	s.addRobots(w)
	s.addTable("nbody", w.nbody.Table(), "id", "px", "py", "pz", "vx", "vy", "vz", "m")
	s.addTable("heat_sources", w.heat.SourceTable(), "id", "px", "py", "pz", "radius", "power_w")
	s.addTable("ports", w.fluid.PortTable(), "id", "px", "py", "pz", "radius", "flow", "drain")
	paths := w.JointPaths()
	s.add("joints", "paths", 4, computeF32(12*len(paths), 1, func(i int) float64 { return paths[i/12][i/3%4].At(i % 3) }))
	s.add("fluid", "points", 4, w.packPoints(options.Scalar))
	if axis := slices.Index([]string{"x", "y", "z"}, options.Slice); axis >= 0 {
		s.addSlice(&field, axis, options.At)
	}
	if w.grid != nil {
		s.addGrid(w, options.Window)
	}
	return s
}

// addRobots marks the links among the bodies, and gives the force of each contact on one. A world with no robot pays for no rows.
func (s *Sheet) addRobots(w *World) {
	var bodies []rigid.Body
	var contacts [][2]num.Vec3 // a point and a force
	if len(w.rigid.Robots) > 0 {
		bodies = w.rigid.Bodies
		for c := range w.rigid.Contacts {
			if c.Push > 0 && bodies[c.Body].Jointed() {
				contacts = append(contacts, [2]num.Vec3{c.Point, c.Force()})
			}
			if c.Push > 0 && c.Other >= 0 && bodies[c.Other].Jointed() {
				contacts = append(contacts, [2]num.Vec3{c.Point, c.Force().Neg()})
			}
		}
	}
	s.add("bodies", "robot", 4, computeF32(len(bodies), 1, func(i int) float64 { return float64(bodies[i].Robot) }))
	for k, name := range []string{"px", "py", "pz", "fx", "fy", "fz"} {
		s.add("contacts", name, 4, computeF32(len(contacts), 1, func(i int) float64 { return contacts[i][k/3].At(k % 3) }))
	}
}

// packPoints interleaves x, y, z and the scalar, as a graphics processor takes them.
func (w *World) packPoints(scalar string) []byte {
	water, packed := w.FluidSettings(), make([]byte, 0, 16*len(w.fluid.Particles))
	for i, p := range w.fluid.Particles {
		var value float64
		switch scalar {
		case "pressure":
			value = water.Pressure(float64(p.Rho))
		case "temperature":
			value = w.particleKelvin(i)
		default:
			value = p.Vel.Wide().Len()
		}
		for _, x := range [4]float32{p.Pos.X, p.Pos.Y, p.Pos.Z, float32(value)} {
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(x))
		}
	}
	return packed
}

func (s *Sheet) addSlice(field *heat.Field, axis int, at float64) {
	across := [3][2]int{{1, 2}, {0, 2}, {0, 1}}[axis]
	width, height, bounds := field.Res[across[0]], field.Res[across[1]], field.Bounds
	s.Slice = &SheetSlice{axis, at, width, height}
	s.add("heat", "slice", 4, computeF32(width*height, 1, func(i int) float64 {
		share := num.Along(axis, at).With(across[0], (float64(i%width)+0.5)/float64(width)).With(across[1], (float64(i/width)+0.5)/float64(height))
		return field.At(bounds.Min.Add(share.Mul(bounds.Size())))
	}))
}

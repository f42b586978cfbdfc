package world

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/grid"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/state"
)

// Config is a world's settings. Written as JSON it is valid input that gives the same world.
type Config struct {
	Seed      uint64       `json:"seed" doc:"Seeds the jitter of new water"`
	SeedHex   string       `json:"seed_hex" doc:"The seed in hex, for clients whose numbers stop at 2^53. It wins over seed"`
	AutoStart bool         `json:"auto_start" doc:"False creates the world paused"`
	Durable   bool         `json:"durable" doc:"The world outlives the process, on a server that has a data directory. False by default in a batch"`
	Container bool         `json:"container" doc:"The six faces of bounds are walls for bodies and water"`
	Quality   Tier         `json:"quality"`
	DT        float64      `json:"dt" range:"(0, 1e20]" doc:"Length of a tick, s"`
	Bounds    num.Box      `json:"bounds" doc:"Holds the heat grid and new water"`
	Gravity   num.Vec3     `json:"gravity" limit:"1e6" doc:"On bodies and water, m/s²"`
	Systems   SystemConfig `json:"systems"`
	History   *History     `json:"history" doc:"Rows to keep of each tick; none if null"`
}

// SystemConfig is the settings of each solver.
type SystemConfig struct {
	Rigid RigidConfig  `json:"rigid"`
	Fluid FluidConfig  `json:"fluid"`
	Heat  HeatConfig   `json:"heat"`
	NBody NBodyConfig  `json:"nbody"`
	Grid  *grid.Config `json:"grid,omitempty" doc:"A cellular automaton, which takes one generation in each tick; none if absent"`
}

// RigidConfig is the settings of the bodies.
type RigidConfig struct {
	Restitution float64 `json:"restitution" range:"[0, 1]" clamp:"true" doc:"Of the walls, and of bodies that set none"`
	Friction    float64 `json:"friction" range:"[0, 2]" clamp:"true" doc:"Of the walls, and of bodies that set none"`
	Substeps    int     `json:"substeps" range:"[1, 16]" clamp:"true" doc:"The fewest per step; heavy loads and water take more"`
	Sleep       bool    `json:"sleep" doc:"Bodies at rest stop costing time"`
	MaxBodies   *int    `json:"max_bodies" range:"[1, inf)" doc:"Null follows the tier"`
}

// FluidConfig is the settings of the water.
type FluidConfig struct {
	Enabled      bool    `json:"enabled"`
	Frozen       bool    `json:"frozen" doc:"The water and the bodies stay put, and the water's velocities still carry heat"`
	H            float64 `json:"h" range:"[0.01, 0.5]" clamp:"true" doc:"Smoothing length, m; particles are h/1.3 apart"`
	Rho0         float64 `json:"rho0" range:"[1, 20000]" clamp:"true" doc:"Density at rest, kg/m³"`
	C            float64 `json:"c" range:"[1, 500]" clamp:"true" doc:"Numerical speed of sound, m/s"`
	ViscAlpha    float64 `json:"visc_alpha" range:"[0, 2]" clamp:"true" doc:"Monaghan's artificial viscosity"`
	MaxParticles *int    `json:"max_particles" range:"[1, inf)" doc:"Null follows the tier"`
}

// HeatConfig is the settings of the temperature field.
type HeatConfig struct {
	Enabled            bool    `json:"enabled"`
	Res                [3]int  `json:"res" range:"[4, 128]" doc:"Cells along x, y and z"`
	Alpha              float64 `json:"alpha" range:"[1e-9, 1e-2]" clamp:"true" doc:"Thermal diffusivity of the medium, which fills what water and bodies do not, m²/s"`
	VolumetricCapacity float64 `json:"volumetric_capacity" range:"[1e3, 1e8]" clamp:"true" doc:"Of the medium, J/(m³·K)"`
	Walls              Walls   `json:"walls"`
}

// NBodyConfig is the settings of the point masses.
type NBodyConfig struct {
	Enabled    bool    `json:"enabled"`
	Softening  float64 `json:"softening" range:"[0, inf)" clamp:"true" limit:"1e30" doc:"Plummer length, m"`
	G          float64 `json:"G" range:"[1e-60, 1e30]" doc:"The gravitational constant, in the units that the masses use"`
	Integrator string  `json:"integrator" enum:"leapfrog fourth_order"`
	Gravity    string  `json:"gravity" enum:"direct tree" doc:"Sum every pair, or distant masses in groups"`
}

func (c *NBodyConfig) settings() *nbody.Settings {
	return &nbody.Settings{G: c.G, Softening: c.Softening, FourthOrder: c.Integrator == "fourth_order", Tree: c.Gravity == "tree"}
}

// StandardGravity is in m/s².
const StandardGravity = 9.80665

// DefaultConfig returns the config of a world that sets nothing.
func DefaultConfig() Config {
	c := Config{
		AutoStart: true, DT: 1.0 / 60, Container: true, Quality: Medium, Durable: true,
		Bounds: num.Box{Min: num.V(-2, 0, -2), Max: num.V(2, 4, 2)}, Gravity: num.V(0, -StandardGravity, 0),
		Systems: SystemConfig{
			Rigid: RigidConfig{Restitution: 0.6, Friction: 0.35, Substeps: 2, Sleep: true},
			Fluid: FluidConfig{Enabled: true, H: 0.06, Rho0: 1000, C: 12, ViscAlpha: 0.08},
			Heat:  HeatConfig{Enabled: true, Res: [3]int{16, 16, 16}, Alpha: 1.43e-7, VolumetricCapacity: 4.186e6},
			NBody: NBodyConfig{Softening: 0.01, G: nbody.G, Integrator: "leapfrog", Gravity: "direct"},
		},
	}
	c.SetSeed(42)
	return c
}

// walls returns the container, or nil.
func (c *Config) walls() *num.Box {
	if !c.Container {
		return nil
	}
	return &c.Bounds
}

// SetSeed sets both forms of the seed.
func (c *Config) SetSeed(seed uint64) { c.Seed, c.SeedHex = seed, hex64(seed) }

func hex64(x uint64) string { return fmt.Sprintf("%016x", x) }

func parseHex64(text string) (uint64, error) {
	return strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 64)
}

// seedKeys are the two ways to give a seed.
type seedKeys struct {
	Seed    input.Value `json:"seed"`
	SeedHex *string     `json:"seed_hex"`
}

// resolve returns the seed. The number is not even read beside the hex, because a client may
// have rounded it out of range.
func (k *seedKeys) resolve(r *input.Reader, seed uint64) (uint64, error) {
	switch {
	case k.SeedHex != nil:
		seed, err := parseHex64(*k.SeedHex)
		if err != nil {
			return 0, r.Failf("seed_hex", "is %q; it must be at most 16 hex digits", input.Shorten(*k.SeedHex))
		}
		return seed, nil
	case k.Seed.Absent():
		return seed, nil
	}
	err := r.DecodeKey("seed", k.Seed, &seed)
	return seed, err
}

// Read starts from the defaults.
func (c *Config) Read(r *input.Reader, v input.Value) error { return c.ReadBeside(r, v) }

// ReadBeside is Read for an object that also holds other keys.
func (c *Config) ReadBeside(r *input.Reader, v input.Value, others ...string) error {
	type deeper struct{ Config } // so that seedKeys hides the fields of the same name
	given := struct {
		seedKeys
		deeper
	}{deeper: deeper{DefaultConfig()}}
	if err := r.DecodeFields(v, &given, others...); err != nil {
		return input.DefaultCode("bad_config", err)
	}
	*c = given.Config
	seed, err := given.resolve(r, c.Seed)
	if err == nil {
		c.SetSeed(seed)
		err = c.check(r)
	}
	return input.DefaultCode("bad_config", err)
}

func (c *Config) check(r *input.Reader) error {
	const thinnest = 1e-6
	if size := c.Bounds.Size(); min(size.X, size.Y, size.Z) < thinnest {
		return r.Failf("bounds", "runs from %v to %v; max must exceed min by at least %g m on each axis", c.Bounds.Min, c.Bounds.Max, thinnest)
	}
	if n := c.Systems.Rigid.MaxBodies; n != nil && *n > MaxBodies {
		return input.Errorf(LimitExceeded, "%s is %d; the limit is %d", r.Path("systems.rigid.max_bodies"), *n, MaxBodies)
	}
	if n := c.Systems.Fluid.MaxParticles; n != nil && *n > MaxParticles {
		return input.Errorf(LimitExceeded, "%s is %d; the limit is %d", r.Path("systems.fluid.max_particles"), *n, MaxParticles)
	}
	return CheckGridHistory(c.History, c.Systems.Grid)
}

// addTo hashes the settings that can change a later tick. The seed lives on in the RNG, and the
// tier in force is not the config's. A new key must be added under a name of its own, and only
// when it is not at its default, so that existing hashes hold.
func (c *Config) addTo(h *state.Hash) {
	bits := math.Float64bits
	flag := func(on bool) uint64 {
		if on {
			return 1
		}
		return 0
	}
	count := func(n *int) uint64 {
		if n == nil {
			return 0
		}
		return uint64(*n)
	}
	low, high, g, s := c.Bounds.Min, c.Bounds.Max, c.Gravity, &c.Systems
	h.AddWords("config", bits(c.DT), flag(c.Container), bits(g.X), bits(g.Y), bits(g.Z),
		bits(low.X), bits(low.Y), bits(low.Z), bits(high.X), bits(high.Y), bits(high.Z))
	h.AddWords("config.rigid", bits(s.Rigid.Restitution), bits(s.Rigid.Friction), uint64(s.Rigid.Substeps), flag(s.Rigid.Sleep), count(s.Rigid.MaxBodies))
	h.AddWords("config.fluid", flag(s.Fluid.Enabled), bits(s.Fluid.H), bits(s.Fluid.Rho0), bits(s.Fluid.C), bits(s.Fluid.ViscAlpha), count(s.Fluid.MaxParticles), flag(s.Fluid.Frozen))
	h.AddWords("config.heat", flag(s.Heat.Enabled), bits(s.Heat.Alpha), bits(s.Heat.VolumetricCapacity))
	for face, wall := range s.Heat.Walls.faces() {
		if wall.H > 0 {
			h.AddWords("config.heat.wall", uint64(face), bits(wall.H), bits(wall.Kelvin))
		}
	}
	masses := s.NBody.settings()
	h.AddWords("config.nbody", flag(s.NBody.Enabled), bits(masses.Softening), bits(masses.G), flag(masses.FourthOrder), flag(masses.Tree))
}

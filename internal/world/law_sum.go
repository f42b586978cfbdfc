package world

import (
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/rigid"
)

type sums = [sumsPerRow]float64

func forceOf(s *sums) num.Vec3  { return vec(s[:3]) }
func torqueOf(s *sums) num.Vec3 { return vec(s[3:]) }

// sum adds up the forces or the fluxes on some rows, which then act steadily for a step. The laws run twice,
// on the rows as foresee expects them halfway through it: the first sums correct that guess.
func sum[T any](c *court, kind, system string, rows []T, before *[]T, foresee func(i int, row, before *T, s *sums)) error {
	*before, c.sums = append((*before)[:0], rows...), num.Resize(c.sums, len(rows))
	defer copy(rows, *before)
	clear(c.sums)
	for range 2 {
		for i := range rows {
			foresee(i, &rows[i], &(*before)[i], &c.sums[i])
		}
		clear(c.sums)
		for _, l := range c.w.laws {
			if l.Kind == kind && l.On.System == system && c.prepare(l.rule) {
				if err := c.pass(l, c.matterRowsOf(l.rule)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// halfway returns the shift and the velocity at which to take the force for a step of h seconds. With the
// shift v·h/2 alone, the step is leapfrog. The term a·h²/12 makes a spring's period right to fourth order.
func halfway(vel, accel num.Vec3, h float64) (shift, then num.Vec3) {
	return vel.Scale(h/2).AddScaled(accel, h*h/12), vel.AddScaled(accel, h/2)
}

// pushMatter gives the bodies and the water the forces of laws and entities, for one of the steps of a tick.
func (w *World) pushMatter(round int, h float64) error {
	c := w.convene(float64((float64(round) + 0.5) * h))
	if c.round = round; w.hasLaw(law.Force, law.Bodies) {
		if err := c.pushBodies(h); err != nil {
			return err
		}
	}
	if w.hasLaw(law.Force, law.Fluid) && w.hasWater() {
		if err := c.pushWater(h); err != nil {
			return err
		}
	}
	return c.pushLinked()
}

func (c *court) pushBodies(h float64) error {
	w := c.w
	c.before.resting = w.rigid.Supported(c.before.resting)
	err := sum(c, law.Force, law.Bodies, w.rigid.Bodies, &c.before.bodies, func(i int, b, before *rigid.Body, s *sums) {
		var accel, spinAccel, shift, turn num.Vec3
		if b.Motion == rigid.Dynamic && b.Robot == 0 {
			if accel = forceOf(s).Scale(1 / b.Mass); !c.before.resting[i] {
				accel = accel.Add(w.config.Gravity)
			}
			if torqueOf(s) != (num.Vec3{}) {
				spinAccel = before.SpinFrom(torqueOf(s))
			}
		}
		shift, b.Vel = halfway(before.Vel, accel, h)
		turn, b.Spin = halfway(before.Spin, spinAccel, h)
		if b.Pos = before.Pos.Add(shift); turn != (num.Vec3{}) {
			b.Rot = before.Rot.Turn(turn)
		}
	})
	for i := range c.sums {
		if s := &c.sums[i]; *s != (sums{}) {
			w.rigid.Forces = append(w.rigid.Forces, rigid.Force{Body: int32(i), Force: forceOf(s), Torque: torqueOf(s), Remaining: 1})
		}
	}
	return err
}

// pushWater leaves gravity out of its guess, since pressure bears most of it.
func (c *court) pushWater(h float64) error {
	perMass := 1 / c.water.ParticleMass()
	err := sum(c, law.Force, law.Fluid, c.w.fluid.Particles, &c.before.particles, func(_ int, p, before *fluid.Particle, s *sums) {
		shift, vel := halfway(before.Vel.Wide(), forceOf(s).Scale(perMass), h)
		p.Pos, p.Vel = fluid.Narrow(before.Pos.Wide().Add(shift)), fluid.Narrow(vel)
	})
	c.pulls = num.Resize(c.pulls, len(c.sums))
	for i := range c.sums {
		c.pulls[i] = forceOf(&c.sums[i]).Scale(perMass)
	}
	return err
}

// moveMasses gives half of the laws' impulse before the step under gravity, and half after it.
func (w *World) moveMasses() error {
	dt, settings := w.config.DT, w.config.Systems.NBody.settings()
	if !w.hasLaw(law.Force, law.NBody) {
		return w.nbody.Step(&w.run, dt, settings)
	}
	c := w.convene(float64(dt / 2))
	err := sum(c, law.Force, law.NBody, w.nbody.Masses, &c.before.masses, func(_ int, m, before *nbody.Mass, s *sums) {
		shift, vel := halfway(before.Vel, forceOf(s).Scale(1/m.Mass), dt)
		m.Pos, m.Vel = before.Pos.Add(shift), vel
	})
	kick := func() {
		for i := range w.nbody.Masses {
			m := &w.nbody.Masses[i]
			m.Vel = m.Vel.AddScaled(forceOf(&c.sums[i]), dt/2/m.Mass)
		}
	}
	if err != nil {
		return err
	}
	kick()
	if err := w.nbody.Step(&w.run, dt, settings); err != nil {
		return err
	}
	kick()
	return w.nbody.Check()
}

// exchangeHeat runs the fluxes.
func (w *World) exchangeHeat() (err error) {
	c := w.convene(float64(w.config.DT / 2))
	if w.hasLaw(law.Flux, law.Bodies) {
		err = warm(c, law.Bodies, w.rigid.Bodies, &c.before.bodies, 0, func(b *rigid.Body) (*float64, float64) { return &b.Temperature, w.bodyCapacity(b) })
	}
	if capacity := heat.WaterHeat * c.water.ParticleMass(); err == nil && w.hasLaw(law.Flux, law.Fluid) {
		err = warm(c, law.Fluid, w.fluid.Warm(), &c.before.warmth, heat.Ambient, func(warmth *float64) (*float64, float64) { return warmth, capacity })
	}
	if err == nil && w.hasLaw(law.Flux, law.Heat) {
		c.surveyCells()
		if err = warm(c, law.Heat, c.cells, &c.before.cells, 0, func(cell *cell) (*float64, float64) { return &cell.Kelvin, cell.Capacity }); err == nil {
			c.warmCells()
		}
	}
	return err
}

// warm is the midpoint rule for C·dT/dt = P. heatOf returns a row's temperature above zero, K, and its C, J/K.
func warm[T any](c *court, system string, rows []T, before *[]T, zero float64, heatOf func(*T) (*float64, float64)) error {
	advance := func(row, before *T, power, dt float64) float64 {
		from, capacity := heatOf(before)
		to, _ := heatOf(row)
		if power != 0 {
			*to = *from + power*dt/capacity
		}
		return zero + *to
	}
	dt := c.w.config.DT
	err := sum(c, law.Flux, system, rows, before, func(_ int, row, before *T, s *sums) { advance(row, before, s[0], dt/2) })
	for i := 0; err == nil && i < len(rows); i++ {
		if kelvin := advance(&rows[i], &(*before)[i], c.sums[i][0], dt); !(kelvin >= 0 && kelvin <= 1e100) {
			err = fmt.Errorf("%s would take %s to %g K with %g W; it must stay from 0 to 1e100 K", c.w.lawNames(law.Flux, system), c.matterRows.Describe(i), kelvin, c.sums[i][0])
		}
	}
	return err
}

func (w *World) lawNames(kind, system string) string {
	var names []string
	for _, l := range w.laws {
		if l.Kind == kind && l.On.System == system {
			names = append(names, l.String())
		}
	}
	return strings.Join(names, " and ")
}

// blameForces adds to a system's failure the force laws that it does not name, since one that is too stiff is the likely cause.
func (w *World) blameForces(err error, systems ...string) error {
	for i := 0; err != nil && i < len(w.laws); i++ {
		if l := w.laws[i]; l.Kind == law.Force && slices.Contains(systems, l.On.System) && !strings.Contains(err.Error(), l.String()) {
			err = fmt.Errorf("%w; %s may be too strong for dt", err, l.rule)
		}
	}
	return err
}

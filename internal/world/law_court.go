package world

import (
	"fmt"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/rigid"
)

// court is the memory in which a world's laws run. Nothing that it keeps from tick to tick changes a result.
type court struct {
	w       *World
	time    float64 // s, as laws see it
	round   int     // of the forces within a tick
	runner  law.Runner
	salt    uint64
	outputs []Output // from Supply until the tick

	uniforms   []float64
	matterRows matterRows
	entityRows entityRows
	field      heat.Field
	pinned     []*entity.Column // for each lookup, a column or nil for each table
	water      fluid.Settings
	found      law.Found
	resting    map[uint64]bool // the laws that have been warned of

	sums   [][sumsPerRow]float64
	pulls  []num.Vec3 // on the particles or the point masses, m/s²
	cells  []cell
	bodyAt map[uint64]int
	// The rows as they were, while laws see or make others.
	before struct {
		bodies    []rigid.Body
		particles []fluid.Particle
		masses    []nbody.Mass
		warmth    []float64
		cells     []cell
		resting   []bool
	}
}

// convene readies the laws to run at some time into the tick, s.
func (w *World) convene(into float64) *court {
	if w.court == nil {
		w.court = &court{w: w, resting: map[uint64]bool{}, bodyAt: map[uint64]int{}}
	}
	w.court.time, w.court.round, w.court.water = w.time+into, 0, w.FluidSettings()
	return w.court
}

// SaltLaws gives the laws other random numbers. It bypasses the log and is no part of a copy, so it
// is only for worlds that are never replayed.
func (w *World) SaltLaws(salt uint64) {
	if len(w.laws) > 0 {
		w.convene(0).salt = salt
	}
}

func (w *World) hasLaw(kind, system string) bool {
	return slices.ContainsFunc(w.laws, func(l lawInForce) bool { return l.Kind == kind && l.On.System == system })
}

// prepare reads all that a law takes from outside its rows. It returns false if the law names something that is gone.
func (c *court) prepare(l *rule) bool {
	if gone := l.lacks(c.w); gone != "" {
		if !c.resting[l.id] {
			c.w.warnf("%s rests, because there is no %s", l, gone)
		}
		c.resting[l.id] = true
		return false
	}
	delete(c.resting, l.id)
	c.uniforms = c.uniforms[:0]
	for _, p := range l.properties {
		n := len(c.uniforms)
		c.uniforms = slices.Grow(c.uniforms, p.Size)[:n+p.Size]
		p.Read(c.w, c.uniforms[n:])
	}
	c.pin(l)
	return true
}

func (c *court) pass(l lawInForce, rows law.Rows) error {
	pass := law.Pass{Law: l.Law, Rows: rows, Uniforms: c.uniforms, Seed: num.Mix(num.Mix(*l.Seed^c.salt, c.w.tick), uint64(c.round))}
	if pass.Edge = l.Kind == law.Event; l.On.System != law.Fluid {
		pass.Held = l.held
	}
	if err := c.runner.Run(&c.w.run, pass, &c.found); err != nil {
		return fmt.Errorf("%s: %w", l.rule, err)
	}
	return nil
}

// assign runs a law that sets columns, and leaves in found what an event law saw.
func (c *court) assign(l lawInForce) error {
	w, isFixed := c.w, l.Kind == law.Constraint && !l.sets("vx", "vy", "vz")
	c.found = law.Found{Holding: c.found.Holding[:0], Values: c.found.Values[:0]}
	if l.On.System == law.Heat {
		c.surveyCells()
	}
	if !c.prepare(l.rule) {
		return nil
	}
	switch l.On.System {
	case law.Bodies:
		return change(c, l, w.rigid.Bodies, &c.before.bodies, func(i int, _, before *rigid.Body) error { return w.settleBody(i, before, isFixed) })
	case law.NBody:
		defer w.nbody.Disturb()
		return change(c, l, w.nbody.Masses, &c.before.masses, func(_ int, m, before *nbody.Mass) error {
			m.Vel = stopAlong(m.Pos.Sub(before.Pos), m.Vel, isFixed)
			return nil
		})
	case law.Fluid:
		if l.sets("temperature") {
			w.fluid.Warm()
		}
		return change(c, l, w.fluid.Particles, &c.before.particles, func(_ int, p, before *fluid.Particle) error {
			p.Vel = fluid.Narrow(stopAlong(p.Pos.Wide().Sub(before.Pos.Wide()), p.Vel.Wide(), isFixed))
			return nil
		})
	case law.Heat:
		defer c.warmCells()
		c.before.cells = append(c.before.cells[:0], c.cells...)
		fallthrough
	case law.World:
		return c.pass(l, c.matterRowsOf(l.rule))
	}
	return c.passEntities(l)
}

// change runs a law, and then settles each row that it changed.
func change[T comparable](c *court, l lawInForce, rows []T, before *[]T, settle func(i int, row, before *T) error) error {
	*before = append((*before)[:0], rows...)
	if err := c.pass(l, c.matterRowsOf(l.rule)); err != nil {
		return err
	}
	for i := range rows {
		if rows[i] == (*before)[i] {
			continue
		}
		if err := settle(i, &rows[i], &(*before)[i]); err != nil {
			return fmt.Errorf("%s: %w", l.rule, err)
		}
	}
	return nil
}

// stopAlong takes away the velocity that a constraint's shift opposes, as a wall would.
func stopAlong(shift, vel num.Vec3, isFixed bool) num.Vec3 {
	if normal, _ := shift.Direction(num.Vec3{}); isFixed && vel.Dot(normal) < 0 {
		return vel.AddScaled(normal, -vel.Dot(normal))
	}
	return vel
}

func (w *World) settleBody(i int, before *rigid.Body, isFixed bool) error {
	b := &w.rigid.Bodies[i]
	if b.Rot != before.Rot {
		if b.Rot.Len() < 1e-6 {
			return fmt.Errorf("quat would have length %g for the body with id %d; it must be near 1", b.Rot.Len(), b.ID)
		}
		b.Rot = b.Rot.Unit()
	}
	b.Vel, before.Temperature = stopAlong(b.Pos.Sub(before.Pos), b.Vel, isFixed), b.Temperature
	if *b != *before {
		w.rigid.Nudge(i)
	}
	return nil
}

func (c *court) surveyCells() {
	w := c.w
	c.cells = num.Resize(c.cells, w.heat.Cells())
	w.heat.Describe(w.matter(), func(i int, centre num.Vec3, kelvin, capacity float64) { c.cells[i] = cell{centre, kelvin, capacity} })
}

// warmCells passes the change of each cell on to all that it holds.
func (c *court) warmCells() {
	c.w.heat.Raise(c.w.matter(), func(i int) float64 { return c.cells[i].Kelvin - c.before.cells[i].Kelvin })
}

// assignAll runs the laws of a kind that are on matter, or else those that are on entities.
func (c *court) assignAll(kind string, onEntities bool) error {
	for _, l := range c.w.laws {
		if l.Kind == kind && (l.matter == nil) == onEntities {
			if err := c.assign(l); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasRules is false of a world whose tick is physics alone.
func (w *World) hasRules() bool {
	return len(w.laws)+len(w.entities.Tables) > 0 || w.court != nil && len(w.court.outputs) > 0
}

// update is the start of a tick. It stops before the laws that come after a rank, if one is given.
func (w *World) update(until *Rank) error {
	c, outputs := w.convene(0), w.takeOutputs()
	err := c.assignAll(law.Update, false)
	c.pullLinks()
	for _, l := range w.laws {
		if l.Kind != law.Update || l.matter != nil || until != nil && l.rank().compare(*until) > 0 {
			continue
		}
		for ; err == nil && len(outputs) > 0 && outputs[0].compare(l.rank()) < 0; outputs = outputs[1:] {
			err = outputs[0].apply(w)
		}
		if err == nil {
			err = c.assign(l)
		}
	}
	for ; err == nil && len(outputs) > 0; outputs = outputs[1:] {
		err = outputs[0].apply(w)
	}
	if err != nil || until != nil {
		return err
	}
	return c.pushLinks(false)
}

// conclude is the end of a tick.
func (w *World) conclude() error {
	err := w.exchangeHeat()
	c := w.convene(w.config.DT)
	if err == nil {
		err = c.assignAll(law.Constraint, false)
	}
	if c.pullLinks(); err == nil {
		err = c.assignAll(law.Constraint, true)
	}
	if err == nil {
		err = c.pushLinks(true)
	}
	if err == nil {
		err = c.fireEvents()
	}
	w.entities.Wake()
	return err
}

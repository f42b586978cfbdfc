package world

import (
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
)

// lightestBody is in kg.
const lightestBody = 1e-6

// bodySpawn is the fields of every event that adds a body.
type bodySpawn struct {
	eventHeader
	creation
	Pos          num.Vec3  `json:"pos" required:"true" limit:"1e9" doc:"Of the centre, or of the origin of the points, vertices or parts, m"`
	Material     string    `json:"material" default:"steel" range:"[0, 256]"`
	Vel          num.Vec3  `json:"vel" default:"[0,0,0]" limit:"1e6" doc:"m/s"`
	Quat         *num.Quat `json:"quat,omitempty" limit:"1e6" doc:"Orientation as [x, y, z, w]; it is normalised"`
	AngVel       *num.Vec3 `json:"angvel,omitempty" limit:"1e4" doc:"rad/s, world frame"`
	Motion       string    `json:"motion,omitempty" enum:"dynamic static kinematic"`
	Density      *float64  `json:"density,omitempty" range:"[0.001, 1e9]" doc:"kg/m³, in place of the material's"`
	Mass         *float64  `json:"mass,omitempty" range:"[1e-6, 1e15]" doc:"kg, in place of a density"`
	Friction     *float64  `json:"friction,omitempty" range:"[0, 10]" doc:"In place of the config's"`
	Restitution  *float64  `json:"restitution,omitempty" range:"[0, 1]" doc:"In place of the config's"`
	Temperature  *float64  `json:"temperature,omitempty" range:"[0, 1e6]" doc:"K"`
	Group        int       `json:"group,omitempty" range:"[0, 31]" doc:"For other bodies to ignore; 0 if absent"`
	IgnoreGroups []int     `json:"ignore_groups,omitempty" range:"[0, 32]" doc:"It passes through the bodies of these groups, from 0 to 31"`
}

// roundSpawn is a bodySpawn whose fields from WorldSim 0.1 keep that version's leniency.
type roundSpawn struct {
	bodySpawn
	Material string   `json:"material" default:"steel" lenient:"true" range:"[0, 256]"`
	Vel      num.Vec3 `json:"vel" default:"[0,0,0]" lenient:"true" limit:"1e6" doc:"m/s"`
	Radius   float64  `json:"radius" required:"true" range:"[0.0001, 10)" doc:"m"`
}

type spawnSphere struct{ roundSpawn }

type spawnCapsule struct {
	roundSpawn
	HalfHeight float64 `json:"half_height" alias:"height" default:"0.2" lenient:"true" range:"[0, 10)" doc:"Half the straight part, m"`
}

type spawnBox struct {
	bodySpawn
	HalfExtents num.Vec3 `json:"half_extents" required:"true" range:"[0.0001, 10000]" doc:"m"`
}

// Validate only warns of an unknown material: such a spawn is accepted, and fails when applied.
func (e *roundSpawn) Validate(r *input.Reader) error {
	e.bodySpawn.Material, e.bodySpawn.Vel = e.Material, e.Vel
	if !isMaterial(r, e.Material) {
		r.Warnf("material", "is %q, so this spawn will fail; it must be one of %s", e.Material, materialNames())
	}
	return e.validate(r)
}

// Validate refuses an unknown material.
func (e *spawnBox) Validate(r *input.Reader) error { return e.validateStrictly(r) }

func (e *bodySpawn) validateStrictly(r *input.Reader) error {
	if err := validateMaterial(r, e.Material); err != nil {
		return err
	}
	return e.validate(r)
}

func (e *bodySpawn) validate(r *input.Reader) error {
	for i, group := range e.IgnoreGroups {
		if group >= rigid.Groups {
			return r.Failf(fmt.Sprintf("ignore_groups[%d]", i), "is %d; it must be from 0 to %d", group, rigid.Groups-1)
		}
	}
	if e.Density != nil && e.Mass != nil {
		return r.Failf("", "has both density and mass; it may have one")
	}
	if e.Motion == "static" && (e.Vel != num.Vec3{} || or(e.AngVel, num.Vec3{}) != num.Vec3{}) {
		return r.Failf("motion", `is "static", but vel or angvel is not zero; a body that moves by itself is "kinematic"`)
	}
	return validateQuat(r, e.Quat)
}

func validateQuat(r *input.Reader, q *num.Quat) error {
	if q != nil && q.Len() < 1e-6 {
		return r.Failf("quat", "has length %g; a rotation is [x, y, z, w] with a length near 1", q.Len())
	}
	return nil
}

func (e *spawnSphere) apply(w *World, id uint64) error { return e.add(w, id, collide.Sphere(e.Radius)) }

func (e *spawnCapsule) apply(w *World, id uint64) error {
	return e.add(w, id, collide.Capsule(e.Radius, e.HalfHeight))
}

func (e *spawnBox) apply(w *World, id uint64) error { return e.add(w, id, collide.Box(e.HalfExtents)) }

func (e *bodySpawn) wakes() (used systems) {
	if e.Temperature != nil {
		used = usesHeat
	}
	if e.Motion == "static" {
		return used
	}
	return used | usesRigid
}

func (e *bodySpawn) add(w *World, id uint64, shape collide.Shape) error {
	materialID := w.findMaterial(e.Material)
	if materialID < 0 {
		return unknownMaterial(e.Material)
	}
	if most := w.bodyLimit(); len(w.rigid.Bodies) >= most {
		return fmt.Errorf("the world is full at %d bodies; raise the quality or systems.rigid.max_bodies", most)
	}
	material := w.material(uint8(materialID))
	body := rigid.Body{
		ID: id, Pos: e.Pos, Vel: e.Vel, Rot: or(e.Quat, num.NoRotation()).Unit(), Spin: or(e.AngVel, num.Vec3{}),
		Shape: shape, Material: uint8(materialID), Temperature: or(e.Temperature, heat.Ambient),
		Mass:     or(e.Mass, or(e.Density, material.Density)*shape.Volume()),
		Friction: or(e.Friction, material.Friction), Restitution: or(e.Restitution, material.Restitution),
		Motion: map[string]rigid.Motion{"static": rigid.Static, "kinematic": rigid.Kinematic}[e.Motion],
	}
	body.Group = uint8(e.Group)
	for _, group := range e.IgnoreGroups {
		body.Ignores |= 1 << group
	}
	if centre := shape.Centre(); centre != (num.Vec3{}) {
		placed := body.Placed()
		body.Pos = placed.World(centre)
	}
	if body.Mass < lightestBody {
		w.warnf("%s: its mass would be %.3g kg, so the least allowed, %g, was used", e.Type, body.Mass, lightestBody)
		body.Mass = lightestBody
	}
	w.warnIfOutside(e.Type, &body)
	w.rigid.Bodies = append(w.rigid.Bodies, body)
	if body.Motion != rigid.Dynamic {
		w.rigid.WakeAll() // it may be in a sleeper's way, and will never come to meet it
	}
	return nil
}

func (w *World) warnIfOutside(event string, body *rigid.Body) {
	if body.Motion == rigid.Dynamic && w.config.Container && !w.config.Bounds.Contains(body.Pos) {
		w.warnf("%s: pos %v is outside the container, whose walls will push the body in", event, body.Pos)
	}
}

type setBody struct {
	eventHeader
	Target      Target    `json:"target" required:"true"`
	Pos         *num.Vec3 `json:"pos,omitempty" limit:"1e9" doc:"m"`
	Quat        *num.Quat `json:"quat,omitempty" limit:"1e6" doc:"[x, y, z, w]"`
	Vel         *num.Vec3 `json:"vel,omitempty" limit:"1e6" doc:"m/s"`
	AngVel      *num.Vec3 `json:"angvel,omitempty" limit:"1e4" doc:"rad/s, world frame"`
	Temperature *float64  `json:"temperature,omitempty" range:"[0, 1e6]" doc:"K"`
	Mass        *float64  `json:"mass,omitempty" range:"[1e-6, 1e15]" doc:"kg. Its inertia changes in proportion"`
}

// Validate refuses a zero quaternion.
func (e *setBody) Validate(r *input.Reader) error { return validateQuat(r, e.Quat) }

func (e *setBody) apply(w *World, _ uint64) error {
	i, err := w.body(&e.Target)
	if err != nil {
		return err
	}
	b := &w.rigid.Bodies[i]
	vel, spin := or(e.Vel, b.Vel), or(e.AngVel, b.Spin)
	if b.Motion == rigid.Static && (vel != num.Vec3{} || spin != num.Vec3{}) {
		return fmt.Errorf("body %d is static, so its vel and angvel must stay zero", i)
	}
	moves := e.Pos != nil || e.Quat != nil || e.Vel != nil || e.AngVel != nil
	if moves && b.Robot != 0 {
		return errLink
	}
	b.Pos, b.Vel, b.Spin, b.Temperature, b.Mass = or(e.Pos, b.Pos), vel, spin, or(e.Temperature, b.Temperature), or(e.Mass, b.Mass)
	if e.Quat != nil {
		b.Rot = e.Quat.Unit()
	}
	if e.Pos != nil {
		w.warnIfOutside(e.Type, b)
	}
	if moves {
		w.rigid.Disturb(i)
	} else if e.Mass != nil {
		w.rigid.Nudge(i)
	}
	return nil
}

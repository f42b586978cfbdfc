package world

import (
	"reflect"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// Event is a change that comes from outside. Each type is declared in one place: its tags are
// its fields, ranges and schema, Validate holds its other rules, and apply is its effect. An
// event never changes once it is read, so worlds and logs share it.
type Event interface {
	header() *eventHeader
	// apply makes the change, or fails and makes none. id is for whatever it creates.
	apply(w *World, id uint64) error
}

type eventHeader struct {
	Type string  `json:"type" required:"true"`
	Tick *uint64 `json:"tick,omitempty" range:"[0, 1e15]" doc:"Wait, and apply before the step that leaves this tick"`
}

func (h *eventHeader) header() *eventHeader { return h }

func header(kind string) eventHeader { return eventHeader{Type: kind} }

// creation is embedded by events that make something with an id.
type creation struct {
	Name string `json:"name,omitempty" range:"[1, 256]" doc:"A label, unique in the world"`
}

func (c *creation) label() string { return c.Name }

type creator interface{ label() string }

// bulkOf returns the bytes of values that an event carries for entities or a grid.
func bulkOf(event Event) int {
	if e, carries := event.(interface{ bulk() int }); carries {
		return e.bulk()
	}
	return 0
}

// lastIDOf returns the highest id that a command creates, other than an entity's.
func lastIDOf(c Command) uint64 {
	if _, makesEntities := c.Event.(entityMaker); makesEntities {
		return 0
	}
	if many, ok := c.Event.(interface{ moreIDs() uint64 }); ok {
		return c.ID + many.moreIDs()
	}
	return c.ID
}

type eventType struct {
	name, doc string
	typ       reflect.Type
}

func declare[E any, _ interface {
	*E
	Event
}](name, doc string) eventType {
	return eventType{name, doc, reflect.TypeFor[E]()}
}

var eventTypes = []eventType{
	declare[spawnSphere]("spawn_sphere", "Add a ball."),
	declare[spawnCapsule]("spawn_capsule", "Add a capsule, along its own y."),
	declare[spawnBox]("spawn_box", "Add a box."),
	declare[spawnCylinder]("spawn_cylinder", "Add a cylinder, along its own y."),
	declare[spawnHull]("spawn_hull", "Add the convex hull of some points."),
	declare[spawnMesh]("spawn_mesh", "Add a static or kinematic surface of triangles."),
	declare[spawnCompound]("spawn_compound", "Add one body made of convex parts."),
	declare[setBody]("set_body", "Move a body, or set its velocity, temperature or mass."),
	declare[applyForce]("apply_force", "Push or turn a body for some ticks."),
	declare[applyImpulse]("apply_impulse", "Strike a body."),
	declare[addJoint]("add_joint", "Join a body to another, or to the world."),
	declare[setMotor]("set_motor", "Drive a joint by a torque, at a velocity or to a position."),
	declare[spawnRobot]("spawn_robot", "Add a robot from a URDF or MJCF file. The ids of its links' bodies follow its own."),
	declare[setRobot]("set_robot", "Move a robot, or set its joints' positions and velocities."),
	declare[setControls]("set_controls", "Set a robot's actuators or its joints' motors, or hold some of a car's five inputs and let the others go."),
	declare[spawnVehicle]("spawn_vehicle", "Add a car: a box on four sprung rays, with any checkpoints and finish."),
	declare[attachBoard]("attach_board", "Power a microcontroller's board, with the parts that are wired to it, in place of any other."),
	declare[boardInput]("board_input", "Press, type, speak or tune at the board."),
	declare[callBoard]("call_board", "Make a firmware's calls. The board's stream logs this."),
	declare[spawnFluid]("spawn_fluid", "Fill a ball with water."),
	declare[spawnFluidBox]("spawn_fluid_box", "Fill a box with water."),
	declare[addEmitter]("add_emitter", "Add a jet of water."),
	declare[addDrain]("add_drain", "Take away water near a point."),
	declare[setSource]("set_source", "Change an emitter, a drain or a heat source."),
	declare[freezeFlow]("freeze_flow", "Hold the water and the bodies still, or let them go, and change the length of a tick."),
	declare[heatSource]("heat_source", "Add a heater or a cooler."),
	declare[setTemperature]("set_temperature", "Set the cells whose centres are in a box."),
	declare[spawnNBody]("spawn_nbody", "Add a point mass."),
	declare[spawnGalaxy]("spawn_galaxy", "Add a point mass, and a disc of others in orbit around it."),
	declare[defineMaterial]("define_material", "Add a material that bodies may be made of."),
	declare[addLaw]("add_law", "Add a force, a heat flux, a constraint, an update, or events that fire on a condition."),
	declare[setLaw]("set_law", "Change a law's parameters or its seed."),
	declare[defineComponent]("define_component", "Declare a component that entities may have."),
	declare[spawnEntities]("spawn_entities", "Add entities. Their ids count up from the one that is created."),
	declare[reserveEntities]("reserve_entities", "Set ids aside for later spawns."),
	declare[updateEntities]("update_entities", "Set some fields of components that entities have."),
	declare[addComponents]("add_components", "Give entities components. One that has them all is left as it is."),
	declare[removeComponents]("remove_components", "Take components from entities."),
	declare[despawnEntities]("despawn_entities", "Remove entities."),
	declare[resetGrid]("reset_grid", "Start the grid again, or give the world one. A new rule or preset brings its own parameters; all else that is left out is kept."),
	declare[loadPattern]("load_pattern", "Add the cells of a pattern file to the grid."),
	declare[paintGrid]("paint_grid", "Set a disc of the grid's cells."),
	declare[setGridCells]("set_grid_cells", "Set all of the grid's cells."),
	declare[setGridParams]("set_grid_params", "Change parameters of the grid's rule, and keep the cells."),
	declare[setGridWorkers]("set_grid_workers", "Cut the grid into another number of strips, and keep the cells."),
	declare[setGravity]("set_gravity", "Replace the config's gravity."),
	declare[setQuality]("set_quality", "Change the tier, and resample the water for it. The precision route and the controller log this."),
	declare[remove]("remove", "Remove a body, a joint, a robot, a point mass, a heat source, an emitter, a drain or a law."),
	declare[removeBody]("remove_body", "Remove a body. The last one takes its place."),
	declare[removeNBody]("remove_nbody", "Remove a point mass. The last one takes its place."),
	declare[removeHeatSource]("remove_heat_source", "Remove a heat source. Later ones move down."),
}

// EventNames returns the type of every event.
func EventNames() []string {
	names := make([]string, len(eventTypes))
	for i, t := range eventTypes {
		names[i] = t.name
	}
	return names
}

// ReadEvent reads one event of any type.
func ReadEvent(r *input.Reader, v input.Value) (Event, error) {
	if !v.IsObject() {
		return nil, r.Failf("", "is %s; it must be an object with a type", v)
	}
	name, _ := v.Get("type").Text()
	i := slices.IndexFunc(eventTypes, func(t eventType) bool { return t.name == name })
	if i < 0 {
		return nil, r.Failf("type", "is %s; it must be one of %s", v.Get("type"), strings.Join(EventNames(), ", "))
	}
	event := reflect.New(eventTypes[i].typ).Interface().(Event)
	return event, r.Decode(v, event)
}

// Events is a list of events.
type Events []Event

// MaxEvents is the most events in one list of a request.
const MaxEvents = 4096

// Read refuses the whole list if any event is wrong.
func (e *Events) Read(r *input.Reader, v input.Value) error {
	if !v.IsList() {
		return r.Mistyped(v, "a list of events")
	}
	n := v.Len()
	if n > MaxEvents {
		return input.Recode("too_many_events", r.Failf("", "has %d events; at most %d are allowed", n, MaxEvents))
	}
	*e = make(Events, n)
	for i, item := range v.Items {
		err := r.Index(i, func() (err error) {
			(*e)[i], err = ReadEvent(r, item)
			return err
		})
		if err != nil {
			return input.DefaultCode("bad_events", err)
		}
	}
	return nil
}

// Schema lists every type of event.
func (Events) Schema(s input.Schemas) input.Schema {
	return input.Schema{"type": "array", "maxItems": MaxEvents, "items": s.Define("Event", func() input.Schema {
		var choices []input.Schema
		for _, t := range eventTypes {
			choices = append(choices, s.Define(t.name, func() input.Schema {
				schema := s.Object(t.typ)
				schema["description"], schema["properties"].(input.Schemas)["type"] = t.doc, input.Schema{"const": t.name}
				return schema
			}))
		}
		return input.Schema{"oneOf": choices}
	})}
}

// ParseEvents reads a JSON list of events, and refuses anything that would be a warning.
func ParseEvents(text string) (Events, error) { return parseEvents(&input.Reader{}, text) }

// ParseEvents may also name the world's own materials, and returns any remarks.
func (w *World) ParseEvents(text string) (Events, []string, error) {
	r := w.reader()
	events, err := parseEvents(r, text)
	return events, r.Warnings.List(), err
}

// reader returns one for input that may name the world's materials and its laws in Go.
func (w *World) reader() *input.Reader {
	return &input.Reader{IsDefined: w.HasMaterial, Library: w.library}
}

func parseEvents(r *input.Reader, text string) (events Events, err error) {
	v, err := input.Parse([]byte(text))
	if err == nil {
		err = r.DecodeKey("events", v, &events)
	}
	if warnings := r.Warnings.Slips(); err == nil && len(warnings) > 0 {
		err = input.Errorf("bad_events", "%s", warnings[0])
	}
	return events, err
}

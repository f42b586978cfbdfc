// Package vehicle drives ray-cast cars. A car's chassis is an ordinary rigid body, and its wheels
// are four rays that push on it. In the car's frame the nose is +z, up is +y and left is +x.
package vehicle

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
)

// The most cars in a world, and the most checkpoints of one.
const (
	MaxCars        = 64
	MaxCheckpoints = 256
)

// Build is what a car is made with.
type Build struct {
	Wheelbase   float64 `col:"wheelbase" json:"wheelbase" default:"2.6" range:"[0.01, 100]" doc:"Between the axles, m"`
	Track       float64 `col:"track" json:"track" default:"1.6" range:"[0.01, 100]" doc:"Between the wheels of an axle, m"`
	WheelRadius float64 `col:"wheel_radius" json:"wheel_radius" default:"0.3" range:"[0.001, 10]" doc:"m"`
	RestLength  float64 `col:"suspension_length" json:"suspension_length" default:"0.3" range:"[0.001, 10]" doc:"Of a spring with no load, m"`
	Stiffness   float64 `col:"stiffness" json:"stiffness" default:"20000" range:"[0.001, 1e9]" doc:"Of each spring, N/m"`
	Damping     float64 `col:"damping" json:"damping" default:"2000" range:"[0.001, 1e9]" doc:"Of each damper, N·s/m"`
	Friction    float64 `col:"tyre_friction" json:"tyre_friction" default:"1.1" range:"[0, 10]" doc:"The most force that a tyre gives, for each newton of its load"`
	Cornering   float64 `col:"cornering_stiffness" json:"cornering_stiffness" default:"15" range:"[0.001, 1000]" doc:"A tyre's side force over its load, for each radian of slip"`
	EngineForce float64 `col:"engine_force" json:"engine_force" default:"5000" range:"[0, 1e9]" doc:"The most, shared by the four wheels, N"`
	EnginePower float64 `col:"engine_power" json:"engine_power" default:"80000" range:"[0.001, 1e9]" doc:"W"`
	BrakeForce  float64 `col:"brake_force" json:"brake_force" default:"20000" range:"[0, 1e9]" doc:"Shared by the four wheels, N"`
	Drag        float64 `col:"drag" json:"drag" default:"0.4" range:"[0, 1000]" doc:"The air's force over the square of the speed, kg/m"`
	MaxSteering float64 `col:"max_steering" json:"max_steering" default:"0.5" range:"[0, 1.2]" doc:"rad"`
	SteerRate   float64 `col:"steering_rate" json:"steering_rate" default:"2.5" range:"[0.001, 1000]" doc:"rad/s"`
}

// Inputs is the five keys.
type Inputs struct {
	Up    bool `col:"up" json:"up" doc:"Accelerate"`
	Right bool `col:"right" json:"right"`
	Down  bool `col:"down" json:"down" doc:"Brake, and then reverse"`
	Left  bool `col:"left" json:"left"`
	Reset bool `col:"reset" json:"reset" doc:"Go back to the last checkpoint, once for each press"`
}

// Car is one vehicle, but for its chassis, wheels and gates.
type Car struct {
	ID uint64 `col:"id" required:"true"` // of its chassis
	Build
	Inputs
	ResetDue   bool    `col:"reset_due"`
	Steering   float64 `col:"steering"`    // rad, positive to the left
	Time       float64 `col:"time"`        // s since it was spawned
	FinishTime float64 `col:"finish_time"` // s, or 0 until then
	Passed     int32   `col:"passed"`      // checkpoints
	Gates      int32   `col:"gate_count"`  // its checkpoints and its finish
}

// Press replaces the keys that are held.
func (c *Car) Press(keys Inputs) {
	c.ResetDue, c.Inputs = c.ResetDue || keys.Reset && !c.Reset, keys
}

// Wheel is what one ray found in the last step.
type Wheel struct {
	Touching bool     `col:"touching"`
	Point    num.Vec3 `col:"px py pz"` // m
	Normal   num.Vec3 `col:"nx ny nz"`
	Length   float64  `col:"length"` // m, of the spring
	Rate     float64  `col:"rate"`   // m/s at which it lengthens
	Grip     float64  `col:"grip"`   // the share of what was asked that the tyre gave
}

// Gate is a checkpoint or a finish: a ball that the car's centre must enter.
type Gate struct {
	Pos    num.Vec3 `col:"px py pz" json:"pos" required:"true" limit:"1e9" doc:"On the road, m"`
	Radius float64  `col:"radius" json:"radius" default:"5" range:"[0.01, 1e6]" doc:"m"`
}

var (
	carSchema   = state.Declare[Car]("vehicles")
	wheelSchema = state.Declare[Wheel]("vehicles.wheels")
	gateSchema  = state.Declare[Gate]("vehicles.gates")
)

// System is the cars of one world. Each has a run of the wheels and of the gates, in order.
type System struct {
	Cars   []Car
	wheels []Wheel
	gates  []Gate
}

// AppendTables appends all of the state.
func (s *System) AppendTables(tables []state.Table) []state.Table {
	return append(tables, carSchema.Bind(&s.Cars), wheelSchema.Bind(&s.wheels), gateSchema.Bind(&s.gates))
}

// Wheels returns a car's front left, front right, rear left and rear right.
func (s *System) Wheels(car int) []Wheel { return s.wheels[4*car : 4*car+4] }

func (s *System) firstGate(car int) (first int) {
	for i := range car {
		first += int(s.Cars[i].Gates)
	}
	return first
}

// Course returns a car's checkpoints and then its finish, or nothing.
func (s *System) Course(car int) []Gate { return s.gates[s.firstGate(car):][:s.Cars[car].Gates] }

// Index returns the place of the car with an id, or −1.
func (s *System) Index(id uint64) int {
	return slices.IndexFunc(s.Cars, func(c Car) bool { return c.ID == id })
}

// Add makes a car of the body with an id.
func (s *System) Add(id uint64, build Build, course []Gate) {
	hanging := Wheel{Length: build.RestLength, Grip: 1}
	s.Cars = append(s.Cars, Car{ID: id, Build: build, Gates: int32(len(course))})
	s.wheels, s.gates = append(s.wheels, hanging, hanging, hanging, hanging), append(s.gates, course...)
}

// Remove deletes a car, and leaves its chassis.
func (s *System) Remove(car int) {
	first := s.firstGate(car)
	s.gates = slices.Delete(s.gates, first, first+int(s.Cars[car].Gates))
	s.wheels, s.Cars = slices.Delete(s.wheels, 4*car, 4*car+4), slices.Delete(s.Cars, car, car+1)
}

// Chassis returns the index of the car's body, or −1.
func (c *Car) Chassis(bodies []rigid.Body) int {
	for i := range bodies {
		if bodies[i].ID == c.ID {
			return i
		}
	}
	return -1
}

// Speed returns how fast a chassis goes along its nose, m/s.
func Speed(chassis *rigid.Body) float64 { return chassis.Rot.Apply(num.V(0, 0, 1)).Dot(chassis.Vel) }

// Check reports the first row that could not be stepped, in rows that came from outside.
func (s *System) Check(bodies []rigid.Body) error {
	if n := len(s.Cars); n > MaxCars || len(s.wheels) != 4*n || len(s.gates) != s.firstGate(n) {
		return fmt.Errorf("vehicles: has %d rows, %d wheels and %d gates; at most %d are allowed, each with 4 wheels and its gate_count", n, len(s.wheels), len(s.gates), MaxCars)
	}
	for i := range s.Cars {
		c := &s.Cars[i]
		switch body := c.Chassis(bodies); {
		case body < 0 || bodies[body].Motion != rigid.Dynamic || bodies[body].Robot != 0 || s.Index(c.ID) != i:
			return fmt.Errorf("vehicles: row %d has id %d; it must be that of a dynamic body of its own", i, c.ID)
		case c.Passed < 0 || c.Gates < 0 || c.Passed >= max(c.Gates, 1):
			return fmt.Errorf("vehicles: row %d has passed %d of %d gates; it must be from 0, and fewer", i, c.Passed, c.Gates)
		case min(c.Wheelbase, c.Track, c.WheelRadius, c.RestLength, c.Stiffness, c.Damping, c.Cornering, c.EnginePower, c.SteerRate) <= 0,
			min(c.Friction, c.EngineForce, c.BrakeForce, c.Drag, c.MaxSteering) < 0, c.MaxSteering > 1.2, math.Abs(c.Steering) > 1.2:
			return fmt.Errorf("vehicles: row %d is built as %+v and steers by %g; each must be in the range that spawn_vehicle allows", i, c.Build, c.Steering)
		}
	}
	return nil
}

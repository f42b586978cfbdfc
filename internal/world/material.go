package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
)

// Material is what a body is made of. Its place in Materials is its mat_id.
type Material struct {
	Name         string     `json:"name"`
	Density      float64    `json:"density" doc:"kg/m³"`
	SpecificHeat float64    `json:"specific_heat" doc:"J/(kg·K)"`
	Conductivity float64    `json:"conductivity" doc:"W/(m·K)"`
	Colour       [3]float64 `json:"color" doc:"Linear RGB"`
}

// Handbook values at room temperature. The ceramic is alumina.
var materials = [...]Material{
	{"steel", 7850, 490, 50, [3]float64{0.58, 0.60, 0.63}},
	{"aluminum", 2700, 897, 237, [3]float64{0.78, 0.79, 0.80}},
	{"copper", 8960, 385, 401, [3]float64{0.85, 0.53, 0.35}},
	{"wood", 700, 1700, 0.15, [3]float64{0.62, 0.44, 0.26}},
	{"rubber", 1100, 2010, 0.16, [3]float64{0.22, 0.22, 0.24}},
	{"glass", 2500, 840, 1.0, [3]float64{0.75, 0.88, 0.90}},
	{"ice", 917, 2100, 2.2, [3]float64{0.80, 0.92, 0.98}},
	{"ceramic", 3800, 880, 30, [3]float64{0.90, 0.87, 0.80}},
}

// Materials returns the built-in ones.
func Materials() []Material { return slices.Clone(materials[:]) }

// FirstOwnMaterial is the mat_id of the first that a world defines. It leaves room for more built-in ones.
const FirstOwnMaterial = 128

// ownMaterial is one that a world has defined.
type ownMaterial struct {
	Name         string   `col:"name" required:"true"`
	Density      float64  `col:"density" required:"true"`
	SpecificHeat float64  `col:"specific_heat" required:"true"`
	Conductivity float64  `col:"conductivity" required:"true"`
	Colour       num.Vec3 `col:"red green blue"`
	Friction     float64  `col:"friction" default:"-1"`    // or rigid.Unset
	Restitution  float64  `col:"restitution" default:"-1"` // likewise
}

var materialSchema = state.Declare[ownMaterial]("materials")

func (w *World) material(id uint8) ownMaterial {
	if id >= FirstOwnMaterial {
		return w.materials[id-FirstOwnMaterial]
	}
	m := &materials[id]
	return ownMaterial{m.Name, m.Density, m.SpecificHeat, m.Conductivity, vec(m.Colour[:]), rigid.Unset, rigid.Unset}
}

// OwnMaterials returns those that the world has defined, from FirstOwnMaterial on.
func (w *World) OwnMaterials() (own []Material) {
	for _, m := range w.materials {
		own = append(own, Material{m.Name, m.Density, m.SpecificHeat, m.Conductivity, [3]float64{m.Colour.X, m.Colour.Y, m.Colour.Z}})
	}
	return own
}

// builtInMaterial returns the mat_id of a name in any case, or −1.
func builtInMaterial(name string) int {
	return slices.IndexFunc(materials[:], func(m Material) bool { return strings.EqualFold(m.Name, name) })
}

func (w *World) findMaterial(name string) int {
	if i := slices.IndexFunc(w.materials, func(m ownMaterial) bool { return strings.EqualFold(m.Name, name) }); i >= 0 {
		return FirstOwnMaterial + i
	}
	return builtInMaterial(name)
}

func isMaterial(r *input.Reader, name string) bool {
	return builtInMaterial(name) >= 0 || r.Knows(strings.ToLower(name))
}

func validateMaterial(r *input.Reader, name string) error {
	if !isMaterial(r, name) {
		return r.Failf("material", "is %q; it must be one of %s", name, materialNames())
	}
	return nil
}

func unknownMaterial(name string) error {
	return fmt.Errorf("the material %q is not one of %s", name, materialNames())
}

func materialNames() string {
	var names []string
	for _, m := range materials {
		names = append(names, m.Name)
	}
	return strings.Join(names, ", ") + ", or one that define_material adds"
}

type defineMaterial struct {
	eventHeader
	Name         string   `json:"name" required:"true" range:"[1, 256]"`
	Density      float64  `json:"density" required:"true" range:"[0.001, 1e9]" doc:"kg/m³"`
	SpecificHeat float64  `json:"specific_heat" default:"1000" range:"[1, 1e6]" doc:"J/(kg·K)"`
	Conductivity float64  `json:"conductivity" default:"1" range:"[1e-6, 1e6]" doc:"W/(m·K)"`
	Colour       num.Vec3 `json:"color" default:"[0.6,0.6,0.6]" range:"[0, 1]" doc:"Linear RGB"`
	Friction     *float64 `json:"friction,omitempty" range:"[0, 10]" doc:"Of its bodies that set none; the config's if absent"`
	Restitution  *float64 `json:"restitution,omitempty" range:"[0, 1]" doc:"Likewise"`
}

// Validate lets the events after this one use the name.
func (e *defineMaterial) Validate(r *input.Reader) error {
	if builtInMaterial(e.Name) >= 0 || strings.EqualFold(e.Name, "water") {
		return r.Failf("name", "is %q, which is built in; it must be a new name", e.Name)
	}
	r.Define(strings.ToLower(e.Name))
	return nil
}

func (e *defineMaterial) apply(w *World, _ uint64) error {
	m := ownMaterial{e.Name, e.Density, e.SpecificHeat, e.Conductivity, e.Colour, or(e.Friction, rigid.Unset), or(e.Restitution, rigid.Unset)}
	switch id := w.findMaterial(e.Name); {
	case id >= 0 && w.material(uint8(id)) != m:
		return fmt.Errorf("the material %q is already defined, with other values", e.Name)
	case id >= 0:
	case len(w.materials) >= MaxMaterials:
		return fmt.Errorf("the world has %d materials of its own, which is the limit", MaxMaterials)
	default:
		w.materials = append(w.materials, m)
	}
	return nil
}

func (m *ownMaterial) event() *defineMaterial {
	return &defineMaterial{header("define_material"), m.Name, m.Density, m.SpecificHeat, m.Conductivity, m.Colour, unless(m.Friction, rigid.Unset), unless(m.Restitution, rigid.Unset)}
}

// checkMaterials holds those that came in a snapshot to the rules of the event.
func (w *World) checkMaterials() error {
	for i, m := range w.materials {
		text, _ := json.Marshal(m.event()) // a column holds only finite numbers
		if _, err := ReadEvent(&input.Reader{}, input.Raw(text).Value()); err != nil || i >= MaxMaterials {
			return fmt.Errorf("materials: row %d: %w", i, cmp.Or(err, fmt.Errorf("the limit is %d", MaxMaterials)))
		}
	}
	for i := range w.rigid.Bodies {
		if id := int(w.rigid.Bodies[i].Material); id >= len(materials) && (id < FirstOwnMaterial || id >= FirstOwnMaterial+len(w.materials)) {
			return fmt.Errorf("rigid: body %d has mat_id %d; it must be below %d, or one of the world's own materials, from %d", i, id, len(materials), FirstOwnMaterial)
		}
	}
	return nil
}

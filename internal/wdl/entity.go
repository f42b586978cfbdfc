package wdl

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// entitySpec is the keys that an entity has of its own. Any other is handed to its spawn event.
type entitySpec struct {
	Material    string    `json:"material" default:"steel" lenient:"true"`
	At          num.Vec3  `json:"at" alias:"pos" default:"[0,2,0]" lenient:"true"`
	Shape       string    `json:"shape" default:"sphere" lenient:"true" range:"[0, 256]"`
	Radius      *float64  `json:"radius" lenient:"true"`
	HalfExtents *num.Vec3 `json:"half_extents"`
}

var (
	specKeys       = []string{"material", "at", "pos", "shape", "radius", "half_extents"}
	shapeParameter = regexp.MustCompile(`(\w+)\s*=\s*([^\s,;\])]*)`)
)

type entityReader struct {
	scene *Scene
	uses  map[string]int // how often each label has been seen
}

// readGroup reads one object of the entities list. Each member is a label and an entity.
func (e *entityReader) readGroup(r *input.Reader, group input.Value) error {
	if !group.IsObject() {
		return r.Mistyped(group, "an object of labels and entities")
	}
	for label, spec := range group.Members {
		warnIfSkipped(r, r.Key(label, func() error { return e.read(r, label, spec) }))
	}
	return nil
}

// read writes the entity as an event and reads that, so both obey the same rules.
func (e *entityReader) read(r *input.Reader, label string, v input.Value) error {
	if len(e.scene.Events) > MaxEvents {
		return nil // the scene is refused
	}
	event, handedOn := map[string]any{}, []string{}
	for key, member := range v.Members {
		if _, seen := event[key]; !seen && !slices.Contains(specKeys, key) {
			if event[key], handedOn = json.RawMessage(member.Raw()), append(handedOn, key); len(handedOn) > 64 {
				return r.Failf("", "has more than 64 keys")
			}
		}
	}
	var spec entitySpec
	if err := r.DecodeFields(v, &spec, handedOn...); err != nil {
		return err
	}
	if _, typed := event["type"]; typed {
		r.Warnf("type", "was ignored; an entity's material and shape say what it is")
	}
	spec.describe(r, event)
	if _, named := event["name"]; !named && label != "" {
		event["name"] = e.uniqueName(r, label)
	}
	text, err := json.Marshal(event)
	if err != nil {
		return r.Failf("", "has a size or place that is out of range")
	}
	if v, err = input.Parse(text); err != nil {
		return err
	}
	return e.scene.readEvent(r, v)
}

func (e *entityReader) uniqueName(r *input.Reader, label string) string {
	name := label
	for e.uses[name] > 0 {
		e.uses[label]++
		name = fmt.Sprintf("%s-%d", label, e.uses[label])
	}
	if e.uses[name]++; name != label {
		r.Warnf("", "repeats a label, so it is named %q", input.Shorten(name))
	}
	return name
}

// describe fills in the type, place and size of an entity's event.
func (s *entitySpec) describe(r *input.Reader, event map[string]any) {
	water, shape := strings.EqualFold(s.Material, "water"), strings.ToLower(s.Shape)
	radius := 0.14
	if water {
		radius = 0.5
	}
	sizes := readSizes(r, shape)
	if given, ok := sizes["r"]; ok {
		if radius = given; s.Radius != nil && *s.Radius != given {
			r.Warnf("radius", "was ignored, because the shape gives r=%g", given)
		}
	} else if s.Radius != nil {
		radius = *s.Radius
	}
	half := num.Splat(radius)
	for axis, name := range []string{"hx", "hy", "hz"} {
		if given, ok := sizes[name]; ok {
			half = half.With(axis, given)
		}
	}
	if s.HalfExtents != nil {
		half = *s.HalfExtents
	}

	kind := strings.TrimSpace(shape[:strings.IndexAny(shape+"[", "[(=")])
	kind, _, _ = strings.Cut(kind, " ")
	for _, name := range []string{"half_height", "hx", "hy", "hz"} {
		owners := map[bool][]string{true: {"capsule", "cylinder"}, false: {"box"}}[name == "half_height"]
		if _, given := sizes[name]; given && !slices.Contains(owners, kind) {
			r.Warnf("shape", "has %s, which was ignored; only a %s takes it", name, strings.Join(owners, " or "))
		}
	}
	switch {
	case water && kind == "box":
		event["type"], event["min"], event["max"] = "spawn_fluid_box", s.At.Sub(half), s.At.Add(half)
		return
	case kind == "box":
		event["type"], event["half_extents"] = "spawn_box", half
	case (kind == "hull" || kind == "mesh" || kind == "compound") && !water:
		event["type"] = "spawn_" + kind
		if _, given := sizes["r"]; given || s.Radius != nil {
			r.Warnf("radius", "was ignored, because a %s has none", kind)
		}
	case kind == "cylinder" && !water:
		event["type"], event["radius"] = "spawn_cylinder", radius
		if given, ok := sizes["half_height"]; ok {
			event["half_height"] = given
		} else if event["half_height"] == nil {
			event["half_height"] = 0.2 // as a capsule's
		}
	case kind == "capsule" && !water:
		event["type"], event["radius"] = "spawn_capsule", radius
		if given, ok := sizes["half_height"]; ok {
			event["half_height"] = given
		}
	default:
		event["type"], event["radius"] = "spawn_sphere", radius
		if kind != "sphere" && (kind != "fluid" || !water) {
			r.Warnf("shape", "is %q, so a sphere was used; a body may be a sphere, capsule, box, cylinder, hull, mesh or compound, and water a sphere or box", s.Shape)
		}
	}
	if s.HalfExtents != nil && kind != "box" {
		r.Warnf("half_extents", "was ignored, because the shape is not a box")
	}
	if water {
		event["type"], event["center"] = "spawn_fluid", s.At
	} else {
		event["pos"], event["material"] = s.At, s.Material
	}
}

// readSizes reads the numbers in a shape such as "capsule[r=0.1, half_height=0.3]".
func readSizes(r *input.Reader, shape string) map[string]float64 {
	names := map[string]string{
		"r": "r", "radius": "r", "hx": "hx", "hy": "hy", "hz": "hz",
		"half_height": "half_height", "height": "half_height", "h": "half_height",
	}
	sizes := map[string]float64{}
	for _, match := range shapeParameter.FindAllStringSubmatch(shape, -1) {
		name, known := names[match[1]]
		size, err := strconv.ParseFloat(match[2], 64)
		if _, repeated := sizes[name]; !known || err != nil || repeated {
			r.Warnf("shape", "has %q, which was ignored; a shape takes one number for each of r, half_height, hx, hy and hz", match[0])
			continue
		}
		sizes[name] = size
	}
	return sizes
}

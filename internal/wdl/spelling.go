package wdl

import (
	"maps"
	"reflect"
	"sync"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
	"worldsim/internal/world"
)

// entityEvents are those that an entity may become.
var entityEvents = []string{"spawn_fluid", "spawn_fluid_box", "spawn_sphere", "spawn_capsule", "spawn_box", "spawn_cylinder", "spawn_hull", "spawn_mesh", "spawn_compound"}

func objectOf(parts ...input.Schemas) input.Schema {
	properties := input.Schemas{}
	for _, part := range parts {
		maps.Copy(properties, part)
	}
	return input.Schema{"properties": properties}
}

func listOf(item input.Schema) input.Schema    { return input.Schema{"items": item} }
func namesOf(value input.Schema) input.Schema  { return input.Schema{"additionalProperties": value} }
func anyOf(forms ...input.Schema) input.Schema { return input.Schema{"anyOf": forms} }
func keysOf(object input.Schema) input.Schemas { return object["properties"].(input.Schemas) }

func fieldTypes() (names []entity.Type) {
	for _, scalar := range []entity.Type{entity.Float, entity.Int, entity.Bool, entity.Str, entity.Bytes} {
		names = append(names, scalar, "list["+scalar+"]")
	}
	return names
}

// spelling has every key and word of a scene. It adds to the API's schemas what they leave open.
var spelling = sync.OnceValue(func() *input.Spelling {
	s := input.Schemas{}
	events := listOf(anyOf(world.Events{}.Schema(s)["items"].(input.Schema), objectOf(input.Schemas{"type": {}})))
	keysOf(s["add_law"])["events"] = events

	fieldType := input.Schema{"enum": fieldTypes()}
	fields := namesOf(anyOf(fieldType, objectOf(input.Schemas{"type": fieldType, "default": {}})))
	keysOf(s["define_component"])["fields"] = fields
	for _, name := range []string{"spawn_entities", "update_entities", "add_components"} {
		keysOf(s[name])["components"] = namesOf(namesOf(objectOf(input.Schemas{"each": {}, "packed": {}})))
	}

	var entityKeys []input.Schemas
	for _, name := range entityEvents {
		entityKeys = append(entityKeys, keysOf(s[name]))
	}
	untyped := input.Schemas{"type": {}}
	entityKeys = append(entityKeys, keysOf(s.Object(reflect.TypeFor[entitySpec]())), untyped)

	config := keysOf(s.Object(reflect.TypeFor[world.Config]()))
	section := keysOf(objectOf(config, input.Schemas{"name": {}, "config": objectOf(config)}))
	return s.Spelling(objectOf(section, input.Schemas{
		"world":      objectOf(section),
		"constants":  {},
		"materials":  namesOf(objectOf(keysOf(s["define_material"]), untyped)),
		"components": namesOf(fields),
		"entities":   listOf(namesOf(objectOf(entityKeys...))),
		"events":     events,
		"laws":       listOf(anyOf(input.Schema{"enum": alwaysOn}, objectOf(keysOf(s["add_law"]), untyped))),
	}))
})

package input

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
)

// Schema is a JSON Schema, as OpenAPI 3.1 uses them.
type Schema map[string]any

// aliasNote and an alias end the description of a field that has one.
const aliasNote = "Also accepted as "

// Described is a type that states its own schema.
type Described interface {
	Schema(s Schemas) Schema
}

// Schemas is the named schemas of a document.
type Schemas map[string]Schema

// Of returns the schema of a type. A struct with an exported name is added to s and referred to.
func (s Schemas) Of(t reflect.Type) Schema { return s.of(t, &untagged) }

// Define adds a named schema, once, and returns a reference to it.
func (s Schemas) Define(name string, build func() Schema) Schema {
	if _, defined := s[name]; !defined {
		s[name] = nil // so that a type may refer to itself
		s[name] = build()
	}
	return Schema{"$ref": "#/components/schemas/" + name}
}

func (s Schemas) of(t reflect.Type, f *field) Schema {
	if described, ok := reflect.TypeAssert[Described](reflect.New(t)); ok {
		return described.Schema(s)
	}
	tuple := func(n int, item reflect.Type) Schema {
		return Schema{"type": "array", "minItems": n, "maxItems": n, "items": s.of(item, f)}
	}
	switch kind := t.Kind(); {
	case t == valueType || kind == reflect.Interface:
		return Schema{}
	case t == vec3Type || t == quatType:
		return tuple(t.NumField(), t.Field(0).Type)
	case kind == reflect.Array:
		return tuple(t.Len(), t.Elem())
	case kind == reflect.Pointer:
		return Schema{"anyOf": []Schema{s.of(t.Elem(), f), {"type": "null"}}}
	case kind == reflect.Struct && t.Name() != "" && t.Name()[0] <= 'Z':
		return s.Define(qualified(t), func() Schema { return s.Object(t) })
	case kind == reflect.Struct:
		return s.Object(t)
	case kind == reflect.Map:
		return Schema{"type": "object"}
	case kind == reflect.Slice:
		return f.lengths(Schema{"type": "array", "items": s.Of(t.Elem())}, "Items")
	case kind == reflect.String && len(f.enum) > 0:
		return Schema{"type": "string", "enum": f.enum}
	case kind == reflect.String:
		return f.lengths(Schema{"type": "string"}, "Length")
	case kind == reflect.Bool:
		return Schema{"type": "boolean"}
	case kind == reflect.Float64:
		return f.bounds(Schema{"type": "number"})
	}
	return f.bounds(Schema{"type": "integer", "minimum": 0})
}

// qualified names a type as GridConfig does, since several packages have a Config.
func qualified(t reflect.Type) string {
	name := strings.Replace(t.String(), ".", "", 1)
	return strings.ToUpper(name[:1]) + name[1:]
}

// Object returns the schema of a struct's fields.
func (s Schemas) Object(t reflect.Type) Schema {
	properties, required := Schemas{}, []string{}
	for _, f := range fieldsOf(t) {
		property, notes := s.of(f.typ, &f), []string{}
		if f.doc != "" {
			notes = append(notes, f.doc)
		}
		if f.clamp {
			notes = append(notes, "A value that is not "+f.allowed.String()+" is clamped, with a warning")
		}
		if f.alias != "" {
			notes = append(notes, aliasNote+f.alias)
		}
		if len(notes) > 0 {
			property["description"] = strings.Join(notes, ". ") + "."
		}
		if !f.fallback.Absent() {
			property["default"] = json.RawMessage(f.fallback.Raw())
		}
		if properties[f.name] = property; f.required {
			required = append(required, f.name)
		}
	}
	return Schema{"type": "object", "properties": properties, "required": required}
}

func (f *field) lengths(schema Schema, unit string) Schema {
	if f.allowed.text != "" {
		schema["min"+unit], schema["max"+unit] = f.allowed.low, f.allowed.high
	}
	return schema
}

func (f *field) bounds(schema Schema) Schema {
	if f.limit < math.MaxFloat64 {
		if schema["maximum"] = f.limit; schema["minimum"] == nil {
			schema["minimum"] = -f.limit
		}
	}
	if i := &f.allowed; i.text != "" && !f.clamp {
		schema[map[bool]string{false: "minimum", true: "exclusiveMinimum"}[i.openLow]] = i.low
		if !math.IsInf(i.high, 1) {
			schema[map[bool]string{false: "maximum", true: "exclusiveMaximum"}[i.openHigh]] = i.high
		}
	}
	return schema
}

package input

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"worldsim/internal/num"
)

// Custom is a type that reads itself.
type Custom interface {
	Read(r *Reader, v Value) error
}

// Validator is a struct with rules that tags cannot state. Validate runs once its fields are read.
type Validator interface {
	Validate(r *Reader) error
}

var (
	valueType = reflect.TypeFor[Value]()
	vec3Type  = reflect.TypeFor[num.Vec3]()
	quatType  = reflect.TypeFor[num.Quat]()
	untagged  = field{limit: math.MaxFloat64}
)

// Decode reads v into what into points to. Fields that are absent and have no default keep
// their value. An absent v counts as an empty object.
func (r *Reader) Decode(v Value, into any) error {
	return r.value(v, reflect.ValueOf(into).Elem(), &untagged)
}

// DecodeKey is Decode for a value that is the member of that name.
func (r *Reader) DecodeKey(name string, v Value, into any) error {
	return r.Key(name, func() error { return r.Decode(v, into) })
}

// DecodeFields is Decode for a struct, without its Custom reader. It passes over the keys in
// others, which the caller reads.
func (r *Reader) DecodeFields(v Value, into any, others ...string) error {
	return r.object(v, reflect.ValueOf(into).Elem(), others)
}

func (r *Reader) value(v Value, out reflect.Value, f *field) error {
	if custom, ok := out.Addr().Interface().(Custom); ok {
		return custom.Read(r, v)
	}
	switch t := out.Type(); {
	case t == valueType:
		out.Set(reflect.ValueOf(v))
	case t == vec3Type || t == quatType:
		return r.tuple(v, out.NumField(), out.Field, f)
	case t.Kind() == reflect.Array:
		return r.tuple(v, out.Len(), out.Index, f)
	case t.Kind() == reflect.Struct:
		return r.object(v, out, nil)
	case t.Kind() == reflect.Slice:
		return r.list(v, out, f)
	case t.Kind() == reflect.Pointer:
		fresh := reflect.New(t.Elem())
		if err := r.value(v, fresh.Elem(), f); err != nil {
			return err
		}
		out.Set(fresh)
	case t.Kind() == reflect.String:
		return r.text(v, out, f)
	case t.Kind() == reflect.Bool:
		if !v.json.IsBool() {
			return r.Mistyped(v, "true or false")
		}
		out.SetBool(v.json.Bool())
	default:
		return r.number(v, out, f)
	}
	return nil
}

func (r *Reader) object(v Value, out reflect.Value, others []string) error {
	if !v.Absent() && !v.IsObject() {
		return r.Mistyped(v, "an object")
	}
	fields := fieldsOf(out.Type())
	members := r.matchMembers(v, fields, others)
	for i := range fields {
		f := &fields[i]
		if err := r.Key(f.name, func() error { return r.member(members[i], out.FieldByIndex(f.index), f) }); err != nil {
			return DefaultCode(f.code, err)
		}
	}
	if validator, ok := out.Addr().Interface().(Validator); ok {
		return validator.Validate(r)
	}
	return nil
}

// matchMembers finds the value of each field. The first of two equal keys wins, and a name
// beats its alias.
func (r *Reader) matchMembers(v Value, fields []field, others []string) []Value {
	members, known := make([]Value, len(fields)), others
	named := make([]bool, len(fields))
	for key, member := range v.Members {
		i := slices.IndexFunc(fields, func(f field) bool { return key == f.name || key == f.alias && key != "" })
		switch {
		case i >= 0 && members[i].json.Exists() && !members[i].Absent():
			r.Warnf(fields[i].name, "is given twice; one was ignored")
			if key == fields[i].name && !named[i] {
				members[i], named[i] = member, true
			}
		case i >= 0:
			members[i], named[i] = member, key == fields[i].name
		case !slices.Contains(others, key):
			if len(known) == len(others) {
				known = slices.Clone(others)
				for _, f := range fields {
					known = append(known, f.name)
				}
			}
			r.WarnUnknown(key, known)
		}
	}
	return members
}

func (r *Reader) member(v Value, out reflect.Value, f *field) error {
	if !v.Absent() || f.required {
		if v.Absent() {
			return r.Failf("", "is missing; it must be %s", f.describe())
		}
		before := reflect.Value{}
		if f.lenient {
			before = reflect.ValueOf(out.Interface())
		}
		err := r.value(v, out, f)
		if _, mistyped := errors.AsType[wrongType](err); !mistyped || !f.lenient {
			return err
		}
		out.Set(before)
		r.Warnings.Add(err.Error() + ", so the default was used")
	}
	if f.fallback.Absent() {
		return nil
	}
	return r.value(f.fallback, out, f)
}

// describe says in words what a field accepts.
func (f *field) describe() string {
	t := f.typ
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	within := ""
	if f.allowed.text != "" && !f.clamp {
		within = " " + f.allowed.String()
	}
	switch kind := t.Kind(); {
	case len(f.enum) > 0:
		return "one of " + strings.Join(f.enum, ", ")
	case t == vec3Type:
		return "an array of 3 numbers" + within
	case kind == reflect.Float64:
		return "a number" + within
	case kind == reflect.Int || kind == reflect.Uint64:
		return "a whole number" + within
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Slice || kind == reflect.Array:
		return "a list"
	}
	return "given"
}

func (r *Reader) tuple(v Value, n int, element func(int) reflect.Value, f *field) error {
	numbers := 0
	for i, item := range v.Items {
		if numbers++; i >= n || item.json.Type != gjson.Number {
			numbers = -1
			break
		}
	}
	if numbers != n {
		return r.Mistyped(v, fmt.Sprintf("an array of %d numbers", n))
	}
	for i, item := range v.Items {
		if err := r.Index(i, func() error { return r.number(item, element(i), f) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) list(v Value, out reflect.Value, f *field) error {
	if !v.IsList() {
		return r.Mistyped(v, "a list")
	}
	n := v.Len()
	if !f.allowed.holds(float64(n)) {
		return r.Failf("", "has %d items; it must have %s", n, &f.allowed)
	}
	items := reflect.MakeSlice(out.Type(), n, n)
	for i, item := range v.Items {
		if err := r.Index(i, func() error { return r.value(item, items.Index(i), &untagged) }); err != nil {
			return DefaultCode("", err) // a lenient list does not forgive a wrong item
		}
	}
	out.Set(items)
	return nil
}

func (r *Reader) text(v Value, out reflect.Value, f *field) error {
	text, ok := v.Text()
	switch {
	case !ok && len(f.enum) > 0:
		return r.Mistyped(v, f.describe())
	case !ok:
		return r.Mistyped(v, "a string")
	case len(f.enum) > 0 && !slices.Contains(f.enum, text):
		return r.Failf("", "is %s; it must be %s", v, f.describe())
	case !f.allowed.holds(float64(len(text))):
		err := r.Failf("", "is %d bytes long; it must be %s", len(text), &f.allowed)
		if float64(len(text)) > f.allowed.high {
			return Recode("limit_exceeded", err)
		}
		return err
	}
	out.SetString(text)
	return nil
}

func (r *Reader) number(v Value, out reflect.Value, f *field) error {
	x, whole := v.json.Num, out.Kind() != reflect.Float64
	switch {
	case whole && (v.json.Type != gjson.Number || x < 0 || x != math.Floor(x)):
		if f.allowed.text != "" && !f.clamp {
			return r.Mistyped(v, "a whole number "+f.allowed.String())
		}
		return r.Mistyped(v, "a whole number, 0 or more")
	case v.json.Type != gjson.Number:
		return r.Mistyped(v, "a number")
	case !f.allowed.holds(x) && !f.clamp:
		return r.Failf("", "is %s; it must be %s", v, &f.allowed)
	case math.Abs(x) > f.limit:
		return r.Failf("", "is %s; its magnitude must be at most %g", v, f.limit)
	case !f.allowed.holds(x):
		x = num.Clamp(x, f.allowed.low, f.allowed.high)
		r.Warnf("", "is %s; it must be %s, so %g was used", v, &f.allowed, x)
	}
	if !whole {
		out.SetFloat(x)
		return nil
	}
	n, err := strconv.ParseUint(v.json.Raw, 10, 64) // exact above 2⁵³, when it is written in full
	if err != nil || x != v.json.Num {
		if x >= 1<<64 {
			return r.Failf("", "is %s; it must be below 2^64", v)
		}
		n = uint64(x)
	}
	if out.CanUint() {
		out.SetUint(n)
	} else {
		out.SetInt(int64(min(n, math.MaxInt64)))
	}
	return nil
}

package grid

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/law"
)

// Value is that of a parameter.
type Value struct{ law.Numbers }

// Read also takes fractions with commas, as "1/2,1".
func (v *Value) Read(r *input.Reader, given input.Value) (err error) {
	text, isText := given.Text()
	if !isText {
		return v.Numbers.Read(r, given)
	}
	if v.Numbers, err = law.Constant("["+text+"]", nil); err != nil {
		return r.Failf("", `is %s; it must be a number, a list, or fractions as in "1/2,1"`, given)
	}
	return nil
}

// Schema adds the fractions to that of the numbers.
func (Value) Schema(input.Schemas) input.Schema {
	return input.Schema{"type": []string{"number", "array", "string"}, "items": input.Schema{"type": "number"}}
}

// Values is parameters by name.
type Values = input.Object[Value]

// values has one for each of a rule's parameters.
type values Values

func (v values) list(name string) []float64 { return v[Values(v).Index(name)].Value.Numbers }
func (v values) of(name string) float64     { return v.list(name)[0] }

func (k *kind) defaults() Values {
	all := Values{}
	for _, p := range k.Params {
		all = append(all, input.Member[Value]{Key: p.Key, Value: Value{law.Numbers{p.Value.Default}}})
	}
	return all
}

// overlay returns all the parameters, with some that were given.
func (k *kind) overlay(r *input.Reader, all, given Values) (Values, error) {
	all = slices.Clone(all)
	for _, m := range given {
		i := k.Params.Index(m.Key)
		if i < 0 && k.Params.Index(rings) >= 0 { // as Lenia's files name them
			i = k.Params.Index(map[string]string{"m": "mu", "s": "sigma"}[m.Key])
		}
		if i < 0 {
			return nil, r.Failf("", "is wrong for %s: %v", k.Name, input.Unknown("parameter", m.Key, k.Params.Keys()))
		}
		if err := k.Params[i].Value.check(r, m, m.Key == rings && slices.Contains(builtIn, k)); err != nil {
			return nil, err
		}
		all[i].Value = m.Value
	}
	return all, nil
}

func (p *Param) check(r *input.Reader, m input.Member[Value], isList bool) error {
	allowed, most := "a number", 1
	if p.Step == 1 {
		allowed = "a whole number"
	} else if isList {
		allowed, most = fmt.Sprintf("up to %d numbers", mostRings), mostRings
	}
	isWrong := func(x float64) bool { return x < p.Min || x > p.Max || p.Step == 1 && x != math.Floor(x) }
	if len(m.Value.Numbers) > most || slices.ContainsFunc(m.Value.Numbers, isWrong) {
		text, _ := json.Marshal(m.Value) // they are finite
		return r.Failf(m.Key, "is %s; it must be %s from %g to %g", input.Shorten(string(text)), allowed, p.Min, p.Max)
	}
	return nil
}

package world

import (
	"slices"
	"strings"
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

// Materials returns every material.
func Materials() []Material { return slices.Clone(materials[:]) }

// findMaterial returns the mat_id of a name in any case, or −1.
func findMaterial(name string) int {
	return slices.IndexFunc(materials[:], func(m Material) bool { return strings.EqualFold(m.Name, name) })
}

func materialNames() string {
	var names []string
	for _, m := range materials {
		names = append(names, m.Name)
	}
	return strings.Join(names, ", ")
}

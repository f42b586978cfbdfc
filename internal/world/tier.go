package world

import (
	"strings"

	"worldsim/internal/format/input"
)

// Tier is a level of quality. It sets how much a world may hold, and never its time step.
type Tier uint8

// The tiers, in rising order.
const (
	Low Tier = iota
	Medium
	High
)

// TierLimits is what a tier allows.
type TierLimits struct {
	Name      string `json:"name"`
	Particles int    `json:"particles"`
	Bodies    int    `json:"bodies"`
	Stride    int    `json:"stream_stride" doc:"A stream sends every stride-th particle"`
}

// Limits returns what the tier allows.
func (t Tier) Limits() TierLimits {
	return [...]TierLimits{{"low", 4000, 1024, 4}, {"medium", 16000, 4096, 2}, {"high", 48000, 8192, 1}}[t]
}

// ParseTier reads a tier's name in any case.
func ParseTier(name string) (Tier, bool) {
	for t := range High + 1 {
		if strings.EqualFold(name, t.Limits().Name) {
			return t, true
		}
	}
	return Medium, strings.EqualFold(name, "med")
}

// MarshalText writes the tier's name.
func (t Tier) MarshalText() ([]byte, error) { return []byte(t.Limits().Name), nil }

// Read accepts what ParseTier does.
func (t *Tier) Read(r *input.Reader, v input.Value) error {
	name, _ := v.Text()
	tier, ok := ParseTier(name)
	if !ok {
		return r.Failf("", "is %s; it must be low, medium or high", v)
	}
	*t = tier
	return nil
}

// Schema lists the names.
func (Tier) Schema(input.Schemas) input.Schema {
	return input.Schema{"type": "string", "enum": []string{"low", "medium", "high"}}
}

func (w *World) bodyLimit() int { return or(w.config.Systems.Rigid.MaxBodies, w.tier.Limits().Bodies) }

func (w *World) particleCapacity(tier Tier) int {
	return or(w.config.Systems.Fluid.MaxParticles, tier.Limits().Particles)
}

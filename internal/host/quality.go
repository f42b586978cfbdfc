package host

import "worldsim/internal/world"

const (
	samplesToDrop = 60
	samplesToRise = 600
	// comfortable is the share of the budget under which a sample argues for a higher tier.
	comfortable = 0.6
)

// controller chooses the tier of an unlocked, running world. It drops quickly and rises slowly.
type controller struct{ over, under int }

// sample takes the mean wall time per tick of one wake, and returns the tier to use. It rises only
// if a tick would be comfortable at growth times its cost, or it would have to drop again.
func (c *controller) sample(tickMS, growth, budgetMS float64, tier world.Tier) world.Tier {
	switch {
	case tickMS > budgetMS:
		if c.over, c.under = c.over+1, 0; c.over >= samplesToDrop {
			c.over = 0
			return max(tier, world.Medium) - 1
		}
	case growth*tickMS < comfortable*budgetMS:
		if c.over, c.under = 0, c.under+1; c.under >= samplesToRise {
			c.under = 0
			return min(tier+1, world.High)
		}
	default:
		c.over, c.under = max(c.over-1, 0), max(c.under-1, 0)
	}
	return tier
}

// SetTier sets the tier, locked or left to the controller, which starts afresh. It must be
// called within Change.
func (l *Live) SetTier(w *world.World, tier world.Tier, lock bool) {
	l.clock.quality = controller{}
	w.SetTier(tier, lock)
}

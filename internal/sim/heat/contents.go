package heat

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// Water's properties at 20 °C.
const (
	WaterHeat         = 4186  // J/(kg·K)
	waterConductivity = 0.598 // W/(m·K)
)

// fullFill is the share of water at which a cell holds no medium. It is below 1, because particles lie unevenly.
const fullFill = 0.7

// Matter is what is in and around the grid.
type Matter struct {
	Alpha, Capacity float64 // of the medium: m²/s, and J/(m³·K)
	Walls           [6]Wall // −x, +x, −y, +y, −z, +z

	Water interface {
		Motion(particle int) (pos, vel num.Vec3)
	}
	Warmth         []float64 // of each particle, K above Ambient
	Pitch, Density float64
	Gravity        num.Vec3
	Expansion      func(warmth float64) float64 // the share of its density that warm water loses
	Bodies         []Body
}

// Body has one temperature throughout.
type Body struct {
	collide.Placed
	Vel                    num.Vec3
	Capacity, Conductivity float64 // J/K, and W/(m·K)
	Kelvin                 *float64
}

func (m *Matter) isEmpty() bool { return len(m.Warmth) == 0 && len(m.Bodies) == 0 }

// particleCapacity is in J/K.
func (m *Matter) particleCapacity() float64 {
	return float64(WaterHeat * m.Density * num.Splat(m.Pitch).Product())
}

// content is what fills one cell. Shares are of its volume.
type content struct {
	water, solid, medium float64
	capacity             float64  // J/K of the water and the medium
	vel                  num.Vec3 // of the water, m/s
	unrest2              float64  // the variance of that velocity
	coldest, warmest     float64  // K above Ambient, among the particles and the medium
}

// portion is the share of a particle or a body that lies in a cell.
type portion struct {
	owner, cell int32
	share       float64
}

// skin is the part of a body's surface that lies in a cell.
type skin struct {
	body, cell int32
	area       float64 // m²
}

// mixture is the grid with matter in it. All of it follows from the state.
type mixture struct {
	cells           []content
	kelvin          []float64 // of the water and the medium in each cell together
	drops, portions []portion // of the particles, and of the bodies
	skins           []skin
}

// survey finds what fills each cell.
func (s *System) survey(m *Matter) *mixture {
	x := &s.work().mixture
	x.cells, x.kelvin = num.Resize(x.cells, s.Cells()), num.Resize(x.kelvin, s.Cells())
	clear(x.cells)
	x.drops, x.portions, x.skins = x.drops[:0], x.portions[:0], x.skins[:0]
	s.surveyWater(m, x)
	for i := range m.Bodies {
		s.surveyBody(&m.Bodies[i], int32(i), x)
	}
	// The medium keeps the volume that matter leaves it, so that moving matter changes no total.
	room, found := 0.0, 0.0
	for i := range x.cells {
		c := &x.cells[i]
		if c.medium = max(1-c.solid-c.water/fullFill, 0); c.medium < 1e-9 {
			c.medium = 0
		}
		room, found = room+1-c.solid-c.water, found+c.medium
	}
	scale := num.Clamp(room/max(found, 1e-9), 0.01, 2)
	for i := range x.cells {
		x.cells[i].medium *= scale
	}
	return x
}

// surveyWater takes each particle as a cube of one pitch, or a wider one if the cells are so small that gaps would show.
func (s *System) surveyWater(m *Matter, x *mixture) {
	perMetre := num.Splat(1).Div(s.CellSize())
	side := perMetre.Scale(m.Pitch)
	volume, half := side.Product(), side.Max(side.Add(side).Sub(num.Splat(1))).Scale(0.5)
	top := num.V(float64(s.Res[0]), float64(s.Res[1]), float64(s.Res[2]))
	for particle := range m.Warmth {
		pos, vel := m.Water.Motion(particle)
		if !s.Bounds.Contains(pos) {
			continue
		}
		centre := pos.Sub(s.Bounds.Min).Mul(perMetre)
		from, to := centre.Sub(half).Max(num.Vec3{}), centre.Add(half).Min(top)
		whole, speed2, b := to.Sub(from).Product(), vel.Len2(), s.between(from, to)
		s.each(b, func(cell int, at [3]int) {
			corner := num.V(float64(at[0]), float64(at[1]), float64(at[2]))
			if share := to.Min(corner.Add(num.Splat(1))).Sub(from.Max(corner)).Product() / whole; share > 0 {
				c, fill := &x.cells[cell], float64(share*volume)
				c.water, c.vel, c.unrest2 = c.water+fill, c.vel.AddScaled(vel, fill), c.unrest2+float64(speed2*fill)
				x.drops = append(x.drops, portion{int32(particle), int32(cell), share})
			}
		})
	}
	for i := 0; i < len(x.cells) && len(x.drops) > 0; i++ {
		if c := &x.cells[i]; c.water > 0 {
			c.vel = c.vel.Scale(1 / c.water)
			c.unrest2 = max(c.unrest2/c.water-c.vel.Len2(), 0)
		}
	}
}

// surveyBody takes the surface as a plane within each cell, and then scales to the true volume and area.
func (s *System) surveyBody(b *Body, index int32, x *mixture) {
	size, bounds := s.CellSize(), b.Bounds()
	if !bounds.Overlaps(&s.Bounds) {
		return
	}
	firstPortion, firstSkin, cellVolume := len(x.portions), len(x.skins), size.Product()
	var volume, area float64
	s.eachCentre(num.Box{Min: bounds.Min.AddScaled(size, -0.5), Max: bounds.Max.AddScaled(size, 0.5)}, func(cell int, centre num.Vec3) {
		distance, normal := b.Distance(b.Local(centre))
		width := b.Rot.Apply(normal).Abs().Dot(size)
		if share := min(0.5-distance/width, 1); share > 0 {
			x.portions, volume = append(x.portions, portion{index, int32(cell), share}), volume+float64(share*cellVolume)
		}
		if piece := float64((1 - math.Abs(distance)/width) * cellVolume / width); piece > 0 {
			x.skins, area = append(x.skins, skin{index, int32(cell), piece}), area+piece
		}
	})
	volumeScale, areaScale := b.Volume()/volume, b.Area()/area
	if loose := s.Bounds.Grow(min(size.X, size.Y, size.Z) / 2); !loose.Contains(bounds.Min) || !loose.Contains(bounds.Max) {
		volumeScale, areaScale = min(volumeScale, 1), min(areaScale, 1)
	}
	for i := firstPortion; i < len(x.portions); i++ {
		p := &x.portions[i]
		x.cells[p.cell].solid += float64(p.share * volumeScale)
		p.share *= volumeScale * cellVolume / b.Volume()
	}
	for i := firstSkin; i < len(x.skins); i++ {
		x.skins[i].area *= areaScale
	}
}

// blend finds the capacity and the mean temperature of the water and the medium in each cell.
func (s *System) blend(m *Matter, x *mixture) {
	perMedium, perParticle := float64(m.Capacity*s.CellSize().Product()), m.particleCapacity()
	for i := range x.cells {
		c, warmth := &x.cells[i], s.of(i)-Ambient
		c.capacity, c.coldest, c.warmest = c.medium*perMedium, warmth, warmth
		if x.kelvin[i] = c.capacity * warmth; c.medium == 0 {
			c.coldest, c.warmest = math.Inf(1), math.Inf(-1)
		}
	}
	for _, d := range x.drops {
		c, warmth, capacity := &x.cells[d.cell], m.Warmth[d.owner], float64(d.share*perParticle)
		c.capacity, c.coldest, c.warmest = c.capacity+capacity, min(c.coldest, warmth), max(c.warmest, warmth)
		x.kelvin[d.cell] += float64(capacity * warmth)
	}
	for i := range x.cells {
		if capacity := x.cells[i].capacity; capacity > 0 {
			x.kelvin[i] = Ambient + x.kelvin[i]/capacity
		} else {
			x.kelvin[i] = s.of(i)
		}
	}
}

// conductivity returns that of a cell's water and medium, each by its share, W/(m·K).
func (c *content) conductivity(m *Matter) float64 {
	return float64(min(c.water, 1)*waterConductivity) + float64(c.medium*m.Alpha*m.Capacity)
}

package heat

import (
	"math"

	"worldsim/internal/num"
)

// Wall is one face of the bounds.
type Wall struct {
	H      float64 // W/(m²·K): 0 insulates, and +Inf holds the face at Kelvin
	Kelvin float64 // beyond it
}

// contact passes heat between two temperatures. In a substep each moves by its share of their difference.
type contact struct {
	a, b           *float64
	shareA, shareB float64
}

// join adds a contact that passes a conductance, in J/K per substep, but never more than evens the two out.
func (w *work) join(a, b *float64, capacityA, capacityB, conductance float64) {
	if passed := min(conductance, 1/(1/capacityA+1/capacityB)); passed > 0 {
		w.contacts = append(w.contacts, contact{a, b, passed / capacityA, passed / capacityB})
	}
}

func (w *work) exchange() {
	for _, c := range w.contacts {
		difference := *c.b - *c.a
		*c.a, *c.b = *c.a+float64(c.shareA*difference), *c.b-float64(c.shareB*difference)
	}
}

// film returns the coefficient, W/(m²·K), between a surface and the contents of a cell of some width:
// conduction over half of it, and for moving water the flat plate's Nu = 0.664·Re^½·Pr^⅓.
func (c *content) film(m *Matter, width float64, surface num.Vec3) float64 {
	const forced = 758 // 0.664·k·Pr^⅓/√ν
	speed := math.Sqrt(c.vel.Sub(surface).Len2() + c.unrest2)
	return (2*c.conductivity(m)/width + float64(min(c.water, 1)*forced*math.Sqrt(speed/width))) / c.fluid()
}

func (c *content) fluid() float64 { return min(c.water, 1) + c.medium }

// resistance is from a body's mean temperature to its surface, m²·K/W. For a ball it is R/5k.
func (b *Body) resistance() float64 { return float64(0.6 * b.Volume() / (b.Area() * b.Conductivity)) }

func (s *System) joinBodies(m *Matter, x *mixture, h float64) {
	width := num.Cbrt(s.CellSize().Product())
	for skins := x.skins; len(skins) > 0; {
		// A body's area goes to the cells around it by how much fluid they have.
		b, n, area, exposed := &m.Bodies[skins[0].body], 0, 0.0, 0.0
		for ; n < len(skins) && skins[n].body == skins[0].body; n++ {
			area, exposed = area+skins[n].area, exposed+float64(skins[n].area*x.cells[skins[n].cell].fluid())
		}
		inside := b.resistance()
		for _, piece := range skins[:n] {
			if c := &x.cells[piece.cell]; c.capacity > 0 {
				share := c.fluid() * min(area/exposed, 4)
				s.work().join(&x.kelvin[piece.cell], b.Kelvin, c.capacity, b.Capacity, h*piece.area*share/(1/c.film(m, width, b.Vel)+inside))
			}
		}
		skins = skins[n:]
	}
}

// joinWalls takes a nil mixture if there is only the medium.
func (s *System) joinWalls(m *Matter, x *mixture, h float64) {
	size, w := s.CellSize(), s.work()
	plain := content{medium: 1, capacity: m.Capacity * size.Product()}
	for face := range m.Walls {
		wall, axis := &m.Walls[face], face/2
		if wall.H == 0 {
			continue
		}
		area, layer := size.Product()/size.At(axis), s.covering(s.Bounds)
		layer.low[axis] = layer.high[axis] * (face % 2)
		layer.high[axis] = layer.low[axis]
		s.each(layer, func(cell int, _ [3]int) {
			c, kelvin := &plain, &s.Kelvin[cell]
			if x != nil {
				c, kelvin = &x.cells[cell], &x.kelvin[cell]
			}
			if c.capacity > 0 {
				w.join(kelvin, &wall.Kelvin, c.capacity, math.Inf(1), h*area*max(1-c.solid, 0)/(1/wall.H+1/c.film(m, size.At(axis), num.Vec3{})))
			}
		})
		for i := 0; x != nil && i < len(x.portions); i++ {
			if p := x.portions[i]; s.indices(int(p.cell))[axis] == layer.low[axis] {
				b := &m.Bodies[p.owner]
				covered := p.share * b.Volume() / size.At(axis)
				w.join(b.Kelvin, &wall.Kelvin, b.Capacity, math.Inf(1), h*covered/(1/wall.H+b.resistance()))
			}
		}
	}
}

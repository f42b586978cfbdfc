package polytrack

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Course is a track made ready to drive. It never changes, so workers share it.
type Course struct {
	parts, mountain []byte
	mountainOffset  [3]float32
	start           [7]float32 // a position and a quaternion
	// gates has the places of the checkpoints of each order, and then those of the finishes.
	gates [][][3]float32
}

const partBytes = 19

// Prepare works out the start, the hills around the track, and the order of its checkpoints.
func (t *Track) Prepare() (*Course, error) {
	if err := t.check(); err != nil {
		return nil, fmt.Errorf("the track cannot be driven: %w", err)
	}
	t = &Track{Parts: t.sorted()}
	start := t.start()
	if start < 0 {
		return nil, errors.New("the track has no start, so it cannot be driven; place one of the parts 5, 91, 92 and 93")
	}
	c := &Course{start: startPose(&t.Parts[start])}
	c.mountain, c.mountainOffset = mountainAround(t.bounds())
	var finishes [][3]float32
	checkpoints := map[int][][3]float32{}
	for _, p := range t.Parts {
		order, at := -1, [3]float32{float32(cellSize * p.Cell[0]), float32(cellSize * p.Cell[1]), float32(cellSize * p.Cell[2])}
		if p.isCheckpoint() {
			order, checkpoints[p.Order] = p.Order, append(checkpoints[p.Order], at)
		} else if p.isFinish() {
			finishes = append(finishes, at)
		}
		c.parts = append(c.parts, byte(p.ID))
		for _, x := range p.Cell {
			c.parts = appendUint(c.parts, x, 4)
		}
		c.parts = appendUint(append(c.parts, byte(p.Rotation), byte(p.Axis)), order, 4)
	}
	for _, order := range slices.Sorted(maps.Keys(checkpoints)) {
		c.gates = append(c.gates, checkpoints[order])
	}
	c.gates = append(c.gates, finishes)
	return c, nil
}

// Checkpoints returns how many a car must pass before the finish.
func (c *Course) Checkpoints() int { return len(c.gates) - 1 }

// aim sets a state's target to the nearest gate that counts next.
func (c *Course) aim(s *State) {
	next, nearest := min(s.NextCheckpoint, c.Checkpoints()), float32(0)
	s.Target, s.TargetIsFinish = s.Position, next == c.Checkpoints()
	for i, gate := range c.gates[next] {
		x, y, z := gate[0]-s.Position[0], gate[1]-s.Position[1], gate[2]-s.Position[2]
		if away := float32(x*x) + float32(y*y) + float32(z*z); i == 0 || away < nearest {
			s.Target, nearest = gate, away
		}
	}
}

// orientation returns the game's quaternion for a part. Its three roots of a half differ in their last bits, and those decide races.
func orientation(p *Part) [4]float64 {
	const a, b, c, h = 0.7071067811865475, 0.7071067811865476, 0.7071067811865477, 0.5
	return [6][4][4]float64{
		{{0, 0, 0, 1}, {0, a, 0, b}, {0, 1, 0, 0}, {0, b, 0, -a}},
		{{0, 0, 1, 0}, {a, 0, b, 0}, {1, 0, 0, 0}, {b, 0, -a, 0}},
		{{0, 0, -c, a}, {h, h, -h, h}, {a, c, 0, 0}, {h, h, h, -h}},
		{{0, 0, a, b}, {h, -h, h, h}, {b, -a, 0, 0}, {h, -h, -h, -h}},
		{{a, 0, 0, b}, {h, h, h, h}, {0, b, a, 0}, {-h, h, h, -h}},
		{{-c, 0, 0, a}, {-h, -h, h, h}, {0, -a, c, 0}, {h, -h, h, -h}},
	}[p.Axis][p.Rotation]
}

// times is a product that no processor fuses with a sum.
func times(x, y float64) float64 { return float64(x * y) }

// startPose turns the car about, and sums in the game's order.
func startPose(p *Part) (pose [7]float32) {
	a, about, offset := orientation(p), [4]float64{0, 1, 0, 1.2246467991473532e-16}, [3]float64{0, 0.35, 1.35}
	if p.ID == 91 || p.ID == 93 {
		offset[0] = -10
	}
	var q [4]float64
	var t [3]float64
	q[3] = times(a[3], about[3]) - times(a[0], about[0]) - times(a[1], about[1]) - times(a[2], about[2])
	eachAxis := func(do func(i, j, k int)) {
		for i := range 3 {
			do(i, (i+1)%3, (i+2)%3)
		}
	}
	eachAxis(func(i, j, k int) {
		q[i] = times(a[i], about[3]) + times(a[3], about[i]) + times(a[j], about[k]) - times(a[k], about[j])
	})
	eachAxis(func(i, j, k int) { t[i] = 2 * (times(q[j], offset[k]) - times(q[k], offset[j])) })
	eachAxis(func(i, j, k int) {
		pose[i] = float32(offset[i] + times(q[3], t[i]) + times(q[j], t[k]) - times(q[k], t[j]) + float64(cellSize*p.Cell[i]))
	})
	for i, x := range q {
		pose[3+i] = float32(x)
	}
	return pose
}

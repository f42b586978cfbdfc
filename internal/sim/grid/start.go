package grid

import (
	"worldsim/internal/num"
)

// sower fills a new grid.
type sower struct {
	*System
	rng    num.RNG
	preset string
}

// Start returns a grid as its config says that it starts.
func Start(c *Config, seed uint64) (*System, error) {
	s := &sower{Blank(c.rule, seed), num.NewRNG(seed), c.Preset}
	var err error
	if k := c.Rule.kind; k.rest != nil {
		err = k.rest(s)
	}
	if k := c.Rule.kind; err == nil && k.start != nil && c.Init != "empty" {
		err = k.start(s)
	}
	s.tidy(s.cells.words)
	return s.System, err
}

func (s *sower) random() float64 { return num.Unit(s.rng.Uint64()) }

// inMiddle returns a place in the middle half of each axis.
func (s *sower) inMiddle() (row, col int) {
	return s.Height/4 + int(s.random()*float64(s.Height/2)), s.Width/4 + int(s.random()*float64(s.Width/2))
}

// square gives value(dr, dc, what is there) to the cells from half a side before a place to just short of as far after.
func (s *sower) square(channel, row, col, half int, value func(dr, dc int, old float64) float64) {
	for dr := -half; dr < half; dr++ {
		for dc := -half; dc < half; dc++ {
			if r, c, isInside := s.wrap(row+dr, col+dc); isInside {
				cells := s.rows(s.cells.words, r, 1)
				s.set(cells, channel, c, value(dr, dc, float64(s.get(cells, channel, c))))
			}
		}
	}
}

// sowSoup makes a quarter of the cells alive.
func sowSoup(s *sower) error {
	for i := range s.cells.words {
		half := s.rng.Uint64()
		s.cells.words[i] = half & s.rng.Uint64()
	}
	return nil
}

func fillU(s *sower) error {
	for row := range s.Height {
		num.Fill(s.channel(s.rows(s.cells.words, row, 1), 0), 1)
	}
	return nil
}

func sowGrayScott(s *sower) error {
	s.square(1, s.Height/2, s.Width/2, max(10, min(s.Height, s.Width)/6), func(_, _ int, _ float64) float64 { return s.rng.Uniform(0.5, 0.6) })
	return nil
}

// embryo is a bright core in a faint shell that is heavier ahead. Under Lenia's defaults it grows into Orbium.
func embryo(dr, dc int, old float64) float64 {
	const heading = 0.6 // rad, from straight down
	bump := func(x float64) float64 { return num.Exp(-x * x) }
	at := num.V(float64(dc), float64(dr), 0)
	ahead, aside := at.Dot(num.V(num.Sin(heading), num.Cos(heading), 0)), at.Dot(num.V(num.Cos(heading), -num.Sin(heading), 0))
	if at.Len() > 11 {
		return old
	}
	return old + float64(1.1*bump((ahead-1.4)/4)*bump(aside/3.6)) + float64(0.1*(1+float64(0.09*ahead))*bump((at.Len()-8.5)/2))
}

func sowOrbia(s *sower) error {
	h, w := s.Height, s.Width
	places := [][2]int{{h / 2, w / 2}, {h / 3, w / 3}, {h / 3, 2 * w / 3}, {2 * h / 3, w / 3}, {2 * h / 3, 2 * w / 3}}
	if s.preset != "orbium_swarm" {
		places = places[:1]
	}
	for _, at := range places {
		s.square(0, at[0], at[1], 12, embryo)
	}
	return nil
}

func sowSquares(s *sower) error {
	for range max(3, s.Height*s.Width/10_000) {
		row, col := s.inMiddle()
		s.square(0, row, col, 20, func(_, _ int, _ float64) float64 { return s.random() })
	}
	return nil
}

func sowDiscs(s *sower) error {
	for range max(5, s.Height*s.Width/5000) {
		row, col := s.inMiddle()
		radius := 8 + int(12*s.random())
		s.square(0, row, col, radius+1, func(dr, dc int, old float64) float64 {
			if dr*dr+dc*dc > radius*radius {
				return old
			}
			return old + s.rng.Uniform(0.3, 1)
		})
	}
	return nil
}

// sowBlocks scatters squares as wide as the ring's radius, over about a quarter of the grid.
func sowBlocks(s *sower) error {
	for range max(3, s.Height*s.Width/(4*s.Halo*s.Halo)) {
		s.square(0, int(s.random()*float64(s.Height)), int(s.random()*float64(s.Width)), s.Halo/2, func(_, _ int, _ float64) float64 { return 1 })
	}
	return nil
}

package grid

import (
	"worldsim/internal/format/pattern"
	"worldsim/internal/num"
)

// lifeLanes is the words in a vector.
const lifeLanes = 4

// lifeStep returns the step of a B/S rule.
func lifeStep(rule pattern.Rule) func(p *piece) error {
	var k lifeArgs
	born := [...]*uint64{&k.born0, &k.born1, &k.born2, &k.born3, &k.born4, &k.born5, &k.born6, &k.born7, &k.born8}
	differs := [...]*uint64{&k.differs0, &k.differs1, &k.differs2, &k.differs3, &k.differs4, &k.differs5, &k.differs6, &k.differs7, &k.differs8}
	for count := range born {
		*born[count], *differs[count] = -uint64(rule.Born>>count&1), -uint64((rule.Born^rule.Survives)>>count&1)
	}
	if rule == pattern.Conway() {
		return func(p *piece) error { return p.stepBits(nil) }
	}
	return func(p *piece) error { return p.stepBits(&k) }
}

// live runs the kernel of some masks, or Conway's if those are nil. The three rows start a word early.
func (p *piece) live(masks *lifeArgs, up, mid, down, next []uint64, vectors int) {
	if masks == nil {
		conway(p.simd, &conwayArgs{up: up, mid: mid, down: down, next: next}, vectors)
		return
	}
	k := *masks
	k.up, k.mid, k.down, k.next = up, mid, down, next
	life(p.simd, &k, vectors)
}

// stepBits takes the rows that are well inside the strip as one long row, a cache-sized block at a time. A row's
// ends spoil only each other's copies, which tidy then writes again.
func (p *piece) stepBits(masks *lifeArgs) error {
	const blockWords = 1024
	r, own, stride := p.rule, p.in.Own, p.rule.Stride()
	for row := p.first; row < p.end; {
		count := min(min(p.end, p.in.Rows-2)-row, max(blockWords/stride, 1))
		if row < 2 || count*stride < lifeLanes {
			count = 1
			p.stepEdgeRow(masks, row)
		} else {
			from, words := row*stride, count*stride
			p.live(masks, own[from-stride-1:], own[from-1:], own[from+stride-1:], p.next[from:], words/lifeLanes)
			if last := from + words - lifeLanes; words%lifeLanes != 0 {
				p.live(masks, own[last-stride-1:], own[last-1:], own[last+stride-1:], p.next[last:], 1)
			}
		}
		r.tidy(r.rows(p.next, row, count))
		row += count
	}
	return nil
}

func (p *piece) stepEdgeRow(masks *lifeArgs, row int) {
	r, vectors := p.rule, num.Chunks(p.rule.Stride(), lifeLanes)
	length := lifeLanes*vectors + 2
	p.words = num.Resize(p.words, 4*length)
	for i := range 3 {
		copy(p.words[i*length+1:], r.row(p.in, row-1+i))
	}
	p.live(masks, p.words, p.words[length:], p.words[2*length:], p.words[3*length:], vectors)
	copy(r.rows(p.next, row, 1), p.words[3*length:])
}

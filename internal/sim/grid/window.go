package grid

import "worldsim/internal/num"

// window is the rows around the one that is being stepped, so that its work stays in the cache. Each is
// padded with a halo on both sides, and each channel's are in a ring.
type window struct {
	of         *Rule // that the memory is laid out for
	padded     [][]float32
	spectra    [][]float32 // likewise a ring for each channel, or nil
	potentials [][]float32 // a row for each convolution
	sums       [][]float32 // for each that is spectral, the spectra of a batch of rows
	pairs      [][2]int32
	spare      [2][]float32
}

func (w *window) layOut(r *Rule) {
	if w.of == r {
		return
	}
	*w = window{of: r, spectra: make([][]float32, r.Depth), sums: make([][]float32, len(r.convolutions))}
	for range r.Depth {
		w.padded = append(w.padded, make([]float32, r.ringRows()*r.paddedLength()))
	}
	for i, c := range r.convolutions {
		if w.potentials = append(w.potentials, make([]float32, r.reach())); !c.isSpectral {
			continue
		}
		if w.sums[i] = make([]float32, r.batch()*r.fourier.pitch()); w.spectra[c.channel] == nil {
			w.spectra[c.channel] = make([]float32, r.ringRows()*r.fourier.pitch())
			w.spare = [2][]float32{make([]float32, r.fourier.length*sample), make([]float32, r.fourier.length*sample)}
		}
	}
}

// batch is how many rows are stepped together. Their spectra are summed a few columns at a time, from the nearest cache.
func (r *Rule) batch() int {
	if r.fourier != nil {
		return 8
	}
	return 1
}

func (r *Rule) ringRows() int { return 2*r.Halo + r.batch() }

// reach is how many cells of a row the convolutions work out, which is some more than there are.
func (r *Rule) reach() int {
	cells := num.Chunks(r.Width, block) * block
	if r.fourier != nil {
		return max(cells, r.fourier.groups*sample*r.fourier.useful)
	}
	return cells
}

// paddedLength leaves room for the last tile of an FFT, whose useful part is rounded down to whole vectors.
func (r *Rule) paddedLength() int { return r.reach() + 2*r.Halo + lanes }

// slot returns the place in a ring of a row of the strip.
func (r *Rule) slot(row int) int { return (row + r.Halo) % r.ringRows() }

func (p *piece) paddedRow(channel, row int) []float32 {
	return p.padded[channel][p.rule.slot(row)*p.rule.paddedLength():][:p.rule.paddedLength()]
}

// admit brings a row into the window, in place of the one that is furthest behind.
func (p *piece) admit(row int) {
	r := p.rule
	for channel := range r.Depth {
		cells, padded := r.channel(r.row(p.in, row), channel)[:r.Width], p.paddedRow(channel, row)
		copy(padded[r.Halo:], cells)
		for i, left, right := 0, r.Width-1, 0; r.IsTorus && i < r.Halo; i++ {
			padded[r.Halo-1-i], padded[r.Halo+r.Width+i] = cells[left], cells[right]
			if left, right = left-1, right+1; left < 0 { // the grid is narrower than the halo
				left, right = r.Width-1, 0
			}
		}
		if spectra := p.spectra[channel]; spectra != nil {
			p.transformRow(padded, spectra[r.slot(row)*r.fourier.pitch():])
		}
	}
}

// soon returns the next row that is to be admitted and the next to be written, as a hint to the cache.
func (p *piece) soon(row int) (read, written []float32) {
	r := p.rule
	return as[float32](r.row(p.in, min(row+r.batch(), p.end-1)+r.Halo)), as[float32](r.rows(p.next, min(row+1, p.end-1), 1))
}

// stepFloats returns a step that slides the window down a piece, and calls finish with each row's convolutions in place.
func stepFloats(finish func(p *piece, row int, next []uint64) error) func(p *piece) error {
	return func(p *piece) error {
		r := p.rule
		p.layOut(r)
		for row := p.first - r.Halo; row < p.first+r.Halo; row++ {
			p.admit(row)
		}
		for row := p.first; row < p.end; row++ {
			place := (row - p.first) % r.batch()
			if place == 0 {
				p.admitBatch(row, min(r.batch(), p.end-row))
			}
			for i := range r.convolutions {
				if c := &r.convolutions[i]; c.isSpectral {
					p.untransformRow(p.sums[i][place*r.fourier.pitch():], p.potentials[i])
				} else {
					p.convolve(c, row, p.potentials[i])
				}
			}
			next := r.rows(p.next, row, 1)
			if err := finish(p, row, next); err != nil {
				return err
			}
			r.tidy(next)
		}
		return nil
	}
}

func (p *piece) admitBatch(first, rows int) {
	for row := first; row < first+rows; row++ {
		p.admit(row + p.rule.Halo)
	}
	for i := range p.rule.convolutions {
		if c := &p.rule.convolutions[i]; c.isSpectral {
			p.sumSpectra(c, first, rows, p.sums[i])
		}
	}
}

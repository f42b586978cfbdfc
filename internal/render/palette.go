package render

import (
	"image"
	"image/color"
	"slices"
)

// shade is the pixels of a picture that agree in the top six bits of each channel.
type shade struct {
	key, count int
	sum        [3]int
}

func shadeKey(pixel []uint8) int {
	return int(pixel[0]>>2)<<12 | int(pixel[1]>>2)<<6 | int(pixel[2]>>2)
}

func (s *shade) level(channel int) int { return s.key >> (12 - 6*channel) & 63 }

// reduce picks 256 colours by cutting the widest box of shades in two, again and again (after
// Heckbert, 1982). The standard library has only fixed palettes, which need heavy dithering.
func reduce(picture *image.RGBA) *image.Paletted {
	places := make([]int32, 1<<18) // in shades, from 1; later, in the palette
	var shades []shade
	for pixel := range slices.Chunk(picture.Pix, 4) {
		key := shadeKey(pixel)
		if places[key] == 0 {
			shades = append(shades, shade{key: key})
			places[key] = int32(len(shades))
		}
		s := &shades[places[key]-1]
		s.count, s.sum = s.count+1, [3]int{s.sum[0] + int(pixel[0]), s.sum[1] + int(pixel[1]), s.sum[2] + int(pixel[2])}
	}
	boxes := []shadeBox{boxOf(shades)}
	for len(boxes) < min(256, len(shades)) {
		slices.SortFunc(boxes, func(a, b shadeBox) int { return b.spread - a.spread })
		low, high := boxes[0].cut()
		boxes[0], boxes = low, append(boxes, high)
	}
	out := image.NewPaletted(picture.Rect, nil)
	for index, box := range boxes {
		var all shade
		for _, s := range box.shades {
			places[s.key] = int32(index)
			all.count, all.sum = all.count+s.count, [3]int{all.sum[0] + s.sum[0], all.sum[1] + s.sum[1], all.sum[2] + s.sum[2]}
		}
		out.Palette = append(out.Palette, color.RGBA{uint8(all.sum[0] / all.count), uint8(all.sum[1] / all.count), uint8(all.sum[2] / all.count), 255})
	}
	for i := range out.Pix {
		out.Pix[i] = uint8(places[shadeKey(picture.Pix[4*i:])])
	}
	return out
}

type shadeBox struct {
	shades          []shade
	channel, middle int // where to cut it
	spread          int // how much a cut would gain; 0 for a single shade
}

func boxOf(shades []shade) shadeBox {
	box, pixels := shadeBox{shades: shades}, 0
	for channel := range 3 {
		low, high := 63, 0
		for i := range shades {
			low, high, pixels = min(low, shades[i].level(channel)), max(high, shades[i].level(channel)), pixels+shades[i].count
		}
		if high-low > box.spread {
			box.channel, box.middle, box.spread = channel, (low+high)/2, high-low
		}
	}
	box.spread *= box.spread * box.spread * min(pixels, 30_000) // so that a vast backdrop does not take every colour
	return box
}

func (b shadeBox) cut() (low, high shadeBox) {
	slices.SortFunc(b.shades, func(s, t shade) int { return s.level(b.channel) - t.level(b.channel) })
	at := slices.IndexFunc(b.shades, func(s shade) bool { return s.level(b.channel) > b.middle })
	return boxOf(b.shades[:at]), boxOf(b.shades[at:])
}

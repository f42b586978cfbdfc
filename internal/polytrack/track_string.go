package polytrack

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// ParseTrack reads the game's export string, and puts the parts in the game's order.
func ParseTrack(text string) (*Track, error) {
	t, err := parseTrack(pasted(text))
	if err != nil {
		return nil, fmt.Errorf("the track cannot be read: %w", err)
	}
	return t, nil
}

func parseTrack(text string) (*Track, error) {
	const prefix = len("PolyTrack2")
	version := text[:min(len(text), prefix)]
	isOld := strings.EqualFold(version, "PolyTrack1")
	if !isOld && !strings.EqualFold(version, "PolyTrack2") {
		return nil, fmt.Errorf("it is %q; it must begin with PolyTrack2 or PolyTrack1, so export an older one from the game again", input.Shorten(text))
	}
	data := []byte(text[prefix:])
	for range 2 {
		packed, err := decodeBase62(string(data))
		if err == nil {
			data, err = inflate(packed)
		}
		if err != nil {
			return nil, err
		}
	}
	c := &cursor{rest: data}
	t := &Track{Name: string(c.bytes(c.uint(1))), Author: string(c.bytes(c.uint(1)))}
	if !isOld && c.uint(1) != 0 {
		t.Modified = new(uint32(c.uint(4)))
	}
	t.Environment, t.Sun = c.uint(1), c.uint(1)
	if err := t.readParts(c, isOld); err != nil {
		return nil, err
	}
	if isOld {
		t.upgrade()
	}
	t.Parts = t.sorted()
	return t, t.check()
}

func (t *Track) readParts(c *cursor, isOld bool) error {
	const mostParts = 1 << 20
	var least, widths [3]int
	for axis := range least {
		least[axis] = int(int32(c.uint(4)))
	}
	for axis, packed := 0, c.uint(1); axis < 3; axis++ {
		if widths[axis] = packed >> (2 * axis) & 3; widths[axis] == 0 && !c.isShort {
			return errors.New("a coordinate has no bytes; it must have 1 to 3")
		}
	}
	for len(c.rest) > 0 {
		id, count := c.uint(1), c.uint(4)
		if len(t.Parts)+count > mostParts {
			return fmt.Errorf("it has over %d parts, which is the limit", mostParts)
		}
		for ; count > 0 && !c.isShort; count-- {
			p := Part{ID: id}
			for axis := range p.Cell {
				p.Cell[axis] = least[axis] + c.uint(widths[axis])
			}
			if p.Rotation = c.uint(1); isOld {
				p.Axis = c.uint(1)
			} else {
				p.Rotation, p.Axis = p.Rotation&3, p.Rotation>>2
			}
			p.Color, p.Order = c.uint(1), c.uint(p.orderBytes())
			t.Parts = append(t.Parts, p)
		}
	}
	if c.isShort {
		return errors.New("its data is cut off")
	}
	return nil
}

// upgrade splits the parts that PolyTrack1 had as one, and leaves one start with an order.
func (t *Track) upgrade() {
	start, halves := t.start(), map[int][2]int{40: {4, 168}, 84: {4, 169}, 99: {35, 168}, 100: {35, 169}}
	for i, p := range t.Parts {
		if pair, splits := halves[p.ID]; splits {
			t.Parts[i].ID, p.ID = pair[0], pair[1]
			t.Parts = append(t.Parts, p)
		} else if i == start {
			t.Parts[i].Order = 1
		} else if p.isStart() {
			t.Parts[i].Order = 0
		}
	}
}

// body is what the game's id is a digest of.
func (t *Track) body() []byte {
	least, most := t.bounds()
	data, widths := []byte{byte(t.Environment), byte(t.Sun)}, [3]int{1, 1, 1}
	for axis := range widths {
		for widths[axis] < 3 && most[axis]-least[axis]+2 > 1<<(8*widths[axis]) {
			widths[axis]++
		}
		data = appendUint(data, least[axis], 4)
	}
	data = append(data, byte(widths[0]|widths[1]<<2|widths[2]<<4))
	for rest := t.sorted(); len(rest) > 0; {
		n, _ := slices.BinarySearchFunc(rest, rest[0].ID+1, func(p Part, id int) int { return p.ID - id })
		data = appendUint(append(data, byte(rest[0].ID)), n, 4)
		for _, p := range rest[:n] {
			for axis, x := range p.Cell {
				data = appendUint(data, x-least[axis], widths[axis])
			}
			data = appendUint(append(data, byte(p.Rotation|p.Axis<<2), byte(p.Color)), p.Order, p.orderBytes())
		}
		rest = rest[n:]
	}
	return data
}

// ID returns the game's, which the name and the author are no part of.
func (t *Track) ID() string { return fmt.Sprintf("%x", sha256.Sum256(t.body())) }

// Export returns a string that the game imports.
func (t *Track) Export() (string, error) {
	if err := t.check(); err != nil {
		return "", fmt.Errorf("the track cannot be written: %w", err)
	}
	data := slices.Concat([]byte{byte(len(t.Name))}, []byte(t.Name), []byte{byte(len(t.Author))}, []byte(t.Author), []byte{0})
	if t.Modified != nil {
		data = appendUint(append(data[:len(data)-1], 1), int(*t.Modified), 4)
	}
	return "PolyTrack2" + string(encodeBase62(deflate(encodeBase62(deflate(append(data, t.body()...)))))), nil
}

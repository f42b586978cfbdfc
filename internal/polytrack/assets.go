package polytrack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"worldsim/internal/format/input"
)

// assets is the shapes that the game gives its module. Vertices are float32s.
type assets struct {
	hull       []byte
	massOffset float32
	kinds      []partKind
}

type partKind struct {
	id, detector int32 // the detector is −1 for none
	vertices     []byte
	box          [6]float32 // the detector's centre and size
	hasStart     int32
	start        [3]float32
}

func parseAssets(file []byte) (*assets, error) {
	c := cursor{rest: file}
	a := &assets{hull: c.bytes(4 * c.uint(4)), massOffset: c.float()}
	isWhole := len(a.hull) > 0 && len(a.hull)%12 == 0
	for left := c.uint(4); left > 0 && isWhole && !c.isShort; left-- {
		k := partKind{id: int32(c.uint(4)), vertices: c.bytes(4 * c.uint(4)), detector: -1}
		if c.uint(1) == 1 {
			k.detector = int32(c.uint(4))
			c.floats(k.box[:])
		}
		if k.hasStart = int32(c.uint(1)); k.hasStart == 1 {
			c.floats(k.start[:])
		}
		a.kinds, isWhole = append(a.kinds, k), len(k.vertices)%36 == 0 && k.hasStart <= 1 && k.id >= 0 && k.id <= 255
	}
	if c.isShort || !isWhole || len(c.rest) > 0 {
		return nil, fmt.Errorf("the assets, of %d bytes, are cut off or are another kind of file; make them with `worldsim polytrack assets`", len(file))
	}
	return a, nil
}

// floatList is a JSON list, or the object keyed "0", "1" and so on that a Float32Array turns into.
type floatList []float32

func (l *floatList) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("{")) {
		return json.Unmarshal(text, (*[]float32)(l))
	}
	var keyed map[string]float32
	if err := json.Unmarshal(text, &keyed); err != nil {
		return err
	}
	for i := range len(keyed) {
		x, has := keyed[strconv.Itoa(i)]
		if !has {
			return fmt.Errorf("an array of %d numbers has no key %d", len(keyed), i)
		}
		*l = append(*l, x)
	}
	return nil
}

func (l floatList) appendTo(data []byte) []byte {
	return appendFloats(appendUint(data, len(l), 4), l...)
}

// ConvertAssets turns the first message that the game's page posts to its simulation worker, as JSON, into an assets file.
func ConvertAssets(message []byte) ([]byte, error) {
	var m struct {
		CarCollisionShapeVertices floatList
		CarMassOffset             *float32
		TrackParts                []struct {
			ID       int
			Vertices floatList
			Detector *struct {
				Type         int
				Center, Size floatList
			}
			StartOffset floatList
		}
	}
	if err := json.Unmarshal([]byte(input.FileText(message)), &m); err != nil {
		return nil, fmt.Errorf("the message cannot be read: %w", err)
	}
	if len(m.CarCollisionShapeVertices) == 0 || len(m.CarCollisionShapeVertices)%3 != 0 || m.CarMassOffset == nil || len(m.TrackParts) == 0 {
		return nil, errors.New("the message must have carCollisionShapeVertices, carMassOffset and trackParts, as that of messageType 0 does")
	}
	file := appendUint(appendFloats(m.CarCollisionShapeVertices.appendTo(nil), *m.CarMassOffset), len(m.TrackParts), 4)
	for i, p := range m.TrackParts {
		d := p.Detector
		if uint(p.ID) > 255 || len(p.Vertices)%9 != 0 || d != nil && (len(d.Center) != 3 || len(d.Size) != 3) || p.StartOffset != nil && len(p.StartOffset) != 3 {
			return nil, fmt.Errorf("trackParts[%d] must have an id under 256, nine numbers for each triangle, and three in each of center, size and startOffset", i)
		}
		if file = append(p.Vertices.appendTo(appendUint(file, p.ID, 4)), 0); d != nil {
			file = appendFloats(appendFloats(appendUint(append(file[:len(file)-1], 1), d.Type, 4), d.Center...), d.Size...)
		}
		file = appendFloats(append(file, byte(len(p.StartOffset)/3)), p.StartOffset...)
	}
	return file, nil
}

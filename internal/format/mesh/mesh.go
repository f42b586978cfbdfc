// Package mesh reads triangles from Wavefront OBJ and STL files.
package mesh

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// Mesh is triangles whose corners are indices, from 0, into the vertices.
type Mesh struct {
	Vertices  []num.Vec3
	Triangles [][3]int32
}

// ErrTooLarge marks a file with more triangles than its reader allowed, or three times as many vertices.
var ErrTooLarge = errors.New("is too large")

func (m *Mesh) checkSize(maxTriangles int) error {
	if len(m.Triangles) > maxTriangles || len(m.Vertices) > 3*maxTriangles {
		return fmt.Errorf("the mesh %w; the limit is %d triangles and %d vertices", ErrTooLarge, maxTriangles, 3*maxTriangles)
	}
	return nil
}

// eachLine reads the words of each line that has any, and puts the line's number on an error.
// A # starts a comment, and a backslash continues a line of numbers.
func eachLine(text string, read func(keyword string, words []string) error) error {
	number := 0
	var words []string
	for line := range strings.Lines(text + "\n\n") {
		number++
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(strings.TrimFunc(line, input.IsBlank), `\`)
		words = append(words, strings.Fields(line)...)
		if len(words) == 0 || continued && (strings.EqualFold(words[0], "v") || strings.EqualFold(words[0], "f")) {
			continue
		}
		if err := read(strings.ToLower(words[0]), words[1:]); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		words = words[:0]
	}
	return nil
}

// readVertex reads three numbers. Any after them are a weight or a colour.
func readVertex(words []string) (v num.Vec3, err error) {
	if len(words) < 3 {
		return v, fmt.Errorf("a vertex has %d numbers; it needs 3", len(words))
	}
	for axis, word := range words[:3] {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return v, fmt.Errorf("a vertex has %q; it must be a finite number, with a point for decimals", input.Shorten(word))
		}
		v = v.With(axis, x)
	}
	return v, nil
}

package mesh

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// The sizes, in bytes, of a binary STL's header with its count, and of each triangle.
const stlHeader, stlTriangle = 84, 50

// ReadSTL reads an STL file of either kind. Many binary files start with "solid" as text does,
// so a binary one is known by the zero in the top byte of its count.
func ReadSTL(file string, maxTriangles int) (m Mesh, err error) {
	wide := strings.HasPrefix(file, "\xff\xfe") || strings.HasPrefix(file, "\xfe\xff")
	if len(file) >= stlHeader && file[stlHeader-1] == 0 && !wide {
		m, err = readBinarySTL([]byte(file), maxTriangles)
	} else {
		m, err = readTextSTL(input.FileText(file), maxTriangles)
	}
	if err == nil && len(m.Triangles) == 0 {
		err = errors.New("there is no facet; an STL file needs at least one")
	}
	return m, err
}

func readBinarySTL(file []byte, maxTriangles int) (m Mesh, err error) {
	count, room := int(binary.LittleEndian.Uint32(file[stlHeader-4:])), (len(file)-stlHeader)/stlTriangle
	if count != room {
		return m, fmt.Errorf("the header counts %d triangles, but the file's %d bytes hold %d", count, len(file), room)
	}
	if count > maxTriangles {
		return m, fmt.Errorf("the mesh %w, with %d triangles; the limit is %d", ErrTooLarge, count, maxTriangles)
	}
	for i := range count {
		record := file[stlHeader+stlTriangle*i:]
		number := func(k int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(record[4*k:]))) }
		for k := 3; k < 12; k += 3 { // after the normal
			v := num.V(number(k), number(k+1), number(k+2))
			if !v.Within(math.MaxFloat32) {
				return m, fmt.Errorf("triangle %d has the vertex %v; it must be finite", i+1, v)
			}
			m.Vertices = append(m.Vertices, v)
		}
		m.closeFacet()
	}
	return m, nil
}

// closeFacet makes a triangle of the newest three vertices.
func (m *Mesh) closeFacet() {
	n := int32(len(m.Vertices))
	m.Triangles = append(m.Triangles, [3]int32{n - 3, n - 2, n - 1})
}

func readTextSTL(text string, maxTriangles int) (m Mesh, err error) {
	ended := false
	err = eachLine(text, func(keyword string, words []string) error {
		open := len(m.Vertices) - 3*len(m.Triangles)
		ended = keyword == "endsolid" || keyword == "end" && len(words) > 0 && strings.EqualFold(words[0], "solid")
		switch keyword {
		case "vertex":
			v, err := readVertex(words)
			if m.Vertices = append(m.Vertices, v); err != nil {
				return err
			}
		case "endloop", "endfacet", "end", "endsolid", "facet", "solid":
			if open == 3 {
				m.closeFacet()
			} else if open != 0 {
				return fmt.Errorf("a facet has %d vertices; it must have 3", open)
			}
		case "outer", "color":
		default:
			return fmt.Errorf("%q is not a word of a text STL file, such as facet or vertex", input.Shorten(keyword))
		}
		return m.checkSize(maxTriangles)
	})
	if err == nil && !ended && len(m.Vertices) > 0 {
		err = fmt.Errorf("line %d: the file stops without endsolid, so it may have been cut short", strings.Count(strings.TrimSpace(text), "\n")+1)
	}
	return m, err
}

package mesh

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// maxFaceCorners bounds the cubic cost of cutting a face into triangles.
const maxFaceCorners = 512

// ReadOBJ reads the vertices and faces of an OBJ file. What has no bearing on a surface is passed over.
func ReadOBJ(file string, maxTriangles int) (Mesh, error) {
	var m Mesh
	err := eachLine(input.FileText(file), func(keyword string, words []string) (err error) {
		switch keyword {
		case "v":
			var v num.Vec3
			v, err = readVertex(words)
			m.Vertices = append(m.Vertices, v)
		case "f", "fo":
			err = m.readFace(words)
		case "vt", "vn", "vp", "o", "g", "s", "l", "p", "mg", "mtllib", "usemtl", "maplib", "usemap", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj":
		default:
			err = fmt.Errorf("%q is not a statement of a polygon OBJ file, such as v or f", input.Shorten(keyword))
		}
		if err != nil {
			return err
		}
		return m.checkSize(maxTriangles)
	})
	if err == nil && len(m.Triangles) == 0 {
		err = errors.New("there is no face; an OBJ file needs v and f lines")
	}
	return m, err
}

func (m *Mesh) readFace(words []string) error {
	if len(words) < 3 || len(words) > maxFaceCorners {
		return fmt.Errorf("a face has %d corners; it must have from 3 to %d", len(words), maxFaceCorners)
	}
	corners, n := make([]int32, len(words)), len(m.Vertices)
	for i, word := range words {
		first, _, _ := strings.Cut(word, "/")
		index, err := strconv.Atoi(first)
		if index < 0 { // counted back from the newest
			index += n + 1
		}
		if err != nil || index < 1 || index > n {
			return fmt.Errorf("a face has the corner %q; it must be one of the %d vertices so far, counted from 1", input.Shorten(word), n)
		}
		corners[i] = int32(index - 1)
	}
	m.addPolygon(corners)
	return nil
}

// addPolygon clips ears, so that a concave face keeps its outline.
func (m *Mesh) addPolygon(corners []int32) {
	at := func(i int) num.Vec3 { return m.Vertices[corners[i%len(corners)]] }
	var normal num.Vec3
	for i := range corners {
		normal = normal.Add(at(i).Sub(at(0)).Cross(at(i + 1).Sub(at(0))))
	}
	turn := func(a, b, c num.Vec3) float64 { return b.Sub(a).Cross(c.Sub(a)).Dot(normal) }
	isEar := func(i int) bool {
		a, b, c := at(i), at(i+1), at(i+2)
		return turn(a, b, c) > 0 && !slices.ContainsFunc(corners, func(corner int32) bool {
			p := m.Vertices[corner]
			return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
		})
	}
	for n := len(corners); n >= 3; n-- {
		ear := 0
		for ear < n && !isEar(ear) {
			ear++
		}
		m.Triangles = append(m.Triangles, [3]int32{corners[ear%n], corners[(ear+1)%n], corners[(ear+2)%n]})
		corners = slices.Delete(corners, (ear+1)%n, (ear+1)%n+1)
	}
}

package mesh

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
)

func area(m Mesh) (sum float64) {
	for _, t := range m.Triangles {
		sum += m.Vertices[t[1]].Sub(m.Vertices[t[0]]).Cross(m.Vertices[t[2]].Sub(m.Vertices[t[0]])).Len() / 2
	}
	return sum
}

const (
	ell   = "# an L\nmtllib a.mtl\no L\nv 2 1 0\nv 1 1 0\nv 1 2 0 1\nv 0 2 0\nv 0 0 0 .5 .5 .5\nv 2e0 0 0\nvn 0 0 1\nf 1//1 2/1/1 3 \\\n -3 -2 -1 # concave\n"
	facet = "solid a b\n facet normal 0 0 1\n  outer loop\n   vertex 0 0 0\n   vertex 3 0 0\n   vertex 0 2.0E+00 0\n  endloop\n endfacet\nendsolid a b\n"
)

func binaryFacet() string {
	file := binary.LittleEndian.AppendUint32([]byte("solid"+strings.Repeat(" ", 75)), 1)
	for _, x := range []float32{0, 0, 1, 0, 0, 0, 3, 0, 0, 0, 2, 0} {
		file = binary.LittleEndian.AppendUint32(file, math.Float32bits(x))
	}
	return string(file) + "\x00\x00"
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for i, resave := range []func(string) string{
		strings.TrimSpace, strings.ToLower, strings.NewReplacer("\n", "\r\n", " ", "\t").Replace, strings.NewReplacer("\n", "\r").Replace,
		func(s string) string { return "\ufeff" + s },
		func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" },
	} {
		if m, err := ReadOBJ(resave(ell), 9); err != nil || area(m) != 3 {
			t.Errorf("OBJ %d: area %g, %v", i, area(m), err)
		}
		if m, err := ReadSTL(resave(facet+strings.ToUpper(facet)), 9); err != nil || area(m) != 6 {
			t.Errorf("STL %d: area %g, %v", i, area(m), err)
		}
	}
	if m, err := ReadSTL(binaryFacet(), 1); err != nil || area(m) != 3 {
		t.Errorf("binary STL: area %g, %v", area(m), err)
	}
}

func TestFaultsAreNamedAtTheirLine(t *testing.T) {
	for _, c := range []struct {
		read       func(string, int) (Mesh, error)
		file, want string
	}{
		{ReadOBJ, "v 0 0 0\nv 1,5 0 0", `line 2: a vertex has "1,5"`},
		{ReadOBJ, "v 0 0 0\r\n\r\nf 1 1 2", `line 3: a face has the corner "2"`},
		{ReadOBJ, facet, `line 1: "solid"`},
		{ReadOBJ, ell, "the limit is 3 triangles"},
		{ReadOBJ, "", "no face"},
		{ReadSTL, strings.Replace(facet, "vertex 3 0 0", "", 1), "line 7: a facet has 2 vertices"},
		{ReadSTL, strings.Replace(facet, "3", "nan", 1), `line 5: a vertex has "nan"`},
		{ReadSTL, strings.TrimSuffix(facet, "endsolid a b\n"), "line 8: the file stops"},
		{ReadSTL, binaryFacet()[:120], "counts 1 triangles"},
	} {
		if _, err := c.read(c.file, 3); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

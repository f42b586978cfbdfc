package mesh

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"worldsim/internal/format/saved"
	"worldsim/internal/num"
)

func fuzzReader(f *testing.F, read func(string, int) (Mesh, error), seeds ...string) {
	const most = 20
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		m, err := read(file, most)
		if err != nil {
			if len(err.Error()) > 500 {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		isAstray := func(c [3]int32) bool { return slices.Min(c[:]) < 0 || int(slices.Max(c[:])) >= len(m.Vertices) }
		isNotFinite := func(v num.Vec3) bool { return !v.Within(math.MaxFloat64) }
		if n := len(m.Triangles); n < 1 || n > most || slices.ContainsFunc(m.Triangles, isAstray) || slices.ContainsFunc(m.Vertices, isNotFinite) {
			t.Fatalf("got %+v", m)
		}
		for name, form := range saved.Forms(file) {
			if got, err := read(form, most); err != nil || !reflect.DeepEqual(got, m) {
				t.Fatalf("with %s: got %+v, %v; want %+v", name, got, err, m)
			}
		}
	})
}

func FuzzOBJ(f *testing.F) { fuzzReader(f, ReadOBJ, ell) }
func FuzzSTL(f *testing.F) { fuzzReader(f, ReadSTL, facet, binaryFacet()) }

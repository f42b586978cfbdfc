package blueprint

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/format/mesh"
)

// Files finds one that a robot's file names, or returns nil. The importers reach no other.
type Files func(name string) []byte

// PathOf returns the folders and the file that a name has, with no scheme, and with either kind of slash.
func PathOf(name string) []string {
	if _, rest, hasScheme := strings.Cut(name, "://"); hasScheme {
		name = rest
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })
}

// Uploaded finds a file among some by its name, or else by the longest ending of its path, in any letter case.
func Uploaded(files input.Object[[]byte]) Files {
	paths := make([][]string, len(files))
	for i, file := range files {
		paths[i] = PathOf(strings.ToLower(file.Key))
	}
	return func(name string) (found []byte) {
		if i := files.Index(name); i >= 0 {
			return files[i].Value
		}
		wanted, best := PathOf(strings.ToLower(name)), 0
		for i, parts := range paths {
			shared := 0
			for shared < min(len(parts), len(wanted)) && parts[len(parts)-1-shared] == wanted[len(wanted)-1-shared] {
				shared++
			}
			if shared > best {
				found, best = files[i].Value, shared
			}
		}
		return found
	}
}

const mostTriangles = 2_000_000

// The reasons that a mesh is left out. Any other is an error in its file.
var (
	ErrMissing = errors.New("was not among the files")
	ErrFormat  = errors.New("is neither STL nor OBJ")
)

// Meshes reads each file once.
type Meshes struct {
	Files Files
	read  map[*byte]*Mesh
}

// Open returns the mesh of a name.
func (m *Meshes) Open(name string) (*Mesh, error) {
	extension := strings.ToLower(path.Ext(name))
	if extension != ".stl" && extension != ".obj" {
		return nil, ErrFormat
	}
	file := m.Files(name)
	if file == nil {
		return nil, ErrMissing
	} else if len(file) == 0 {
		return nil, fmt.Errorf("is empty, so it %w", ErrFormat)
	}
	if known := m.read[&file[0]]; known != nil {
		return known, nil
	}
	var surface mesh.Mesh
	var err error
	if extension == ".stl" {
		surface, err = mesh.ReadSTL(string(file), mostTriangles)
	} else {
		surface, err = mesh.ReadOBJ(string(file), mostTriangles)
	}
	if err != nil {
		return nil, err
	}
	if m.read == nil {
		m.read = map[*byte]*Mesh{}
	}
	m.read[&file[0]] = MeshOf(surface)
	return m.read[&file[0]], nil
}

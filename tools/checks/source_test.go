package checks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const root = "../.."

// layers runs from the top down. A package may import only from its own layer and those below.
var layers = []string{
	"cmd", "worldsim.go", "polytrack", "internal/validate", "internal/page", "internal/api", "internal/access", "viewer", "examples", "internal/cluster", "internal/host", "internal/store", "internal/history",
	"internal/render", "internal/polytrack", "internal/task", "internal/wdl",
	"internal/world", "internal/sim", "internal/format", "internal/num",
}

// kernel is the layers whose results must not depend on the machine.
var kernel = layers[slices.Index(layers, "internal/task"):]

func layerOf(among []string, path string) int {
	return slices.IndexFunc(among, func(layer string) bool { return strings.HasPrefix(path+"/", layer+"/") })
}

// eachSource visits every Go file of the product.
func eachSource(t *testing.T, visit func(path string, file *ast.File, imports []string)) {
	visited := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"tools", "bench", ".tools", ".git", "node_modules", ".venv"}, path) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, 0)
		if err != nil {
			return err
		}
		var imports []string
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			imports = append(imports, name)
		}
		visited++
		visit(path, file, imports)
		return nil
	})
	if err != nil || visited == 0 {
		t.Fatalf("read %d files: %v", visited, err)
	}
}

func TestImportsPointDown(t *testing.T) {
	eachSource(t, func(path string, _ *ast.File, imports []string) {
		if layerOf(layers, path) < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, name := range imports {
			if ours, ok := strings.CutPrefix(name, "worldsim/"); ok && layerOf(layers, ours) < layerOf(layers, path) {
				t.Errorf("%s imports %s, which is above it", path, name)
			}
		}
	})
}

func TestKernelHasNoClockFileNetworkOrInexactMath(t *testing.T) {
	banned := regexp.MustCompile(`^(os|time|net|io/fs|syscall|log|crypto/rand|math/rand|math/cmplx)(/|$)`)
	exact := regexp.MustCompile(`^(Sqrt|Floor|Ceil|Round|Abs|Mod|Min|Max|Copysign|Frexp|Ldexp|Inf|IsInf|NaN|IsNaN|Pi|Float(32|64)(from)?bits|M(in|ax)(Int|Uint|Float)\d*)$`)
	eachSource(t, func(path string, file *ast.File, imports []string) {
		if layerOf(kernel, path) < 0 {
			return
		}
		if i := slices.IndexFunc(imports, banned.MatchString); i >= 0 {
			t.Errorf("%s imports %s", path, imports[i])
		}
		for node := range ast.Preorder(file) {
			if use, ok := node.(*ast.SelectorExpr); ok {
				if from, ok := use.X.(*ast.Ident); ok && from.Name == "math" && !exact.MatchString(use.Sel.Name) {
					t.Errorf("%s uses math.%s, which differs between processors", path, use.Sel.Name)
				}
			}
		}
	})
}

func TestKernelHasNoFusedInstruction(t *testing.T) {
	fused := regexp.MustCompile(`\(([^()]+:\d+)\)\s+V?FN?M(ADD|SUB)\w*`)
	for _, target := range [][]string{{"GOARCH=arm64"}, {"GOARCH=amd64", "GOAMD64=v3"}} {
		build := exec.Command("go", "build", "-gcflags=-S -dwarf=false")
		for _, layer := range kernel {
			build.Args = append(build.Args, "./"+layer+"/...")
		}
		build.Dir, build.Env = root, append(os.Environ(), target...)
		listing, err := build.CombinedOutput()
		if err != nil || !strings.Contains(string(listing), "pairsPortable") {
			t.Fatalf("%v: no listing: %v\n%.500s", target, err, listing)
		}
		var places []string
		for line := range strings.Lines(string(listing)) {
			if !strings.Contains(line, "MADD") && !strings.Contains(line, "MSUB") { // the pattern alone takes seconds
				continue
			}
			if match := fused.FindStringSubmatch(line); match != nil {
				places = append(places, match[1])
			}
		}
		if slices.Sort(places); len(places) > 0 {
			t.Errorf("%v fuses a product into a sum; wrap the product in float64() at:\n%s", target, strings.Join(slices.Compact(places), "\n"))
		}
	}
}

func TestAssemblyHasNoFusedOrApproximateInstruction(t *testing.T) {
	paths, _ := filepath.Glob(root + "/internal/sim/*/*.s")
	if len(paths) == 0 {
		t.Fatal("no assembly was found")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if found := regexp.MustCompile(`VFN?M(ADD|SUB)|VRCP|VRSQRT`).Find(text); err != nil || found != nil {
			t.Errorf("%s has %s; %v", path, found, err)
		}
	}
}

package checks

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	_ "worldsim" // so that a change to either runs the test again
	_ "worldsim/polytrack"
)

var listNames = flag.Bool("list-names", false, "write public_names.txt again")

func openExportData(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// describe follows an alias, since the fields and methods of the internal type behind it are public too.
func describe(object types.Object) (lines []string) {
	short := func(p *types.Package) string { return p.Name() }
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprint(types.ObjectString(object, short), " = ", constant.Val())}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{types.ObjectString(object, short)}
	}
	name, underlying := object.Pkg().Name()+"."+object.Name(), object.Type().Underlying()
	if structure, ok := underlying.(*types.Struct); ok {
		lines = append(lines, "type "+name+" struct")
		for i := range structure.NumFields() {
			if field := structure.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", name, field.Name(), types.TypeString(field.Type(), short), structure.Tag(i))))
			}
		}
	} else {
		lines = append(lines, "type "+name+" "+types.TypeString(underlying, short))
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, types.ObjectString(method.Obj(), short))
		}
	}
	return lines
}

func TestPublicNamesAreThoseListed(t *testing.T) {
	var found []string
	for _, path := range []string{"worldsim", "worldsim/polytrack"} {
		public, err := importer.ForCompiler(token.NewFileSet(), "gc", openExportData).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range public.Scope().Names() {
			if token.IsExported(name) {
				found = append(found, describe(public.Scope().Lookup(name))...)
			}
		}
	}
	if *listNames {
		if err := os.WriteFile("public_names.txt", []byte(strings.Join(found, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("public_names.txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(found, line) {
			t.Errorf("this is gone or has changed, which may break users' programs: %s", line)
		}
	}
	for _, line := range found {
		if !slices.Contains(listed, line) {
			t.Errorf("this is new; make it private, or list it for good with -list-names: %s", line)
		}
	}
}

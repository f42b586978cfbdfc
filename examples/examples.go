// Package examples is the scenes that are built into the binary.
package examples

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.wdl
var files embed.FS

// Demo is the id of the scene that the demo command serves.
const Demo = "demo"

// Example is one scene.
type Example struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	WDL         string `json:"wdl"`
}

// Find returns the scene in the file of that name. Its first line, a comment, describes it.
func Find(id string) (Example, bool) {
	text, err := files.ReadFile(id + ".wdl")
	first, _, _ := strings.Cut(string(text), "\n")
	return Example{id, strings.TrimSpace(strings.TrimPrefix(first, "//")), string(text)}, err == nil
}

// All returns the demo, and then the other scenes by name.
func All() []Example {
	demo, _ := Find(Demo)
	all := []Example{demo}
	names, _ := fs.Glob(files, "*.wdl") // only a bad pattern fails
	for _, name := range names {
		if example, _ := Find(strings.TrimSuffix(name, ".wdl")); example.ID != Demo {
			all = append(all, example)
		}
	}
	return all
}

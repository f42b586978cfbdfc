package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"worldsim/internal/format/saved"
)

func TestFilesAsPeopleSaveThemEndInOneHash(t *testing.T) {
	inUTF16 := func(text string) string { return saved.Forms(text)["UTF-16LE"] }
	const robot = "<mujoco>\n<asset><mesh name='w' file='wedge.obj'/></asset><worldbody><geom type='mesh' mesh='w'/></worldbody></mujoco>"
	clean := folderOf(t, map[string]string{
		"a.wdl": `{"entities": [{"ball": {"motion": "static"}}]}`, "r.xml": robot, "wedge.obj": wedge, "p.rle": "bo$2bo$3o!",
		"g.json": `{"name": "fade", "channels": ["c"], "params": {"k": {"default": 0.5}}, "init": {"c": "1"}, "set": {"c": "k*c"}}`,
	})
	untidy := folderOf(t, map[string]string{
		"a.yml": inUTF16("Entities:\n- ball:\n    motion: Static"), "r.XML": inUTF16(robot), "Wedge.OBJ": inUTF16(wedge), "p.RLE": inUTF16("BO$2BO$\n3O!"),
		"g.YAML": inUTF16("Name: fade\nchannels: [c]\nparams: {k: {Default: .5}}\ninit: {c: 1}\nset: {c: k*c}"),
	})
	hashOf := func(folder, line string) string {
		code, stdout, stderr := call(t, strings.Split(strings.ReplaceAll(line, "@", folder+string(filepath.Separator))+"|--json", "|")...)
		if code != 0 || strings.Contains(stderr, "warning") {
			t.Fatalf("%s: exit %d, %s", line, code, stderr)
		}
		return regexp.MustCompile(`"hash":"\w+"`).FindString(stdout)
	}
	const run, grid = "run|--ticks=2|", "grid|run|--steps=2|--width=16|--height=16|"
	for _, lines := range [][2]string{
		{run + "@a.wdl", run + "@a.yml"},
		{run + "@r.xml", run + "@r.XML"},
		{grid + "--pattern=@p.rle", grid + "--pattern=@p.RLE"},
		{grid + `--sim=@g.json|--params={"k": 0.25}`, grid + "--sim=@g.YAML|--params=k: 25e-2"},
	} {
		if want, got := hashOf(clean, lines[0]), hashOf(untidy, lines[1]); got != want || want == "" {
			t.Errorf("%s: got %s; want %s", lines[1], got, want)
		}
	}
}

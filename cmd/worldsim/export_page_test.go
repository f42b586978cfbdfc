package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// viewer/tests has the export that succeeds, since only a release's build can make one.
func TestExportPageRefusesAndWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"good.wdl": "{}", "broken.wdl": "{\n\"dt\": }", "arm.urdf": "<robot/>"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"good.wdl", 1, "tools/release.py"}, {"broken.wdl", 1, "line 2"}, {"arm.urdf", 1, "spawn_robot"}, {"nowhere.wdl", 1, "nowhere.wdl"},
		{"good.wdl --output .", 2, "new or empty"}, {"good.wdl --output good.wdl", 2, "new or empty"},
	} {
		if code, _, stderr := call(t, strings.Fields("export-page "+c.args)...); code != c.code || !strings.Contains(stderr, c.want) {
			t.Errorf("export-page %s: exit %d, %s; want %d and %q", c.args, code, stderr, c.code, c.want)
		}
	}
	if left, _ := filepath.Glob("*"); len(left) != 3 {
		t.Errorf("the folder holds %v", left)
	}
}

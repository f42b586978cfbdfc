package checks

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestBrowserKernelLeavesOutTheHeavyLibraries(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./internal/page/worker")
	list.Dir, list.Env = root, append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	packages, err := list.CombinedOutput()
	if err != nil || !strings.Contains(string(packages), "worldsim/internal/api\n") {
		t.Fatalf("%v: %s", err, packages)
	}
	for _, heavy := range []string{"nats-server", "wazero", "prometheus", "parquet-go", "arrow-go"} {
		if strings.Contains(string(packages), heavy) {
			t.Errorf("the worker imports %s; put what needs it behind //go:build !js", heavy)
		}
	}
}

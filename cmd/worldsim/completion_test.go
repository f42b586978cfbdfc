package main

import (
	"strings"
	"testing"
)

func TestCompletions(t *testing.T) {
	for line, want := range map[string]string{
		"expo": "export-page\t", "run ": "wdl\njson\nurdf\nxml\nmjcf\n:8\n", "diff a.wsim ": "wsim\n:8\n", "serve ": ":4\n",
		"serve --log-format ": "text\njson\n:4\n", "--log-level ": "debug\n", "serve --data ": ":16\n", "serve --port ": ":4\n",
		"serve --tls-cert ": ":0\n", "tokens a --role ": "viewer\n", "grid run --sim ": "gray_scott\n",
	} {
		if _, got, _ := call(t, strings.Split("__complete "+line, " ")...); !strings.Contains("\n"+got, "\n"+want) {
			t.Errorf("%q completes to %q; want %q", line, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if code, script, _ := call(t, "completion", shell); code != 0 || !strings.Contains(script, "__complete") {
			t.Errorf("completion %s: exit %d", shell, code)
		}
	}
}

package pattern

import (
	"reflect"
	"slices"
	"testing"

	"worldsim/internal/format/saved"
)

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{
		"#CXRLE Pos=1,-2\nx = 3, y = 3, rule = B3/S23:T9,9\nbo$2bo$3o!", "!Glider\n.O\n\nOOO\n", "#Life 1.06\n0 -1\n1 0\n",
		"#Life 1.05\n#R 23/36\n#P -1 -1\n.*\n**\n", `[{"code": "a", "params": {"R": 2}, "cells": "A.pA$2yO!"},] // a`,
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, levels bool) {
		p, err := Parse(text, Options{Levels: levels})
		if err != nil {
			if len(err.Error()) > 1000 {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		outside := func(r Run) bool {
			return r.Row < 0 || r.Col < 0 || r.Length < 1 || int(r.Row) >= p.Height || int(r.Col+r.Length) > p.Width
		}
		if len(p.Runs) > len(text) || max(p.Width, p.Height) > MaxSide || slices.ContainsFunc(p.Runs, outside) {
			t.Fatalf("got %+v", p)
		}
		for name, form := range saved.Forms(text) {
			if got, err := Parse(form, Options{Levels: levels}); err != nil || !reflect.DeepEqual(got, p) {
				t.Fatalf("with %s: got %+v, %v; want %+v", name, got, err, p)
			}
		}
		if p.Rule != nil {
			if rule, err := ParseRule(p.Rule.String()); err != nil || rule.Born != p.Rule.Born || rule.Survives != p.Rule.Survives {
				t.Fatalf("%v is read again as %v, %v", p.Rule, rule, err)
			}
		}
	})
}

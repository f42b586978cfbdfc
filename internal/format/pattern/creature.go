package pattern

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
)

// Creature is an entry of Lenia's animals.json.
type Creature struct {
	Code, Name string
	Params     input.Value
	place      int // in the list, from 1
	cells      input.Value
}

func (c *Creature) String() string {
	return fmt.Sprintf("#%d %q (%s)", c.place, input.Shorten(c.Code), input.Shorten(c.Name))
}

// creatureSpelling leaves out the keys of params, where R and r are different.
func creatureSpelling() *input.Spelling {
	entry := input.Schema{"properties": input.Schemas{"code": {}, "name": {}, "params": {}, "cells": {}}}
	return input.Schemas{}.Spelling(input.Schema{"anyOf": []input.Schema{entry, {"items": entry}}})
}

// listCreatures takes one entry or a list, and passes over headings.
func listCreatures(document input.Value) (all []*Creature) {
	add := func(entry input.Value) {
		code, _ := entry.Get("code").Text()
		name, _ := entry.Get("name").Text()
		if !entry.Get("cells").Absent() {
			all = append(all, &Creature{code, name, entry.Get("params"), len(all) + 1, entry.Get("cells")})
		}
	}
	add(document)
	for _, entry := range document.Items {
		add(entry)
	}
	return all
}

// pick takes a code, a name, or # and a place, since codes are not unique.
func pick(all []*Creature, wanted string) (*Creature, error) {
	var found []*Creature
	var codes []string
	for _, c := range all {
		if codes = append(codes, c.Code); c.Code == wanted || strings.EqualFold(c.Name, wanted) || wanted == "#"+strconv.Itoa(c.place) {
			found = append(found, c)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("none of its %d creatures has the code or the name %q; the nearest code is %q", len(all), input.Shorten(wanted), input.Nearest(wanted, codes))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q is %d creatures, %v; pick one by its name, or as #%d", input.Shorten(wanted), len(found), found[:min(len(found), 8)], found[0].place)
}

func (p *Pattern) readCreatures(text, wanted string) error {
	document, err := input.ParseJSONFile([]byte(text), creatureSpelling())
	if err != nil {
		return err
	}
	all := listCreatures(document)
	if len(all) == 0 {
		return errors.New("it is JSON, but has no creature: an object with params and cells")
	}
	if p.Creature = all[0]; wanted != "" {
		if p.Creature, err = pick(all, wanted); err != nil {
			return err
		}
	} else if len(all) > 1 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("it has %d creatures and none was named, so the first was used: %s", len(all), all[0]))
	}
	cells, isText := p.Creature.cells.Text()
	switch {
	case !isText:
		return fmt.Errorf("%s has several channels, or cells that are not RLE, which is not supported", p.Creature)
	case strings.ContainsAny(cells, "%#@"):
		return fmt.Errorf("%s has more than two dimensions, which is not supported", p.Creature)
	}
	if err := p.readRuns([]line{{cells, 1}}, true); err != nil {
		return fmt.Errorf("the cells of %s: %w", p.Creature, err)
	}
	return nil
}

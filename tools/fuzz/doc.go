// Package fuzz has the fuzz targets that need a whole world. They start from the small scenes in
// scenes/, which between them use every system. tools/fuzz.sh runs them, and all the others.
package fuzz

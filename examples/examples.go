// Package examples holds the scenes that are built into the binary.
package examples

import _ "embed" // for the directive below

// Demo is the scene of "worldsim demo", as WDL.
//
//go:embed demo.wdl
var Demo []byte

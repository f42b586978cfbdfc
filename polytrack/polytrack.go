// Package polytrack drives the cars of the game PolyTrack 0.6 with no browser, frame for frame as the game does, and
// goes back to any frame. It runs the game's own physics module, which you supply: see docs/polytrack.md.
//
// Make one Engine, Prepare each Track once, and give each goroutine a Worker.
package polytrack

import "worldsim/internal/polytrack"

type (
	// Engine is the compiled module. It has NewWorker and Close.
	Engine = polytrack.Engine
	// Worker holds cars, for one goroutine at a time. It has AddCar, RemoveCar, Step, Play, Snapshot, Restore and Close.
	Worker = polytrack.Worker
	// Snapshot is a worker and all its cars at one moment.
	Snapshot = polytrack.Snapshot
	// Car names one of a worker's.
	Car = polytrack.Car
	// State is a car after a frame.
	State = polytrack.State
	// Wheel is one of a car's.
	Wheel = polytrack.Wheel
	// Track is one as the game exports it. It has ID, Export and Prepare.
	Track = polytrack.Track
	// Part is one that is placed on a track.
	Part = polytrack.Part
	// Course is a prepared track, which workers share. It has Checkpoints.
	Course = polytrack.Course
	// Inputs is the keys that are held for a frame.
	Inputs = polytrack.Inputs
	// Recording is the inputs of each step. Its String is what the game reads.
	Recording = polytrack.Recording
)

// The keys.
const (
	Up    = polytrack.Up
	Right = polytrack.Right
	Down  = polytrack.Down
	Left  = polytrack.Left
	Reset = polytrack.Reset
)

// NewEngine takes the contents of polytrack_physics.wasm and of an assets file. It refuses any other build of the module.
func NewEngine(module, assets []byte) (*Engine, error) { return polytrack.NewEngine(module, assets) }

// ParseTrack reads the game's export string.
func ParseTrack(text string) (*Track, error) { return polytrack.ParseTrack(text) }

// ParseRecording reads the game's recording string.
func ParseRecording(text string) (Recording, error) { return polytrack.ParseRecording(text) }

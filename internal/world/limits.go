package world

// Error codes that a world's own refusals carry.
const (
	LimitExceeded = "limit_exceeded"
	Halted        = "world_halted"
	TickFailed    = "tick_failed"
)

// The most that one world may hold, whatever its config asks for.
const (
	MaxBodies       = 200_000
	MaxParticles    = 2_000_000
	MaxPointMasses  = 1_000_000
	MaxHeatSources  = 4096
	MaxPorts        = 256 // emitters and drains
	MaxJoints       = 65_536
	MaxRobots       = 1024
	MaxForces       = 65_536
	MaxQueue        = 1 << 20
	MaxLaws         = 256
	MaxFired        = 65_536 // by laws, in one tick
	MaxMaterials    = 128    // beside the built-in ones
	MaxReservations = 65_536 // runs of entity ids
	// MaxLog is how many of the newest commands a world remembers.
	MaxLog = 16_384
	// MaxLogBulk is the bytes of entities' and grids' values that those commands are cut back to, once they hold twice that.
	MaxLogBulk = 2 << 20
	// MaxEventErrors is how many of the newest failures a world remembers.
	MaxEventErrors = 128
	// MaxSubsteps is the most that any system may need for one tick when nothing is moving.
	MaxSubsteps = 1000
	// MaxMassesForEnergy is the most point masses whose potential energy, a sum over all pairs,
	// is reported.
	MaxMassesForEnergy = 16_384
)

// runawaySubsteps halts a world whose water moves so fast that a tick would never end.
const runawaySubsteps = 4 * MaxSubsteps

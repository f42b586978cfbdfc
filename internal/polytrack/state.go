package polytrack

// State is a car after a frame, which is a millisecond. Y is up, and the car's nose is its own +z.
type State struct {
	Frame       int     `json:"frame"`
	SpeedKMH    float32 `json:"speed_kmh"` // negative in reverse
	Finished    bool    `json:"finished"`
	FinishFrame int     `json:"finish_frame"` // 0 until then
	CanRespawn  bool    `json:"can_respawn"`
	// NextCheckpoint counts those passed. Target is the nearest part that counts next, or Position on a track with no finish.
	NextCheckpoint int        `json:"next_checkpoint"`
	Target         [3]float32 `json:"target"`
	TargetIsFinish bool       `json:"target_is_finish"`

	Position   [3]float32 `json:"position"`
	Quaternion [4]float32 `json:"quaternion"` // x, y, z, w
	Collisions int        `json:"collisions"` // in this frame, each with one of Impulses
	Impulses   [4]float32 `json:"impulses"`
	Wheels     [4]Wheel   `json:"wheels"`   // front left, front right, rear left, rear right
	Steering   float32    `json:"steering"` // rad, to the left
	Inputs     Inputs     `json:"inputs"`
	BrakeLight bool       `json:"brake_light"`
}

// Wheel is one of a car's.
type Wheel struct {
	Contact            bool       `json:"contact"`
	Point              [3]float32 `json:"point"`
	Normal             [3]float32 `json:"normal"`
	SuspensionLength   float32    `json:"suspension_length"`
	SuspensionVelocity float32    `json:"suspension_velocity"`
	Turn               float32    `json:"turn"` // in this frame, rad
	Grip               float32    `json:"grip"` // 1 is no skid
}

// read unpacks the module's record, and returns its length. What follows it is stale.
func (s *State) read(record []byte) int {
	const finished, canRespawn, firstContact, brakeLight = 2, 4, 8, 32
	c := cursor{rest: record}
	*s = State{Frame: c.uint(3), SpeedKMH: c.float()}
	flags := c.uint(1)
	if s.Finished, s.CanRespawn = flags&finished != 0, flags&canRespawn != 0; s.Finished {
		s.FinishFrame = c.uint(3)
	}
	s.NextCheckpoint = c.uint(2)
	c.floats(s.Position[:])
	c.floats(s.Quaternion[:])
	s.Collisions = min(c.uint(1), len(s.Impulses))
	c.floats(s.Impulses[:s.Collisions])
	var columns [4][4]float32
	for i := range s.Wheels {
		if w := &s.Wheels[i]; flags&(firstContact<<i) != 0 {
			w.Contact = true
			c.floats(w.Point[:])
			c.floats(w.Normal[:])
		}
	}
	for i := range columns {
		c.floats(columns[i][:])
	}
	for i := range s.Wheels {
		w := &s.Wheels[i]
		w.SuspensionLength, w.SuspensionVelocity, w.Turn, w.Grip = columns[0][i], columns[1][i], columns[2][i], columns[3][i]
	}
	s.Steering = c.float()
	applied := c.uint(1)
	s.Inputs, s.BrakeLight = Inputs(applied%brakeLight), applied&brakeLight != 0
	return len(record) - len(c.rest)
}

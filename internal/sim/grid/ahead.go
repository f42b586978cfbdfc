package grid

import (
	"cmp"

	"worldsim/internal/num"
)

const (
	// The generations of a session. With fewer, sending the strips costs more than it saves.
	leastGenerations, mostGenerations = 8, 2048
	// sessionNanos is about the most work in one, on one core. Nothing can read the world meanwhile.
	sessionNanos = 300_000_000
	// mostRelayedBytes bounds the halos that the owner keeps, unless the grid itself is larger.
	mostRelayedBytes = 64 << 20
	// mostStrikes bounds the rest after a wasted session, at 2⁸ times its generations.
	mostStrikes = 8
)

// outlook is what a grid knows of the ticks to come.
type outlook struct {
	until   uint64 // the tick that the caller means to reach
	resumes uint64 // the first tick that may start a session
	strikes int    // wasted sessions, less useful ones
	ahead   *lookAhead
}

// lookAhead is the result of a session, waiting for the world to reach its tick.
type lookAhead struct {
	result *cells
	// The ticks of the session's start, of the System's cells, of the world, and of the result.
	start, settled, now, end uint64
	run                      num.Runner // a read may come while the world's own is busy
	err                      error      // of catching up
}

// ExpectUntil says which tick the caller means to reach.
func (s *System) ExpectUntil(tick uint64) { s.outlook.until = tick }

// IsAhead reports whether the next Step only counts.
func (s *System) IsAhead() bool { return s.outlook.ahead != nil }

// Replace makes a new grid take the place of an old one, which may be nil. It inherits the expected
// ticks, and the blame for a session that is now wasted.
func (s *System) Replace(old *System) {
	if old != nil {
		s.outlook, s.crew.here = old.outlook, old.crew.here
		s.outlook.endAhead(true)
	}
}

// MayLookAhead reports whether to call LookAhead before the Step of a tick.
func (s *System) MayLookAhead(pool *num.Pool, tick uint64) bool {
	o := &s.outlook
	return s.workers > 1 && o.ahead == nil && o.until >= tick+leastGenerations && tick >= o.resumes && s.canTravel() && pool.Nodes() > 1
}

// canTravel is false of a rule that needs a client, or Go code that another node may not have.
func (r *Rule) canTravel() bool {
	custom := r.settings.Rule.custom
	return r.step != nil && (custom == nil || custom.Compiled == "")
}

// LookAhead works out the expected generations in one session, up to a tick at the latest, if they are enough.
// The Steps that follow must be of one tick after another.
func (s *System) LookAhead(run *num.Runner, tick, latest uint64) {
	generations := s.sessionLength(min(s.outlook.until, latest) - tick)
	if generations == 0 {
		return
	}
	c := s.muster(run.Pool, tick)
	s.outlook.ahead = &lookAhead{result: c.spare, start: tick, settled: tick, now: tick, end: tick + uint64(generations), run: num.Runner{Pool: run.Pool}}
	if c.holdSession(run, generations) {
		c.spare = nil
	} else { // single steps will meet the rule's error at its own tick
		s.outlook.endAhead(true)
	}
}

// sessionLength returns how many of some generations to take in one session, or 0.
func (r *Rule) sessionLength(wanted uint64) int {
	relayed := 2 * r.workers * r.Halo * r.Stride() * 8 // bytes a generation
	room := max(mostRelayedBytes, r.Bytes()) / relayed
	most := min(max(sessionNanos/r.generationNanos(), leastGenerations), mostGenerations, room)
	switch {
	case wanted < leastGenerations || most < leastGenerations:
		return 0
	case wanted < uint64(most+leastGenerations): // the rest would be too few for another
		return int(wanted)
	}
	return most
}

// generationNanos is a rough model of one core's time, from the rule alone.
func (r *Rule) generationNanos() int {
	const nanosPerWord, productsPerNano = 2, 8
	row := nanosPerWord*r.Stride() + r.Width*r.lawCost
	for _, c := range r.convolutions {
		if c.isSpectral {
			row += r.fourier.cost(c.radius) / productsPerNano
		} else {
			row += r.Width * len(c.taps) / productsPerNano
		}
	}
	return row * r.Height
}

// count is the Step of a generation that a session has worked out.
func (s *System) count() error {
	a := s.outlook.ahead
	if a.now++; a.now == a.end && a.err == nil {
		s.swapIn(a.result)
		s.outlook.endAhead(4*(a.settled-a.start) > a.end-a.start) // reads made it do much of the work again
	}
	return a.err
}

// present returns the cells of the world's tick. It writes nothing unless the grid IsAhead, which no Copy is.
func (s *System) present() *cells {
	if s.outlook.ahead != nil {
		s.catchUp()
	}
	return s.cells
}

// catchUp takes the generations that were only counted. The session's result still holds.
func (s *System) catchUp() {
	a := s.outlook.ahead
	s.crew.isUntimed = true
	for ; a.settled < a.now; a.settled++ {
		a.err = cmp.Or(a.err, s.stepHere(&a.run, a.settled))
	}
	s.crew.isUntimed = false
}

// dropAhead comes before any change to the cells or the rule.
func (s *System) dropAhead() {
	s.present()
	s.outlook.endAhead(true)
}

// endAhead doubles the rest after each wasted session, so that waste stays a small share of the work.
func (o *outlook) endAhead(wasWasted bool) {
	switch a := o.ahead; {
	case a == nil:
	case wasWasted:
		o.strikes = min(o.strikes+1, mostStrikes)
		o.resumes = a.now + (a.end-a.start)<<o.strikes
	default:
		o.strikes = max(o.strikes-1, 0)
	}
	o.ahead = nil
}

package grid

import (
	"io"
	"slices"
	"sync"

	"worldsim/internal/num"
)

// session is the owner's side of some generations whose strips may be on other nodes. It reads the
// System's cells and writes the spare ones.
type session struct {
	*crew
	run     *num.Runner
	members []*member
	atHome  []*member // those that the pool is stepping
	round   int
	asking  sync.WaitGroup
}

// member is one strip of a session.
type member struct {
	tour
	node          string
	conn          io.ReadWriteCloser // nil once the strip is stepped here
	home          *resident
	start, result []uint64
	halos         [][]uint64 // of each round so far; with start, they rebuild the strip
	edges         []uint64   // for the coming round
	busy, waited  int64      // ns: stepping, and exchanging halos
	err           error      // of the connection if there is one, and otherwise of the rule
}

// holdSession reports false if the rule fails, or the run is abandoned.
func (c *crew) holdSession(run *num.Runner, generations int) bool {
	s := &session{crew: c, run: run}
	defer s.hangUp()
	s.dial(generations)
	for ; s.round < s.members[0].rounds(); s.round++ {
		if s.relay(); !s.takeRound() {
			return false
		}
	}
	for i, m := range s.members {
		c.shifts[i].Timing = Timing{m.busy / int64(generations), m.waited / int64(generations), m.node}
	}
	return true
}

func (s *session) dial(generations int) {
	for i := range s.workers {
		first, rows := s.StripAt(i)
		m := &member{tour: tour{s.Rule, s.Seed, s.tick, i, generations}, start: s.rows(s.cells.words, first, rows), result: s.rows(s.spare.words, first, rows)}
		m.edges, s.members = m.edgesOf(m.start, 0, nil), append(s.members, m)
		s.asking.Go(func() { m.conn, m.node = s.pool.Afar.Dial(i) })
	}
	s.asking.Wait()
	for _, m := range s.members {
		if m.conn == nil {
			s.here = m.node
		}
	}
}

// hangUp also ends any exchange that is under way.
func (s *session) hangUp() {
	for _, m := range s.members {
		if m.conn != nil {
			_ = m.conn.Close() // nothing more is wanted of it
		}
	}
	s.asking.Wait()
}

// relay makes each strip's halos of its neighbours' edges.
func (s *session) relay() {
	for i, m := range s.members {
		start := s.pool.Now()
		above, below := m.reach(m.depth(s.round))
		over, under := s.members[(i+s.workers-1)%s.workers].edges, s.members[(i+1)%s.workers].edges
		m.halos = append(m.halos, slices.Concat(over[len(over)-above*s.Stride():], under[:below*s.Stride()]))
		m.waited += s.pool.Now() - start
	}
}

// takeRound steps the strips that are here while the far ones are stepped, and then any whose connection has failed.
func (s *session) takeRound() bool {
	s.atHome = s.atHome[:0]
	for _, m := range s.members {
		if m.conn == nil {
			s.atHome = append(s.atHome, m)
		} else {
			s.asking.Go(func() { m.err = s.ask(m) })
		}
	}
	if !s.stepAtHome() {
		return false
	}
	s.asking.Wait()
	s.atHome = s.atHome[:0]
	for _, m := range s.members {
		if m.err != nil {
			_ = m.conn.Close() // it has failed
			m.conn, m.node, m.err, s.atHome = nil, s.here, nil, append(s.atHome, m)
		}
	}
	return s.stepAtHome()
}

func (s *session) ask(m *member) (err error) {
	if s.round == 0 {
		if err := m.invite(m.conn, m.start); err != nil {
			return err
		}
	}
	answer := m.result
	if s.round+1 < m.rounds() {
		m.edges = m.edges[:m.haloWords(s.round+1)] // no round is longer than the first
		answer = m.edges
	}
	start, before := s.pool.Now(), m.busy
	m.busy, err = m.askRound(m.conn, m.halos[s.round], answer)
	m.waited += max(s.pool.Now()-start-(m.busy-before), 0)
	return err
}

func (s *session) stepAtHome() bool {
	s.run.Run(len(s.atHome), s)
	return !s.run.Abandoned() && !slices.ContainsFunc(s.atHome, func(m *member) bool { return m.err != nil })
}

// RunChunk brings a strip to the end of the round. One that was elsewhere until now replays every round.
func (s *session) RunChunk(i int) {
	m := s.atHome[i]
	if m.home == nil {
		m.home = newResident(&m.tour, &s.shifts[m.worker].stepper)
		copy(m.home.own(), m.start)
	}
	for m.err == nil && m.home.taken <= s.round {
		m.err = m.home.takeRound(m.halos[m.home.taken], len(s.atHome), s.run)
	}
	if m.busy = m.home.busy; s.round+1 < m.rounds() {
		m.edges = m.edgesOf(m.home.own(), s.round+1, m.edges)
	} else {
		copy(m.result, m.home.own())
	}
}

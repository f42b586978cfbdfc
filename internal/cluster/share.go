package cluster

import (
	"context"
	"sync"

	"worldsim/internal/host"
)

// Helpers returns this node, and then the others that can work for it. With no node, that is only this process.
func (n *Node) Helpers() []Peer {
	if n == nil {
		return []Peer{{}}
	}
	peers := []Peer{{Name: n.Name(), threads: n.self.Threads}}
	for _, m := range n.helpers() {
		if p := n.peer(m); !p.IsHere() {
			peers = append(peers, p)
		}
	}
	return peers
}

// pile is the jobs that no node has taken, or that one has dropped.
type pile struct {
	sync.Mutex
	changed *sync.Cond
	waiting []int
	afar    int // runs that are under way on other nodes
	failure error
}

// Share has some nodes do jobs 0 to count − 1, each taking a run of them when it is free. The jobs must
// be pure: a run that another node fails to do, for any reason, is done again, in the end here.
// The first error of a run here ends all.
func Share(ctx context.Context, peers []Peer, count int, do func(ctx context.Context, on Peer, jobs []int) error) error {
	p := &pile{waiting: make([]int, count)}
	p.changed = sync.NewCond(p)
	for i := range p.waiting {
		p.waiting[i] = i
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	host.EachAtOnce(len(peers), len(peers), func(i int) {
		for on := peers[i]; ; {
			jobs := p.take(on, len(peers))
			if jobs == nil {
				return
			}
			err := do(ctx, on, jobs)
			if p.settle(on, jobs, err); err != nil {
				if on.IsHere() {
					stop()
				}
				return
			}
		}
	})
	return p.failure
}

// take gives runs that shrink, so that the nodes end together. This one waits for what the others may drop.
func (p *pile) take(on Peer, nodes int) (jobs []int) {
	p.Lock()
	defer p.Unlock()
	for on.IsHere() && len(p.waiting) == 0 && p.afar > 0 {
		p.changed.Wait()
	}
	size := len(p.waiting)
	if size == 0 || p.failure != nil {
		return nil
	}
	if nodes > 1 {
		size = min(size, max(size/(2*nodes), on.threads, 1))
	}
	if jobs, p.waiting = p.waiting[:size:size], p.waiting[size:]; !on.IsHere() {
		p.afar++
	}
	return jobs
}

func (p *pile) settle(on Peer, jobs []int, err error) {
	p.Lock()
	defer p.Unlock()
	defer p.changed.Broadcast()
	if on.IsHere() {
		p.failure = err
	} else if p.afar--; err != nil {
		p.waiting = append(jobs, p.waiting...)
	}
}

package cluster

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func TestEachJobIsDoneOnceWhicheverHelpersFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		done, peers := make([]atomic.Int32, rapid.IntRange(1, 200).Draw(t, "jobs")), []Peer{{}}
		runsLeft := map[Peer]*int{}
		for i, runs := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 6).Draw(t, "runs before each helper fails") {
			peers = append(peers, Peer{address: string(rune('a' + i)), threads: i})
			runsLeft[peers[i+1]] = &runs
		}
		err := Share(context.Background(), peers, len(done), func(_ context.Context, on Peer, jobs []int) error {
			if left := runsLeft[on]; left != nil {
				if *left--; *left < 0 {
					return errors.New("lost")
				}
			}
			for _, job := range jobs {
				done[job].Add(1)
			}
			return nil
		})
		for job := range done {
			if times := done[job].Load(); times != 1 || err != nil {
				t.Fatalf("job %d was done %d times: %v", job, times, err)
			}
		}
	})
}

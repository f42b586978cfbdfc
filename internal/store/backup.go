package store

import (
	"context"
	"errors"
	"fmt"
	"io"

	"worldsim/internal/world"
)

// RestoreBackup fills a store that has no worlds from an archive, with all of them or none. They keep their ids and owners.
func (k *Keeper) RestoreBackup(ctx context.Context, archive io.Reader) (ids []string, err error) {
	present, err := k.Worlds()
	if err != nil {
		return nil, err
	}
	if len(present) > 0 {
		return nil, fmt.Errorf("the data directory already has %d worlds; restore into a new one", len(present))
	}
	in, err := k.NewImporter(archive)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	var restored []*Journal
	isTaken := map[string]bool{}
	for err == nil && in.HasMore() {
		var j *Journal
		var w *world.World
		if j, w, err = in.Next(ctx); err != nil {
			break
		}
		if restored = append(restored, j); !j.Durable() || j.ID == "" || isTaken[j.ID] {
			err = fmt.Errorf("its world %q is not durable, or its id is taken; import that into a running server", j.ID)
		} else {
			ids, isTaken[j.ID], err = append(ids, j.ID), true, j.storeAsItIs(w)
		}
	}
	if err == nil {
		return ids, nil
	}
	for _, j := range restored {
		err = errors.Join(err, j.Destroy())
	}
	return nil, err
}

func (j *Journal) storeAsItIs(w *world.World) error {
	if err := j.Begin(w, Origin{Action: Ran}, 0); err != nil {
		return err
	}
	if err := j.End(w, nil); err != nil {
		return err
	}
	return j.Sync()
}

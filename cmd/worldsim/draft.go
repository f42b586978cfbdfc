package main

import (
	"errors"
	"fmt"
	"os"
)

// draft is written beside its path, so that a command that fails leaves an older file whole.
type draft struct {
	*os.File
	path string
}

func newDraft(path string) (*draft, error) {
	file, err := os.Create(path + ".part")
	if err != nil {
		return nil, failed(fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err)))
	}
	return &draft{file, path}, nil
}

func (d *draft) keep() error {
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	return os.Rename(d.Name(), d.path)
}

// discard removes what has not been kept. After keep both calls fail, harmlessly.
func (d *draft) discard() { _, _ = d.Close(), os.Remove(d.Name()) }

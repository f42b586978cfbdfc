package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/store/jet"
)

// dataFlags say where the worlds are kept.
type dataFlags struct {
	path     string
	minFree  uint32
	inMemory bool
}

func (d *dataFlags) declare(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.path, "data", "./worldsim-data", "directory of the durable worlds")
	cmd.Flags().Uint32Var(&d.minFree, "min-free", 64, "MB of free disk under which writes are refused")
}

func (d *dataFlags) check(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("data") {
		return nil
	}
	if d.inMemory && cmd.Flags().Changed("memory") {
		return fmt.Errorf("--data is %q, beside --memory; only one of them may be given", d.path)
	}
	if d.inMemory = false; d.path == "" {
		return errors.New(`--data is ""; it must name a directory`)
	}
	return nil
}

func (d *dataFlags) open() (*store.Store, error) {
	backend, err := jet.Open(d.path, uint64(d.minFree)*1e6)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(backend)
	if err != nil {
		return nil, errors.Join(err, backend.Close())
	}
	return s, nil
}

func (d *dataFlags) openInto(worlds *host.Host) error {
	if d.inMemory {
		return nil
	}
	s, err := d.open()
	if err != nil {
		return err
	}
	return worlds.Open(s)
}

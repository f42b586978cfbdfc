package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "restore FILE.wsim", Short: "Fill a new data directory from a backup", Args: cobra.ExactArgs(1)}
	var data dataFlags
	data.declare(cmd)
	report := reportFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := data.check(cmd); err != nil {
			return err
		}
		file, err := os.Open(args[0])
		if err != nil {
			return failed(err)
		}
		defer func() { _ = file.Close() }() // it was only read
		keeper := unbounded(nil)
		if keeper.Store, err = data.open(); err != nil {
			return failed(err)
		}
		ids, err := keeper.RestoreBackup(cmd.Context(), bufio.NewReader(file))
		if err = errors.Join(err, keeper.Store.Close()); err != nil {
			return failed(fmt.Errorf("%s was not restored: %w", args[0], err))
		}
		return report(map[string]any{"worlds": append([]string{}, ids...)}, "restored %d worlds to %s", len(ids), data.path)
	}
	return cmd
}

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"
)

type restoreReport struct {
	Worlds []string `json:"worlds"`
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE.wsim", Short: "Fill a new data directory, or a running server or cluster, from a backup", Args: cobra.ExactArgs(1),
		Long: "Fill a new data directory from a backup, or with --url a running server or cluster. If that has tokens, set WORLDSIM_TOKEN to an admin's.",
	}
	var data dataFlags
	data.declare(cmd)
	readURL, report := urlFlag(cmd, "", "of a server that is to take the worlds, in place of --data"), reportFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("data", "url")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		place, restore := data.path, data.restore
		if cmd.Flags().Changed("url") {
			place, err = readURL()
			restore = func(ctx context.Context, backup io.Reader) ([]string, error) { return sendBackup(ctx, place, backup) }
		}
		if err = errors.Join(err, data.check(cmd)); err != nil {
			return err
		}
		file, err := os.Open(args[0])
		if err != nil {
			return failed(err)
		}
		defer func() { _ = file.Close() }() // it was only read
		ids, err := restore(cmd.Context(), bufio.NewReader(file))
		if err != nil {
			return failed(fmt.Errorf("%s was not restored: %w", args[0], err))
		}
		return report(restoreReport{append([]string{}, ids...)}, "restored %d worlds to %s", len(ids), place)
	}
	return cmd
}

func (d *dataFlags) restore(ctx context.Context, backup io.Reader) (ids []string, err error) {
	keeper := unbounded(nil)
	if keeper.Store, err = d.open(); err != nil {
		return nil, err
	}
	ids, err = keeper.RestoreBackup(ctx, backup)
	return ids, errors.Join(err, keeper.Store.Close())
}

func sendBackup(ctx context.Context, base string, backup io.Reader) ([]string, error) {
	response, err := askAsAdmin(ctx, http.MethodPost, base+"/v1/restore", backup, "application/json")
	if err != nil {
		return nil, err
	}
	var reply restoreReport
	err = errors.Join(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close())
	return reply.Worlds, err
}

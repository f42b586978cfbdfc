package main

import (
	"errors"

	"github.com/spf13/cobra"

	"worldsim/internal/num"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff A.wsim B.wsim", Short: "Name the first tick and column where two exported worlds part; exit 1 if they do", Args: cobra.ExactArgs(2),
	}
	report := reportFlag(cmd)
	cmd.RunE = withPool(cmd, func(pool *num.Pool, args []string) error {
		var err error
		var views [2]*store.View
		var worlds [2]*world.World
		for i, path := range args {
			if views[i], worlds[i], err = openArchive(cmd.Context(), path, pool); err != nil {
				return failed(err)
			}
		}
		out, err := store.Compare(cmd.Context(), views, worlds)
		if err != nil {
			return failed(err)
		}
		if out.Same {
			return report(out, "the same from tick %d to %d, which is all that both have", out.From, out.To)
		}
		return failed(errors.Join(report(out, "they part at tick %d: %s", *out.Tick, out.Difference), errors.New("the two differ")))
	})
	return cmd
}

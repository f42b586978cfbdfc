package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"worldsim/internal/num"
	"worldsim/internal/validate"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "validate", Short: "Check the physics against known answers", Args: cobra.NoArgs}
	full := cmd.Flags().Bool("full", false, "add the slow problems")
	asJSON := cmd.Flags().Bool("json", false, "print the results as JSON")
	folder := cmd.Flags().String("data", "", "a folder with the experiments' records, to compare with them in full")
	only := cmd.Flags().StringSlice("only", nil, "run only these problems, quick or slow")
	cmd.RunE = withPool(cmd, func(pool *num.Pool, _ []string) error {
		problems, err := validate.Choose(*full, *only)
		if err != nil {
			return fmt.Errorf("--only: %w", err)
		}
		var data fs.FS
		if *folder != "" {
			if info, err := os.Stat(*folder); err != nil || !info.IsDir() {
				return fmt.Errorf("--data is %q; it must be a folder", *folder)
			}
			data = os.DirFS(*folder)
		}
		table := cmd.OutOrStdout()
		if *asJSON {
			table = cmd.ErrOrStderr()
		}
		say(table, checkRow, "", "problem", "measure", "error", "tolerance", "unit")
		var all struct {
			Passed bool `json:"passed"`
			validate.Result
		}
		failures := 0
		for _, problem := range problems {
			if err := cmd.Context().Err(); err != nil {
				return failed(err)
			}
			result := problem.Run(pool, data)
			failures += printResult(table, &result)
			all.Checks, all.Plots, all.Skipped = append(all.Checks, result.Checks...), append(all.Plots, result.Plots...), append(all.Skipped, result.Skipped...)
		}
		say(table, "%d of %d checks passed", len(all.Checks)-failures, len(all.Checks))
		if all.Passed = failures == 0; *asJSON {
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(all); err != nil {
				return failed(err)
			}
		}
		if failures > 0 {
			return failed(fmt.Errorf("%d checks failed", failures))
		}
		return nil
	})
	return cmd
}

const checkRow = "%-4s  %-13s  %-52s  %10s  %10s  %s"

func printResult(table io.Writer, result *validate.Result) (failures int) {
	for _, c := range result.Checks {
		verdict := "ok"
		if !c.Passed {
			verdict, failures = "FAIL", failures+1
		}
		say(table, checkRow, verdict, c.Problem, c.Measure, fmt.Sprintf("%.3g", c.Error), fmt.Sprintf("%.3g", c.Tolerance), c.Unit)
	}
	for _, skipped := range result.Skipped {
		say(table, "skip  %s", skipped)
	}
	return failures
}

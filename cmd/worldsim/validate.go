package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"worldsim/internal/validate"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "validate", Short: "Check the physics against known answers", Args: cobra.NoArgs}
	full := cmd.Flags().Bool("full", false, "add the slow problems")
	asJSON := cmd.Flags().Bool("json", false, "print the results as JSON")
	startPool := threadsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		pool, err := startPool()
		if err != nil {
			return err
		}
		defer pool.Close()
		table := cmd.OutOrStdout()
		if *asJSON {
			table = cmd.ErrOrStderr()
		}
		const row = "%-4s  %-13s  %-52s  %10s  %10s  %s"
		say(table, row, "", "problem", "measure", "error", "tolerance", "unit")
		var checks []validate.Check
		failures := 0
		for _, problem := range validate.Problems(*full) {
			if err := cmd.Context().Err(); err != nil {
				return failed(err)
			}
			for _, c := range problem.Run(pool) {
				verdict := "ok"
				if checks = append(checks, c); !c.Passed {
					verdict, failures = "FAIL", failures+1
				}
				say(table, row, verdict, c.Problem, c.Measure, fmt.Sprintf("%.3g", c.Error), fmt.Sprintf("%.3g", c.Tolerance), c.Unit)
			}
		}
		say(table, "%d of %d checks passed", len(checks)-failures, len(checks))
		if *asJSON {
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"passed": failures == 0, "checks": checks}); err != nil {
				return failed(err)
			}
		}
		if failures > 0 {
			return failed(fmt.Errorf("%d checks failed", failures))
		}
		return nil
	}
	return cmd
}

package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"worldsim/internal/sim/grid"
)

// addCompletions tells the shell what each command's arguments and flags can be. Other text completes to any file.
func addCompletions(root *cobra.Command) {
	words := func(list ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(list, cobra.ShellCompDirectiveNoFileComp)
	}
	files := func(endings ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(endings, cobra.ShellCompDirectiveFilterFileExt)
	}
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	var rules []string
	for _, rule := range grid.Catalogue() {
		rules = append(rules, rule.Name)
	}
	arguments := map[string]cobra.CompletionFunc{
		"run SCENE": files("wdl", "json", "urdf", "xml", "mjcf"), "export-page SCENE": files("wdl", "json"), "tokens ACTOR": words(),
	}
	flags := map[string]cobra.CompletionFunc{
		"log-format": words("text", "json"), "log-level": words("debug", "info", "warn", "error"),
		"role": words("viewer", "player", "operator", "admin"), "boundary": words("torus", "dead"),
		"sim": cobra.FixedCompletions(rules, cobra.ShellCompDirectiveDefault), "data": folders,
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		switch {
		case arguments[cmd.Use] != nil:
			cmd.ValidArgsFunction = arguments[cmd.Use]
		case strings.HasSuffix(cmd.Use, ".wsim"):
			cmd.ValidArgsFunction = files("wsim")
		case !strings.Contains(cmd.Use, " "):
			cmd.ValidArgsFunction = words()
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			complete := flags[flag.Name]
			if kind := flag.Value.Type(); strings.Contains(kind, "int") || strings.Contains(kind, "float") {
				complete = words()
			}
			if complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // the flag exists, and is visited once
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
}

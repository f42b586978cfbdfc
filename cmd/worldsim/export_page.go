package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/format/input"
	"worldsim/internal/page"
	"worldsim/internal/wdl"
)

func exportPageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export-page SCENE", Short: "Write a WDL scene as a static web page that runs it in the browser", Args: cobra.ExactArgs(1),
		Example: "  worldsim export-page examples/newtons-cradle.wdl --output cradle",
	}
	output := cmd.Flags().String("output", "", "a new or empty folder; by default NAME-page for NAME.wdl")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		folder := *output
		if folder == "" {
			folder = strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0])) + "-page"
		}
		if err := checkVacant(folder); err != nil {
			return err
		}
		var r input.Reader
		scene, err := readSceneForPage(&r, args[0])
		for _, warning := range r.Warnings.List() {
			say(cmd.ErrOrStderr(), "warning: %s", warning)
		}
		if err != nil {
			return failed(fmt.Errorf("%s: %w", args[0], err))
		}
		kernel, err := page.Kernel()
		if err == nil {
			err = page.Write(folder, kernel, scene)
		}
		if err == nil {
			say(cmd.OutOrStdout(), "Wrote %s. Put it on any static host; a browser will not run it from the disk.\n"+
				"To try it, run `python3 -m http.server --bind 127.0.0.1` in it, and open http://127.0.0.1:8000/", folder)
		}
		return failed(err)
	}
	return cmd
}

func checkVacant(folder string) error {
	switch entries, err := os.ReadDir(folder); {
	case len(entries) > 0:
		return fmt.Errorf("--output is %q, which has files; it must be a new or empty folder", folder)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("--output is %q; it must be a new or empty folder: %w", folder, errors.Unwrap(err))
	}
	return nil
}

// readSceneForPage returns a scene's text, once it is known to start.
func readSceneForPage(r *input.Reader, path string) ([]byte, error) {
	text, err := readFile("the scene", path)
	if err != nil {
		return nil, err
	}
	if isMarkup(text) {
		return nil, errors.New("it is XML, and a page is made from a WDL scene; a robot goes in one as a spawn_robot event")
	}
	scene, err := wdl.Parse(r, text)
	if err != nil {
		return nil, err
	}
	w, err := scene.Build(nil)
	if err != nil {
		return nil, err
	}
	err = w.Flush()
	notices := w.TakeNotices()
	r.Warnings.Add(notices.All.List()...)
	if _, hasNoBoard := w.Board(); hasNoBoard == nil || w.IsClientStepped() {
		return nil, errors.New("its world is stepped by firmware or by a Python rule, and a page has neither")
	}
	return text, err
}

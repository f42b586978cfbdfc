package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"worldsim/internal/polytrack"
)

func polytrackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "polytrack", Short: "Replay and search races of the game PolyTrack, with your own copy of its files", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("polytrack needs one of info, verify, search and assets")
		},
	}
	cmd.AddCommand(polytrackInfoCommand(), polytrackVerifyCommand(), polytrackSearchCommand(), polytrackAssetsCommand())
	return cmd
}

// gameFlags name the game's files.
type gameFlags struct {
	prefix, module, assets string
	isAnyBuild             bool
}

// declare takes the environment's files unless there is a prefix, since a server shares them only when it is told to.
func (f *gameFlags) declare(cmd *cobra.Command, prefix string) {
	if f.prefix = prefix; prefix == "" {
		f.module, f.assets = os.Getenv("POLYTRACK_WASM"), os.Getenv("POLYTRACK_ASSETS")
	}
	cmd.Flags().StringVar(&f.module, prefix+"wasm", f.module, "PolyTrack's polytrack_physics.wasm")
	cmd.Flags().StringVar(&f.assets, prefix+"assets", f.assets, "the file that 'polytrack assets' makes")
	cmd.Flags().BoolVar(&f.isAnyBuild, prefix+"any-build", false, "try a module that is not that of PolyTrack 0.6.0 to 0.6.3")
}

// parseFile reads the file of a flag.
func parseFile[T any](flag, path string, parse func(string) (T, error)) (value T, err error) {
	if path == "" {
		return value, fmt.Errorf("--%s is missing; it must name a file", flag)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return value, failed(fmt.Errorf("--%s: %w", flag, err))
	}
	if value, err = parse(string(text)); err != nil {
		return value, failed(fmt.Errorf("%s: %w", path, err))
	}
	return value, nil
}

func asBytes(text string) ([]byte, error) { return []byte(text), nil }

func (f *gameFlags) open() (*polytrack.Engine, error) {
	module, moduleErr := parseFile(f.prefix+"wasm", f.module, asBytes)
	assets, assetsErr := parseFile(f.prefix+"assets", f.assets, asBytes)
	if err := errors.Join(moduleErr, assetsErr); err != nil {
		return nil, err
	}
	open := polytrack.NewEngine
	if f.isAnyBuild {
		open = polytrack.NewEngineOfAnyBuild
	}
	engine, err := open(module, assets)
	return engine, failed(err)
}

// raceFlags name all that a race needs.
type raceFlags struct {
	game                     gameFlags
	trackPath, recordingPath string

	track     *polytrack.Track
	course    *polytrack.Course
	recording polytrack.Recording
}

func (f *raceFlags) declare(cmd *cobra.Command) {
	f.game.declare(cmd, "")
	cmd.Flags().StringVar(&f.trackPath, "track", "", "a file with the game's export string")
	cmd.Flags().StringVar(&f.recordingPath, "recording", "", "a file with the game's recording string")
}

func (f *raceFlags) readTrack() (err error) {
	f.course, err = parseFile("track", f.trackPath, func(text string) (_ *polytrack.Course, err error) {
		if f.track, err = polytrack.ParseTrack(text); err != nil {
			return nil, err
		}
		return f.track.Prepare()
	})
	return err
}

func (f *raceFlags) readRecording() (err error) {
	f.recording, err = parseFile("recording", f.recordingPath, polytrack.ParseRecording)
	return err
}

func (f *raceFlags) open() (*polytrack.Engine, error) {
	if err := errors.Join(f.readTrack(), f.readRecording()); err != nil {
		return nil, err
	}
	return f.game.open()
}

// replaceFile leaves an older file whole if it fails.
func replaceFile(path string, content []byte) error {
	file, err := newDraft(path)
	if err != nil {
		return err
	}
	defer file.discard()
	if _, err := file.Write(content); err != nil {
		return failed(err)
	}
	return failed(file.keep())
}

func polytrackInfoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "info", Short: "Describe a track, a recording or both; it needs none of the game's files", Args: cobra.NoArgs}
	var f raceFlags
	f.declare(cmd)
	report := reportFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		facts, text := map[string]any{}, ""
		add := func(key string, value any) { facts[key], text = value, text+fmt.Sprintf("\n%-12s %#v", key, value) }
		if f.trackPath != "" || f.recordingPath == "" {
			if err := f.readTrack(); err != nil {
				return err
			}
			add("name", f.track.Name)
			add("author", f.track.Author)
			add("track_id", f.track.ID())
			add("environment", [...]string{"summer", "winter", "desert"}[f.track.Environment])
			add("parts", len(f.track.Parts))
			add("checkpoints", f.course.Checkpoints())
		}
		if f.recordingPath != "" {
			if err := f.readRecording(); err != nil {
				return err
			}
			add("last_change", max(len(f.recording)-1, 0))
		}
		return report(facts, "%s", text[1:])
	}
	return cmd
}

func polytrackAssetsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "assets MESSAGE.json OUTPUT", Short: "Make the assets file from the message that the game posts to its worker", Args: cobra.ExactArgs(2)}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		message, err := os.ReadFile(args[0])
		if err == nil {
			message, err = polytrack.ConvertAssets(message)
		}
		if err != nil {
			return failed(err)
		}
		return replaceFile(args[1], message)
	}
	return cmd
}

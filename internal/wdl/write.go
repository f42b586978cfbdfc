package wdl

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"worldsim/internal/world"
)

// Write returns a scene with one event to a line, and what it leaves out as comments.
func Write(name *string, outline world.Outline) (string, error) {
	var text strings.Builder
	for _, loss := range outline.Losses {
		fmt.Fprintf(&text, "// Note: %s.\n", loss)
	}
	quoted, nameErr := json.Marshal(name)
	config, configErr := compactConfig(outline.Config)
	fmt.Fprintf(&text, "{\n  \"name\": %s,\n  \"world\": %s,\n  \"events\": [", quoted, config)
	for i, event := range outline.Events {
		line, err := json.Marshal(event)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "%s\n    %s", strings.Repeat(",", min(i, 1)), line)
	}
	// Unescaped, this character is taken for a sign of the wrong encoding.
	return strings.ReplaceAll(text.String(), "\uFFFD", `\ufffd`) + "\n  ]\n}\n", errors.Join(nameErr, configErr)
}

// compactConfig writes only the keys that differ from the defaults.
func compactConfig(config world.Config) ([]byte, error) {
	config.Seed = world.DefaultConfig().Seed // seed_hex carries it
	given, givenErr := json.Marshal(config)
	defaults, defaultsErr := json.Marshal(world.DefaultConfig())
	if err := errors.Join(givenErr, defaultsErr); err != nil {
		return nil, err
	}
	return differences(given, defaults)
}

func differences(given, defaults json.RawMessage) (json.RawMessage, error) {
	var members, usual map[string]json.RawMessage
	if json.Unmarshal(given, &members) != nil || json.Unmarshal(defaults, &usual) != nil || members["min"] != nil {
		return given, nil // not an object, or a box, whose corners go together
	}
	for key, member := range members {
		var err error
		if string(member) == string(usual[key]) {
			delete(members, key)
		} else if members[key], err = differences(member, usual[key]); err != nil {
			return nil, err
		}
	}
	return json.Marshal(members)
}

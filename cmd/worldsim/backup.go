package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/api"
)

const defaultURL = "http://127.0.0.1:8090"

// urlFlag adds --url, and returns a function that checks it.
func urlFlag(cmd *cobra.Command, usual, usage string) func() (string, error) {
	base := cmd.Flags().String("url", usual, usage)
	return func() (string, error) {
		if parsed, err := url.Parse(*base); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return "", fmt.Errorf("--url is %q; it must be like %s", *base, defaultURL)
		}
		return strings.TrimRight(*base, "/"), nil
	}
}

type backupReport struct {
	Bytes int64 `json:"bytes"`
	api.Warned
}

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE.wsim", Short: "Save every durable world of a running server", Args: cobra.ExactArgs(1),
		Long: "Save every durable world of a running server. If it has tokens, set WORLDSIM_TOKEN to an admin's.",
	}
	readURL, report := urlFlag(cmd, defaultURL, "of the server"), reportFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		base, err := readURL()
		if err != nil {
			return err
		}
		file, err := newDraft(args[0])
		if err != nil {
			return err
		}
		defer file.discard()
		out, err := fetchBackup(cmd, base, file)
		if err == nil {
			err = file.keep()
		}
		if err != nil {
			return failed(err)
		}
		if err := report(out, "saved %d bytes to %s", out.Bytes, args[0]); err != nil || out.Warnings == nil {
			return err
		}
		return failed(errors.New(strings.Join(out.Warnings, "\n")))
	}
	return cmd
}

// askAsAdmin returns a response only if it is a success, of some media type.
func askAsAdmin(ctx context.Context, method, address string, body io.Reader, media string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, err
	}
	if token := os.Getenv("WORLDSIM_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; name the server with --url", err)
	}
	if response.StatusCode/100 == 2 && strings.HasPrefix(response.Header.Get("Content-Type"), media) {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	if response.StatusCode == http.StatusUnauthorized {
		return nil, fmt.Errorf("%s needs a token; set WORLDSIM_TOKEN to an admin's", address)
	}
	var refusal api.ErrorReply
	_ = json.NewDecoder(response.Body).Decode(&refusal) // without a message, the status is all that we know
	return nil, fmt.Errorf("%s answered %s %s", address, response.Status, refusal.Error.Message)
}

func fetchBackup(cmd *cobra.Command, base string, to io.Writer) (out backupReport, err error) {
	response, err := askAsAdmin(cmd.Context(), http.MethodGet, base+"/v1/backup", nil, "application/x-tar")
	if err != nil {
		return out, fmt.Errorf("no backup was made: %w", err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	for _, escaped := range response.Header.Values("Worldsim-Warning") {
		warning, _ := url.PathUnescape(escaped) // the server escaped it
		out.Warnings = append(out.Warnings, warning)
	}
	if out.Bytes, err = io.Copy(to, response.Body); err != nil {
		return out, fmt.Errorf("the backup was cut short, and not kept: %w", err)
	}
	return out, nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) configCommand() *cobra.Command {
	var key string
	var show bool
	cmd := group("config", "Show or change the settings", &cobra.Command{
		Use: "set NAME VALUE", Short: `Save a setting; "" removes it, and - reads it from standard input`, Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.set(cmd.Context(), args[0], args[1]) },
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case !cmd.Flags().Changed("api-key"):
			return a.showSettings()
		case show:
			return misuse("give --api-key or --show, not both")
		case strings.TrimSpace(key) == "":
			return misuse("the key is empty; to remove the saved one, run `delta config set %s \"\"`", client.APIKey)
		}
		return a.set(cmd.Context(), client.APIKey, key)
	}
	cmd.Flags().StringVar(&key, "api-key", "", "save a Gemini `KEY`; - reads it from standard input")
	cmd.Flags().BoolVar(&show, "show", false, "list the settings, with keys hidden")
	return cmd
}

func (a *app) showSettings() error {
	settings, unknown, err := a.client.Settings()
	if err != nil {
		return err
	}
	for _, name := range unknown {
		fmt.Fprintf(a.Err, "! %s in .env is not a setting, and has no effect.\n", client.Line(name))
	}
	return a.report(settings, func(w io.Writer) {
		table(w, settings, "", func(s client.Setting) []string {
			if s.Value == "" {
				return []string{s.Name, "(not set)"}
			}
			return []string{s.Name, s.Value + "  (" + s.Source + ")"}
		})
	})
}

func (a *app) set(ctx context.Context, name, value string) error {
	name = strings.ToUpper(name)
	if value == "-" {
		if value, _ = a.input.next(ctx); value == "" {
			return misuse("standard input held no value for %s", client.Line(name))
		}
	}
	if err := a.client.Set(name, value); errors.Is(err, client.ErrBadSetting) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	settings, _, err := a.client.Settings()
	if err != nil {
		fmt.Fprintln(a.Err, "! "+client.Sentence(err))
	}
	var now client.Setting
	for _, s := range settings {
		if s.Name == name {
			now = s
		}
	}
	if now.Source == "environment" {
		fmt.Fprintf(a.Err, "! %s is also set in the environment, which wins.\n", name)
	}
	if strings.TrimSpace(value) == "" {
		return a.say(now, "Removed %s.", name)
	}
	return a.say(now, "Saved %s.", name)
}

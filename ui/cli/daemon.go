package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) startCommand() *cobra.Command {
	var foreground, headless bool
	cmd := &cobra.Command{
		Use: "start", Short: "Start the daemon, as the tray app where there is a display", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if foreground {
				return a.serve(cmd.Context(), headless)
			}
			return a.start(cmd.Context(), headless)
		},
	}
	cmd.Flags().BoolVar(&foreground, "foreground", false, "run here until stopped, as a service manager wants")
	cmd.Flags().BoolVar(&headless, "headless", false, "leave out the tray app")
	return cmd
}

func (a *app) start(ctx context.Context, headless bool) error {
	status, launched, err := a.client.Start(ctx, headless)
	switch {
	case err != nil:
		return err
	case !launched:
		return a.say(status, "Delta is already running %s.", describe(status))
	}
	return a.sayStatus(status)
}

func (a *app) serve(ctx context.Context, headless bool) error {
	if tray := client.TrayApp(); tray != "" && !headless {
		return client.Become(tray)
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return a.Serve(ctx, func() {
		if status, err := a.client.Status(ctx); err == nil {
			_ = a.sayStatus(status) // a daemon has no need of its output
		}
	})
}

func (a *app) sayStatus(status client.Status) error { return a.say(status, "%s", statusLine(status)) }

func statusLine(status client.Status) string {
	if !status.Running {
		return "Delta is not running."
	}
	return "Delta is running " + describe(status) + "."
}

func describe(status client.Status) string {
	where := "headless"
	if status.Desktop {
		where = "in the tray"
	}
	return fmt.Sprintf("%s (pid %d, version %s)", where, status.PID, client.Line(status.Version))
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stop", Short: "Stop the daemon", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			was, err := a.client.Stop(cmd.Context())
			switch {
			case err != nil:
				return err
			case !was.Running:
				return a.sayStatus(was)
			}
			return a.say(client.Status{}, "Delta has stopped.")
		},
	}
}

func (a *app) restartCommand() *cobra.Command {
	var headless bool
	cmd := &cobra.Command{
		Use: "restart", Short: "Stop the daemon and start it again; a headless one stays so", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			was, err := a.client.Stop(cmd.Context())
			if err != nil {
				return err
			}
			return a.start(cmd.Context(), headless || (was.Running && !was.Desktop))
		},
	}
	cmd.Flags().BoolVar(&headless, "headless", false, "leave out the tray app")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the daemon, the model in use, and today's calls and tokens", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := a.client.Status(cmd.Context())
			if err != nil {
				return err
			}
			model, err := a.client.DaemonModel(cmd.Context())
			if err != nil { // there is none, or it is stopping or older
				model = a.Model(cmd.Context())
			}
			return a.report(struct {
				client.Status
				client.ModelStatus
			}{status, model}, func(w io.Writer) {
				fmt.Fprintln(w, statusLine(status))
				writeModel(w, model)
			})
		},
	}
}

func writeModel(w io.Writer, status client.ModelStatus) {
	fmt.Fprintf(w, "Model: %s.\n", describeModel(status.Model))
	if status.Fallback != nil {
		fmt.Fprintf(w, "Fallback: %s.\n", describeModel(*status.Fallback))
	}
	if len(status.Today.Models) == 0 {
		fmt.Fprintln(w, "Today: no model calls.")
	}
	for _, u := range status.Today.Models {
		fmt.Fprintf(w, "Today: %s to %s, %s in and %s out.\n", client.Count(u.Calls, "call"), client.Line(u.Model),
			client.Count(u.PromptTokens, "token"), client.Count(u.ReplyTokens, "token"))
	}
	if status.Problem != "" {
		fmt.Fprintln(w, status.Problem)
	}
}

func describeModel(m client.Model) string {
	switch {
	case m.Kind == client.ModelServer:
		return cmp.Or(m.Name, "the first one") + " on the server at " + m.Host
	case m.Kind == client.ModelGemini:
		return m.Name + ", from Google"
	case m.Kind != client.ModelLocal:
		return "none; `delta setup` adds one"
	case m.Loaded:
		return m.Name + ", local and loaded"
	}
	return m.Name + ", local and not loaded"
}

func (a *app) logsCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "logs", Short: "Print the end of the log", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			lines, err := a.client.Logs(limit)
			if err != nil {
				return err
			}
			return a.report(lines, func(w io.Writer) {
				for _, line := range lines {
					_ = writeJSON(w, line) // w keeps the error
				}
			})
		},
	}
	limitFlag(cmd, &limit, 50, "lines")
	return cmd
}

func (a *app) popupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "popup", Short: "Show the tray app's popup, as the hotkey does", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.client.Popup(cmd.Context()); err != nil {
				return err
			}
			return a.report(map[string]bool{"success": true}, func(io.Writer) {})
		},
	}
}

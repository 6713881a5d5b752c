package cli

import (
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

func (a *app) sayStatus(status client.Status) error {
	if !status.Running {
		return a.say(status, "Delta is not running.")
	}
	return a.say(status, "Delta is running %s.", describe(status))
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
		Use: "status", Short: "Say whether the daemon is running", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := a.client.Status(cmd.Context())
			if err != nil {
				return err
			}
			return a.sayStatus(status)
		},
	}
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

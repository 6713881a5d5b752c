package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the model, the sandbox, the desktop and the data folder", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			checks := a.Doctor(ctx)
			if ctx.Err() != nil {
				return errors.New("stopped before the checks were done")
			}
			err := a.report(checks, func(w io.Writer) {
				for _, c := range checks {
					fmt.Fprintf(w, "%-4s  %-11s  %s\n", c.Status, c.Name, c.Detail)
					if c.Fix != "" {
						fmt.Fprintf(w, "%19sFix: %s\n", "", c.Fix)
					}
				}
			})
			if err == nil && slices.ContainsFunc(checks, func(c client.Check) bool { return c.Status == client.CheckFail }) {
				return failed
			}
			return err
		},
	}
}

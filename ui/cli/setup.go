package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"delta/app/client"
)

func (a *app) setupCommand() *cobra.Command {
	var model string
	var yes, local bool
	cmd := &cobra.Command{
		Use: "setup", Short: "Find a model that is already there, or install a local one", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("model") && strings.TrimSpace(model) == "" {
				return misuse("--model needs a GGUF file, or one of %s", client.ModelNames())
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			err := a.setup(ctx, client.NewSetupRequest(model, local), yes)
			if errors.Is(err, context.Canceled) {
				return errors.New("stopped; `delta setup` goes on from here")
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "ask nothing, and take a smaller model if the best can't be had")
	cmd.Flags().BoolVar(&local, "local", false, "install a local model, even if a key or a server is there")
	cmd.Flags().StringVar(&model, "model", "", "the `NAME` of a model ("+client.ModelNames()+"), a GGUF file, or OWNER/REPO/FILE.gguf on Hugging Face")
	return cmd
}

func (a *app) setup(ctx context.Context, request client.SetupRequest, yes bool) error {
	// This shell's PATH and HF_ variables count, not the daemon's.
	core := a.client.Here()
	plan, err := core.PlanSetup(ctx, request)
	if err != nil {
		return err
	}
	if plan.Ready {
		return a.endSetup(client.SetupOutcome{Success: true, Response: strings.Join(slices.Concat(plan.Found, plan.Notes), " ")}, nil)
	}
	for {
		writeSetupPlan(a.Err, plan)
		switch {
		case yes:
		case !a.terminal:
			return a.endSetup(client.SetupOutcome{Response: "Nothing was changed, because there is no terminal to ask in; to go ahead, add --yes.", Next: &plan}, waiting)
		case !slices.Contains([]string{"y", "yes"}, a.inquire(ctx, client.Line(plan.Question)+" [y/N]")):
			return a.endSetup(client.SetupOutcome{Response: "No model was set up; `delta setup` offers it again."}, failed)
		}
		bar := a.newLive()
		outcome, err := core.Setup(ctx, plan.Accept, func(e client.Event) { a.showSetup(bar, e) })
		bar.settle()
		switch {
		case err != nil:
			return err
		case outcome.Success:
			return a.endSetup(outcome, nil)
		case outcome.Next == nil:
			return a.endSetup(outcome, failed)
		}
		fmt.Fprintln(a.Err, "! "+client.Block(outcome.Response))
		plan = *outcome.Next
	}
}

func writeSetupPlan(w io.Writer, plan client.SetupPlan) {
	for _, line := range plan.Found {
		fmt.Fprintln(w, client.Line(line))
	}
	fmt.Fprintln(w, "Setup will:")
	for _, line := range plan.Steps {
		fmt.Fprintln(w, "  - "+client.Line(line))
	}
	for _, line := range plan.Notes {
		fmt.Fprintln(w, client.Line(line))
	}
}

// showSetup tells the steps even to a log, since they take minutes; only a terminal gets the bar.
func (a *app) showSetup(l *live, e client.Event) {
	switch {
	case e.Type == client.EventStep:
		l.settle()
		fmt.Fprintln(a.Err, "· "+client.Line(e.Text))
	case e.Type == client.EventProgress && e.Total > 0:
		filled := barWidth * min(max(e.Done, 0), e.Total) / e.Total
		l.bar = max(l.bar, barWidth+1+len(e.Text))
		fmt.Fprintf(l.steps, "\r%-*s", l.bar, strings.Repeat("█", filled)+strings.Repeat("░", barWidth-filled)+" "+client.Line(e.Text))
	}
}

// endSetup shows an outcome, and returns end.
func (a *app) endSetup(outcome client.SetupOutcome, end error) error {
	if !outcome.Success {
		fmt.Fprintln(a.Err, client.Block(outcome.Response))
	}
	err := a.report(outcome, func(w io.Writer) {
		if outcome.Success {
			fmt.Fprintln(w, client.Block(outcome.Response))
		}
	})
	if err != nil {
		return err
	}
	for _, warning := range outcome.Warnings {
		fmt.Fprintln(a.Err, "! "+client.Line(warning))
	}
	return end
}

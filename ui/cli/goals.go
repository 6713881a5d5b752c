package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"delta/app/client"
)

const usualHistory = 20

func (a *app) askCommand() *cobra.Command {
	var flags runFlags
	var goal client.Goal
	cmd := &cobra.Command{
		Use: "ask GOAL", Short: "Do one thing, or answer one question", Args: takes(1, -1),
		Example: `  delta ask "sort ~/Downloads by type" --dry-run`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if goal.Goal = strings.TrimSpace(strings.Join(args, " ")); goal.Goal == "" {
				return misuse("the goal is empty; say what Delta should do")
			}
			_, err := a.ask(cmd.Context(), flags, goal)
			return err
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVarP(&goal.Continue, "continue", "c", false, "go on with the latest conversation")
	return cmd
}

// ask follows a goal and, on a terminal, offers to repair an extension that fails.
func (a *app) ask(ctx context.Context, flags runFlags, goal client.Goal) (client.Result, error) {
	result, err := a.follow(ctx, flags, func(ctx context.Context, opts client.Options, on func(client.Event)) (client.Result, error) {
		goal.Options = opts
		return a.client.Ask(ctx, goal, on)
	})
	if result.Repair == "" || !a.terminal || a.json || flags.yes {
		return result, err
	}
	offer, stop := interruptible(ctx)
	reply := a.inquire(offer, "Repair it now? [y/N]")
	if stop(); reply != "y" && reply != "yes" {
		return result, err
	}
	return a.ask(ctx, flags, client.RepairGoal(result.Repair, ""))
}

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "undo [RUN]", Short: "Take back the latest changes, or those of one run", Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A script's unset variable must not come to mean "the latest".
			if len(args) == 1 && args[0] == "" {
				return misuse("the run's id is empty; `delta history` lists the runs")
			}
			return a.undo(cmd.Context(), strings.Join(args, ""))
		},
	}
}

func (a *app) undo(ctx context.Context, runID string) error {
	_, err := a.follow(ctx, runFlags{anywhere: true}, func(ctx context.Context, _ client.Options, on func(client.Event)) (client.Result, error) {
		result, err := a.client.Undo(ctx, runID, on)
		if !a.json {
			result.Preview = client.Preview{} // a list of what is no longer so would mislead
		}
		return result, err
	})
	return err
}

func (a *app) historyCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "history", Short: "List the latest runs, newest first", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.history(cmd.Context(), limit) },
	}
	limitFlag(cmd, &limit, usualHistory, "runs")
	return cmd
}

func (a *app) history(ctx context.Context, limit int) error {
	runs, err := a.client.History(ctx, limit)
	if err != nil {
		return err
	}
	return a.report(runs, func(w io.Writer) {
		table(w, runs, "Nothing has been asked yet.", func(run client.Run) []string {
			return []string{run.ID, localTime(run.At), run.State, shorten(run.Goal, 50), shorten(run.Summary, 60)}
		})
	})
}

func (a *app) approvalsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "approvals [ID]", Short: "List the questions that wait, or show one in full", Args: cobra.MatchAll(takes(0, 1), questionID),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.approvals(cmd.Context())
			}
			q, err := a.client.Approval(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.report(q, func(w io.Writer) {
				fmt.Fprintln(w, "Goal:", client.Line(q.Goal))
				writeQuestion(w, q, true)
				fmt.Fprintf(w, "It waits until %s.\n", localTime(q.ExpiresAt))
			})
		},
	}
}

func (a *app) approvals(ctx context.Context) error {
	questions, err := a.client.Approvals(ctx)
	if err != nil {
		return err
	}
	return a.report(questions, func(w io.Writer) {
		table(w, questions, "Nothing is waiting.", func(q client.Question) []string {
			return []string{q.ID, "until " + localTime(q.ExpiresAt), shorten(q.Goal, 50), q.Summary}
		})
	})
}

// questionID refuses what would not survive as one piece of an address.
func questionID(_ *cobra.Command, args []string) error {
	if len(args) == 1 && strings.Trim(args[0], "./") == "" {
		return fmt.Errorf("%q is not the id of a question", args[0])
	}
	return nil
}

func (a *app) approveCommand() *cobra.Command {
	answer := client.Answer{Approve: true}
	cmd := &cobra.Command{
		Use: "approve ID", Short: "Carry out what a waiting question showed", Args: cobra.MatchAll(takes(1, 1), questionID),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := a.answer(cmd.Context(), args[0], answer)
			return err
		},
	}
	cmd.Flags().BoolVar(&answer.Always, "always", false, "let this version of the extension do the like from now on")
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "deny ID", Short: "Refuse a waiting question", Args: cobra.MatchAll(takes(1, 1), questionID),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := a.answer(cmd.Context(), args[0], client.Answer{})
			return err
		},
	}
}

func (a *app) answer(ctx context.Context, id string, answer client.Answer) (client.Result, error) {
	return a.follow(ctx, runFlags{anywhere: true}, func(ctx context.Context, opts client.Options, on func(client.Event)) (client.Result, error) {
		answer.Attended, answer.MaxChanges = opts.Attended, opts.MaxChanges
		return a.client.Answer(ctx, id, answer, on)
	})
}

// Package cli is Delta on the command line.
//
// Answers go to standard output; progress, questions and failures go to standard
// error. With --json, a command prints exactly one JSON value, even when it fails.
// Text that Delta did not write is escaped before it is shown.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"delta/app/client"
)

// Env is what the commands need of the process.
type Env struct {
	Version string
	// Connect is called once, and only for a command that runs.
	Connect func() (*client.Client, error)
	// Serve runs a headless daemon in this process until ctx ends.
	Serve func(ctx context.Context, ready func()) error
	// Doctor and Model, which stands in for a daemon's answer, look at Delta without opening it.
	Doctor   func(context.Context) []client.Check
	Model    func(context.Context) client.ModelStatus
	In       io.Reader
	Out, Err io.Writer
}

// status is an exit status. As an error, it ends a command that has said all it has to say.
type status int

const (
	done status = iota
	failed
	misused
	waiting
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError marks a mistake in the command line.
type usageError struct{ error }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

type app struct {
	Env
	client *client.Client
	json   bool
	// terminal says that a person can see a question and answer it.
	terminal bool
	input    *lineReader
}

// Run carries out one command line and returns the exit status.
func Run(ctx context.Context, env Env, args []string) int {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{Env: env, terminal: isTerminal(env.In) && isTerminal(env.Err), input: newLineReader(env.In)}
	return int(a.run(ctx, args))
}

func (a *app) run(ctx context.Context, args []string) status {
	var started bool
	root := a.root()
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		started = true
		a.client, err = a.Connect()
		return err
	}
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if a.client != nil {
		_ = a.client.Close() // every commit is on disk already
	}
	if err != nil && !started {
		// Parsing may have stopped short of --json.
		a.json = a.json || wantsJSON(args)
		err = misuse("%s; see `%s --help`", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	return a.conclude(err)
}

func wantsJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

// conclude reports an error that has not been shown yet, and picks the exit status.
func (a *app) conclude(err error) status {
	if err == nil {
		return done
	}
	if s, ok := errors.AsType[status](err); ok {
		return s
	}
	sentence := client.Sentence(err)
	fmt.Fprintln(a.Err, sentence)
	if a.json {
		_ = a.printJSON(map[string]any{"success": false, "error": sentence}) // the status says it too
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return misused
	}
	return failed
}

func (a *app) root() *cobra.Command {
	var version bool
	root := group("delta", "A desktop assistant that you can safely let act",
		a.askCommand(), a.shellCommand(), a.undoCommand(), a.historyCommand(),
		a.approvalsCommand(), a.approveCommand(), a.denyCommand(),
		a.startCommand(), a.stopCommand(), a.restartCommand(), a.statusCommand(), a.doctorCommand(), a.logsCommand(), a.popupCommand(),
		a.extCommand(), a.grantCommand(), a.setupCommand(), a.configCommand(), a.auditCommand(), a.policyCommand())
	root.Example = `  delta ask "sort ~/Downloads by type"` + "\n  delta undo"
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !version {
			return cmd.Help()
		}
		return a.report(map[string]string{"version": a.Version}, func(w io.Writer) { fmt.Fprintln(w, "delta", a.Version) })
	}
	root.Flags().BoolVar(&version, "version", false, "print the version")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value on standard output")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	return root
}

// group makes a command that only holds others. Left to cobra, a misspelt one would print help and exit 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("there is no command %q, but there is %q", args[0], near[0])
			}
			return fmt.Errorf("there is no command %q", args[0])
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			return misuse("`%s` needs one of: %s", cmd.CommandPath(), strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// takes checks the number of arguments; most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("write it as `%s %s`", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

// limitFlag adds -n to a command that lists.
func limitFlag(cmd *cobra.Command, limit *int, usual int, what string) {
	cmd.Flags().IntVarP(limit, "limit", "n", usual, "how many "+what+" to show")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *limit < 1 {
			return misuse("-n must be a whole number above zero")
		}
		return nil
	}
}

// interruptible ends the context at Ctrl+C. A second Ctrl+C ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

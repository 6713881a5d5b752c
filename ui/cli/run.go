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

// runFlags are the flags of every command that starts a run.
type runFlags struct {
	yes, dryRun, all bool
	// anywhere is for a command that has no use for the working folder.
	anywhere bool
}

func (f *runFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "approve what would ask, except a question for a person")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&f.all, "all", false, "list every change, however many")
}

// starter begins a run: a goal, an extension, an answer or an undo.
type starter func(ctx context.Context, opts client.Options, on func(client.Event)) (client.Result, error)

// follow sees a run through: it streams it, puts its questions to the terminal
// and shows how it ended. The error is what a command should return.
func (a *app) follow(ctx context.Context, flags runFlags, start starter) (client.Result, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	r := &run{app: a, flags: flags, live: a.newLive(), abandon: abandon}

	result, err := r.toEnd(ctx, start)
	r.live.settle()
	if errors.Is(err, context.Canceled) {
		err = errors.New("stopped; `delta history` shows what was done")
	}
	if r.failure != nil {
		err = r.failure
	}
	if err != nil {
		result = client.Result{RunID: r.id, Response: client.Sentence(err)}
	}
	return result, r.finish(ctx, result)
}

// run is the terminal's side of one run.
type run struct {
	*app
	flags runFlags
	live  *live
	id    string
	// seen says that the owner has been shown the changes.
	seen   bool
	warned []string
	// abandon ends a run that waits for an answer that can't be given, and failure says why.
	abandon context.CancelFunc
	failure error
}

func (r *run) toEnd(ctx context.Context, start starter) (client.Result, error) {
	// With the working folder gone, "here" must not come to mean the home folder.
	dir, err := client.WorkingDir()
	if err != nil && !r.flags.anywhere {
		return client.Result{}, errors.New("the working folder is gone; change to one that exists")
	}
	opts := client.Options{Dir: dir, Yes: r.flags.yes, DryRun: r.flags.dryRun, Attended: r.terminal && !r.flags.dryRun}
	if !r.json && !r.flags.all {
		opts.MaxChanges = shortPreview
	}
	on := func(e client.Event) { r.handle(ctx, e) }
	result, err := start(ctx, opts, on)
	for err == nil && result.Question != nil && opts.Attended {
		r.live.settle()
		r.writeWarnings(result)
		answer := r.prompt(ctx, *result.Question)
		answer.MaxChanges = opts.MaxChanges
		answering := ctx
		if !answer.Approve {
			answering = context.WithoutCancel(ctx) // Ctrl+C at the prompt is a no, and leaves nothing waiting
		}
		calls := result.ModelCalls
		result, err = r.client.Answer(answering, result.Question.ID, answer, on)
		result.Success, result.ModelCalls = result.Success && answer.Approve, result.ModelCalls+calls
	}
	return result, err
}

func (r *run) handle(ctx context.Context, e client.Event) {
	if e.RunID != "" {
		r.id = e.RunID
	}
	if e.Type != client.EventQuestion || e.Question == nil || !r.terminal {
		r.live.show(e)
		return
	}
	r.live.settle()
	answer := r.prompt(ctx, *e.Question)
	r.seen = false // the run goes on, and may change more
	result, err := r.client.Answer(ctx, e.Question.ID, answer, nil)
	if ctx.Err() != nil || (err == nil && result.Success) {
		return
	}
	if err == nil {
		err = errors.New(result.Response)
	}
	if _, closed := r.client.Approval(ctx, e.Question.ID); closed != nil {
		fmt.Fprintln(r.Err, client.Sentence(err)) // it is settled, perhaps from another face
		return
	}
	r.failure = err
	r.abandon()
}

// whole returns a question with all of its preview, if it still waits.
func (a *app) whole(ctx context.Context, q client.Question) client.Question {
	if len(q.Changes) < q.Total {
		if whole, err := a.client.Approval(ctx, q.ID); err == nil {
			return whole
		}
	}
	return q
}

// prompt asks until it has a yes or a no. Enter, Ctrl+C and Ctrl+D are no.
func (r *run) prompt(ctx context.Context, q client.Question) client.Answer {
	q, r.seen = r.whole(ctx, q), true
	cut := writeQuestion(r.Err, q, r.flags.all)
	if q.Always != "" {
		fmt.Fprintf(r.Err, "With always, from now on %s.\n", q.Always)
	}
	for {
		choices := "y/N"
		if q.Always != "" {
			choices += "/always"
		}
		if cut && len(q.Drafts) > 0 {
			choices += ", or l to list all, with the code"
		} else if cut {
			choices += ", or l to list all"
		}
		switch reply := r.inquire(ctx, "Approve? ["+choices+"]"); {
		case reply == "y" || reply == "yes":
			return client.Answer{Approve: true, Attended: true}
		case (reply == "a" || reply == "always") && q.Always != "":
			return client.Answer{Approve: true, Always: true, Attended: true}
		case reply == "" || reply == "n" || reply == "no":
			return client.Answer{Attended: true}
		case reply == "l" || reply == "list":
			cut = writeQuestion(r.Err, q, true)
		}
	}
}

// inquire reads one reply, in lower case. Ctrl+C and Ctrl+D give an empty one.
func (a *app) inquire(ctx context.Context, question string) string {
	fmt.Fprint(a.Err, question+" ")
	reply, err := a.input.next(ctx)
	if err != nil {
		fmt.Fprintln(a.Err)
		return ""
	}
	return strings.ToLower(reply)
}

// finish shows how a run ended, and returns its exit status as an error.
func (r *run) finish(ctx context.Context, result client.Result) error {
	var end error
	switch {
	case result.Question != nil || len(result.Pending) > 0:
		end = waiting
	case !result.Success:
		end = failed
	}
	result.Changes = append([]client.Change{}, result.Changes...) // lists are never null
	result.Pending = append([]string{}, result.Pending...)
	if errors.Is(end, failed) && (r.json || !result.Streamed) {
		fmt.Fprintln(r.Err, client.Block(result.Response))
	}
	if err := r.report(result, func(w io.Writer) { r.writeResult(ctx, w, result) }); err != nil {
		return err
	}
	if !r.json {
		r.writeWarnings(result)
	}
	return end
}

func (r *run) writeWarnings(result client.Result) {
	for _, warning := range result.Warnings {
		if !slices.Contains(r.warned, warning) {
			fmt.Fprintln(r.Err, "! "+client.Line(warning))
			r.warned = append(r.warned, warning)
		}
	}
}

func (r *run) writeResult(ctx context.Context, w io.Writer, result client.Result) {
	if result.Question != nil {
		r.writeParked(w, r.whole(ctx, *result.Question))
		return
	}
	if !result.Success {
		return // the cause has gone to standard error
	}
	if result.Applied || r.flags.dryRun {
		// The response sums the changes up.
		result.Summary = ""
		if !r.seen && writePreview(w, result.Preview, r.flags.all) && r.flags.dryRun {
			fmt.Fprintln(w, "To see it all, add --all.")
		}
	}
	if response := strings.TrimSpace(result.Response); response != "" && !result.Streamed {
		fmt.Fprintln(w, client.Block(response))
	}
	for _, d := range result.Drafts {
		if result.Applied {
			fmt.Fprintf(w, "Saved the extension %s, which runs with no model.\n", d.Name)
		}
		if writeAbilities(w, d.Abilities, d.Phrases); r.flags.all {
			writeCode(w, d)
		}
	}
	if result.Applied && result.Undoable {
		fmt.Fprintln(w, "To take it back: delta undo", client.Line(result.RunID))
	}
}

func (r *run) writeParked(w io.Writer, q client.Question) {
	id := client.Line(q.ID)
	cut := writeQuestion(w, q, r.flags.all)
	fmt.Fprintln(w, "This is waiting for your approval.")
	if q.Person && r.flags.yes {
		fmt.Fprintln(w, "A person has to look at it, so --yes can't approve it.")
	}
	if cut {
		fmt.Fprintln(w, "To see it all: delta approvals", id)
	}
	fmt.Fprintf(w, "To approve:    delta approve %s\nTo refuse:     delta deny %s\n", id, id)
	if q.Always != "" {
		fmt.Fprintf(w, "With --always, from now on %s.\n", q.Always)
	}
}

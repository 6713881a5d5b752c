package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"delta/core/agent"
	"delta/core/capability"
	"delta/core/change"
	"delta/core/extension"
	"delta/core/sandbox"
	"delta/core/text"
)

// MaxRepairs is how often the model may mend its code in one goal.
const MaxRepairs = 3

// draft is an extension that the model wrote in this goal, and that passed its check.
type draft struct {
	*extension.Extension
	// worked says that a run of it succeeded. since is then the moment before the first.
	worked bool
	since  capability.Mark
}

func (k *Kit) teaching() []agent.Tool {
	code := []agent.Param{required("code")}
	say := func(line string) func(agent.Args) string { return func(agent.Args) string { return line } }
	return []agent.Tool{
		{Name: "extension_run", Description: "Run an extension.", Run: k.runExtension,
			Step:   func(args agent.Args) string { return "Running " + args.String("name") },
			Params: []agent.Param{required("name"), optional("args", "object", "")}},
		{Name: "extension_guide", Description: "Read this before you write code.", Step: say("Reading the guide to extensions"),
			Run: func(context.Context, agent.Args, int) (string, error) { return k.Guide(), nil }},
		{Name: "extension_save", Description: "Save a chore as an extension that the user can run again.",
			Step: say("Checking the new extension"), Params: code, Run: k.save},
		{Name: "script_run", Description: "Run code once, without saving it.", Step: say("Running a one-off script"), Params: code, Run: k.runScript},
		{Name: "unstage", Description: "Drop all staged changes.", Step: say("Starting over"),
			Run: func(context.Context, agent.Args, int) (string, error) {
				k.rewind(capability.Mark{})
				k.drafts = nil
				return "Nothing is staged now, and no extension will be saved.", nil
			}},
	}
}

// Guide returns the API guide, and notes that the model has it.
func (k *Kit) Guide() string {
	k.hasGuide = true
	return extension.Guide()
}

func (k *Kit) rewind(to capability.Mark) {
	k.Session.Rewind(to)
	k.sole = nil
	for _, d := range k.drafts {
		if d.worked && !d.since.Before(to) {
			d.worked = false
		}
	}
}

func (k *Kit) draftAt(name string) int {
	return slices.IndexFunc(k.drafts, func(d *draft) bool { return strings.EqualFold(d.Name, name) })
}

// codeFault counts a fault in the model's code, and ends the goal after the last repair.
func (k *Kit) codeFault(source string, err error, more string) error {
	if k.faults++; k.faults > MaxRepairs {
		return agent.Halt{Cause: fmt.Errorf("the model's code still fails after %d repairs, so nothing was saved or changed: %w", MaxRepairs, err)}
	}
	advice := extension.Quote(source, err) + more + "\nMend it and send the whole code again."
	if !k.hasGuide {
		advice += "\n" + k.Guide()
	}
	return agent.Advice{Cause: err, More: advice}
}

// withdraw drops a draft, and all that was staged since it first ran. It says so if that is anything.
func (k *Kit) withdraw(name string) (notice string) {
	at := k.draftAt(name)
	if at < 0 {
		return ""
	}
	d := k.drafts[at]
	if k.drafts = slices.Delete(k.drafts, at, at+1); !d.worked {
		return ""
	}
	k.rewind(d.since)
	return "\nAll that was staged since " + d.Name + " first ran has been dropped; stage again what is still needed."
}

func (k *Kit) save(ctx context.Context, args agent.Args, _ int) (string, error) {
	source := extension.Unfence(args.String("code"))
	e, err := extension.Parse(source)
	// New code under a draft's name means that the model has rejected that draft, whether or not the new passes.
	dropped := k.withdraw(extension.NameIn(source))
	if err != nil {
		return "", k.codeFault(source, err, dropped)
	}
	e.Goal, k.drafts = k.Goal, append(k.drafts, &draft{Extension: e})
	result := fmt.Sprintf("It passed its check, and is saved when the user approves. Now try it: extension_run with name %q and args for %s.", e.Name, e.Usage())
	all, err := k.Registry.All(ctx)
	return strings.Join(append([]string{result + dropped}, extension.Clashes(all, e, k.Session.Terms.Places)...), "\n"), err
}

func (k *Kit) runDraft(ctx context.Context, d *draft, given map[string]any, budget int) (string, error) {
	mark := k.Session.Mark()
	result, err := k.run(ctx, d.Extension, given, budget)
	if _, ran := errors.AsType[*sandbox.Failure](err); ran || err == nil {
		k.failed[d.Source] = err != nil
	}
	if extension.Broke(err) {
		return "", k.codeFault(d.Source, err, k.withdraw(d.Name))
	} else if err == nil && !d.worked {
		d.worked, d.since = true, mark
	}
	return result + "\nIf this is not what the user asked for, save mended code under the same name and run that.", err
}

func (k *Kit) runExtension(ctx context.Context, args agent.Args, budget int) (result string, err error) {
	given := args.Object("args")
	if at := k.draftAt(args.String("name")); at >= 0 {
		return k.runDraft(ctx, k.drafts[at], given, budget)
	}
	e, err := k.Registry.Get(ctx, args.String("name"))
	if err != nil {
		return "", k.withLikely(ctx, args.String("name"), err)
	}
	if result, err = k.run(ctx, e, given, budget); extension.Broke(err) {
		k.Session.Tainted = k.Session.Tainted || e.Tainted
		return "", agent.Advice{Cause: err, More: "\nTo repair it, call extension_save with this code mended:\n" + text.Clip(e.Source, budget)}
	}
	return result, err
}

func (k *Kit) withLikely(ctx context.Context, name string, err error) error {
	if !errors.Is(err, extension.ErrUnknown) {
		return err
	}
	likely, _ := k.Shortlist(ctx, name) // the first error is the one that matters
	return agent.Advice{Cause: fmt.Errorf("there is no extension called %s", text.Name(name)), More: "\n" + likely}
}

func (k *Kit) runScript(ctx context.Context, args agent.Args, budget int) (string, error) {
	source := extension.Unfence(args.String("code"))
	e, err := extension.ParseScript(source)
	if err != nil {
		return "", k.codeFault(source, err, "")
	}
	result, err := k.run(ctx, e, nil, budget)
	if extension.Broke(err) {
		return "", k.codeFault(source, err, "")
	}
	return result + "\nIf this is not what the user asked for, call unstage and try again.", err
}

// run runs an extension staged, and tells the model enough to check it against the goal.
func (k *Kit) run(ctx context.Context, e *extension.Extension, given map[string]any, budget int) (string, error) {
	args, err := e.Bind(given, k.Session.Terms.Places)
	if err != nil {
		return "", err
	}
	earlier, _ := k.Session.Staged(capability.Mark{})
	mark := k.Session.Mark()
	out, err := e.Run(ctx, k.Sandbox, k.Session, args, true)
	if k.Ran = extension.NoteRun(k.Ran, e, args, err); err != nil {
		return "", err
	}
	ops, _ := k.Session.Staged(mark)
	if len(ops) > 0 && len(earlier) == 0 && !k.weak {
		k.sole = &soleRun{e, args, len(ops)}
	}
	k.Said = strings.TrimSpace(out.Printed + out.Text)
	said, err := k.readOn(ctx, nil, budget/2)
	return "It gave: " + said + "\n" + describeStaged(ops, budget/2), err
}

func (k *Kit) readOn(_ context.Context, args agent.Args, budget int) (string, error) {
	part, err := readPage(strings.NewReader(k.Said), max(args.Int("offset"), 0), budget)
	return strings.Replace(part, "[There is more; go on with offset=", "[There is more; call read_on with offset=", 1), err
}

func describeStaged(ops []change.Op, budget int) string {
	if len(ops) == 0 {
		return "It staged no changes."
	}
	lines := []string{"Staged: " + strings.Join(change.Clauses(ops, false), ", ")}
	for _, op := range ops {
		if budget -= len(op.Path) + len(op.To) + 10; budget < 0 || len(lines) > 15 {
			return strings.Join(lines, "\n") + "\n…"
		} else if op.For == "" {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", op.Kind, oneLine(shown(op.Path)), oneLine(shown(op.To)))))
		}
	}
	return strings.Join(lines, "\n")
}

// soleRun is an extension's run that began what is staged.
type soleRun struct {
	extension *extension.Extension
	args      map[string]any
	ops       int
}

// Finish proposes the drafts that work. If one extension made every change, it is the one that asks.
func (k *Kit) Finish(ctx context.Context) error {
	if ops, _ := k.Session.Staged(capability.Mark{}); k.sole != nil && k.sole.ops == len(ops) && len(k.drafts) == 0 {
		k.sole.extension.Claim(k.Session, k.sole.args)
	}
	if k.named > 1 && k.Pending() {
		k.Session.Warn("This model makes one change a goal, and you named several files; ask again for any that is left.")
	}
	for _, d := range k.drafts {
		if k.failed[d.Source] && !d.worked {
			k.Unmet = append(k.Unmet, Failure{Err: fmt.Errorf("the extension %s is not saved, as it failed when it was tried", d.Name)})
			continue
		} else if !d.worked {
			k.Session.Warn("The extension " + d.Name + " passed its check, but has not been tried.")
		}
		all, err := k.Registry.All(ctx)
		if err != nil {
			return err
		}
		for _, clash := range extension.Clashes(all, d.Extension, k.Session.Terms.Places) {
			k.Session.Warn(clash)
		}
		d.Tainted = k.Session.Tainted
		if effect, err := k.Registry.Proposal(ctx, d.Extension); err != nil {
			return err
		} else if effect != nil {
			k.Session.Propose(*effect)
		}
	}
	return nil
}

// Pending reports whether anything waits to be applied or saved.
func (k *Kit) Pending() bool {
	ops, effects := k.Session.Staged(capability.Mark{})
	return len(ops)+len(effects)+len(k.drafts) > 0
}

// shortlisted is how many extensions a prompt names, however many there are.
const shortlisted = 3

func (k *Kit) likely(ctx context.Context, goal string) ([]*extension.Extension, error) {
	all, err := k.Registry.All(ctx)
	found := extension.Search(all, goal, shortlisted)
	for _, e := range found {
		k.Session.Tainted = k.Session.Tainted || e.Tainted
	}
	return found, err
}

// Shortlist names the few extensions that may fit a goal, a line each.
func (k *Kit) Shortlist(ctx context.Context, goal string) (string, error) {
	likely, err := k.likely(ctx, goal)
	var lines []string
	for _, e := range likely {
		lines = append(lines, fmt.Sprintf("%s(%s): %s", e.Name, text.Clip(e.Usage(), 200), text.Clip(e.Description, 160)))
	}
	if lines == nil {
		return "", err
	}
	return "Extensions that may fit:\n" + strings.Join(lines, "\n"), err
}

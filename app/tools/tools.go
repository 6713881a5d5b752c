// Package tools adapts Delta's features to the agent.
//
// The model sees paths with "~" for the home folder and, like all JSON, as
// text.Encode writes them, so that it can name any file that it is shown.
package tools

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"delta/core/agent"
	"delta/core/capability"
	"delta/core/extension"
	"delta/core/gate"
	"delta/core/sandbox"
	"delta/core/text"
)

// Kit is the tools of one goal.
type Kit struct {
	Session  *capability.Session
	Registry *extension.Registry
	Sandbox  sandbox.Sandbox
	// Goal is kept with any extension that it leads to.
	Goal string
	// OnPlan gets the steps that the model means to take.
	OnPlan func(steps []string)

	// Said is what the latest extension gave.
	Said string
	// Ran are the runs of saved extensions.
	Ran []extension.Ran
	// Unmet are the changes that failed, and the calls that were denied, and that no
	// later call on the same path made good. The user must hear of them, whatever the model says.
	Unmet []Failure

	drafts []*draft
	sole   *soleRun
	// failed says, of code that was tried, whether its latest run failed.
	failed   map[string]bool
	faults   int
	hasGuide bool
	// weak says that the model only chooses from a list, and too often wrongly for a grant to cover it.
	weak bool
	// named counts the files that such a model's goal mentions.
	named int
}

// Failure is a call that came to nothing.
type Failure struct {
	Err     error
	subject string
}

// Tools lists what the model may call, in an order that never changes.
func (k *Kit) Tools() (all []agent.Tool) {
	k.failed = map[string]bool{}
	for _, tool := range k.reading() {
		all = append(all, k.recorded(tool, false))
	}
	for _, tool := range append(k.changing(), k.teaching()...) {
		all = append(all, k.recorded(tool, tool.Name != "extension_guide" && tool.Name != "unstage"))
	}
	all = append(all, agent.Tool{Name: "read_on", Description: "Read more of an extension's output.", Run: k.readOn,
		Step: func(agent.Args) string { return "Reading on" }, Params: []agent.Param{{Name: "offset", Type: "integer"}}})
	return append(all, agent.Tool{Name: "plan", Description: "Show the user your steps, if there are several.", Run: k.plan,
		Step: func(agent.Args) string { return "Planning" }, Params: []agent.Param{{Name: "steps", Type: "string", Description: "one a line"}}})
}

var bullet = regexp.MustCompile(`^\s*(\d+[.)]|[-*•])\s+`)

func (k *Kit) plan(_ context.Context, args agent.Args, _ int) (string, error) {
	var steps []string
	for line := range strings.Lines(args.String("steps")) {
		if line = strings.TrimSpace(bullet.ReplaceAllString(line, "")); line != "" && len(steps) < 12 {
			steps = append(steps, text.Line(text.Clip(line, 200)))
		}
	}
	k.OnPlan(steps)
	return "Shown. Go on.", nil
}

type runFunc = func(ctx context.Context, args agent.Args, budget int) (string, error)

// recorded puts a tool's reads in the ledger before the model sees what they gave,
// and refuses at once a change that the rules would deny.
func (k *Kit) recorded(tool agent.Tool, changes bool) agent.Tool {
	run := tool.Run
	tool.Changes = changes
	tool.Run = func(ctx context.Context, args agent.Args, budget int) (result string, err error) {
		mark := k.Session.Mark()
		err = k.Session.As(ctx, "delta", func() error {
			if result, err = run(ctx, args, budget); err != nil {
				return err
			}
			if slices.Contains([]string{"extension_run", "script_run"}, tool.Name) {
				return nil // its changes were vetted as its own
			}
			return k.Session.Vet(ctx, mark)
		})
		if _, denied := errors.AsType[*gate.Denied](err); changes || denied {
			// Calls with no path are all tries at one chore, but for runs of another, saved extension.
			subject := ""
			if name := args.String("name"); len(k.Ran) > 0 && err == nil && k.draftAt(name) < 0 && k.faults > 0 {
				subject = name
			}
			if args["path"] != nil {
				subject = k.Session.Terms.Places.Expand(pathArg(args, "path"))
			}
			if k.Unmet = slices.DeleteFunc(k.Unmet, func(f Failure) bool { return f.subject == subject }); err != nil {
				k.Unmet = append(k.Unmet, Failure{err, subject})
			}
		}
		if err != nil {
			k.Session.Rewind(mark)
			return "", err
		}
		if skipped := k.Session.Skipped(mark); len(skipped) > 0 {
			result += "\n" + page(skipped, 0, budget/4)
		}
		return result, nil
	}
	return tool
}

func pathArg(args agent.Args, name string) string { return text.Decode(args.String(name)) }

func shown(path string) string { return text.Tilde(path) }

// step words a call for people as a verb and one of its paths.
func step(verb, name string) func(agent.Args) string {
	return func(args agent.Args) string { return verb + " " + text.Path(pathArg(args, name)) }
}

func required(name string) agent.Param { return agent.Param{Name: name, Type: "string"} }

func optional(name, kind, description string) agent.Param {
	return agent.Param{Name: name, Type: kind, Description: description, Optional: true}
}

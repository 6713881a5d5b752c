package goal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"delta/core/agent"
	"delta/core/extension"
	"delta/core/llm"
	"delta/core/sandbox"
	"delta/core/text"
)

// match finds the one extension whose phrase the goal is. With a model at hand, a
// doubtful match is left to it.
func (r *run) match(ctx context.Context, haveModel bool) (*extension.Match, error) {
	all, err := r.Extensions.All(ctx)
	if err != nil {
		return nil, err
	}
	matches := extension.MatchGoal(all, text.Decode(r.words()), r.session.Terms.Places)
	switch {
	case len(matches) == 0 || (haveModel && !matches[0].Sure):
		return nil, nil
	case len(matches) == 1:
		return &matches[0], nil
	}
	var names []string
	for _, m := range matches {
		names = append(names, fmt.Sprintf("%s (%q)", m.Extension.Name, m.Phrase))
	}
	return nil, fmt.Errorf("that could mean %s, so nothing was run; choose one with `delta ext run NAME`", strings.Join(names, " or "))
}

func (r *run) sandbox() sandbox.Sandbox {
	return sandbox.Sandbox{Worker: r.Worker, Limits: sandbox.DefaultLimits()}
}

func (r *run) runExtension(ctx context.Context, e *extension.Extension, given map[string]any) error {
	args, err := e.Bind(given, r.session.Terms.Places)
	if err != nil {
		return err
	}
	r.step("Running " + e.Name)
	out, err := e.Run(ctx, r.sandbox(), r.session, args, false)
	if err != nil {
		return extensionFailure(e, err)
	}
	if len(out.Missing) > 0 {
		r.Warnings = append(r.Warnings, "The extension ran in its own process, but this system lacks "+strings.Join(out.Missing, " and ")+" to confine it.")
	}
	response := strings.TrimRight(out.Printed+out.Text, "\n")
	r.session.AgentID = e.AgentID()
	r.unkept = []llm.Message{{Role: llm.User, Text: r.words()}, {Role: llm.Assistant, Text: text.Clip("Ran "+e.Name+": "+text.Encode(response), 2000)}}
	if err = r.conclude(ctx, response); err == nil && r.Response == "" {
		r.Response = e.Name + " had nothing to do."
	}
	return err
}

// extensionFailure leaves the line out of a failure that is not the code's fault.
func extensionFailure(e *extension.Extension, err error) error {
	if halt, ok := errors.AsType[agent.Halt](err); ok {
		return halt.Cause
	}
	failure, ok := errors.AsType[*sandbox.Failure](err)
	switch {
	case !ok:
		return err
	case failure.Cause != nil:
		return unchanged(failure.Cause)
	case failure.Meant:
		return unchanged(errors.New(failure.Message))
	}
	return fmt.Errorf("%s failed, and nothing was changed: %w", e.Name, err)
}

// noModel says what works without one.
func (r *run) noModel(ctx context.Context) error {
	all, err := r.Extensions.All(ctx)
	if err != nil {
		return err
	}
	var phrases []string
	for _, e := range all {
		if len(e.Phrases) > 0 && len(phrases) < 15 {
			phrases = append(phrases, "  "+text.Line(e.Example()))
		}
	}
	return fmt.Errorf("that needs a model, and none is set. These work without one, as does undo:\n%s\n"+
		"To add a model, run `delta config --api-key KEY` for Gemini, or `delta config set DELTA_MODEL_URL http://127.0.0.1:8080/v1` for a server of your own",
		strings.Join(phrases, "\n"))
}

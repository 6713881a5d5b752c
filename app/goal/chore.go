package goal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"delta/app/config"
	"delta/core/agent"
	"delta/core/extension"
	"delta/core/llm"
	"delta/core/sandbox"
	"delta/core/text"
)

// chosen returns the extension that the request names, brings or has a phrase of,
// with its arguments. It is nil if the goal is one for the model.
func (r *run) chosen(ctx context.Context, haveModel bool) (e *extension.Extension, given map[string]any, err error) {
	switch {
	case r.request.Repair != "":
		return nil, nil, nil
	case r.Code != "":
		e, err = extension.ParseScript(text.Decode(r.Code))
		return e, r.Args, err
	case r.Extension != "":
		e, err = r.Extensions.Get(ctx, r.Extension)
		return e, r.Args, err
	}
	all, err := r.Extensions.All(ctx)
	if err != nil {
		return nil, nil, err
	}
	matches := extension.MatchGoal(all, r.words(), r.session.Terms.Places)
	switch {
	case len(matches) == 0 || (haveModel && !matches[0].Sure):
		return nil, nil, nil
	case len(matches) == 1:
		e, err = r.Extensions.Get(ctx, matches[0].Extension.Name)
		return e, matches[0].Given, err
	}
	var names []string
	for _, m := range matches {
		reading := fmt.Sprintf("%q", m.Phrase)
		if matches[0].Extension == matches[1].Extension {
			reading = strings.TrimPrefix(fmt.Sprintf("%q", m.Given), "map")
		}
		names = append(names, fmt.Sprintf("%s (%s)", m.Extension.Name, reading))
	}
	return nil, nil, fmt.Errorf("that could mean %s, so nothing was run; choose one with `delta ext run NAME`", strings.Join(names, " or "))
}

func (r *run) sandbox() sandbox.Sandbox {
	seconds := func(name string) time.Duration { return time.Duration(r.settings.Int(name)) * time.Second }
	return sandbox.Sandbox{Worker: r.Worker, Limits: sandbox.Limits{MemoryMiB: r.settings.Int(config.ExtMemory),
		CPU: seconds(config.ExtCPU), Wall: seconds(config.ExtWall), OutputKiB: r.settings.Int(config.ExtOutput)}}
}

func (r *run) runExtension(ctx context.Context, e *extension.Extension, given map[string]any) error {
	args, err := e.Bind(given, r.session.Terms.Places)
	if err != nil {
		return err
	}
	r.step("Running " + e.Name)
	out, err := e.Run(ctx, r.sandbox(), r.session, args, false)
	if r.ran = extension.NoteRun(r.ran, e, args, err); err != nil {
		return r.extensionFailure(e, err)
	}
	response := strings.TrimRight(out.Printed+out.Text, "\n")
	e.Claim(r.session, args)
	r.unkept = []llm.Message{{Role: llm.User, Text: r.words()}, {Role: llm.Assistant, Text: text.Clip("Ran "+e.Name+": "+text.Encode(response), 2000)}}
	if err = r.conclude(ctx, response); err == nil && r.Response == "" {
		r.Response = e.Name + " had nothing to say."
	}
	return err
}

// extensionFailure offers a repair if the code is at fault, and otherwise leaves its line out.
func (r *run) extensionFailure(e *extension.Extension, err error) error {
	if halt, ok := errors.AsType[agent.Halt](err); ok {
		return halt.Cause
	}
	failure, ok := errors.AsType[*sandbox.Failure](err)
	switch {
	case !ok:
		return err
	case failure.Meant:
		return unchanged(errors.New(failure.Message))
	case !extension.Broke(err):
		return unchanged(failure.Cause)
	case e.Version == 0:
		return fmt.Errorf("the extension %s failed, and nothing was changed: %w", e.Name, err)
	}
	r.Result.Repair = e.Name
	return fmt.Errorf("the extension %s failed, and nothing was changed: %w; `delta ext repair %[1]s` has the model mend it", e.Name, err)
}

// noModel says what works without one.
func (r *run) noModel(ctx context.Context) error {
	all, err := r.Extensions.All(ctx)
	if err != nil {
		return err
	}
	var phrases []string
	for _, e := range append(extension.Search(all, r.words(), 3), all...) {
		if line := "  " + text.Line(e.Example()); len(e.Phrases) > 0 && len(phrases) < 20 && !slices.Contains(phrases, line) {
			phrases = append(phrases, line)
		}
	}
	//nolint:staticcheck // it is several sentences
	return fmt.Errorf("that needs a model, and none is set. These work without one, as does undo:\n%s\n"+
		"To add a model, run `delta setup`. For Gemini, run `delta config --api-key KEY`; for a server of your own, `delta config set DELTA_MODEL_URL URL`.",
		strings.Join(phrases, "\n"))
}

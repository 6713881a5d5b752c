// Package extension reads, keeps and matches the small programs that do chores with
// no model call. Nothing here runs their code: that is the sandbox's job.
package extension

import (
	"context"
	"errors"
	"fmt"

	"delta/core/capability"
	"delta/core/sandbox"
	"delta/core/sandbox/dialect"
	"delta/core/text"
)

const maxSource = 256 << 10

// Extension is one version of a program that has passed its check.
type Extension struct {
	Meta
	Version int
	BuiltIn bool
	Source  string
}

// AgentID is how the gate knows the extension.
func (e *Extension) AgentID() string { return "ext:" + e.Name }

// Parse checks source, as a person or a model wrote it, without running it.
func Parse(source string) (*Extension, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("an extension can be at most %d KiB long", maxSource>>10)
	}
	e := &Extension{Source: text.FromFile([]byte(source))}
	script, err := dialect.Parse(e.Source)
	if err == nil {
		e.Meta, err = readMeta(script.File)
	}
	if err == nil {
		err = check(script, e.Meta)
	}
	if err != nil {
		line, message, _ := dialect.Explain(err)
		return nil, &sandbox.Failure{Line: line, Message: message}
	}
	return e, nil
}

// Run runs the extension in the sandbox. After an error, nothing of it is staged.
// With vet, what the rules would deny is an error now, and not at the goal's end.
func (e *Extension) Run(ctx context.Context, box sandbox.Sandbox, session *capability.Session, args map[string]any, vet bool) (out sandbox.Output, err error) {
	mark := session.Mark()
	err = session.As(ctx, e.AgentID(), func() error {
		out, err = box.Run(ctx, session, sandbox.Program{Name: e.Name, Source: e.Source, Declared: e.Capabilities, Args: args})
		if err == nil && vet {
			err = session.Vet(ctx, mark)
		}
		return err
	})
	if err != nil {
		session.Rewind(mark)
	}
	return out, err
}

// Broke reports whether err is a fault in an extension's code, which a repair could
// mend, and not a refusal, a missing file or the extension's own fail.
func Broke(err error) bool {
	failure, ok := errors.AsType[*sandbox.Failure](err)
	return ok && failure.Cause == nil && !failure.Meant
}

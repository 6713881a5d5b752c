// Package extension reads, keeps and matches the small programs that do chores with
// no model call. Nothing here runs their code: that is the sandbox's job.
package extension

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"delta/core/capability"
	"delta/core/change"
	"delta/core/gate"
	"delta/core/sandbox"
	"delta/core/sandbox/dialect"
	"delta/core/text"
)

const maxSource = 256 << 10

// Extension is one version of a program that has passed its check.
type Extension struct {
	Meta
	// Version is zero for one that is not saved.
	Version int
	BuiltIn bool
	Source  string
	// Goal is the one that made it, and Tainted says that text that the owner didn't write had a say.
	Goal      string
	Tainted   bool
	CreatedAt time.Time

	// oneOff marks code that is not to be saved. It acts as Delta itself, so it can't pose as another.
	oneOff bool
}

// AgentID is how the gate knows the extension.
func (e *Extension) AgentID() string {
	if e.oneOff {
		return "delta"
	}
	return "ext:" + e.Name
}

// Subject is how a grant names this version. It covers the code too, since a built-in
// changes with Delta. One that is not saved has none.
func (e *Extension) Subject() string {
	if e.Version == 0 {
		return ""
	}
	return fmt.Sprintf("%s@%d#%.8x", e.AgentID(), e.Version, sha256.Sum256([]byte(e.Source)))
}

// SubjectName words a Subject for people.
func SubjectName(subject string) string {
	name, rest, _ := strings.Cut(strings.TrimPrefix(subject, "ext:"), "@")
	version, _, _ := strings.Cut(rest, "#")
	return name + " (version " + version + ")"
}

// Claim makes the extension the one that asks for what a session has staged.
func (e *Extension) Claim(session *capability.Session, args map[string]any) {
	session.AgentID, session.Subject = e.AgentID(), e.Subject()
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		paths, _ := args[name].([]string)
		if path, ok := args[name].(string); ok && e.Params[name].Type == "path" && path != "" {
			paths = []string{path}
		}
		for _, path := range paths {
			found, _ := session.Stage.Look(path, true) // it names the path even when it fails
			session.PointedAt = append(session.PointedAt, found.Path)
		}
	}
}

// Parse checks source, as a person or a model wrote it, without running it.
func Parse(source string) (*Extension, error) { return parse(source, check) }

func parse(source string, check func(*dialect.Script, Meta) error) (*Extension, error) {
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
	} else if len(out.Missing) > 0 {
		session.Warn("The extension ran in its own process, but this system lacks " + strings.Join(out.Missing, " and ") + " to confine it.")
	}
	return out, err
}

// Broke reports whether err is a fault in an extension's code, which a repair could
// mend, and not a refusal, trouble with a file or the extension's own fail.
func Broke(err error) bool {
	failure, ok := errors.AsType[*sandbox.Failure](err)
	if !ok || failure.Meant {
		return false
	}
	_, denied := errors.AsType[*gate.Denied](err)
	_, files := errors.AsType[*change.Problem](err)
	_, halted := errors.AsType[interface {
		error
		Halts()
	}](err)
	return !denied && !files && !halted
}

// NoteRun adds a run to those that a goal will record, if it is of a saved version.
func NoteRun(ran []Ran, e *Extension, args map[string]any, err error) []Ran {
	if e.Version == 0 || (err != nil && !Broke(err)) {
		return ran
	}
	return append(ran, Ran{Extension: e, Args: args, Err: err})
}

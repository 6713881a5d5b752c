// Package sandbox runs an extension in a process of its own, which has no right
// to any file, address or program. All that it does goes over a pipe to a
// capability.Session, and so through the gate.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"delta/core/capability"
)

// Limits bound one run.
type Limits struct {
	MemoryMiB int
	// CPU is the worker's own; Wall also counts the time that Delta spends on its calls.
	CPU, Wall time.Duration
	// OutputKiB bounds what it returns and prints.
	OutputKiB int
}

// DefaultLimits returns the limits that hold unless the user sets others.
func DefaultLimits() Limits {
	return Limits{MemoryMiB: 512, CPU: 20 * time.Second, Wall: 10 * time.Minute, OutputKiB: 1024}
}

// Sandbox starts workers.
type Sandbox struct {
	// Worker is the path of the pure-Go binary.
	Worker string
	Limits Limits
}

// FindWorker returns the running binary if it is delta, and else the delta beside it. PATH has no say.
func FindWorker() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if info, ok := debug.ReadBuildInfo(); err != nil || (ok && info.Path == "delta/cmd/delta") {
		return self, err
	}
	return filepath.Join(filepath.Dir(self), "delta"), nil
}

// Program is an extension to run once.
type Program struct {
	Name, Source string
	// Declared are the capabilities in its META.
	Declared []string
	// Args holds strings, lists of strings, int64s and bools.
	Args map[string]any
}

// Output is what a run gave.
type Output struct {
	// Text is what run returned, and Printed what it printed on the way.
	Text, Printed string
	// Missing names the confinement that this kernel could not give.
	Missing []string
}

// Failure is a fault in the extension's own code, or a limit that it passed.
type Failure struct {
	// Line is zero if it is unknown.
	Line    int
	Message string
	// Meant says that the extension called fail.
	Meant bool
	// Cause is the error of the call that failed, if one did.
	Cause error
}

func (f *Failure) Error() string {
	if f.Line == 0 {
		return f.Message
	}
	return fmt.Sprintf("line %d: %s", f.Line, f.Message)
}

func (f *Failure) Unwrap() error { return f.Cause }

// Run runs a program to its end. After an error, the caller drops what it staged.
func (s Sandbox) Run(ctx context.Context, session *capability.Session, program Program) (Output, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limits.Wall, overLimit("time", s.Limits.Wall.String(), "DELTA_EXT_WALL_SECONDS"))
	defer cancel()
	w, err := s.start(ctx, nil, order{Program: &program})
	if err != nil {
		return Output{}, err
	}
	defer w.stop()
	functions := capability.Functions()
	for {
		var said utterance
		if err := w.hear(&said); err != nil {
			return Output{}, w.causeOfDeath(ctx)
		}
		if end := said.End; end != nil {
			return s.outcome(end)
		}
		for _, c := range said.Calls {
			if c.Function < 0 || c.Function >= len(functions) {
				return Output{}, errors.New("the worker is from another version of Delta; run `delta restart`")
			}
			result, err := functions[c.Function].Call(ctx, session, program.Declared, c.Args)
			if ctx.Err() != nil {
				return Output{}, context.Cause(ctx)
			} else if err != nil {
				// With no try, a failed call is the end, so the worker need not hear of it.
				return Output{}, &Failure{Line: c.Line, Message: err.Error(), Cause: err}
			}
			if !c.Unheeded && w.tell(result) != nil {
				return Output{}, w.causeOfDeath(ctx)
			}
		}
	}
}

func (s Sandbox) outcome(end *ending) (Output, error) {
	switch {
	case end.TooLong || len(end.Text)+len(end.Printed) > s.Limits.OutputKiB<<10:
		return Output{}, overLimit("output", fmt.Sprintf("%d KiB", s.Limits.OutputKiB), "DELTA_EXT_OUTPUT_KB")
	case end.Error != "":
		return Output{Printed: end.Printed}, &Failure{Line: end.Line, Message: end.Error, Meant: end.Meant}
	}
	return end.Output, nil
}

func overLimit(limit, value, setting string) error {
	return &Failure{Message: fmt.Sprintf("it was stopped at its %s limit of %s, which %s sets", limit, value, setting)}
}

// Package dialect is the language of extensions: Starlark, brought as close to
// Python as it goes, with the modules that need no capability. Nothing in it does I/O.
package dialect

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/stdlib"
)

// Script is parsed source. Its lines are those of the source.
type Script struct {
	File *syntax.File
}

// Parse reads a script without running any of it.
func Parse(source string) (*Script, error) {
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
	file, err := options.Parse("extension", source, 0)
	return &Script{File: file}, err
}

// Globals returns the modules and functions that every script has.
func Globals() starlark.StringDict {
	globals := stdlib.Modules()
	for name, f := range map[string]stdlib.Func{"sum": stdlib.Sum, "round": stdlib.Round, "format": stdlib.Format} {
		globals[name] = f.Builtin(name)
	}
	return globals
}

// Check finds what is wrong with a script short of running it. modules names
// the ones that it has besides Globals. A Script is either checked or run, once.
func (s *Script) Check(modules []string) error {
	globals := Globals()
	_, err := starlark.FileProgram(s.File, func(name string) bool { return globals.Has(name) || slices.Contains(modules, name) })
	return err
}

// Exec runs the top level of a script, with modules added to Globals, and returns what it defined.
func (s *Script) Exec(thread *starlark.Thread, modules starlark.StringDict) (starlark.StringDict, error) {
	globals := Globals()
	maps.Copy(globals, modules)
	program, err := starlark.FileProgram(s.File, globals.Has)
	if err != nil {
		return nil, err
	}
	return program.Init(thread, globals)
}

// Explain words an error from this package or from running a script. line is zero if
// it is unknown, and meant says that the script called fail.
func Explain(err error) (line int, message string, meant bool) {
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return int(e.Pos.Line), e.Msg, false
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		return int(list[0].Pos.Line), list[0].Msg, false
	}
	if e, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range e.CallStack {
			if frame.Pos.Line > 0 {
				line = int(frame.Pos.Line)
			}
		}
	}
	message, meant = strings.CutPrefix(err.Error(), "fail: ")
	return line, message, meant
}

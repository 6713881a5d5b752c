// Package stdlib holds the modules of extensions that need no capability. They
// behave as Python's do, do no I/O, and keep bytes that are not UTF-8.
package stdlib

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// Modules returns path, re, json, csv, math and time.
func Modules() starlark.StringDict {
	return starlark.StringDict{"path": pathModule(), "re": reModule(), "json": jsonModule(), "csv": csvModule(), "math": mathModule(), "time": timeModule()}
}

// Call is one call of a built-in function or method.
type Call struct {
	Thread *starlark.Thread
	Name   string
	Self   starlark.Value // nil for a function
	Args   starlark.Tuple
	Kwargs []starlark.Tuple
}

// Unpack reads the arguments, as starlark.UnpackArgs does.
func (c Call) Unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.Name, c.Args, c.Kwargs, pairs...)
}

// Func is the body of a built-in.
type Func func(Call) (starlark.Value, error)

// Builtin makes f callable from a script.
func (f Func) Builtin(name string) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return f(Call{thread, name, b.Receiver(), args, kwargs})
	})
}

func module(name string, functions map[string]Func) *starlarkstruct.Module {
	members := make(starlark.StringDict, len(functions))
	for member, f := range functions {
		members[member] = f.Builtin(name + "." + member)
	}
	return &starlarkstruct.Module{Name: name, Members: members}
}

// Iterable gives a string as its characters, and anything else as it is.
func Iterable(v starlark.Value) starlark.Value {
	s, ok := v.(starlark.String)
	if !ok {
		return v
	}
	return starlark.Tuple(texts(strings.Split(string(s), "")))
}

// Items returns what a for loop over v would see.
func Items(v starlark.Value) (items []starlark.Value, err error) {
	all, ok := Iterable(v).(starlark.Iterable)
	if !ok {
		return nil, fmt.Errorf("%s value is not iterable", v.Type())
	}
	for item := range starlark.Elements(all) {
		items = append(items, item)
	}
	return items, nil
}

// List makes a list of strings.
func List(all []string) *starlark.List { return starlark.NewList(texts(all)) }

func texts(all []string) []starlark.Value {
	values := make([]starlark.Value, len(all))
	for i, s := range all {
		values[i] = starlark.String(s)
	}
	return values
}

// opaque is the rest of a value that is true, has no order and can't be a key.
type opaque struct{}

func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable value") }
